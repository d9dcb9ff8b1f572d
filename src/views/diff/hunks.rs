//! The line-by-line difference of one function.

use super::Pair;
use super::align::{Change, changes};
use super::transcript::Entry;

const CONTEXT_LINES: usize = 3;

/// Changes that lie close together, with the lines round them.
pub struct Hunk<'a> {
    /// The lines of each side, changed or not.
    pub sides: [&'a [&'a Entry]; 2],
    /// Both sides merged, each line with its side, or `None` if both have it.
    pub lines: Vec<(Option<usize>, &'a Entry)>,
}

/// The hunks of a unified diff.
pub fn hunks<'a>(pair: &'a Pair<'_>) -> Vec<Hunk<'a>> {
    let [a, b] = &pair.lines;
    let [keys_a, keys_b]: [Vec<_>; 2] =
        [a, b].map(|lines| lines.iter().map(|entry| entry.fingerprint).collect());
    changes([&keys_a, &keys_b])
        .chunk_by(|earlier, later| later[0].start - earlier[0].end <= 2 * CONTEXT_LINES)
        .map(|changes| with_context(a, b, changes))
        .collect()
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
