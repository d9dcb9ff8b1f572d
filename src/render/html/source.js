// The user's source, with each verdict under its line.

/** So many lines are shown on each side of a line that has a verdict. */
const SOURCE_CONTEXT_LINES = 2;
const FIRST_VERDICTS = 4;
/** With more files than this, only the first is open at the start. */
const MAX_OPEN_FILES = 3;

/** @param {Log} log */
function drawSource(log) {
  const onlyMissed = make("input", { type: "checkbox" });
  const files = make("div", {});
  const draw = () => {
    const drawn = log.sources.flatMap((file) => {
      const verdicts = file.verdicts.filter((it) => it.is_missed || !onlyMissed.checked);
      return verdicts.length || file.fault ? drawSourceFile(file, verdicts, log) : [];
    });
    drawn.slice(0, drawn.length > MAX_OPEN_FILES ? 1 : undefined).forEach((it) => it.setAttribute("open", ""));
    files.replaceChildren(...drawn);
  };
  onlyMissed.onchange = draw;
  draw();
  return make("div", {}, make("p", {}, make("label", {}, onlyMissed, " Only what was not done")), files);
}

/**
 * @param {SourceFile} file
 * @param {Verdict[]} verdicts
 * @param {Log} log
 */
function drawSourceFile({ name, lines, fault }, verdicts, log) {
  if (fault) return make("p", { className: "notice" }, `${name} ${fault}, so it is not shown.`);
  const missed = verdicts.filter((it) => it.is_missed).length;
  const counts = drawNote(` ${counted(verdicts.length, "verdict")}, ${grouped(missed)} of them not done`);
  return drawOnOpening("file", make("summary", {}, make("b", {}, name), counts), async () => {
    /** @type {Map<number, Verdict[]>} */
    const byLine = new Map();
    for (const it of verdicts) byLine.set(it.line, [...(byLine.get(it.line) ?? []), it]);
    const drawLines = (/** @type {number} */ first, /** @type {number} */ last) => {
      return lines.slice(first - 1, last).map((text, at) => drawSourceLine(first + at, text, byLine.get(first + at) ?? [], log));
    };
    const listing = make("div", { className: "listing" });
    let next = 1;
    const skipTo = (/** @type {number} */ end) => {
      const first = next;
      // A button for two lines takes as much room as they do.
      if (end - first > 2) listing.append(drawSkipped(end - first, () => drawLines(first, end - 1)));
      else listing.append(...drawLines(first, end - 1));
      next = end;
    };
    for (const line of byLine.keys()) {
      skipTo(Math.max(next, line - SOURCE_CONTEXT_LINES));
      listing.append(...drawLines(next, line + SOURCE_CONTEXT_LINES));
      next = line + SOURCE_CONTEXT_LINES + 1;
    }
    skipTo(Math.max(next, lines.length + 1));
    return [listing];
  });
}

/**
 * A button that gives way to the lines that it stands for.
 * @param {number} count
 * @param {() => HTMLElement[]} draw
 */
function drawSkipped(count, draw) {
  const button = make("button", { type: "button", className: "skipped" }, `⋯ ${counted(count, "line")}`);
  button.onclick = () => {
    const lines = make("div", { tabIndex: -1 });
    for (const line of draw()) lines.append(line);
    button.replaceWith(lines);
    lines.focus({ preventScroll: true });
  };
  return button;
}

/**
 * @param {number} number
 * @param {string} text
 * @param {Verdict[]} verdicts In the order of their columns.
 * @param {Log} log
 */
function drawSourceLine(number, text, verdicts, log) {
  const code = make("code", {});
  /** @type {Map<number, HTMLElement>} The underlined words, by where they start. */
  const words = new Map();
  let done = 0;
  for (const { word } of verdicts) {
    if (!word || word.start < done) continue;
    const underlined = make("u", {}, text.slice(word.start, word.end));
    code.append(text.slice(done, word.start), underlined);
    words.set(word.start, underlined);
    done = word.end;
  }
  code.append(text.slice(done));
  const line = make("div", { className: "source-line" }, make("span", { className: "note number" }, String(number)), code);
  if (verdicts.length === 0) return line;
  const list = make("div", {});
  const { button } = unfolding(
    verdicts.toSorted((a, b) => Number(b.is_missed) - Number(a.is_missed)),
    FIRST_VERDICTS,
    (verdict) => drawSourceVerdict(verdict, words.get(verdict.word?.start ?? -1), log),
    (shown, elementOf) => list.replaceChildren(...shown.map(elementOf)),
  );
  line.append(make("div", { className: "verdicts" }, list, button));
  return line;
}

/**
 * @param {Verdict} verdict
 * @param {HTMLElement | undefined} word It lights up while the mouse or the keyboard is on the verdict.
 * @param {Log} log
 */
function drawSourceVerdict({ column, label, functions, notes, is_missed, at }, word, log) {
  const href = at && hrefOfLines(at, log);
  const words = href ? make("a", { href, title: "Go to its lines in the log" }) : make("span", {});
  const expand = fill(words, label, withShortNames(label));
  const where = [column && `column ${column}`, functions && `in ${withShortNames(functions)}`].filter(Boolean).join(", ");
  const verdict = make("div", { className: is_missed ? "missed" : "done" }, words, ...expand, where && drawNote(` (${where})`));
  verdict.append(...notes.map((note) => make("div", {}, note)));
  for (const [kind, isOn] of Object.entries({ mouseenter: true, focusin: true, mouseleave: false, focusout: false })) {
    verdict.addEventListener(kind, () => word?.classList.toggle("lit", isOn));
  }
  return verdict;
}
