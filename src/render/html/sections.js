// Fills the sections of the page, and the bar that leads to them.

/** The sections that show one of two logs at a time. */
const LOG_SECTIONS = ["decisions", "source", "timeline", "passes", "changes", "rewrites", "log"];

/**
 * Gives a section its content, or hides it if there is none.
 * @param {string} id
 * @param {HTMLElement | undefined} content
 */
function fillSection(id, content) {
  const section = byId(id);
  section.hidden = !content;
  if (section.children[1] === content) return;
  section.children[1]?.remove();
  if (content) section.append(content);
}

/**
 * The title and the facts, which need no lines.
 * @param {Head} head
 */
function drawTop({ logs }) {
  const name = logs.map((log) => log.name).join(" → ");
  document.title = `${name} · passtrace`;
  byId("title").textContent = name;
  byId("facts").append(...logs.map((log) => drawPage(log.facts, /** @type {Log} */ (log))));
}

/** The sections that are the same whichever log is shown. */
function drawSharedSections() {
  const alarms = report.logs.flatMap((log) => {
    return log.alarms.map((page) => Object.assign(drawPage(page, log), { className: "alarm" }));
  });
  fillSection("alarms", alarms.length ? make("div", {}, ...alarms) : undefined);
  fillSection("diff", report.diff ? drawPage(report.diff, report.logs[0]) : undefined);
}

/** A log's sections are drawn once, so that they stay as the reader left them. */
const sectionsOf = remembering((/** @type {Log} */ log) => {
  const { decisions, rewrites, rewrite_table } = log;
  const rewriteRows = rewrite_table.rows.map(([first, ...rest], at) => {
    return [{ ...first, href: hrefIn(log, { rewrite: rewrites[at].key }) }, ...rest];
  });
  // A log of remarks and dumps alone has no line of any pass, so these two sections would say nothing.
  const hasPasses = log.attributions.some((it) => report.attributions[it].colour !== null);
  return {
    decisions: decisions.rows.length ? drawTable(decisions.columns, decisions.rows, log) : undefined,
    source: log.sources.length ? drawSource(log) : undefined,
    timeline: hasPasses ? drawTimeline(log) : undefined,
    rewrites: rewriteRows.length ? drawTable(rewrite_table.columns, rewriteRows, log, "fired") : undefined,
    filteredBy: remembering((/** @type {string} */ filters) => ({
      passes: hasPasses ? drawPasses(log, JSON.parse(filters)) : undefined,
      changes: log.changes.length ? drawChanges(log, JSON.parse(filters)) : undefined,
    })),
  };
});

/**
 * @param {Log} log
 * @param {Address} address
 */
function showSections(log, address) {
  const { filteredBy, ...whole } = sectionsOf(log);
  const filtered = filteredBy(JSON.stringify({ function: address.function, run: address.run }));
  for (const [id, content] of Object.entries({ ...whole, ...filtered })) fillSection(id, content);
  keepFunctionInBars(address);
  byId("log").hidden = false;
  for (const button of byId("sections").querySelectorAll("button")) button.hidden = byId(button.value).hidden;
  if (report.logs.length === 1) return;
  for (const id of LOG_SECTIONS) byId(id).querySelector("h2 .note")?.replaceChildren(` of ${log.name}`);
  [...byId("logs").children].forEach((button, index) => (button.ariaPressed = String(index === log.index)));
}

/**
 * @param {LogPane} pane
 * @param {(log: Log) => void} switchTo
 */
function drawNavigation(pane, switchTo) {
  for (const section of document.querySelectorAll("section")) {
    const heading = /** @type {HTMLElement} */ (section.querySelector("h2"));
    const onclick = () => (section.id === "log" ? pane.enter() : enterSection(section));
    byId("sections").append(make("button", { onclick, value: section.id }, heading.textContent ?? ""));
    heading.append(drawNote(""));
  }
  for (const log of report.logs.length > 1 ? report.logs : []) {
    const title = `Show the decisions, passes and lines of ${log.name}`;
    byId("logs").append(make("button", { onclick: () => switchTo(log), title }, `${"-+"[log.index]} ${log.name}`));
  }
  new ResizeObserver(fitUnderNavigation).observe(byId("navigation"));
}

/**
 * Brings a section onto the screen, and the keyboard to its heading.
 * @param {HTMLElement} section
 */
function enterSection(section) {
  section.scrollIntoView();
  Object.assign(section.querySelector("h2") ?? section, { tabIndex: -1 }).focus({ preventScroll: true });
}

/** The bar wraps on a narrow screen, and the log's pane takes the height that it leaves. */
function fitUnderNavigation() {
  document.documentElement.style.setProperty("--nav", `${byId("navigation").offsetHeight}px`);
}
