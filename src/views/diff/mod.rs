//! Compares two logs, function by function.

mod align;
mod comparison;
mod decisions;
mod fingerprint;
mod order;
mod page;
mod parting;
mod renames;
mod report;
mod transcript;
mod unified;

pub use comparison::Comparison;
pub use report::Report;
pub use transcript::Transcript;
pub use unified::write_unified;
