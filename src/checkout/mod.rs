//! The catalogs of a user's source tree, kept in the cache and refreshed by what changed.
//!
//! Each project of the tree has three entries. Its stamps spare the reading of unchanged files, its
//! catalog holds while every file's text is the same, and the extractor's memory spares the scanning
//! of unchanged files when some text is not.

mod cache;
mod patterns;
mod projects;
mod survey;

pub use cache::{Cache, key_of};
pub use patterns::Patterns;
pub use projects::{Checkout, is_monorepo};
pub use survey::Survey;
