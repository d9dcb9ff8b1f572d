// What is worked out from the lines: the timeline, and the table of passes.

const FIRST_FUNCTIONS = 10;
/** A bar is cut into slices of about this many pixels, and each goes to the pass with most of it. */
const SLICE_PIXELS = 6;
const MIN_LABEL_PIXELS = 44;

/**
 * One bar for each IR function of each run, with its passes in order.
 * @param {Log} log
 */
function drawTimeline(log) {
  /** @type {Map<string, {scope: Scope, positions: number[]}>} */
  const functions = new Map();
  const byScope = report.scopes.map((scope) => {
    const key = `${scope.run} ${scope.function}`;
    const known = functions.get(key) ?? { scope, positions: [] };
    functions.set(key, known);
    return known.positions;
  });
  log.scopes.forEach((scope, position) => byScope[scope].push(position));
  // The few lines between functions would get as wide a bar as any.
  const least = (/** @type {Scope} */ scope) => (scope.function === NO_FUNCTION ? log.lines / 100 : 0);
  const largest = [...functions.values()].filter((it) => it.positions.length > least(it.scope));
  largest.sort((a, b) => b.positions.length - a.positions.length);

  const grid = make("div", { className: "functions", onkeydown: stepAlongBar });
  const { button } = unfolding(
    largest,
    FIRST_FUNCTIONS,
    ({ scope, positions }) => drawFunction(log, scope, positions),
    (shown, elementOf) => grid.replaceChildren(...shown.sort((a, b) => a.positions[0] - b.positions[0]).map(elementOf)),
  );
  const which = button.hidden ? "each IR function" : "the IR functions with most lines";
  const caption = `The passes of ${which}, in order, as wide as their share of its lines. Click one to go there.`;
  return make("div", {}, make("p", { className: "note" }, caption), grid, button);
}

/**
 * @param {Log} log
 * @param {Scope} scope
 * @param {number[]} positions
 */
function drawFunction(log, scope, positions) {
  const run = hasSeveralRuns(log) ? String(scope.run + 1) : "";
  const href = hrefIn(log, { function: scope.function, run, line: String(log.numbers[positions[0]]) });
  const name = make("span", {}, shortName(scope.demangled));
  const bar = drawBar(log, positions);
  Object.assign(bar.dataset, { function: scope.function, run });
  return make(
    "div",
    {},
    make("a", { href, title: fullName(scope) }, name, run && ` (run ${run})`),
    bar,
    make("span", { className: "note number" }, counted(positions.length, "line")),
  );
}

/**
 * Makes the bar of the function that the log is filtered to keep that filter.
 * @param {Address} address
 */
function keepFunctionInBars({ function: name, run }) {
  for (const bar of byId("timeline").querySelectorAll(/** @type {"div"} */ (".bar"))) {
    const isShown = bar.dataset.function === name && (!run || bar.dataset.run === run);
    for (const link of bar.querySelectorAll("a")) {
      const { log, line } = Object.fromEntries(new URLSearchParams(link.hash.slice(1)));
      link.href = hrefOf({ log, ...(isShown ? { function: name, run } : {}), line });
    }
  }
}

/**
 * @param {Log} log
 * @param {number[]} positions
 */
function drawBar(log, positions) {
  const pixels = innerWidth * (innerWidth > 760 ? 0.75 : 0.95);
  const step = Math.ceil((positions.length * SLICE_PIXELS) / pixels);
  /** @type {{attribution: Attribution, first: number, width: number}[]} */
  const stretches = [];
  for (let start = 0; start < positions.length; start += step) {
    const end = Math.min(start + step, positions.length);
    /** @type {Map<string, {attribution: Attribution, at: number, lines: number}>} */
    const shares = new Map();
    for (let at = start; at < end; at++) {
      const attribution = report.attributions[log.attributions[positions[at]]];
      const share = shares.get(attribution.pass);
      if (share) share.lines++;
      else shares.set(attribution.pass, { attribution, at, lines: 1 });
    }
    let { attribution, at } = [...shares.values()].reduce((a, b) => (b.lines > a.lines ? b : a));
    const last = stretches.at(-1);
    if (last?.attribution.pass === attribution.pass) {
      last.width += end - start;
      continue;
    }
    // The pass may have begun in the slice before.
    while (at > 0 && report.attributions[log.attributions[positions[at - 1]]].pass === attribution.pass) at--;
    stretches.push({ attribution, first: log.numbers[positions[at]], width: end - start });
  }
  const links = stretches.map(({ attribution, first, width }, at) => {
    const share = width / positions.length;
    const title = `${attribution.pass}, from line ${first}`;
    const href = hrefIn(log, { line: String(first) });
    const label = share * pixels >= MIN_LABEL_PIXELS ? attribution.pass : "";
    const link = make("a", { href, title, ariaLabel: title, tabIndex: at ? -1 : 0 }, label);
    link.style.width = `${100 * share}%`;
    return tint(link, attribution.pass);
  });
  return make("div", { className: "bar" }, ...links);
}

/**
 * Tab stops once at each bar, and the arrows go along it.
 * @param {KeyboardEvent} event
 */
function stepAlongBar(event) {
  const here = event.target;
  if (!(here instanceof HTMLElement && here.matches(".bar a")) || event.altKey) return;
  const next = { ArrowLeft: here.previousElementSibling, ArrowRight: here.nextElementSibling }[event.key];
  if (next instanceof HTMLElement) next.focus();
}

/**
 * The passes of the function and run that the log is filtered to. Its links keep those filters.
 * @param {Log} log
 * @param {Address} filters
 */
function drawPasses(log, filters) {
  const [counts, scopes] = [new Uint32Array(report.attributions.length), scopesOf(filters)];
  for (let at = 0; at < log.lines; at++) if (scopes[log.scopes[at]]) counts[log.attributions[at]]++;
  const total = counts.reduce((sum, count) => sum + count, 0);
  /** @type {Map<string, {colour: number | null, lines: number, messages: Map<string, number>}>} */
  const passes = new Map();
  report.attributions.forEach(({ pass, colour, message, begins_message }, at) => {
    if (counts[at] === 0) return;
    const row = passes.get(pass) ?? { colour, lines: 0, messages: new Map() };
    passes.set(pass, row);
    row.lines += counts[at];
    if (begins_message) row.messages.set(message ?? "", (row.messages.get(message ?? "") ?? 0) + counts[at]);
  });
  // A message that is all holes and punctuation says nothing.
  const hasWords = (/** @type {string} */ message) => Number(/\p{L}/u.test(message));
  const rows = [...passes].sort(([, a], [, b]) => b.lines - a.lines).map(([pass, row]) => {
    const messages = [...row.messages].sort((a, b) => hasWords(b[0]) - hasWords(a[0]) || b[1] - a[1]);
    const share = (100 * row.lines) / total;
    return [
      { text: pass, colour: row.colour, href: hrefIn(log, { ...filters, pass }) },
      { text: grouped(row.lines) },
      { text: share < 0.05 ? "<0.1%" : `${share.toFixed(1)}%` },
      { text: grouped(messages.reduce((sum, [, count]) => sum + count, 0)) },
      { text: messages[0]?.[0] ?? "" },
    ];
  });
  const numbers = ["lines", "share", "messages"].map((title) => ({ title, kind: "number" }));
  const columns = [{ title: "pass", kind: "name" }, ...numbers, { title: "commonest message", kind: "text" }];
  return make("div", {}, ...drawFilterNote(log, filters, "passes"), drawTable(columns, rows, log, "lines"));
}

/**
 * Says that a section has only a part of the log, if it does.
 * @param {Log} log
 * @param {Address} filters
 * @param {string} things What the section lists.
 */
function drawFilterNote(log, filters, things) {
  const name = filters.function && shortName(demangledName(filters.function));
  const part = [name, filters.run && `run ${filters.run}`].filter(Boolean).join(", ");
  const all = make("a", { href: hrefIn(log, {}) }, "Show those of the whole log");
  return part ? [make("p", { className: "notice" }, `These are the ${things} of ${part}. `, all)] : [];
}
