//! A file, a pipe or standard input.

use super::ShownLines;
use super::stack::{LiveStacks, LogStacks};
use super::{remarks_file, stacks_file};
use crate::sys;
use anyhow::{Context, bail};
use std::fs;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

pub struct Input {
    /// The stacks that are being recorded with the log.
    pub stacks: Option<LiveStacks>,
    /// The lines of the log that the user has been shown already.
    pub shown: Option<ShownLines>,
    /// The YAML remarks that are to be read with the log.
    pub remarks: Option<PathBuf>,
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
            remarks: None,
            shown: None,
            name,
            size: metadata.is_file().then_some(metadata.len()),
            is_typed: false,
            is_stderr: false,
            source: Source::Path(path.to_owned()),
        })
    }

    pub fn stdin() -> Input {
        sys::enlarge_pipe(io::stdin());
        Input {
            size: sys::file_size(io::stdin()),
            is_typed: io::stdin().is_terminal(),
            ..Input::stream("standard input", io::stdin())
        }
    }

    pub fn stderr_of(compiler: &str, reader: impl Read + Send + 'static) -> Input {
        Input { is_stderr: true, ..Input::stream(compiler, reader) }
    }

    pub fn stream(name: &str, reader: impl Read + Send + 'static) -> Input {
        Input {
            stacks: None,
            remarks: None,
            shown: None,
            name: name.to_owned(),
            size: None,
            is_typed: false,
            is_stderr: false,
            source: Source::Stream(Box::new(reader)),
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The stored size in bytes, or `None` for a pipe.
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

    /// The stacks that are being recorded with the log, or else those that lie beside its file.
    pub fn take_stacks(&mut self) -> anyhow::Result<Option<LogStacks>> {
        match self.stacks.take() {
            Some(stacks) => Ok(Some(stacks)),
            None => self.file().map_or(Ok(None), |log| stacks_file::open_beside(&log)),
        }
    }

    /// Takes up the YAML remarks that lie beside its file, if any do.
    pub fn with_remarks_beside(self) -> Input {
        Input { remarks: self.file().and_then(|log| remarks_file::find_beside(&log)), ..self }
    }

    pub fn open(self) -> io::Result<Box<dyn Read + Send>> {
        Ok(match self.source {
            Source::Path(path) => {
                let file = sys::open_input(&path)?;
                sys::enlarge_pipe(&file);
                Box::new(file)
            }
            Source::Stream(reader) => reader,
        })
    }
}
