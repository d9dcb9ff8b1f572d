// The address says what the log shows, so that a comment can point at it: `#pass=regalloc&line=9693`.

/**
 * @typedef {object} Address
 * @property {string} [log] `2` for the second of two logs.
 * @property {string} [function]
 * @property {string} [pass]
 * @property {string} [rewrite]
 * @property {string} [search]
 * @property {string} [only] Set if only the matches of `search` are shown.
 * @property {string} [line]
 */

/** @returns {Address} */
function currentAddress() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/** @param {Address} address */
function hrefOf(address) {
  const fields = Object.entries(address).filter(([, value]) => value);
  // An empty fragment would scroll to the top.
  return `#${new URLSearchParams(fields).toString() || "all"}`;
}

/**
 * An address in the log with this index.
 * @param {number} log
 * @param {Address} rest
 */
function hrefIn(log, rest) {
  return hrefOf({ log: log ? String(log + 1) : "", ...rest });
}
