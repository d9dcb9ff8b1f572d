//! The lines that have been read and not yet handed on.

use crate::catalog::tables::lanes::{LANES, holding};
use crate::catalog::tables::{MessageId, SiteId, UNKNOWN_SITE};
use crate::catalog::{Error, read};
use crate::input::MAX_LINE_BYTES;
use crate::model::ClassId;
use regex::bytes::Regex;
use std::ops::Range;
use std::sync::LazyLock;

/// Lines are matched in batches, from the first of which a prefix can be told.
const BATCH_LINES: usize = 256;
const BATCH_BYTES: usize = 1 << 20;
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
const ESCAPE: u8 = 0x1b;
static COLOUR_CODE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(read::COLOUR_CODE).expect("valid"));

#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    Blank,
    Text(ClassId),
    /// The line states its pass. It has a class only if it may be a marker or name a function.
    Stated(Option<ClassId>),
    Binary,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct StatementId(pub u16);

/// One execution of a site.
#[derive(Clone, Copy)]
pub struct Author {
    pub site: SiteId,
    /// The message that it began with.
    pub message: Option<MessageId>,
    pub statement: Option<StatementId>,
}

/// A line, and what has been decided about it so far. Its methods take the backlog's bytes.
pub struct HeldLine {
    start: usize,
    raw_len: u32,
    /// Within the raw bytes, or within `uncoloured` if there is that.
    text: Range<u32>,
    uncoloured: Option<Box<[u8]>>,
    pub content: Content,
    pub author: Author,
    pub begins: bool,
    pub is_sure: bool,
    /// It is counted among the unknown lines.
    pub is_unexplained: bool,
}

impl HeldLine {
    /// Whether its text is all of its bytes but the line end.
    pub fn is_as_it_came(&self) -> bool {
        self.text.start == 0 && self.uncoloured.is_none()
    }

    pub fn strip_prefix(&mut self, length: usize) {
        self.text.start += length as u32;
    }

    #[inline]
    pub fn raw<'a>(&self, bytes: &'a [u8]) -> &'a [u8] {
        &bytes[self.start..][..self.raw_len as usize]
    }

    #[inline]
    pub fn text<'a>(&'a self, bytes: &'a [u8]) -> &'a [u8] {
        let (text_and_rest, length) = self.text_and_rest(bytes);
        &text_and_rest[..length]
    }

    /// The text with whatever follows it, and the length of the text alone.
    #[inline]
    pub fn text_and_rest<'a>(&'a self, bytes: &'a [u8]) -> (&'a [u8], usize) {
        let (whole, start) = self.uncoloured.as_deref().map_or((bytes, self.start), |own| (own, 0));
        (&whole[start + self.text.start as usize..], (self.text.end - self.text.start) as usize)
    }
}

pub struct Backlog {
    bytes: Vec<u8>,
    /// Where in `bytes` the unfinished line begins, and how far its end has been looked for.
    line_start: usize,
    searched: usize,
    /// No byte from `line_start` up to here is an escape.
    plain_until: usize,
    /// The first `released` lines have been handed on, and wait to be dropped together.
    lines: Vec<HeldLine>,
    released: usize,
    /// The number of `lines[0]`.
    first: u64,
}

impl Backlog {
    pub fn new() -> Self {
        Backlog {
            bytes: Vec::new(),
            line_start: 0,
            searched: 0,
            plain_until: 0,
            lines: Vec::new(),
            released: 0,
            first: 1,
        }
    }

    pub fn numbers(&self) -> Range<u64> {
        self.first + self.released as u64..self.first + self.lines.len() as u64
    }

    /// The size of the whole lines from the given one on.
    pub fn bytes_from(&self, number: u64) -> u64 {
        (self.line_start - self.start_of(self.index(number))) as u64
    }

    /// The size so far of the line that has no end yet.
    pub fn unfinished_bytes(&self) -> usize {
        self.bytes.len() - self.line_start
    }

    pub fn append(&mut self, bytes: &[u8]) {
        let unused = self.start_of(self.released);
        if unused > self.bytes.len() / 2 {
            self.bytes.drain(..unused);
            self.lines.drain(..self.released);
            self.lines.iter_mut().for_each(|line| line.start -= unused);
            (self.first, self.released) = (self.first + self.released as u64, 0);
            (self.line_start, self.searched) = (self.line_start - unused, self.searched - unused);
            self.plain_until = self.plain_until.saturating_sub(unused);
        }
        self.bytes.extend_from_slice(bytes);
    }

    /// Splits the new bytes into lines, until those from `first` on fill a batch. Returns whether
    /// they do.
    pub fn cut_batch(&mut self, first: u64) -> Result<bool, Error> {
        let first = self.index(first);
        let (last_line, last_byte) = (first + BATCH_LINES, self.start_of(first) + BATCH_BYTES);
        while self.lines.len() < last_line && self.line_start < last_byte {
            self.searched += line_length(&self.bytes[self.searched..]);
            if self.searched - self.line_start > MAX_LINE_BYTES {
                return Err(self.refuse_line());
            }
            if self.searched == self.bytes.len() {
                return Ok(false);
            }
            self.hold(self.searched + 1);
        }
        Ok(true)
    }

    pub fn cut_last_line(&mut self) {
        if self.line_start < self.bytes.len() {
            self.hold(self.bytes.len());
        }
    }

    /// These lines, and the bytes that they refer to.
    pub fn lines_mut(&mut self, numbers: Range<u64>) -> (&mut [HeldLine], &[u8]) {
        let indices = self.index(numbers.start)..self.index(numbers.end);
        (&mut self.lines[indices], &self.bytes)
    }

    /// As `lines_mut`, for the first lines, which are then no longer held.
    pub fn release(&mut self, numbers: Range<u64>) -> (&mut [HeldLine], &[u8]) {
        let end = numbers.end.max(numbers.start);
        self.released = self.index(end);
        self.lines_mut(numbers.start..end)
    }

    fn index(&self, number: u64) -> usize {
        (number - self.first) as usize
    }

    fn start_of(&self, index: usize) -> usize {
        self.lines.get(index).map_or(self.line_start, |line| line.start)
    }

    #[cold]
    fn refuse_line(&mut self) -> Error {
        self.bytes.truncate(self.line_start);
        (self.searched, self.plain_until) = (self.line_start, 0);
        let (number, limit) = (self.numbers().end, MAX_LINE_BYTES >> 20);
        Error::Invalid(format!("line {number} is longer than {limit} MiB, the limit"))
    }

    #[inline(always)]
    fn hold(&mut self, end: usize) {
        let uncoloured = if self.plain_until < end { self.uncoloured(end) } else { None };
        let raw = &self.bytes[self.line_start..end];
        let whole = uncoloured.as_deref().unwrap_or(raw);
        // Joined files have a byte-order mark wherever one of them began.
        let start = if whole.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let last = whole.iter().rposition(|byte| !matches!(byte, b'\r' | b'\n'));
        self.lines.push(HeldLine {
            start: self.line_start,
            raw_len: raw.len() as u32,
            text: start as u32..last.map_or(0, |last| last + 1) as u32,
            uncoloured,
            content: Content::Blank,
            author: Author { site: UNKNOWN_SITE, message: None, statement: None },
            begins: false,
            is_sure: false,
            is_unexplained: false,
        });
        (self.line_start, self.searched) = (end, end);
    }

    /// The line up to `end` without its colour codes, if it may have any.
    #[cold]
    fn uncoloured(&mut self, end: usize) -> Option<Box<[u8]>> {
        let escape = memchr::memchr(ESCAPE, &self.bytes[self.line_start..]);
        self.plain_until = escape.map_or(self.bytes.len(), |at| self.line_start + at);
        let raw = &self.bytes[self.line_start..end];
        (self.plain_until < end).then(|| COLOUR_CODE.replace_all(raw, b"").into())
    }
}

/// The bytes before the first line end, or all. Most lines end before `memchr` has set up.
#[inline]
fn line_length(bytes: &[u8]) -> usize {
    let (chunks, rest) = bytes.as_chunks::<LANES>();
    for (index, &chunk) in chunks.iter().enumerate() {
        let ends = holding(chunk.into(), b'\n');
        if ends != 0 {
            return index * LANES + ends.trailing_zeros() as usize;
        }
    }
    chunks.len() * LANES + rest.iter().take_while(|&&byte| byte != b'\n').count()
}
