//! `-A`, `-B` and `-C`.

use super::widener::{Backlog, Next, Visibility, Widener};
use crate::analysis::AnalysedLine as Line;
use std::io;

pub struct Context {
    before: usize,
    after: usize,
    still_after: usize,
    held: Backlog,
}

impl Context {
    pub fn new(before: usize, after: usize) -> Context {
        Context { before, after, still_after: 0, held: Backlog::default() }
    }
}

impl Widener for Context {
    fn push(&mut self, line: &Line<'_>, shown: Visibility, next: &mut Next<'_>) -> io::Result<()> {
        if shown != Visibility::Hidden {
            self.held.release(&mut |line, _| next(line, Visibility::Context))?;
            self.still_after = self.after;
            return next(line, shown);
        }
        if self.still_after > 0 {
            self.still_after -= 1;
            return next(line, Visibility::Context);
        }
        self.held.hold(line, shown, next)?;
        self.held.release_oldest(self.held.len().saturating_sub(self.before), next)
    }

    fn finish(&mut self, next: &mut Next<'_>) -> io::Result<()> {
        self.still_after = 0;
        self.held.release(next)
    }
}
