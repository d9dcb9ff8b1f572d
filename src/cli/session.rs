//! Takes a compiler that `run` starts from its start to its exit status.

use super::browse::Browsing;
use super::status::{Status, is_closed_pipe, tell};
use crate::analysis::alarm::is_error;
use crate::input::{Input, ShownLines};
use crate::model::Model;
use crate::run::echo::{Screen, Setting};
use crate::run::{Compiler, Ended, Launch, Started, Tool};
use crate::sys::exit_code;
use bstr::ByteSlice;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::Path;

/// How many of a failed compiler's last lines are repeated.
const LAST_WORDS_LINES: usize = 8;
/// The exit status of a program that Ctrl-C has ended.
const INTERRUPTED: u8 = 130;

pub struct Session<'a> {
    pub save: Option<&'a Path>,
    pub records_stacks: bool,
    /// The compiler is to run to its end even if the reader of our stdout leaves.
    pub outlasts_reader: bool,
    /// The view repeats the log's errors to the user, so it is to leave out those already shown.
    pub repeats_errors: bool,
    pub setting: Setting,
    compiler: &'a Compiler,
    program: &'a Path,
    shown: ShownLines,
}

impl<'a> Session<'a> {
    pub fn new(tool: &'a Tool, compiler: &'a Compiler, model: &'static Model) -> Self {
        let setting = Setting {
            model,
            is_script: tool.is_script(),
            shows_crashes: true,
            shows_only_prompts: false,
            clears_row: false,
        };
        Session {
            save: None,
            records_stacks: false,
            outlasts_reader: false,
            repeats_errors: false,
            setting,
            compiler,
            program: tool.path(),
            shown: ShownLines::default(),
        }
    }

    /// Has the compiler's own stderr go to `writer`.
    pub fn screen(&self, writer: impl Write + Send + 'static) -> Screen {
        Screen { writer: Box::new(writer), setting: self.setting, shown: self.shown.clone() }
    }

    /// Runs the compiler to its end, whatever becomes of `view`, which reads its log.
    pub fn watch(
        self,
        view: impl FnOnce(Input) -> anyhow::Result<Status>,
    ) -> anyhow::Result<Status> {
        let (started, log) = self.start(self.screen(io::stderr()), None)?;
        let viewed = view(log);
        let status = self.wait(started)?;
        match viewed {
            Ok(Status::Failure) => viewed,
            Err(error) if !is_closed_pipe(&error) => Err(error),
            _ => Ok(status),
        }
    }

    /// To leave the browser before the log has ended stops the compiler.
    pub fn browse(mut self, browsing: Browsing<'_>) -> anyhow::Result<Status> {
        // The compiler's own output waits until the browser has left the screen.
        let (mut stdout, mut stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
        (self.repeats_errors, self.setting.shows_crashes) = (true, false);
        let (started, log) =
            self.start(self.screen(stderr.try_clone()?), Some(stdout.try_clone()?))?;
        let browsed = browsing.open(log);
        let is_whole = matches!(browsed, Ok(Status::Success | Status::Negative));
        if !is_whole {
            started.child.kill()?;
        }
        let (process, ended) = (started.child.id(), started.wait()?);
        stdout.rewind().and_then(|()| io::copy(&mut stdout, &mut io::stdout()))?;
        stderr.rewind().and_then(|()| io::copy(&mut stderr, &mut io::stderr()))?;
        if is_whole {
            return self.conclude(ended, process);
        }
        tell(format!("{} was stopped", self.program.display()));
        browsed
    }

    fn start(&self, screen: Screen, held_stdout: Option<File>) -> anyhow::Result<(Started, Input)> {
        let Session { save, records_stacks, outlasts_reader, .. } = *self;
        let launch = Launch { screen, save, records_stacks, held_stdout, outlasts_reader };
        let (started, mut log) = self.compiler.start(launch)?;
        log.shown = self.repeats_errors.then(|| self.shown.clone());
        Ok((started, log))
    }

    fn wait(&self, started: Started) -> anyhow::Result<Status> {
        let process = started.child.id();
        self.conclude(started.wait()?, process)
    }

    fn conclude(&self, Ended { status, log }: Ended, process: u32) -> anyhow::Result<Status> {
        let program = self.program.display();
        log.stacks_complaint.iter().for_each(tell);
        if let Some(fault) = log.fault {
            return Err(fault.into());
        }
        let Some(status) = status else {
            tell(format!("the log ends here; {program} is still running, as process {process}"));
            return Ok(Status::Interrupted);
        };
        if log.has_left_early {
            tell(format!("{program} has left a process running, whose further log is not read"));
        }
        if exit_code(status) == INTERRUPTED {
            tell(format!("{program} was interrupted"));
        } else if !status.success() {
            // A tool may word its error in a way of its own.
            let last_lines = self.unreported_lines(&log.tail);
            let lead = if last_lines.is_empty() { "" } else { "; its last lines were:" };
            tell(format!("{program} failed ({status}){lead}"));
            last_lines.iter().for_each(|line| tell(format!("  {}", line.as_bstr())));
        }
        Ok(Status::Compiler(exit_code(status)))
    }

    /// The last lines of `tail`, unless the user has seen its end, or an error in it.
    fn unreported_lines<'t>(&self, tail: &'t [u8]) -> Vec<&'t [u8]> {
        let mut lines: Vec<_> = tail.lines().collect();
        let last = lines.split_off(lines.len().saturating_sub(LAST_WORDS_LINES));
        let is_reported = lines.iter().chain(&last).any(|line| is_error(line))
            || last.iter().any(|line| !line.trim().is_empty() && self.shown.has(line));
        if is_reported { Vec::new() } else { last }
    }
}
