//! Finds the patterns that a line matches, with one automaton over their anchors.

use crate::error::Error;
use crate::tables::{CatalogSet, PatternId, Shape, Tables};
use aho_corasick::{AhoCorasick, AhoCorasickKind};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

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
    pub fn find(&self, tables: &Tables, shape: &Shape, matches: &mut Vec<PatternId>) {
        matches.clear();
        for found in self.automaton.find_overlapping_iter(shape.bytes()) {
            matches.extend(&self.anchored[found.pattern()]);
        }
        matches.sort_unstable();
        matches.dedup();
        matches.retain(|&pattern| tables[pattern].pattern.matches(shape));
        matches.extend(&self.wildcards);
    }
}
