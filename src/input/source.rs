//! A file, a pipe or standard input.

use super::stack::LiveStacks;
use crate::sys;
use anyhow::{Context, bail};
use std::fs::{self, File};
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

/// A log that has not been read yet.
pub struct Input {
    /// Those that are being recorded with it.
    pub stacks: Option<LiveStacks>,
    name: String,
    size: Option<u64>,
    is_typed: bool,
    is_stderr: bool,
    source: Source,
}

enum Source {
    /// Opened late: there may be more logs than file descriptors, and opening a FIFO blocks.
    Path(PathBuf),
    Stream(Box<dyn Read + Send>),
}

impl Input {
    /// A file, or standard input for `-`. Fails if there is no such file.
    pub fn named(path: &Path) -> anyhow::Result<Input> {
        if path == Path::new("-") {
            return Ok(Input::stdin());
        }
        let name = path.display().to_string();
        let metadata = fs::metadata(path).with_context(|| name.clone())?;
        if metadata.is_dir() {
            bail!("{name}: is a directory, not a log");
        }
        Ok(Input {
            stacks: None,
            name,
            size: metadata.is_file().then_some(metadata.len()),
            is_typed: false,
            is_stderr: false,
            source: Source::Path(path.to_owned()),
        })
    }

    /// Standard input.
    pub fn stdin() -> Input {
        Input {
            size: sys::file_size(io::stdin()),
            is_typed: io::stdin().is_terminal(),
            ..Input::stream("standard input", io::stdin())
        }
    }

    /// The stderr of a compiler that passtrace started.
    pub fn stderr_of(compiler: &str, reader: impl Read + Send + 'static) -> Input {
        Input { is_stderr: true, ..Input::stream(compiler, reader) }
    }

    /// Any other stream.
    pub fn stream(name: &str, reader: impl Read + Send + 'static) -> Input {
        Input {
            stacks: None,
            name: name.to_owned(),
            size: None,
            is_typed: false,
            is_stderr: false,
            source: Source::Stream(Box::new(reader)),
        }
    }

    /// What to call it in a message.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its bytes before `unpack`; `None` for a pipe.
    pub fn size(&self) -> Option<u64> {
        self.size
    }

    /// It is being typed or pasted into the terminal.
    pub fn is_typed(&self) -> bool {
        self.is_typed
    }

    /// It comes straight from a compiler's stderr, so no `2>&1` can have been forgotten.
    pub fn is_stderr(&self) -> bool {
        self.is_stderr
    }

    /// The regular file that holds it, also where that is standard input and the system tells.
    pub fn file(&self) -> Option<PathBuf> {
        self.size.and(match &self.source {
            Source::Path(path) => Some(path.clone()),
            Source::Stream(_) => sys::path_of_stdin(),
        })
    }

    /// Its bytes as they are stored.
    pub fn open(self) -> io::Result<Box<dyn Read + Send>> {
        Ok(match self.source {
            Source::Path(path) => Box::new(File::open(path)?),
            Source::Stream(reader) => reader,
        })
    }
}
