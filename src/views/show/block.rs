//! `--block`.

use super::widener::{Backlog, Next, Visibility, Widener};
use crate::analysis::AnalysedLine as Line;
use crate::analysis::selection::FilterResults;
use crate::analysis::tags;
use crate::model::{Model, PassId, SiteId};
use bstr::ByteSlice;
use std::{io, mem, sync::Arc};

/// Nothing marks the end of a pass's last block. It has ended if other passes print this many
/// lines in a row. Analyses do not count: a pass may ask for one in the middle of a decision.
const MAX_INTERPOSED_LINES: usize = 64;

/// Widens each selected line to its block or dump or, outside those, to its message.
pub struct Blocks<'m> {
    model: &'m Model,
    block: Option<Opening>,
    last_site: Option<SiteId>,
    /// The header of the dump that the last line was part of.
    dump_header: Option<u64>,
    /// The block or message has a selected line, so its lines need not be held.
    is_shown: bool,
    held: Backlog,
    /// Lines of other passes, which are in the block only if its pass goes on after them.
    interposed: Backlog,
    /// How many interposed lines count towards `MAX_INTERPOSED_LINES`.
    interposed_lines: usize,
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
    pub fn new(model: &'m Model) -> Self {
        Blocks {
            model,
            block: None,
            last_site: None,
            dump_header: None,
            is_shown: false,
            held: Backlog::default(),
            interposed: Backlog::default(),
            interposed_lines: 0,
        }
    }

    fn extend(
        &mut self,
        line: &Line<'_>,
        shown: Visibility,
        next: &mut Next<'_>,
    ) -> io::Result<()> {
        self.is_shown |= shown == Visibility::Selected;
        if !self.is_shown {
            return self.held.hold(line, shown, next);
        }
        // `--exclude-pass` holds inside a block too.
        let mut widen = |line: &Line<'_>, shown| match shown {
            Visibility::Hidden
                if !line.annotations.filters.contains(FilterResults::EXCLUDED_PASS) =>
            {
                next(line, Visibility::Context)
            }
            _ => next(line, shown),
        };
        self.held.release(&mut widen)?;
        widen(line, shown)
    }

    /// Ends the block or message. Its interposed lines turn out to be messages outside it.
    fn close(&mut self, next: &mut Next<'_>) -> io::Result<()> {
        self.block = None;
        self.is_shown = false;
        self.held.release(next)?;
        self.replay_interposed(Self::push, next)
    }

    fn replay_interposed(
        &mut self,
        take: fn(&mut Self, &Line<'_>, Visibility, &mut Next<'_>) -> io::Result<()>,
        next: &mut Next<'_>,
    ) -> io::Result<()> {
        if self.interposed.is_empty() {
            return Ok(());
        }
        self.interposed_lines = 0;
        mem::take(&mut self.interposed).release(&mut |line, shown| take(self, line, shown, next))
    }
}

impl Widener for Blocks<'_> {
    fn push(&mut self, line: &Line<'_>, shown: Visibility, next: &mut Next<'_>) -> io::Result<()> {
        if self.dump_header != line.annotations.dump_header {
            self.finish(next)?;
            self.dump_header = line.annotations.dump_header;
        }
        if self.dump_header.is_some() {
            return self.extend(line, shown, next);
        }
        if let Some(block) = &self.block {
            let is_member = match line.text.trim().is_empty() {
                true => self.interposed.is_empty(),
                false => line.pass().is_some_and(|pass| block.is_carried_on_by(pass, self.model)),
            };
            // Interposed lines that overflowed would overtake the lines of the block.
            let is_too_long_to_hold = !is_member && !self.interposed.has_room_for(line);
            if block.is_ended_by(line)
                || self.interposed_lines == MAX_INTERPOSED_LINES
                || is_too_long_to_hold
            {
                self.close(next)?;
            } else if is_member {
                self.replay_interposed(Self::extend, next)?;
                return self.extend(line, shown, next);
            } else {
                let file = line.origin().map_or("", |origin| self.model.origin(origin).file);
                self.interposed_lines += usize::from(!tags::ANALYSIS_FILE.is_on(file.as_bytes()));
                return self.interposed.hold(line, shown, next);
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
        self.extend(line, shown, next)
    }

    fn finish(&mut self, next: &mut Next<'_>) -> io::Result<()> {
        // The second time for the message that the interposed began.
        self.close(next)?;
        self.close(next)
    }

    fn hurry(&mut self, next: &mut Next<'_>) -> io::Result<()> {
        self.replay_interposed(Self::extend, next)
    }
}
