// The address says what the log shows, so that a comment can point at it: `#pass=regalloc&line=9693`.

/**
 * @typedef {object} Address
 * @property {string} [log] `2` for the second of two logs.
 * @property {string} [function]
 * @property {string} [run] Counts from 1.
 * @property {string} [pass]
 * @property {string} [rewrite]
 * @property {string} [search]
 * @property {string} [only] Set if only the matches of `search` are shown.
 * @property {string} [line] A number, or a range such as `12-30`.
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
 * @param {Log} log
 * @param {Address} rest
 */
function hrefIn(log, rest) {
  return hrefOf({ log: log.index ? String(log.index + 1) : "", ...rest });
}

/**
 * @param {number} first
 * @param {number} last
 */
function lineField(first, last) {
  return first === last ? String(first) : `${first}-${last}`;
}

/**
 * The first and last number of a `line` field, unless it is something else.
 * @param {string} field
 */
function parseLines(field) {
  const match = /^(\d+)(?:-(\d+))?$/.exec(field);
  return match && [Number(match[1]), Number(match[2] ?? match[1])].sort((a, b) => a - b);
}

/**
 * The address of some lines, unless the command's filters left them all out of the report.
 * @param {LogLines} lines
 * @param {Log} own
 */
function hrefOfLines({ log: index, first, last }, own) {
  const log = index === null ? own : report.logs[index];
  const isHeld = log.numbers[firstFrom(log.numbers, first)] <= last;
  return isHeld ? hrefIn(log, { line: lineField(first, last) }) : undefined;
}
