//! `--expand`: what filled the holes of each message.

use crate::decode::Line;
use crate::model::Model;
use crate::text::fit;
use bstr::ByteSlice;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::Serialize;
use std::ops::Range;

/// A message keeps so many fillings. Further ones are only counted.
const MAX_FILLINGS: usize = 100;
const MAX_KEPT_BYTES: usize = 16 << 20;
const MAX_HOLE_WIDTH: usize = 200;

#[derive(Debug, Serialize)]
pub struct Filling<'a> {
    /// One for each hole of the message's first line; `None` for all the ways that were not kept,
    /// or do not fit the message.
    pub values: Option<&'a [String]>,
    pub count: u64,
}

/// The fillings of every message, by the number of its cell.
#[derive(Default)]
pub struct Holes {
    messages: FxHashMap<usize, Fillings>,
    kept_bytes: usize,
}

#[derive(Default)]
struct Fillings {
    kept: IndexMap<Vec<String>, u64, FxBuildHasher>,
    others: u64,
}

impl Holes {
    pub fn add(&mut self, cell: usize, line: &Line<'_>, model: &Model) {
        let Some(message) = line.message().filter(|_| line.begins_message) else { return };
        // The prefix of a file's own macro is part of its messages.
        let fits = |text| Some((text, model.holes(message, text)?));
        let (text, holes) = fits(line.body()).or_else(|| fits(line.text)).unzip();
        if holes.as_ref().map_or_else(|| !model.message(message).contains("{}"), Vec::is_empty) {
            return;
        }
        let fillings = self.messages.entry(cell).or_default();
        let Some((text, holes)) = text.zip(holes) else {
            fillings.others += 1;
            return;
        };
        let value = |hole: Range<usize>| {
            fit(&text[hole].trim().to_str_lossy(), MAX_HOLE_WIDTH).into_owned()
        };
        let values: Vec<_> = holes.into_iter().map(value).collect();
        if let Some(count) = fillings.kept.get_mut(&values) {
            *count += 1;
        } else if fillings.kept.len() < MAX_FILLINGS && self.kept_bytes < MAX_KEPT_BYTES {
            self.kept_bytes +=
                values.iter().map(|value| value.len() + size_of::<String>()).sum::<usize>();
            fillings.kept.insert(values, 1);
        } else {
            fillings.others += 1;
        }
    }

    pub fn of(&self, cell: usize) -> Vec<Filling<'_>> {
        let Some(Fillings { kept, others }) = self.messages.get(&cell) else {
            return Vec::new();
        };
        let kept = kept.iter().map(|(values, &count)| Filling { values: Some(values), count });
        let mut fillings: Vec<_> = kept.collect();
        fillings.sort_by_key(|filling| std::cmp::Reverse(filling.count));
        if *others > 0 {
            fillings.push(Filling { values: None, count: *others });
        }
        fillings
    }
}
