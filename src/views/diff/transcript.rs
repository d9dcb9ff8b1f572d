//! A decoded log, kept compactly in memory for comparison.

use super::fingerprint::fingerprint;
use crate::decode::Line;
use crate::events::history::{History, Kept};
use crate::events::tags::{COMMAND, REPEATS_COMMAND};
use crate::model::{MessageId, OriginId, PassId, SiteId};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::sync::Arc;

/// Whatever the two logs each have is an array with these indices.
pub const SIDES: [usize; 2] = [0, 1];

/// The lines of one log that take part in a comparison.
#[derive(Default)]
pub struct Transcript {
    pub(super) history: History<Compared>,
    attributions: IndexSet<Attribution, FxBuildHasher>,
}

/// One line of a transcript.
pub type Entry = Kept<Compared>;

pub struct Compared {
    /// The line's number in the log.
    pub number: u64,
    pub(super) fingerprint: u64,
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
    pub begins_message: bool,
    run: u32,
}

/// What the lines of two logs are aligned by: the function, if any, and how many earlier runs in the
/// log compiled one of that name.
type Compilation = (Option<Arc<str>>, usize);

impl Transcript {
    /// Keeps the next line, unless it is of a kind that is never compared.
    pub fn push(&mut self, line: &Line<'_>) {
        // The commands are expected to differ.
        if line.is_binary() || COMMAND.is_on(line.body()) || REPEATS_COMMAND.is_on(line.body()) {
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
        let (number, fingerprint) = (line.number, fingerprint(line.text));
        let attribution = attribution as u32;
        self.history.push(Compared { number, fingerprint, attribution }, &[line.text]);
    }

    /// In the order of the log.
    pub fn entries(&self) -> &[Entry] {
        self.history.lines()
    }

    /// The line as the compiler wrote it.
    pub fn text(&self, entry: &Entry) -> &[u8] {
        self.history.text(entry)
    }

    /// Who printed the line.
    pub fn attribution(&self, entry: &Entry) -> &Attribution {
        &self.attributions[entry.attribution as usize]
    }

    pub(super) fn is_blank(&self, entry: &Entry) -> bool {
        self.text(entry).trim_ascii().is_empty()
    }

    /// The lines of each function that `other` does not name.
    pub(super) fn functions_not_in(&self, other: &Transcript) -> IndexMap<Arc<str>, Vec<&Entry>> {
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
    pub(super) fn rename(&mut self, new_name: impl Fn(&str) -> Option<Arc<str>>) {
        let renamed = self.attributions.drain(..).map(|it| Attribution {
            ir_function: it.ir_function.as_deref().and_then(&new_name).or(it.ir_function),
            ..it
        });
        self.attributions = renamed.collect();
    }

    /// The lines of each function, the functions in order of first appearance.
    pub(super) fn by_function(&self) -> IndexMap<Compilation, Vec<&Entry>> {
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
