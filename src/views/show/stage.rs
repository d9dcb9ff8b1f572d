//! What the stages of `show` have in common, and the lines that one holds back.

use crate::decode::Line;
use crate::events::history::{History, Kept};
use std::{io, sync::Arc};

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
pub struct Backlog(History<Held>);

/// Its text is the raw line, and then the line's own.
struct Held {
    /// Without what it borrows.
    line: Line<'static>,
    role: Role,
    raw_length: usize,
    ir_function: Option<Arc<str>>,
    running_pass: Option<Arc<str>>,
}

impl Backlog {
    /// The number of lines.
    pub fn len(&self) -> usize {
        self.0.lines().len()
    }

    /// Whether there is no line.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether `line` can be held with no overflow.
    pub fn has_room_for(&self, line: &Line<'_>) -> bool {
        let needed = line.raw.len() + line.text.len() + size_of::<Kept<Held>>();
        self.0.size() + needed <= MAX_BACKLOG_BYTES
    }

    /// Adds a line. `overflow` gets the oldest ones if there is no room.
    pub fn hold(&mut self, line: &Line<'_>, role: Role, overflow: &mut Next<'_>) -> io::Result<()> {
        let held = Held {
            line: Line {
                raw: &[],
                text: &[],
                ir_function: None,
                running_pass: None,
                table_step: None,
                ..*line
            },
            role,
            raw_length: line.raw.len(),
            ir_function: line.ir_function.cloned(),
            running_pass: line.running_pass.cloned(),
        };
        self.0.push(held, &[line.raw, line.text]);
        while self.0.size() > MAX_BACKLOG_BYTES {
            self.release_oldest(1, overflow)?;
        }
        Ok(())
    }

    /// Hands on the `count` oldest lines.
    pub fn release_oldest(&mut self, count: usize, next: &mut Next<'_>) -> io::Result<()> {
        for held in &self.0.lines()[..count] {
            let (raw, text) = self.0.text(held).split_at(held.raw_length);
            let (ir_function, running_pass) =
                (held.ir_function.as_ref(), held.running_pass.as_ref());
            next(&Line { raw, text, ir_function, running_pass, ..held.line }, held.role)?;
        }
        self.0.forget(count);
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
