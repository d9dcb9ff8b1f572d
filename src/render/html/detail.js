// What stands above and below the log's rows: the count, the filters, and the chosen line in full.

const MAX_DETAIL_CHARACTERS = 100000;

/** @param {LogPane} pane */
function describe(pane) {
  const { log, address, cursor } = pane;
  const { lines, matches, pattern } = pane.selected;
  const match = firstFrom(matches, cursor);
  const place = matches[match] === cursor ? `${grouped(match + 1)} of ` : "";
  const share = lines.length < log.lines ? `${grouped(lines.length)} of ` : "";
  byId("count").textContent = pattern
    ? place + counted(matches.length, "match", "matches")
    : share + counted(log.lines, "line");

  const chips = /** @type {const} */ (["function", "run", "pass", "rewrite"]).flatMap((key) => {
    const value = address[key];
    if (!value) return [];
    const name = key === "function" ? demangledName(value) : value;
    const href = hrefOf({ ...address, [key]: "" });
    return make("a", { className: "chip", href, title: `Remove this filter: ${name}` }, `✕ ${key}: ${shortName(name)}`);
  });
  byId("filters").replaceChildren(...chips);
  labelCopying(pane);

  const detail = byId("detail");
  const hint = make("p", { className: "note" }, "Choose a line to see who printed it.");
  detail.replaceChildren(...drawNotice(pane), ...drawVerdicts(pane), ...(cursor < 0 ? [hint] : drawChosenLine(pane)));
  detail.scrollTop = 0;
  const [mark, box] = [detail.querySelector("mark")?.getBoundingClientRect(), detail.getBoundingClientRect()];
  if (mark && mark.bottom > box.bottom) detail.scrollTop = mark.top - box.top - box.height / 2;
}

/**
 * Says so if the address asks for lines that are not shown.
 * @param {LogPane} pane
 */
function drawNotice(pane) {
  const { log, address, cursor } = pane;
  if (!address.line) return [];
  const notice = (/** @type {string} */ words) => [make("p", { className: "notice" }, words)];
  const wanted = parseLines(address.line);
  if (!wanted) return notice(`“${visible(address.line)}” is not a line number.`);
  const [first, last] = wanted;
  const these = first === last ? `Line ${first} is` : `Lines ${first}–${last} are`;
  if (first > log.all_lines || last < 1) return notice(`${these} not in the log, which has ${counted(log.all_lines, "line")}.`);
  if (!hrefOfLines({ log: null, first, last }, log)) return notice(`${these} ${LEFT_OUT}.`);
  if (!(log.numbers[cursor] >= first && log.numbers[cursor] <= last)) return notice(`${these} not among these.`);
  const hidden = first === last ? 0 : Math.min(last, log.all_lines) - Math.max(first, 1) + 1 - pane.chosenLines().length;
  return hidden > 0 ? notice(`Filters leave out ${grouped(hidden)} of the lines ${first}–${last}.`) : [];
}

/**
 * The decisions whose lines are the chosen ones. The log often gives a verdict in other words, or far from its reason.
 * @param {LogPane} pane
 */
function drawVerdicts({ log, address }) {
  const rows = log.decisions.rows.filter(([{ at }]) => at && lineField(at.first, at.last) === address.line);
  return rows.map(([subject, , verdict, reason]) => {
    const words = `${shortName(subject.text)}: ${verdict.text}`;
    return make("p", { className: "verdict" }, make("b", {}, words), reason.text && `: ${reason.text}`);
  });
}

/** @param {LogPane} pane */
function drawChosenLine({ log, address, cursor, selected }) {
  const { number, text, attribution, scope } = lineAt(log, cursor);
  const run = log.runs[scope.run];
  /** @param {"pass" | "function" | "run"} key @param {string} value */
  const filter = (key, value, label = value) => {
    return make("a", { href: hrefOf({ ...address, [key]: value }), title: `Only this ${key}` }, label);
  };
  const name = filter("function", scope.function);
  const origin = make(
    "p",
    {},
    make("b", {}, `Line ${number}: `),
    filter("pass", attribution.pass),
    attribution.certain ? " in " : " (uncertain) in ",
    name,
    ...fill(name, fullName(scope), shortName(scope.demangled)),
    ...(hasSeveralRuns(log) ? [" of ", filter("run", String(scope.run + 1), `run ${scope.run + 1}`)] : []),
    scope.running_pass ? `, while ${scope.running_pass} ran` : "",
    ...(attribution.site ? [", from ", drawSite(attribution, run)] : []),
    attribution.source_function ? `, in ${attribution.source_function}` : "",
  );
  const release = otherRelease(attribution, run);
  if (release) origin.append(drawNote(`. This site is known from ${release}, and not from the release of the other lines.`));
  const { parts, start, end } = drawText(text, selected.pattern, MAX_DETAIL_CHARACTERS);
  const cut = `These are characters ${grouped(start + 1)} to ${grouped(end)} of ${grouped(text.length)}. Copy takes them all.`;
  return [origin, ...(end - start < text.length ? [make("p", { className: "notice" }, cut)] : []), make("code", {}, ...parts)];
}
