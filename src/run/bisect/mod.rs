//! Finds the pass, and then the rewrite, after which a test first fails.
//!
//! A limit lets only the first optional passes run, and a debug counter only the first steps of one
//! pass. Each is searched by halving. The compilations that confirm the result also print the dumps
//! and the rewrites that explain it, so that none is run for that alone.

mod evidence;
mod knowledge;
mod marks;
mod options;
mod process;
mod reproducer;
mod rewrite;
mod search;
mod trial;

pub use reproducer::Reproducer;

use super::{Tool, arguments, tools, words};
use crate::analysis::View;
use crate::analysis::changes::{Hunk, HunkLine, Sign};
use crate::input::Input;
use crate::ir::Position;
use crate::model::Model;
use crate::sys::Interrupt;
use crate::views::bisect::{Answer, Bisection, Limit, Outcome, Step};
use anyhow::bail;
use evidence::{Changes, DumpText, Evidence};
use knowledge::Counter;
use marks::{Marks, PassRun};
use options::Framework;
use process::Interrupted;
use search::Search;
use std::time::Duration;
use trial::{Extras, Trial, Trials};

/// A command that has one of these already has a limit.
const OWN_OPTIONS: &str =
    "(?:^|[-=:, ])(-(?:opt-bisect(?:-limit)?|(?:mlir-)?debug-counter))(?:=|$)";
/// A result that looks like chance is tested this many more times.
const DOUBTFUL_REPEATS: usize = 4;
/// The search for the pass at which an MLIR tool crashes looks no further.
const MAX_UNLISTED_PASSES: u64 = 1 << 24;

pub struct Request<'a> {
    pub tool: &'a Tool,
    /// A shell command. Without one, the tool's own status decides.
    pub test: Option<&'a str>,
    pub timeout: Duration,
    pub wants_reproducer: bool,
    pub model: &'static Model,
    pub interrupt: Interrupt,
}

/// What the search needs of the command line.
pub trait Host {
    /// The compilation with this number begins.
    fn begins(&mut self, number: usize, limit: &Limit);
    fn ends(&mut self, step: &Step);
    fn analyse(&mut self, log: Input, view: &mut dyn View) -> anyhow::Result<()>;
}

struct Bisector<'a> {
    request: &'a Request<'a>,
    trials: Trials<'a>,
    /// The marks of the full pipeline.
    full: Marks,
    /// All that is known so far, which is the result if Ctrl-C comes.
    found: Bisection,
    reproducer: Option<Reproducer>,
}

/// The compilation that ends with the guilty pass, and what it printed.
struct Guilty {
    index: u64,
    pass: PassRun,
    trial: Trial,
    evidence: Evidence,
}

pub fn bisect<'a>(
    request: &'a Request<'a>,
    host: &'a mut dyn Host,
) -> anyhow::Result<(Bisection, Option<Reproducer>)> {
    let given = words::as_lines(&arguments::expanded(&request.tool.words.arguments));
    if let Some(option) = tools::pattern(OWN_OPTIONS).captures(&given) {
        bail!("the command has {}, and bisect sets that option itself", &option[1]);
    }
    let trials = Trials::new(request, host)?;
    let (full, found) = Default::default();
    let mut bisector = Bisector { request, trials, full, found, reproducer: None };
    let outcome = match bisector.run() {
        Err(error) if error.is::<Interrupted>() => Outcome::Interrupted,
        outcome => outcome?,
    };
    let Bisector { trials, found, reproducer, .. } = bisector;
    Ok((
        Bisection { outcome, steps: trials.steps, version: version(request.tool), ..found },
        reproducer,
    ))
}

impl Bisector<'_> {
    fn run(&mut self) -> anyhow::Result<Outcome> {
        let mut full = self.trials.run(Limit::default(), &Extras::default())?;
        self.check_full(&full)?;
        self.found.passes = full.marks.passes.len() as u64;
        if full.answer == Answer::Good {
            self.trials.repeat_test(&mut full, DOUBTFUL_REPEATS)?;
            return Ok(Outcome::NeverFails);
        }
        self.found.failure = Some(full.ending());
        self.found.first_bad = Some(self.found.passes);
        let is_unlisted = self.has_lost_its_list(&full);
        self.found.tests_program = full.test.is_some() || self.trials.is_script;
        self.found.is_rust = words::name_of(self.request.tool.path()) == "rustc";
        self.full = full.marks;

        let mut empty = self.try_empty()?;
        if empty.answer == Answer::Bad {
            self.trials.repeat_test(&mut empty, DOUBTFUL_REPEATS)?;
            (self.found.failure, self.found.first_bad) = (Some(empty.ending()), Some(0));
            if self.trials.framework != Framework::Mlir && self.explain(0)? {
                return Ok(Outcome::Found);
            }
            self.found.last_lines = empty.last_lines()?;
            return Ok(Outcome::AlwaysFails);
        }
        if is_unlisted {
            self.found.passes = self.find_failing_limit()?;
        }
        let mut search = Search::new(0, self.found.passes);
        search.record(0, empty.answer);
        loop {
            (self.found.last_good, self.found.first_bad) =
                (search.last_good(), Some(search.first_bad()));
            let Some(count) = search.choose() else { break };
            search.record(count, self.try_passes(count, &Extras::default())?.answer);
        }
        if !search.is_exact() {
            let open = search.last_good().unwrap_or(0) + 1..=search.first_bad();
            let suspects = open.filter_map(|number| self.full.pass(number));
            self.found.suspects =
                suspects.map(|it| format!("{} on {}", it.name, it.unit)).collect();
            return Ok(Outcome::Undecided);
        }
        if is_unlisted {
            self.found.passes = search.first_bad();
        }
        self.explain(search.first_bad())?;
        Ok(Outcome::Found)
    }

    fn check_full(&self, full: &Trial) -> anyhow::Result<()> {
        let tool = self.request.tool.path().display();
        let last_words = || -> anyhow::Result<String> {
            let lines = full.last_lines()?.into_iter().map(|line| format!("\n  {line}"));
            Ok(full.ending() + &lines.collect::<String>())
        };
        let has_no_pass = full.marks.passes.is_empty() && !self.has_lost_its_list(full);
        if full.marks.is_disordered {
            bail!(
                "{tool} numbers its passes in several processes or threads, each apart, so one limit \
                 cannot pick one pass. Bisect one source file at a time: compile the others first, \
                 and give their objects in their place. With LTO, bisect the link alone"
            );
        } else if has_no_pass && full.compilation.code() != Some(0) && !self.trials.is_script {
            bail!("{tool} fails before its first optional pass: {}", last_words()?);
        } else if has_no_pass && self.trials.is_script {
            bail!(
                "{tool} ran no pass that can be limited. In a script, only llvmlite's passes can be; \
                 for any other compiler, give its own command. Here {}",
                last_words()?
            );
        } else if has_no_pass {
            bail!(self.ignores_limit());
        } else if full.answer == Answer::CannotTell {
            let advice = match full.test.is_none() && self.request.test.is_some() {
                true => {
                    "the command fails, so the test was not run; without --test, that is bisected"
                }
                false => "the test cannot tell with the full pipeline",
            };
            bail!("{advice}: {}", last_words()?);
        }
        Ok(())
    }

    fn ignores_limit(&self) -> String {
        let option = match self.trials.framework {
            Framework::Mlir => "-mlir-debug-counter",
            Framework::Llvm(_) => "-opt-bisect-limit",
        };
        let tool = self.request.tool.path().display();
        format!("{tool} takes {option} and ignores it, or this command runs no optional pass")
    }

    /// MLIR buffers its list of passes, so a crash or a hang loses it.
    fn has_lost_its_list(&self, full: &Trial) -> bool {
        self.trials.framework == Framework::Mlir && full.compilation.code().is_none()
    }

    fn find_failing_limit(&mut self) -> anyhow::Result<u64> {
        self.full = Marks::default();
        let mut count = 16;
        while self.try_passes(count, &Extras::default())?.answer != Answer::Bad {
            count *= 4;
            anyhow::ensure!(count <= MAX_UNLISTED_PASSES, "the command fails only with no limit");
        }
        Ok(count)
    }

    fn try_empty(&mut self) -> anyhow::Result<Trial> {
        if self.trials.framework != Framework::Mlir {
            return self.try_passes(0, &Extras::default());
        }
        let options = vec!["-mlir-print-debug-counter".into()];
        let empty = self.try_passes(0, &Extras { options, ..Extras::default() })?;
        anyhow::ensure!(empty.marks.total("pass-execution") > 0, self.ignores_limit());
        Ok(empty)
    }

    /// Also checks that the first `count` passes ran, and that they are those of the full pipeline.
    fn try_passes(&mut self, count: u64, extras: &Extras) -> anyhow::Result<Trial> {
        let trial = self.trials.run(Limit { passes: Some(count), ..Limit::default() }, extras)?;
        let ran = || trial.marks.passes.iter().filter(|pass| !pass.is_skipped);
        anyhow::ensure!(ran().count() as u64 <= count, self.ignores_limit());
        let mut pairs = ran().zip(&self.full.passes).zip(1..);
        if let Some(((now, first), number)) = pairs.find(|((a, b), _)| a.name != b.name) {
            bail!(
                "the compiler does not repeat itself, so it cannot be bisected: pass {number} was \
                 first {} and then {}",
                first.name,
                now.name
            );
        }
        Ok(trial)
    }

    /// Confirms that pass `index` is the first to fail, and finds out what it did. At index 0, only
    /// the DAG combiner can be at fault. Says whether one step of a counter was singled out.
    fn explain(&mut self, index: u64) -> anyhow::Result<bool> {
        let pass = self.full.pass(index).cloned().unwrap_or_default();
        let counter = match self.trials.framework {
            Framework::Mlir => Some(Counter::of_mlir_patterns()),
            _ if index == 0 => Some(Counter::of_dag_combiner()),
            _ => Counter::of_pass(&pass.name),
        };
        let guilty = self.confirm_bad(index, pass, counter.as_ref())?;
        let dumps = guilty.evidence.around(&guilty.trial, index, &self.full.passes);
        let [before, after] = dumps.map(|dump| dump.map(|it| DumpText::cut(&guilty.trial.log, it)));
        let (before, after) = (before.transpose()?, after.transpose()?);
        if index > 0 {
            // Where MLIR's list is lost, the last dump names the pass that crashed.
            let last_dumped = guilty.evidence.dumps.last().and_then(|dump| dump.pass.clone());
            let listed = self.full.pass(index).map(|pass| pass.name.clone());
            self.found.running_pass = listed.or(last_dumped.map(|pass| pass.name));
            (self.found.index, self.found.ir_function) = (Some(index), guilty.pass.function());
        }
        if let Some((before, after)) = before.as_ref().zip(after.as_ref()) {
            self.show_changes(before, after)?;
        }
        let has_step = counter.map_or(Ok(false), |it| self.find_step(&guilty, &it))?;
        if !has_step && index > 0 {
            self.confirm_good(index)?;
        }
        if self.request.wants_reproducer && index > 0 {
            self.reproducer = self.make_reproducer(&guilty, after.as_ref())?;
        }
        Ok(has_step)
    }

    fn confirm_bad(
        &mut self,
        index: u64,
        pass: PassRun,
        counter: Option<&Counter>,
    ) -> anyhow::Result<Guilty> {
        let framework = self.trials.framework;
        let mut options =
            if index > 0 { framework.dumping(&pass, self.request.tool) } else { Vec::new() };
        if let Some(counter) = counter {
            options.extend(framework.counting(counter));
            options.extend(options::printing_rewrites(counter));
        }
        let mut trial = self.try_passes(index, &Extras { options, ..Extras::default() })?;
        // The last pass is taken to fail because the full pipeline did, with no trial of its own.
        trial.agrees_with(Answer::Bad)?;
        self.trials.repeat_test(&mut trial, 1)?;
        self.found.failure = Some(trial.ending());
        let evidence = Evidence::read(&trial.log, self.trials.host)?;
        Ok(Guilty { index, pass, trial, evidence })
    }

    fn confirm_good(&mut self, index: u64) -> anyhow::Result<()> {
        let mut good = self.try_passes(index - 1, &Extras::default())?;
        if !self.found.hunks.is_empty() {
            return self.trials.repeat_test(&mut good, 1);
        }
        // A test that answers at random mostly leads to a pass that changed nothing.
        self.trials.repeat_test(&mut good, DOUBTFUL_REPEATS)?;
        let mut bad = self.try_passes(index, &Extras::default())?;
        self.trials.repeat_test(&mut bad, DOUBTFUL_REPEATS)
    }

    /// Makes the difference between two dumps the result's.
    fn show_changes(&mut self, old: &DumpText, new: &DumpText) -> anyhow::Result<()> {
        let changes = Changes::between(old, new, self.trials.host)?;
        if let [only] = &changes.functions[..] {
            self.found.ir_function = self.found.ir_function.take().or(only.name.clone());
        }
        self.found.hunks = changes.hunks();
        self.found.position = first_position(&self.found.hunks);
        (self.found.assumptions, self.found.notation) = (changes.assumptions, changes.notation);
        Ok(())
    }
}

/// The source position of the first removed line that has one, or else of the first added line.
fn first_position(hunks: &[Hunk]) -> Option<String> {
    let lines = || hunks.iter().flat_map(|hunk| &hunk.lines);
    // An instruction that was merged from several has the line 0.
    let position = |it: &HunkLine| it.position.clone().filter(|it| Position::parse(it).is_some());
    let first = |sign| lines().filter(|it| it.sign == sign).find_map(position);
    first(Sign::Removed).or_else(|| first(Sign::Added))
}

/// The lines with a version number, among those that the tool printed when it was asked for one.
fn version(tool: &Tool) -> Option<String> {
    let answers = tool.answers.borrow();
    let (_, answer) = answers.iter().find(|(question, _)| question[0] == "--version")?;
    let has_number = tools::pattern(r"(version:?|^rustc|LLD) \d");
    let lines: Vec<_> =
        answer.lines().filter(|it| has_number.is_match(it)).map(str::trim).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}
