//! Compares two logs, function by function.

pub mod align;
mod comparison;
mod decisions;
mod fingerprint;
mod order;
mod parting;
mod renames;
pub mod report;
mod transcript;

pub use comparison::{Comparison, Sides};
pub use report::Report;
pub use transcript::{Entry, SIDES};
