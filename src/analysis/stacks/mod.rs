//! What recorded call stacks say about a line. `run::recorder` records them.

mod overrule;
pub mod roles;
mod running_pass;

pub use overrule::Overruler;

/// What to do about a log without stacks.
pub const HOW_TO_RECORD: &str = "record them with `passtrace run --stacks --save LOG -- COMMAND`";
