//! Where a result goes: standard output, or a file that is replaced whole or not at all.

use super::screen::Screen;
use crate::sys;
use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

const BUFFER_BYTES: usize = 64 << 10;
/// Linux follows this many symbolic links in one path.
const MAX_SYMLINKS: usize = 40;

/// A buffered writer whose errors name it. Dropped without `commit`, it leaves a file as it was.
pub struct Output {
    writer: BufWriter<Destination>,
    name: String,
}

enum Destination {
    Stdout(io::Stdout),
    /// A device, a pipe or an inherited descriptor, none of which can be replaced.
    Direct(File),
    Replacement {
        draft: NamedTempFile,
        target: PathBuf,
    },
}

impl Output {
    pub fn stdout() -> Output {
        Output::new(Destination::Stdout(io::stdout()), "standard output".into())
    }

    /// The file at `path`, or standard output for `-`. Symbolic links and permissions are kept.
    pub fn create(path: &Path) -> io::Result<Output> {
        if path == Path::new("-") {
            return Ok(Output::stdout());
        }
        let name = path.display().to_string();
        match Destination::open(path) {
            Ok(destination) => Ok(Output::new(destination, name)),
            Err(error) => Err(named(&name, error)),
        }
    }

    fn new(destination: Destination, name: String) -> Output {
        let writer = BufWriter::with_capacity(BUFFER_BYTES, destination);
        Output { writer, name }
    }

    /// Whether a person sees what is written as it is written.
    pub fn is_terminal(&self) -> bool {
        match self.writer.get_ref() {
            Destination::Stdout(stdout) => stdout.is_terminal(),
            Destination::Direct(file) => file.is_terminal(),
            Destination::Replacement { .. } => false,
        }
    }

    /// Whether the output is a file, as opposed to a terminal or a pipe that may lead to a pager.
    pub fn is_file(&self) -> bool {
        match self.writer.get_ref() {
            Destination::Stdout(stdout) => sys::file_size(stdout).is_some(),
            Destination::Direct(_) => false,
            Destination::Replacement { .. } => true,
        }
    }

    /// The width and the colours to draw with.
    pub fn screen(&self) -> Screen {
        match self.writer.get_ref() {
            Destination::Stdout(_) => Screen::of_stdout(),
            _ => Screen::plain(),
        }
    }

    /// Writes what is left, and puts a file in its place.
    pub fn commit(mut self) -> io::Result<()> {
        self.flush()?;
        sys::check_inputs_so_far()?;
        let Destination::Replacement { draft, target } = self.writer.into_parts().0 else {
            return Ok(());
        };
        // Some file systems report a full disk only now.
        let synced = draft.as_file().sync_all();
        let placed = synced.and_then(|()| draft.persist(target).map_err(|failure| failure.error));
        placed.map(drop).map_err(|error| named(&self.name, error))
    }

    /// Ends a partial result: a stream gets it, a file does not. Returns the name of such a file.
    pub fn abandon(mut self) -> io::Result<Option<String>> {
        match self.writer.get_ref() {
            Destination::Replacement { .. } => Ok(Some(self.name)),
            _ => self.flush().map(|()| None),
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }
    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.writer.write_all(bytes).map_err(|error| named(&self.name, error))
    }
    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush().map_err(|error| named(&self.name, error))
    }
}

/// Names the output in `error`. It keeps the kind, by which a closed pipe is told from a full disk.
fn named(name: &str, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write {name}: {error}"))
}

/// Names the file in a failure to write it. Unlike a closed stdout, this is an error whatever its kind.
pub fn cannot_write(path: &Path, cause: io::Error) -> io::Error {
    io::Error::other(format!("cannot write {}: {cause}", path.display()))
}

impl Destination {
    fn open(path: &Path) -> io::Result<Destination> {
        // Opening first refuses a read-only file, which a rename would not.
        let old = match OpenOptions::new().append(true).open(path) {
            Ok(file) => Some(file),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let target = follow_links(path)?;
        let permissions = match old {
            Some(file)
                if sys::holds_descriptors(folder(&target)) || !file.metadata()?.is_file() =>
            {
                return Ok(Destination::Direct(file));
            }
            Some(file) => Some(file.metadata()?.permissions()),
            None => None,
        };
        // Made like any new file, so that the umask applies.
        let create = |path: &Path| File::create_new(path);
        let draft = sys::removed_on_signal(|| {
            tempfile::Builder::new().prefix(".passtrace-").make_in(folder(&target), create)
        })?;
        if let Some(permissions) = permissions {
            draft.as_file().set_permissions(permissions)?;
        }
        Ok(Destination::Replacement { draft, target })
    }

    fn stream(&mut self) -> &mut dyn Write {
        match self {
            Destination::Stdout(stdout) => stdout,
            Destination::Direct(file) => file,
            Destination::Replacement { draft, .. } => draft.as_file_mut(),
        }
    }
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream().write(bytes)
    }
    fn flush(&mut self) -> io::Result<()> {
        self.stream().flush()
    }
}

/// Where `path` leads, even if nothing is there yet. Stops at a file descriptor.
pub fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_SYMLINKS {
        if sys::holds_descriptors(folder(&path)) || !path.is_symlink() {
            break;
        }
        path = folder(&path).join(fs::read_link(&path)?);
    }
    Ok(path)
}

/// The folder that holds `path`.
pub fn folder(path: &Path) -> &Path {
    let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty());
    parent.unwrap_or(Path::new("."))
}
