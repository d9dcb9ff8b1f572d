//! `passtrace report`.

use super::job::{Job, Outcome};
use super::options::{OutputArgs, ReadingArgs};
use super::status::Status;
use crate::catalog::file_name;
use crate::input::{Input, user_source::UserSource};
use crate::render::output::Output;
use crate::render::report::Reporter;
use anyhow::ensure;
use clap::ValueHint;
use std::io::Write;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  passtrace report x.log -o report.html                   to attach to a bug report
  passtrace report --function main x.log -o report.html   one function only
  passtrace report good.log bad.log -o report.html        with their diff
  passtrace report --with-source x.log -o report.html     with the verdicts in your source
  passtrace run --report report.html -- llc x.ll

The file opens offline in any browser, and asks the network for nothing.";

/// Write one HTML file with a log, its alarms, decisions, changes and tables
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The log, plain or compressed; `-` is standard input
    #[arg(default_value = "-", value_hint = ValueHint::FilePath)]
    log: PathBuf,
    /// A second log, to compare with the first
    #[arg(value_hint = ValueHint::FilePath)]
    second: Option<PathBuf>,
    /// Put in the source files that the decisions name, whole, with each verdict under its line
    #[arg(long)]
    with_source: bool,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    reading: ReadingArgs,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    let paths: Vec<_> = [args.log].into_iter().chain(args.second).collect();
    ensure!(paths != [Path::new("-"); 2], "only one of the logs can be standard input");
    let has_one_range = paths.len() == 1 || args.reading.filters.range.is_empty();
    ensure!(has_one_range, "--range is for one log, and this report reads two");
    let inputs = paths.iter().map(|path| Input::named(path)).collect::<Result<Vec<_>, _>>()?;
    let is_typed = inputs.iter().any(Input::is_typed);
    ensure!(!is_typed, "no log: name a file, or pipe one in (`llc -debug x.ll 2>&1 |`)");
    let model = args.reading.catalogs.model()?;
    let job = Job::new(&args.reading, &model)?;
    // Each log has its own, since the source may have been edited between the two.
    let source = |input: &Input| UserSource::of_logs(input.file().into_iter());
    let sources: Option<Vec<_>> = args.with_source.then(|| inputs.iter().map(source).collect());
    let inputs = inputs.into_iter().map(Input::with_remarks_beside).collect();
    write(job, inputs, sources.as_deref(), None, args.output.open()?)
}

/// Reads one or two `inputs`, which `command` may have written, and writes their report.
/// `sources` has the user's source for each, if that is to go in.
pub fn write(
    mut job: Job<'_>,
    inputs: Vec<Input>,
    sources: Option<&[UserSource]>,
    command: Option<&str>,
    mut output: Output,
) -> anyhow::Result<Status> {
    ensure!(!output.is_terminal(), "a report is a file: add `-o report.html`");
    let mut reporter = Reporter::new(job.reader.model, names(&inputs), job.args.demangle);
    let mut outcome = Outcome::of_reading(&mut job.reader, inputs, &mut reporter)?;
    if reporter.selected_lines() == 0 {
        outcome.explain_no_selection(&job.reader.filter);
        // Dropped, the output leaves an earlier report as it was.
        return outcome.conclude(Output::stdout(), true, false);
    }
    reporter.omission().into_iter().for_each(|omission| outcome.hint(omission));
    for note in sources.map(|sources| reporter.add_sources(sources)).unwrap_or_default() {
        outcome.hint(note);
    }
    output.write_all(reporter.finish(&job.args.filters.typed()?, command)?.as_bytes())?;
    // Ctrl-C is how the log of a compiler that hangs is ended, so its report is whole.
    outcome.conclude(output, true, true)
}

/// Strangers will read them, so they go without their folders unless those tell them apart.
fn names(inputs: &[Input]) -> Vec<String> {
    let is_ambiguous = matches!(inputs, [a, b] if file_name(a.name()) == file_name(b.name()));
    let name = |input: &Input| {
        if is_ambiguous { input.name() } else { file_name(input.name()) }.to_owned()
    };
    inputs.iter().map(name).collect()
}
