//! `--block`.

use super::stage::{Backlog, Next, Role, Stage};
use crate::analysis::filter::Filter;
use crate::analysis::tags;
use crate::decode::Line;
use crate::model::{Model, PassId, SiteId};
use bstr::ByteSlice;
use std::{io, mem, sync::Arc};

/// Nothing marks the end of a pass's last block. It has ended if other passes print this many
/// lines in a row. Analyses do not count: a pass may ask for one in the middle of a decision.
const MAX_STRAY_LINES: usize = 64;

/// Widens each selected line to its block or, outside any block, to its message.
pub struct Blocks<'m> {
    model: &'m Model,
    /// For `--exclude-pass`, which holds inside a block too.
    filter: Filter<'m>,
    block: Option<Opening>,
    last_site: Option<SiteId>,
    /// The block or message has a selected line, so its lines need not be held.
    is_shown: bool,
    held: Backlog,
    /// Lines of other passes, which are in the block only if its pass goes on after them.
    strays: Backlog,
    /// Those of them that count towards `MAX_STRAY_LINES`.
    stray_lines: usize,
}

struct Opening {
    pass: PassId,
    run: u32,
    ir_function: Option<Arc<str>>,
    running_pass: Option<Arc<str>>,
}

impl Opening {
    fn is_ended_by(&self, line: &Line<'_>) -> bool {
        let differ = |ours: &Option<Arc<str>>, theirs| matches!((ours, theirs), (Some(a), Some(b)) if a != b);
        line.opens_block
            || line.run != self.run
            || differ(&self.ir_function, line.ir_function)
            || differ(&self.running_pass, line.running_pass)
            || tags::FUNCTION_DUMP.is_on(line.body())
    }

    fn is_carried_on_by(&self, pass: PassId, model: &Model) -> bool {
        pass == self.pass
            || model.nested_passes(self.pass).contains(&pass)
            || model.nested_passes(pass).contains(&self.pass)
    }
}

impl<'m> Blocks<'m> {
    /// Outside any block, to begin with.
    pub fn new(model: &'m Model, filter: Filter<'m>) -> Self {
        Blocks {
            model,
            filter,
            block: None,
            last_site: None,
            is_shown: false,
            held: Backlog::default(),
            strays: Backlog::default(),
            stray_lines: 0,
        }
    }

    /// Adds a line to the block or message.
    fn extend(&mut self, line: &Line<'_>, role: Role, next: &mut Next<'_>) -> io::Result<()> {
        self.is_shown |= role == Role::Selected;
        if !self.is_shown {
            return self.held.hold(line, role, next);
        }
        let mut widen = |line: &Line<'_>, role| match role {
            Role::Hidden if !self.filter.excludes(line.pass()) => next(line, Role::Context),
            _ => next(line, role),
        };
        self.held.release(&mut widen)?;
        widen(line, role)
    }

    /// Ends the block or message. Its strays turn out to be messages outside it.
    fn close(&mut self, next: &mut Next<'_>) -> io::Result<()> {
        self.block = None;
        self.is_shown = false;
        self.held.release(next)?;
        self.replay_strays(Self::push, next)
    }

    fn replay_strays(
        &mut self,
        take: fn(&mut Self, &Line<'_>, Role, &mut Next<'_>) -> io::Result<()>,
        next: &mut Next<'_>,
    ) -> io::Result<()> {
        if self.strays.is_empty() {
            return Ok(());
        }
        self.stray_lines = 0;
        mem::take(&mut self.strays).release(&mut |line, role| take(self, line, role, next))
    }
}

impl Stage for Blocks<'_> {
    fn push(&mut self, line: &Line<'_>, role: Role, next: &mut Next<'_>) -> io::Result<()> {
        if let Some(block) = &self.block {
            let is_member = match line.text.trim().is_empty() {
                true => self.strays.is_empty(),
                false => line.pass().is_some_and(|pass| block.is_carried_on_by(pass, self.model)),
            };
            // Strays that overflowed would overtake the lines of the block.
            let is_too_long_to_hold = !is_member && !self.strays.has_room_for(line);
            if block.is_ended_by(line) || self.stray_lines == MAX_STRAY_LINES || is_too_long_to_hold
            {
                self.close(next)?;
            } else if is_member {
                self.replay_strays(Self::extend, next)?;
                return self.extend(line, role, next);
            } else {
                let file = line.origin().map_or("", |origin| self.model.origin(origin).file);
                self.stray_lines += usize::from(!tags::ANALYSIS_FILE.is_on(file.as_bytes()));
                return self.strays.hold(line, role, next);
            }
        }
        if line.begins_message || line.site().is_none() || line.site() != self.last_site {
            self.close(next)?;
        }
        self.last_site = line.site();
        self.block = line.pass().filter(|_| line.opens_block).map(|pass| Opening {
            pass,
            run: line.run,
            ir_function: line.ir_function.cloned(),
            running_pass: line.running_pass.cloned(),
        });
        self.extend(line, role, next)
    }

    fn finish(&mut self, next: &mut Next<'_>) -> io::Result<()> {
        // The second time for the message that the strays began.
        self.close(next)?;
        self.close(next)
    }

    fn hurry(&mut self, next: &mut Next<'_>) -> io::Result<()> {
        self.replay_strays(Self::extend, next)
    }
}
