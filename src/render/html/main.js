// Puts the report together, and follows its address.

/** They would turn the text after them round. The lines come without them. */
const BIDI_OVERRIDES = /[\u202a-\u202e\u2066-\u2069]/g;

/**
 * Gives a section its content, or hides it if there is none.
 * @param {string} id
 * @param {Node[]} content
 */
function fillSection(id, ...content) {
  const section = byId(id);
  section.replaceChildren(section.children[0], ...content);
  section.hidden = content.length === 0;
}

/**
 * All that needs no lines, which is the first screen.
 * @param {Head} head
 */
function drawTop({ logs, diff }) {
  const name = logs.map((log) => log.name).join(" → ");
  document.title = `${name} · passtrace`;
  byId("title").textContent = name;
  byId("facts").append(...logs.map((log) => drawPage(log.facts)));
  const alarms = logs.flatMap((log, index) => {
    return log.alarms.map(({ line, page }) => {
      const alarm = Object.assign(drawPage(page), { className: "alarm" });
      const link = make("a", { href: hrefIn(index, { line: String(line) }) }, "Go to the line");
      alarm.firstElementChild?.append(" ", link);
      return alarm;
    });
  });
  fillSection("alarms", ...alarms);
  if (diff) fillSection("diff", drawPage(diff));
}

/**
 * The sections that are about one log.
 * @param {Contents} contents
 * @param {number} index
 */
function drawSections(contents, index) {
  const { decisions, rewrites, rewrite_table, lines } = contents.logs[index];
  const rows = rewrite_table.rows.map(([first, ...rest], at) => {
    return [{ ...first, href: hrefIn(index, { rewrite: rewrites[at].key }) }, ...rest];
  });
  fillSection("decisions", ...(decisions.length ? [drawPage(decisions)] : []));
  fillSection("timeline", ...(lines ? [drawTimeline(contents, index)] : []));
  fillSection("passes", ...(lines ? [drawPasses(contents, index)] : []));
  fillSection("rewrites", ...(rows.length ? [drawTable(rewrite_table.columns, rows)] : []));
  byId("log").hidden = false;

  const sections = [...document.querySelectorAll("section:not([hidden])")].map((section) => {
    const heading = /** @type {HTMLElement} */ (section.querySelector("h2"));
    const onclick = () => {
      section.scrollIntoView();
      heading.tabIndex = -1;
      heading.focus({ preventScroll: true });
    };
    return make("button", { onclick }, heading.textContent ?? "");
  });
  const logs = contents.logs.map(({ name }, other) => {
    const onclick = () => (location.hash = hrefIn(other, {}));
    const title = `Show the timeline, passes and lines of ${name}`;
    return make("button", { onclick, title, ariaPressed: String(other === index) }, `${"-+"[other]} ${name}`);
  });
  byId("sections").replaceChildren(...sections, ...(logs.length > 1 ? logs : []));
}

async function main() {
  /** @type {Head} */
  const head = JSON.parse((await unpackText("data-head")).replace(BIDI_OVERRIDES, "\ufffd"));
  drawTop(head);
  const contents = await unpackLines(head);
  const pane = new LogPane(contents);

  let drawn = -1;
  const follow = () => {
    clearTimeout(pane.pendingAddress);
    const address = currentAddress();
    const index = address.log === "2" ? contents.logs.length - 1 : 0;
    if (index !== drawn) drawSections(contents, (drawn = index));
    pane.show(contents.logs[index], address);
    if (Object.entries(address).some(([key, value]) => key !== "log" && value)) {
      byId("log").scrollIntoView();
      pane.scroller.focus({ preventScroll: true });
    }
  };
  addEventListener("hashchange", follow);
  // A link to the address that is already shown raises no `hashchange`.
  addEventListener("click", (event) => {
    const link = event.target instanceof Element ? event.target.closest("a") : null;
    if (link?.href === location.href) setTimeout(follow);
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === pane.query || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    byId("log").scrollIntoView();
    pane.query.select();
  });
  follow();
  document.body.dataset.ready = String(Math.round(performance.now()));
}

main().catch((error) => {
  byId("facts").append(make("p", { className: "first" }, `This report cannot be shown. Was the file cut short? ${error}`));
  throw error;
});
