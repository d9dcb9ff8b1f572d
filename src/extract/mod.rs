//! Makes catalogs from C++ source and from listings.
//!
//! A file goes through `token`, `conditional` and `expand` to become tokens, and through `outline`
//! and `statement` to become, in `scan`, its `facts`. `link` joins the files, and `lines` cuts what
//! each site prints into messages. `memory` runs these steps, for only the files that changed.

mod bare;
mod conditional;
mod declarations;
mod effect;
mod expand;
mod facts;
mod handed;
mod helpers;
mod includes;
mod lines;
mod link;
mod listing;
mod macros;
mod memory;
mod operand;
mod outline;
mod print;
mod scan;
mod source;
mod statement;
mod stating;
mod tablegen;
#[cfg(test)]
mod tests;
mod token;
mod tree;

pub(crate) use link::Extracted;
pub(crate) use listing::{Listing, import};
pub(crate) use memory::{STEPS_PER_FILE, extract};
pub(crate) use source::{Note, Source};
pub(crate) use tree::{find_sources, stated_release};
