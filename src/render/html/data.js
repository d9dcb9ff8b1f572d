// What the report holds, and how it is unpacked. `render/report/` writes it.

/**
 * @typedef {{log: number | null, first: number, last: number}} LogLines With no log, they are of the page's own.
 * @typedef {{text: string, colour?: number | null, at?: LogLines}} Cell
 * @typedef {{title: string, kind: string}} Column
 * @typedef {{columns: Column[], rows: Cell[][]}} Table
 * @typedef {{kind: "blank"}
 *   | {kind: "warning" | "caption" | "sentence" | "note", of: string}
 *   | {kind: "heading" | "fact" | "field", of: [string, string]}
 *   | {kind: "code", of: [string]}
 *   | {kind: "compared", of: [number | null, string]}
 *   | {kind: "edited", of: [number | null, string, {start: number, end: number}[]]}
 *   | {kind: "linked", of: [Block, string, LogLines]}
 *   | {kind: "reworded", of: [Block]}
 *   | {kind: "table", of: Table}} Block
 *
 * @typedef {object} Attribution Who printed a line. Many lines share one.
 * @property {string} pass
 * @property {number | null} colour In the 256-colour cube; none for a line of no pass.
 * @property {string} site
 * @property {string | null} source_function
 * @property {string | null} link
 * @property {number | null} release The built-in release whose line number the site has.
 * @property {string | null} message
 * @property {boolean} begins_message
 * @property {boolean} certain
 * @property {boolean} is_error
 * @property {number} stated_length Of the prefix with which a line says who printed it.
 *
 * @typedef {object} Scope
 * @property {number} run Counts from 0.
 * @property {string} function What the address calls it.
 * @property {string} demangled
 * @property {string | null} running_pass
 *
 * @typedef {{command: string | null, release: number | null, release_in_words: string}} Run
 *
 * @typedef {object} Rewrite
 * @property {string} key What the address calls it.
 * @property {number[]} spans For each time: how far after the last it begins, and its further lines.
 *
 * @typedef {object} Change One run of a pass that changed a function.
 * @property {string} pass
 * @property {string} function What the address calls it.
 * @property {string} subject The function demangled, with the loop or block that the pass ran on.
 * @property {number} added
 * @property {number} removed
 * @property {number} reasons
 * @property {number} line
 * @property {number | null} page The line of `data-changes` that has its blocks, if there was room.
 *
 * @typedef {object} Verdict
 * @property {number} line
 * @property {number | null} column
 * @property {{start: number, end: number} | null} word The part of the line that is at the column.
 * @property {string} label
 * @property {string | null} functions
 * @property {string[]} notes Its cause and hint.
 * @property {boolean} is_missed
 * @property {LogLines | null} at
 *
 * @typedef {{name: string, lines: string[], verdicts: Verdict[], fault: string | null}} SourceFile
 *
 * @typedef {object} LogHead
 * @property {string} name
 * @property {number} lines
 * @property {number} all_lines With those that the command's filters left out.
 * @property {Record<number, Run>} runs
 * @property {Block[]} facts
 * @property {Block[][]} alarms
 * @property {Table} decisions
 * @property {SourceFile[]} sources
 * @property {Change[]} changes
 * @property {Table} rewrite_table One row for each of `rewrites`.
 * @property {Rewrite[]} rewrites
 * @property {[start: number, end: number][]} dumps
 *
 * @typedef {{logs: LogHead[], diff: Block[] | null, attributions: Attribution[], scopes: Scope[]}} Head
 *
 * @typedef {object} Columns One item for each line. The index is the line's position.
 * @property {Float64Array} numbers
 * @property {Uint32Array} texts
 * @property {Uint32Array} attributions
 * @property {Uint32Array} scopes
 *
 * @typedef {LogHead & Columns & {index: number}} Log
 * @typedef {Omit<Head, "logs"> & {logs: Log[], texts: Texts}} Contents
 */

const NO_FUNCTION = "(no function)";

/** @type {Contents} It is set once, before anything but the title and the facts is drawn. */
let report;

/** Every distinct line once, in one string. */
class Texts {
  /** @param {string} all Each line with its line end. */
  constructor(all) {
    this.all = all;
    this.starts = [0];
    for (let end = all.indexOf("\n"); end >= 0; end = all.indexOf("\n", end + 1)) {
      this.starts.push(end + 1);
    }
  }

  /** @param {number} id */
  get(id) {
    return this.all.slice(this.starts[id], this.starts[id + 1] - 1);
  }

  /**
   * For each text, 1 if it has `pattern`.
   * @param {RegExp} pattern
   */
  having(pattern) {
    const found = new Uint8Array(this.starts.length);
    pattern.lastIndex = 0;
    for (let id = 0, match; (match = pattern.exec(this.all)); ) {
      while (this.starts[id + 1] <= match.index) id++;
      found[id] = 1;
      pattern.lastIndex = this.starts[id + 1];
    }
    return found;
  }
}

/**
 * The bytes of a data element, which has them in gzip and base64.
 * @param {string} id
 */
async function unpack(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`it has no ${id}`);
  const packed = atob(element.textContent ?? "");
  element.remove();
  const bytes = new Uint8Array(packed.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = packed.charCodeAt(at);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** @param {string} id */
async function unpackText(id) {
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(await unpack(id));
}

/** They would turn the text after them round. */
const BIDI_OVERRIDES = /[\u202a-\u202e\u2066-\u2069]/g;

/** @param {string} json */
function parseData(json) {
  return JSON.parse(json.replace(BIDI_OVERRIDES, "\ufffd"));
}

/**
 * Undoes `Lines::push` and `Dictionary::text_code` in `render/report/lines.rs`.
 * @param {Head} head
 * @returns {Promise<Contents>}
 */
async function unpackLines(head) {
  const [texts, bytes] = await Promise.all([unpackText("data-texts"), unpack("data-columns")]);
  let at = 0;
  const read = () => {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = bytes[at++];
      value += (byte & 127) * scale;
      if (!(byte & 128)) return value;
    }
  };
  let [newText, oldText] = [0, 0];
  const readText = () => {
    const code = read();
    if (code === 0) return newText++;
    return (oldText += code & 1 ? (code - 1) / 2 : -code / 2);
  };
  const logs = head.logs.map((log, index) => {
    const numbers = new Float64Array(log.lines);
    for (let line = 0, number = 0; line < log.lines; line++) numbers[line] = number += read();
    const [texts, attributions, scopes] = [readText, read, read].map((next) => {
      const column = new Uint32Array(log.lines);
      for (let line = 0; line < log.lines; line++) column[line] = next();
      return column;
    });
    return { ...log, index, numbers, texts, attributions, scopes };
  });
  return { ...head, logs, texts: new Texts(texts) };
}

/**
 * All that the report knows of one line.
 * @param {Log} log
 * @param {number} position
 */
function lineAt(log, position) {
  return {
    number: log.numbers[position],
    text: report.texts.get(log.texts[position]),
    attribution: report.attributions[log.attributions[position]],
    scope: report.scopes[log.scopes[position]],
  };
}

/** @param {Log} log */
function hasSeveralRuns(log) {
  return Object.keys(log.runs).length > 1;
}

/**
 * The index of the first of `sorted` that is at least `value`, or its length.
 * @param {ArrayLike<number>} sorted
 * @param {number} value
 */
function firstFrom(sorted, value) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}
