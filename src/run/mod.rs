//! Starts a compiler so that it prints its debug output, and hands that on as a log.

mod build_folder;
mod padding;
mod plan;
pub mod recorder;
mod tap;
mod tools;
mod words;

pub use build_folder::BuildFolder;

use crate::input::Input;
use crate::model::Release;
use crate::sys;
use anyhow::Context;
use recorder::Recording;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, IsTerminal, Read};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::{env, sync::mpsc};
use tap::{Saved, Tail, Tap};
use tempfile::TempDir;
use tools::Tools;
use words::Words;

const SCRATCH: &str = "{scratch}";

/// A compiler that has not been started.
pub struct Compiler {
    words: Words,
    release: Option<Release>,
    /// What the user should know before it starts.
    pub warnings: Vec<String>,
    /// `start` is to record the stack of each line.
    pub records_stacks: bool,
    is_as_is: bool,
    scratch: Option<TempDir>,
    links: (usize, Vec<OsString>),
}

/// A compiler that has been started.
pub struct Started {
    pub child: Child,
    /// Whole once the log has been read.
    pub tail: Tail,
    pub recording: Option<Recording>,
    saved: mpsc::Receiver<io::Result<()>>,
}

impl Compiler {
    /// Works out what to add to `command`, which is not empty; `as_is` adds nothing.
    pub fn prepare(command: &[OsString], as_is: bool) -> anyhow::Result<Compiler> {
        let tools = Tools::builtin();
        let words = Words::new(command, &tools);
        let ask = |question: &[String]| {
            // rustup takes its toolchain from the first argument.
            let toolchain =
                words.arguments.first().filter(|word| word.as_encoded_bytes().starts_with(b"+"));
            let arguments = toolchain.cloned().into_iter().chain(question.iter().map(Into::into));
            let mut asking = words.clone();
            asking.arguments = arguments.collect();
            // If it cannot be run, `start` says so.
            let answer = asking.command().output();
            String::from_utf8_lossy(&answer.map_or(Vec::new(), |answer| answer.stdout)).into_owned()
        };
        let plan = plan::plan(&tools, &words, words.script_line(), &ask);
        let mut compiler = Compiler {
            words,
            release: plan.release,
            warnings: Vec::new(),
            records_stacks: false,
            is_as_is: as_is,
            scratch: None,
            links: plan.links,
        };
        if !as_is {
            (compiler.words.arguments, compiler.warnings) = (plan.arguments, plan.warnings);
            for (keyword, name, value) in plan.variables {
                let mut value = compiler.with_scratch(&value).context("cannot write to $TMPDIR")?;
                let old = compiler.words.inherited(&name).filter(|old| !old.is_empty());
                if let Some(old) = old.filter(|_| keyword == "prepend") {
                    value =
                        env::join_paths([value.into()].into_iter().chain(env::split_paths(&old)))?;
                }
                compiler.words.variables.push((name, value));
            }
        }
        Ok(compiler)
    }

    /// Adds the flags that let `follow` link one stage to the next.
    pub fn add_links(&mut self) {
        let (place, flags) = std::mem::take(&mut self.links);
        if flags.is_empty() {
            self.warnings.push("--links has no flag to add to this command".into());
        }
        self.words.arguments.splice(place..place, flags);
    }

    /// Its LLVM release, if it tells.
    pub fn release(&self) -> Option<Release> {
        self.release
    }

    /// The tool behind any wrappers, as the user named it.
    pub fn tool(&self) -> &Path {
        &self.words.tool
    }

    /// With its wrappers, flags and variables. It needs `self` for as long as it runs.
    pub fn command(&self) -> Command {
        let mut command = self.words.command();
        sys::fix_addresses(&mut command);
        command
    }

    /// Starts it with our stdin, and our stdout unless that is `held` in a file. The log is its
    /// stderr, of which `save` gets a copy as it arrives, to outlast a compiler that never ends.
    pub fn start(
        &self,
        save: Option<&Path>,
        held: Option<File>,
    ) -> anyhow::Result<(Started, Input)> {
        let (done, saved) = mpsc::channel();
        let copy = save.map(|path| Saved::open(path, done)).transpose()?;
        let is_pipe = !io::stdout().is_terminal() && sys::file_size(io::stdout()).is_none();
        let stdout = match held {
            Some(file) => file.into(),
            // If our reader left, the compiler's next write there would end it, and the copy.
            None if copy.is_some() && is_pipe => Stdio::piped(),
            None => Stdio::inherit(),
        };
        let mut command = self.command();
        command.stdout(stdout).stderr(Stdio::piped());
        let attach = |command: &mut _| self.records_stacks.then(|| Recording::attach(command));
        let attached = match self.is_as_is {
            true => attach(&mut command),
            false => padding::padded(&mut command, attach),
        };
        let attached = attached.transpose()?;
        let cannot_run = format!("cannot run {}", command.get_program().display());
        let mut child = command.spawn().context(cannot_run)?;
        let (log, stacks, recording): (Box<dyn Read + Send>, _, _) = match attached {
            Some((recording, stderr)) => {
                let (log, stacks) = recording.read(stderr, save)?;
                (Box::new(log), Some(stacks), Some(recording))
            }
            None => {
                save.map(crate::input::stacks_file::remove_beside).transpose()?;
                (Box::new(child.stderr.take().expect("stderr is piped")), None, None)
            }
        };
        let tail = Tail::default();
        let tap = Tap::new(log, copy, tail.clone(), child.stdout.take())?;
        let mut input = Input::stderr_of(&self.tool().display().to_string(), tap);
        input.stacks = stacks;
        Ok((Started { child, tail, recording, saved }, input))
    }

    fn with_scratch(&mut self, value: &str) -> io::Result<OsString> {
        let Some(rest) = value.strip_prefix(SCRATCH) else {
            return Ok(value.into());
        };
        let folder = match &mut self.scratch {
            Some(folder) => folder,
            none => {
                let folder = sys::removed_on_signal(|| TempDir::with_prefix("passtrace-"))?;
                fs::write(
                    folder.path().join("sitecustomize.py"),
                    include_str!("sitecustomize.py"),
                )?;
                none.insert(folder)
            }
        };
        let mut path = OsString::from(folder.path());
        path.push(rest);
        Ok(path)
    }
}

impl Started {
    /// Once the log has no reader, waits until `--save` has had the rest of it.
    pub fn complete_saved_log(&self) -> io::Result<()> {
        self.saved.recv().unwrap_or(Ok(()))
    }
}
