//! `run --stop-at`: hands a compiler to a debugger as it writes a chosen line.
//!
//! A breakpoint on each write would take minutes. So the compiler runs freely, the hook asks after
//! each line whether to go on, and the debugger attaches to whichever process wrote the line.

use super::packets::{Packets, Piece, addresses};
use super::symbols::Symbolizer;
use super::{hooked, wire};
use crate::analysis::stacks::roles::FrameRole;
use crate::run::padding::padded;
use crate::sys;
use anyhow::{Context, bail};
use bstr::ByteSlice;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::io::{self, PipeReader, PipeWriter, Write};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Arc, atomic::AtomicBool};
use std::thread;

/// How many lines before the chosen one are shown.
const CONTEXT_LINES: usize = 4;

/// The line to stop at.
pub enum Stop {
    At(u64),
    /// The first that matches.
    On(regex::bytes::Regex),
}

/// Runs `compiler` up to the line, and then `debugger`, whose status it gives. `tell` is for the
/// user. `None` if the log has no such line.
pub fn debug(
    mut compiler: Command,
    stop: Stop,
    debugger: &Path,
    tell: impl Fn(String),
) -> anyhow::Result<Option<ExitStatus>> {
    let cannot_run = |program: &Path| format!("cannot run {}", program.display());
    // The way to the line may be long.
    let version = Command::new(debugger).arg("--version").stdin(Stdio::null()).output();
    version.with_context(|| format!("{}; --debugger names another", cannot_run(debugger)))?;

    let (questions, answers) = io::pipe()?;
    let (mut packets, preload) = padded(&mut compiler, |compiler| {
        hooked::set_variable(compiler, wire::ANSWERS_VARIABLE, sys::path_for_others(&questions));
        hooked::attach(compiler)
    })?;
    let _preload = preload.context("this system forbids preloading a library")?;
    let mut child =
        compiler.spawn().with_context(|| cannot_run(compiler.get_program().as_ref()))?;
    drop(compiler);

    let mut search = Search::new(stop, answers);
    while search.stopped.is_none() && packets.read(|piece| search.take(piece))? > 0 {}
    let numbers = search.lines + 1 - search.last_lines.len() as u64..;
    for (line, number) in search.last_lines.iter().zip(numbers) {
        tell(format!("{number:>7}  {}", line.trim_end().as_bstr()));
    }
    let Some((process, address)) = search.stopped else {
        let ending = child.wait()?;
        if search.is_found {
            bail!("cannot stop at line {}: {}", search.lines, hooked::UNHOOKED);
        }
        tell(format!("no such line: the log ended after {} lines ({ending})", search.lines));
        return Ok(None);
    };
    thread::spawn(move || pass_on(packets, search.answers));
    // Ctrl-C is the debugger's.
    signal_hook::flag::register(signal_hook::consts::SIGINT, Arc::new(AtomicBool::new(false)))?;
    let ending = attach_command(debugger, process, address).status();
    child.kill()?;
    child.wait()?;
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

/// From the stop on, the user sees the log, and so what `call N->dump()` prints.
fn pass_on(mut packets: Packets<PipeReader>, mut answers: PipeWriter) {
    let mut take = |piece: Piece<'_>| {
        let _ = match piece {
            Piece::Packet(header, _) if header.kind == wire::QUESTION => answers.write_all(&[0; 4]),
            Piece::Packet(header, _) if header.kind != wire::TEXT => Ok(()),
            Piece::Packet(_, text) | Piece::Plain(text) => io::stderr().write_all(text),
        };
    };
    while packets.read(&mut take).is_ok_and(|length| length > 0) {}
}

/// Reads the log up to the line.
struct Search {
    stop: Stop,
    answers: PipeWriter,
    /// By program and thread.
    unfinished: FxHashMap<(u64, u64), Vec<u8>>,
    lines: u64,
    last_lines: VecDeque<Vec<u8>>,
    is_found: bool,
    /// A thread has been told to stop.
    has_answered: bool,
    symbolizer: Symbolizer,
    /// Where the thread returns to the function that printed the line.
    return_address: u64,
    /// The process, and that address.
    stopped: Option<(u64, u64)>,
}

impl Search {
    fn new(stop: Stop, answers: PipeWriter) -> Search {
        Search {
            stop,
            answers,
            unfinished: FxHashMap::default(),
            lines: 0,
            last_lines: VecDeque::new(),
            is_found: false,
            has_answered: false,
            symbolizer: Symbolizer::default(),
            return_address: 0,
            stopped: None,
        }
    }

    fn take(&mut self, piece: Piece<'_>) {
        let (header, body) = match piece {
            Piece::Packet(header, body) => (header, body),
            // No question follows, so the stop comes at the next line.
            Piece::Plain(text) => return self.write((0, 0), text),
        };
        match header.kind {
            wire::TEXT => self.write((header.program, header.thread), body),
            wire::QUESTION => {
                let stops = self.is_found && !std::mem::replace(&mut self.has_answered, true);
                let answer = if stops { std::process::id() } else { 0 };
                // This process holds the other end too, and the pipe has room.
                let _ = self.answers.write_all(&answer.to_ne_bytes());
            }
            wire::MODULE => self.symbolizer.map(header.program, body),
            wire::STACK => {
                let is_speaker = |&address: &u64| {
                    let stack = self.symbolizer.stack(header.program, std::iter::once(address));
                    stack.is_some_and(|stack| {
                        stack.frames().any(|frame| !FrameRole::Printer.is_of(frame))
                    })
                };
                self.return_address = addresses(body).find(is_speaker).unwrap_or_default();
            }
            wire::STOPPED => self.stopped = addresses(body).next().zip(Some(self.return_address)),
            _ => {}
        }
    }

    fn write(&mut self, writer: (u64, u64), text: &[u8]) {
        let line = self.unfinished.entry(writer).or_default();
        for piece in text.lines_with_terminator() {
            line.extend_from_slice(piece);
            let Some(whole) = line.strip_suffix(b"\n").filter(|_| !self.is_found) else { continue };
            self.lines += 1;
            self.is_found = match &self.stop {
                Stop::At(number) => self.lines == *number,
                Stop::On(pattern) => pattern.is_match(whole),
            };
            if self.last_lines.len() > CONTEXT_LINES {
                self.last_lines.pop_front();
            }
            self.last_lines.push_back(std::mem::take(line));
        }
    }
}
