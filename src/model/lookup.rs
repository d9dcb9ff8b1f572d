//! Questions about sites that need no log: which there are, and who could print some text.

use super::{Fitter, Model, Origin, Reading};
use crate::tables::{
    CatalogSet, LISTINGS, MessageId, OriginId, PassId, Printer, Shape, SiteId, USER,
};
use bstr::ByteSlice;
use indexmap::IndexMap;

/// What it costs a candidate to be in another release than the one in use, to print through a
/// helper, and to print the text in the middle of its output.
const OTHER_RELEASE: f32 = 6.0;
const THROUGH_HELPER: f32 = 1.0;
const NOT_FIRST: f32 = 0.5;
/// How much it counts that a site often speaks.
const FREQUENCY: f32 = 0.3;

/// One site, as `catalog list` shows it.
#[derive(Debug, Clone)]
pub struct ListedSite {
    pub origin: OriginId,
    pub passes: Vec<PassId>,
    pub messages: Vec<MessageId>,
}

/// A site that could have printed some text.
#[derive(Debug, Clone)]
pub struct Candidate {
    pub site: SiteId,
    pub origin: OriginId,
    /// Several for a site in a header.
    pub passes: Vec<PassId>,
    pub message: MessageId,
    /// The printing helper that holds the message, if the site itself does not.
    pub helper: Option<String>,
    /// In tenths of a nat: 10 more is about three times as likely.
    pub score: i32,
}

impl Model {
    /// The sites of the user's catalogs, the chosen (or newest) release and the listings.
    pub fn listed_sites(&self) -> Vec<ListedSite> {
        let listed = |site: SiteId| {
            let origin = self.origin_in(site, self.default_release())?;
            let catalog = self.tables[origin].place.catalog;
            let says =
                self.tables[site].speech.says.iter().filter(|say| say.catalogs & catalog != 0);
            let messages = says.map(|say| say.message).collect();
            (self.tables[site].catalogs & (self.default_release() | USER | LISTINGS) != 0)
                .then(|| ListedSite { origin, passes: self.passes_of(origin), messages })
        };
        self.tables.site_ids().filter_map(listed).collect()
    }

    /// The sites that could print the line `text`, best first, with no regard to neighbours.
    pub fn candidates(&self, text: &[u8]) -> Vec<Candidate> {
        let tables = &self.tables;
        let reading = self.read(text);
        let mut fitter = Fitter::new(self);
        let mut best: IndexMap<SiteId, Candidate> = IndexMap::new();
        // A line that is pasted alone has often lost its indent.
        for (pattern, _) in reading.telling() {
            let evidence =
                tables[pattern].pattern.evidence(true).max(tables[pattern].pattern.evidence(false));
            let own = tables[pattern].printers.iter().filter_map(|&printer| match printer {
                Printer::Site(site) => Some((
                    site,
                    *tables[site].speech.says.iter().find(|say| say.pattern == pattern)?,
                )),
                Printer::Helper(_) => None,
            });
            let own = own.map(|(site, say)| (site, say.message, say.role, None));
            let through = fitter
                .reaches(pattern)
                .iter()
                .map(|reach| (reach.site, reach.message, reach.role, Some(reach.helper)));
            for (site, message, role, helper) in own.chain(through) {
                let Some(origin) = self.origin_in(site, self.default_release()) else { continue };
                let is_current =
                    tables[origin].place.catalog & (self.default_release() | USER) != 0;
                let costs = [
                    (!is_current, OTHER_RELEASE),
                    (helper.is_some(), THROUGH_HELPER),
                    (!role.first, NOT_FIRST),
                ];
                let cost: f32 = costs.iter().filter(|cost| cost.0).map(|cost| cost.1).sum();
                let score = (10.0
                    * (evidence - cost + FREQUENCY * self.priors.anywhere(tables, site).ln()))
                    as i32;
                if best.get(&site).is_none_or(|known| known.score < score) {
                    let helper = helper.map(|helper| tables[helper].name.clone());
                    best.insert(
                        site,
                        Candidate {
                            site,
                            origin,
                            passes: self.passes_of(origin),
                            message,
                            helper,
                            score,
                        },
                    );
                }
            }
        }
        best.sort_by(|_, a, _, b| b.score.cmp(&a.score));
        best.into_values().collect()
    }

    /// The calls that hand words of `text` to a printing helper, each with its words, longest first.
    pub fn callers(&self, text: &[u8]) -> Vec<(Origin<'_>, &str)> {
        let quoted = |catalog: CatalogSet| {
            let entries = self
                .tables
                .words
                .iter()
                .filter(move |words| words.place.catalog == catalog & self.catalogs);
            entries
                .filter(|words| text.contains_str(words.text.trim()))
                .map(|words| (self.place(words.place), words.text.trim()))
        };
        let mut callers: Vec<_> = quoted(USER).collect();
        if callers.is_empty() {
            callers.extend(quoted(self.default_release()));
        }
        callers.sort_by_key(|(_, words)| std::cmp::Reverse(words.len()));
        callers
    }

    /// The line of the next site in the same file and catalog.
    pub fn next_site_line(&self, origin: OriginId) -> Option<u32> {
        let tables = &self.tables;
        let here = tables[origin].place;
        let sites = &tables[tables[tables[origin].site].file].sites;
        let places =
            sites.iter().flat_map(|&site| &tables[site].origins).map(|&other| tables[other].place);
        places
            .filter(|place| place.catalog == here.catalog && place.line > here.line)
            .filter_map(|place| place.line)
            .min()
    }

    /// Matches one line, with no cache.
    pub(crate) fn read(&self, text: &[u8]) -> Reading {
        let shape = Shape::of(text);
        let mut patterns = Vec::new();
        self.matcher.find(&self.tables, &shape, &mut patterns);
        patterns.retain(|found| self.tables[found.pattern].pattern.numbers_match(text));
        Reading::new(&self.tables, shape.look(), shape.is_indented(), &patterns)
    }

    /// The newest of the releases that may have written a log.
    fn default_release(&self) -> CatalogSet {
        self.releases & self.releases.wrapping_neg()
    }

    fn passes_of(&self, origin: OriginId) -> Vec<PassId> {
        let mut passes: Vec<PassId> =
            self.tables[self.tables[origin].passes].iter().map(|choice| choice.pass).collect();
        passes.sort_by_key(|&pass| self.pass_name(pass));
        passes.dedup();
        passes
    }
}
