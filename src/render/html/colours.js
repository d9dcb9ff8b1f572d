// Gives each pass a colour of its own. A terminal has only twenty, so passes share them there.

/** Colours nearer than this, in sRGB, are hard to tell apart in a bar. */
const MIN_COLOUR_DISTANCE = 70;

/** @type {Map<string, number[]>} */
const passColours = new Map();

/** The passes with most lines choose first. Each keeps its terminal's colour unless that is too near another's. */
function choosePassColours() {
  const counts = new Uint32Array(report.attributions.length);
  for (const log of report.logs) for (let at = 0; at < log.lines; at++) counts[log.attributions[at]]++;
  /** @type {Map<string, {colour: number, lines: number}>} */
  const passes = new Map();
  report.attributions.forEach(({ pass, colour }, at) => {
    if (colour !== null) passes.set(pass, { colour, lines: counts[at] + (passes.get(pass)?.lines ?? 0) });
  });
  const spare = readableColours().map((rgb) => ({ rgb, nearest: Infinity }));
  for (const [pass, { colour }] of [...passes].sort(([, a], [, b]) => b.lines - a.lines)) {
    const own = [36, 6, 1].map((step) => Math.floor((colour - 16) / step) % 6).map((level) => level && 55 + 40 * level);
    const isFree = [...passColours.values()].every((other) => colourDistance(own, other) >= MIN_COLOUR_DISTANCE);
    const rgb = isFree ? own : spare.reduce((a, b) => (b.nearest > a.nearest ? b : a)).rgb;
    passColours.set(pass, rgb);
    for (const it of spare) it.nearest = Math.min(it.nearest, colourDistance(it.rgb, rgb));
  }
}

/** The colours that show on both white and black. Grey is left to the lines of no pass. */
function readableColours() {
  const levels = [35, 60, 85, 110, 135, 160, 185, 210];
  const all = levels.flatMap((red) => levels.flatMap((green) => levels.map((blue) => [red, green, blue])));
  return all.filter((rgb) => {
    const brightness = 0.3 * rgb[0] + 0.59 * rgb[1] + 0.11 * rgb[2];
    return brightness > 75 && brightness < 180 && Math.max(...rgb) - Math.min(...rgb) >= 60;
  });
}

/**
 * @param {number[]} a
 * @param {number[]} b
 */
function colourDistance(a, b) {
  return Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

/**
 * @template {HTMLElement} E
 * @param {E} element
 * @param {string} pass
 */
function tint(element, pass) {
  const rgb = passColours.get(pass);
  if (rgb) element.style.setProperty("--pass", `rgb(${rgb})`);
  return element;
}
