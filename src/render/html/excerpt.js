// Lines as Markdown for a comment. A test holds it to what `render/excerpt.rs` writes for `show`.

const MAX_LISTED = 5;

/** @typedef {ReturnType<typeof lineAt>} Line */

/**
 * @param {Log} log
 * @param {Uint32Array} positions
 */
function markdownOf(log, positions) {
  const lines = Array.from(positions, (position) => lineAt(log, position));
  const parts = stretchesOf(lines, (a, b) => a.scope.run === b.scope.run).map((lines) => {
    const { command, release_in_words } = log.runs[lines[0].scope.run];
    const functions = [...new Set(lines.map((line) => line.scope.function))].filter((name) => name !== NO_FUNCTION);
    const facts = [
      ["Log", report.logs.length > 1 && codeSpan(log.name)],
      ["Release", release_in_words],
      ["Command", command !== null && codeSpan(command)],
      ["Function", listed(functions.map(codeSpan))],
    ];
    const list = facts.map(([label, value]) => (value ? `- ${label}: ${value}\n` : "")).join("");
    const rows = excerptRows(lines, functions.length > 1);
    const fence = "`".repeat(Math.max(longestTicks(rows), 2) + 1);
    return `${list}\n${fence}text\n${rows}${fence}\n${excerptSites(lines)}`;
  });
  return parts.join("\n---\n\n");
}

/**
 * Each line after its number and pass. A row marks each gap, and each new function if `hasHeadings`.
 * @param {Line[]} lines
 * @param {boolean} hasHeadings
 */
function excerptRows(lines, hasHeadings) {
  const passes = lines.map(({ attribution: it }) => (it.colour === null ? "-" : it.pass) + (it.certain ? "" : "?"));
  const digits = String(lines[lines.length - 1].number).length;
  const width = passes.reduce((most, pass) => Math.max(most, pass.length), 0);
  let [rows, heading] = ["", ""];
  lines.forEach(({ number, text, scope }, at) => {
    if (at > 0 && number !== lines[at - 1].number + 1) rows += `${"⋯".padStart(digits)}\n`;
    if (hasHeadings && scope.function !== NO_FUNCTION && scope.function !== heading) {
      heading = scope.function;
      rows += `${"─".repeat(digits)} function ${heading}\n`;
    }
    rows += `${String(number).padStart(digits)} ${passes[at].padEnd(width)} │ ${visible(text)}`.trimEnd() + "\n";
  });
  return rows;
}

/**
 * A list of the sites, each with the lines that it printed.
 * @param {Line[]} lines
 */
function excerptSites(lines) {
  const siteOf = (/** @type {Line} */ { attribution: { site, link, source_function } }) => {
    const inFunction = source_function ? ` in ${codeSpan(source_function)}` : "";
    return site && (link ? `[${codeSpan(site)}](${link})` : codeSpan(site)) + inFunction;
  };
  /** @type {Map<string, string[]>} */
  const sites = new Map();
  for (const stretch of stretchesOf(lines, (a, b) => siteOf(a) === siteOf(b) && a.number + 1 === b.number)) {
    const [site, first, last] = [siteOf(stretch[0]), stretch[0].number, stretch[stretch.length - 1].number];
    if (site && !sites.has(site)) sites.set(site, []);
    sites.get(site)?.push(first === last ? String(first) : `${first}–${last}`);
  }
  const list = [...sites].map(([site, spans]) => `- ${listed(spans)}: ${site}\n`).join("");
  return list && `\n${list}`;
}

/**
 * @param {Line[]} lines
 * @param {(before: Line, line: Line) => boolean} goesOn
 */
function stretchesOf(lines, goesOn) {
  /** @type {Line[][]} */
  const stretches = [];
  lines.forEach((line, at) => {
    if (at > 0 && goesOn(lines[at - 1], line)) stretches[stretches.length - 1].push(line);
    else stretches.push([line]);
  });
  return stretches;
}

/** @param {string[]} items */
function listed(items) {
  const more = items.length > MAX_LISTED ? ` and ${items.length - MAX_LISTED} more` : "";
  return items.slice(0, MAX_LISTED).join(", ") + more;
}

/** @param {string} text */
function codeSpan(text) {
  const ticks = "`".repeat(longestTicks(text) + 1);
  const space = ticks.length > 1 || !text ? " " : "";
  return ticks + space + visible(text) + space + ticks;
}

/** @param {string} text */
function longestTicks(text) {
  return (text.match(/`+/g) ?? []).reduce((most, ticks) => Math.max(most, ticks.length), 0);
}
