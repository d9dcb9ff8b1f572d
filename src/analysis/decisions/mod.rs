//! The compiler's decisions, read from a log by the rules in `catalog/decisions.txt`.

mod decision;
mod near_misses;
mod phrase;
mod progress;
pub mod reader;
mod rules;
#[cfg(test)]
mod tests;

pub use decision::{Attempt, Decision, Pairing};

use crate::catalog::{Catalog, Error};

/// Fails if a `decision` row of `catalog` is no rule.
pub fn check_rules(catalog: &Catalog) -> Result<(), Error> {
    rules::of_catalog(&catalog.decisions).map(drop)
}
