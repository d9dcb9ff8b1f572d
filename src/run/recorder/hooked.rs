//! A command that loads the hook.

use super::packets::Packets;
use super::wire;
use crate::sys::Preload;
use std::ffi::{CStr, OsStr};
use std::io::{self, PipeReader};
use std::process::Command;

/// Why a compiler may write past the hook.
pub const UNHOOKED: &str =
    "the compiler is linked statically, drops LD_PRELOAD, or does not write with LLVM's streams";

/// Fails where passtrace has no hook. `flag` is what asked for it.
pub fn check_support(flag: &str) -> anyhow::Result<()> {
    anyhow::ensure!(cfg!(has_hook), "{flag} needs Linux with glibc, on x86-64 or AArch64");
    Ok(())
}

/// Takes the stderr of `command`, which ends only once `command` has been dropped. The `Preload`
/// must outlive the compiler, whose children load the hook too; without one, the log is plain.
pub fn attach(command: &mut Command) -> io::Result<(Packets<PipeReader>, io::Result<Preload>)> {
    let (pipe, stderr) = io::pipe()?;
    let preload = Preload::new(command, &pipe);
    let pipe_id = preload.as_ref().map_or(0, Preload::pipe_id);
    set_variable(command.stderr(stderr), wire::PIPE_VARIABLE, pipe_id.to_string());
    Ok((Packets::new(pipe, wire::mark(pipe_id)), preload))
}

pub fn set_variable(command: &mut Command, name: &CStr, value: impl AsRef<OsStr>) {
    command.env(&*name.to_string_lossy(), value);
}
