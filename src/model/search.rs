//! Searches the catalogs for `catalog list` and `explain`: sites, messages and their callers.

use super::compiled::{Model, Origin};
use super::lookup::Candidate;
use crate::catalog::Template;
use crate::catalog::tables::constants::ranking::WHOLE_MESSAGE;
use crate::catalog::tables::*;
use bstr::ByteSlice;
use std::cmp::Reverse;
use std::ops::Range;

/// Fewer bytes than this are part of too many messages.
const MIN_FRAGMENT_BYTES: usize = 6;

/// One site, as `catalog list` shows it.
#[derive(Debug, Clone)]
pub struct ListedSite {
    pub origin: OriginId,
    pub passes: Vec<PassId>,
    pub messages: Vec<MessageId>,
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

    /// One line of text with `{}` for each hole and no line end, as in `Inline spilling {}:{}`.
    pub fn message(&self, message: MessageId) -> String {
        Template::parse(&self.tables[message]).for_people()
    }

    /// What fills each hole of `message` in its first line, or `None` if that does not match.
    pub fn holes(&self, message: MessageId, text: &[u8]) -> Option<Vec<Range<usize>>> {
        self.holes_of(message).find_opening(text)
    }

    /// The project of a site, such as `llvm` or `mlir`. `None` in a user's catalog that names no project.
    pub fn project_of(&self, origin: OriginId) -> Option<&str> {
        let tables = &self.tables;
        let place = tables[origin].place;
        match &tables.catalogs[usize::from(place.catalog.0)] {
            Identity::BuiltIn { project, .. } => Some(project),
            Identity::User => tables.user_projects.get(&place.path).map(|&name| &tables[name]),
            Identity::Listings | Identity::Rules => Some(Identity::LLVM),
        }
    }
}

fn loosely(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}
