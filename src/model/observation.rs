//! What the model sees of a line.

use super::matcher::Match;
use crate::catalog::tables::constants::evidence::{HOPELESS, WEAK};
use crate::catalog::tables::{Cue, PatternId, Signature, SiteId, Tables};

#[derive(Debug, Clone, PartialEq)]
pub struct Observation {
    pub signature: Signature,
    /// The patterns that the line matches, with their evidence, best first.
    pub matches: Vec<(PatternId, f32)>,
    /// The site that must have printed the line, whatever its neighbours.
    pub forced: Option<SiteId>,
    pub opens_run: bool,
    /// For a command line, the report of no pass that it asks for.
    pub announces: Option<SiteId>,
}

impl Observation {
    pub fn new(tables: &Tables, signature: Signature, found: &[Match]) -> Observation {
        let is_indented = signature.is_indented();
        let printed = found.iter().filter(|found| !tables[found.pattern].printers.is_empty());
        let mut matches: Vec<_> =
            printed.map(|found| (found.pattern, found.evidence(tables, is_indented))).collect();
        matches.sort_by(|a, b| b.1.total_cmp(&a.1));
        let best = matches.first().map_or(0.0, |best| best.1);
        matches.retain(|&(_, evidence)| evidence > best - HOPELESS);
        let opens_run = matches
            .first()
            .is_some_and(|best| best.1 >= WEAK && tables[best.0].cue == Some(Cue::Run));
        Observation { signature, matches, forced: None, opens_run, announces: None }
    }

    /// The best match, unless it is weak.
    pub fn best(&self) -> Option<(PatternId, f32)> {
        self.telling().next()
    }

    pub fn evidence(&self) -> f32 {
        self.matches.first().map_or(0.0, |best| best.1)
    }

    /// The matches that are strong enough to name a site.
    pub fn telling(&self) -> impl Iterator<Item = (PatternId, f32)> {
        self.matches.iter().copied().take_while(|found| found.1 >= WEAK)
    }
}
