//! Compares two logs, function by function.

mod comparison;
mod decisions;
mod fingerprint;
mod order;
mod parting;
mod renames;
pub mod report;
mod transcript;

pub use crate::ir::align;
pub use comparison::{Comparison, Sides};
pub use report::Report;
pub use transcript::{Entry, SIDES};
