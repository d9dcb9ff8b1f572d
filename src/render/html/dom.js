// Making elements. Text only ever becomes a text node, so none of a log's is read as HTML.

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {NoInfer<HTMLElementTagNameMap[Tag]>}
 */
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @param {string} text */
function drawNote(text) {
  return make("span", { className: "note" }, text);
}

/**
 * Shows control characters as `safe` in `text.rs` does. Bidi overrides would turn the text after them round.
 * @param {string} text
 */
function visible(text) {
  return text.replace(/[\0-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x20 ? String.fromCharCode(0x2400 + code) : code === 0x7f ? "␡" : "\ufffd";
  });
}

/** @param {number} number */
function grouped(number) {
  return number.toLocaleString("en");
}

/**
 * @param {number} number
 * @param {string} one
 */
function counted(number, one, several = `${one}s`) {
  return `${grouped(number)} ${number === 1 ? one : several}`;
}

/**
 * Shows the first of some items, with a button that shows more. Each item is drawn once, so that
 * the keyboard can return to its links.
 * @template Item
 * @param {Item[]} items The caller may sort them, and then calls `draw`.
 * @param {number} first
 * @param {(item: Item) => HTMLElement} drawItem
 * @param {(shown: Item[], elementOf: (item: Item) => HTMLElement) => void} place
 */
function unfolding(items, first, drawItem, place) {
  const MORE = 200;
  // A button for two rows takes as much room as they do.
  let count = items.length <= first + 2 ? first + 2 : first;
  const elementOf = remembering(drawItem);
  const button = make("button", { type: "button", className: "more" });
  const draw = () => {
    const rest = items.length - count;
    button.hidden = rest <= 0;
    button.textContent = rest > MORE ? `Show ${MORE} of ${grouped(rest)} more` : `Show ${rest} more`;
    place(items.slice(0, count), elementOf);
  };
  button.onclick = () => {
    const next = elementOf(items[count]);
    count += MORE;
    draw();
    (next.querySelector(/** @type {"a"} */ ("summary, a")) ?? Object.assign(next, { tabIndex: -1 })).focus();
  };
  draw();
  return { button, draw };
}

/**
 * A part that is folded to its summary, and drawn when it is first opened.
 * @param {string} className
 * @param {HTMLElement} summary
 * @param {() => Promise<HTMLElement[]>} draw
 */
function drawOnOpening(className, summary, draw) {
  const details = make("details", { className }, summary);
  details.addEventListener("toggle", async () => details.append(...(await draw())), { once: true });
  return details;
}

/**
 * Calls `compute` once for each key.
 * @template Key, Value
 * @param {(key: Key) => Value} compute
 * @returns {(key: Key) => Value}
 */
function remembering(compute) {
  const known = new Map();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key);
  };
}
