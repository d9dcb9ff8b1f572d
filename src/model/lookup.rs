//! Which sites could print a line that stands alone.

use super::compiled::Model;
use super::emission::Emitter;
use crate::catalog::Release;
use crate::catalog::tables::constants::{
    evidence::{STRONG, WEAK},
    ranking::*,
};
use crate::catalog::tables::*;
use rustc_hash::FxHashSet;

#[derive(Debug, Clone)]
#[cfg_attr(not(feature = "cli"), expect(dead_code))]
pub struct Candidate {
    pub origin: OriginId,
    /// Several for a site in a header.
    pub passes: Vec<PassId>,
    pub message: Option<MessageId>,
    /// The printing helper that holds the message, if the site itself does not.
    pub helper: Option<String>,
}

impl Model {
    /// The sites that could print the line `text`, best first, with no regard to neighbours.
    pub fn candidates(&self, text: &[u8]) -> Vec<Candidate> {
        // A line that is pasted alone has often lost its indent.
        let whatever_indent = |(pattern, _): (PatternId, f32)| {
            let compiled = &self.tables[pattern].pattern;
            (pattern, compiled.evidence(true).max(compiled.evidence(false)))
        };
        let matches = self.observe(text).matches.into_iter().map(whatever_indent);
        self.rank(matches.filter(|&(_, evidence)| evidence >= WEAK).collect())
    }

    /// Whether the lines that clearly match a message cannot all be from one pass.
    pub fn are_of_several_passes<'t>(&self, lines: impl Iterator<Item = &'t [u8]>) -> bool {
        let passes = |line| self.candidates(line).into_iter().flat_map(|one| one.passes).collect();
        let sure = lines.filter(|line| self.observe(line).evidence() >= STRONG).map(passes);
        let shared = sure.filter(|passes: &FxHashSet<_>| !passes.is_empty()).reduce(|a, b| &a & &b);
        shared.is_some_and(|passes| passes.is_empty())
    }

    /// The built-in release whose line number `origin` has; `None` in any other catalog.
    pub fn release_of(&self, origin: OriginId) -> Option<Release> {
        self.tables[self.tables.origins.get(origin.0 as usize)?.place.catalog].release()
    }

    /// Ranks the sites that print any of the patterns, each of which comes with its evidence.
    pub(super) fn rank(&self, matches: Vec<(PatternId, f32)>) -> Vec<Candidate> {
        let tables = &self.tables;
        // The best match may be text that no debug macro prints, which then has no candidate.
        let best = matches.iter().map(|found| found.1).fold(f32::MIN, f32::max);
        let mut emitter = Emitter::new(self);
        let mut scored = Vec::new();
        for (pattern, evidence) in matches.into_iter().filter(|found| found.1 > best - HOPELESS) {
            let own = tables[pattern].printers.iter().filter_map(|&printer| {
                let Printer::Site(site) = printer else { return None };
                let say = tables[site].emits.says.iter().find(|say| say.pattern == pattern)?;
                Some((site, say.message, say.role, None))
            });
            let reaches = emitter.reaches(pattern).iter();
            let helped = reaches.map(|to| (to.site, to.message, to.role, Some(to.helper)));
            for (site, message, role, helper) in own.chain(helped) {
                let Some(origin) = self.origin_in(site, self.default_release()) else { continue };
                let is_current = self.default_catalogs().contains(tables[origin].place.catalog);
                let costs = [
                    (!is_current, OTHER_RELEASE),
                    (helper.is_some(), THROUGH_HELPER),
                    (!role.first, NOT_FIRST),
                ];
                let cost: f32 = costs.iter().filter(|cost| cost.0).map(|cost| cost.1).sum();
                let score = evidence - cost + FREQUENCY * self.priors.anywhere(tables, site).ln();
                let helper = helper.map(|helper| tables[helper].name.clone());
                let passes = self.passes_of(origin);
                scored.push((score, Candidate { origin, passes, message: Some(message), helper }));
            }
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let least = scored.first().map_or(0.0, |best| best.0 - HOPELESS);
        let mut seen = FxHashSet::default();
        scored.retain(|(score, candidate)| *score > least && seen.insert(candidate.origin));
        scored.into_iter().map(|(_, candidate)| candidate).collect()
    }

    /// The newest of the releases that may have written a log.
    pub(super) fn default_release(&self) -> Option<Release> {
        self.possible_releases().first().copied()
    }

    /// The default release's catalogs, and the user's.
    pub(super) fn default_catalogs(&self) -> CatalogSet {
        let built_in = self.default_release().map(|release| self.catalogs_of(release));
        built_in.unwrap_or_default().with(CatalogId::USER)
    }

    pub(super) fn passes_of(&self, origin: OriginId) -> Vec<PassId> {
        let mut passes: Vec<PassId> =
            self.tables[self.tables[origin].passes].iter().map(|choice| choice.pass).collect();
        passes.sort_by_key(|&pass| self.pass_name(pass));
        passes.dedup();
        passes
    }
}
