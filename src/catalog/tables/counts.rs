//! What was counted in labelled logs, as `catalog/weights` holds it.

use super::ids::{PatternId, SiteId};
use super::shape::Signature;
use serde::{Deserialize, Serialize};

/// A property of a line, under which it is counted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Feature {
    Signature(Signature),
    /// The pattern that matches the line best.
    Pattern(PatternId),
}

/// Lines of one site, by their place in its output.
#[derive(Debug, Default, Clone, Copy, Serialize, Deserialize)]
pub struct Tally {
    pub first: u32,
    pub later: u32,
    pub last: u32,
}

impl Tally {
    pub fn total(self) -> u32 {
        self.first + self.later
    }
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Tally) {
        self.first += other.first;
        self.later += other.later;
        self.last += other.last;
    }
}

/// How often one site spoke right after another.
#[derive(Debug, Default, Clone, Copy, Serialize, Deserialize)]
pub struct Transition {
    pub count: u32,
    /// How many of those times the IR function changed in between.
    pub function_changes: u32,
}

impl std::ops::AddAssign for Transition {
    fn add_assign(&mut self, other: Transition) {
        self.count += other.count;
        self.function_changes += other.function_changes;
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct SiteCounts {
    pub lines: Tally,
    /// Of the first lines, those printed while no one function was being compiled.
    pub in_module: u32,
    /// Sorted, as `next` is.
    pub features: Vec<(Feature, Tally)>,
    pub next: Vec<(SiteId, Transition)>,
}

impl SiteCounts {
    pub fn tally(&self, feature: Feature) -> Tally {
        lookup(&self.features, feature)
    }

    pub fn transition(&self, site: SiteId) -> Transition {
        lookup(&self.next, site)
    }
}

fn lookup<K: Ord + Copy, V: Default + Copy>(sorted: &[(K, V)], key: K) -> V {
    sorted.binary_search_by_key(&key, |entry| entry.0).map_or(V::default(), |index| sorted[index].1)
}
