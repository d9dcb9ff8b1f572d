// Shortens the long names of C++ and Rust, and keeps the full ones at hand.

/** A text of at most this length is left as it is. */
const MAX_PLAIN_CHARACTERS = 48;
const MAX_BRACKETED_CHARACTERS = 20;
const MAX_NAME_CHARACTERS = 72;

/**
 * `text` with `…` for the long argument lists of the names in it.
 * @param {string} text
 */
function withShortNames(text) {
  if (text.length <= MAX_PLAIN_CHARACTERS) return text;
  let [short, done, depth, opened] = ["", 0, 0, 0];
  for (const { 0: token, index } of text.matchAll(/->|operator(?:<=>|<<=?|>>=?|[<>]=?|->|\(\)|\[\])|[<>()[\]]/g)) {
    if (token.length > 1) continue;
    if ("<([".includes(token)) {
      // A bracket after a space belongs to the sentence, and to no name.
      if (depth === 0 && (text[index - 1] ?? " ") === " ") continue;
      if (depth++ === 0) opened = index + 1;
    } else if (depth > 0 && --depth === 0 && index - opened > MAX_BRACKETED_CHARACTERS) {
      short += `${text.slice(done, opened)}…`;
      done = index;
    }
  }
  return short + text.slice(done);
}

/**
 * A name that is still too long loses its middle, since its end tells it from its neighbours.
 * @param {string} name
 */
function shortName(name) {
  const [short, half] = [withShortNames(name), MAX_NAME_CHARACTERS / 2];
  return short.length > MAX_NAME_CHARACTERS ? `${short.slice(0, half)}…${short.slice(-half)}` : short;
}

/** @param {string} name An IR function, as the address calls it. */
function demangledName(name) {
  return report.scopes.find((scope) => scope.function === name)?.demangled ?? name;
}

/** @param {Scope} scope */
function fullName(scope) {
  return scope.demangled === scope.function ? scope.function : `${scope.demangled} = ${scope.function}`;
}

/**
 * Puts the short text into `element`. If that differs from the full one, returns a button that swaps them.
 * @param {HTMLElement} element
 * @param {string} full
 * @param {string} short
 */
function fill(element, full, short) {
  element.textContent = short;
  if (short === full) return [];
  element.title = full;
  const button = make("button", { type: "button", className: "expand", ariaExpanded: "false" }, "full");
  button.onclick = () => {
    const expands = button.ariaExpanded === "false";
    button.ariaExpanded = String(expands);
    [element.textContent, button.textContent] = expands ? [full, "short"] : [short, "full"];
  };
  return [button];
}

/**
 * A sentence that may hold long names.
 * @param {string} text
 */
function drawWithShortNames(text) {
  const span = make("span", {});
  return make("span", {}, span, ...fill(span, text, withShortNames(text)));
}
