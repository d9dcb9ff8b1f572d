//! Where a log comes from, and the compression and encoding that it comes in.

use anyhow::{Context, bail};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::fs::{self, File};
use std::io::{self, Cursor, IsTerminal, Read};
use std::path::{Path, PathBuf};

/// A log that has not been read yet.
pub struct Input {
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
            name,
            size: metadata.is_file().then_some(metadata.len()),
            is_typed: false,
            is_stderr: false,
            source: Source::Path(path.to_owned()),
        })
    }

    /// Standard input.
    pub fn stdin() -> Input {
        let file = fs::metadata("/dev/stdin").ok().filter(fs::Metadata::is_file);
        Input {
            size: file.map(|file| file.len()),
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

    /// Its bytes as they are stored.
    pub fn open(self) -> io::Result<Box<dyn Read + Send>> {
        Ok(match self.source {
            Source::Path(path) => Box::new(File::open(path)?),
            Source::Stream(reader) => reader,
        })
    }
}

/// Undoes compression and UTF-16. All other bytes pass unchanged.
pub fn unpack<'r>(mut stored: impl Read + 'r) -> io::Result<impl Read + 'r> {
    // niffler refuses fewer than five bytes, and takes any text that starts with `BZ` for bzip2.
    let mut head = Vec::new();
    stored.by_ref().take(5).read_to_end(&mut head)?;
    let is_text = head.len() < 5 || (head.starts_with(b"BZ") && head[2] != b'h');
    let mut bytes: Box<dyn Read + 'r> = Box::new(Cursor::new(head).chain(stored));
    if !is_text {
        let (unpacked, format) = niffler::get_reader(bytes).map_err(io::Error::other)?;
        bytes = match format {
            niffler::Format::No => unpacked,
            _ => Box::new(Archive(unpacked)),
        };
    }
    Ok(DecodeReaderBytesBuilder::new().utf8_passthru(true).build(bytes))
}

/// Gives a decompressor's terse errors their cause.
struct Archive<R>(R);

impl<R: Read> Read for Archive<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| match error.raw_os_error() {
            Some(_) => error,
            None => io::Error::other(format!("the archive is truncated or damaged ({error})")),
        })
    }
}
