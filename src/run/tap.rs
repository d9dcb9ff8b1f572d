//! What is kept of a compiler's log on its way to the decoder.

use crate::events::alarm::is_error;
use bstr::ByteSlice;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

/// Room for an error and its stack dump.
const TAIL_BYTES: usize = 64 << 10;
const LAST_WORDS_LINES: usize = 8;

/// A log that is copied as it is read.
pub struct Tap<R> {
    pub log: R,
    /// Gets all of it, for `--save`.
    pub copy: Option<(File, PathBuf)>,
    pub tail: Tail,
}

impl<R: Read> Read for Tap<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.log.read(buffer)?;
        self.tail.extend(&buffer[..length]);
        if let Some((file, path)) = &mut self.copy {
            file.write_all(&buffer[..length]).map_err(|error| {
                io::Error::other(format!("cannot write {}: {error}", path.display()))
            })?;
        }
        Ok(length)
    }
}

/// The end of a log, which another thread reads.
#[derive(Clone, Default)]
pub struct Tail(Arc<Mutex<Vec<u8>>>);

impl Tail {
    /// The last lines, unless the log ends in an error that the views know for one and repeat.
    pub fn unreported_lines(&self) -> Vec<String> {
        let bytes = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let lines: Vec<_> = bytes.lines().collect();
        if lines.iter().any(|line| is_error(line)) {
            return Vec::new();
        }
        let last = &lines[lines.len().saturating_sub(LAST_WORDS_LINES)..];
        last.iter().map(|line| line.to_str_lossy().into_owned()).collect()
    }

    fn extend(&self, more: &[u8]) {
        let mut bytes = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        bytes.extend_from_slice(more);
        if bytes.len() > 2 * TAIL_BYTES {
            let excess = bytes.len() - TAIL_BYTES;
            bytes.drain(..excess);
        }
    }
}
