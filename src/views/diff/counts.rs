//! The passes and messages whose counts changed.

use super::transcript::{Attribution, Transcript};
use crate::model::{MessageId, PassId};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use std::{cmp::Reverse, hash::Hash};

/// Lines by pass, in each log. The largest change comes first.
pub fn changed_passes(logs: &[Transcript; 2]) -> Vec<(Option<PassId>, [u64; 2])> {
    changed(logs, |line| Some(line.pass))
}

/// Messages by pass, in each log. The largest change comes first.
pub fn changed_messages(logs: &[Transcript; 2]) -> Vec<((PassId, MessageId), [u64; 2])> {
    changed(logs, |line| line.pass.zip(line.begun_message))
}

fn changed<K: Hash + Eq>(
    logs: &[Transcript; 2],
    key: impl Fn(&Attribution) -> Option<K>,
) -> Vec<(K, [u64; 2])> {
    let mut counts = IndexMap::<K, [u64; 2], FxBuildHasher>::default();
    for (side, log) in logs.iter().enumerate() {
        for key in log.entries.iter().filter_map(|entry| key(log.attribution(entry))) {
            counts.entry(key).or_default()[side] += 1;
        }
    }
    let mut changed: Vec<_> = counts.into_iter().filter(|(_, [a, b])| a != b).collect();
    changed.sort_by_key(|(_, [a, b])| Reverse(a.abs_diff(*b)));
    changed
}
