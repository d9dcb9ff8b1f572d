//! Runs a compiler or a test to its end, or to the end of its time.

use crate::sys::{self, Interrupt};
use bstr::ByteSlice;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::time::{Duration, Instant};
use std::{fmt, thread};

/// A program that prints more than this is taken to hang, so that it does not fill the disk.
const MAX_OUTPUT_BYTES: u64 = 2 << 30;
const LONGEST_NAP: Duration = Duration::from_millis(20);
const LAST_LINES: usize = 8;
const LAST_LINES_BYTES: u64 = 16 << 10;

/// The process that is running, or 0.
static RUNNING: AtomicU32 = AtomicU32::new(0);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Exited(ExitStatus),
    /// It was killed after this long.
    Hung(Duration),
    /// It was killed for printing without end.
    Flooded,
}

/// Ctrl-C has ended the search.
#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub struct Interrupted;

/// The limits of one run.
pub struct Watch<'a> {
    pub timeout: Duration,
    pub interrupt: &'a Interrupt,
    /// The files that the program's output goes to.
    pub outputs: &'a [&'a Path],
}

/// From now on, a signal that ends passtrace also ends the program that it is running.
pub fn kill_on_signal() -> io::Result<()> {
    sys::before_fatal_signal(|| match RUNNING.load(SeqCst) {
        0 => {}
        process => sys::kill_tree(process),
    })
}

pub fn shell(script: &str) -> Command {
    let (program, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
    let mut command = Command::new(program);
    command.args([flag, script]);
    command
}

impl Watch<'_> {
    pub fn run(&self, mut command: Command) -> anyhow::Result<Ending> {
        // A program that reads memory which it never set then behaves alike in each run.
        sys::fix_addresses(&mut command);
        let cannot_run = crate::run::cannot_run(command.get_program().as_ref());
        let mut child = anyhow::Context::context(command.spawn(), cannot_run)?;
        let process = child.id();
        let ending = self.wait(process, || child.try_wait());
        if child.try_wait()?.is_none() {
            sys::kill_tree(process);
            child.kill()?;
            child.wait()?;
        }
        ending
    }

    /// The caller is to kill the process if it is still running.
    pub fn wait(
        &self,
        process: u32,
        mut status: impl FnMut() -> io::Result<Option<ExitStatus>>,
    ) -> anyhow::Result<Ending> {
        let (started, mut nap) = (Instant::now(), Duration::from_millis(1));
        let is_flooded = |path| fs::metadata(path).is_ok_and(|it| it.len() > MAX_OUTPUT_BYTES);
        RUNNING.store(process, SeqCst);
        let ending = loop {
            match status() {
                // Ctrl-C reaches the program too, and what it then says is no answer.
                _ if self.interrupt.happened() => break Err(Interrupted.into()),
                Err(error) => break Err(error.into()),
                Ok(Some(status)) => break Ok(Ending::Exited(status)),
                Ok(None) if started.elapsed() > self.timeout => {
                    break Ok(Ending::Hung(self.timeout));
                }
                Ok(None) if self.outputs.iter().any(is_flooded) => break Ok(Ending::Flooded),
                Ok(None) => thread::sleep(nap),
            }
            nap = LONGEST_NAP.min(nap * 5 / 4);
        };
        RUNNING.store(0, SeqCst);
        ending
    }
}

impl Ending {
    /// The status, if the program gave one itself.
    pub fn code(self) -> Option<i32> {
        match self {
            Ending::Exited(status) => status.code(),
            _ => None,
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ending::Exited(status) => match status.code() {
                Some(code) => write!(out, "exits with status {code}"),
                None => write!(out, "dies of {}", status.to_string().replace(':', "")),
            },
            Ending::Hung(time) => write!(out, "does not end within {} s", time.as_secs_f64()),
            Ending::Flooded => write!(out, "prints over {} GiB", MAX_OUTPUT_BYTES >> 30),
        }
    }
}

/// The end of a program's output, without the lines that our own options made it print.
pub fn last_lines(output: &Path) -> io::Result<Vec<String>> {
    let (mut file, mut tail) = (File::open(output)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(LAST_LINES_BYTES)))?;
    file.read_to_end(&mut tail)?;
    let own = tail.lines().filter(|line| !line.trim().is_empty() && !line.contains_str("BISECT: "));
    let mut lines: Vec<_> = own.map(|line| line.to_str_lossy().into_owned()).collect();
    Ok(lines.split_off(lines.len().saturating_sub(LAST_LINES)))
}
