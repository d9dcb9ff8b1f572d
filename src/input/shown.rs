//! The lines that `run` has shown the user as they came, which an alarm need not repeat.

use bstr::ByteSlice;
use rustc_hash::FxHashSet;
use std::sync::{Arc, Mutex, PoisonError};
use xxhash_rust::xxh3::xxh3_64;

/// At least this many of the last lines are remembered.
const KEPT_LINES: usize = 1 << 16;
const MAX_LINE_BYTES: usize = 1 << 20;
const NOTE: &str = "[shown on stderr as it came]";

/// Shared by the thread that shows the lines and the one that reports the errors.
#[derive(Clone, Default)]
pub struct ShownLines(Arc<Mutex<Lines>>);

#[derive(Default)]
struct Lines {
    /// The hashes of the newer lines, and of the older ones.
    hashes: [FxHashSet<u64>; 2],
    unfinished: Vec<u8>,
}

impl ShownLines {
    /// Takes the next text that is shown, and says whether that begins a line.
    pub fn add(&self, text: &[u8]) -> bool {
        let lines = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let begins_line = lines.unfinished.is_empty();
        for piece in text.lines_with_terminator() {
            lines.unfinished.extend_from_slice(piece);
            if piece.ends_with(b"\n") || lines.unfinished.len() > MAX_LINE_BYTES {
                if lines.hashes[0].len() == KEPT_LINES {
                    lines.hashes[1] = std::mem::take(&mut lines.hashes[0]);
                }
                lines.hashes[0].insert(hash(&lines.unfinished));
                lines.unfinished.clear();
            }
        }
        begins_line
    }

    pub fn has(&self, line: &[u8]) -> bool {
        let (lines, hash) = (self.0.lock().unwrap_or_else(PoisonError::into_inner), hash(line));
        lines.hashes.iter().any(|hashes| hashes.contains(&hash))
            || !lines.unfinished.is_empty() && hash == self::hash(&lines.unfinished)
    }

    /// Puts one note in place of the lines of `error` that were shown.
    pub fn shorten(&self, error: &mut Vec<String>) {
        let was_shown = |line: &String| self.has(line.as_bytes());
        if let Some(first) = error.iter().position(|line| !line.is_empty() && was_shown(line)) {
            let mut rest = error.split_off(first);
            rest.retain(|line| !was_shown(line));
            error.push(NOTE.to_owned());
            error.append(&mut rest);
        }
    }
}

/// The same for a line as it was written and as the decoder gives it.
fn hash(line: &[u8]) -> u64 {
    let plain = anstream::adapter::strip_str(&line.to_str_lossy()).to_string();
    xxh3_64(plain.trim().as_bytes())
}
