//! Rewrites: a rule replaces a value with another, or fails to.
//!
//! They are read from a line's text alone, by the cues in `catalog/rewrites.txt`, so a line that the
//! decoder is unsure of loses none. A line with no cue costs one look-up by its first byte.

#[cfg(feature = "cli")]
mod action;
mod cues;
mod draft;
mod driver;
mod llvm;
mod mlir;
mod naming;
mod outcome;
mod rewrite;

pub use driver::Driver;
#[cfg(feature = "cli")]
pub use rewrite::{ARROW, ERASE};
pub use rewrite::{Effect, Rewrite, Value};

use crate::analysis::AnalysedLine;
use crate::ir::Notation;
use cues::{Cue, RULES};
use draft::Text;
use llvm::LlvmReader;
use mlir::MlirReader;

/// Only the end of a longer line is searched for a second message.
const MAX_GLUED_BYTES: usize = 1024;

/// Reads the rewrites of one log. A value that a driver only looked at gives one that was not `tried`.
#[derive(Default)]
pub struct Rewrites {
    llvm: LlvmReader,
    mlir: MlirReader,
    /// The rewrites that are over, in the order of their first lines, for the caller to take.
    pub done: Vec<Rewrite>,
    run: u32,
}

impl Rewrites {
    #[inline]
    pub fn line(&mut self, line: &AnalysedLine<'_>) {
        if line.run != self.run {
            self.run = line.run;
            self.finish();
        }
        let is_selected = line.annotations.filters.select_rewrite();
        self.read(&Text { number: line.number, body: line.body(), is_selected, line: Some(line) });
    }

    pub fn text(&mut self, number: u64, body: &[u8]) {
        self.read(&Text { number, body, is_selected: false, line: None });
    }

    pub fn finish(&mut self) {
        self.llvm.close(&mut self.done);
        self.mlir.close(&mut self.done);
    }

    /// The lines before this one belong to no rewrite that is yet to be handed on.
    pub fn first_open_line(&self) -> Option<u64> {
        self.llvm.first_open_line().into_iter().chain(self.mlir.first_open_line()).min()
    }

    #[inline]
    pub fn is_in_conversion(&self) -> bool {
        self.mlir.is_in_conversion()
    }

    /// Whether MLIR's blocks overlap, as they do when several threads write.
    pub fn has_seen_overlaps(&self) -> bool {
        self.mlir.overlaps > 0
    }

    fn read(&mut self, text: &Text<'_>) {
        self.mlir.watch(text);
        for (meaning, holes) in RULES.cues.matches(text.body) {
            if meaning.cue == Cue::Unended {
                return self.read_glued(text);
            } else if meaning.drivers[0].notation() == Notation::Mlir {
                self.llvm.close(&mut self.done);
                return self.mlir.cue(text, meaning, &holes, &mut self.done);
            } else if self.llvm.cue(text, meaning, &holes, &mut self.done) {
                return;
            }
        }
        self.llvm.other(text, &mut self.done);
        self.mlir.other(text);
    }

    /// Reads the message that ends a line which other messages begin.
    fn read_glued(&mut self, text: &Text<'_>) {
        let mut starts = text.body.len().saturating_sub(MAX_GLUED_BYTES)..text.body.len();
        let found = starts.find_map(|start| {
            RULES.cues.matches(&text.body[start..]).find(|(meaning, _)| {
                meaning.cue != Cue::Unended && meaning.drivers[0].notation() == Notation::Mlir
            })
        });
        if let Some((meaning, holes)) = found {
            self.mlir.cue(text, meaning, &holes, &mut self.done);
        }
    }
}

/// Whether MLIR may print `body` between a failure that ends a conversion and the error about it.
pub fn is_conversion_aftermath(body: &[u8]) -> bool {
    RULES.aftermath.matches(body).next().is_some()
}

/// Whether `body` is a line of a loop that is sure to end.
pub fn is_of_bounded_loop(body: &[u8]) -> bool {
    RULES.bounded.matches(body).next().is_some()
}
