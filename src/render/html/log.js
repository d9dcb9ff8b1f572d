// The state of the log's pane: which lines it shows, and which of them are chosen.

class LogPane {
  constructor() {
    this.query = /** @type {HTMLInputElement} */ (byId("query"));
    this.only = /** @type {HTMLInputElement} */ (byId("only"));
    /** @type {Address} */
    this.address = {};
    this.log = report.logs[0];
    this.selected = new Selected(this.log, {});
    this.folds = new Folds();
    /** The position of the chosen line, or -1. */
    this.cursor = -1;
    /** The position from which Shift and a drag mark lines. */
    this.anchor = -1;
    /** @type {[first: number, last: number] | null} The positions that are marked. The cursor is at one end. */
    this.range = null;
    /** @type {number | undefined} The timer that will put `address` into the address bar. */
    this.pendingAddress = undefined;
    this.view = new RowWindow(
      (position) => drawRow(this, position),
      (row, position) => {
        row.classList.toggle("chosen", position === this.view.rows[this.view.rowOf(this.cursor)]);
        row.classList.toggle("marked", this.range !== null && position >= this.range[0] && position <= this.range[1]);
      },
    );
  }

  /**
   * @param {Log} log
   * @param {Address} address
   */
  show(log, address) {
    clearTimeout(this.pendingAddress);
    this.pendingAddress = undefined;
    const filters = (/** @type {Address} */ it) => hrefOf({ ...it, line: "" });
    if (log !== this.log) this.folds.toggled.clear();
    if (log !== this.log || filters(address) !== filters(this.address)) this.selected = new Selected(log, address);
    [this.log, this.address] = [log, address];
    if (this.query.value !== (address.search ?? "")) this.query.value = address.search ?? "";
    this.only.checked = Boolean(address.only);
    this.view.scroller.style.setProperty("--digits", String(String(log.numbers.at(-1)).length));
    const [first, last] = this.addressedPositions();
    [this.anchor, this.cursor, this.range] = [first, last, address.line?.includes("-") && first >= 0 ? [first, last] : null];
    this.jump();
  }

  /** The first and last position that the address asks for, or -1 for both. */
  addressedPositions() {
    const { log, address, selected } = this;
    if (!address.line) return [selected.matches[0] ?? -1, selected.matches[0] ?? -1];
    const wanted = parseLines(address.line);
    if (!wanted) return [-1, -1];
    const [start, end] = [wanted[0], wanted[1] + 1].map((number) => firstFrom(log.numbers, number));
    // The report lacks these lines, and another line would be taken for them.
    if (start === end) return [-1, -1];
    const lines = selected.between(start, end - 1);
    const nearest = selected.lines[firstFrom(selected.lines, start)] ?? selected.lines.at(-1) ?? -1;
    return [lines[0] ?? nearest, lines.at(-1) ?? nearest];
  }

  /** The positions that Copy takes. A folded dump is taken whole. */
  chosenLines() {
    const [first, last] = this.range ?? [this.cursor, this.endOfRow(this.cursor)];
    return this.selected.between(first, last);
  }

  /**
   * The last position that the row at `position` stands for.
   * @param {number} position
   */
  endOfRow(position) {
    const dump = this.selected.dumpHolding(position);
    return dump && this.folds.isFolded(dump[0]) ? dump[1] - 1 : position;
  }

  /** Takes the search box's text, and goes to the first match from the chosen line on. */
  search() {
    this.address = { ...this.address, search: this.query.value, only: this.only.checked ? "1" : "" };
    this.selected = new Selected(this.log, this.address);
    const { lines, matches } = this.selected;
    const stays = lines[firstFrom(lines, this.cursor)] === this.cursor ? this.cursor : -1;
    this.choose(matches[firstFrom(matches, this.cursor)] ?? matches[0] ?? stays);
    this.jump();
  }

  /** @param {1 | -1} step */
  goToMatch(step) {
    const { matches } = this.selected;
    if (matches.length === 0) return;
    const next = step > 0 ? firstFrom(matches, this.cursor + 1) : firstFrom(matches, this.cursor) - 1;
    this.choose(matches[(next + matches.length) % matches.length]);
    this.jump();
  }

  /**
   * Moves the cursor to a row.
   * @param {number} position
   * @param {boolean} marks The lines from the anchor to it are marked.
   */
  moveTo(position, marks) {
    this.choose(position, marks);
    describe(this);
    this.view.follow(this.view.rowOf(position));
    this.view.draw();
  }

  /**
   * Sets the cursor, the range and the address, which takes no step in the browser's history.
   * @param {number} position
   */
  choose(position, marks = false) {
    if (!marks || this.anchor < 0) this.anchor = position;
    this.cursor = position;
    const [first, last] = [Math.min(this.anchor, position), Math.max(this.anchor, position)];
    this.range = first < last ? [first, this.endOfRow(last)] : null;
    const [from, to] = (this.range ?? [position, position]).map((at) => this.log.numbers[at]);
    this.address = { ...this.address, line: position < 0 ? "" : lineField(from, to) };
    // Browsers refuse a page that changes its address as fast as a held key repeats.
    clearTimeout(this.pendingAddress);
    this.pendingAddress = setTimeout(() => this.writeAddress(), 100);
  }

  /** Puts the address into the address bar now, if it is waiting to be. */
  writeAddress() {
    if (this.pendingAddress !== undefined) history.replaceState(null, "", hrefOf(this.address));
    clearTimeout(this.pendingAddress);
    this.pendingAddress = undefined;
  }

  /** Shows the chosen lines, which may be far away, to the side, or inside a folded dump. */
  jump() {
    for (const position of this.range ?? [this.cursor]) {
      const start = this.selected.dumpHolding(position)?.[0];
      const isHidden = start !== position || position === this.range?.[1];
      if (start !== undefined && isHidden && this.folds.isFolded(start)) this.folds.toggle(start);
    }
    this.layOut();
    // The detail comes first, since its height decides how many rows are in sight.
    describe(this);
    const [first, last] = (this.range ?? [this.cursor, this.cursor]).map((at) => Math.max(this.view.rowOf(at), 0));
    this.view.jumpTo(first, last);
    this.view.revealSideways(this.cursor);
  }

  /** @param {number} position */
  foldAt(position) {
    const dump = this.selected.dumpHolding(position);
    if (!dump) return;
    this.folds.toggle(dump[0]);
    this.refold();
    this.moveTo(this.view.rows[firstFrom(this.view.rows, dump[0])], false);
  }

  /** Lays the rows out again, with the same line at the top. */
  refold() {
    const top = this.view.positionOf(this.view.topRow());
    this.layOut();
    this.view.scrollTo(this.view.rowOf(top));
    this.view.draw();
    labelCopying(this);
  }

  layOut() {
    this.view.setRows(this.selected.rows((start) => this.folds.isFolded(start)));
  }

  /** Brings the pane onto the screen, and gives it the keyboard. */
  enter() {
    byId("log").scrollIntoView();
    this.view.scroller.focus({ preventScroll: true });
  }
}
