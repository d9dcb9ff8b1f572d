//! Catalogs, rules and weights merged into indexed tables.
//!
//! The build script runs this on `catalog/`, so that a start costs one deserialisation. A user's
//! catalog is merged into the result at run time.

pub(crate) mod constants;
mod counts;
mod entries;
mod identity;
mod ids;
pub(crate) mod lanes;
mod merge;
mod pattern;
pub(crate) mod rules;
mod shape;
mod texts;

pub(crate) use counts::{Feature, SiteCounts, Tally, Transition};
pub(crate) use entries::*;
pub(crate) use identity::{CatalogId, CatalogSet, Identity};
pub use ids::*;
pub(crate) use merge::Merger;
pub(crate) use rules::Cue;
pub(crate) use shape::{Shape, Signature, first_visible, is_space};
