// Finds the place in one log that answers to a place in the other.

/**
 * The position in `other` of the same text, from the same pass in the same function, or of what comes nearest.
 * @param {Log} log
 * @param {number} position
 * @param {Log} other
 */
function counterpart(log, position, other) {
  const { attribution, scope } = lineAt(log, position);
  const ofFunction = report.scopes.map((it) => it.function === scope.function);
  const ofPass = report.attributions.map((it) => it.pass === attribution.pass);
  /** @type {((log: Log, at: number) => boolean)[]} Each narrows both logs down, unless it leaves `other` nothing. */
  const likenesses = [
    (it, at) => ofFunction[it.scopes[at]],
    (it, at) => ofPass[it.attributions[at]],
    (it, at) => it.attributions[at] === log.attributions[position],
    (it, at) => it.texts[at] === log.texts[position],
  ];
  let [own, others] = [log, other].map((it) => new Uint32Array(it.lines).map((_, at) => at));
  for (const isAlike of likenesses) {
    const narrowed = others.filter((at) => isAlike(other, at));
    if (narrowed.length > 0) [own, others] = [own.filter((at) => isAlike(log, at)), narrowed];
  }
  return others.at(Math.floor(((firstFrom(own, position) + 0.5) * others.length) / own.length));
}
