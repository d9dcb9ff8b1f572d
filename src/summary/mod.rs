//! The summary: counts of lines by pass, message or function.

mod options;

pub use options::Options;
