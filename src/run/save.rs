//! The file of `run --save`, and the stacks beside it.

use crate::input::stacks_file;
use crate::render::output::{cannot_write, follow_links};
use crate::sys;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Dropped before `begin`, it leaves everything as it was.
pub struct SavedLog {
    file: File,
    path: PathBuf,
    /// The file, if we made it and no log has begun in it.
    made: Option<PathBuf>,
}

impl SavedLog {
    /// Changes nothing that is there, since the compiler may yet fail to start.
    pub fn open(path: &Path, with_stacks: bool) -> io::Result<SavedLog> {
        let made = (!path.exists()).then(|| follow_links(path)).transpose()?;
        let file = sys::open_locked(File::options().write(true).create(true).truncate(false), path);
        let file = file.map_err(|cause| match cause.kind() {
            io::ErrorKind::WouldBlock => io::Error::other("another run is saving its log there"),
            _ => cause,
        });
        let file = file.map_err(|cause| cannot_write(path, cause))?;
        let saved = SavedLog { file, path: path.into(), made };
        if let Some(stacks) = saved.stacks_path().filter(|_| with_stacks) {
            stacks_file::check_replaceable(&stacks)?;
        }
        Ok(saved)
    }

    /// Where its stacks go. A pipe or a device has none.
    pub fn stacks_path(&self) -> Option<PathBuf> {
        let log = follow_links(&self.path)
            .ok()
            .filter(|log| !sys::holds_descriptors(log.parent().unwrap_or(log)))?;
        sys::file_size(&self.file).map(|_| stacks_file::path_beside(&log))
    }

    /// Does away with the old log and its stacks.
    pub fn begin(&mut self) -> io::Result<()> {
        self.made = None;
        if sys::file_size(&self.file).is_some() {
            stacks_file::retire_beside(&self.path)?;
            self.file.set_len(0).map_err(|cause| cannot_write(&self.path, cause))?;
        }
        Ok(())
    }

    pub fn append(&mut self, text: &[u8]) -> io::Result<()> {
        self.file.write_all(text).map_err(|cause| cannot_write(&self.path, cause))
    }
}

impl Drop for SavedLog {
    fn drop(&mut self) {
        if let Some(made) = &self.made {
            let _ = fs::remove_file(made);
        }
    }
}
