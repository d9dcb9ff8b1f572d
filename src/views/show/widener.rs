//! What the options of `show` have in common, and the lines that one holds back.

use crate::analysis::AnalysedLine as Line;
use crate::analysis::{Annotations, batch::Batch};
use std::io;

/// A backlog that takes more than this hands on its oldest lines as they are.
const MAX_BACKLOG_BYTES: usize = 16 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Visibility {
    Hidden,
    /// The line is shown for the sake of a selected one nearby.
    Context,
    Selected,
}

pub type Next<'n> = dyn FnMut(&Line<'_>, Visibility) -> io::Result<()> + 'n;

/// Hands on each line once, in order, but perhaps later and with another visibility.
pub trait Widener {
    fn push(&mut self, line: &Line<'_>, shown: Visibility, next: &mut Next<'_>) -> io::Result<()>;
    /// Hands on all that is held, and forgets the log.
    fn finish(&mut self, next: &mut Next<'_>) -> io::Result<()>;
    /// A live pipe has gone quiet: hands on what would be shown if the log ended here.
    fn hurry(&mut self, _next: &mut Next<'_>) -> io::Result<()> {
        Ok(())
    }
}

#[derive(Default)]
pub struct Backlog(Batch<(Annotations, Visibility)>);

impl Backlog {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn has_room_for(&self, line: &Line<'_>) -> bool {
        self.0.size() + line.raw.len() < MAX_BACKLOG_BYTES
    }

    /// Adds a line. `overflow` gets the oldest ones if there is no room.
    pub fn hold(
        &mut self,
        line: &Line<'_>,
        shown: Visibility,
        overflow: &mut Next<'_>,
    ) -> io::Result<()> {
        self.0.push(line, (line.annotations.clone(), shown));
        while self.0.size() > MAX_BACKLOG_BYTES {
            self.release_oldest(1, overflow)?;
        }
        Ok(())
    }

    pub fn release_oldest(&mut self, count: usize, next: &mut Next<'_>) -> io::Result<()> {
        for (decoded, (annotations, shown)) in self.0.iter().take(count) {
            next(&Line { decoded: &decoded, annotations }, *shown)?;
        }
        self.0.forget(count);
        Ok(())
    }

    pub fn release(&mut self, next: &mut Next<'_>) -> io::Result<()> {
        self.release_oldest(self.len(), next)
    }

    pub fn release_if(&mut self, keep: bool, next: &mut Next<'_>) -> io::Result<()> {
        self.release(&mut |line, shown| next(line, if keep { shown } else { Visibility::Hidden }))
    }
}
