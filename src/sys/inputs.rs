//! Keeps an output from replacing a file that the command reads, however it came by that file.

use same_file::Handle;
use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::{Mutex, OnceLock, PoisonError};

/// The existing files that are to be replaced, each with what to call it.
static OUTPUTS: Mutex<Vec<(String, Handle)>> = Mutex::new(Vec::new());
/// The first refusal. A reader for which the file was optional may have gone on without it.
static REFUSAL: OnceLock<String> = OnceLock::new();

/// From now on, `file` cannot be an input.
pub fn declare_output(name: String, file: Handle) {
    OUTPUTS.lock().unwrap_or_else(PoisonError::into_inner).push((name, file));
}

/// Opens a file to read it, unless it is an output.
pub fn open_input(path: &Path) -> io::Result<File> {
    check_input(path)?;
    File::open(path)
}

/// Fails if `path` is an output.
pub fn check_input(path: &Path) -> io::Result<()> {
    let outputs = OUTPUTS.lock().unwrap_or_else(PoisonError::into_inner);
    // To open a pipe may block.
    if outputs.is_empty() || !path.is_file() {
        return Ok(());
    }
    let input = Handle::from_path(path).ok();
    let Some((name, _)) = outputs.iter().find(|(_, output)| Some(output) == input.as_ref()) else {
        return Ok(());
    };
    let path = path.display();
    let refusal =
        format!("{name} would overwrite {path}: one file is both an input and the output");
    REFUSAL.get_or_init(|| refusal.clone());
    Err(io::Error::other(refusal))
}

/// Fails if any input was refused. Call it before an output is put in place.
pub fn check_inputs_so_far() -> io::Result<()> {
    REFUSAL.get().map_or(Ok(()), |refusal| Err(io::Error::other(refusal.clone())))
}
