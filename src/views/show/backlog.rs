//! Lines that a stage holds back until it knows their role.

use super::{Next, Role};
use crate::decode::Line;
use std::collections::VecDeque;
use std::{io, sync::Arc};

/// A backlog that takes more than this hands on its oldest lines as they are.
const MAX_BACKLOG_BYTES: usize = 16 << 20;

/// A queue of lines whose bytes share one buffer.
#[derive(Default)]
pub struct Backlog {
    lines: VecDeque<Held>,
    bytes: Vec<u8>,
    /// Where the bytes of the oldest line start.
    start: usize,
}

struct Held {
    /// Without what it borrows.
    line: Line<'static>,
    role: Role,
    raw_length: usize,
    text_length: usize,
    ir_function: Option<Arc<str>>,
    running_pass: Option<Arc<str>>,
}

impl Backlog {
    /// The number of lines.
    pub fn len(&self) -> usize {
        self.lines.len()
    }

    /// Whether there is no line.
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// Whether `line` can be held with no overflow.
    pub fn has_room_for(&self, line: &Line<'_>) -> bool {
        self.size() + line.raw.len() + line.text.len() + size_of::<Held>() <= MAX_BACKLOG_BYTES
    }

    /// Adds a line. `overflow` gets the oldest ones if there is no room.
    pub fn hold(&mut self, line: &Line<'_>, role: Role, overflow: &mut Next<'_>) -> io::Result<()> {
        self.bytes.extend_from_slice(line.raw);
        self.bytes.extend_from_slice(line.text);
        self.lines.push_back(Held {
            line: Line { raw: &[], text: &[], ir_function: None, running_pass: None, ..*line },
            role,
            raw_length: line.raw.len(),
            text_length: line.text.len(),
            ir_function: line.ir_function.cloned(),
            running_pass: line.running_pass.cloned(),
        });
        while self.size() > MAX_BACKLOG_BYTES {
            self.release_oldest(overflow)?;
        }
        Ok(())
    }

    /// Hands on the oldest line.
    pub fn release_oldest(&mut self, next: &mut Next<'_>) -> io::Result<()> {
        let Some(held) = self.lines.pop_front() else {
            return Ok(());
        };
        let (raw, rest) = self.bytes[self.start..].split_at(held.raw_length);
        let line = Line {
            raw,
            text: &rest[..held.text_length],
            ir_function: held.ir_function.as_ref(),
            running_pass: held.running_pass.as_ref(),
            ..held.line
        };
        let result = next(&line, held.role);
        self.start += held.raw_length + held.text_length;
        if self.start * 2 >= self.bytes.len() {
            self.bytes.drain(..self.start);
            self.start = 0;
        }
        result
    }

    /// Hands on every line.
    pub fn release(&mut self, next: &mut Next<'_>) -> io::Result<()> {
        (0..self.len()).try_for_each(|_| self.release_oldest(next))
    }

    /// Hands on every line, hidden unless `keep`.
    pub fn release_if(&mut self, keep: bool, next: &mut Next<'_>) -> io::Result<()> {
        self.release(&mut |line, role| next(line, if keep { role } else { Role::Hidden }))
    }

    fn size(&self) -> usize {
        self.bytes.len() - self.start + self.len() * size_of::<Held>()
    }
}
