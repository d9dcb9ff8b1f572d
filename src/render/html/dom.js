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
 */
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * Gives `element` the colour of a pass, which is the one that it has on a terminal.
 * @template {HTMLElement} E
 * @param {E} element
 * @param {number | null | undefined} colour In the 256-colour cube.
 */
function tint(element, colour) {
  if (colour == null) return element;
  const levels = [36, 6, 1].map((step) => Math.floor((colour - 16) / step) % 6);
  element.style.setProperty("--pass", `rgb(${levels.map((level) => level && 55 + 40 * level)})`);
  return element;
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
 * Shows the first of some items, with a button that shows more.
 * @template Item
 * @param {() => Item[]} items
 * @param {number} first
 * @param {(shown: Item[]) => void} show
 */
function unfolding(items, first, show) {
  const MORE = 200;
  // A button for two rows takes as much room as they do.
  let count = items().length <= first + 2 ? first + 2 : first;
  const button = make("button", { type: "button" });
  const draw = () => {
    const rest = items().length - count;
    button.hidden = rest <= 0;
    button.textContent = rest > MORE ? `Show ${MORE} of ${grouped(rest)} more` : `Show ${rest} more`;
    show(items().slice(0, count));
  };
  button.onclick = () => {
    count += MORE;
    draw();
  };
  draw();
  return { button, draw };
}
