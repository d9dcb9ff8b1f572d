//! Picks a compiler's warnings and errors out of its log, with no wait for the decoder.

use super::Setting;
use crate::analysis::alarm::is_error;
use crate::analysis::tags;
use bstr::ByteSlice;

/// A longer line is a dump, and is cut to this.
const MAX_LINE_BYTES: usize = 64 << 10;

pub struct Diagnostics {
    setting: Setting,
    unfinished: Vec<u8>,
    /// The last line that was shown may have more to follow.
    is_open: bool,
    /// Lines that belong to a diagnostic only if the right one follows: `In file included from`
    /// before a warning, or quoted source before its caret.
    held: Vec<u8>,
}

impl Diagnostics {
    pub fn new(setting: Setting) -> Diagnostics {
        Diagnostics { setting, unfinished: Vec::new(), is_open: false, held: Vec::new() }
    }

    /// Adds to `ready` the lines that `text` completes and the user should see.
    pub fn take(&mut self, text: &[u8], ready: &mut Vec<u8>) {
        for piece in text.lines_with_terminator() {
            let is_whole = piece.ends_with(b"\n");
            if is_whole && self.unfinished.is_empty() {
                self.line(piece, ready);
                continue;
            }
            self.unfinished.extend_from_slice(piece);
            self.unfinished.truncate(MAX_LINE_BYTES);
            if is_whole {
                self.finish(ready);
            }
        }
    }

    /// Ends the unfinished line.
    pub fn finish(&mut self, ready: &mut Vec<u8>) {
        let mut line = std::mem::take(&mut self.unfinished);
        if !line.is_empty() {
            self.line(&line, ready);
        }
        line.clear();
        self.unfinished = line;
    }

    /// Some passes word a message of their debug output as a warning or an error.
    fn is_debug_message(&self, text: &[u8]) -> bool {
        let model = self.setting.model;
        let is_worded_so = |text: &[u8]| tags::WARNING.is_on(text) || is_error(text);
        let best = is_worded_so(text).then(|| model.candidates(text).into_iter().next()).flatten();
        let message = best.filter(|site| !site.passes.is_empty()).and_then(|site| site.message);
        message.is_some_and(|message| is_worded_so(model.message(message).as_bytes()))
    }

    fn line(&mut self, raw: &[u8], ready: &mut Vec<u8>) {
        let raw = &raw[..raw.len().min(MAX_LINE_BYTES)];
        let plain;
        let mut text = raw.trim_ascii_end();
        if memchr::memchr(0x1b, text).is_some() {
            plain = anstream::adapter::strip_bytes(text).into_vec();
            text = &plain;
        }
        let is_shown = if is_error(text) {
            self.setting.shows_crashes || !tags::FATAL.is_on(text)
        } else {
            self.is_open && tags::DIAGNOSTIC_DETAIL.is_on(text) || tags::WARNING.is_on(text)
        };
        if is_shown && !self.is_debug_message(text) {
            let is_quoted_source = self.is_open && tags::CARET.is_on(text);
            if is_quoted_source || tags::INCLUDED_FROM.is_on(&self.held) {
                ready.extend_from_slice(&self.held);
            }
            ready.extend_from_slice(raw);
            if !raw.ends_with(b"\n") {
                ready.push(b'\n');
            }
            self.held.clear();
            self.is_open = true;
        } else if tags::INCLUDED_FROM.is_on(text) && self.held.len() < MAX_LINE_BYTES
            || self.is_open && self.held.is_empty()
        {
            self.held.extend_from_slice(raw);
        } else {
            self.held.clear();
            self.is_open = false;
        }
    }
}
