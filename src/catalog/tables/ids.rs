//! Dense indices into the tables.

use serde::{Deserialize, Serialize};

macro_rules! ids {
    ($($(#[$doc:meta])* $id:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub struct $id(pub u32);
    )*};
}

ids! {
    PassId,
    /// A site is the same in all releases that print much the same from it.
    SiteId,
    /// A site's place in one catalog.
    OriginId,
    MessageId,
    /// A back end, such as `X86`.
    TargetId,
    /// A path, the name of a source function, or words that one hands to a site.
    NameId,
    FileId,
    HelperId,
    PatternId,
    PassSetId,
}

/// The site of text that nothing accounts for. It has no pass and no message.
pub const UNKNOWN_SITE: SiteId = SiteId(0);
/// The one site that all lines with a stated pass share in the model.
pub const STATED_SITE: SiteId = SiteId(1);
/// The mark where a part of the log was left out.
pub const CUT_SITE: SiteId = SiteId(2);
