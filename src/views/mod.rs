//! What a user can ask of a log. Each view is a fold over attributed lines.

pub mod diff;
pub mod explain;
pub mod filter;
pub mod show;
pub mod source_tree;
pub mod summary;
