//! The tables and their entries.

use super::constants::evidence::{CLUSTERING, LEAST_AT_START, OPENS_RUN};
use super::counts::SiteCounts;
use super::identity::{CatalogId, CatalogSet, Identity};
use super::ids::*;
use super::pattern::Pattern;
use super::rules::{Cue, Rules};
use super::texts::Texts;
use crate::catalog::{CallPosition, LineRole, Release};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ops::{Index, IndexMut, RangeInclusive};

macro_rules! indices {
    ($($id:ident => $table:ident: $entry:ty,)*) => {$(
        impl Index<$id> for Tables {
            type Output = $entry;
            fn index(&self, id: $id) -> &$entry {
                &self.$table[id.0 as usize]
            }
        }

        impl IndexMut<$id> for Tables {
            fn index_mut(&mut self, id: $id) -> &mut $entry {
                &mut self.$table[id.0 as usize]
            }
        }
    )*};
}

indices! {
    CatalogId => catalogs: Identity,
    PassId => passes: String,
    SiteId => sites: SiteEntry,
    OriginId => origins: OriginEntry,
    TargetId => targets: String,
    FileId => files: FileEntry,
    HelperId => helpers: HelperEntry,
    PatternId => patterns: PatternEntry,
    PassSetId => pass_sets: Vec<PassChoice>,
}

impl Index<MessageId> for Tables {
    type Output = str;
    fn index(&self, id: MessageId) -> &str {
        self.messages.get(id.0 as usize)
    }
}

impl Index<NameId> for Tables {
    type Output = str;
    fn index(&self, id: NameId) -> &str {
        self.names.get(id.0 as usize)
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Tables {
    pub catalogs: Vec<Identity>,
    pub passes: Vec<String>,
    pub targets: Vec<String>,
    pub names: Texts,
    pub messages: Texts,
    pub patterns: Vec<PatternEntry>,
    pub files: Vec<FileEntry>,
    pub sites: Vec<SiteEntry>,
    pub helpers: Vec<HelperEntry>,
    pub origins: Vec<OriginEntry>,
    pub pass_sets: Vec<Vec<PassChoice>>,
    pub words: Vec<WordsEntry>,
    /// The project of each path in the user's catalogs, where they name one.
    pub user_projects: BTreeMap<NameId, NameId>,
    pub rules: Rules,
    /// The `decision` rows of each catalog that has any.
    pub decision_rows: Vec<Vec<String>>,
    /// The catalogs of the releases whose logs the weights were counted in.
    pub counted_catalogs: CatalogSet,
}

#[derive(Serialize, Deserialize)]
pub struct PatternEntry {
    pub pattern: Pattern,
    /// The first of the messages that compile to this pattern.
    pub message: MessageId,
    pub catalogs: CatalogSet,
    pub printers: Vec<Printer>,
    /// The sites that printed such a line in the labelled logs, whether or not the source shows how.
    pub seen_from: Vec<SiteId>,
    pub cue: Option<Cue>,
    /// Minus the log of the share of labelled lines that match this pattern by chance.
    pub rarity: f32,
}

impl PatternEntry {
    /// The evidence of a match. A pattern that often matches by chance has little, however long.
    pub fn evidence(&self, line_is_indented: bool) -> f32 {
        let least = if self.pattern.begins_with_text() { LEAST_AT_START } else { 0.0 };
        if self.cue == Some(Cue::Run) && !line_is_indented {
            return OPENS_RUN;
        }
        self.pattern.evidence(line_is_indented).min((self.rarity - CLUSTERING).max(least))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Printer {
    Site(SiteId),
    Helper(HelperId),
}

impl Printer {
    pub fn site(&self) -> Option<SiteId> {
        match *self {
            Printer::Site(site) => Some(site),
            Printer::Helper(_) => None,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct FileEntry {
    pub path: NameId,
    /// Files of two projects are never taken for one another.
    pub project: Option<NameId>,
    pub target: Option<TargetId>,
    pub sites: Vec<SiteId>,
}

/// What a site or helper prints in any catalog.
#[derive(Default, Serialize, Deserialize)]
pub struct Emissions {
    pub says: Vec<Say>,
    pub calls: Vec<(HelperId, CallPosition)>,
}

impl Emissions {
    /// The entry for `message`, if this site or helper prints it directly.
    pub fn say(&self, message: MessageId) -> Option<&Say> {
        self.says.iter().find(|say| say.message == message)
    }
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Say {
    pub message: MessageId,
    pub pattern: PatternId,
    pub role: LineRole,
    pub catalogs: CatalogSet,
}

#[derive(Serialize, Deserialize)]
pub struct SiteEntry {
    pub file: FileId,
    pub emits: Emissions,
    /// Newest release first. The sites that the rules define have no origin.
    pub origins: Vec<OriginId>,
    pub catalogs: CatalogSet,
    pub opens_block: bool,
    /// The source shows that the site may print many lines.
    pub dumps: bool,
    pub counts: Option<Box<SiteCounts>>,
}

impl SiteEntry {
    pub fn is_in_source(&self) -> bool {
        !self.origins.is_empty()
    }
}

#[derive(Serialize, Deserialize)]
pub struct HelperEntry {
    pub name: String,
    pub emits: Emissions,
    pub callers: Vec<(Printer, CallPosition)>,
}

#[derive(Serialize, Deserialize)]
pub struct OriginEntry {
    pub site: SiteId,
    pub place: Place,
    pub passes: PassSetId,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Place {
    pub catalog: CatalogId,
    pub path: NameId,
    pub line: Option<u32>,
    pub function: Option<NameId>,
}

/// One of the passes under which a site may print.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PassChoice {
    pub pass: PassId,
    pub includer: Option<NameId>,
    pub target: Option<TargetId>,
}

#[derive(Serialize, Deserialize)]
pub struct WordsEntry {
    pub place: Place,
    pub text: NameId,
}

impl Tables {
    pub fn emits(&self, printer: Printer) -> &Emissions {
        match printer {
            Printer::Site(site) => &self[site].emits,
            Printer::Helper(helper) => &self[helper].emits,
        }
    }

    pub fn likeliest_pass(&self, site: SiteId) -> Option<PassId> {
        Some(self[self[*self[site].origins.first()?].passes].first()?.pass)
    }

    pub fn site_ids(&self) -> impl Iterator<Item = SiteId> + use<> {
        (0..self.sites.len() as u32).map(SiteId)
    }

    /// The built-in releases, newest first.
    pub fn releases(&self) -> Vec<Release> {
        let mut releases: Vec<_> = self.catalogs.iter().filter_map(Identity::release).collect();
        releases.dedup();
        releases
    }

    /// LLVM's own catalogs of these releases. Another project's may stand for other releases too.
    pub fn llvm_catalogs(&self, releases: RangeInclusive<Release>) -> CatalogSet {
        let is_wanted = |id: &CatalogId| {
            matches!(&self[*id], Identity::BuiltIn { project, release }
                if project == Identity::LLVM && releases.contains(release))
        };
        (0..self.catalogs.len() as u8).map(CatalogId).filter(is_wanted).collect()
    }

    /// The catalog in whose logs a release's weights are counted.
    #[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "the build script uses it"))]
    pub fn counted_in(&self, release: Release) -> CatalogSet {
        self.llvm_catalogs(release..=release)
    }

    /// The catalogs that stand for a release: of each project, the nearest.
    pub fn catalogs_of(&self, release: Release) -> CatalogSet {
        let built_in = self.catalogs.iter().zip(0..).filter_map(|(identity, id)| match identity {
            Identity::BuiltIn { project, release: own } => {
                Some((project, (own.abs_diff(release), CatalogId(id))))
            }
            _ => None,
        });
        let is_nearest = |(project, rank): &(&String, _)| {
            built_in.clone().all(|(other, other_rank)| other != *project || *rank <= other_rank)
        };
        built_in.clone().filter(is_nearest).map(|(_, (_, id))| id).collect()
    }

    /// How the weights name each site of one release, and the rules' sites.
    #[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "the build script uses it"))]
    pub fn site_keys(&self, release: Release) -> Vec<Option<String>> {
        let catalogs = self.counted_in(release);
        let is_counted = |origin: &OriginId| catalogs.contains(self[*origin].place.catalog);
        let origin_of = |site: SiteId| self[site].origins.iter().copied().find(is_counted);
        let key = |id: SiteId| {
            let site = &self[id];
            let place = origin_of(id).map(|origin| self[origin].place);
            let path = &self[place.map_or(self[site.file].path, |place| place.path)];
            let short =
                path.rmatch_indices('/').nth(1).map_or(path, |(slash, _)| &path[slash + 1..]);
            match place.map(|place| place.line) {
                Some(Some(line)) => Some(format!("{short}:{line}")),
                Some(None) => {
                    // Such a site has no line, so it goes by its order in this release's file.
                    let all = self[site.file].sites.iter().filter_map(|&other| origin_of(other));
                    let earlier = all.filter(|&other| Some(other) < origin_of(id)).count();
                    Some(format!("{short}#{earlier}"))
                }
                None => site.origins.is_empty().then(|| short.to_owned()),
            }
        };
        self.site_ids().map(key).collect()
    }
}
