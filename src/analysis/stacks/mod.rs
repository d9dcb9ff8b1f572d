//! What recorded call stacks say about a line. `run::recorder` records them.

mod overrule;
pub mod roles;
mod running_pass;

pub use overrule::Overruler;

#[cfg(feature = "cli")]
pub const HOW_TO_RECORD: &str = "record them with `passtrace run --stacks --save LOG -- COMMAND`";
