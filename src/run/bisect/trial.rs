//! One compilation under a limit, and the test's answer to it.

use super::marks::Marks;
use super::options::Framework;
use super::process::{self, Ending, Watch};
use super::{Host, Request};
use crate::run::echo::{Screen, Setting};
use crate::run::{Compiler, Launch, Purpose, Tool};
use crate::sys;
use crate::views::bisect::{Answer, Limit, Step};
use anyhow::Context;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use tempfile::TempDir;

/// The status with which a test says that it cannot tell, as for `git bisect run`.
const CANNOT_TELL: i32 = 125;
/// A compilation that prints dumps or records stacks may take this many times as long.
const PRINTING_SLOWDOWN: u32 = 10;

/// Runs the compilations of one search, and remembers their answers.
pub struct Trials<'a> {
    pub framework: Framework,
    pub is_script: bool,
    pub steps: Vec<Step>,
    pub host: &'a mut dyn Host,
    request: &'a Request<'a>,
    /// The options that this build of the compiler does not have.
    unknown_options: Vec<String>,
    /// The compiler itself has hung, and is given no extra time.
    has_hung: bool,
    scratch: TempDir,
}

/// What a compilation is to do besides compiling.
#[derive(Default)]
pub struct Extras {
    pub options: Vec<String>,
    pub records_stacks: bool,
}

pub struct Trial {
    pub limit: Limit,
    pub answer: Answer,
    pub compilation: Ending,
    pub test: Option<Ending>,
    pub marks: Marks,
    /// The compiler's stderr, which lasts as long as the trial.
    pub log: PathBuf,
    folder: TempDir,
}

impl<'a> Trials<'a> {
    pub fn new(request: &'a Request<'a>, host: &'a mut dyn Host) -> anyhow::Result<Self> {
        let scratch = sys::removed_on_signal(|| TempDir::with_prefix("passtrace-"));
        let probe = request.tool.compiler(&[Purpose::named("actions")], false)?;
        let framework = match probe.serves("actions") {
            true => Framework::Mlir,
            false => Framework::Llvm(request.tool.release()),
        };
        process::kill_on_signal()?;
        Ok(Trials {
            framework,
            is_script: request.tool.is_script(),
            steps: Vec::new(),
            host,
            request,
            unknown_options: Vec::new(),
            has_hung: false,
            scratch: scratch.context("cannot write to $TMPDIR")?,
        })
    }

    /// Compiles and tests. Fails if the answer is not what it was before under the same limit.
    pub fn run(&mut self, limit: Limit, extras: &Extras) -> anyhow::Result<Trial> {
        self.host.begins(self.steps.len() + 1, &limit);
        let mut trial = self.compile(self.request.tool, limit, extras)?;
        let is_ours = |option: &String| extras.options.contains(option);
        if trial.marks.unknown_options.iter().any(is_ours) {
            self.unknown_options.append(&mut trial.marks.unknown_options);
            trial = self.compile(self.request.tool, trial.limit, extras)?;
        }
        self.has_hung |= !matches!(trial.compilation, Ending::Exited(_));
        self.judge(&mut trial)?;
        let earlier = self.steps.iter().find(|it| it.limit == trial.limit).map(|it| it.answer);
        self.steps.push(Step { limit: trial.limit.clone(), answer: trial.answer });
        self.host.ends(&self.steps[self.steps.len() - 1]);
        trial.agrees_with(earlier.unwrap_or(trial.answer))?;
        Ok(trial)
    }

    /// Runs the test again on what `trial`, the latest one, has compiled.
    pub fn repeat_test(&mut self, trial: &mut Trial, times: usize) -> anyhow::Result<()> {
        // A hang would cost the whole timeout each time.
        for _ in 0..times {
            if !matches!(trial.test, Some(Ending::Exited(_))) {
                break;
            }
            let earlier = trial.answer;
            self.judge(trial)?;
            trial.agrees_with(earlier)?;
        }
        Ok(())
    }

    /// Runs `tool`, and no test. The trial's answer is not yet known.
    pub fn compile(&self, tool: &Tool, limit: Limit, extras: &Extras) -> anyhow::Result<Trial> {
        let folder = TempDir::new_in(&self.scratch)?;
        let [log, stdout, actions] = ["log", "stdout", "actions"].map(|it| folder.path().join(it));
        let mut options = self.framework.limiting(&limit);
        let is_known = |option: &&String| !self.unknown_options.contains(option);
        options.extend(extras.options.iter().filter(is_known).cloned());
        let mut purposes = vec![Purpose { name: "bisect", value: options.join("\n") }];
        // MLIR cannot list its passes and limit them in one run.
        if self.framework == Framework::Mlir && limit.passes.is_none() {
            purposes.push(Purpose { name: "actions", value: actions.display().to_string() });
        }
        let compiler = tool.compiler(&purposes, false)?;

        let is_slowed = !extras.options.is_empty() && !self.has_hung;
        let timeout =
            self.request.timeout.saturating_mul(if is_slowed { PRINTING_SLOWDOWN } else { 1 });
        let watch =
            Watch { timeout, interrupt: &self.request.interrupt, outputs: &[&log, &stdout] };
        let compilation = match extras.records_stacks {
            true => self.record(&compiler, &watch, &log, File::create(&stdout)?)?,
            false => {
                let mut command = compiler.words.command();
                command.stdin(Stdio::null()).stdout(File::create(&stdout)?);
                command.stderr(File::create(&log)?);
                watch.run(command)?
            }
        };
        let marks = Marks::read(if actions.exists() { &actions } else { &log })?;
        let answer = Answer::CannotTell;
        Ok(Trial { limit, answer, compilation, test: None, marks, log, folder })
    }

    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    /// Saves the log with its stacks beside it, as `run --stacks --save` does.
    fn record(
        &self,
        compiler: &Compiler,
        watch: &Watch<'_>,
        log: &Path,
        stdout: File,
    ) -> anyhow::Result<Ending> {
        let setting = Setting {
            model: self.request.model,
            is_script: self.is_script,
            shows_crashes: false,
            shows_only_prompts: false,
            clears_row: false,
        };
        let (started, _) = compiler.start(Launch {
            screen: Screen { writer: Box::new(io::sink()), setting, shown: Default::default() },
            save: Some(log),
            records_stacks: true,
            held_stdout: Some(stdout),
            outlasts_reader: false,
        })?;
        let ending = watch.wait(started.child.id(), || started.child.ending());
        started.child.kill()?;
        started.wait()?.log.fault.map_or(ending, |fault| Err(fault.into()))
    }

    fn judge(&self, trial: &mut Trial) -> anyhow::Result<()> {
        let ending = match (self.request.test, trial.compilation) {
            (Some(test), Ending::Exited(status)) if status.success() => {
                let output = trial.test_output();
                let (mut command, file) = (process::shell(test), File::create(&output)?);
                command.stdin(File::open(trial.folder.path().join("stdout"))?);
                command.stdout(file.try_clone()?).stderr(file);
                let Request { timeout, interrupt, .. } = self.request;
                let watch = Watch { timeout: *timeout, interrupt, outputs: &[&output] };
                *trial.test.insert(watch.run(command)?)
            }
            // The test would see the output of an earlier compilation.
            (Some(_), Ending::Exited(_)) => return Ok(()),
            (_, ending) => ending,
        };
        trial.answer = match ending.code() {
            Some(0) => Answer::Good,
            Some(CANNOT_TELL) => Answer::CannotTell,
            _ => Answer::Bad,
        };
        Ok(())
    }
}

impl Trial {
    /// Says how the test ended or, if none ran, the command.
    pub fn ending(&self) -> String {
        match self.test {
            Some(ending) => format!("the test {ending}"),
            None => format!("the command {}", self.compilation),
        }
    }

    /// The last lines of the test or, if none ran, of the command.
    pub fn last_lines(&self) -> io::Result<Vec<String>> {
        process::last_lines(&self.test.map_or_else(|| self.log.clone(), |_| self.test_output()))
    }

    fn test_output(&self) -> PathBuf {
        self.folder.path().join("test")
    }

    pub fn agrees_with(&self, earlier: Answer) -> anyhow::Result<()> {
        anyhow::ensure!(
            earlier == self.answer,
            "the test changes its answer, so it cannot be bisected: with {} it was first {earlier} \
             and then {} ({})",
            self.limit,
            self.answer,
            self.ending()
        );
        Ok(())
    }
}
