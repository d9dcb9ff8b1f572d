//! Catalogs merged and compiled for decoding.

use crate::{catalog::Catalog, error::Error};
use std::ops::Range;

/// An LLVM major version.
pub type Release = u32;

/// Dense index of a pass, below `Model::pass_count`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PassId(pub u32);
/// Dense index of a site, below `Model::site_count`. A site is the same in all releases that
/// print the same text from it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SiteId(pub u32);
/// Dense index of a site's place in one catalog, below `Model::origin_count`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct OriginId(pub u32);
/// Dense index of a message, below `Model::message_count`. Sites may share one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MessageId(pub u32);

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

/// One site, as `catalog list` shows it.
#[derive(Debug, Clone)]
pub struct ListedSite {
    pub site: SiteId,
    pub origin: OriginId,
    pub passes: Vec<PassId>,
    pub messages: Vec<MessageId>,
}

/// A site that could have printed some text.
#[derive(Debug, Clone)]
pub struct Candidate {
    pub site: SiteId,
    pub origin: OriginId,
    /// Several for a site in a header; none for text that no debug macro prints.
    pub passes: Vec<PassId>,
    pub message: MessageId,
    /// The printing helper that holds the message, if the site itself does not.
    pub helper: Option<String>,
    /// Higher is better.
    pub score: i32,
}

/// Immutable and `Sync`: one serves any number of decoders.
pub struct Model {}

#[allow(unused_variables)]
impl Model {
    pub fn new(choice: CatalogChoice) -> Result<Model, Error> {
        unimplemented!()
    }
    /// The built-in releases, oldest first.
    pub fn releases(&self) -> &[Release] {
        unimplemented!()
    }
    pub fn pass_count(&self) -> usize {
        unimplemented!()
    }
    pub fn site_count(&self) -> usize {
        unimplemented!()
    }
    pub fn origin_count(&self) -> usize {
        unimplemented!()
    }
    pub fn message_count(&self) -> usize {
        unimplemented!()
    }
    pub fn pass_name(&self, pass: PassId) -> &str {
        unimplemented!()
    }
    pub fn origin(&self, origin: OriginId) -> Origin<'_> {
        unimplemented!()
    }
    /// One line of text with `{}` for each hole and no line end, as in `Inline spilling {}:{}`.
    pub fn message(&self, message: MessageId) -> String {
        unimplemented!()
    }
    /// What fills each hole of `message` in `text`, or `None` if it does not match.
    pub fn holes(&self, message: MessageId, text: &[u8]) -> Option<Vec<Range<usize>>> {
        unimplemented!()
    }
    /// The sites of the user's catalogs, the chosen (or newest) release and the listings.
    pub fn listed_sites(&self) -> Vec<ListedSite> {
        unimplemented!()
    }
    /// The passes that print on behalf of `pass`, as `loop-accesses` does for `loop-vectorize`.
    pub fn nested_passes(&self, pass: PassId) -> &[PassId] {
        unimplemented!()
    }
    /// The sites that could print the line `text`, best first, with no regard to neighbours.
    pub fn candidates(&self, text: &[u8]) -> Vec<Candidate> {
        unimplemented!()
    }
    /// The calls that hand words of `text` to a printing helper, each with its words.
    pub fn callers(&self, text: &[u8]) -> Vec<(Origin<'_>, &str)> {
        unimplemented!()
    }
    /// The line of the next site in the same file and catalog.
    pub fn next_site_line(&self, origin: OriginId) -> Option<u32> {
        unimplemented!()
    }
}
