//! Sets aside the stretches in which a pass printed the same lines in another order.
//!
//! Passes that walk a set of pointers do that from run to run.

use super::transcript::Transcript;
use crate::model::PassId;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use std::{collections::VecDeque, ops::Range, sync::Arc};

/// Removes such stretches from both transcripts, and counts their lines by pass.
pub fn remove_reordered(logs: &mut [Transcript; 2]) -> IndexMap<PassId, u64> {
    let [a, b] = &*logs;
    let mut in_a = FxHashMap::<_, VecDeque<_>>::default();
    for (contents, range) in stretches(a) {
        in_a.entry(contents).or_default().push_back(range);
    }
    let mut reordered = IndexMap::new();
    let mut dropped = [vec![false; a.entries().len()], vec![false; b.entries().len()]];
    for (contents, range_b) in stretches(b) {
        let Some(range_a) = in_a.get_mut(&contents).and_then(VecDeque::pop_front) else {
            continue;
        };
        let (lines_a, lines_b) = (&a.entries()[range_a.clone()], &b.entries()[range_b.clone()]);
        if a.fingerprints(lines_a).ne(b.fingerprints(lines_b)) {
            *reordered.entry(contents.pass).or_default() += range_a.len() as u64;
            dropped[0][range_a].fill(true);
            dropped[1][range_b].fill(true);
        }
    }
    for (log, dropped) in logs.iter_mut().zip(dropped) {
        let mut dropped = dropped.into_iter();
        log.retain(|_| dropped.next() == Some(false));
    }
    reordered
}

#[derive(PartialEq, Eq, Hash)]
struct Contents<'a> {
    pass: PassId,
    ir_function: Option<&'a Arc<str>>,
    fingerprint_sum: u64,
}

/// The longest stretches of one pass's lines. A blank line ends none.
fn stretches(log: &Transcript) -> impl Iterator<Item = (Contents<'_>, Range<usize>)> {
    let mut start = 0;
    let all = std::iter::from_fn(move || {
        let rest = &log.entries()[start..];
        let first = log.attribution(rest.first()?);
        let length = rest
            .iter()
            .take_while(|entry| log.attribution(entry).pass == first.pass || log.is_blank(entry))
            .count();
        start += length;
        Some((first, start - length..start))
    });
    all.filter(|(_, range)| range.len() > 1).filter_map(|(first, range)| {
        let entries = &log.entries()[range.clone()];
        // A module pass may name its functions in another order too.
        let one_function =
            entries.iter().all(|entry| log.attribution(entry).ir_function == first.ir_function);
        let contents = Contents {
            pass: first.pass?,
            ir_function: first.ir_function.as_ref().filter(|_| one_function),
            fingerprint_sum: log.fingerprints(entries).fold(0, u64::wrapping_add),
        };
        Some((contents, range))
    })
}
