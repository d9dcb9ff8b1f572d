//! Finds the classes of lines on a thread of its own, ahead of the decoder.
//!
//! The thread knows nothing of prefixes or colour codes, so what it finds are hints. The decoder
//! takes one only for a line whose text is as it came, and would itself have found the same class.
//! The result therefore does not depend on whether the thread runs.

use super::classes::Classes;
use super::shape_cache::Key;
use crate::model::{Class, ClassId, Model, Prefixes};

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::{Builder, Scope};

/// How many reads the thread may be ahead by.
const MAX_CHUNKS: usize = 8;
/// A longer line that two reads share is left to the decoder.
const MAX_CARRIED_BYTES: usize = 1 << 16;

/// The bytes of one read, with what the thread found in them.
pub struct Chunk {
    bytes: Vec<u8>,
    /// One for each line that ends in the chunk.
    hints: Vec<Option<ClassId>>,
    new_classes: Vec<Class>,
    /// The thread has emptied its caches, and numbers its classes afresh.
    starts_afresh: bool,
}

/// The decoder's end of the thread, which ends when this is dropped.
pub struct Ahead {
    unmatched: SyncSender<Vec<u8>>,
    matched: Receiver<Chunk>,
    in_flight: usize,
}

impl Ahead {
    /// `None` if the system gives no thread.
    pub fn spawn<'s, 'm: 's>(scope: &'s Scope<'s, '_>, model: &'m Model) -> Option<Ahead> {
        let (unmatched, reads) = sync_channel(MAX_CHUNKS);
        let (chunks, matched) = sync_channel(MAX_CHUNKS);
        let work = move || {
            let mut finder = Finder::new(model);
            reads.into_iter().all(|bytes| chunks.send(finder.chunk(bytes)).is_ok())
        };
        Builder::new().spawn_scoped(scope, work).ok()?;
        Some(Ahead { unmatched, matched, in_flight: 0 })
    }

    /// Gives the thread a read. Returns an earlier one if the thread is then as far ahead as it may be.
    pub fn push(&mut self, bytes: &[u8]) -> Option<Chunk> {
        self.unmatched.send(bytes.to_vec()).expect("the thread outlives its channel");
        self.in_flight += 1;
        if self.in_flight < MAX_CHUNKS { None } else { self.pop() }
    }

    /// Waits for the oldest read that the thread has, if it has any.
    pub fn pop(&mut self) -> Option<Chunk> {
        self.in_flight = self.in_flight.checked_sub(1)?;
        Some(self.matched.recv().expect("the thread outlives its channel"))
    }
}

/// The hints for the lines that the decoder has yet to match.
#[derive(Default)]
pub struct Hints {
    lines: VecDeque<Option<ClassId>>,
    /// The thread's classes, each with the decoder's number for it once it has one.
    classes: Vec<(Class, Option<ClassId>)>,
}

impl Hints {
    /// Returns the chunk's bytes.
    pub fn add(&mut self, chunk: Chunk) -> Vec<u8> {
        if chunk.starts_afresh {
            self.classes.clear();
            self.lines.iter_mut().for_each(|hint| *hint = None);
        }
        self.classes.extend(chunk.new_classes.into_iter().map(|class| (class, None)));
        self.lines.extend(chunk.hints);
        chunk.bytes
    }

    /// Goes on to the next line, and returns its class among `own` if `is_wanted` and it has a hint.
    #[inline]
    pub fn next(&mut self, is_wanted: bool, own: &mut Classes) -> Option<ClassId> {
        let hint = self.lines.pop_front()?.filter(|_| is_wanted)?;
        let (class, id) = &mut self.classes[usize::from(hint.0)];
        Some(*id.get_or_insert_with(|| own.adopt(class)))
    }

    /// The decoder has numbered its classes afresh.
    pub fn forget_numbers(&mut self) {
        self.classes.iter_mut().for_each(|(_, id)| *id = None);
    }
}

/// The thread's own state.
struct Finder<'m> {
    model: &'m Model,
    prefixes: Prefixes<'m>,
    classes: Classes<'m>,
    classes_sent: usize,
    /// The start of the line that the last read left unfinished. `None` if it is too long.
    carried: Option<Vec<u8>>,
}

impl<'m> Finder<'m> {
    fn new(model: &'m Model) -> Self {
        let (prefixes, classes) = (Prefixes::new(model), Classes::new(model));
        Finder { model, prefixes, classes, classes_sent: 0, carried: Some(Vec::new()) }
    }

    fn chunk(&mut self, bytes: Vec<u8>) -> Chunk {
        let starts_afresh = self.classes.is_full();
        if starts_afresh {
            (self.classes, self.classes_sent) = (Classes::new(self.model), 0);
        }
        let mut hints = Vec::new();
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', &bytes) {
            hints.push(if start == 0 {
                self.carry(&bytes[..end]);
                let line = self.carried.replace(Vec::new());
                line.and_then(|line| self.hint(&line, line.len()))
            } else {
                self.hint(&bytes[start..], end - start)
            });
            start = end + 1;
        }
        self.carry(&bytes[start..]);
        let new_classes = self.classes.all()[self.classes_sent..].to_vec();
        self.classes_sent += new_classes.len();
        Chunk { bytes, hints, new_classes, starts_afresh }
    }

    fn carry(&mut self, bytes: &[u8]) {
        self.carried.take_if(|carried| carried.len() + bytes.len() > MAX_CARRIED_BYTES);
        self.carried.iter_mut().for_each(|carried| carried.extend_from_slice(bytes));
    }

    /// The class of the line that is the first `length` of `bytes`.
    #[inline]
    fn hint(&mut self, bytes: &[u8], length: usize) -> Option<ClassId> {
        let length = bytes[..length].iter().rposition(|&byte| byte != b'\r')? + 1;
        if self.prefixes.key(&bytes[..length]).is_some() || self.classes.is_full() {
            return None;
        }
        let key = Key::of_layout((bytes, length));
        self.classes.classify(key, self.classes.remembered(key), &bytes[..length])
    }
}
