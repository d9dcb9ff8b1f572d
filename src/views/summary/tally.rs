//! Counting lines, at the finest grain that a grouping needs.

use super::Grouping;
use super::holes::{Filling, Holes};
use crate::decode::Line;
use crate::model::{MessageId, Model, OriginId, PassId};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::Serialize;
use std::{hash::BuildHasher, iter::Sum, sync::Arc};

/// Once names and their counts take this much, new names share one row.
const MAX_NAMED_BYTES: usize = 48 << 20;
/// The size of a cell, with its share of the hash table.
const CELL_BYTES: usize = 96;
const MAX_EXAMPLES: usize = 50_000;
const OPENING_WORDS: usize = 3;
const MAX_EXAMPLE_BYTES: usize = 200;

#[derive(Debug, Default, Clone, Copy, Serialize)]
pub struct Counts {
    pub lines: u64,
    pub messages: u64,
    pub uncertain: u64,
}

impl Sum for Counts {
    fn sum<I: Iterator<Item = Counts>>(counts: I) -> Counts {
        counts.fold(Counts::default(), |sum, more| Counts {
            lines: sum.lines + more.lines,
            messages: sum.messages + more.messages,
            uncertain: sum.uncertain + more.uncertain,
        })
    }
}

/// The sums over all the selected lines.
#[derive(Debug, Default)]
pub struct Totals {
    pub all: Counts,
    pub lines_of_no_pass: u64,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Name {
    #[default]
    Unknown,
    Known(u32),
    /// One of those that there was no room for.
    Other,
}

/// What the lines of one cell have in common. A grouping leaves empty what it does not need.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key {
    pub name: Name,
    pub pass: Option<PassId>,
    pub origin: Option<OriginId>,
    pub message: Option<MessageId>,
    /// Tells apart the messages of a pass that states nothing but its name.
    pub opening: u32,
    pub is_unknown: bool,
}

pub struct Tally {
    pub grouping: Grouping,
    cells: IndexMap<Key, Counts, FxBuildHasher>,
    /// Most lines go where the line before went.
    last_cell: Option<(Key, usize)>,
    names: IndexSet<Arc<str>, FxBuildHasher>,
    name_bytes: usize,
    last_name: Option<(Arc<str>, Name)>,
    /// The first line of each message, when the rows are messages.
    pub examples: FxHashMap<Key, String>,
    holes: Option<Holes>,
}

impl Tally {
    /// If `expand`, it also collects what fills the holes.
    pub fn new(grouping: Grouping, expand: bool) -> Tally {
        Tally {
            grouping,
            cells: IndexMap::default(),
            last_cell: None,
            names: IndexSet::default(),
            name_bytes: 0,
            last_name: None,
            examples: FxHashMap::default(),
            holes: expand.then(Holes::default),
        }
    }

    #[inline]
    pub fn add(&mut self, line: &Line<'_>, model: &Model) {
        let mut key = Key { pass: line.pass(), is_unknown: line.is_unknown(), ..Key::default() };
        match self.grouping {
            Grouping::Function => key.name = self.intern(line.ir_function),
            Grouping::RunningPass => key.name = self.intern(line.running_pass),
            _ => (key.origin, key.message) = (line.origin(), line.message()),
        }
        if self.grouping == Grouping::Message && key.pass.is_some() && key.origin.is_none() {
            key.opening = match self.last_cell {
                Some((last, _)) if last.pass == key.pass && !line.begins_message => last.opening,
                _ if self.examples.len() < MAX_EXAMPLES => opening(line.body()),
                _ => 0,
            };
        }
        let cell = match self.last_cell {
            Some((last, cell)) if last == key => cell,
            _ => {
                let entry = self.cells.entry(key);
                let cell = entry.index();
                entry.or_default();
                self.last_cell = Some((key, cell));
                cell
            }
        };
        let counts = &mut self.cells[cell];
        if self.grouping == Grouping::Message && line.begins_message && counts.messages == 0 {
            let start = &line.body()[..line.body().len().min(MAX_EXAMPLE_BYTES)];
            self.examples.insert(key, String::from_utf8_lossy(start).into_owned());
        }
        counts.lines += 1;
        counts.messages += u64::from(line.begins_message);
        counts.uncertain += u64::from(!line.certain);
        if let Some(holes) = &mut self.holes {
            holes.add(cell, line, model);
        }
    }

    pub fn cells(&self) -> impl Iterator<Item = (Key, Counts)> {
        self.cells.iter().map(|(key, counts)| (*key, *counts))
    }

    pub fn totals(&self) -> Totals {
        let of_no_pass = self.cells().filter(|(key, _)| key.pass.is_none() && !key.is_unknown);
        let lines_of_no_pass = of_no_pass.map(|(_, counts)| counts.lines).sum();
        Totals { all: self.cells.values().copied().sum(), lines_of_no_pass }
    }

    pub fn name(&self, name: Name) -> Option<&str> {
        match name {
            Name::Unknown => None,
            Name::Known(index) => Some(&self.names[index as usize]),
            Name::Other => Some("(all later ones)"),
        }
    }

    pub fn has_names(&self) -> bool {
        !self.names.is_empty()
    }

    /// What filled the holes of the message with `key`, with `--expand`.
    pub fn fillings(&self, key: Key) -> Option<Vec<Filling<'_>>> {
        let holes = self.holes.as_ref()?;
        Some(self.cells.get_index_of(&key).map_or(Vec::new(), |cell| holes.of(cell)))
    }

    fn intern(&mut self, text: Option<&Arc<str>>) -> Name {
        let Some(text) = text else {
            return Name::Unknown;
        };
        if let Some((last, name)) = &self.last_name
            && Arc::ptr_eq(last, text)
        {
            return *name;
        }
        let name = match self.names.get_index_of(text) {
            Some(index) => Name::Known(index as u32),
            None if self.name_bytes + self.cells.len() * CELL_BYTES > MAX_NAMED_BYTES => {
                Name::Other
            }
            None => {
                self.name_bytes += text.len() + CELL_BYTES;
                Name::Known(self.names.insert_full(Arc::clone(text)).0 as u32)
            }
        };
        self.last_name = Some((Arc::clone(text), name));
        name
    }
}

/// A hash of the first words, up to one that is more than letters and so may be a value.
fn opening(text: &[u8]) -> u32 {
    let words = text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    let plain = words.map(|word| word.strip_suffix(b":").unwrap_or(word));
    let plain = plain.take_while(|word| word.iter().all(u8::is_ascii_alphabetic));
    plain.take(OPENING_WORDS).fold(0, |hash, word| FxBuildHasher.hash_one((hash, word)) as u32)
}
