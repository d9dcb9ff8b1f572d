//! The catalogs in use, compiled for decoding.

mod fit;
mod holes;
pub mod learn;
mod lookup;
mod matcher;
mod priors;

pub use crate::catalog::Release;
pub use crate::catalog::tables::rules::TextKind;
pub use crate::catalog::tables::{MessageId, OriginId, PassId, SiteId};
pub use fit::{Emission, Fitter, Reading, STRONG};
pub use holes::Holes;
pub use lookup::{Caller, Candidate, ListedSite};
pub use matcher::{Match, Matcher};
pub use priors::Priors;

use crate::catalog::Error;
use crate::catalog::tables::{CatalogSet, LISTINGS, Merger, Place, RULES, Tables, USER};
use crate::catalog::{Catalog, Template};
use std::ops::Range;

static BUILT_IN: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/tables"));

/// A place in C++ source.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Origin<'a> {
    /// The path from the root of the source tree.
    pub file: &'a str,
    /// The macro's first line. Sites in TableGen's output have none.
    pub line: Option<u32>,
    /// The source function, with its class.
    pub function: Option<&'a str>,
}

/// Which catalogs to decode with.
#[derive(Debug, Default)]
pub struct CatalogChoice {
    /// The user's catalogs, which win over the built-in ones.
    pub catalogs: Vec<Catalog>,
    /// Leaves the built-in catalogs out.
    pub no_builtin: bool,
    /// The release in use. One that is not built in stands for the nearest that is.
    pub release: Option<Release>,
}

/// Immutable and `Sync`: one serves any number of decoders.
pub struct Model {
    pub(crate) tables: Tables,
    pub(crate) matcher: Matcher,
    pub(crate) priors: Priors,
    /// The catalogs in use.
    pub(crate) catalogs: CatalogSet,
    /// The built-in releases that may have written a log.
    pub(crate) releases: CatalogSet,
}

impl Model {
    pub fn new(choice: CatalogChoice) -> Result<Model, Error> {
        let mut tables: Tables =
            postcard::from_bytes(BUILT_IN).expect("the build script wrote these tables");
        if !choice.catalogs.is_empty() {
            let mut merger = Merger::new(tables);
            choice.catalogs.iter().for_each(|catalog| merger.add(catalog, USER));
            tables = merger.finish();
        }
        let catalogs = if choice.no_builtin { USER | RULES } else { CatalogSet::MAX };
        let distance =
            |release: &Release| choice.release.map_or(0, |wanted| wanted.abs_diff(*release));
        let least = tables.releases.iter().map(distance).min();
        let nearest =
            tables.releases.iter().zip(0..).filter(|(release, _)| Some(distance(release)) == least);
        let releases = nearest.fold(0, |set, (_, index)| set | 1 << index) & catalogs;
        Ok(Model {
            matcher: Matcher::new(&tables, catalogs)?,
            priors: Priors::new(&tables),
            tables,
            catalogs,
            releases,
        })
    }

    /// The built-in releases, newest first.
    pub fn releases(&self) -> &[Release] {
        &self.tables.releases
    }

    pub fn pass_count(&self) -> usize {
        self.tables.passes.len()
    }

    pub fn site_count(&self) -> usize {
        self.tables.sites.len()
    }

    pub fn origin_count(&self) -> usize {
        self.tables.origins.len()
    }

    pub fn message_count(&self) -> usize {
        self.tables.messages.len()
    }

    pub fn pass_name(&self, pass: PassId) -> &str {
        &self.tables[pass]
    }

    pub fn origin(&self, origin: OriginId) -> Origin<'_> {
        self.place(self.tables[origin].place)
    }

    pub fn site_of(&self, origin: OriginId) -> SiteId {
        self.tables[origin].site
    }

    /// One line of text with `{}` for each hole and no line end, as in `Inline spilling {}:{}`.
    pub fn message(&self, message: MessageId) -> String {
        Template::parse(&self.tables[message]).for_people()
    }

    /// What fills each hole of `message` in `text`, or `None` if it does not match.
    pub fn holes(&self, message: MessageId, text: &[u8]) -> Option<Vec<Range<usize>>> {
        Holes::new(&self.tables[message]).find(text)
    }

    /// The passes that print on behalf of `pass`, as `loop-accesses` does for `loop-vectorize`.
    pub fn nested_passes(&self, pass: PassId) -> &[PassId] {
        self.tables.rules.nested.iter().find(|rule| rule.0 == pass).map_or(&[], |rule| &rule.1)
    }

    /// What a site of no pass prints.
    pub fn text_kind(&self, site: SiteId) -> Option<TextKind> {
        self.tables.rules.text_kinds.get(site.0 as usize).copied().flatten()
    }

    /// Where a site stands: in the user's catalog, else in `release`, else in the nearest other
    /// release, else in a listing.
    pub(crate) fn origin_in(&self, site: SiteId, release: CatalogSet) -> Option<OriginId> {
        let rank = |origin: &OriginId| match self.tables[*origin].place.catalog {
            USER => 0,
            LISTINGS => u32::MAX,
            other => 1 + other.trailing_zeros().abs_diff(release.trailing_zeros()),
        };
        let in_use = |origin: &OriginId| self.tables[*origin].place.catalog & self.catalogs != 0;
        self.tables[site].origins.iter().copied().filter(in_use).min_by_key(rank)
    }

    fn place(&self, place: Place) -> Origin<'_> {
        Origin {
            file: &self.tables[place.path],
            line: place.line,
            function: place.function.map(|name| self.tables[name].as_str()),
        }
    }
}
