//! A decoded log, kept compactly in memory for comparison.

use super::fingerprint::{fingerprint, is_command_line};
use crate::decode::Line;
use crate::model::{MessageId, OriginId, PassId, SiteId};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::sync::Arc;

/// The lines of one log that take part in a comparison.
#[derive(Default)]
pub struct Transcript {
    /// In the order of the log.
    pub(super) entries: Vec<Entry>,
    text: Vec<u8>,
    attributions: IndexSet<Attribution, FxBuildHasher>,
}

/// One line of a transcript.
#[derive(Clone, Copy)]
pub struct Entry {
    /// The line's number in the log.
    pub number: u64,
    pub(super) fingerprint: u64,
    text_start: usize,
    text_length: u32,
    attribution: u32,
}

/// Who printed a line. Many lines share one.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Attribution {
    pub pass: Option<PassId>,
    pub site: Option<SiteId>,
    pub origin: Option<OriginId>,
    /// The message, on the line that begins it only.
    pub begun_message: Option<MessageId>,
    pub ir_function: Option<Arc<str>>,
    begins_message: bool,
    run: u32,
}

/// What the lines of two logs are aligned by.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Compilation {
    /// `None` for the lines outside any function.
    pub ir_function: Option<Arc<str>>,
    /// How many earlier runs in the log compiled a function of this name.
    pub repeat: usize,
}

impl Transcript {
    /// Keeps the next line, unless it is of a kind that is never compared.
    pub fn push(&mut self, line: &Line<'_>) {
        if line.is_binary() || is_command_line(line.text) {
            return;
        }
        let (attribution, _) = self.attributions.insert_full(Attribution {
            pass: line.pass(),
            site: line.site(),
            origin: line.origin(),
            begun_message: line.message().filter(|_| line.begins_message),
            ir_function: line.ir_function.cloned(),
            begins_message: line.begins_message,
            run: line.run,
        });
        self.entries.push(Entry {
            number: line.number,
            fingerprint: fingerprint(line.text),
            text_start: self.text.len(),
            text_length: line.text.len() as u32,
            attribution: attribution as u32,
        });
        self.text.extend_from_slice(line.text);
    }

    /// The line as the compiler wrote it.
    pub fn text(&self, entry: &Entry) -> &[u8] {
        &self.text[entry.text_start..][..entry.text_length as usize]
    }

    /// Who printed the line.
    pub fn attribution(&self, entry: &Entry) -> &Attribution {
        &self.attributions[entry.attribution as usize]
    }

    pub(super) fn is_blank(&self, entry: &Entry) -> bool {
        self.text(entry).trim_ascii().is_empty()
    }

    /// Whether a site started to print on this line.
    pub(super) fn begins_message(&self, entry: &Entry) -> bool {
        self.attribution(entry).begins_message
    }

    /// The lines of each function, the functions in order of first appearance.
    pub(super) fn by_function(&self) -> IndexMap<Compilation, Vec<&Entry>> {
        let mut groups = IndexMap::<_, Vec<&Entry>, FxBuildHasher>::default();
        for entry in &self.entries {
            let Attribution { run, ir_function, .. } = self.attribution(entry);
            groups.entry((run, ir_function)).or_default().push(entry);
        }
        let mut seen = FxHashMap::<_, usize>::default();
        let mut compilations = IndexMap::new();
        for ((_, ir_function), entries) in groups {
            let repeat = seen.entry(ir_function).or_default();
            compilations
                .insert(Compilation { ir_function: ir_function.clone(), repeat: *repeat }, entries);
            *repeat += 1;
        }
        compilations
    }
}
