//! The compiler's decisions, read from a log by the rules in `catalog/decisions/`.

pub mod conversion;
mod decision;
mod near_misses;
pub mod phrase;
mod progress;
pub mod reader;
mod rules;
mod spills;
#[cfg(test)]
mod tests;
mod triton;
mod waiting;

pub use decision::{Attempt, Cause, Decision, NO_SUBJECT, Pairing};
#[cfg(feature = "cli")]
pub use triton::kernel_named_by;

/// Fails if one of a catalog's `decision` rows is no rule.
pub fn check_rules(rows: &[String]) -> Result<(), crate::Error> {
    rules::of_catalog(rows).map(drop)
}
