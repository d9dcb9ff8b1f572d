//! What a user can ask of a log. Each view folds the analysis stage's events into a plain value.

pub mod at;
pub mod bisect;
pub mod changes;
pub mod diff;
pub mod dumps;
pub mod explain;
pub mod follow;
pub mod rewrites;
pub mod runs;
pub mod scores;
pub mod show;
mod source;
pub mod summary;
pub mod why;

pub use source::{Caller, Source, callers_in};
