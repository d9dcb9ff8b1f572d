//! The stack of a line: under it as text, or as a field of its record.

use super::margin::NUMBER_WIDTH;
use crate::decode::Line;
use crate::input::Stack;
use crate::render::push_safe;
use serde::Serialize;

/// A frame in JSON.
#[derive(Serialize)]
pub struct Caller<'a> {
    pub function: &'a str,
    pub file: Option<&'a str>,
    pub line: Option<u32>,
}

/// Innermost first.
pub fn callers_in(stack: &Stack) -> Vec<Caller<'_>> {
    let callers = stack.frames().map(|frame| {
        let (file, line) = frame.place.as_ref().map(|(file, line)| (&**file, *line)).unzip();
        Caller { function: &frame.function, file, line }
    });
    callers.collect()
}

/// Writes of each stack what the last one did not have.
#[derive(Default)]
pub struct Callers {
    last: Option<&'static Stack>,
    pub has_seen_a_stack: bool,
}

impl Callers {
    /// Takes a line that is shown, and adds its callers to its `row` if that is given.
    pub fn take(&mut self, line: &Line<'_>, row: Option<&mut Vec<u8>>) {
        self.has_seen_a_stack |= line.stacks.printed.is_some();
        let is_blank = line.text.trim_ascii().is_empty();
        if let Some((stack, row)) = line.stacks.printed.filter(|_| !is_blank).zip(row) {
            self.push_rows(row, stack);
        }
    }

    /// Each row comes after a line end.
    fn push_rows(&mut self, out: &mut Vec<u8>, stack: &'static Stack) {
        let last = self.last.replace(stack);
        let is_repeated = |call: &Stack| {
            let same_depth =
                last.and_then(|last| last.outwards().find(|old| old.depth == call.depth));
            same_depth.is_some_and(|old| old.id() == call.id())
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
