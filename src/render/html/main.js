// Puts the report together, and follows its address.

/** Moves through the browser's history, and keeps the keyboard's place in each entry. */
class AddressFollower {
  /** @param {LogPane} pane */
  constructor(pane) {
    this.pane = pane;
    /** @type {Map<string, HTMLElement>} The link or button by which each entry was left. */
    this.exits = new Map();
    addEventListener("hashchange", () => this.follow());
    addEventListener("click", (event) => {
      const link = event.target instanceof Element ? event.target.closest("a") : null;
      const staysInPage = link?.getAttribute("href")?.startsWith("#") && !(event.ctrlKey || event.metaKey || event.shiftKey);
      if (!link || !staysInPage) return;
      pane.writeAddress();
      const isShown = link.href === location.href;
      this.leaveBy(isShown || link.closest("#log") ? null : link);
      // A link to the address that is already shown raises no `hashchange`.
      if (isShown) setTimeout(() => this.follow());
    });
  }

  /** @param {HTMLElement | null} exit */
  leaveBy(exit) {
    // The history outlives a reload, and the elements do not.
    const key = `${performance.timeOrigin} ${this.exits.size}`;
    if (exit) this.exits.set(key, exit);
    history.replaceState(exit && key, "");
  }

  show() {
    const address = currentAddress();
    const log = report.logs[address.log === "2" ? report.logs.length - 1 : 0];
    showSections(log, address);
    fitUnderNavigation();
    this.pane.show(log, address);
    return address;
  }

  follow() {
    const focused = document.activeElement;
    const section = focused?.closest("section");
    const asksForLines = Object.entries(this.show()).some(([key, value]) => key !== "log" && value);
    const exit = this.exits.get(history.state);
    if (exit?.isConnected) exit.focus();
    else if (asksForLines || (focused?.isConnected === false && section?.id === "log")) this.pane.enter();
    else if (focused?.isConnected === false && section) enterSection(section);
  }

  /**
   * Shows the other log, with the same filters, at the same place in the page and in the lines.
   * @param {Log} other
   */
  switchTo(other) {
    const { log, address, cursor, view } = this.pane;
    if (other === log) return;
    const here = view.isInSight(view.rowOf(cursor)) ? cursor : view.topRow() > 0 ? view.positionOf(view.topRow()) : -1;
    const there = here < 0 ? undefined : counterpart(log, here, other);
    const sections = [...document.querySelectorAll("section")];
    const topOf = (/** @type {HTMLElement} */ section) => section.getBoundingClientRect().top;
    const inSight = sections.findLast((it) => !it.hidden && topOf(it) < innerHeight / 2);
    const top = inSight ? topOf(inSight) : 0;

    this.pane.writeAddress();
    this.leaveBy(/** @type {HTMLElement} */ (byId("logs").children[other.index]));
    const { log: _, ...filters } = address;
    history.pushState(null, "", hrefIn(other, { ...filters, line: there === undefined ? "" : String(other.numbers[there]) }));
    this.show();
    if (inSight && !inSight.hidden) scrollBy(0, topOf(inSight) - top);
  }
}

async function unpackReport() {
  /** @type {Head} */
  const head = parseData(await unpackText("data-head"));
  drawTop(head);
  return unpackLines(head);
}

async function main() {
  const status = byId("status");
  try {
    if (document.getElementById("data-page")) {
      await drawLonePage();
      status.hidden = true;
      return;
    }
    report = await unpackReport();
  } catch {
    status.className = "first";
    status.textContent = "This report cannot be shown: its file was cut short or damaged. Ask for it to be sent again.";
    return;
  }
  choosePassColours();
  drawSharedSections();
  const pane = new LogPane();
  listenToLog(pane);
  offerCopying(pane);
  const follower = new AddressFollower(pane);
  drawNavigation(pane, (log) => follower.switchTo(log));
  status.hidden = true;
  follower.follow();
  document.body.dataset.ready = String(Math.round(performance.now()));
}

byId("status").textContent = "Unpacking the report…";
addEventListener("DOMContentLoaded", main);
