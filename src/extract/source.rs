//! One file of C++, which is read only if its text is needed; and remarks on such files.

use crate::catalog::{Error, read::read_text};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::fs::File;
use std::path::PathBuf;
use std::sync::OnceLock;
use xxhash_rust::xxh3::xxh3_64;

/// LLVM's largest hand-written file has under 3 MiB.
const MAX_SOURCE_MIB: u64 = 32;

#[derive(Default)]
pub(crate) struct Source {
    /// From the root of the tree, with `/` between folders.
    pub path: String,
    pub location: PathBuf,
    text: OnceLock<Result<String, Error>>,
    digest: OnceLock<u64>,
}

impl Source {
    pub fn on_disk(path: String, location: PathBuf) -> Source {
        Source { path, location, ..Source::default() }
    }

    #[cfg(any(test, fuzzing))]
    pub fn in_memory(path: &str, text: &str) -> Source {
        Source { path: path.into(), text: Ok(text.into()).into(), ..Source::default() }
    }

    /// Empty if it cannot be read.
    pub fn text(&self) -> &str {
        self.read().as_deref().unwrap_or_default()
    }

    pub fn fault(&self) -> Option<&Error> {
        self.read().as_ref().err()
    }

    pub fn digest(&self) -> u64 {
        *self.digest.get_or_init(|| xxh3_64(self.text().as_bytes()))
    }

    /// Spares the reading of a file that is known not to have changed.
    pub fn assume_digest(&mut self, digest: u64) {
        self.digest = digest.into();
    }

    fn read(&self) -> &Result<String, Error> {
        self.text.get_or_init(|| {
            let text = read_text(File::open(&self.location)?, "a source file", MAX_SOURCE_MIB)?;
            // Compilers take a lone CR for a line end.
            Ok(if text.contains('\n') { text } else { text.replace('\r', "\n") })
        })
    }
}

/// Something that was skipped or could not be made out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Note {
    pub path: String,
    pub line: Option<u32>,
    pub text: String,
}

impl Note {
    pub fn new(path: &str, line: Option<u32>, text: impl Into<String>) -> Note {
        Note { path: path.to_owned(), line, text: text.into() }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(out, "{}:{line}: {}", self.path, self.text),
            None => write!(out, "{}: {}", self.path, self.text),
        }
    }
}
