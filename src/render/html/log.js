// The pane of the lines. Only the rows that are in sight exist as elements.

/** As in report.css. */
const ROW_PIXELS = 20;
/** Browsers cut a taller element short, so the scroll bar of a longer log is scaled. */
const MAX_EXTENT_PIXELS = 16e6;
/** A row shows no more of a line, and the detail no more than a hundred times that. */
const MAX_ROW_CHARACTERS = 1000;

class LogPane {
  /** @param {Contents} contents */
  constructor(contents) {
    this.contents = contents;
    this.scroller = byId("scroller");
    this.query = /** @type {HTMLInputElement} */ (byId("query"));
    this.only = /** @type {HTMLInputElement} */ (byId("only"));
    this.unfold = /** @type {HTMLInputElement} */ (byId("unfold"));
    /** @type {Address} */
    this.address = {};
    this.log = contents.logs[0];
    this.selected = new Selected(contents, this.log, {});
    /** @type {Set<number>} The starts of the dumps that are the exception to `unfold`. */
    this.toggled = new Set();
    /** @type {Uint32Array} */
    this.rows = new Uint32Array();
    /** The position of the chosen line. */
    this.cursor = -1;
    this.listen();
  }

  listen() {
    this.scroller.onscroll = () => this.draw();
    this.scroller.onkeydown = (event) => this.press(event);
    new ResizeObserver(() => this.draw()).observe(this.scroller);
    this.query.oninput = () => this.search();
    this.only.onchange = () => this.search();
    this.unfold.onchange = () => {
      this.toggled.clear();
      this.refold();
    };
    this.query.onkeydown = (event) => {
      if (event.key === "Escape") this.scroller.focus();
      else if (event.key === "Enter" && event.shiftKey) this.goToMatch(-1);
      else return;
      event.preventDefault();
    };
    byId("previous").onclick = () => this.goToMatch(-1);
    byId("controls").onsubmit = (event) => {
      event.preventDefault();
      this.goToMatch(1);
    };
  }

  /**
   * @param {Log} log
   * @param {Address} address
   */
  show(log, address) {
    const filters = (/** @type {Address} */ it) => hrefOf({ ...it, line: "" });
    if (log !== this.log) this.toggled.clear();
    if (log !== this.log || filters(address) !== filters(this.address)) {
      this.selected = new Selected(this.contents, log, address);
    }
    [this.log, this.address] = [log, address];
    if (this.query.value !== (address.search ?? "")) this.query.value = address.search ?? "";
    this.only.checked = Boolean(address.only);
    this.scroller.style.setProperty("--digits", String(String(log.numbers.at(-1)).length));
    const { lines, matches } = this.selected;
    const wanted = firstFrom(log.numbers, Number(address.line));
    const nearest = lines[firstFrom(lines, wanted)] ?? lines.at(-1);
    this.choose((address.line ? nearest : matches[0]) ?? -1, true);
  }

  /** Takes the search box's text, and goes to the first match from the chosen line on. */
  search() {
    const address = { ...this.address, search: this.query.value, only: this.only.checked ? "1" : "" };
    this.selected = new Selected(this.contents, this.log, (this.address = address));
    const { lines, matches } = this.selected;
    const stays = lines[firstFrom(lines, this.cursor)] === this.cursor ? this.cursor : -1;
    this.moveTo(matches[firstFrom(matches, this.cursor)] ?? matches[0] ?? stays, true);
  }

  /** @param {1 | -1} step */
  goToMatch(step) {
    const { matches } = this.selected;
    const next = step > 0 ? firstFrom(matches, this.cursor + 1) : firstFrom(matches, this.cursor) - 1;
    if (matches.length > 0) this.moveTo(matches[(next + matches.length) % matches.length], true);
  }

  /**
   * Chooses a line and puts it in the address, with no step in the browser's history.
   * @param {number} position
   * @param {boolean} isJump
   */
  moveTo(position, isJump) {
    this.address = { ...this.address, line: String(this.log.numbers[position] ?? "") };
    // Browsers refuse a page that changes its address as fast as a held key repeats.
    clearTimeout(this.pendingAddress);
    this.pendingAddress = setTimeout(() => history.replaceState(null, "", hrefOf(this.address)), 100);
    this.choose(position, isJump);
  }

  /**
   * @param {number} position Or -1 for none.
   * @param {boolean} isJump The line may be far away, or inside a folded dump.
   */
  choose(position, isJump) {
    this.cursor = position;
    if (isJump) {
      const start = this.selected.dumpHolding(position)?.[0];
      if (start !== undefined && start !== position && this.isFolded(start)) this.toggle(start);
      this.layOut();
    }
    const [row, top, room] = [Math.max(this.cursorRow(), 0), this.topRow(), this.room()];
    if (row < top || row >= top + room) {
      this.scrollTo(isJump ? row - Math.floor(room / 3) : row < top ? row : row - room + 1);
    }
    this.draw();
    this.describe();
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const [room, all] = [this.room(), this.rows.length];
    const step = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1, PageDown: room, PageUp: -room, End: all, Home: -all }[event.key];
    if (step) {
      const [row, top] = [this.cursorRow(), this.topRow()];
      const from = row >= top && row <= top + room ? row : top - Math.sign(step);
      this.moveTo(this.rows[Math.max(0, Math.min(all - 1, from + step))] ?? -1, false);
    } else if (event.key === "n" || event.key === "N") {
      this.goToMatch(event.key === "n" ? 1 : -1);
    } else if (event.key === "Enter") {
      this.foldAt(this.cursor);
    } else {
      return;
    }
    event.preventDefault();
  }

  /** @param {number} start */
  isFolded(start) {
    return this.unfold.checked === this.toggled.has(start);
  }

  /** @param {number} start */
  toggle(start) {
    if (!this.toggled.delete(start)) this.toggled.add(start);
  }

  /** @param {number} position */
  foldAt(position) {
    const dump = this.selected.dumpHolding(position);
    if (!dump) return;
    this.toggle(dump[0]);
    this.refold();
    this.moveTo(this.rows[firstFrom(this.rows, dump[0])], false);
  }

  /** Lays the rows out again, with the same line at the top. */
  refold() {
    const top = this.rows[this.topRow()];
    this.layOut();
    this.scrollTo(firstFrom(this.rows, top + 1) - 1);
    this.draw();
  }

  layOut() {
    this.rows = this.selected.rows((start) => this.isFolded(start));
    byId("extent").style.height = `${Math.min((this.rows.length + 1) * ROW_PIXELS, MAX_EXTENT_PIXELS)}px`;
  }

  cursorRow() {
    return firstFrom(this.rows, this.cursor + 1) - 1;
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
  scrollTo(row) {
    this.scroller.scrollTop = row * this.rowPitch();
  }

  draw() {
    const top = this.topRow();
    const shown = Array.from(this.rows.subarray(top, top + this.room() + 1), (position) => this.drawRow(position));
    const rows = byId("rows");
    rows.style.maxHeight = `${this.scroller.clientHeight}px`;
    // Keeps the place to the side when the wide rows go out of sight.
    rows.style.minWidth = `${this.scroller.scrollLeft + this.scroller.clientWidth}px`;
    rows.replaceChildren(...shown);
    if (shown.length === 0) rows.append(make("div", { className: "row note" }, " No line is selected."));
  }

  /** @param {number} position */
  drawRow(position) {
    const attribution = this.contents.attributions[this.log.attributions[position]];
    const line = String(this.log.numbers[position]);
    const row = make(
      "div",
      { className: "row", onclick: (event) => this.click(event, position) },
      make("a", { className: "number", href: hrefOf({ ...this.address, line }), tabIndex: -1 }, line),
      tint(make("span", { className: "pass" }, `${attribution.certain ? "" : "?"}${attribution.pass}`), attribution.colour),
      Object.assign(drawSite(attribution), { tabIndex: -1 }),
    );
    row.classList.toggle("chosen", position === this.cursor);
    row.classList.toggle("later", !attribution.begins_message);
    row.classList.toggle("error", attribution.is_error);
    const text = this.marked(position, MAX_ROW_CHARACTERS, attribution.stated_length);
    const words = make("span", { className: "words" }, ...text);
    const dump = this.selected.dumpHolding(position);
    if (dump && (dump[0] === position || this.isFolded(dump[0]))) {
      const isFolded = this.isFolded(dump[0]);
      const label = `${isFolded ? "▸" : "▾"} ${counted(dump[1] - dump[0], "line")}`;
      words.prepend(make("button", { tabIndex: -1, ariaExpanded: String(!isFolded) }, label));
    }
    row.append(words);
    return row;
  }

  /**
   * @param {MouseEvent} event
   * @param {number} position
   */
  click({ target }, position) {
    // Drawing again would undo a selection that was made in order to copy it.
    if (target instanceof HTMLAnchorElement || getSelection()?.type === "Range") return;
    if (target instanceof HTMLButtonElement) this.foldAt(position);
    else this.moveTo(position, false);
    this.scroller.focus({ preventScroll: true });
  }

  /**
   * The text of a line, with its matches marked.
   * @param {number} position
   * @param {number} limit
   * @param {number} start What comes before is left out.
   */
  marked(position, limit, start = 0) {
    const whole = this.contents.texts.get(this.log.texts[position]).slice(start);
    const text = whole.length > limit ? `${whole.slice(0, limit)}…` : whole;
    const { pattern } = this.selected;
    /** @type {(Node | string)[]} */
    const parts = [];
    let done = 0;
    for (const match of pattern ? text.matchAll(new RegExp(pattern)) : []) {
      parts.push(text.slice(done, match.index), make("mark", {}, match[0]));
      done = match.index + match[0].length;
      if (parts.length > MAX_ROW_CHARACTERS) break;
    }
    return [...parts, text.slice(done)];
  }

  /** Fills in what stands above and below the rows. */
  describe() {
    const { lines, matches, pattern } = this.selected;
    const match = firstFrom(matches, this.cursor);
    const place = matches[match] === this.cursor ? `${grouped(match + 1)} of ` : "";
    const share = lines.length < this.log.lines ? `${grouped(lines.length)} of ` : "";
    byId("count").textContent = pattern
      ? place + counted(matches.length, "match", "matches")
      : share + counted(this.log.lines, "line");

    const chips = /** @type {const} */ (["function", "pass", "rewrite"]).filter((key) => this.address[key]).map((key) => {
      const href = hrefOf({ ...this.address, [key]: "" });
      return make("a", { className: "chip", href, title: "Remove this filter" }, `✕ ${key}: ${this.address[key]}`);
    });
    byId("filters").replaceChildren(...chips);
    byId("detail").replaceChildren(...this.detail());
  }

  detail() {
    const position = this.cursor;
    if (position < 0) return [make("span", { className: "note" }, "Choose a line to see who printed it.")];
    const attribution = this.contents.attributions[this.log.attributions[position]];
    const scope = this.contents.scopes[this.log.scopes[position]];
    /** @param {"pass" | "function"} key @param {string} name */
    const filter = (key, name) => {
      const href = hrefOf({ ...this.address, [key]: name });
      return make("a", { href, title: `Only this ${key}` }, name);
    };
    const [number, wanted] = [this.log.numbers[position], Number(this.address.line ?? "")];
    return [
      wanted && wanted !== number ? `Line ${wanted} is not among these. ` : "",
      make("b", {}, `Line ${number}: `),
      filter("pass", attribution.pass),
      attribution.certain ? " in " : " (uncertain) in ",
      filter("function", scope.function),
      scope.running_pass ? `, while ${scope.running_pass} ran` : "",
      ...(attribution.site ? [", from ", drawSite(attribution)] : []),
      attribution.source_function ? `, in ${attribution.source_function}` : "",
      make("code", {}, ...this.marked(position, 100 * MAX_ROW_CHARACTERS)),
    ];
  }
}

/** @param {Attribution} attribution */
function drawSite({ site, link, source_function }) {
  const shared = { className: "site", title: source_function ? `${site}, in ${source_function}` : site };
  return link ? make("a", { ...shared, href: link, target: "_blank", rel: "noreferrer" }, site) : make("span", shared, site);
}
