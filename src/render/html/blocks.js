// Draws the pages and tables that the commands print.

const FIRST_ROWS = 12;

/** @typedef {Cell & {href?: string}} LinkedCell */

/** @param {Block[]} blocks */
function drawPage(blocks) {
  const page = make("div", {});
  /** @param {string} text */
  const addLine = (text, className = "") => {
    const last = page.lastElementChild;
    const lines = last?.tagName === "PRE" ? last : page.appendChild(make("pre", { tabIndex: 0 }));
    lines.append(make("span", { className }, `${text}\n`));
  };
  for (const block of blocks) {
    switch (block.kind) {
      case "warning":
        page.append(make("h3", {}, block.of));
        break;
      case "heading":
        page.append(make("h3", {}, block.of[0], make("span", { className: "note" }, block.of[1])));
        break;
      case "caption":
      case "sentence":
      case "note":
        page.append(make("p", { className: block.kind }, block.of));
        break;
      case "fact":
      case "field": {
        const label = make("span", {}, block.of[0].replace(/:$/, ""));
        page.append(make("p", { className: "fact" }, label, make("span", {}, block.of[1])));
        break;
      }
      case "code":
        addLine(block.of[0]);
        break;
      case "compared": {
        const [side, text] = block.of;
        if (side === null) addLine(`  ${text}`);
        else addLine(`${"-+"[side]} ${text}`, ["first", "second"][side]);
        break;
      }
      case "table":
        page.append(drawTable(block.of.columns, block.of.rows));
    }
  }
  return page;
}

/**
 * A table whose titles sort it.
 * @param {Column[]} columns
 * @param {LinkedCell[][]} rows
 */
function drawTable(columns, rows) {
  const sorted = [...rows];
  const body = make("tbody", {});
  const { button, draw } = unfolding(() => sorted, FIRST_ROWS, (shown) => {
    const drawn = shown.map((row) => make("tr", {}, ...columns.map((it, at) => drawCell(it, row[at]))));
    body.replaceChildren(...drawn);
  });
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
    return make("th", { className: kind, scope: "col" }, title && make("button", { onclick }, title));
  });
  const table = make("table", {}, make("thead", {}, make("tr", {}, ...titles)), body);
  return make("div", {}, make("div", { className: "table" }, table), button);
}

/**
 * @param {Column} column
 * @param {LinkedCell} cell
 */
function drawCell({ kind }, { text, colour, at, href }) {
  href ??= at && hrefIn(at[0], { line: String(at[1]) });
  const content = href ? make("a", { href }, text) : make("span", {}, text);
  if (colour !== undefined) tint(content, colour).className = "pass";
  return make("td", { className: kind }, content);
}

/**
 * @param {string} a As in `1,234`, `-5` or `<0.1%`.
 * @param {string} b
 */
function compareNumbers(a, b) {
  const [first, second] = [a, b].map((text) => Number(text.replace(/[^\d.-]/g, "")) || 0);
  return first - second;
}
