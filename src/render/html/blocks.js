// Draws the pages that the commands print.

const LEFT_OUT = "left out of this report by its filters";

/**
 * @param {Block[]} blocks
 * @param {Log} log Lines that name no log are of this one.
 */
function drawPage(blocks, log) {
  const page = make("div", {});
  for (const block of blocks) {
    const element = drawBlock(block, log);
    if (element?.tagName === "SPAN") {
      const last = page.lastElementChild;
      (last?.tagName === "PRE" ? last : page.appendChild(make("pre", { tabIndex: 0 }))).append(element);
    } else if (element) {
      page.append(element);
    }
  }
  return page;
}

/**
 * A line of code becomes a span, which the page puts into a `pre`.
 * @param {Block} block
 * @param {Log} log
 * @returns {HTMLElement | undefined}
 */
function drawBlock(block, log) {
  switch (block.kind) {
    case "warning":
      return make("h3", {}, block.of);
    case "heading": {
      const aside = Object.assign(drawWithShortNames(block.of[1]), { className: "note" });
      return make("h3", {}, drawWithShortNames(block.of[0]), aside);
    }
    case "caption":
    case "sentence":
    case "note":
      return make("p", { className: block.kind }, drawWithShortNames(block.of));
    case "fact":
    case "field":
      return drawFact(...block.of);
    case "code":
      return make("span", {}, `${block.of[0]}\n`);
    case "compared":
      return drawEdited(...block.of, []);
    case "edited":
      return drawEdited(...block.of);
    case "table":
      return drawTable(block.of.columns, block.of.rows, log);
    case "reworded":
      return drawBlock(block.of[0], log);
    case "linked": {
      const [inner, words, lines] = block.of;
      const element = drawBlock(inner, log);
      if (element) linkWords(element, words, hrefOfLines(lines, log));
      return element;
    }
  }
}

/**
 * A line of the first side, of the second or of both, with the words that changed marked.
 * @param {number | null} side
 * @param {string} text
 * @param {{start: number, end: number}[]} marks In bytes of UTF-8.
 */
function drawEdited(side, text, marks) {
  const bytes = new TextEncoder().encode(text);
  /** @type {(start: number, end?: number) => string} */
  const part = (start, end) => visible(new TextDecoder().decode(bytes.subarray(start, end)));
  const line = side === null ? make("span", {}, "  ") : make("span", { className: ["first", "second"][side] }, `${"-+"[side]} `);
  let done = 0;
  for (const { start, end } of marks) {
    line.append(part(done, start), make(side === 0 ? "del" : "ins", {}, part(start, end)));
    done = end;
  }
  line.append(part(done), "\n");
  return line;
}

/**
 * @param {string} label
 * @param {string} value
 */
function drawFact(label, value) {
  const shown = /function/.test(label) ? drawWithShortNames(value) : make("span", {}, value);
  return make("p", { className: "fact" }, make("span", {}, label.replace(/:$/, "")), shown);
}

/**
 * Makes a link of the first `words` in `element`, or says that their lines are not in the report.
 * @param {HTMLElement} element
 * @param {string} words
 * @param {string | undefined} href
 */
function linkWords(element, words, href) {
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let node; (node = /** @type {Text | null} */ (texts.nextNode())); ) {
    const at = node.data.indexOf(words);
    if (at < 0) continue;
    const link = href ? make("a", { href }, words) : make("span", { title: LEFT_OUT }, words);
    // In code, a note would break the columns.
    const note = href || element.tagName === "SPAN" ? "" : drawNote(` (${LEFT_OUT})`);
    node.replaceWith(node.data.slice(0, at), link, note, node.data.slice(at + words.length));
    return;
  }
}
