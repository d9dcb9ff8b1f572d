//! Finds the line that `run --stop-at` is to stop at.
//!
//! A breakpoint on each write would take minutes. So the compiler runs freely, the hook asks after
//! each line whether to go on, and the debugger attaches to whichever process wrote the line.

use super::packets::{Piece, addresses};
use super::recording::UNHOOKED;
use super::symbols::Symbolizer;
use super::wire;
use crate::analysis::stacks::roles::FrameRole;
use bstr::ByteSlice;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::io::{PipeWriter, Write};

/// How many lines before the chosen one are shown.
const CONTEXT_LINES: usize = 4;

/// The line to stop at.
pub enum Stop {
    At(u64),
    /// The first line that matches the pattern.
    On(regex::bytes::Regex),
}

/// Reads the log up to the line.
pub struct Search {
    stop: Stop,
    answers: PipeWriter,
    /// The line that each thread is writing, by its program and its id.
    unfinished: FxHashMap<(u64, u64), Vec<u8>>,
    pub lines: u64,
    last_lines: VecDeque<Vec<u8>>,
    is_found: bool,
    /// A thread has been told to stop.
    has_answered: bool,
    symbolizer: Symbolizer,
    /// Where the thread returns to the function that printed the line.
    return_address: u64,
    /// The id of the process that has stopped, and its `return_address`.
    pub stopped: Option<(u64, u64)>,
}

impl Search {
    pub fn new(stop: Stop, answers: PipeWriter) -> Search {
        Search {
            stop,
            answers,
            unfinished: FxHashMap::default(),
            lines: 0,
            last_lines: VecDeque::new(),
            is_found: false,
            has_answered: false,
            symbolizer: Symbolizer::default(),
            return_address: 0,
            stopped: None,
        }
    }

    pub fn take(&mut self, piece: Piece<'_>) {
        let (header, body) = match piece {
            Piece::Packet(header, body) => (header, body),
            // No question follows, so the stop comes at the next line.
            Piece::Text(_, text) => return self.write((0, 0), text),
        };
        match header.kind {
            wire::TEXT | wire::OTHER_TEXT => self.write((header.program, header.thread), body),
            wire::QUESTION => {
                let stops = self.is_found && !std::mem::replace(&mut self.has_answered, true);
                let answer = if stops { std::process::id() } else { 0 };
                // This process holds the other end too, and the pipe has room.
                let _ = self.answers.write_all(&answer.to_ne_bytes());
            }
            wire::MODULE => self.symbolizer.map(header.program, body),
            wire::STACK => {
                let is_speaker = |&address: &u64| {
                    let stack = self.symbolizer.stack(header.program, std::iter::once(address));
                    stack.is_some_and(|stack| {
                        stack.frames().any(|frame| !FrameRole::Printer.is_of(frame))
                    })
                };
                self.return_address = addresses(body).find(is_speaker).unwrap_or_default();
            }
            wire::STOPPED => self.stopped = addresses(body).next().zip(Some(self.return_address)),
            _ => {}
        }
    }

    /// The chosen line and those before it, or else the log's last, each with its number.
    pub fn context(&self) -> impl Iterator<Item = String> {
        let numbers = self.lines + 1 - self.last_lines.len() as u64..;
        let numbered = self.last_lines.iter().zip(numbers);
        numbered.map(|(line, number)| format!("{number:>7}  {}", line.trim_end().as_bstr()))
    }

    /// Fails if the line has gone by, and the hook could not stop there.
    pub fn check_not_missed(&self) -> anyhow::Result<()> {
        anyhow::ensure!(!self.is_found, "cannot stop at line {}: {UNHOOKED}", self.lines);
        Ok(())
    }

    fn write(&mut self, writer: (u64, u64), text: &[u8]) {
        let line = self.unfinished.entry(writer).or_default();
        for piece in text.lines_with_terminator() {
            line.extend_from_slice(piece);
            let Some(whole) = line.strip_suffix(b"\n").filter(|_| !self.is_found) else { continue };
            self.lines += 1;
            self.is_found = match &self.stop {
                Stop::At(number) => self.lines == *number,
                Stop::On(pattern) => pattern.is_match(whole),
            };
            if self.last_lines.len() > CONTEXT_LINES {
                self.last_lines.pop_front();
            }
            self.last_lines.push_back(std::mem::take(line));
        }
    }
}
