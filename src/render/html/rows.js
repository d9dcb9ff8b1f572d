// The window on the log's rows, and which dumps are folded. Only the rows in sight exist as elements.

/** As in report.css. */
const ROW_PIXELS = 20;
/** Browsers cut a taller element short, so the scroll bar of a longer log is scaled. */
const MAX_EXTENT_PIXELS = 16e6;

class RowWindow {
  /**
   * @param {(position: number) => HTMLElement} drawRow
   * @param {(row: HTMLElement, position: number) => void} markRow Called again whenever the row is in sight.
   */
  constructor(drawRow, markRow) {
    this.drawRow = drawRow;
    this.markRow = markRow;
    this.scroller = byId("scroller");
    this.holder = byId("rows");
    /** @type {Uint32Array} The position of each row. */
    this.rows = new Uint32Array();
    /** @type {Map<number, HTMLElement>} A row keeps its element while in sight, so that text selected in it stays so. */
    this.drawn = new Map();
    this.scroller.onscroll = () => this.draw();
    new ResizeObserver(() => this.draw()).observe(this.scroller);
  }

  /** @param {Uint32Array} rows */
  setRows(rows) {
    this.rows = rows;
    this.drawn.clear();
    this.holder.replaceChildren(...(rows.length ? [] : [make("div", { className: "row note" }, " No line is selected.")]));
    byId("extent").style.height = `${Math.min((rows.length + 1) * ROW_PIXELS, MAX_EXTENT_PIXELS)}px`;
  }

  /**
   * The row that shows this position, or else the last one before it.
   * @param {number} position
   */
  rowOf(position) {
    return firstFrom(this.rows, position + 1) - 1;
  }

  /**
   * The position of this row, or of the nearest that there is. With no rows it is -1.
   * @param {number} row
   */
  positionOf(row) {
    return this.rows[Math.max(0, Math.min(this.rows.length - 1, row))] ?? -1;
  }

  /**
   * The position at this height of the screen, which may be above or below the window.
   * @param {number} y
   */
  positionAt(y) {
    return this.positionOf(this.topRow() + Math.floor((y - this.holder.getBoundingClientRect().top) / ROW_PIXELS));
  }

  /** How many whole rows are in sight. */
  room() {
    return Math.max(1, Math.floor(this.scroller.clientHeight / ROW_PIXELS));
  }

  /** How far the scroll bar moves for a row. */
  rowPitch() {
    if (this.rows.length * ROW_PIXELS < MAX_EXTENT_PIXELS) return ROW_PIXELS;
    return (MAX_EXTENT_PIXELS - this.scroller.clientHeight) / (this.rows.length - this.room());
  }

  topRow() {
    return Math.round(this.scroller.scrollTop / this.rowPitch());
  }

  /** @param {number} row */
  isInSight(row) {
    return row >= this.topRow() && row < this.topRow() + this.room();
  }

  /** @param {number} row */
  scrollTo(row) {
    this.scroller.scrollTop = row * this.rowPitch();
  }

  /**
   * Scrolls as little as brings the row into sight.
   * @param {number} row
   */
  follow(row) {
    if (!this.isInSight(row)) this.scrollTo(row < this.topRow() ? row : row - this.room() + 1);
  }

  /**
   * Brings these rows into sight, with some around them. Of too many, the last are shown.
   * @param {number} first
   * @param {number} last
   */
  jumpTo(first, last) {
    if (this.isInSight(first) && this.isInSight(last)) return;
    const spare = this.room() - (last - first + 1);
    this.scrollTo(spare >= 0 ? first - Math.floor(spare / 3) : last - Math.floor(this.room() * 0.85));
  }

  /**
   * Scrolls sideways to the first match in this row, or else to the start of the rows.
   * @param {number} position
   */
  revealSideways(position) {
    this.scroller.scrollLeft = 0;
    this.draw();
    const mark = this.drawn.get(position)?.querySelector("mark")?.getBoundingClientRect();
    const [left, width] = [this.scroller.getBoundingClientRect().left, this.scroller.clientWidth];
    if (mark && mark.right > left + width) this.scroller.scrollLeft = mark.left - left - width / 3;
  }

  draw() {
    const top = this.topRow();
    const shown = this.rows.subarray(top, top + this.room() + 1);
    this.holder.style.maxHeight = `${this.scroller.clientHeight}px`;
    // This keeps the place to the side when the wide rows go out of sight.
    this.holder.style.minWidth = `${this.scroller.scrollLeft + this.scroller.clientWidth}px`;
    for (const [position, row] of this.drawn) {
      if (position >= shown[0] && position <= shown[shown.length - 1]) continue;
      row.remove();
      this.drawn.delete(position);
    }
    let next = this.holder.firstChild;
    for (const position of shown) {
      const row = this.drawn.get(position) ?? this.holder.insertBefore(this.drawRow(position), next);
      this.drawn.set(position, row);
      this.markRow(row, position);
      next = row.nextSibling;
    }
  }
}

class Folds {
  constructor() {
    this.unfoldsAll = /** @type {HTMLInputElement} */ (byId("unfold"));
    /** @type {Set<number>} The starts of the dumps that are the exception to `unfoldsAll`. */
    this.toggled = new Set();
  }

  /** @param {number} start */
  isFolded(start) {
    return this.unfoldsAll.checked === this.toggled.has(start);
  }

  /** @param {number} start */
  toggle(start) {
    if (!this.toggled.delete(start)) this.toggled.add(start);
  }
}
