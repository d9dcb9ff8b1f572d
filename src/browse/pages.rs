//! The text of a log, compressed a page at a time in a temporary file.
//!
//! A pipe or an archive cannot be read twice, and a plain file is often overwritten by the next
//! run while it is being browsed. So every log is kept in the same way.

use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::Arc;

/// Small enough that a screen which needs a page for each row is still drawn at once.
const PAGE_BYTES: usize = 128 << 10;

/// What is kept of a line, apart from its text.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Entry {
    /// In the log, which has more lines than a filter selects.
    pub number: u64,
    /// Its place among the index's speakers.
    pub speaker: u32,
    /// Its place among the outline's sections.
    pub section: u32,
    pub certain: bool,
}

/// Consecutive lines.
#[derive(Default, Clone)]
pub struct Page {
    /// Each with the end of its text.
    entries: Vec<(Entry, u32)>,
    text: Vec<u8>,
}

/// What stays in memory of a page.
#[derive(Default)]
pub struct Summary {
    /// The positions of its lines, which count the selected lines from 0.
    pub positions: Range<usize>,
    /// Sorted. With these, most searches need not read the page.
    pub speakers: Vec<u32>,
    stored: Range<u64>,
}

/// All the pages. The last is still being filled, and is in memory.
pub struct Pages {
    file: File,
    summaries: Vec<Summary>,
    open: Arc<Page>,
    last_read: RefCell<Option<(usize, Arc<Page>)>>,
}

impl Page {
    /// The entry and the text of its line at `offset`.
    pub fn line(&self, offset: usize) -> (Entry, &[u8]) {
        let start = offset.checked_sub(1).map_or(0, |before| self.entries[before].1);
        let (entry, end) = self.entries[offset];
        (entry, &self.text[start as usize..end as usize])
    }

    /// Numbers and ends become differences, which compress far better.
    fn to_bytes(&self) -> postcard::Result<Vec<u8>> {
        let mut entries = self.entries.clone();
        for (later, (earlier, end)) in entries.iter_mut().skip(1).zip(&self.entries) {
            later.0.number = later.0.number.wrapping_sub(earlier.number);
            later.1 -= end;
        }
        Ok([&postcard::to_allocvec(&entries)?[..], &self.text].concat())
    }

    fn from_bytes(bytes: &[u8]) -> postcard::Result<Page> {
        let (mut entries, text): (Vec<(Entry, u32)>, _) = postcard::take_from_bytes(bytes)?;
        let mut sums = (0u64, 0);
        for (entry, end) in &mut entries {
            sums = (sums.0.wrapping_add(entry.number), sums.1 + *end);
            (entry.number, *end) = sums;
        }
        Ok(Page { entries, text: text.to_vec() })
    }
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

    /// One for each page, in order.
    pub fn summaries(&self) -> &[Summary] {
        &self.summaries
    }

    /// How many lines there are.
    pub fn line_count(&self) -> usize {
        self.summaries.last().map_or(0, |last| last.positions.end)
    }

    /// The number of the page that has the line at `position`.
    pub fn holding(&self, position: usize) -> usize {
        self.summaries.partition_point(|summary| summary.positions.end <= position)
    }

    /// Adds a line, or fails and stays as it was.
    pub fn push(&mut self, entry: Entry, text: &[u8]) -> io::Result<()> {
        if self.open.text.len() + size_of_val(&self.open.entries[..]) >= PAGE_BYTES {
            self.store()?;
        }
        let page = Arc::make_mut(&mut self.open);
        let summary = self.summaries.last_mut().expect("one page is open");
        if let Err(place) = summary.speakers.binary_search(&entry.speaker) {
            summary.speakers.insert(place, entry.speaker);
        }
        summary.positions.end += 1;
        page.text.extend_from_slice(text);
        page.entries.push((entry, page.text.len() as u32));
        Ok(())
    }

    /// The page with this number.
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
        let page = Arc::new(Page::from_bytes(&bytes).map_err(io::Error::other)?);
        self.last_read.replace(Some((number, Arc::clone(&page))));
        Ok(page)
    }

    fn store(&mut self) -> io::Result<()> {
        let bytes = self.open.to_bytes().map_err(io::Error::other)?;
        let compressed = lz4_flex::block::compress_prepend_size(&bytes);
        let start = self.file.seek(SeekFrom::End(0))?;
        self.file.write_all(&compressed)?;

        let summary = self.summaries.last_mut().expect("one page is open");
        summary.stored = start..start + compressed.len() as u64;
        summary.speakers.shrink_to_fit();
        let next = summary.positions.end;
        self.summaries.push(Summary { positions: next..next, ..Summary::default() });
        self.open = Arc::default();
        Ok(())
    }
}
