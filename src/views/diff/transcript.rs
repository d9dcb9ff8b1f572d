//! A decoded log, kept compactly in memory for comparison.

use super::fingerprint::fingerprint;
use crate::analysis::history::History;
use crate::analysis::tags::{COMMAND, REPEATS_COMMAND};
use crate::decode::{Line, PrintedBy};
use crate::model::{MessageId, OriginId, PassId, SiteId, TextKind};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::collections::hash_map::Entry::{Occupied, Vacant};
use std::sync::Arc;
use xxhash_rust::xxh3::xxh3_64;

/// Whatever the two logs each have is an array with these indices.
pub const SIDES: [usize; 2] = [0, 1];

/// The lines of one log that take part in a comparison.
#[derive(Default)]
pub struct Transcript {
    entries: Vec<Entry>,
    /// Each text once, with its fingerprint. Four lines in five repeat an earlier one.
    texts: History<u64>,
    text_ids: FxHashMap<u64, u32>,
    attributions: IndexSet<Attribution, FxBuildHasher>,
    /// The sum of the fingerprints of the pass managers' markers, which are not compared one by one.
    pub markers: u64,
}

pub struct Entry {
    pub number: u64,
    text: u32,
    attribution: u32,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Attribution {
    pub pass: Option<PassId>,
    pub site: Option<SiteId>,
    pub origin: Option<OriginId>,
    /// The message, on the line that begins it only.
    pub begun_message: Option<MessageId>,
    pub ir_function: Option<Arc<str>>,
    pub begins_message: bool,
    run: u32,
}

/// What the lines of two logs are aligned by: the function, if any, and how many earlier runs in the
/// log compiled one of that name.
type Compilation = (Option<Arc<str>>, usize);

impl Transcript {
    /// Keeps the next line, unless it is of a kind that is never compared.
    pub fn push(&mut self, line: &Line<'_>) {
        if line.printed_by == PrintedBy::NoPass(TextKind::Marker) {
            return self.markers = self.markers.wrapping_add(fingerprint(line.text));
        }
        let text = match self.text_ids.entry(xxh3_64(line.text)) {
            _ if line.is_binary() => return,
            Occupied(known) => *known.get(),
            // The commands are expected to differ.
            _ if COMMAND.is_on(line.body()) || REPEATS_COMMAND.is_on(line.body()) => return,
            Vacant(new) => {
                self.texts.push(fingerprint(line.text), &[line.text]);
                *new.insert(self.texts.lines().len() as u32 - 1)
            }
        };
        let (attribution, _) = self.attributions.insert_full(Attribution {
            pass: line.pass(),
            site: line.site(),
            origin: line.origin(),
            begun_message: line.message().filter(|_| line.begins_message),
            ir_function: line.ir_function.cloned(),
            begins_message: line.begins_message,
            run: line.run,
        });
        self.entries.push(Entry { number: line.number, text, attribution: attribution as u32 });
    }

    pub fn end(&mut self) {
        self.text_ids = FxHashMap::default();
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn text(&self, entry: &Entry) -> &[u8] {
        self.texts.text(&self.texts.lines()[entry.text as usize])
    }

    pub fn fingerprint(&self, entry: &Entry) -> u64 {
        *self.texts.lines()[entry.text as usize]
    }

    pub fn fingerprints<'e>(
        &self,
        entries: impl IntoIterator<Item = &'e Entry>,
    ) -> impl Iterator<Item = u64> {
        entries.into_iter().map(|entry| self.fingerprint(entry))
    }

    /// Replaces the fingerprint of each text for which `new` gives one.
    pub fn refingerprint(&mut self, new: impl Fn(&[u8]) -> Option<u64>) {
        self.texts.revise(|fingerprint, text| *fingerprint = new(text).unwrap_or(*fingerprint));
    }

    pub fn retain(&mut self, is_wanted: impl FnMut(&Entry) -> bool) {
        self.entries.retain(is_wanted);
    }

    pub fn attribution(&self, entry: &Entry) -> &Attribution {
        &self.attributions[entry.attribution as usize]
    }

    pub fn is_blank(&self, entry: &Entry) -> bool {
        self.text(entry).trim_ascii().is_empty()
    }

    pub fn functions_not_in(&self, other: &Transcript) -> IndexMap<Arc<str>, Vec<&Entry>> {
        let known: FxHashSet<_> = other.attributions.iter().map(|it| &it.ir_function).collect();
        let lone = self.attributions.iter().map(|it| &it.ir_function);
        let lone: Vec<_> =
            lone.map(|name| name.as_ref().filter(|_| !known.contains(name))).collect();
        let mut functions = IndexMap::<_, Vec<_>>::new();
        for entry in self.entries() {
            if let Some(name) = lone[entry.attribution as usize] {
                functions.entry(name.clone()).or_default().push(entry);
            }
        }
        functions
    }

    /// Gives functions new names, which the log must not have already.
    pub fn rename(&mut self, new_name: impl Fn(&str) -> Option<Arc<str>>) {
        let renamed = self.attributions.drain(..).map(|it| Attribution {
            ir_function: it.ir_function.as_deref().and_then(&new_name).or(it.ir_function),
            ..it
        });
        self.attributions = renamed.collect();
    }

    /// The lines of each function, the functions in order of first appearance.
    pub fn by_function(&self) -> IndexMap<Compilation, Vec<&Entry>> {
        let mut groups = IndexMap::<_, Vec<&Entry>, FxBuildHasher>::default();
        for entry in self.entries() {
            let Attribution { run, ir_function, .. } = self.attribution(entry);
            groups.entry((run, ir_function)).or_default().push(entry);
        }
        let mut seen = FxHashMap::<_, usize>::default();
        let mut compilations = IndexMap::new();
        for ((_, ir_function), entries) in groups {
            let repeat = seen.entry(ir_function).or_default();
            compilations.insert((ir_function.clone(), *repeat), entries);
            *repeat += 1;
        }
        compilations
    }
}
