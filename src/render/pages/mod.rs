//! The page that people read for each view's result.

pub mod alarms;
pub mod bisect;
pub mod changes;
mod diff;
mod explain;
pub mod follow;
mod ir_parting;
pub mod rewrites;
mod scores;
pub mod summary;
pub mod unified;
pub mod why;
