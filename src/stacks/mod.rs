//! Recorded call stacks: their file, and what they say about a line. `run::stacks` records them.

pub mod file;
mod overrule;
pub mod roles;
mod running_pass;

pub use overrule::Overruler;

/// What to do about a log without stacks.
pub const HOW_TO_RECORD: &str = "record them with `passtrace run --stacks --save LOG -- COMMAND`";
