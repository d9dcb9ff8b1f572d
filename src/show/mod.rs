//! The lines themselves.

mod options;

pub use options::{LineFormat, Options};
