//! Picks the compiler's own errors out of a log.

use crate::analysis::tags::{self, FATAL, OTHER_BUSINESS, STACK_DUMP, STACK_ENTRY};
use crate::decode::{Line, PrintedBy};
use crate::model::TextKind;
use bstr::ByteSlice;
use std::mem;

/// Further errors are only counted, once those of a log take this much.
const MAX_KEPT_BYTES: usize = 1 << 20;
/// A longer error is cut, with a line that says so.
const MAX_ERROR_BYTES: usize = 256 << 10;
/// The verifier explains before it fails. At least this much of that is kept.
const MAX_PREAMBLE_BYTES: usize = 4096;
const CUT: &str = "[cut here; `passtrace show` has the rest]";

#[cfg(feature = "cli")]
pub fn is_error(text: &[u8]) -> bool {
    Failure::of(text).is_some()
}

/// What a line that begins an error says.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Failure {
    Fatal,
    /// The compiler may go on.
    Diagnostic,
    /// A shell, make or a debugger saw the compiler die.
    Signal,
}

impl Failure {
    fn of(text: &[u8]) -> Option<Failure> {
        if !tags::MAY_FAIL.is_on(text) {
            return None;
        }
        let is_from_tool = || tags::FROM_TOOL.is_on(text) && !tags::HARMLESS.is_on(text);
        if FATAL.is_on(text) {
            Some(Failure::Fatal)
        } else if tags::DIAGNOSTIC.is_on(text) || is_from_tool() {
            Some(Failure::Diagnostic)
        } else {
            tags::SIGNAL.is_on(text).then_some(Failure::Signal)
        }
    }
}

#[derive(Debug, Default)]
pub struct CompilerError {
    pub line: u64,
    /// The error's lines. A bare stack dump has none.
    pub text: Vec<String>,
    /// The numbered entries of its stack dump, such as `Running pass`.
    pub stack: Vec<String>,
    /// Its first line begins with a message that the compiler did not finish.
    pub is_glued: bool,
    is_fatal: bool,
    in_stack_dump: bool,
    /// The next line will be the error's reason.
    awaits_reason: bool,
    bytes: usize,
}

impl CompilerError {
    pub fn ir_function(&self) -> Option<&str> {
        let mut lines = self.stack.iter().rev().chain(&self.text);
        lines.find_map(|line| tags::FAILED_FUNCTION.part(line.as_bytes())?.to_str().ok())
    }

    fn push(&mut self, text: &[u8]) {
        self.in_stack_dump |= STACK_DUMP.is_on(text);
        self.awaits_reason = tags::PRECEDES_REASON.is_on(text);
        let lines = match self.in_stack_dump {
            false => &mut self.text,
            true if STACK_ENTRY.is_on(text) => &mut self.stack,
            true => return,
        };
        // A stack dump has room of its own, so that a long error does not crowd it out.
        let limit = MAX_ERROR_BYTES * (1 + usize::from(self.in_stack_dump));
        let Some(room) = limit.checked_sub(self.bytes) else {
            return;
        };
        let kept = &text[..text.len().min(room)];
        lines.push(String::from_utf8_lossy(kept).into_owned());
        self.bytes += kept.len() + size_of::<String>();
        if self.bytes > limit {
            lines.push(CUT.to_owned());
        }
    }

    fn is_continued_by(&self, line: &Line<'_>, failure: Option<Failure>) -> bool {
        // An error quotes DAGs and instructions, which look like a pass's own.
        let is_debug_output =
            line.pass().is_some() && line.begins_message && (line.certain || !self.is_fatal);
        match failure {
            _ if line.is_binary() || line.stated_length > 0 => false,
            _ if self.awaits_reason => true,
            Some(Failure::Signal) => true,
            Some(Failure::Diagnostic) => STACK_ENTRY.is_on(line.text),
            Some(Failure::Fatal) if self.in_stack_dump => STACK_DUMP.is_on(line.text),
            Some(Failure::Fatal) => !is_debug_output || STACK_DUMP.is_on(line.text),
            // The source that a diagnostic quotes may read like anything.
            None if self.text.len() == 1 && line.text.starts_with(b" ") => true,
            None if is_debug_output => tags::ERROR_DETAIL.is_on(line.text),
            // A dump that an option asked for is no part of the error before it.
            None if line.certain && line.printed_by == PrintedBy::NoPass(TextKind::Dump) => {
                self.is_fatal && !OTHER_BUSINESS.is_on(line.text)
            }
            None => !OTHER_BUSINESS.is_on(line.text),
        }
    }
}

#[derive(Debug, Default)]
pub struct Found {
    /// A fatal error after which no pass printed.
    pub crash: Option<CompilerError>,
    pub others: Vec<CompilerError>,
    /// The first line and the number of the errors that there was no room for.
    pub omitted: Option<(u64, u64)>,
}

#[derive(Debug, Default)]
pub struct Errors {
    open: Option<CompilerError>,
    found: Found,
    kept_bytes: usize,
    /// The lines just before that are not certain to be a pass's, each with its line end.
    preamble: Vec<u8>,
    /// Nothing accounts for the last line of the preamble.
    follows_unknown: bool,
    /// The last line, if it was taken for a pass's.
    last: Last,
}

#[derive(Debug, Default)]
struct Last {
    number: u64,
    text: Vec<u8>,
    states_pass: bool,
}

impl Errors {
    /// Takes the next line, and says whether it is part of an error.
    #[inline]
    pub fn observe(&mut self, line: &Line<'_>) -> bool {
        if line.pass().is_none()
            || !line.certain
            || self.open.is_some()
            || self.found.crash.is_some()
        {
            return self.examine(line);
        }
        self.pass_by(line);
        false
    }

    pub fn finish(mut self) -> Found {
        self.reconsider_last();
        self.close();
        self.found
    }

    #[inline]
    fn pass_by(&mut self, line: &Line<'_>) {
        self.preamble.clear();
        (self.last.number, self.last.states_pass) = (line.number, line.stated_length > 0);
        self.last.text.clear();
        self.last.text.extend_from_slice(&line.text[..line.text.len().min(MAX_PREAMBLE_BYTES)]);
    }

    fn examine(&mut self, line: &Line<'_>) -> bool {
        let failure = Failure::of(line.text).filter(|_| !line.is_binary());
        let failure = failure.filter(|&it| it == Failure::Fatal || line.stated_length == 0);
        let follows_unknown =
            mem::replace(&mut self.follows_unknown, line.printed_by == PrintedBy::Unknown);
        // A runtime that the rules do not know may have given its reason before the stack dump.
        let follows_reason = failure == Some(Failure::Fatal)
            && (tags::FOLLOWS_REASON.is_on(line.text)
                || (follows_unknown && !self.preamble.is_empty() && STACK_DUMP.is_on(line.text)));
        if follows_reason {
            let before = self.preamble.lines().next_back().unwrap_or(&self.last.text);
            self.preamble = [before, b"\n"].concat();
        }
        self.reconsider_last();
        if let Some(open) = &mut self.open {
            if open.is_continued_by(line, failure) {
                open.is_fatal |= matches!(failure, Some(Failure::Fatal | Failure::Signal));
                open.push(line.text);
                return true;
            }
            self.close();
        }
        match failure {
            Some(Failure::Signal) if self.found.crash.is_some() => return true,
            Some(failure) => {
                if !follows_reason && !tags::FOLLOWS_REASONS.is_on(line.text) {
                    self.preamble.clear();
                }
                self.begin(line.number, line.text, failure);
                return true;
            }
            None if line.is_binary() => return false,
            None => {}
        }
        if line.pass().is_some() && line.certain {
            if line.begins_message {
                self.demote_crash();
            }
            self.pass_by(line);
        } else if OTHER_BUSINESS.is_on(line.text) {
            self.preamble.clear();
        } else {
            self.extend_preamble(line.text);
        }
        false
    }

    fn extend_preamble(&mut self, text: &[u8]) {
        self.preamble.extend(text.iter().take(MAX_PREAMBLE_BYTES).chain(b"\n"));
        if self.preamble.len() > 4 * MAX_PREAMBLE_BYTES {
            let older = &self.preamble[..self.preamble.len() - MAX_PREAMBLE_BYTES];
            let end = older.rfind_byte(b'\n').map_or(0, |at| at + 1);
            self.preamble.drain(..end);
        }
    }

    /// A compiler that dies in the middle of a message writes its error on that message's line, and
    /// an error may pass for a message. What follows it, or the log's end, gives it away.
    fn reconsider_last(&mut self) {
        let failure = Some(&self.last.text)
            .filter(|text| !text.is_empty())
            .and_then(|text| Failure::of(text));
        if let Some(failure) =
            failure.filter(|&it| it != Failure::Diagnostic || !self.last.states_pass)
        {
            let Last { number, text, .. } = mem::take(&mut self.last);
            self.preamble.clear();
            self.begin(number, &text, failure).is_glued = true;
        }
        self.last.text.clear();
    }

    /// Opens an error, which begins with what is left of the preamble.
    fn begin(&mut self, line: u64, text: &[u8], failure: Failure) -> &mut CompilerError {
        let is_fatal = failure != Failure::Diagnostic;
        let mut error = CompilerError { line, is_fatal, ..CompilerError::default() };
        for text in self.preamble.lines().skip_while(|text| text.is_empty()) {
            error.line -= 1;
            error.push(text);
        }
        self.preamble.clear();
        error.push(text);
        self.open.insert(error)
    }

    fn close(&mut self) {
        let Some(mut error) = self.open.take() else {
            return;
        };
        while error.text.pop_if(|line| line.trim().is_empty()).is_some() {}
        if error.is_fatal {
            self.demote_crash();
            self.found.crash = Some(error);
        } else {
            self.keep(error);
        }
    }

    /// The log goes on, so it does not end in the crash that it had.
    fn demote_crash(&mut self) {
        if let Some(error) = self.found.crash.take() {
            self.keep(error);
        }
    }

    fn keep(&mut self, error: CompilerError) {
        if self.kept_bytes < MAX_KEPT_BYTES {
            self.kept_bytes += error.bytes + size_of::<CompilerError>();
            let others = &mut self.found.others;
            others.insert(others.partition_point(|other| other.line < error.line), error);
        } else {
            self.found.omitted.get_or_insert((error.line, 0)).1 += 1;
        }
    }
}
