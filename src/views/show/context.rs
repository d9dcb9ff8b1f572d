//! `-A`, `-B` and `-C`.

use super::stage::{Backlog, Next, Role, Stage};
use crate::decode::Line;
use std::io;

/// Shows the lines around those that are shown.
pub struct Context {
    before: usize,
    after: usize,
    still_after: usize,
    held: Backlog,
}

impl Context {
    /// So many lines on each side.
    pub fn new(before: usize, after: usize) -> Context {
        Context { before, after, still_after: 0, held: Backlog::default() }
    }
}

impl Stage for Context {
    fn push(&mut self, line: &Line<'_>, role: Role, next: &mut Next<'_>) -> io::Result<()> {
        if role != Role::Hidden {
            self.held.release(&mut |line, _| next(line, Role::Context))?;
            self.still_after = self.after;
            return next(line, role);
        }
        if self.still_after > 0 {
            self.still_after -= 1;
            return next(line, Role::Context);
        }
        self.held.hold(line, role, next)?;
        self.held.release_oldest(self.held.len().saturating_sub(self.before), next)
    }

    fn finish(&mut self, next: &mut Next<'_>) -> io::Result<()> {
        self.still_after = 0;
        self.held.release(next)
    }
}
