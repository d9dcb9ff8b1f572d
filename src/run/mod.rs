//! Starts a compiler so that it prints its debug output, and hands that on as a log.

mod plan;
mod tap;
mod tools;

use crate::input::Input;
use crate::model::Release;
use anyhow::{Context, ensure};
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use tap::{Tail, Tap};

/// A compiler that has not been started.
pub struct Compiler {
    program: PathBuf,
    plan: plan::Plan,
}

/// A compiler that has been started.
pub struct Started {
    pub child: Child,
    /// Whole once the log has been read.
    pub tail: Tail,
}

impl Compiler {
    /// Asks `program` for its version, and works out the flags to add to `arguments`.
    pub fn prepare(program: &Path, arguments: &[OsString]) -> anyhow::Result<Compiler> {
        let ask = |question: &[&str]| {
            let answer = Command::new(program).args(question).output()?;
            Ok(String::from_utf8_lossy(&answer.stdout).into_owned())
        };
        let plan = plan::plan(program, arguments, ask).with_context(|| cannot_run(program))?;
        Ok(Compiler { program: program.to_owned(), plan })
    }

    /// Its LLVM release, if it tells.
    pub fn release(&self) -> Option<Release> {
        self.plan.release
    }

    /// Starts it with our stdin. The log is its stderr, of which `save` gets a copy.
    pub fn start(&self, save: Option<&Path>, stdout: Stdio) -> anyhow::Result<(Started, Input)> {
        let copy = save.map(|path| self.create_copy(path)).transpose()?;
        let mut command = Command::new(&self.program);
        command.args(&self.plan.arguments).stdout(stdout).stderr(Stdio::piped());
        crate::sys::fix_addresses(&mut command);
        let mut child = command.spawn().with_context(|| cannot_run(&self.program))?;
        let log = child.stderr.take().expect("stderr is piped");
        let name = self.program.display().to_string();
        let tail = Tail::default();
        let input = Input::stderr_of(&name, Tap { log, copy, tail: tail.clone() });
        Ok((Started { child, tail }, input))
    }

    /// The copy is written as the log arrives, so that it outlasts a compiler that never ends.
    fn create_copy(&self, path: &Path) -> anyhow::Result<(File, PathBuf)> {
        if let Ok(target) = fs::canonicalize(path)
            && target.is_file()
        {
            let mut arguments = self.plan.arguments.iter().flat_map(fs::canonicalize);
            ensure!(
                !arguments.any(|argument| argument == target),
                "--save would overwrite {}, which the compiler is given",
                path.display()
            );
        }
        let file =
            File::create(path).with_context(|| format!("cannot write {}", path.display()))?;
        Ok((file, path.to_owned()))
    }
}

fn cannot_run(program: &Path) -> String {
    format!("cannot run {}", program.display())
}
