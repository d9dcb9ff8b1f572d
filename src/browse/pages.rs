//! The text of a log, compressed a page at a time in a temporary file.
//!
//! A pipe or an archive cannot be read twice, and a plain file is often overwritten by the next
//! run while it is being browsed. So every log is kept in the same way.

use crate::analysis::history::History;
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::Arc;

/// Small enough that a screen which needs a page for each row is still drawn at once.
const PAGE_BYTES: usize = 128 << 10;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Entry {
    /// In the log, which has more lines than a filter selects.
    pub number: u64,
    /// Its place among the index's attributions.
    pub attribution: u32,
    /// Its place among the index's running passes and stacks.
    pub context: u32,
    /// Its place among the outline's sections.
    pub section: u32,
    pub certain: bool,
}

pub type Page = History<Entry>;

#[derive(Default)]
pub struct Summary {
    /// The positions of its lines, which count the selected lines from 0.
    pub positions: Range<usize>,
    /// The page's attributions, sorted. With these, most searches need not read the page.
    pub attributions: Vec<u32>,
    stored: Range<u64>,
}

/// All the pages. The last is still being filled, and is in memory.
pub struct Pages {
    file: File,
    summaries: Vec<Summary>,
    open: Arc<Page>,
    last_read: RefCell<Option<(usize, Arc<Page>)>>,
}

impl Pages {
    /// The file has no name, so it goes however the process ends.
    pub fn new() -> io::Result<Pages> {
        Ok(Pages {
            file: tempfile::tempfile()?,
            summaries: vec![Summary::default()],
            open: Arc::default(),
            last_read: RefCell::default(),
        })
    }

    pub fn summaries(&self) -> &[Summary] {
        &self.summaries
    }

    pub fn line_count(&self) -> usize {
        self.summaries.last().map_or(0, |last| last.positions.end)
    }

    /// The number of the page that has the line at `position`.
    pub fn holding(&self, position: usize) -> usize {
        self.summaries.partition_point(|summary| summary.positions.end <= position)
    }

    /// Adds a line, or fails and stays as it was.
    pub fn push(&mut self, entry: Entry, text: &[u8]) -> io::Result<()> {
        if self.open.size() >= PAGE_BYTES {
            self.store()?;
        }
        let summary = self.summaries.last_mut().expect("one page is open");
        if let Err(place) = summary.attributions.binary_search(&entry.attribution) {
            summary.attributions.insert(place, entry.attribution);
        }
        summary.positions.end += 1;
        Arc::make_mut(&mut self.open).push(entry, &[text]);
        Ok(())
    }

    pub fn read(&self, number: usize) -> io::Result<Arc<Page>> {
        if number + 1 == self.summaries.len() {
            return Ok(Arc::clone(&self.open));
        }
        if let Some((_, page)) = self.last_read.borrow().as_ref().filter(|last| last.0 == number) {
            return Ok(Arc::clone(page));
        }
        let stored = &self.summaries[number].stored;
        (&self.file).seek(SeekFrom::Start(stored.start))?;
        let mut compressed = vec![0; (stored.end - stored.start) as usize];
        (&self.file).read_exact(&mut compressed)?;
        let bytes =
            lz4_flex::block::decompress_size_prepended(&compressed).map_err(io::Error::other)?;
        let page = Arc::new(from_bytes(&bytes).map_err(io::Error::other)?);
        self.last_read.replace(Some((number, Arc::clone(&page))));
        Ok(page)
    }

    fn store(&mut self) -> io::Result<()> {
        let bytes = to_bytes(&self.open).map_err(io::Error::other)?;
        let compressed = lz4_flex::block::compress_prepend_size(&bytes);
        let start = self.file.seek(SeekFrom::End(0))?;
        self.file.write_all(&compressed)?;

        let summary = self.summaries.last_mut().expect("one page is open");
        summary.stored = start..start + compressed.len() as u64;
        summary.attributions.shrink_to_fit();
        let next = summary.positions.end;
        self.summaries.push(Summary { positions: next..next, ..Summary::default() });
        self.open = Arc::default();
        Ok(())
    }
}

/// Each entry with its length, and then the text. Numbers become differences, which compress far better.
fn to_bytes(page: &Page) -> postcard::Result<Vec<u8>> {
    let (mut entries, mut text, mut last) = (Vec::new(), Vec::new(), 0);
    for line in page.lines() {
        let number = line.number.wrapping_sub(std::mem::replace(&mut last, line.number));
        entries.push((Entry { number, ..**line }, page.text(line).len()));
        text.extend_from_slice(page.text(line));
    }
    Ok([postcard::to_allocvec(&entries)?, text].concat())
}

fn from_bytes(bytes: &[u8]) -> postcard::Result<Page> {
    let (entries, mut text): (Vec<(Entry, usize)>, _) = postcard::take_from_bytes(bytes)?;
    let (mut page, mut number) = (Page::default(), 0u64);
    for (entry, length) in entries {
        number = number.wrapping_add(entry.number);
        page.push(Entry { number, ..entry }, &[&text[..length]]);
        text = &text[length..];
    }
    Ok(page)
}
