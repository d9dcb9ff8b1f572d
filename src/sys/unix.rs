//! Linux, macOS and their kin.

use rustix::fs::{FileType, fstat};
use rustix::process::{Signal, kill_current_process_group};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::{iterator::Signals, low_level};
use std::fs::{self, File};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};
use std::{io, os::fd::AsFd, path::Path, thread};

/// Another program has the terminal, and its Ctrl-C is not meant for this one.
static IS_LENT: AtomicBool = AtomicBool::new(false);

/// The size of the regular file behind a standard stream.
pub fn file_size(stream: impl AsFd) -> Option<u64> {
    let file = fstat(stream).ok().filter(|file| FileType::from_raw_mode(file.st_mode).is_file())?;
    file.st_size.try_into().ok()
}

/// `/dev/stdout` leads into this folder. The file behind it is the shell's, which may be appending.
pub fn holds_descriptors(folder: &Path) -> bool {
    fs::canonicalize("/dev/fd").is_ok_and(|fds| fs::canonicalize(folder).is_ok_and(|at| at == fds))
}

/// Not standard input, which may be the log.
pub fn keyboard() -> io::Result<File> {
    File::options().read(true).write(true).open("/dev/tty")
}

/// Stops the whole pipeline, until the shell resumes it.
pub fn suspend() {
    let _ = kill_current_process_group(Signal::TSTP);
}

/// Has `tidy` called when a signal is about to end the process.
pub fn before_fatal_signal(tidy: fn()) -> io::Result<()> {
    let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    let watch = move || {
        for signal in &mut signals {
            if !(IS_LENT.load(Ordering::SeqCst) && [SIGINT, SIGQUIT].contains(&signal)) {
                tidy();
                let _ = low_level::emulate_default_handler(signal);
            }
        }
    };
    thread::Builder::new().spawn(watch).map(drop)
}

/// Runs `borrower`, which starts a program that takes Ctrl-C for itself.
pub fn ignoring_keyboard_signals<T>(borrower: impl FnOnce() -> T) -> T {
    IS_LENT.store(true, Ordering::SeqCst);
    let result = borrower();
    IS_LENT.store(false, Ordering::SeqCst);
    result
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
