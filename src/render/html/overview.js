// What is worked out from the lines: the timeline, and the table of passes.

const FIRST_FUNCTIONS = 10;
/** A bar is cut into slices of about this many pixels, and each goes to the pass with most of it. */
const SLICE_PIXELS = 6;
const MIN_LABEL_PIXELS = 44;

/**
 * One bar for each IR function, with its passes in order.
 * @param {Contents} contents
 * @param {number} index Of the log.
 */
function drawTimeline(contents, index) {
  const log = contents.logs[index];
  /** @type {Map<string, {name: string, run: number, positions: number[]}>} */
  const functions = new Map();
  const byScope = contents.scopes.map(({ run, function: name }) => {
    const key = `${run} ${name}`;
    const known = functions.get(key) ?? { name, run, positions: [] };
    functions.set(key, known);
    return known.positions;
  });
  log.scopes.forEach((scope, position) => byScope[scope].push(position));
  // The few lines between functions would get as wide a bar as any.
  const least = (/** @type {string} */ name) => (name === "(no function)" ? log.lines / 100 : 0);
  const largest = [...functions.values()].filter((it) => it.positions.length > least(it.name));
  largest.sort((a, b) => b.positions.length - a.positions.length);
  const hasRuns = largest.some((it) => it.run !== largest[0].run);

  const grid = make("div", { className: "functions", onkeydown: stepAlongBar });
  const pixels = innerWidth * (innerWidth > 760 ? 0.75 : 0.95);
  const { button } = unfolding(() => largest, FIRST_FUNCTIONS, (shown) => {
    grid.replaceChildren();
    for (const { name, run, positions } of shown.sort((a, b) => a.positions[0] - b.positions[0])) {
      const label = hasRuns ? `${name} (run ${run + 1})` : name;
      const line = String(log.numbers[positions[0]]);
      grid.append(
        make("a", { href: hrefIn(index, { function: name, line }), title: label }, label),
        drawBar(contents, index, positions, pixels),
        make("span", { className: "note number" }, counted(positions.length, "line")),
      );
    }
  });
  const which = button.hidden ? "each IR function" : "the IR functions with most lines";
  const caption = `The passes of ${which}, in order, as wide as their share of its lines. Click one to go there.`;
  return make("div", {}, make("p", { className: "note" }, caption), grid, button);
}

/**
 * @param {Contents} contents
 * @param {number} index
 * @param {number[]} positions
 * @param {number} pixels
 */
function drawBar(contents, index, positions, pixels) {
  const log = contents.logs[index];
  const step = Math.ceil((positions.length * SLICE_PIXELS) / pixels);
  /** @type {{attribution: Attribution, first: number, width: number}[]} */
  const stretches = [];
  for (let start = 0; start < positions.length; start += step) {
    const end = Math.min(start + step, positions.length);
    /** @type {Map<string, {attribution: Attribution, at: number, lines: number}>} */
    const shares = new Map();
    for (let at = start; at < end; at++) {
      const attribution = contents.attributions[log.attributions[positions[at]]];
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
    while (at > 0 && contents.attributions[log.attributions[positions[at - 1]]].pass === attribution.pass) at--;
    stretches.push({ attribution, first: log.numbers[positions[at]], width: end - start });
  }
  const links = stretches.map(({ attribution, first, width }, at) => {
    const share = width / positions.length;
    const title = `${attribution.pass}, from line ${first}`;
    const href = hrefIn(index, { line: String(first) });
    const label = share * pixels >= MIN_LABEL_PIXELS ? attribution.pass : "";
    const link = make("a", { href, title, ariaLabel: title, tabIndex: at ? -1 : 0 }, label);
    link.style.width = `${100 * share}%`;
    return tint(link, attribution.colour);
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
 * @param {Contents} contents
 * @param {number} index Of the log.
 */
function drawPasses(contents, index) {
  const log = contents.logs[index];
  const counts = new Uint32Array(contents.attributions.length);
  for (const attribution of log.attributions) counts[attribution]++;
  /** @type {Map<string, {colour: number | null, lines: number, messages: Map<string, number>}>} */
  const passes = new Map();
  contents.attributions.forEach(({ pass, colour, message, begins_message }, at) => {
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
    const share = (100 * row.lines) / log.lines;
    return [
      { text: pass, colour: row.colour, href: hrefIn(index, { pass }) },
      { text: grouped(row.lines) },
      { text: share < 0.05 ? "<0.1%" : `${share.toFixed(1)}%` },
      { text: grouped(messages.reduce((sum, [, count]) => sum + count, 0)) },
      { text: messages[0]?.[0] ?? "" },
    ];
  });
  const numbers = ["lines", "share", "messages"].map((title) => ({ title, kind: "number" }));
  const columns = [{ title: "pass", kind: "name" }, ...numbers, { title: "commonest message", kind: "text" }];
  return drawTable(columns, rows);
}
