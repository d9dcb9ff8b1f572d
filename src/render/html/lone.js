// Starts a report that has one page and no log, such as that of `bisect`.

async function drawLonePage() {
  /** @type {{title: string, blocks: Block[]}} */
  const { title, blocks } = JSON.parse((await unpackText("data-page")).replace(BIDI_OVERRIDES, "\ufffd"));
  document.title = `${title} · passtrace`;
  byId("title").textContent = title;
  // No block of such a page refers to a log.
  byId("facts").append(drawPage(blocks, /** @type {Log} */ ({})));
}
