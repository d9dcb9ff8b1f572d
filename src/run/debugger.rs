//! `run --stop-at`: hands a compiler to a debugger as it writes a chosen line.

use super::echo::Screen;
use super::listener::Listener;
use super::recorder::{Hook, Piece, Search, Stop};
use super::{Compiler, cannot_run};
use crate::sys;
use anyhow::Context;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::thread;

/// Runs `compiler` up to the line, and then `debugger`, whose status it gives. `tell` is for the
/// user. `None` if the log has no such line.
pub fn debug(
    compiler: &Compiler,
    screen: Screen,
    stop: Stop,
    debugger: &Path,
    tell: impl Fn(String),
) -> anyhow::Result<Option<ExitStatus>> {
    // The way to the line may be long.
    let version = Command::new(debugger).arg("--version").stdin(Stdio::null()).output();
    version.with_context(|| format!("{}; --debugger names another", cannot_run(debugger)))?;

    let (questions, answers) = io::pipe()?;
    let (command, channel, hooked) = compiler.connect(Some(Hook::Stop(&questions)))?;
    hooked.context("cannot preload the hook")?;
    let child = super::spawn(command)?;
    let mut listener = Listener::new(channel, child.clone(), screen);
    let mut search = Search::new(stop, answers);
    while search.stopped.is_none() && listener.listen(|piece| search.take(piece))? {}
    search.context().for_each(&tell);
    let Some((process, address)) = search.stopped else {
        let ending = child.ending()?.map(|ending| format!(" ({ending})")).unwrap_or_default();
        search.check_not_missed()?;
        tell(format!("no such line: the log ended after {} lines{ending}", search.lines));
        return Ok(None);
    };
    // From here on the user sees the log, and so what `call N->dump()` prints.
    let mut channel = listener.into_channel();
    let mut pass_on = move |piece: Piece<'_>| match piece.text() {
        Some((_, text)) => _ = io::stderr().write_all(text),
        None => search.take(piece),
    };
    thread::spawn(move || while channel.read(&mut pass_on).unwrap_or(false) {});
    // Ctrl-C is the debugger's.
    let ending =
        sys::ignoring_keyboard_signals(|| attach_command(debugger, process, address).status());
    child.kill()?;
    // Its parent may have ended before it, and left it out of the child's tree.
    sys::kill_tree(process as u32);
    Ok(Some(ending.with_context(|| cannot_run(debugger))?))
}

/// Lets the write finish, and stops in the function that asked for it.
fn attach_command(debugger: &Path, process: u64, address: u64) -> Command {
    let is_lldb = debugger.file_name().is_some_and(|name| name.to_string_lossy().contains("lldb"));
    let (flag, breakpoint) = match is_lldb {
        true => ("-o", format!("breakpoint set --one-shot true --address {address:#x}")),
        false => ("-ex", format!("tbreak *{address:#x}")),
    };
    let mut command = Command::new(debugger);
    command.args((!is_lldb).then_some("--quiet"));
    command.args(["-p", &process.to_string(), flag, &breakpoint, flag, "continue"]);
    command
}
