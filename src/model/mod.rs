//! The catalogs in use as a hidden Markov model, which `docs/model.md` describes.

mod class;
mod command;
mod compiled;
mod emission;
mod functions;
mod holes;
#[cfg(feature = "cli")]
pub mod learn;
mod log_names;
mod lookup;
mod matcher;
mod observation;
mod passes;
mod priors;
mod reach;
#[cfg(feature = "cli")]
mod search;
mod statement;
mod steps;
#[cfg(test)]
mod tests;

pub use crate::catalog::Release;
pub use crate::catalog::tables::rules::TextKind;
pub use crate::catalog::tables::{MessageId, OriginId, PassId, SiteId};
pub use class::{Class, ClassId};
pub use command::Command;
pub use compiled::{CatalogChoice, Model, Origin, Placement};
pub use holes::Holes;
pub use matcher::Match;
pub use observation::Observation;
pub use passes::{Circumstances, Passes};
pub use statement::{Prefixes, Statement, Wording};
pub use steps::{ScoredStep, Setting, Step, Steps};
#[cfg(feature = "cli")]
pub use {
    lookup::Candidate,
    search::{Caller, ListedSite},
};
