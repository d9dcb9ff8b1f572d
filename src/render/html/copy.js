// Takes lines out of the page: to the clipboard, or into a file.

/** What a comment on GitHub may hold. */
const COMMENT_CHARACTERS = 65536;
const MAX_EXCERPT_LINES = 20000;

/** @param {LogPane} pane */
function offerCopying(pane) {
  const say = (/** @type {string} */ words) => (byId("copied").textContent = words);
  /** A single line goes without its line end, as it would from an editor. */
  const chosenText = () => {
    const lines = pane.chosenLines();
    return { text: textOf(pane.log, lines).slice(0, lines.length === 1 ? -1 : undefined), what: counted(lines.length, "line") };
  };
  /** @type {{text: string, what: string} | null} What a button is copying. */
  let offered = null;
  // A page that is served over plain HTTP has no `navigator.clipboard`, so the buttons raise this event too.
  document.addEventListener("copy", (event) => {
    const isInLog = document.activeElement?.closest("#scroller, #actions, #detail");
    const copied = offered ?? (isInLog && pane.cursor >= 0 && !getSelection()?.toString() ? chosenText() : null);
    if (!copied) return;
    event.clipboardData?.setData("text/plain", copied.text);
    event.preventDefault();
    say(`Copied ${copied.what}.`);
  });
  const copy = (/** @type {{text: string, what: string}} */ copied) => {
    say("The browser did not allow copying.");
    offered = copied;
    document.execCommand("copy");
    offered = null;
  };
  byId("copy").onclick = () => copy(chosenText());
  byId("copy-markdown").onclick = () => {
    const lines = pane.chosenLines();
    if (lines.length > MAX_EXCERPT_LINES) return say(`An excerpt holds at most ${counted(MAX_EXCERPT_LINES, "line")}.`);
    const text = markdownOf(pane.log, lines);
    const excess = `: ${grouped(text.length)} characters, where a comment on GitHub takes ${grouped(COMMENT_CHARACTERS)}`;
    copy({ text, what: `${counted(lines.length, "line")} as Markdown${text.length > COMMENT_CHARACTERS ? excess : ""}` });
  };
  byId("save").onclick = () => save(pane.log);
}

/**
 * Words the buttons for the lines that are chosen now.
 * @param {LogPane} pane
 */
function labelCopying(pane) {
  const [{ length }, { lines, all_lines }] = [pane.chosenLines(), pane.log];
  Object.assign(byId("copy"), { disabled: !length, textContent: length ? `Copy ${counted(length, "line")}` : "Copy" });
  Object.assign(byId("copy-markdown"), { disabled: !length });
  byId("save").textContent = lines < all_lines ? `Save the report's ${counted(lines, "line")}` : "Save the log";
  byId("copied").textContent = "";
}

/**
 * The lines as the compiler wrote them, each with a line end.
 * @param {Log} log
 * @param {Uint32Array} positions
 */
function textOf(log, positions) {
  return Array.from(positions, (position) => report.texts.get(log.texts[position])).join("\n") + "\n";
}

/** @param {Log} log */
function save(log) {
  // The whole of a large log may be longer than a string can be.
  const LINES_A_PART = 10000;
  const positions = new Uint32Array(log.lines).map((_, at) => at);
  const parts = [];
  for (let at = 0; at < log.lines; at += LINES_A_PART) {
    parts.push(new Blob([textOf(log, positions.subarray(at, at + LINES_A_PART))]));
  }
  const href = URL.createObjectURL(new Blob(parts, { type: "application/octet-stream" }));
  const name = log.name.replace(/^.*[\\/]/, "").replace(/(\.(log|txt))?(\.(gz|xz|zst|bz2))?$/, ".log");
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}
