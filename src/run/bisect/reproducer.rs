//! The IR before the guilty pass, and one command that repeats the pass's change on it.

use super::evidence::{Changes, DumpText, Evidence};
use super::options::Framework;
use super::trial::Extras;
use super::{Bisector, Guilty, knowledge};
use crate::analysis::changes::DumpSeen;
use crate::run::tools::pattern;
use crate::run::{Tool, words::name_of};
use crate::views::bisect::{Limit, Reproduction};
use bstr::ByteSlice;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

/// The options of the user's own `opt` or `llc` that the IR does not record.
const CARRIED_OPTIONS: &str = "^--?(m(triple|arch|cpu|attr)=|(relocation|code)-model=|global-isel|load(-pass-plugin)?=|allow-unregistered-dialect$)";
/// Only so many runs of the pass in the reproducer's log are compared with the guilty one.
const MAX_COMPARED_RUNS: usize = 16;

pub struct Reproducer {
    /// The name of the file that the command reads.
    pub file: &'static str,
    pub ir: Vec<u8>,
    command: String,
}

impl Reproducer {
    /// The command, as a script that can be run from any folder.
    pub fn script(&self) -> String {
        format!("#!/bin/sh\ncd \"$(dirname \"$0\")\" || exit\n{}\n", self.command)
    }
}

/// A tool, and the ways in which it may run the pass, likeliest first.
struct Candidates {
    program: String,
    file: &'static str,
    options: Vec<Vec<String>>,
}

impl Bisector<'_> {
    /// `after` is what the guilty pass made. Where the tool is at hand, each command is tried.
    pub(super) fn make_reproducer(
        &mut self,
        guilty: &Guilty,
        after: Option<&DumpText>,
    ) -> anyhow::Result<Option<Reproducer>> {
        let [before, after_seen] =
            guilty.evidence.around(&guilty.trial, guilty.index, &self.full.passes);
        let Some(before) = before else { return Ok(None) };
        let Some(module) = self.last_module(guilty, before)? else { return Ok(None) };
        let Candidates { program, file, options } = self.candidates(guilty, before, module.body());
        let Some(mut chosen) = options.first() else { return Ok(None) };
        let (tool, mut repeats) = (self.find_program(&program), None);
        let path = self.trials.scratch().join(file);
        fs::write(&path, module.body())?;
        for candidate in options.iter().filter(|_| tool.is_some()) {
            let words = tool.iter().map(OsString::from).chain(candidate.iter().map(Into::into));
            let words: Vec<_> = words.chain([path.clone().into()]).collect();
            if *repeats.insert(self.is_repeated_by(guilty, &words, after_seen.zip(after))?) {
                chosen = candidate;
                break;
            }
        }
        let program = tool.map_or(program, |path| path.display().to_string());
        let words = [&*program].into_iter().chain(chosen.iter().map(String::as_str)).chain([file]);
        let command = shlex::try_join(words)?;
        self.found.reproducer = Some(Reproduction { command: command.clone(), repeats });
        Ok(Some(Reproducer { file, ir: module.body().to_vec(), command }))
    }

    /// The dump `before` or, if that is of machine IR, the last dump of a module before it.
    fn last_module(&self, guilty: &Guilty, before: &DumpSeen) -> anyhow::Result<Option<DumpText>> {
        let mut dumps = guilty.evidence.dumps.iter();
        let module = dumps.rfind(|dump| dump.lines.start <= before.lines.start && dump.is_module);
        Ok(module.map(|dump| DumpText::cut(&guilty.trial.log, dump)).transpose()?)
    }

    fn candidates(&self, guilty: &Guilty, before: &DumpSeen, module: &[u8]) -> Candidates {
        let words = &self.request.tool.words;
        let own_name = name_of(&words.tool);
        let given = |wanted: &str| {
            let (wanted, given) = (pattern(wanted), words.arguments.iter());
            given
                .filter_map(|it| it.to_str())
                .filter(|it| wanted.is_match(it))
                .map(Into::into)
                .collect()
        };
        let (program, file, mut options): (&str, _, Vec<Vec<String>>) = match &guilty.pass.operation
        {
            Some(operation) => {
                let argument = before.pass.iter().filter_map(|pass| pass.argument.as_deref());
                let pipeline = |pass| match &**operation {
                    "builtin.module" => format!("--pass-pipeline=builtin.module({pass})"),
                    _ => format!("--pass-pipeline=builtin.module({operation}({pass}))"),
                };
                (&own_name, "before.mlir", argument.map(|pass| vec![pipeline(pass)]).collect())
            }
            None if guilty.pass.generates_code() => {
                let mut levels: Vec<String> = given("^-O[1-3]$");
                let mut common =
                    vec![levels.pop().unwrap_or("-O2".into()), "-o".into(), "-".into()];
                if module.contains_str("\"PIC Level\"") && own_name != "llc" {
                    common.push("-relocation-model=pic".into());
                }
                // The IR has been through the code generator's IR passes, unless one is the guilty one.
                let resumed = [&common[..], &["-start-after=codegenprepare".into()]].concat();
                let options =
                    if before.is_module { vec![common, resumed] } else { vec![resumed, common] };
                ("llc", "before.ll", options)
            }
            None => {
                let pipelines = knowledge::pipelines(&guilty.pass.name).into_iter();
                // The default pipelines have this analysis at hand, and a lone pass does not.
                let with_analysis =
                    pipelines.clone().map(|it| format!("require<globals-aa>,function({it})"));
                let command = |pipeline| vec!["-S".into(), format!("-passes={pipeline}")];
                ("opt", "before.ll", pipelines.chain(with_analysis).map(command).collect())
            }
        };
        if program == own_name {
            let carried: Vec<String> = given(CARRIED_OPTIONS);
            options.iter_mut().for_each(|options| options.extend(carried.iter().cloned()));
        }
        Candidates { program: program.to_owned(), file, options }
    }

    /// The program of this name that belongs to the user's compiler, or is of the same release.
    fn find_program(&self, name: &str) -> Option<PathBuf> {
        let own = self.request.tool;
        let own_file = own.words.tool_file()?;
        if name_of(own.path()) == name {
            let is_on_path = own.path().components().count() == 1;
            return if is_on_path {
                Some(own.path().into())
            } else {
                std::path::absolute(own_file).ok()
            };
        }
        let release = own.release()?;
        let beside = fs::canonicalize(own_file).ok()?.with_file_name(name);
        let is_of_release = |path: &Path| Tool::new(&[path.into()]).release() == Some(release);
        [beside, format!("{name}-{release}").into(), name.into()]
            .into_iter()
            .find(|it| is_of_release(it))
    }

    /// Whether the command `words` leaves the function as the guilty pass did or, if that pass never
    /// ended, fails too.
    fn is_repeated_by(
        &mut self,
        guilty: &Guilty,
        words: &[OsString],
        after: Option<(&DumpSeen, &DumpText)>,
    ) -> anyhow::Result<bool> {
        let (framework, tool) = (self.trials.framework, Tool::new(words));
        let extras =
            Extras { options: framework.dumping(&guilty.pass, &tool), ..Extras::default() };
        let trial = self.trials.compile(&tool, Limit::default(), &extras)?;
        let Some((seen, expected)) = after else {
            let has_begun = framework == Framework::Mlir || !trial.marks.passes.is_empty();
            return Ok(has_begun && trial.compilation.code() != Some(0));
        };
        let dumps = Evidence::read(&trial.log, self.trials.host)?.dumps;
        let runs = dumps.iter().filter(|dump| dump.is_after && dump.pass == seen.pass);
        for dump in runs.take(MAX_COMPARED_RUNS) {
            let changes =
                Changes::between(expected, &DumpText::cut(&trial.log, dump)?, self.trials.host)?;
            let function = guilty.pass.function();
            if !changes.functions.iter().any(|it| function.is_none() || it.name == function) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
