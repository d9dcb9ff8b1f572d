//! The last lines that passes printed.

use super::cycle::{self, Lead};
use crate::decode::Line;
use crate::model::{OriginId, PassId};
use std::sync::Arc;

/// Between this many lines and twice as many are kept.
const KEPT_LINES: usize = 8192;
/// The rest of a line is not.
const KEPT_BYTES_A_LINE: usize = 200;

/// A line that has visible text and a pass.
#[derive(Debug, Clone, Copy)]
pub struct Step {
    pub number: u64,
    pub pass: PassId,
    pub origin: Option<OriginId>,
    pub begins_message: bool,
    pub certain: bool,
    start: u32,
    length: u16,
}

/// A window on the end of the log.
#[derive(Default)]
pub struct Recent {
    steps: Vec<Step>,
    text: Vec<u8>,
    /// The last one that was known in this run, and its last line.
    ir_function: Option<Arc<str>>,
    ir_function_end: u64,
    /// The first line since which there has been no other run and no other IR function.
    scope_start: u64,
    run: u32,
    lead: Option<Lead>,
}

impl Recent {
    /// Takes the next line.
    #[inline]
    pub fn push(&mut self, line: &Line<'_>) {
        let Some(pass) = line.pass().filter(|_| !line.text.is_empty()) else {
            return;
        };
        // The longer a cycle goes on without naming its function, the less sure the decoder is of it.
        let is_elsewhere =
            line.ir_function.is_some() && line.ir_function != self.ir_function.as_ref();
        if line.run != self.run || is_elsewhere {
            (self.run, self.ir_function) = (line.run, line.ir_function.cloned());
            self.scope_start = line.number;
        }
        if line.ir_function.is_some() {
            self.ir_function_end = line.number;
        }
        if self.steps.len() == 2 * KEPT_LINES {
            self.forget_older_half();
        }
        let text = &line.text[..line.text.len().min(KEPT_BYTES_A_LINE)];
        self.steps.push(Step {
            number: line.number,
            pass,
            origin: line.origin(),
            begins_message: line.begins_message,
            certain: line.certain,
            start: self.text.len() as u32,
            length: text.len() as u16,
        });
        self.text.extend_from_slice(text);
    }

    /// Oldest first.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// Those of the last run and IR function.
    pub fn steps_in_scope(&self) -> &[Step] {
        &self.steps[self.steps.partition_point(|step| step.number < self.scope_start)..]
    }

    /// The start of a step's text.
    pub fn text(&self, step: &Step) -> &[u8] {
        &self.text[step.start as usize..][..usize::from(step.length)]
    }

    /// The last IR function, if any step from `line` on is known to be in it.
    pub fn ir_function_since(&self, line: u64) -> Option<&str> {
        self.ir_function.as_deref().filter(|_| self.ir_function_end >= line)
    }

    /// The part of a cycle that came before `steps`.
    pub fn lead(&self) -> Option<Lead> {
        self.lead
    }

    #[cold]
    fn forget_older_half(&mut self) {
        self.lead = cycle::lead(self, KEPT_LINES);
        self.steps.drain(..KEPT_LINES);
        let start = self.steps[0].start;
        self.text.drain(..start as usize);
        self.steps.iter_mut().for_each(|step| step.start -= start);
    }
}
