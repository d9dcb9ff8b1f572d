//! The line-by-line difference of one function.

use super::Pair;
use super::transcript::Entry;
use imara_diff::{Algorithm, Diff, InternedInput, NoSliderHeuristic};
use std::ops::Range;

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
    let mut input = InternedInput::default();
    input.update_before(a.iter().map(|entry| entry.fingerprint));
    input.update_after(b.iter().map(|entry| entry.fingerprint));
    // Logs repeat their lines so often that the histogram algorithm would only fall back on this.
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_with_heuristic(&input, NoSliderHeuristic);
    let indices = |range: Range<u32>| range.start as usize..range.end as usize;
    let changes: Vec<_> =
        diff.hunks().map(|change| [change.before, change.after].map(indices)).collect();
    changes
        .chunk_by(|earlier, later| later[0].start - earlier[0].end <= 2 * CONTEXT_LINES)
        .map(|changes| with_context(a, b, changes))
        .collect()
}

fn with_context<'a>(
    a: &'a [&'a Entry],
    b: &'a [&'a Entry],
    changes: &[[Range<usize>; 2]],
) -> Hunk<'a> {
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
