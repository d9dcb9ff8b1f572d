//! What the stages of `show` have in common, and the lines that one holds back.

use crate::decode::Line;
use crate::views::held::HeldLines;
use std::io;

/// A backlog that takes more than this hands on its oldest lines as they are.
const MAX_BACKLOG_BYTES: usize = 16 << 20;

/// Why a line is shown, if it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Hidden,
    /// For the sake of a selected line nearby.
    Context,
    Selected,
}

/// Takes a line from a stage.
pub type Next<'n> = dyn FnMut(&Line<'_>, Role) -> io::Result<()> + 'n;

/// Hands on each line once, in order, but perhaps later and in another role.
pub trait Stage {
    fn push(&mut self, line: &Line<'_>, role: Role, next: &mut Next<'_>) -> io::Result<()>;
    /// Hands on all that is held, and forgets the log.
    fn finish(&mut self, next: &mut Next<'_>) -> io::Result<()>;
    /// A live pipe has gone quiet: hands on what would be shown if the log ended here.
    fn hurry(&mut self, _next: &mut Next<'_>) -> io::Result<()> {
        Ok(())
    }
}

/// Lines whose role is not known yet.
#[derive(Default)]
pub struct Backlog(HeldLines<Role>);

impl Backlog {
    /// The number of lines.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there is no line.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether `line` can be held with no overflow.
    pub fn has_room_for(&self, line: &Line<'_>) -> bool {
        self.0.size_with(line) <= MAX_BACKLOG_BYTES
    }

    /// Adds a line. `overflow` gets the oldest ones if there is no room.
    pub fn hold(&mut self, line: &Line<'_>, role: Role, overflow: &mut Next<'_>) -> io::Result<()> {
        self.0.push(line, role);
        while self.0.size() > MAX_BACKLOG_BYTES {
            self.release_oldest(1, overflow)?;
        }
        Ok(())
    }

    /// Hands on the `count` oldest lines.
    pub fn release_oldest(&mut self, count: usize, next: &mut Next<'_>) -> io::Result<()> {
        for _ in 0..count {
            let Some((line, role)) = self.0.oldest() else { break };
            next(&line, role)?;
            self.0.forget_oldest();
        }
        Ok(())
    }

    /// Hands on every line.
    pub fn release(&mut self, next: &mut Next<'_>) -> io::Result<()> {
        self.release_oldest(self.len(), next)
    }

    /// Hands on every line, hidden unless `keep`.
    pub fn release_if(&mut self, keep: bool, next: &mut Next<'_>) -> io::Result<()> {
        self.release(&mut |line, role| next(line, if keep { role } else { Role::Hidden }))
    }
}
