// Draws tables, which their titles sort.

const FIRST_ROWS = 12;

/** @typedef {Cell & {href?: string}} LinkedCell */

/**
 * @param {Column[]} columns
 * @param {LinkedCell[][]} rows
 * @param {Log} log
 * @param {string} [sortedBy] The title of the column by which the rows already descend.
 */
function drawTable(columns, rows, log, sortedBy) {
  const sorted = [...rows];
  const body = make("tbody", {});
  const { button, draw } = unfolding(
    sorted,
    FIRST_ROWS,
    (row) => make("tr", {}, ...columns.map((column, at) => drawCell(column, row[at], log))),
    (shown, elementOf) => body.replaceChildren(...shown.map(elementOf)),
  );
  const titles = columns.map(({ title, kind }, at) => {
    const onclick = () => {
      const before = titles[at].ariaSort;
      const descends = before ? before === "ascending" : kind === "number";
      titles.forEach((other) => (other.ariaSort = null));
      titles[at].ariaSort = descends ? "descending" : "ascending";
      const compare = kind === "number" ? compareNumbers : new Intl.Collator("en", { numeric: true }).compare;
      sorted.sort((a, b) => (descends ? -1 : 1) * compare(a[at].text, b[at].text));
      draw();
    };
    const ariaSort = title === sortedBy ? "descending" : null;
    return make("th", { className: kind, scope: "col", ariaSort }, title && make("button", { onclick }, title));
  });
  const table = make("table", {}, make("thead", {}, make("tr", {}, ...titles)), body);
  return make("div", {}, make("div", { className: "table" }, table), button);
}

/**
 * @param {Column} column
 * @param {LinkedCell} cell
 * @param {Log} log
 */
function drawCell({ kind, title }, { text, colour, at, href }, log) {
  href ??= at && hrefOfLines(at, log);
  const content = href ? make("a", { href }) : make("span", at ? { title: LEFT_OUT } : {});
  // A `?` marks an uncertain pass.
  if (colour != null) tint(content, text.replace(/\?$/, "")).className = "pass";
  else if (colour === null) content.className = "pass";
  const isName = kind === "name" || title === "function";
  const cell = make("td", { className: kind }, content, ...fill(content, text, isName ? shortName(text) : text));
  // On a narrow screen the cells are stacked, and each says what it is.
  cell.dataset.title = title;
  cell.classList.toggle("empty", !text);
  return cell;
}

/**
 * @param {string} a As in `1,234`, `-5`, `12–30` or `<0.1%`.
 * @param {string} b
 */
function compareNumbers(a, b) {
  const [first, second] = [a, b].map((text) => parseFloat(text.replace(/[^\d.–-]/g, "")) || 0);
  return first - second;
}
