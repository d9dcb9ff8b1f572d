//! The last lines that passes printed.

use crate::analysis::history::{History, Kept};
use crate::decode::{Line, is_same_name};
use crate::model::{OriginId, PassId};
use std::sync::Arc;

/// Between this many lines and twice as many are kept: more than two of the longest rounds.
pub const KEPT_LINES: usize = 44 << 10;
/// No cycle reaches into the function before, and a crash quotes only a few lines.
const KEPT_OUT_OF_SCOPE: usize = 256;
/// The rest of a line is not. The first line of a message may hold a long rule's name.
const KEPT_BYTES_A_LINE: usize = 200;
const KEPT_BYTES_A_FIRST_LINE: usize = 1000;

/// A line that has visible text and a pass.
pub type RecentLine = Kept<Printed>;

#[derive(Debug, Clone, Copy)]
pub struct Printed {
    pub number: u64,
    pub pass: PassId,
    pub origin: Option<OriginId>,
    pub begins_message: bool,
    pub certain: bool,
    stated_length: u8,
}

/// The steps of a cycle that have left the window.
#[derive(Debug, Clone, Copy)]
pub struct ForgottenRounds {
    pub first_line: u64,
    pub steps: usize,
}

/// A window on the end of the log.
#[derive(Default)]
pub struct Recent {
    history: History<Printed>,
    /// The last one that was known in this run, and its last line.
    ir_function: Option<Arc<str>>,
    ir_function_end: u64,
    /// The first line since which there has been no other run and no other IR function.
    scope_start: u64,
    run: u32,
    has_forgotten: bool,
    /// The part of a cycle that came before `steps`.
    pub forgotten_rounds: Option<ForgottenRounds>,
}

impl Recent {
    #[inline]
    pub fn push(&mut self, line: &Line<'_>) {
        let Some(pass) = line.pass().filter(|_| !line.text.is_empty()) else {
            return;
        };
        // The longer a cycle goes on without naming its function, the less sure the decoder is of it.
        let is_elsewhere = line.ir_function.is_some()
            && !is_same_name(line.ir_function, self.ir_function.as_ref());
        if line.run != self.run || is_elsewhere {
            (self.run, self.ir_function) = (line.run, line.ir_function.cloned());
            self.scope_start = line.number;
            self.history.forget(self.steps().len().saturating_sub(KEPT_OUT_OF_SCOPE));
        }
        if line.ir_function.is_some() {
            self.ir_function_end = line.number;
        }
        let (Line { number, begins_message, certain, text, .. }, origin) = (*line, line.origin());
        let most = if begins_message { KEPT_BYTES_A_FIRST_LINE } else { KEPT_BYTES_A_LINE };
        let stated_length = line.stated_length.min(KEPT_BYTES_A_LINE as u32) as u8;
        let printed = Printed { number, pass, origin, begins_message, certain, stated_length };
        self.history.push(printed, &[&text[..text.len().min(most)]]);
    }

    /// The kept lines, oldest first.
    pub fn steps(&self) -> &[RecentLine] {
        self.history.lines()
    }

    /// The kept lines of the last run and IR function.
    pub fn steps_in_scope(&self) -> &[RecentLine] {
        &self.steps()[self.steps().partition_point(|step| step.number < self.scope_start)..]
    }

    /// The start of a step's text.
    pub fn text(&self, step: &RecentLine) -> &[u8] {
        self.history.text(step)
    }

    /// The start of the text, less the prefix that states who printed it.
    pub fn body(&self, step: &RecentLine) -> &[u8] {
        &self.text(step)[step.stated_length.into()..]
    }

    /// Whether `step` is the oldest that is kept, and older ones were forgotten.
    pub fn is_edge(&self, step: &RecentLine) -> bool {
        self.has_forgotten && step.number == self.steps()[0].number
    }

    /// The last IR function, if any step from `line` on is known to be in it.
    pub fn ir_function_since(&self, line: u64) -> Option<&str> {
        self.ir_function.as_deref().filter(|_| self.ir_function_end >= line)
    }

    pub fn is_full(&self) -> bool {
        self.steps().len() == 2 * KEPT_LINES
    }

    pub fn forget_older_half(&mut self) {
        self.history.forget(KEPT_LINES);
        self.has_forgotten = true;
    }
}
