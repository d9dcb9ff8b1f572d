//! What attributed lines say has happened. One stage runs each reader, and hands events to a view.

pub mod alarm;
pub mod allocator;
pub mod batch;
pub mod batcher;
#[cfg(feature = "cli")]
pub mod changes;
pub mod decisions;
mod event;
#[cfg(feature = "cli")]
pub mod filter;
pub mod history;
#[cfg(feature = "cli")]
pub mod lineage;
pub mod remarks;
pub mod rewrites;
pub mod rows;
pub mod selection;
pub mod stacks;
pub mod stage;
pub mod table_step;
pub mod tags;
pub mod wording;

pub use event::*;
