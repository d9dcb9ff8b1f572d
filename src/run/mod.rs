//! Starts a compiler so that it prints its debug output, and hands that on as a log.

pub mod arguments;
pub mod bisect;
mod build_folder;
mod debugger;
pub mod echo;
mod listener;
mod padding;
mod plan;
pub mod recorder;
mod records;
mod relay;
mod save;
mod started;
mod tap;
mod tools;
mod words;

pub use build_folder::BuildFolder;
pub use debugger::debug;
pub use plan::Purpose;
pub use started::{Ended, Launch, Started};

use crate::model::Release;
use crate::sys::{self, Supervised};
use anyhow::Context;
use plan::Plan;
use recorder::{Channel, Hook};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};
use tempfile::TempDir;
use tools::Tools;
use words::Words;

const SCRATCH: &str = "{scratch}";

/// The user's command, and what its tool says of itself.
pub struct Tool {
    tools: Tools,
    words: Words,
    /// What the tool printed for each question, so that it is asked only once.
    answers: RefCell<FxHashMap<Vec<String>, String>>,
}

/// A command with our flags and variables, which has not been started.
pub struct Compiler {
    words: Words,
    /// What the user should know before it starts.
    pub warnings: Vec<String>,
    served: Vec<&'static str>,
    is_as_is: bool,
    scratch: Option<TempDir>,
    /// The folder to which the compiler is told to write its remarks.
    records: Option<PathBuf>,
}

impl Tool {
    /// `command` is not empty.
    pub fn new(command: &[OsString]) -> Tool {
        let tools = Tools::builtin();
        Tool { words: Words::new(command, &tools), tools, answers: RefCell::default() }
    }

    /// The tool behind any wrappers, as the user named it.
    pub fn path(&self) -> &Path {
        &self.words.tool
    }

    /// Its LLVM release, if it tells.
    pub fn release(&self) -> Option<Release> {
        self.plan(&[]).release
    }

    /// Whether the command is no compiler itself, but may load or start one.
    pub fn is_script(&self) -> bool {
        self.plan(&[]).is_script
    }

    /// Whether `-filter-print-funcs` leaves the command's output as it is.
    pub fn may_filter_dumps(&self) -> bool {
        self.plan(&[Purpose::named("functions")]).served.contains(&"functions")
    }

    /// Whether the compiler surely knows a function by this very name. `--function` also takes a glob,
    /// or the plain name of a C++ or Rust function, and LLVM would then find none.
    pub fn has_symbol(&self, name: &str) -> bool {
        let is_word =
            name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.$".contains(&byte));
        let is_cxx = words::name_of(self.path()).contains("++");
        is_word
            && (["_Z", "_R"].iter().any(|mangling| name.starts_with(mangling))
                || (!is_cxx && arguments::has_unmangled_source(&self.words.arguments, name)))
    }

    /// The command as it is to be run for `purposes`; `as_is` adds nothing to it.
    pub fn compiler(&self, purposes: &[Purpose], as_is: bool) -> anyhow::Result<Compiler> {
        let plan = self.plan(purposes);
        let mut compiler = Compiler {
            words: self.words.clone(),
            warnings: Vec::new(),
            served: Vec::new(),
            is_as_is: as_is,
            scratch: None,
            records: None,
        };
        if as_is {
            return Ok(compiler);
        }
        (compiler.words.arguments, compiler.warnings) = (plan.arguments, plan.warnings);
        compiler.served = plan.served;
        compiler.make_room_for_records().context("cannot write to $TMPDIR")?;
        for (keyword, name, value) in plan.variables {
            let mut value = compiler.with_scratch(&value).context("cannot write to $TMPDIR")?;
            match (keyword, compiler.words.inherited(&name).filter(|old| !old.is_empty())) {
                ("prepend", Some(old)) => {
                    let folders = [value.into()].into_iter().chain(env::split_paths(&old));
                    value = env::join_paths(folders)?;
                }
                ("prepend-option", Some(old)) => value.extend([" ".into(), old]),
                _ => {}
            }
            compiler.words.variables.push((name, value));
        }
        Ok(compiler)
    }

    fn plan(&self, purposes: &[Purpose]) -> Plan {
        let ask = |question: &[String]| {
            let mut answers = self.answers.borrow_mut();
            answers.entry(question.to_vec()).or_insert_with(|| self.ask(question)).clone()
        };
        plan::plan(&self.tools, &self.words, self.words.script_line(), purposes, &ask)
    }

    fn ask(&self, question: &[String]) -> String {
        let mut asking = self.words.clone();
        // rustup takes its toolchain from the first argument, and lld its flavour from the first two.
        asking.arguments.truncate(match self.words.arguments.first() {
            Some(first) if first.as_encoded_bytes().starts_with(b"+") => 1,
            Some(first) if first == "-flavor" => 2,
            _ => 0,
        });
        asking.arguments.extend(question.iter().map(Into::into));
        // If it cannot be run, `start` says so.
        let answer = asking.command().output();
        String::from_utf8_lossy(&answer.map_or(Vec::new(), |answer| answer.stdout)).into_owned()
    }
}

impl Compiler {
    /// Whether anything was added to the command for this purpose.
    pub fn serves(&self, purpose: &str) -> bool {
        self.served.contains(&purpose)
    }

    /// The command, which needs `self` for as long as it runs, and the channel that its stderr leads
    /// to. If the hook cannot be loaded, the last part says why, and the channel is a plain pipe.
    fn connect(&self, hook: Option<Hook<'_>>) -> io::Result<(Command, Channel, io::Result<()>)> {
        let (mut channel, stderr) = Channel::new()?;
        let mut words = self.words.clone();
        let (variables, hooked) = match hook.map(|hook| channel.attach(hook, &words)).transpose() {
            Ok(variables) => (variables.unwrap_or_default(), Ok(())),
            Err(cause) => (Vec::new(), Err(cause)),
        };
        match self.is_as_is {
            true => words.variables.extend(variables),
            false => padding::set_padded(&mut words, variables),
        }
        let mut command = words.command();
        sys::fix_addresses(command.stderr(stderr));
        Ok((command, channel, hooked))
    }

    /// Makes the folder for remarks, if one of the added flags names it.
    fn make_room_for_records(&mut self) -> io::Result<()> {
        for (index, word) in self.words.arguments.clone().iter().enumerate() {
            if let Some(flag) = word.to_str().filter(|word| word.contains(records::FOLDER)) {
                self.words.arguments[index] = self.with_scratch(flag)?;
                self.records = Some(self.with_scratch(records::FOLDER)?.into());
            }
        }
        self.records.iter().try_for_each(fs::create_dir_all)
    }

    fn with_scratch(&mut self, value: &str) -> io::Result<OsString> {
        let Some((before, after)) = value.split_once(SCRATCH) else {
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
        Ok([before.as_ref(), folder.path().as_os_str(), after.as_ref()].into_iter().collect())
    }
}

fn spawn(command: Command) -> anyhow::Result<Supervised> {
    let failure = cannot_run(command.get_program().as_ref());
    Supervised::spawn(command).context(failure)
}

fn cannot_run(program: &Path) -> String {
    format!("cannot run {}", program.display())
}
