//! Sifts the text that the hook has not seen LLVM write.
//!
//! As a rule all of it is the program's own. But it may hold a log: that of a static compiler, one
//! that `tee` or `docker` hands on, or any where there is no hook. Once it proves to, only the
//! wording of a line can tell whose it is.

use super::Setting;
use super::diagnostics::Diagnostics;
use crate::analysis::tags;
use crate::decode::{Decoder, Line, PrintedBy};
use crate::model::TextKind;
use bstr::ByteSlice;
use rustc_hash::FxHashSet;
use std::time::{Duration, Instant};

/// An unfinished line that is this old is a prompt, and no message between two `<<`.
const PROMPT_WAIT: Duration = Duration::from_millis(30);
/// Text that may begin a log waits this long for proof. So does a log's last line, for the next.
const LOG_WAIT: Duration = Duration::from_millis(250);
/// A program's own text may read like one or two of LLVM's messages, but not like so many.
const PROVING_MESSAGES: usize = 4;
/// Only this much of the text is decoded to see whether it is a log.
const SAMPLE_BYTES: usize = 32 << 10;

pub struct Unhooked {
    setting: Setting,
    /// The text that has been neither shown nor ruled out.
    held: Vec<u8>,
    /// When the oldest of it came or, in a log, the newest.
    since: Instant,
    has_news: bool,
    state: State,
}

enum State {
    Own {
        is_suspect: bool,
    },
    /// A compiler has nothing of its own to say but diagnostics.
    CompilerLog(Diagnostics),
    ScriptLog {
        decoder: Box<Decoder<'static>>,
        is_flushed: bool,
    },
}

impl Unhooked {
    pub fn new(setting: Setting) -> Unhooked {
        Unhooked {
            setting,
            held: Vec::new(),
            since: Instant::now(),
            has_news: false,
            state: State::Own { is_suspect: false },
        }
    }

    pub fn is_log(&self) -> bool {
        !matches!(self.state, State::Own { .. })
    }

    pub fn take(&mut self, text: &[u8]) {
        if self.held.is_empty() || self.is_log() {
            self.since = Instant::now();
        }
        self.held.extend_from_slice(text);
        self.has_news = true;
    }

    /// Adds to `ready` what is known by now to be the user's.
    pub fn sift(&mut self, is_end: bool, ready: &mut Vec<u8>) {
        let (has_news, age) = (std::mem::take(&mut self.has_news), self.since.elapsed());
        if has_news && !self.is_log() {
            self.state = self.judge();
        }
        let has_waited = |wait| is_end || age > wait;
        let whole = self.held.rfind_byte(b'\n').map_or(0, |end| end + 1);
        let done = match &mut self.state {
            State::Own { is_suspect } => {
                let done = match is_suspect {
                    true if !has_waited(LOG_WAIT) => 0,
                    false if !has_waited(PROMPT_WAIT) => whole,
                    _ => self.held.len(),
                };
                ready.extend_from_slice(&self.held[..done]);
                done
            }
            State::CompilerLog(diagnostics) => {
                diagnostics.take(&self.held, ready);
                if is_end {
                    diagnostics.finish(ready);
                }
                self.held.len()
            }
            State::ScriptLog { decoder, is_flushed } => {
                let is_due = is_end || !has_news && !*is_flushed && has_waited(LOG_WAIT);
                *is_flushed = is_due || *is_flushed && !has_news;
                let done = if is_due || self.held.len() > whole + SAMPLE_BYTES {
                    self.held.len()
                } else {
                    whole
                };
                sift_log(decoder, &self.held[..done], is_due, ready);
                done
            }
        };
        self.held.drain(..done);
    }

    /// What the held text shows the whole to be.
    fn judge(&self) -> State {
        let sample = &self.held[..self.held.len().min(SAMPLE_BYTES)];
        let (mut messages, mut has_command) = (FxHashSet::default(), false);
        let mut count = |line: &Line<'_>| {
            has_command |= tags::DEBUG_COMMAND.is_on(line.text);
            if line.certain && line.begins_message && line.pass().is_some() {
                messages.extend(line.site());
            }
            Ok(())
        };
        let mut decoder = Decoder::new(self.setting.model, None);
        let findings = decoder.feed(sample, &mut count).and_then(|()| decoder.finish(&mut count));
        let recognised = findings.map_or(0, |findings| findings.recognised_lines) as usize;
        if !has_command && messages.len().min(recognised) < PROVING_MESSAGES {
            State::Own { is_suspect: recognised > 0 || tags::COMMAND.is_on(sample) }
        } else if self.setting.is_script {
            State::ScriptLog {
                decoder: Box::new(Decoder::new(self.setting.model, None)),
                is_flushed: true,
            }
        } else {
            State::CompilerLog(Diagnostics::new(self.setting))
        }
    }
}

/// Adds to `ready` the lines that no pass accounts for. The last of `text` may be unfinished.
fn sift_log(decoder: &mut Decoder<'_>, text: &[u8], flushes: bool, ready: &mut Vec<u8>) {
    let mut keep = |line: &Line<'_>| {
        if let PrintedBy::Unknown | PrintedBy::NoPass(TextKind::Diagnostic | TextKind::Foreign) =
            line.printed_by
        {
            ready.extend_from_slice(line.raw);
        }
        Ok(())
    };
    let prompt = text.lines_with_terminator().next_back().filter(|line| !line.ends_with(b"\n"));
    let ending: &[u8] = if prompt.is_some() { b"\n" } else { b"" };
    // No line is past the decoder's limit, and `keep` does not fail.
    let _ = decoder.feed(text, &mut keep).and_then(|()| decoder.feed(ending, &mut keep));
    if flushes {
        let _ = decoder.flush(&mut keep);
    }
    if prompt
        .is_some_and(|prompt| ready.strip_suffix(ending).is_some_and(|it| it.ends_with(prompt)))
    {
        ready.pop();
    }
}
