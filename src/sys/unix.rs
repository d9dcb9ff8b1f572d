//! Linux, macOS and their kin.

#[path = "unix_processes.rs"]
mod processes;

pub use processes::{GroupWitness, hand_over, kill_tree};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{FileType, FlockOperation, flock, fstat};
use rustix::io::{Errno, ioctl_fionread};
use rustix::process::{Signal, kill_current_process_group};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::{iterator::Signals, low_level};
use std::fs::{self, File, Metadata, OpenOptions};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};
use std::time::{Duration, SystemTime};
use std::{
    io,
    os::fd::AsFd,
    path::{Path, PathBuf},
    thread,
};

/// The signals of Ctrl-C and Ctrl-\.
pub const KEYBOARD_SIGNALS: [i32; 2] = [SIGINT, SIGQUIT];

/// The size of the regular file behind a descriptor.
pub fn file_size(stream: impl AsFd) -> Option<u64> {
    let file = fstat(stream).ok().filter(|file| FileType::from_raw_mode(file.st_mode).is_file())?;
    file.st_size.try_into().ok()
}

/// Opens a file, and keeps other passtraces from doing the same. Their error is `WouldBlock`.
pub fn open_locked(options: &mut OpenOptions, path: &Path) -> io::Result<File> {
    let file = options.open(path)?;
    // Some file systems have no locks, and a device needs none.
    match file_size(&file).map(|_| flock(&file, FlockOperation::NonBlockingLockExclusive)) {
        Some(Err(Errno::WOULDBLOCK)) => Err(io::ErrorKind::WouldBlock.into()),
        _ => Ok(file),
    }
}

/// On Linux, lets a pipe hold 1 MiB, so that its reader can pause. Anything else stays as it is.
pub fn enlarge_pipe(_stream: impl AsFd) {
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(_stream, 1 << 20);
}

/// How many bytes `pipe` holds, once it holds any or `patience` has run out. `None` at its end.
pub fn unread_bytes(pipe: &io::PipeReader, patience: Duration) -> io::Result<Option<usize>> {
    let patience = patience.try_into().map_err(io::Error::other)?;
    match poll(&mut [PollFd::new(pipe, PollFlags::IN)], Some(&patience)) {
        Ok(0) | Err(Errno::INTR) => Ok(Some(0)),
        Ok(_) => Ok(Some(ioctl_fionread(pipe)? as usize).filter(|&count| count > 0)),
        Err(error) => Err(error.into()),
    }
}

/// When a file last changed. Unlike the time of modification, `cp -p` and `touch` cannot set it back.
pub fn changed_at(file: &Metadata) -> Option<SystemTime> {
    let since_epoch =
        Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec().try_into().ok()?);
    SystemTime::UNIX_EPOCH.checked_add(since_epoch)
}

/// Whether `folder` is the one that `/dev/stdout` leads into. The file behind it is the shell's, which may be appending.
pub fn holds_descriptors(folder: &Path) -> bool {
    fs::canonicalize("/dev/fd").is_ok_and(|fds| fs::canonicalize(folder).is_ok_and(|at| at == fds))
}

/// Where standard input leads, if the system tells.
pub fn path_of_stdin() -> Option<PathBuf> {
    fs::canonicalize("/dev/stdin").ok()
}

/// Opens the terminal itself, and not standard input, which may be the log.
pub fn keyboard() -> io::Result<File> {
    File::options().read(true).write(true).open("/dev/tty")
}

/// Stops the whole pipeline, until the shell resumes it.
pub fn suspend() {
    let _ = kill_current_process_group(Signal::TSTP);
}

/// From now on a signal ends the process only if `is_fatal`, called on another thread, says so.
pub fn watch_signals(is_fatal: fn(i32) -> bool) -> io::Result<()> {
    let watched =
        [SIGHUP, SIGINT, SIGQUIT, SIGTERM].into_iter().filter(|&signal| !is_ignored(signal));
    let mut signals = Signals::new(watched)?;
    let watch = move || {
        if let Some(signal) = signals.forever().find(|&signal| is_fatal(signal)) {
            let _ = low_level::emulate_default_handler(signal);
        }
    };
    thread::Builder::new().spawn(watch).map(drop)
}

/// Whether we were started with `signal` ignored, as `nohup` does with SIGHUP.
fn is_ignored(signal: i32) -> bool {
    // SAFETY: with no new action, `sigaction` only fills the old one, which is plain numbers.
    unsafe {
        let mut old: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut old) == 0
            && old.sa_sigaction == libc::SIG_IGN
    }
}

/// The status as a shell would report it.
pub fn exit_code(status: ExitStatus) -> u8 {
    let code = status.code().or(status.signal().map(|signal| 128 + signal));
    code.and_then(|code| code.try_into().ok()).unwrap_or(u8::MAX)
}

/// On Linux, turns address randomisation off, so that runs repeat. A container may forbid that.
pub fn fix_addresses(_command: &mut Command) {
    // SAFETY: `personality` is a plain system call, which may be made between fork and exec.
    #[cfg(target_os = "linux")]
    unsafe {
        const QUERY: libc::c_ulong = 0xffff_ffff;
        std::os::unix::process::CommandExt::pre_exec(_command, || {
            let current = libc::personality(QUERY);
            if current >= 0 {
                libc::personality((current | libc::ADDR_NO_RANDOMIZE) as libc::c_ulong);
            }
            Ok(())
        });
    }
}

/// Makes a named pipe, and opens both its ends, so that it stays open as writers come and go.
pub fn named_pipe(path: &Path) -> Option<std::fs::File> {
    let name = std::ffi::CString::new(path.as_os_str().as_encoded_bytes()).ok()?;
    // SAFETY: `name` is a C string that outlives the call.
    let is_made = unsafe { libc::mkfifo(name.as_ptr(), 0o600) } == 0;
    std::fs::File::options().read(true).write(true).open(path).ok().filter(|_| is_made)
}
