//! Reads the indexes in a log against the match tables that TableGen generated for the compiler.

mod folder;
mod table;
#[cfg(test)]
mod tests;
mod tracker;
mod wording;

pub use folder::{MatchTables, Use};
