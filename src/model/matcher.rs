//! Finds the patterns that a line matches, with one automaton over their anchors.

use super::STRONG;
use crate::error::Error;
use crate::tables::{CatalogSet, PatternId, Shape, Tables};
use aho_corasick::{AhoCorasick, AhoCorasickKind};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use std::ops::RangeInclusive;

/// What it costs a line to part from a message after its opening: a value that runs on for more
/// lines does that, and so does a fork's rewording.
const CUT_SHORT: f32 = -5.0;
/// Such a match counts only with this much evidence, and is never a strong one.
const OPENING_EVIDENCE: RangeInclusive<f32> = 9.0..=STRONG - 1.0;

/// A pattern that a line matches.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Match {
    pub pattern: PatternId,
    /// If not, only its opening matches.
    pub is_whole: bool,
}

impl Match {
    pub fn evidence(self, tables: &Tables, line_is_indented: bool) -> f32 {
        let entry = &tables[self.pattern];
        let of_whole = entry.evidence(line_is_indented);
        if self.is_whole {
            return of_whole;
        }
        (entry.pattern.opening_evidence(line_is_indented).min(of_whole) + CUT_SHORT)
            .min(*OPENING_EVIDENCE.end())
    }
}

pub struct Matcher {
    automaton: AhoCorasick,
    /// For each anchor, the patterns that share it.
    anchored: Vec<Vec<PatternId>>,
    /// The patterns that are all hole.
    wildcards: Vec<PatternId>,
}

impl Matcher {
    pub fn new(tables: &Tables, catalogs: CatalogSet) -> Result<Matcher, Error> {
        let mut by_anchor: IndexMap<&[u8], Vec<PatternId>, FxBuildHasher> = IndexMap::default();
        for (entry, id) in tables.patterns.iter().zip(0..) {
            if entry.catalogs & catalogs != 0 || entry.cue.is_some() {
                by_anchor.entry(entry.pattern.anchor()).or_default().push(PatternId(id));
            }
        }
        let wildcards = by_anchor.swap_remove(&b""[..]).unwrap_or_default();
        let automaton = AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::ContiguousNFA))
            .prefilter(false)
            .build(by_anchor.keys());
        let automaton = automaton
            .map_err(|cause| Error::Invalid(format!("the catalogs are too large: {cause}")))?;
        Ok(Matcher { automaton, anchored: by_anchor.into_values().collect(), wildcards })
    }

    /// Replaces `matches` with the patterns that `shape` matches. Their digits are not checked.
    pub fn find(&self, tables: &Tables, shape: &Shape, matches: &mut Vec<Match>) {
        let whole = |&pattern: &PatternId| Match { pattern, is_whole: true };
        let evidence = |found: &Match| found.evidence(tables, shape.is_indented());
        matches.clear();
        for found in self.automaton.find_overlapping_iter(shape.bytes()) {
            matches.extend(self.anchored[found.pattern()].iter().map(whole));
        }
        matches.sort_unstable();
        matches.dedup();
        matches.retain_mut(|found| {
            let pattern = &tables[found.pattern].pattern;
            found.is_whole = pattern.matches(shape);
            found.is_whole || pattern.opening_matches(shape)
        });
        if matches.iter().any(|found| !found.is_whole) {
            let least = matches
                .iter()
                .filter(|found| found.is_whole)
                .map(evidence)
                .fold(*OPENING_EVIDENCE.start(), f32::max);
            matches.retain(|found| found.is_whole || evidence(found) > least);
        }
        matches.extend(self.wildcards.iter().map(whole));
    }
}
