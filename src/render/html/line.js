// Draws one line of the log as a row, and the parts that its detail shares.

const MAX_ROW_CHARACTERS = 1000;
const MAX_MARKS = 500;
/** Where a line is cut to show a match, this much before the match is kept. */
const CONTEXT_CHARACTERS = 40;

/**
 * @param {LogPane} pane
 * @param {number} position
 */
function drawRow({ log, address, selected, folds }, position) {
  const { number, text, attribution, scope } = lineAt(log, position);
  const href = hrefOf({ ...address, line: String(number) });
  const { parts } = drawText(text.slice(attribution.stated_length), selected.pattern, MAX_ROW_CHARACTERS);
  const words = make("span", { className: "words" }, ...parts);
  const row = make(
    "div",
    { className: "row" },
    make("a", { className: "number", href, tabIndex: -1, draggable: false }, String(number)),
    tint(make("span", { className: "pass" }, `${attribution.certain ? "" : "?"}${attribution.pass}`), attribution.pass),
    Object.assign(drawSite(attribution, log.runs[scope.run]), { tabIndex: -1, draggable: false }),
    words,
  );
  row.classList.toggle("later", !attribution.begins_message);
  row.classList.toggle("error", attribution.is_error);
  const dump = selected.dumpHolding(position);
  if (dump && (dump[0] === position || folds.isFolded(dump[0]))) {
    const isFolded = folds.isFolded(dump[0]);
    const label = `${isFolded ? "▸" : "▾"} ${counted(dump[1] - dump[0], "line")}`;
    words.prepend(make("button", { tabIndex: -1, ariaExpanded: String(!isFolded) }, label));
  }
  return row;
}

/**
 * At most `limit` characters of a line, with its matches marked. The first match is always among them.
 * @param {string} whole
 * @param {RegExp | null} pattern
 * @param {number} limit
 */
function drawText(whole, pattern, limit) {
  const first = pattern && whole.length > limit ? new RegExp(pattern).exec(whole) : null;
  const start = first && first.index + first[0].length > limit ? Math.max(0, first.index - CONTEXT_CHARACTERS) : 0;
  const end = Math.min(start + limit, whole.length);
  const text = whole.slice(start, end);
  /** @type {(Node | string)[]} */
  const parts = start > 0 ? ["…"] : [];
  let done = 0;
  for (const match of pattern ? text.matchAll(new RegExp(pattern)) : []) {
    parts.push(visible(text.slice(done, match.index)), make("mark", {}, visible(match[0])));
    done = match.index + match[0].length;
    if (parts.length > 2 * MAX_MARKS) break;
  }
  parts.push(visible(text.slice(done)) + (end < whole.length ? "…" : ""));
  return { parts, start, end };
}

/**
 * The release that has the site, if that is not the one which the run is taken to be.
 * @param {Attribution} attribution
 * @param {Run} run
 */
function otherRelease({ release }, run) {
  return release !== null && release !== run.release ? `LLVM ${release}` : "";
}

/**
 * @param {Attribution} attribution
 * @param {Run} run
 */
function drawSite(attribution, run) {
  const { site, link, source_function } = attribution;
  const release = otherRelease(attribution, run);
  const text = release ? `${release}: ${site}` : site;
  const shared = { className: "site", title: source_function ? `${text}, in ${source_function}` : text };
  return link ? make("a", { ...shared, href: link, target: "_blank", rel: "noreferrer" }, text) : make("span", shared, text);
}
