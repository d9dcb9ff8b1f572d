// What each run of a pass changed, with the reasons beside the lines that they explain.

const FIRST_CHANGES = 12;

/** The hunks are much text, so they are unpacked only when the first change is opened. */
const unpackHunks = remembering(async (/** @type {string} */ id) => (await unpackText(id)).split("\n"));

/**
 * The changes of the function and run that the log is filtered to.
 * @param {Log} log
 * @param {Address} filters
 */
function drawChanges(log, filters) {
  const ofRun = scopesOf({ run: filters.run });
  const all = log.changes.filter((it) => {
    const isOfRun = !filters.run || ofRun[log.scopes[firstFrom(log.numbers, it.line)]];
    return isOfRun && (!filters.function || it.function === filters.function);
  });
  const elementOf = remembering((/** @type {Change} */ change) => drawChange(change, log));
  const query = make("input", { type: "search", placeholder: "Pass or function", ariaLabel: "Filter the changes" });
  const [count, results] = [make("output", { className: "note" }), make("div", {})];
  const draw = () => {
    const words = query.value.toLowerCase().split(/\s+/);
    const found = all.filter((it) => words.every((word) => `${it.pass} ${it.subject}`.toLowerCase().includes(word)));
    const list = make("div", {});
    const { button } = unfolding(found, FIRST_CHANGES, elementOf, (shown) => list.replaceChildren(...shown.map(elementOf)));
    count.textContent = (found.length < all.length ? `${grouped(found.length)} of ` : "") + counted(all.length, "change");
    results.replaceChildren(list, button);
  };
  query.oninput = draw;
  draw();
  const caption = make("p", { className: "note" }, "Each run of a pass that changed a function. Open one to see what it did, and why.");
  return make("div", {}, ...drawFilterNote(log, filters, "changes"), caption, make("p", { className: "tools" }, query, count), results);
}

/**
 * @param {Change} change
 * @param {Log} log
 */
function drawChange({ pass, subject, added, removed, reasons, line, page }, log) {
  const summary = make(
    "summary",
    {},
    make("b", {}, pass),
    " on ",
    make("span", { title: subject }, shortName(subject)),
    " ",
    make("span", { className: "second" }, `+${grouped(added)}`),
    " ",
    make("span", { className: "first" }, `−${grouped(removed)}`),
    reasons ? drawNote(` ${counted(reasons, "reason")}`) : "",
  );
  return drawOnOpening("change", summary, async () => {
    const dump = make("p", { className: "note" }, `The dump is at line ${line}.`);
    linkWords(dump, `line ${line}`, hrefOfLines({ log: null, first: line, last: line }, log));
    if (page === null) return [make("p", { className: "notice" }, "The report had no room for the lines of this change."), dump];
    return [drawPage(parseData((await unpackHunks("data-changes"))[page]), log), dump];
  });
}
