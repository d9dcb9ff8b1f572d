//! What is kept of a compiler's log on its way to the decoder.

use crate::analysis::alarm::is_error;
use crate::sys;
use bstr::ByteSlice;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ChildStdout;
use std::sync::{Arc, Mutex, PoisonError, mpsc::Sender};
use std::thread::{self, JoinHandle};

/// Room for an error and its stack dump.
const TAIL_BYTES: usize = 64 << 10;
const LAST_WORDS_LINES: usize = 8;

/// A log that is copied as it is read. Dropped early, it copies the rest.
pub struct Tap<R: Read> {
    log: R,
    copy: Option<Saved>,
    tail: Tail,
    relay: Option<JoinHandle<()>>,
}

/// The file of `--save`.
pub struct Saved {
    file: File,
    path: PathBuf,
    /// Hears how the copy of the rest went.
    done: Sender<io::Result<()>>,
}

impl Saved {
    /// Leaves what the file holds, since the compiler may yet fail to start.
    pub fn open(path: &Path, done: Sender<io::Result<()>>) -> io::Result<Saved> {
        let file = File::options().write(true).create(true).truncate(false).open(path);
        Ok(Saved {
            file: file.map_err(|error| cannot_write(path, error))?,
            path: path.into(),
            done,
        })
    }
}

impl<R: Read> Tap<R> {
    /// What comes from `stdout` is handed on to ours.
    pub fn new(
        log: R,
        copy: Option<Saved>,
        tail: Tail,
        stdout: Option<ChildStdout>,
    ) -> io::Result<Self> {
        if let Some(Saved { file, path, .. }) = &copy
            && sys::file_size(file).is_some()
        {
            file.set_len(0).map_err(|error| cannot_write(path, error))?;
        }
        let relay =
            stdout.map(|stdout| thread::Builder::new().spawn(|| relay(stdout))).transpose()?;
        Ok(Tap { log, copy, tail, relay })
    }
}

impl<R: Read> Read for Tap<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.log.read(buffer)?;
        self.tail.extend(&buffer[..length]);
        if let Some(Saved { file, path, .. }) = &mut self.copy
            && let Err(error) = file.write_all(&buffer[..length])
        {
            let error = cannot_write(path, error);
            self.copy = None;
            return Err(error);
        }
        // The compiler's own output comes before the results.
        if let Some(relay) = self.relay.take_if(|_| length == 0) {
            let _ = relay.join();
        }
        Ok(length)
    }
}

impl<R: Read> Drop for Tap<R> {
    fn drop(&mut self) {
        if let Some(done) = self.copy.as_ref().map(|copy| copy.done.clone()) {
            let _ = done.send(io::copy(self, &mut io::sink()).map(drop));
        }
    }
}

/// Reads to the end, even when nothing can be written any more.
fn relay(mut stdout: ChildStdout) {
    let mut buffer = [0; 8 << 10];
    while let Ok(length @ 1..) = stdout.read(&mut buffer) {
        let _ = io::stdout().write_all(&buffer[..length]).and_then(|()| io::stdout().flush());
    }
}

fn cannot_write(path: &Path, error: io::Error) -> io::Error {
    io::Error::other(format!("cannot write {}: {error}", path.display()))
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
