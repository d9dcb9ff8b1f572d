//! Writes a file of stacks, and makes way for it.

use super::{
    Checksum, PACKINGS, Reader, SIGNATURE, VERSION, find_beside, path_beside, with_suffix,
};
use crate::catalog::fields::quoted;
use crate::input::{Frame, LineStacks, Stack, StackId};
use bstr::ByteSlice;
use rustc_hash::FxHashMap;
use std::fmt::Write as _;
use std::fs;
use std::io::{self, Write};
use std::path::Path;

/// A log that was cut short loses the stacks of at most this many of its last lines.
const MAX_BLOCK_LINES: usize = 256;

/// Fails if `path` holds something other than stacks, which new ones must not overwrite.
pub fn check_replaceable(path: &Path) -> io::Result<()> {
    if path.metadata().is_ok_and(|file| !file.is_file() || file.len() > 0) && !is_stacks(path) {
        let path = path.display();
        return Err(io::Error::other(format!(
            "the stacks would overwrite {path}, which holds none"
        )));
    }
    Ok(())
}

/// Removes the stacks of a log that is being replaced. A compressed copy of the old log that still
/// uses them gets them under its own name.
pub fn retire_beside(log: &Path) -> io::Result<()> {
    for log in [log.to_owned()].into_iter().chain(fs::canonicalize(log)) {
        let path = path_beside(&log);
        if !is_stacks(&path) {
            continue;
        }
        for packed in PACKINGS.map(|packing| with_suffix(&log, packing)) {
            if packed.is_file() && find_beside(&packed).as_ref() == Some(&path) {
                fs::copy(&path, path_beside(&packed))?;
            }
        }
        fs::remove_file(path)?;
    }
    Ok(())
}

fn is_stacks(path: &Path) -> bool {
    path.is_file() && Reader::open(path).is_ok()
}

/// Appends to a file of stacks, which is whole after each call.
pub struct Writer<W> {
    file: W,
    rows: String,
    frames: FxHashMap<Frame, usize>,
    stacks: FxHashMap<StackId, usize>,
}

impl<W: Write> Writer<W> {
    pub fn new(mut file: W) -> io::Result<Writer<W>> {
        writeln!(file, "{SIGNATURE} {VERSION}")?;
        let (frames, stacks) = Default::default();
        Ok(Writer { file, rows: String::new(), frames, stacks })
    }

    /// Writes `stacks`, which has an item for each line of `text`.
    pub fn append(&mut self, text: &[u8], stacks: &[LineStacks]) -> io::Result<()> {
        let mut lines = text.lines_with_terminator();
        for block in stacks.chunks(MAX_BLOCK_LINES) {
            let mut checksum = Checksum::default();
            let mut numbers = String::new();
            for (stacks, line) in block.iter().zip(&mut lines) {
                checksum.add(line);
                let _ = write!(numbers, " {}", self.number(stacks.printed.as_deref()));
                if let Some(created) = &stacks.created {
                    let _ = write!(numbers, "+{}", self.number(Some(created)));
                }
            }
            let _ = writeln!(self.rows, "lines {}{numbers}", checksum.0.finalize());
        }
        self.file.write_all(std::mem::take(&mut self.rows).as_bytes())
    }

    /// The number of `stack` in the file. A new stack is declared first.
    fn number(&mut self, stack: Option<&Stack>) -> usize {
        let Some(stack) = stack else { return 0 };
        if let Some(&number) = self.stacks.get(&stack.id) {
            return number;
        }
        let caller = self.number(stack.caller.as_deref());
        let next_frame = self.frames.len() + 1;
        let frame = *self.frames.entry(stack.frame.clone()).or_insert(next_frame);
        if frame == next_frame {
            let place = stack.frame.place.as_ref();
            let place = place.map(|(file, line)| format!(" {} {line}", quoted(file)));
            let function = quoted(&stack.frame.function);
            let _ = writeln!(self.rows, "frame {function}{}", place.unwrap_or_default());
        }
        let _ = writeln!(self.rows, "stack {frame} {caller}");
        self.stacks.insert(stack.id, self.stacks.len() + 1);
        self.stacks.len()
    }
}
