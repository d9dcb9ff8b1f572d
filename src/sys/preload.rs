//! Gets the hook of `run --stacks` into a program and its children.

use std::io::{self, PipeReader};
use std::process::Command;

/// The library, in a file that is on no disk and goes when this does.
pub struct Preload {
    _library: std::fs::File,
    pipe_id: u64,
}

impl Preload {
    /// `pipe` is to be the program's stderr. On failure, `command` is as it was.
    #[cfg(has_hook)]
    pub fn new(command: &mut Command, pipe: &PipeReader) -> io::Result<Preload> {
        use rustix::fs::{MemfdFlags, fstat, memfd_create};
        use std::{env, fs::File, io::Write};

        let pipe_id = fstat(pipe)?.st_ino;
        let mut library = File::from(memfd_create("passtrace-hook", MemfdFlags::CLOEXEC)?);
        library.write_all(include_bytes!(concat!(env!("OUT_DIR"), "/hook.so")))?;
        let path = path_of(&library);
        // If the loader could not do this, it would say so in the log.
        // SAFETY: nothing changes the file, and the mapping is not used.
        unsafe { memmap2::MmapOptions::new().map_exec(&File::open(&path)?) }?;

        let mut prepend = |variable: &str, first: &str| {
            let mut value = std::ffi::OsString::from(format!("{first}:"));
            value.push(env::var_os(variable).unwrap_or_default());
            command.env(variable, value);
        };
        prepend("LD_PRELOAD", &path);
        // GCC's AddressSanitizer otherwise refuses to come second.
        prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
        Ok(Preload { _library: library, pipe_id })
    }

    /// There is no library for this system.
    #[cfg(not(has_hook))]
    pub fn new(_: &mut Command, _: &PipeReader) -> io::Result<Preload> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// How the hook knows the pipe.
    pub fn pipe_id(&self) -> u64 {
        self.pipe_id
    }
}

/// The path by which another process opens `pipe`.
pub fn path_for_others(_pipe: &PipeReader) -> String {
    #[cfg(has_hook)]
    return path_of(_pipe);
    #[cfg(not(has_hook))]
    String::new()
}

#[cfg(has_hook)]
fn path_of(file: &impl std::os::fd::AsRawFd) -> String {
    format!("/proc/{}/fd/{}", std::process::id(), file.as_raw_fd())
}
