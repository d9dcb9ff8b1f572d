//! The stack of a line, as text under it.

use super::margin::NUMBER_WIDTH;
use crate::analysis::AnalysedLine;
use crate::input::Stack;
use crate::text::push_safe;
use std::sync::Arc;

/// Writes of each stack what the last one did not have.
#[derive(Default)]
pub struct Callers {
    last: Option<Arc<Stack>>,
    pub has_seen_a_stack: bool,
}

impl Callers {
    /// Takes a line that is shown, and adds its callers to its `row` if that is given.
    pub fn take(&mut self, line: &AnalysedLine<'_>, row: Option<&mut Vec<u8>>) {
        self.has_seen_a_stack |= line.stack().is_some();
        let is_blank = line.text.trim_ascii().is_empty();
        if let Some((stack, row)) = line.stack().filter(|_| !is_blank).zip(row) {
            self.push_rows(row, stack);
        }
    }

    /// Each row comes after a line end.
    fn push_rows(&mut self, out: &mut Vec<u8>, stack: &Arc<Stack>) {
        let last = self.last.replace(stack.clone());
        let is_repeated = |call: &Stack| {
            let same_depth =
                last.as_ref().and_then(|last| last.outwards().find(|old| old.depth == call.depth));
            same_depth.is_some_and(|old| old.id == call.id)
        };
        for call in stack.outwards() {
            let position = call.frame.position().map(|position| format!("  {position}"));
            let row = format!(
                "{:NUMBER_WIDTH$}   in {}{}",
                "",
                call.frame.function,
                position.unwrap_or_default()
            );
            out.push(b'\n');
            push_safe(out, row.as_bytes());
            if is_repeated(call) && call.caller.is_some() {
                return out.extend_from_slice(b", called as above");
            }
        }
    }
}
