//! One run of a compiler, from its start to its end.

use super::Compiler;
use super::echo::Screen;
use super::recorder::{Hook, Recording};
use super::records::Records;
use super::relay::Relay;
use super::save::SavedLog;
use super::tap::{Tap, Tapped};
use crate::input::Input;
use crate::sys::{self, Supervised};
use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::ExitStatus;
use std::thread::JoinHandle;

/// How to start a compiler. It gets our stdin, and the log is its stderr.
pub struct Launch<'a> {
    pub screen: Screen,
    /// This file gets a copy of the log as it arrives, to outlast a compiler that never ends.
    pub save: Option<&'a Path>,
    pub records_stacks: bool,
    /// The compiler's stdout goes to this file, and not to ours.
    pub held_stdout: Option<File>,
    /// The compiler is to run to its end even if the reader of our stdout leaves.
    pub outlasts_reader: bool,
}

pub struct Started {
    pub child: Supervised,
    tap: JoinHandle<Tapped>,
    /// Why the hook that was to record stacks is left out.
    unhooked: Option<io::Error>,
}

pub struct Ended {
    /// `None` if a second Ctrl-C has stopped the wait for it.
    pub status: Option<ExitStatus>,
    pub log: Tapped,
}

impl Compiler {
    /// Gives the log, which need not be read to its end, but must be dropped before `Started::wait`.
    pub fn start(&self, launch: Launch<'_>) -> anyhow::Result<(Started, Input)> {
        let Launch { screen, save, records_stacks, held_stdout, outlasts_reader } = launch;
        let mut copy = save.map(|path| SavedLog::open(path, records_stacks)).transpose()?;
        let hook = match (records_stacks, self.is_as_is) {
            (true, _) => Some(Hook::RecordStacks),
            (false, false) => Some(Hook::Gather),
            (false, true) => None,
        };
        let (mut command, channel, hooked) = self.connect(hook)?;
        let is_pipe = !io::stdout().is_terminal() && sys::file_size(io::stdout()).is_none();
        let mut relay = None;
        if let Some(file) = held_stdout {
            command.stdout(file);
        } else if outlasts_reader && is_pipe {
            let (pipe, stdout) = io::pipe()?;
            command.stdout(stdout);
            relay = Some(Relay::spawn(pipe)?);
        }
        let records = self.records.as_deref().map(Records::prepare).transpose()?;
        let child = super::spawn(command)?;

        let begin = || {
            copy.as_mut().map(SavedLog::begin).transpose()?;
            let stacks_path = copy.as_ref().and_then(SavedLog::stacks_path);
            let recording = (records_stacks && hooked.is_ok()).then(|| Recording::new(stacks_path));
            let (recording, stacks) = recording.transpose()?.unzip();
            let (log, tap) =
                Tap { recording, copy, relay, records }.spawn(channel, child.clone(), screen)?;
            io::Result::Ok((log, stacks, tap))
        };
        let (log, stacks, tap) = begin().inspect_err(|_| _ = child.kill())?;
        let mut input = Input::stderr_of(&self.words.tool.display().to_string(), log);
        input.stacks = stacks;
        let unhooked = hooked.err().filter(|_| records_stacks);
        Ok((Started { child, tap, unhooked }, input))
    }
}

impl Started {
    /// Waits for the end of the log, and so of the compiler.
    pub fn wait(self) -> io::Result<Ended> {
        let mut log = self.tap.join().unwrap_or_else(|cause| std::panic::resume_unwind(cause));
        if let Some(cause) = self.unhooked {
            log.stacks_complaint = Some(format!("no stacks: cannot preload the hook ({cause})"));
        }
        Ok(Ended { status: self.child.wait()?, log })
    }
}
