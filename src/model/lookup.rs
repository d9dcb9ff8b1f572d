//! Questions about sites that need no log: which there are, and who could print some text.

use super::compiled::{Model, Origin};
use super::emission::Emitter;
use crate::catalog::Release;
use crate::catalog::tables::constants::{
    evidence::{STRONG, WEAK},
    ranking::*,
};
use crate::catalog::tables::*;
use bstr::ByteSlice;
use rustc_hash::FxHashSet;
use std::cmp::Reverse;

/// Fewer bytes than this are part of too many messages.
const MIN_FRAGMENT_BYTES: usize = 6;

/// One site, as `catalog list` shows it.
#[derive(Debug, Clone)]
pub struct ListedSite {
    pub origin: OriginId,
    pub passes: Vec<PassId>,
    pub messages: Vec<MessageId>,
}

#[derive(Debug, Clone)]
pub struct Candidate {
    pub origin: OriginId,
    /// Several for a site in a header.
    pub passes: Vec<PassId>,
    pub message: Option<MessageId>,
    /// The printing helper that holds the message, if the site itself does not.
    pub helper: Option<String>,
}

/// A call that hands words to a printing helper.
#[derive(Debug, Clone, Copy)]
pub struct Caller<'m> {
    pub origin: Origin<'m>,
    pub words: &'m str,
}

impl Model {
    /// The sites of the user's catalogs, the chosen (or newest) release and the listings.
    pub fn listed_sites(&self) -> Vec<ListedSite> {
        let shown = self.default_catalogs().with(CatalogId::LISTINGS);
        let listed = |site: SiteId| {
            let origin = self.origin_in(site, self.default_release())?;
            let catalog = self.tables[origin].place.catalog;
            let says =
                self.tables[site].emits.says.iter().filter(|say| say.catalogs.contains(catalog));
            let messages = says.map(|say| say.message).collect();
            self.tables[site].catalogs.overlaps(shown).then(|| ListedSite {
                origin,
                passes: self.passes_of(origin),
                messages,
            })
        };
        self.tables.site_ids().filter_map(listed).collect()
    }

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

    /// The sites with a message of which `text` is a part, or that begins as `text` does. For a
    /// line that was cut off, or typed from memory.
    pub fn candidates_for_fragment(&self, text: &[u8]) -> Vec<Candidate> {
        let fragment = loosely(&text.to_str_lossy());
        let coverage = |(entry, id): (&PatternEntry, u32)| {
            let message = loosely(&self.message(entry.message));
            let opening = message.split("{}").next().unwrap_or_default();
            let shared = match message.contains(&fragment) {
                true => fragment.len(),
                false if fragment.starts_with(opening) => opening.len() / 2,
                false => 0,
            };
            (shared >= MIN_FRAGMENT_BYTES && entry.catalogs.overlaps(self.catalogs))
                .then(|| (PatternId(id), WHOLE_MESSAGE * shared as f32 / message.len() as f32))
        };
        self.rank(self.tables.patterns.iter().zip(0..).filter_map(coverage).collect())
    }

    /// Whether the lines that clearly match a message cannot all be from one pass.
    pub fn are_of_several_passes<'t>(&self, lines: impl Iterator<Item = &'t [u8]>) -> bool {
        let passes = |line| self.candidates(line).into_iter().flat_map(|one| one.passes).collect();
        let sure = lines.filter(|line| self.observe(line).evidence() >= STRONG).map(passes);
        let shared = sure.filter(|passes: &FxHashSet<_>| !passes.is_empty()).reduce(|a, b| &a & &b);
        shared.is_some_and(|passes| passes.is_empty())
    }

    /// The calls that hand words of `text` to a printing helper, the longest words first.
    pub fn callers(&self, text: &[u8]) -> Vec<Caller<'_>> {
        let quoted = |catalogs: CatalogSet| -> Vec<_> {
            let entries = self.tables.words.iter();
            entries
                .filter(|entry| catalogs.contains(entry.place.catalog))
                .map(|entry| Caller {
                    origin: self.place(entry.place),
                    words: self.tables[entry.text].trim(),
                })
                .filter(|caller| text.contains_str(caller.words))
                .collect()
        };
        let mut callers = quoted(CatalogSet::from_iter([CatalogId::USER]));
        if callers.is_empty() {
            callers = quoted(self.default_catalogs());
        }
        callers.sort_by_key(|caller| Reverse(caller.words.len()));
        callers
    }

    /// All the words that `callers` looks for, the longest first.
    pub fn handed_words(&self) -> Vec<&str> {
        let catalogs = self.default_catalogs();
        let entries = self.tables.words.iter().filter(|it| catalogs.contains(it.place.catalog));
        let mut words: Vec<_> = entries.map(|entry| self.tables[entry.text].trim()).collect();
        words.sort_by_key(|words| Reverse(words.len()));
        words
    }

    /// The built-in release whose line number `origin` has; `None` in any other catalog.
    pub fn release_of(&self, origin: OriginId) -> Option<Release> {
        self.tables[self.tables.origins.get(origin.0 as usize)?.place.catalog].release()
    }

    /// The line of the next site in the same file and catalog.
    pub fn next_site_line(&self, origin: OriginId) -> Option<u32> {
        let tables = &self.tables;
        let here = tables.origins.get(origin.0 as usize)?.place;
        let sites = &tables[tables[tables[origin].site].file].sites;
        let places =
            sites.iter().flat_map(|&site| &tables[site].origins).map(|&other| tables[other].place);
        places
            .filter(|place| place.catalog == here.catalog && place.line > here.line)
            .filter_map(|place| place.line)
            .min()
    }

    /// Ranks the sites that print any of the patterns, each of which comes with its evidence.
    fn rank(&self, matches: Vec<(PatternId, f32)>) -> Vec<Candidate> {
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
    fn default_catalogs(&self) -> CatalogSet {
        let built_in = self.default_release().map(|release| self.catalogs_of(release));
        built_in.unwrap_or_default().with(CatalogId::USER)
    }

    fn passes_of(&self, origin: OriginId) -> Vec<PassId> {
        let mut passes: Vec<PassId> =
            self.tables[self.tables[origin].passes].iter().map(|choice| choice.pass).collect();
        passes.sort_by_key(|&pass| self.pass_name(pass));
        passes.dedup();
        passes
    }
}

fn loosely(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}
