//! Writes `diff --lines`.

use super::hunks::{Hunk, hunks};
use super::{Comparison, SIGNS};
use crate::render::{NO_FUNCTION, NO_PASS, Screen, safe};
use anstyle::{AnsiColor, Style};
use std::io::{self, Write};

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
        for hunk in hunks(&pair) {
            let header = header(comparison, &hunk, function.as_deref().unwrap_or(NO_FUNCTION));
            writeln!(
                out,
                "{}",
                screen.paint(AnsiColor::Cyan.on_default(), &safe(header.as_bytes()))
            )?;
            for (side, entry) in hunk.lines {
                let text = safe(comparison.logs[side.unwrap_or(0)].text(entry));
                let style = side.filter(|_| screen.colour).map_or(Style::new(), side_style);
                writeln!(out, "{style}{}{text}{style:#}", side.map_or(' ', |side| SIGNS[side]))?;
            }
        }
    }
    Ok(differs)
}

/// The colour of the lines that only this side has.
pub(super) fn side_style(side: usize) -> Style {
    [AnsiColor::Red, AnsiColor::Green][side].on_default()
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
