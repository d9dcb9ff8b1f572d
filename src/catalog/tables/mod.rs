//! Catalogs, rules and weights merged into indexed tables.
//!
//! The build script runs this on `catalog/`, so that a start costs one deserialisation. A user's catalog
//! is merged into the result at run time.

mod counts;
pub(crate) mod lanes;
mod merge;
mod pattern;
pub(crate) mod rules;
mod shape;

pub(crate) use counts::{Feature, SiteCounts, Tally, Transition};
pub(crate) use merge::Merger;
pub(crate) use pattern::{Pattern, WEAK};
pub(crate) use rules::{Cue, Rules};
pub(crate) use shape::{Look, Shape, is_space};

use crate::catalog::{CallPosition, Release, Role};
use serde::{Deserialize, Serialize};
use std::ops::{Index, IndexMut};

macro_rules! ids {
    ($($(#[$doc:meta])* $id:ident => $table:ident: $entry:ty,)*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub struct $id(pub u32);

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

ids! {
    /// Dense index of a pass.
    PassId => passes: String,
    /// Dense index of a site. A site is the same in all releases that print much the same from it.
    SiteId => sites: SiteEntry,
    /// Dense index of a site's place in one catalog.
    OriginId => origins: OriginEntry,
    /// Dense index of a message. Sites may share one.
    MessageId => messages: String,
    /// A back end, such as `X86`.
    TargetId => targets: String,
    /// A path or the name of a source function.
    NameId => names: String,
    FileId => files: FileEntry,
    HelperId => helpers: HelperEntry,
    PatternId => patterns: PatternEntry,
    PassSetId => pass_sets: Vec<PassChoice>,
}

/// A set of catalogs, one bit each: the built-in releases from the newest down, then these.
pub type CatalogSet = u32;
pub const LISTINGS: CatalogSet = 1 << 29;
pub const USER: CatalogSet = 1 << 30;
/// The rules, which hold the text that no debug macro prints.
pub const RULES: CatalogSet = 1 << 31;

/// Stands for text that nothing accounts for. It has no pass and no message.
pub const UNKNOWN_SITE: SiteId = SiteId(0);

#[derive(Default, Serialize, Deserialize)]
pub struct Tables {
    /// In the order of their bits.
    pub releases: Vec<Release>,
    pub passes: Vec<String>,
    pub targets: Vec<String>,
    pub names: Vec<String>,
    /// In their written form.
    pub messages: Vec<String>,
    pub patterns: Vec<PatternEntry>,
    pub files: Vec<FileEntry>,
    pub sites: Vec<SiteEntry>,
    pub helpers: Vec<HelperEntry>,
    pub origins: Vec<OriginEntry>,
    pub pass_sets: Vec<Vec<PassChoice>>,
    pub words: Vec<WordsEntry>,
    pub rules: Rules,
    /// The release whose logs the weights were counted in.
    pub counted_catalog: CatalogSet,
}

#[derive(Serialize, Deserialize)]
pub struct PatternEntry {
    pub pattern: Pattern,
    /// The first of the messages that compile to it.
    pub message: MessageId,
    /// The catalogs that hold it.
    pub catalogs: CatalogSet,
    pub printers: Vec<Printer>,
    /// The sites that printed it in the labelled logs, whether or not the source shows how.
    pub seen_from: Vec<SiteId>,
    pub cue: Option<Cue>,
    /// The log of how many lines there are in the labelled logs for each that matches it by chance.
    pub rarity: f32,
}

impl PatternEntry {
    /// How much a match says. A pattern that often matches by chance says little, however long.
    pub fn evidence(&self, line_is_indented: bool) -> f32 {
        /// Chance matches come in runs, so they are likelier where they occur than their share says.
        const CLUSTERING: f32 = 4.5;
        /// A line that begins with a message may be from a helper that the catalog did not follow.
        const LEAST_AT_START: f32 = 6.0;
        let least = if self.pattern.begins_with_text() { LEAST_AT_START } else { 0.0 };
        /// A run may begin after any line at all.
        const OPENS_RUN: f32 = 20.0;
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
    pub target: Option<TargetId>,
    pub sites: Vec<SiteId>,
}

/// What a site or helper prints in any catalog.
#[derive(Default, Serialize, Deserialize)]
pub struct Speech {
    pub says: Vec<Say>,
    pub calls: Vec<(HelperId, CallPosition)>,
}

impl Speech {
    /// How it says `message` itself, and not through a helper.
    pub fn say(&self, message: MessageId) -> Option<&Say> {
        self.says.iter().find(|say| say.message == message)
    }
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Say {
    pub message: MessageId,
    pub pattern: PatternId,
    pub role: Role,
    pub catalogs: CatalogSet,
}

#[derive(Serialize, Deserialize)]
pub struct SiteEntry {
    pub file: FileId,
    pub speech: Speech,
    /// Newest release first. None for text that no debug macro prints.
    pub origins: Vec<OriginId>,
    pub catalogs: CatalogSet,
    pub opens_block: bool,
    pub counts: Option<Box<SiteCounts>>,
}

impl SiteEntry {
    pub fn has_pass(&self) -> bool {
        !self.origins.is_empty()
    }

    /// Whether its source shows that it may print many lines.
    pub fn dumps(&self) -> bool {
        self.speech.says.iter().any(|say| say.role.dumps)
    }
}

#[derive(Serialize, Deserialize)]
pub struct HelperEntry {
    pub name: String,
    pub speech: Speech,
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
    /// One bit.
    pub catalog: CatalogSet,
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
    pub text: String,
}

impl Tables {
    pub fn speech(&self, printer: Printer) -> &Speech {
        match printer {
            Printer::Site(site) => &self[site].speech,
            Printer::Helper(helper) => &self[helper].speech,
        }
    }

    pub fn site_ids(&self) -> impl Iterator<Item = SiteId> + use<> {
        (0..self.sites.len() as u32).map(SiteId)
    }

    /// The bit of a built-in release.
    pub fn catalog_of(&self, release: Release) -> Option<CatalogSet> {
        self.releases.iter().position(|&known| known == release).map(|index| 1 << index)
    }

    /// How the weights name each site of one catalog, and the rules' sites.
    pub fn site_keys(&self, catalog: CatalogSet) -> Vec<Option<String>> {
        let key = |id: SiteId| {
            let site = &self[id];
            let place = site
                .origins
                .iter()
                .map(|&origin| self[origin].place)
                .find(|place| place.catalog == catalog);
            let path = &self[place.map_or(self[site.file].path, |place| place.path)];
            let short = path
                .rmatch_indices('/')
                .nth(1)
                .map_or(path.as_str(), |(slash, _)| &path[slash + 1..]);
            match place.map(|place| place.line) {
                Some(Some(line)) => Some(format!("{short}:{line}")),
                Some(None) => Some(format!(
                    "{short}#{}",
                    self[site.file].sites.iter().position(|&other| other == id)?
                )),
                None => site.origins.is_empty().then(|| short.to_owned()),
            }
        };
        self.site_ids().map(key).collect()
    }
}
