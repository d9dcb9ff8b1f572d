//! Lines that own their text, so that they can wait or go to another thread.

use super::history::{History, Kept};
use crate::decode::{Line, PrintedBy, is_same_name};
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

/// Lines in order, each with a note. The oldest can be forgotten.
pub struct Batch<N> {
    lines: History<Record<N>>,
    /// The IR functions and running passes of the lines. Neighbours share an entry.
    scopes: VecDeque<[Option<Arc<str>>; 2]>,
    forgotten_scopes: usize,
}

/// A line without what it borrows. Its bytes are the raw line, and then its text if that differs.
struct Record<N> {
    number: u64,
    raw_length: u32,
    text: Range<u32>,
    stated_length: u32,
    printed_by: PrintedBy,
    begins_message: bool,
    opens_block: bool,
    certain: bool,
    run: u32,
    /// Counts every scope that the batch ever had.
    scope: usize,
    note: N,
}

impl<N> Batch<N> {
    pub fn len(&self) -> usize {
        self.lines.lines().len()
    }

    /// The bytes that the lines take.
    pub fn size(&self) -> usize {
        self.lines.size()
    }

    #[inline]
    pub fn push(&mut self, line: &Line<'_>, note: N) {
        let scope = [line.ir_function, line.running_pass];
        let is_same = |[function, pass]: &[Option<_>; 2]| {
            is_same_name(function.as_ref(), scope[0]) && is_same_name(pass.as_ref(), scope[1])
        };
        if !self.scopes.back().is_some_and(is_same) {
            self.scopes.push_back(scope.map(Option::<&_>::cloned));
        }
        let Line { number, raw, text, stated_length, printed_by, certain, run, .. } = *line;
        // The text is a part of the raw line, unless colour codes were taken out of it.
        let (start, own_text) = match raw.as_ptr_range().contains(&text.as_ptr()) {
            true => (text.as_ptr().addr() - raw.as_ptr().addr(), &[][..]),
            false => (raw.len(), text),
        };
        let record = Record {
            number,
            raw_length: raw.len() as u32,
            text: start as u32..(start + text.len()) as u32,
            stated_length,
            printed_by,
            begins_message: line.begins_message,
            opens_block: line.opens_block,
            certain,
            run,
            scope: self.forgotten_scopes + self.scopes.len() - 1,
            note,
        };
        self.lines.push(record, &[raw, own_text]);
    }

    /// The lines with their notes, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = (Line<'_>, &N)> {
        self.lines.lines().iter().map(|record| self.line(record))
    }

    /// Forgets the `count` oldest lines.
    pub fn forget(&mut self, count: usize) {
        self.lines.forget(count);
        let end = self.forgotten_scopes + self.scopes.len();
        let first_needed = self.lines.lines().first().map_or(end, |record| record.scope);
        self.scopes.drain(..first_needed - self.forgotten_scopes);
        self.forgotten_scopes = first_needed;
    }

    #[inline]
    fn line<'b>(&'b self, kept: &'b Kept<Record<N>>) -> (Line<'b>, &'b N) {
        let (bytes, record) = (self.lines.text(kept), &**kept);
        let [ir_function, running_pass] = &self.scopes[record.scope - self.forgotten_scopes];
        let line = Line {
            number: record.number,
            raw: &bytes[..record.raw_length as usize],
            text: &bytes[record.text.start as usize..record.text.end as usize],
            stated_length: record.stated_length,
            printed_by: record.printed_by,
            begins_message: record.begins_message,
            opens_block: record.opens_block,
            ir_function: ir_function.as_ref(),
            running_pass: running_pass.as_ref(),
            run: record.run,
            certain: record.certain,
        };
        (line, &record.note)
    }
}

impl<N> Default for Batch<N> {
    fn default() -> Self {
        Batch { lines: History::default(), scopes: VecDeque::new(), forgotten_scopes: 0 }
    }
}
