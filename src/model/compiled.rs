//! The catalogs in use, compiled for decoding.

use super::holes::Holes;
use super::log_names::LogNames;
use super::matcher::{Match, Matcher};

use super::observation::Observation;
use super::priors::Priors;
use crate::catalog::tables::rules::TextKind;
use crate::catalog::tables::*;
use crate::catalog::{Catalog, Error, FUNCTION_HOLE, Release};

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

/// A site's origin and pass in one release.
#[derive(Clone, Copy, Default)]
pub struct Placement {
    pub origin: Option<OriginId>,
    /// `None` for a site that has several.
    pub only_pass: Option<PassId>,
    /// False for a site outside every debug macro.
    pub has_pass: bool,
    pub target: Option<TargetId>,
    pub opens_block: bool,
    /// The pass has another name in another release that may have written the log.
    pub is_renamed: bool,
}

/// Immutable and `Sync`: one serves any number of decoders.
pub struct Model {
    pub(super) tables: Tables,
    pub(super) priors: Priors,
    matcher: Matcher,
    pub(super) log_names: LogNames,
    pub(super) catalogs: CatalogSet,
    /// The built-in releases, newest first.
    releases: Vec<Release>,
    possible_releases: Vec<Release>,
}

impl Model {
    pub fn new(choice: CatalogChoice) -> Result<Model, Error> {
        Model::of_tables(with_users(&choice.catalogs), &choice)
    }

    /// The built-in tables with `catalogs` merged in, for `with_tables` of this same program.
    #[cfg(feature = "cli")]
    pub fn merged_tables(catalogs: &[Catalog]) -> Vec<u8> {
        postcard::to_allocvec(&with_users(catalogs)).expect("tables serialise")
    }

    /// As `new`, with the user's catalogs already merged.
    #[cfg(feature = "cli")]
    pub fn with_tables(tables: &[u8], choice: CatalogChoice) -> Result<Model, Error> {
        Model::of_tables(postcard::from_bytes(tables).expect("this program wrote them"), &choice)
    }

    fn of_tables(tables: Tables, choice: &CatalogChoice) -> Result<Model, Error> {
        let own = CatalogSet::from_iter([CatalogId::USER, CatalogId::RULES]);
        let catalogs = if choice.no_builtin { own } else { CatalogSet::ALL };
        let releases = tables.releases();
        let distance = |release: &Release| choice.release.map(|wanted| wanted.abs_diff(*release));
        let least = releases.iter().map(distance).min().filter(|_| !choice.no_builtin);
        let nearest = releases.iter().filter(|release| Some(distance(release)) == least);
        Ok(Model {
            matcher: Matcher::new(&tables, catalogs)?,
            priors: Priors::new(&tables),
            log_names: LogNames::default(),
            possible_releases: nearest.copied().collect(),
            tables,
            catalogs,
            releases,
        })
    }

    /// The `decision` rows of each of the user's catalogs.
    pub fn decision_rows(&self) -> &[Vec<String>] {
        &self.tables.decision_rows
    }

    /// The built-in releases that may have written a log, newest first.
    pub fn possible_releases(&self) -> &[Release] {
        &self.possible_releases
    }

    pub fn catalogs_of(&self, release: Release) -> CatalogSet {
        self.tables.catalogs_of(release)
    }

    /// Replaces `matches` with the patterns that `shape` matches. Their digits are not checked.
    pub fn find_matches(&self, shape: &Shape, matches: &mut Vec<Match>) {
        self.matcher.find(&self.tables, shape, matches);
    }

    pub fn numbers_match(&self, found: &Match, text: &[u8]) -> bool {
        self.tables[found.pattern].pattern.numbers_match(text)
    }

    /// Matches one line, with no cache.
    pub fn observe(&self, text: &[u8]) -> Observation {
        let (shape, mut matches) = (Shape::of(text), Vec::new());
        self.find_matches(&shape, &mut matches);
        matches.retain(|found| self.numbers_match(found, text));
        Observation::new(&self.tables, shape.signature(), &matches)
    }

    pub fn begins_with_text(&self, pattern: PatternId) -> bool {
        self.tables[pattern].pattern.begins_with_text()
    }

    pub fn is_dump_signature(&self, signature: Signature) -> bool {
        self.tables
            .rules
            .dump_signatures
            .iter()
            .any(|start| signature.begins_with(start.as_bytes()))
    }

    pub fn dumps(&self, site: SiteId) -> bool {
        self.tables[site].dumps
    }

    pub fn names_function(&self, message: MessageId) -> bool {
        self.tables[message].contains(FUNCTION_HOLE)
    }

    pub fn runner_prefix(&self) -> &[u8] {
        self.tables.rules.runner_prefix.as_bytes()
    }

    /// The passes of the catalogs, and of the logs so far.
    #[cfg(feature = "cli")]
    pub fn pass_count(&self) -> usize {
        self.tables.passes.len() + self.log_names.passes.len()
    }

    #[cfg(feature = "cli")]
    pub fn origin_count(&self) -> usize {
        self.tables.origins.len() + self.log_names.origins.len()
    }

    pub fn pass_name(&self, pass: PassId) -> &str {
        let (known, index) = (&self.tables.passes, pass.0 as usize);
        known.get(index).unwrap_or_else(|| self.log_names.passes.get(index - known.len()))
    }

    pub fn origin(&self, origin: OriginId) -> Origin<'_> {
        let (known, index) = (&self.tables.origins, origin.0 as usize);
        known.get(index).map(|entry| self.place(entry.place)).unwrap_or_else(|| {
            let (file, line, function) = self.log_names.origins.get(index - known.len());
            Origin { file, line: *line, function: function.as_deref() }
        })
    }

    /// The pass of this name, whether or not a catalog has it.
    pub fn log_pass(&self, name: &str) -> PassId {
        self.known_pass(name).unwrap_or_else(|| {
            PassId((self.tables.passes.len() + self.log_names.passes.index_of(name.into())) as u32)
        })
    }

    /// A place that a log or a stack gives.
    pub fn log_origin(&self, file: &str, line: Option<u32>, function: Option<&str>) -> OriginId {
        let index = self.log_names.origins.index_of((file.into(), line, function.map(Into::into)));
        OriginId((self.tables.origins.len() + index) as u32)
    }

    pub(super) fn known_pass(&self, name: &str) -> Option<PassId> {
        self.tables.passes.iter().position(|known| known == name).map(|index| PassId(index as u32))
    }

    pub fn site_count(&self) -> usize {
        self.tables.sites.len()
    }

    pub fn pattern_count(&self) -> usize {
        self.tables.patterns.len()
    }

    pub fn message_count(&self) -> usize {
        self.tables.messages.len()
    }

    #[cfg(feature = "cli")]
    pub fn site_of(&self, origin: OriginId) -> SiteId {
        self.tables[origin].site
    }

    pub fn holes_of(&self, message: MessageId) -> Holes {
        Holes::new(&self.tables[message])
    }

    /// The passes that print on behalf of `pass`, as `loop-accesses` does for `loop-vectorize`.
    #[cfg(feature = "cli")]
    pub fn nested_passes(&self, pass: PassId) -> &[PassId] {
        self.tables.rules.nested_in(pass)
    }

    /// Whether a wide log of `release` holds a message that the next release lacks.
    pub fn shows_itself(&self, release: Release) -> bool {
        self.tables.rules.self_showing.contains(&release)
    }

    /// For each message of a file, the catalogs that have it.
    pub fn catalogs_of_messages(&self, file: FileId) -> impl Iterator<Item = CatalogSet> {
        let says = self.tables[file].sites.iter().flat_map(|&site| &self.tables[site].emits.says);
        says.map(|say| self.tables[say.pattern].catalogs)
    }

    /// The passes that are known to print while the pass of this marker's name runs.
    pub fn passes_printed_by(&self, running_pass: &str) -> &[PassId] {
        let mut rules = self.tables.rules.printed_by.iter();
        rules.find(|(name, _)| running_pass.starts_with(name)).map_or(&[], |(_, passes)| passes)
    }

    /// The name that the rules give a site of no pass.
    #[cfg(feature = "cli")]
    pub fn name_of_no_pass(&self, site: SiteId) -> &str {
        &self.tables[self.tables[self.tables[site].file].path]
    }

    pub fn text_kind(&self, site: SiteId) -> Option<TextKind> {
        self.tables.rules.text_kinds.get(site.0 as usize).copied().flatten()
    }

    /// Where a site stands: in the user's catalog, else in `release`, else in the nearest other
    /// release, else in a listing.
    pub(super) fn origin_in(&self, site: SiteId, release: Option<Release>) -> Option<OriginId> {
        let catalog = |origin: &OriginId| self.tables[*origin].place.catalog;
        let age =
            |release| self.releases.iter().position(|&known| Some(known) == release).unwrap_or(0);
        let rank = |origin: &OriginId| match self.tables[catalog(origin)] {
            Identity::BuiltIn { release: own, .. } => 1 + age(Some(own)).abs_diff(age(release)),
            Identity::User => 0,
            _ => usize::MAX,
        };
        let origins = self.tables[site].origins.iter().copied();
        origins.filter(|origin| self.catalogs.contains(catalog(origin))).min_by_key(rank)
    }

    pub fn placement(&self, site: SiteId, release: Option<Release>) -> Placement {
        let (tables, origin) = (&self.tables, self.origin_in(site, release));
        let only_pass = origin.and_then(|origin| match tables[tables[origin].passes][..] {
            [only] => Some(only.pass),
            _ => None,
        });
        let has_pass = origin.is_some_and(|origin| !tables[tables[origin].passes].is_empty());
        // The user's catalog is evidence of its own back end.
        let is_built_in = !tables[site].catalogs.contains(CatalogId::USER);
        let target = tables[tables[site].file].target.filter(|_| is_built_in);
        let opens_block = tables[site].opens_block;
        Placement { origin, only_pass, has_pass, target, opens_block, is_renamed: false }
    }

    pub(super) fn place(&self, place: Place) -> Origin<'_> {
        Origin {
            file: &self.tables[place.path],
            line: place.line,
            function: place.function.map(|name| &self.tables[name]),
        }
    }
}

fn with_users(catalogs: &[Catalog]) -> Tables {
    let tables = postcard::from_bytes(BUILT_IN).expect("the build script wrote these tables");
    if catalogs.is_empty() {
        return tables;
    }
    let mut merger = Merger::new(tables);
    catalogs.iter().for_each(|catalog| merger.add(catalog, CatalogId::USER));
    merger.finish()
}
