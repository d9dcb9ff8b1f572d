//! Finds the changes between two sequences of fingerprints, in time that grows with their length alone.
//!
//! Logs repeat their lines so often that Myers' algorithm takes minutes over millions of them. So long
//! sequences are first compared paragraph by paragraph, and only what differs there line by line.

use imara_diff::{Algorithm, Diff, InternedInput, NoSliderHeuristic};
use rustc_hash::FxBuildHasher;
use std::{hash::BuildHasher, ops::Range};

/// One run of Myers' algorithm gets at most so many lines of both sides together.
const MAX_COMPARED_LINES: usize = 1 << 16;
/// A longer stretch with no paragraph in common is cut blindly, into pieces of this many lines.
const PIECE_LINES: usize = 512;
/// A paragraph has this many lines, and about as many again.
const PARAGRAPH_LINES: usize = 16;

/// What the first side has, and what the second has in its place.
pub type Change = [Range<usize>; 2];

pub fn changes([a, b]: [&[u64]; 2]) -> Vec<Change> {
    if a.len() + b.len() <= MAX_COMPARED_LINES {
        return myers(a, b);
    }
    let [(hashes_a, starts_a), (hashes_b, starts_b)] = [a, b].map(paragraphs);
    let mut changes = Vec::new();
    for [in_a, in_b] in myers(&hashes_a, &hashes_b) {
        let stretch =
            [starts_a[in_a.start]..starts_a[in_a.end], starts_b[in_b.start]..starts_b[in_b.end]];
        for [in_a, in_b] in pieces(stretch) {
            let shift = |range: Range<usize>, by: usize| range.start + by..range.end + by;
            let found = myers(&a[in_a.clone()], &b[in_b.clone()]).into_iter();
            changes.extend(found.map(|[a, b]| [shift(a, in_a.start), shift(b, in_b.start)]));
        }
    }
    changes
}

/// The hash of each paragraph, and the bounds between them. A line's own text says whether it ends
/// one, so that an insertion does not move the later bounds.
fn paragraphs(lines: &[u64]) -> (Vec<u64>, Vec<usize>) {
    let mut starts = vec![0];
    for (line, end) in lines.iter().zip(1..) {
        let is_long_enough = end - starts[starts.len() - 1] >= PARAGRAPH_LINES;
        if (is_long_enough && line % PARAGRAPH_LINES as u64 == 0) || end == lines.len() {
            starts.push(end);
        }
    }
    let hash = |bounds: &[usize]| FxBuildHasher.hash_one(&lines[bounds[0]..bounds[1]]);
    (starts.windows(2).map(hash).collect(), starts)
}

fn pieces(stretch: Change) -> impl Iterator<Item = Change> {
    let lines = stretch[0].len() + stretch[1].len();
    let count = if lines <= MAX_COMPARED_LINES { 1 } else { lines.div_ceil(PIECE_LINES) };
    (0..count).map(move |index| {
        stretch.clone().map(|side| {
            let bound = |index: usize| side.start + side.len() * index / count;
            bound(index)..bound(index + 1)
        })
    })
}

fn myers(a: &[u64], b: &[u64]) -> Vec<Change> {
    let mut input = InternedInput::default();
    input.update_before(a.iter().copied());
    input.update_after(b.iter().copied());
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_with_heuristic(&input, NoSliderHeuristic);
    let indices = |range: Range<u32>| range.start as usize..range.end as usize;
    diff.hunks().map(|change| [change.before, change.after].map(indices)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(seeds: Range<u64>, kinds: u64) -> Vec<u64> {
        seeds.map(|seed| xxhash_rust::xxh3::xxh3_64(&seed.to_le_bytes()) % kinds).collect()
    }

    #[test]
    fn a_long_insertion_does_not_shift_what_follows() {
        let a = lines(0..100_000, u64::MAX);
        let b = [&a[..500], &lines(200_000..300_000, u64::MAX), &a[500..]].concat();
        let found = changes([&a, &b]);
        let removed: usize = found.iter().map(|[removed, _]| removed.len()).sum();
        assert!(removed < 10 * PARAGRAPH_LINES, "{removed}");
    }

    #[test]
    fn the_changes_turn_one_side_into_the_other() {
        let (a, b) = (lines(0..70_000, 50), lines(60_000..150_000, 50));
        let (mut patched, mut done) = (Vec::<u64>::new(), 0);
        for [removed, added] in changes([&a, &b]) {
            patched.extend(a[done..removed.start].iter().chain(&b[added]));
            done = removed.end;
        }
        patched.extend(&a[done..]);
        assert!(patched == b);
    }
}
