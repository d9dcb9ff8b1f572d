//! Counting lines, at the finest grain that a grouping needs.

use super::{holes::Holes, options::Grouping};
use crate::decode::Line;
use crate::model::{MessageId, Model, OriginId, PassId};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::Serialize;
use std::{ops::AddAssign, sync::Arc};

/// Once names and their counts take this much, new names share one row.
const MAX_NAMED_BYTES: usize = 32 << 20;
/// A cell, with its share of the hash table.
const CELL_BYTES: usize = 96;
const MAX_EXAMPLE_BYTES: usize = 200;

/// What is counted.
#[derive(Debug, Default, Clone, Copy, Serialize)]
pub struct Counts {
    pub lines: u64,
    /// Executions of a site.
    pub messages: u64,
    /// Lines whose pass cannot be relied on.
    pub uncertain: u64,
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Counts) {
        self.lines += other.lines;
        self.messages += other.messages;
        self.uncertain += other.uncertain;
    }
}

/// Over all the selected lines.
#[derive(Debug, Default)]
pub struct Totals {
    pub all: Counts,
    pub lines_of_no_pass: u64,
}

/// An IR function or a running pass.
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
}

/// The cells, in the order of their first lines.
pub struct Tally {
    grouping: Grouping,
    cells: IndexMap<Key, Counts, FxBuildHasher>,
    /// Most lines go where the line before went.
    last_cell: Option<(Key, usize)>,
    names: IndexSet<Arc<str>, FxBuildHasher>,
    name_bytes: usize,
    last_name: Option<(Arc<str>, Name)>,
    /// The first line of each message, when the rows are messages.
    examples: FxHashMap<Key, String>,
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

    /// Counts a selected line.
    #[inline]
    pub fn add(&mut self, line: &Line<'_>, model: &Model) {
        let mut key = Key { pass: line.pass(), ..Key::default() };
        match self.grouping {
            Grouping::Function => key.name = self.intern(line.ir_function),
            Grouping::RunningPass => key.name = self.intern(line.running_pass),
            _ => (key.origin, key.message) = (line.origin(), line.message()),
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
        if self.grouping == Grouping::Message
            && line.begins_message
            && self.cells[cell].messages == 0
        {
            let start = &line.text[..line.text.len().min(MAX_EXAMPLE_BYTES)];
            self.examples.insert(key, String::from_utf8_lossy(start).into_owned());
        }
        self.cells[cell] += Counts {
            lines: 1,
            messages: line.begins_message.into(),
            uncertain: (!line.certain).into(),
        };
        if let Some(holes) = &mut self.holes {
            holes.add(key, line, model);
        }
    }

    /// The cells, in the order of their first lines.
    pub fn cells(&self) -> impl Iterator<Item = (Key, Counts)> {
        self.cells.iter().map(|(key, counts)| (*key, *counts))
    }

    /// The sums of the cells.
    pub fn totals(&self) -> Totals {
        let mut totals = Totals::default();
        for (key, counts) in self.cells() {
            totals.all += counts;
            totals.lines_of_no_pass += if key.pass.is_none() { counts.lines } else { 0 };
        }
        totals
    }

    /// The text of a name.
    pub fn name(&self, name: Name) -> Option<&str> {
        match name {
            Name::Unknown => None,
            Name::Known(index) => Some(&self.names[index as usize]),
            Name::Other => Some("(all later ones)"),
        }
    }

    /// Whether any line had a name.
    pub fn has_names(&self) -> bool {
        !self.names.is_empty()
    }

    /// How the message with `key` first began.
    pub fn example(&self, key: Key) -> Option<&str> {
        self.examples.get(&key).map(String::as_str)
    }

    /// What filled the holes, with `--expand`.
    pub fn holes(&self) -> Option<&Holes> {
        self.holes.as_ref()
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
