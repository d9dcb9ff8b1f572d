//! Finds the patterns that a line matches, with one automaton over their anchors.

use crate::catalog::Error;
use crate::catalog::tables::constants::evidence::{CUT_SHORT, LEAST_OF_OPENING, STRONG, WEAK};
use crate::catalog::tables::{CatalogSet, PatternId, Shape, Tables, first_visible};
use aho_corasick::{AhoCorasick, AhoCorasickKind};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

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
            .min(STRONG - 1.0)
    }
}

pub struct Matcher {
    automaton: AhoCorasick,
    /// For each anchor of the automaton, the patterns that share it.
    anchored: Vec<Vec<Screened>>,
    /// The patterns with weak evidence, whose anchors are too common for the automaton. They are
    /// listed by the first byte that they need, and under 0 if they begin with a hole.
    weak: Vec<Vec<(Pairs, Vec<Screened>)>>,
    /// The patterns that have no literal, and so match any line.
    wildcards: Vec<PatternId>,
}

/// A pattern, with the byte pairs that a line must have to be worth matching against it.
struct Screened {
    needs: Pairs,
    pattern: PatternId,
}

/// The pairs of neighbouring bytes in some text, as a Bloom filter.
#[derive(Default, Clone, Copy)]
struct Pairs([u64; 4]);

impl Pairs {
    fn of<'t>(texts: impl IntoIterator<Item = &'t [u8]>) -> Pairs {
        let mut pairs = Pairs::default();
        for pair in texts.into_iter().flat_map(|text| text.windows(2)) {
            let bit =
                u32::from(u16::from_le_bytes([pair[0], pair[1]])).wrapping_mul(0x9e37_79b1) >> 24;
            pairs.0[bit as usize / 64] |= 1 << (bit % 64);
        }
        pairs
    }

    fn hold(&self, needed: &Pairs) -> bool {
        self.0.iter().zip(needed.0).fold(0, |missing, (held, needed)| missing | needed & !held) == 0
    }
}

impl Matcher {
    pub fn new(tables: &Tables, catalogs: CatalogSet) -> Result<Matcher, Error> {
        let [mut anchored, mut weak]: [IndexMap<&[u8], Vec<Screened>, FxBuildHasher>; 2] =
            Default::default();
        for (entry, id) in tables.patterns.iter().zip(0..) {
            if entry.catalogs.overlaps(catalogs) || entry.cue.is_some() {
                let pattern = &entry.pattern;
                let is_weak = entry.cue.is_none() && pattern.greatest_evidence() < WEAK;
                let opening_counts = pattern.begins_with_text()
                    && pattern.greatest_opening_evidence() + CUT_SHORT > LEAST_OF_OPENING;
                let needs =
                    Pairs::of(pattern.literals().take(if opening_counts { 1 } else { usize::MAX }));
                let group = if is_weak { &mut weak } else { &mut anchored };
                group
                    .entry(pattern.anchor())
                    .or_default()
                    .push(Screened { needs, pattern: PatternId(id) });
            }
        }
        let wildcards = [weak.swap_remove(&b""[..]), anchored.swap_remove(&b""[..])]
            .into_iter()
            .flatten()
            .flatten();
        let automaton = AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::ContiguousNFA))
            .prefilter(false)
            .build(anchored.keys())
            .map_err(|cause| Error::Invalid(format!("the catalogs are too large: {cause}")))?;
        let mut weak_by_byte: Vec<_> = std::iter::repeat_with(Vec::new).take(256).collect();
        for (anchor, group) in weak {
            weak_by_byte[usize::from(first_visible(anchor))].push((Pairs::of([anchor]), group));
        }
        Ok(Matcher {
            automaton,
            anchored: anchored.into_values().collect(),
            weak: weak_by_byte,
            wildcards: wildcards.map(|screened| screened.pattern).collect(),
        })
    }

    /// Replaces `matches` with the patterns that `shape` matches. Their digits are not checked.
    pub fn find(&self, tables: &Tables, shape: &Shape, matches: &mut Vec<Match>) {
        let whole = |pattern: PatternId| Match { pattern, is_whole: true };
        let evidence = |found: &Match| found.evidence(tables, shape.is_indented());
        let pairs = Pairs::of([shape.bytes()]);
        let passes =
            |screened: &Screened| pairs.hold(&screened.needs).then(|| whole(screened.pattern));
        matches.clear();
        for found in self.automaton.find_overlapping_iter(shape.bytes()) {
            matches.extend(self.anchored[found.pattern()].iter().filter_map(passes));
        }
        matches.sort_unstable();
        matches.dedup();
        matches.retain_mut(|found| {
            let pattern = &tables[found.pattern].pattern;
            found.is_whole = pattern.matches(shape);
            found.is_whole || pattern.opening_matches(shape)
        });
        let is_sure = |found: &&Match| {
            found.is_whole
                && !tables[found.pattern].printers.is_empty()
                && !tables[found.pattern].pattern.has_numbers()
        };
        let best = matches.iter().filter(is_sure).map(evidence).fold(0.0, f32::max);
        matches.retain(|found| found.is_whole || evidence(found) > best.max(LEAST_OF_OPENING));
        if best < STRONG {
            let own = &self.weak[usize::from(first_visible(shape.bytes()))];
            let groups = own.iter().chain(&self.weak[0]).filter(|(anchor, _)| pairs.hold(anchor));
            let screened = groups.flat_map(|(_, group)| group).filter_map(passes);
            matches.extend(screened.filter(|found| tables[found.pattern].pattern.matches(shape)));
        }
        matches.extend(self.wildcards.iter().copied().map(whole));
    }
}
