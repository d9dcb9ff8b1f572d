// Which lines an address selects, and which rows they make once dumps are folded.

class Selected {
  /**
   * @param {Log} log
   * @param {Address} address
   */
  constructor(log, address) {
    const { pass, rewrite, search } = address;
    this.log = log;
    /** Case counts only if there is a capital. */
    this.pattern = search
      ? new RegExp(search.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll("\n", " "), /\p{Lu}/u.test(search) ? "g" : "gi")
      : null;
    const attributions = report.attributions.map((it) => !pass || it.pass === pass);
    const scopes = scopesOf(address);
    const inRewrite = rewrite ? linesOfRewrite(log, rewrite) : null;
    const found = this.pattern && report.texts.having(this.pattern);
    const onlyMatches = Boolean(found && address.only);
    /** These two ask for the lines that they select to be read. */
    this.mayFold = !onlyMatches && !inRewrite;

    const [lines, matches] = [new Uint32Array(log.lines), new Uint32Array(found ? log.lines : 0)];
    let [lineCount, matchCount] = [0, 0];
    for (let at = 0; at < log.lines; at++) {
      if (!attributions[log.attributions[at]] || !scopes[log.scopes[at]] || inRewrite?.[at] === 0) continue;
      if (found?.[log.texts[at]]) matches[matchCount++] = at;
      else if (onlyMatches) continue;
      lines[lineCount++] = at;
    }
    this.lines = lines.subarray(0, lineCount);
    this.matches = matches.subarray(0, matchCount);
    this.dumpStarts = log.dumps.map(([start]) => start);
  }

  /**
   * The dump of which the line at `position` is a part.
   * @param {number} position
   */
  dumpHolding(position) {
    const dump = this.log.dumps[firstFrom(this.dumpStarts, position + 1) - 1];
    return this.mayFold && dump && position < dump[1] ? dump : undefined;
  }

  /**
   * The selected lines from one position to another, both included.
   * @param {number} first
   * @param {number} last
   */
  between(first, last) {
    return this.lines.subarray(firstFrom(this.lines, first), firstFrom(this.lines, last + 1));
  }

  /**
   * The position of each row.
   * @param {(start: number) => boolean} isFolded
   */
  rows(isFolded) {
    const folded = this.mayFold ? this.log.dumps.filter(([start]) => isFolded(start)) : [];
    const rows = new Uint32Array(this.lines.length);
    let [count, next, last] = [0, 0, -1];
    for (const position of this.lines) {
      while (next < folded.length && folded[next][1] <= position) next++;
      // A filter may leave out a dump's first line. Its first selected one then stands for it.
      if (next < folded.length && last >= folded[next][0]) continue;
      rows[count++] = last = position;
    }
    return rows.subarray(0, count);
  }
}

/**
 * For each scope, whether it is of the address's function and run.
 * @param {Address} address
 */
function scopesOf({ function: name, run }) {
  return report.scopes.map((it) => (!name || it.function === name) && (!run || String(it.run + 1) === run));
}

/**
 * For each position, 1 if it is in an attempt of this rewrite.
 * @param {Log} log
 * @param {string} key
 */
function linesOfRewrite(log, key) {
  const inside = new Uint8Array(log.lines);
  for (const { spans } of log.rewrites.filter((it) => it.key === key)) {
    for (let at = 0, first = 0; at < spans.length; at += 2) {
      first += spans[at];
      inside.fill(1, firstFrom(log.numbers, first), firstFrom(log.numbers, first + spans[at + 1] + 1));
    }
  }
  return inside;
}
