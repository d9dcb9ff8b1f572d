//! Makes catalogs from C++ source and from listings.
//!
//! A file goes through `token`, `conditional` and `expand` to become tokens, and through `outline`
//! and `statement` to become the facts of `scan`. `link` joins the files, and `lines` cuts what
//! each site prints into messages.

mod bare;
mod conditional;
mod declarations;
mod effect;
mod expand;
mod handed;
mod helpers;
mod includes;
mod lines;
mod link;
mod listing;
mod macros;
mod operand;
mod outline;
mod print;
mod scan;
mod statement;
mod stating;
mod tablegen;
#[cfg(test)]
mod tests;
mod token;
mod tree;

pub(crate) use listing::{Listing, import};
pub(crate) use tree::read_tree;

use crate::catalog::Catalog;
use includes::Includes;
use rayon::prelude::*;
use std::fmt;

/// One file of C++.
pub(crate) struct Source {
    /// From the root of the tree, with `/` between folders.
    pub path: String,
    pub text: String,
}

/// Something that was skipped or could not be made out.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Note {
    pub path: String,
    pub line: Option<u32>,
    pub text: String,
}

impl Note {
    fn new(path: &str, line: Option<u32>, text: impl Into<String>) -> Note {
        Note { path: path.to_owned(), line, text: text.into() }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(out, "{}:{line}: {}", self.path, self.text),
            None => write!(out, "{}: {}", self.path, self.text),
        }
    }
}

/// How often `extract` reports progress for each file.
pub(crate) const STEPS_PER_FILE: u64 = 2;

/// The catalog of a tree, and what it lacks.
#[derive(Default)]
pub(crate) struct Extracted {
    pub catalog: Catalog,
    pub notes: Vec<Note>,
    /// What looks like debug output and was not understood.
    pub missed: Vec<Note>,
}

pub(crate) fn extract(sources: &[Source], progress: &(dyn Fn() + Sync)) -> Extracted {
    let includes = Includes::new(sources, progress);
    let scan_file = |file| {
        progress();
        scan::scan(&includes, file)
    };
    let facts: Vec<scan::Facts> = (0..sources.len()).into_par_iter().map(scan_file).collect();
    link::link(&includes, &facts)
}
