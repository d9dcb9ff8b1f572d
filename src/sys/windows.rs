//! Windows. `unix.rs` says what each function is for.

use signal_hook::{consts::SIGINT, low_level};
use std::fs::{File, Metadata};
use std::os::windows::io::AsHandle;
use std::process::{self, Command, ExitStatus};
use std::time::SystemTime;
use std::{
    io,
    path::{Path, PathBuf},
};

pub const KEYBOARD_SIGNALS: [i32; 1] = [SIGINT];

pub fn file_size(stream: impl AsHandle) -> Option<u64> {
    let file = File::from(stream.as_handle().try_clone_to_owned().ok()?);
    // Its metadata would call a pipe a file.
    winapi_util::file::typ(&file).ok().filter(winapi_util::file::Type::is_disk)?;
    Some(file.metadata().ok()?.len())
}

pub fn changed_at(file: &Metadata) -> Option<SystemTime> {
    file.modified().ok()
}

pub fn holds_descriptors(_folder: &Path) -> bool {
    false
}

pub fn path_of_stdin() -> Option<PathBuf> {
    None
}

pub fn keyboard() -> io::Result<File> {
    File::options().read(true).write(true).open("CONIN$")
}

/// There is no job control.
pub fn suspend() {}

pub fn watch_signals(is_fatal: fn(i32) -> bool) -> io::Result<()> {
    let handler = move || {
        if is_fatal(SIGINT) {
            process::exit(128 + SIGINT);
        }
    };
    // SAFETY: Windows runs the handler of Ctrl-C on a thread of its own, so it may do anything.
    unsafe { low_level::register(SIGINT, handler) }.map(drop)
}

pub fn exit_code(status: ExitStatus) -> u8 {
    status.code().and_then(|code| code.try_into().ok()).unwrap_or(u8::MAX)
}

/// Randomisation cannot be turned off for one process.
pub fn fix_addresses(_command: &mut Command) {}
