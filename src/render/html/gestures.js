// What the keys, the mouse and the controls do to the log's pane.

/** A drag that rests beyond the pane's edge scrolls it this often. */
const DRAG_SCROLL_MILLISECONDS = 50;

/** @param {LogPane} pane */
function listenToLog(pane) {
  const { scroller } = pane.view;
  scroller.onkeydown = (event) => {
    if (pressInLog(pane, event)) event.preventDefault();
  };
  byId("rows").onmousedown = (event) => beginDrag(pane, event);
  byId("rows").onclick = (event) => clickInLog(pane, event);
  pane.query.oninput = pane.only.onchange = () => pane.search();
  pane.folds.unfoldsAll.onchange = () => {
    pane.folds.toggled.clear();
    pane.refold();
  };
  pane.query.onkeydown = (event) => {
    if (event.key === "Escape") scroller.focus();
    else if (event.key === "Enter" && event.shiftKey) pane.goToMatch(-1);
    else return;
    event.preventDefault();
  };
  byId("previous").onclick = () => pane.goToMatch(-1);
  byId("controls").onsubmit = (event) => {
    event.preventDefault();
    pane.goToMatch(1);
  };
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === pane.query || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    byId("log").scrollIntoView();
    pane.query.select();
  });
}

/**
 * Returns whether the key meant something.
 * @param {LogPane} pane
 * @param {KeyboardEvent} event
 */
function pressInLog(pane, { key, ctrlKey, metaKey, altKey, shiftKey }) {
  const { view } = pane;
  const [room, all] = [view.room(), view.rows.length];
  const step = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1, PageDown: room, PageUp: -room, End: all, Home: -all }[key];
  if ((ctrlKey || metaKey) && key === "a") {
    pane.anchor = view.positionOf(0);
    pane.choose(view.positionOf(all), true);
    describe(pane);
    view.draw();
  } else if (ctrlKey || metaKey || altKey) {
    return false;
  } else if (step) {
    const row = view.rowOf(pane.cursor);
    // After a scroll the keys go on from what is in sight, unless they mark lines.
    const goesOn = pane.cursor >= 0 && (shiftKey || view.isInSight(row));
    pane.moveTo(view.positionOf((goesOn ? row : view.topRow() - Math.sign(step)) + step), shiftKey);
  } else if (key === "n" || key === "N") {
    pane.goToMatch(key === "n" ? 1 : -1);
  } else if (key === "Enter") {
    pane.foldAt(pane.cursor);
  } else if (key === "Escape" && pane.range) {
    pane.moveTo(pane.cursor, false);
  } else {
    return false;
  }
  getSelection()?.removeAllRanges();
  return true;
}

/**
 * @param {LogPane} pane
 * @param {MouseEvent} event
 */
function clickInLog(pane, event) {
  const { target, shiftKey, clientY } = event;
  // A drag over several rows ends in a click on what holds them.
  if (!(target instanceof Element && target.closest(".row"))) return;
  if (target instanceof HTMLAnchorElement && !(shiftKey && target.matches(".number"))) return;
  event.preventDefault();
  const position = pane.view.positionAt(clientY);
  if (target instanceof HTMLButtonElement && !shiftKey) pane.foldAt(position);
  else pane.moveTo(position, shiftKey);
  pane.view.scroller.focus({ preventScroll: true });
}

/**
 * Within one row, the browser selects text as usual. Once the mouse leaves that row, whole lines are marked.
 * @param {LogPane} pane
 * @param {MouseEvent} event
 */
function beginDrag(pane, event) {
  if (event.button !== 0) return;
  const { view } = pane;
  if (event.detail === 1) getSelection()?.removeAllRanges();
  // Shift would extend the browser's own selection.
  if (event.shiftKey) return event.preventDefault();
  const start = view.positionAt(event.clientY);
  let [y, isMarking] = [event.clientY, false];
  const mark = () => {
    const position = view.positionAt(y);
    if (position === (isMarking ? pane.cursor : start)) return;
    isMarking = true;
    view.scroller.classList.add("dragging");
    view.scroller.focus({ preventScroll: true });
    getSelection()?.removeAllRanges();
    pane.anchor = start;
    pane.moveTo(position, true);
  };
  const timer = setInterval(mark, DRAG_SCROLL_MILLISECONDS);
  const listeners = new AbortController();
  const end = () => {
    clearInterval(timer);
    listeners.abort();
    view.scroller.classList.remove("dragging");
    if (isMarking) getSelection()?.removeAllRanges();
  };
  const move = (/** @type {MouseEvent} */ { clientY }) => {
    y = clientY;
    mark();
  };
  addEventListener("mousemove", move, listeners);
  for (const kind of ["mouseup", "dragstart", "contextmenu", "blur"]) addEventListener(kind, end, listeners);
}
