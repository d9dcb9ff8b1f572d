//! What attributed lines say has happened, read by the rules in `catalog/`.

pub mod alarm;
pub mod decisions;
pub mod filter;
pub mod history;
pub mod lineage;
pub mod rewrites;
pub mod stacks;
pub mod tags;
pub mod wording;
