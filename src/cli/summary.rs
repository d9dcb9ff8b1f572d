//! `passtrace` with no command: the summary.

use super::job::{Job, Outcome};
use super::options::{LogArgs, OutputArgs, ReadingArgs};
use super::status::Status;
use crate::input::Input;
use crate::render::output::Output;
use crate::render::{page, table::TableFormat};
use crate::views::summary::{Options, Summary};
use std::path::{Path, PathBuf};

/// The end of `passtrace --help`.
pub const EXAMPLES: &str = "\
Examples:
  llc -debug x.ll 2>&1 | passtrace                    one row a pass
  llc -debug x.ll 2>&1 | passtrace --pass regalloc    what that pass did
  passtrace --by function --top 10 x.log.xz           the noisiest IR functions
  passtrace --grep 'Inline spilling' --expand x.log   what was spilled
  passtrace show --pass regalloc --function f x.log   the lines themselves";

/// The arguments of the summary.
#[derive(Debug, clap::Args)]
#[group(id = "summary")]
pub struct Args {
    #[command(flatten)]
    logs: LogArgs,
    #[command(flatten)]
    options: Options,
    /// How to write the summary
    #[arg(long, value_enum, default_value_t)]
    format: TableFormat,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    reading: ReadingArgs,
}

impl Args {
    /// The logs that are named, but are not there.
    pub fn missing_logs(&self) -> impl Iterator<Item = &Path> {
        self.logs.logs.iter().map(PathBuf::as_path).filter(|path| !path.exists())
    }
}

/// Runs the command.
pub fn run(args: Args) -> anyhow::Result<Status> {
    let model = args.reading.catalogs.model()?;
    let job = Job::new(&args.reading, &model)?;
    let inputs = args.logs.inputs()?;
    let output = args.output.open()?;
    print(job, &args.options, args.format, inputs, output)
}

/// Reads `inputs`, writes their summary, and tells the hints and faults.
pub fn print(
    job: Job<'_>,
    options: &Options,
    format: TableFormat,
    inputs: Vec<Input>,
    mut output: Output,
) -> anyhow::Result<Status> {
    let mut summary = Summary::new(job.reader.model, job.filter, options, job.args.demangle)?;
    let mut outcome = Outcome::of_reading(&job.reader, inputs, &mut summary)?;
    let selected = summary.has_selected();
    if !selected {
        outcome.explain_no_selection(summary.filter());
    }
    summary.hint().into_iter().for_each(|hint| outcome.hint(hint));
    let release = outcome.releases.first().copied();
    let release_note = outcome.release_note(&job.args.catalogs);
    page::write(&mut output, format, &summary.report(release, release_note, format))?;
    // Ctrl-C is how the log of a compiler that hangs is ended, so its summary is whole.
    outcome.conclude(output, true, selected)
}
