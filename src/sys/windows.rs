//! Windows. `unix.rs` says what each function is for.

use signal_hook::{consts::SIGINT, low_level};
use std::fs::{File, Metadata, OpenOptions};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::{AsHandle, AsRawHandle, RawHandle};
use std::process::{self, Child, Command, ExitStatus, Stdio};
use std::time::{Duration, SystemTime};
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

pub fn open_locked(options: &mut OpenOptions, path: &Path) -> io::Result<File> {
    const FILE_SHARE_READ: u32 = 1;
    const ERROR_SHARING_VIOLATION: i32 = 32;
    options.share_mode(FILE_SHARE_READ).open(path).map_err(|error| match error.raw_os_error() {
        Some(ERROR_SHARING_VIOLATION) => io::ErrorKind::WouldBlock.into(),
        _ => error,
    })
}

/// A pipe keeps the size that it was made with.
pub fn enlarge_pipe(_stream: impl AsHandle) {}

pub fn unread_bytes(pipe: &io::PipeReader, patience: Duration) -> io::Result<Option<usize>> {
    /// An anonymous pipe cannot be waited for, and holds little.
    const NAP: Duration = Duration::from_millis(1);
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn PeekNamedPipe(
            pipe: RawHandle,
            buffer: *mut u8,
            room: u32,
            copied: *mut u32,
            unread: *mut u32,
            left_of_message: *mut u32,
        ) -> i32;
    }
    let (mut unread, none) = (0, std::ptr::null_mut::<u32>());
    // SAFETY: the call fills only the number.
    if unsafe { PeekNamedPipe(pipe.as_raw_handle(), none.cast(), 0, none, &mut unread, none) } == 0
    {
        let error = io::Error::last_os_error();
        return if error.kind() == io::ErrorKind::BrokenPipe { Ok(None) } else { Err(error) };
    }
    if unread == 0 {
        std::thread::sleep(patience.min(NAP));
    }
    Ok(Some(unread as usize))
}

/// The console hands Ctrl-C to all its processes, and there is no other signal.
pub struct GroupWitness;

impl GroupWitness {
    pub fn new() -> GroupWitness {
        GroupWitness
    }

    pub fn pass_on(&mut self, _signal: i32, _child: &Child) {}
}

pub fn kill_tree(process: u32) {
    let _ = Command::new("taskkill").args(["/F", "/T", "/PID", &process.to_string()]).output();
}

/// A write to a pipe that nobody reads fails, and ends no process.
pub fn hand_over(_pipe: io::PipeReader, _destination: impl Into<Stdio>) {}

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

/// No named pipe can stand in a folder.
pub fn named_pipe(_path: &Path) -> Option<std::fs::File> {
    None
}
