//! Rewrites: a rule replaces a value with another, or fails to.
//!
//! They are read from a line's text alone, by the cues in `catalog/rewrites.txt`, so a line that the
//! decoder is unsure of loses none. A line with no cue costs one look-up by its first byte.

mod brief;
pub mod cues;
mod draft;
mod kind;
mod llvm;
mod mlir;
mod naming;
pub mod notation;
mod outcome;
mod rewrite;

pub use kind::{Kind, Notation};
pub use rewrite::{ARROW, Effect, Rewrite, Value};

use crate::decode::Line;
use cues::{Cue, RULES};
use draft::Text;
use llvm::LlvmReader;
use mlir::MlirReader;

/// Only the end of a longer line is searched for a second message.
const MAX_GLUED_BYTES: usize = 1024;

/// Reads the rewrites of one log, and hands each on once it is over, in the order of their first lines.
#[derive(Default)]
pub struct Rewrites {
    llvm: LlvmReader,
    mlir: MlirReader,
    done: Vec<Rewrite>,
    run: u32,
    keeps_visits: bool,
}

impl Rewrites {
    /// Also hands on the values that a driver looked at without trying anything.
    pub fn with_visits() -> Rewrites {
        Rewrites { keeps_visits: true, ..Rewrites::default() }
    }

    /// Takes the next line.
    #[inline]
    pub fn line(&mut self, line: &Line<'_>, take: &mut impl FnMut(Rewrite)) {
        self.marked_line(line, false, take);
    }

    /// The same. If the line `is_marked`, so are the rewrites that it belongs to.
    #[inline]
    pub fn marked_line(
        &mut self,
        line: &Line<'_>,
        is_marked: bool,
        take: &mut impl FnMut(Rewrite),
    ) {
        if line.run != self.run {
            self.run = line.run;
            self.finish(take);
        }
        self.read(&Text { number: line.number, body: line.body(), is_marked, line: Some(line) });
        self.hand_on(take);
    }

    /// Takes the next line, of which only the text was kept.
    pub fn text(&mut self, number: u64, body: &[u8], take: &mut impl FnMut(Rewrite)) {
        self.read(&Text { number, body, is_marked: false, line: None });
        self.hand_on(take);
    }

    /// Ends the rewrites that are open.
    pub fn finish(&mut self, take: &mut impl FnMut(Rewrite)) {
        self.llvm.close(&mut self.done);
        self.mlir.close(&mut self.done);
        self.hand_on(take);
    }

    /// The lines before this one belong to no rewrite that is yet to be handed on.
    pub fn first_open_line(&self) -> Option<u64> {
        self.llvm.first_open_line().into_iter().chain(self.mlir.first_open_line()).min()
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
            } else if meaning.kinds[0].notation() == Notation::Mlir {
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
                meaning.cue != Cue::Unended && meaning.kinds[0].notation() == Notation::Mlir
            })
        });
        if let Some((meaning, holes)) = found {
            self.mlir.cue(text, meaning, &holes, &mut self.done);
        }
    }

    #[inline]
    fn hand_on(&mut self, take: &mut impl FnMut(Rewrite)) {
        if !self.done.is_empty() {
            self.done.drain(..).filter(|rewrite| rewrite.tried || self.keeps_visits).for_each(take);
        }
    }
}

/// Whether `body` is a line of a loop that is sure to end.
pub fn is_of_bounded_loop(body: &[u8]) -> bool {
    RULES.bounded.matches(body).next().is_some()
}
