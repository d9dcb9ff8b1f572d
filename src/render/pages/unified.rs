//! Writes `diff --lines`.

use crate::render::Screen;
use crate::render::page::{SIDE_STYLES, SIGNS};
use crate::text::{NO_FUNCTION, NO_PASS, safe};
use crate::views::diff::align::{Change, changes};
use crate::views::diff::{Comparison, Entry, SIDES};
use anstyle::{AnsiColor, Style};
use std::io::{self, Write};

const CONTEXT_LINES: usize = 3;

/// Changes that lie close together, with the lines round them.
struct Hunk<'a> {
    /// The lines of each side, changed or not.
    sides: [&'a [&'a Entry]; 2],
    /// Both sides merged, each line with its side, or `None` if both have it.
    lines: Vec<(Option<usize>, &'a Entry)>,
}

/// Writes a unified diff, function by function. Returns whether there was a difference.
pub fn write_unified(
    comparison: &Comparison<'_>,
    out: &mut impl Write,
    screen: Screen,
) -> io::Result<bool> {
    let pairs = comparison.changed_functions();
    let differs = !pairs.is_empty();
    if differs {
        let [a, b] = comparison.names.each_ref().map(|name| safe(name.as_bytes()));
        writeln!(out, "--- {a}\n+++ {b}")?;
    }
    for pair in pairs {
        let function = comparison.function_name(pair.ir_function.as_ref());
        let [a, b] = &pair.lines;
        let [keys_a, keys_b]: [Vec<_>; 2] = SIDES.map(|side| {
            comparison.logs[side].fingerprints(pair.lines[side].iter().copied()).collect()
        });
        let changes = changes([&keys_a, &keys_b]);
        for close in changes.chunk_by(|one, next| next[0].start - one[0].end <= 2 * CONTEXT_LINES) {
            let hunk = with_context(a, b, close);
            let header = header(comparison, &hunk, function.as_deref().unwrap_or(NO_FUNCTION));
            let header = screen.paint(AnsiColor::Cyan.on_default(), &safe(header.as_bytes()));
            writeln!(out, "{header}")?;
            for (side, entry) in hunk.lines {
                let text = safe(comparison.logs[side.unwrap_or(0)].text(entry));
                let style =
                    side.filter(|_| screen.colour).map_or(Style::new(), |side| SIDE_STYLES[side]);
                writeln!(out, "{style}{}{text}{style:#}", side.map_or(' ', |side| SIGNS[side]))?;
            }
        }
    }
    Ok(differs)
}

fn with_context<'a>(a: &'a [&'a Entry], b: &'a [&'a Entry], changes: &[Change]) -> Hunk<'a> {
    let (first, last) = (&changes[0], &changes[changes.len() - 1]);
    let before = first[0].start.min(CONTEXT_LINES);
    let after = (a.len() - last[0].end).min(CONTEXT_LINES);
    let mut lines = Vec::new();
    let mut add =
        |side, entries: &[&'a Entry]| lines.extend(entries.iter().map(|&entry| (side, entry)));
    let mut done = first[0].start - before;
    for [removed, added] in changes {
        add(None, &a[done..removed.start]);
        add(Some(0), &a[removed.clone()]);
        add(Some(1), &b[added.clone()]);
        done = removed.end;
    }
    add(None, &a[done..done + after]);
    let span = |side: usize| first[side].start - before..last[side].end + after;
    Hunk { sides: [&a[span(0)], &b[span(1)]], lines }
}

/// Names the pass of the first changed line that has visible text.
fn header(comparison: &Comparison<'_>, hunk: &Hunk<'_>, function: &str) -> String {
    let [a, b] = hunk
        .sides
        .map(|lines| format!("{},{}", lines.first().map_or(0, |entry| entry.number), lines.len()));
    let changed =
        hunk.lines.iter().filter_map(|&(side, entry)| Some((&comparison.logs[side?], entry)));
    let first = changed.min_by_key(|(log, entry)| log.is_blank(entry));
    let pass = comparison.pass_name(first.and_then(|(log, entry)| log.attribution(entry).pass));
    format!("@@ -{a} +{b} @@ {} in {function}", pass.unwrap_or(NO_PASS))
}
