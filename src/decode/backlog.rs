//! The lines that have been read and not yet handed on.

use super::MAX_LINE_BYTES;
use crate::error::Error;
use crate::tables::{Cue, MessageId, SiteId, UNKNOWN_SITE};
use regex::bytes::Regex;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::LazyLock;

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
const ESCAPE: u8 = 0x1b;
static COLOUR_CODE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\x1b\[[0-9;:]*[mK]|\x1b\(B").expect("valid"));

#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    Blank,
    Text,
    Binary,
}

/// A line, and what has been decided about it so far.
pub struct Held {
    /// Where it begins in the log.
    offset: u64,
    raw_len: u32,
    /// Within the raw bytes, or within `uncoloured` if there is that.
    text: Range<u32>,
    uncoloured: Option<Box<[u8]>>,
    pub content: Content,
    pub cue: Option<Cue>,
    pub site: SiteId,
    pub message: Option<MessageId>,
    pub begins: bool,
    pub is_sure: bool,
}

impl Held {
    pub fn strip_prefix(&mut self, length: usize) {
        self.text.start += length as u32;
    }
}

pub struct Backlog {
    bytes: Vec<u8>,
    /// Where `bytes` begins in the log.
    offset: u64,
    /// Where in `bytes` the line begins that is still being read, and how far it has no end.
    line_start: usize,
    searched: usize,
    /// No byte from `line_start` up to here is an escape.
    plain_until: usize,
    lines: VecDeque<Held>,
    /// The number of the first line held.
    first: u64,
}

impl Backlog {
    pub fn new() -> Self {
        Backlog {
            bytes: Vec::new(),
            offset: 0,
            line_start: 0,
            searched: 0,
            plain_until: 0,
            lines: VecDeque::new(),
            first: 1,
        }
    }

    /// The numbers of the lines held.
    pub fn numbers(&self) -> Range<u64> {
        self.first..self.first + self.lines.len() as u64
    }

    /// The size of the whole lines from the given one on.
    pub fn bytes_from(&self, number: u64) -> u64 {
        let line = self.lines.get((number - self.first) as usize);
        line.map_or(0, |line| self.offset + self.line_start as u64 - line.offset)
    }

    pub fn append(&mut self, bytes: &[u8]) {
        let unused =
            self.lines.front().map_or(self.line_start, |line| (line.offset - self.offset) as usize);
        if unused > self.bytes.len() / 2 {
            self.bytes.drain(..unused);
            self.offset += unused as u64;
            (self.line_start, self.searched) = (self.line_start - unused, self.searched - unused);
            self.plain_until = self.plain_until.saturating_sub(unused);
        }
        self.bytes.extend_from_slice(bytes);
    }

    /// Takes the next whole line of what was appended, if there is one.
    pub fn cut_line(&mut self) -> Result<bool, Error> {
        let newline =
            memchr::memchr(b'\n', &self.bytes[self.searched..]).map(|at| self.searched + at);
        self.searched = newline.unwrap_or(self.bytes.len());
        if self.searched - self.line_start > MAX_LINE_BYTES {
            self.bytes.truncate(self.line_start);
            (self.searched, self.plain_until) = (self.line_start, 0);
            return Err(Error::Invalid(format!(
                "line {} is longer than {} MiB, the limit",
                self.numbers().end,
                MAX_LINE_BYTES >> 20
            )));
        }
        Ok(newline.inspect(|newline| self.hold(newline + 1)).is_some())
    }

    /// Takes what is left as a line with no end.
    pub fn cut_last_line(&mut self) {
        if self.line_start < self.bytes.len() {
            self.hold(self.bytes.len());
        }
    }

    fn hold(&mut self, end: usize) {
        let raw = &self.bytes[self.line_start..end];
        if self.plain_until < end {
            let escape = memchr::memchr(ESCAPE, &self.bytes[self.line_start..]);
            self.plain_until = escape.map_or(self.bytes.len(), |at| self.line_start + at);
        }
        let uncoloured: Option<Box<[u8]>> =
            (self.plain_until < end).then(|| COLOUR_CODE.replace_all(raw, b"").into());
        let whole = uncoloured.as_deref().unwrap_or(raw);
        // Joined files have a mark wherever one of them began.
        let start = if whole.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let text_end =
            whole.iter().rposition(|byte| !b"\r\n".contains(byte)).map_or(0, |last| last + 1);
        self.lines.push_back(Held {
            offset: self.offset + self.line_start as u64,
            raw_len: raw.len() as u32,
            text: start as u32..text_end as u32,
            uncoloured,
            content: Content::Blank,
            cue: None,
            site: UNKNOWN_SITE,
            message: None,
            begins: false,
            is_sure: false,
        });
        (self.line_start, self.searched) = (end, end);
    }

    pub fn get(&self, number: u64) -> &Held {
        &self.lines[(number - self.first) as usize]
    }

    pub fn get_mut(&mut self, number: u64) -> &mut Held {
        &mut self.lines[(number - self.first) as usize]
    }

    pub fn raw(&self, line: &Held) -> &[u8] {
        &self.bytes[(line.offset - self.offset) as usize..][..line.raw_len as usize]
    }

    pub fn text<'a>(&'a self, line: &'a Held) -> &'a [u8] {
        &line.uncoloured.as_deref().unwrap_or_else(|| self.raw(line))
            [line.text.start as usize..line.text.end as usize]
    }

    pub fn drop_first(&mut self) {
        self.lines.pop_front();
        self.first += 1;
    }
}
