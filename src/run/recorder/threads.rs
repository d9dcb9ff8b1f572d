//! Takes apart what threads wrote into one another.
//!
//! A worker's lines, from its waking to its next wait, form a task. Tasks come out whole, in the
//! order in which they began, so only what ran at the same time changes places. A line of a main
//! thread comes after all that were finished before it. Without workers, nothing changes.

use crate::input::{LineStacks, MAX_LINE_BYTES, Stack};
use bstr::ByteSlice;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::mem::take;
use std::sync::Arc;

/// Past this size, the tasks that wait for their turn come out as far as they have got.
const MAX_HELD_BYTES: usize = 16 << 20;

/// The thread that wrote some text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Writer {
    Worker {
        program: u64,
        thread: u64,
    },
    /// The first thread of any process, and whoever writes past the hook.
    Main,
}

/// Whole lines, with an item of `stacks` for each.
#[derive(Default)]
pub struct Lines {
    pub text: Vec<u8>,
    pub stacks: Vec<LineStacks>,
}

impl Lines {
    fn take_from(&mut self, other: &mut Lines) {
        self.text.append(&mut other.text);
        self.stacks.append(&mut other.stacks);
    }
}

/// The line that a thread is writing.
#[derive(Default)]
struct Unfinished {
    text: Vec<u8>,
    stacks: LineStacks,
}

struct Task {
    /// The thread that runs the task, until the task is over.
    worker: Option<Writer>,
    lines: Lines,
}

/// Puts the writes of all threads in an order that can be read.
#[derive(Default)]
pub struct Untangler {
    /// The result so far, for the caller to take.
    pub ready: Lines,
    unfinished: FxHashMap<Writer, Unfinished>,
    tasks: VecDeque<Task>,
    held_bytes: usize,
}

impl Untangler {
    /// Takes `text`, and gives `stack` to each line that begins in it.
    pub fn write(&mut self, writer: Writer, text: &[u8], stack: Option<&Arc<Stack>>) {
        for piece in text.lines_with_terminator() {
            let line = self.unfinished.entry(writer).or_default();
            if line.text.is_empty() {
                line.stacks.printed = stack.cloned();
            }
            line.text.extend_from_slice(piece);
            // The decoder refuses a longer line, once it gets it.
            if piece.ends_with(b"\n") || line.text.len() > MAX_LINE_BYTES {
                self.finish_line(writer);
            }
        }
    }

    /// Notes that the thread has created an instruction.
    pub fn note_creation(&mut self, writer: Writer, stack: &Arc<Stack>) {
        self.unfinished.entry(writer).or_default().stacks.created = Some(stack.clone());
    }

    /// Ends the task of a thread that now waits for other work.
    pub fn end_task(&mut self, writer: Writer) {
        if let Some(task) = self.tasks.iter_mut().rfind(|task| task.worker == Some(writer)) {
            task.worker = None;
            self.release_first_tasks();
        }
    }

    /// What the thread left of a line is for the main thread to finish, as in a plain log.
    pub fn end_thread(&mut self, writer: Writer) {
        self.end_task(writer);
        if let Some(line) = self.unfinished.remove(&writer) {
            self.write(Writer::Main, &line.text, line.stacks.printed.as_ref());
        }
    }

    /// Ends the log, and releases every line that is still held.
    pub fn finish(&mut self) {
        let mut writers: Vec<_> = self.unfinished.keys().copied().collect();
        writers.sort();
        writers.into_iter().for_each(|writer| self.end_thread(writer));
        self.release_all_tasks();
        if self.unfinished.get(&Writer::Main).is_some_and(|line| !line.text.is_empty()) {
            self.finish_line(Writer::Main);
        }
    }

    fn finish_line(&mut self, writer: Writer) {
        if writer == Writer::Main || self.held_bytes > MAX_HELD_BYTES {
            self.release_all_tasks();
        }
        let line = self.unfinished.entry(writer).or_default();
        let lines = if writer == Writer::Main {
            &mut self.ready
        } else {
            let own = self.tasks.iter().rposition(|task| task.worker == Some(writer));
            let index = own.unwrap_or_else(|| {
                self.tasks.push_back(Task { worker: Some(writer), lines: Lines::default() });
                self.tasks.len() - 1
            });
            self.held_bytes += line.text.len();
            &mut self.tasks[index].lines
        };
        lines.text.append(&mut line.text);
        lines.stacks.push(take(&mut line.stacks));
        self.release_first_tasks();
    }

    /// Releases the first tasks if they are over, and the lines so far of the next.
    fn release_first_tasks(&mut self) {
        while let Some(task) = self.tasks.front_mut() {
            self.held_bytes -= task.lines.text.len();
            self.ready.take_from(&mut task.lines);
            if task.worker.is_some() {
                break;
            }
            self.tasks.pop_front();
        }
    }

    fn release_all_tasks(&mut self) {
        self.tasks.iter_mut().for_each(|task| task.worker = None);
        self.release_first_tasks();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each step is a thread's number, 0 for the main one, and its text, `wait` or `exit`.
    fn check(steps: &[(u64, &str)], expected: &str) {
        let mut untangler = Untangler::default();
        for &(thread, step) in steps {
            let writer =
                if thread == 0 { Writer::Main } else { Writer::Worker { program: 1, thread } };
            match step {
                "wait" => untangler.end_task(writer),
                "exit" => untangler.end_thread(writer),
                text => untangler.write(writer, text.as_bytes(), None),
            }
        }
        untangler.finish();
        assert_eq!(untangler.ready.text.as_bstr(), expected);
        assert_eq!(untangler.ready.stacks.len(), expected.lines().count());
    }

    #[test]
    fn tasks_that_ran_at_once_come_out_one_after_the_other() {
        let steps = [(1, "a"), (2, "b"), (1, "1\n"), (2, "1\nb2\n"), (1, "a2\n"), (0, "end\n")];
        check(&steps, "a1\na2\nb1\nb2\nend\n");
    }

    #[test]
    fn tasks_that_ran_in_turn_keep_their_order() {
        check(&[(1, "a\n"), (1, "wait"), (2, "b\n"), (2, "wait"), (1, "c\n")], "a\nb\nc\n");
        check(&[(1, "a\n"), (0, "b\n"), (1, "c\n")], "a\nb\nc\n");
    }

    #[test]
    fn an_unfinished_line_is_kept_as_it_is() {
        check(&[(1, "a"), (1, "exit"), (0, "b\nc")], "ab\nc");
        check(&[(1, "a\nb"), (2, "c\n")], "a\nc\nb");
    }
}
