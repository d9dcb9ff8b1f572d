//! `passtrace show`.

use super::Status;
use super::job::Job;
use super::options::{LogArgs, OutputArgs, ReadingArgs};
use crate::show::{LineFormat, Options};
use crate::{input::Input, output::Output};

const EXAMPLES: &str = "\
Examples:
  llc -debug x.ll 2>&1 | passtrace show --pass regalloc --function main
  passtrace show --grep 'into:' --block x.log           the combines that did something
  passtrace show --pass loop-vectorize --nested x.log   with the analyses that it asked
  passtrace show --value %12 --function main x.log      the life of one register
  passtrace show --pass isel --format raw x.log         what -debug-only=isel prints

A `?` in the margin marks a line whose pass is uncertain.";

/// Print the lines of a log, each with its pass and origin
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    logs: LogArgs,
    #[command(flatten)]
    options: Options,
    /// How to write the lines
    #[arg(long, value_enum, default_value_t)]
    format: LineFormat,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    reading: ReadingArgs,
}

/// Runs the command.
pub fn run(args: Args) -> anyhow::Result<Status> {
    let model = args.reading.catalogs.model()?;
    let job = Job::new(&args.reading, &model)?;
    let inputs = args.logs.inputs()?;
    let output = args.output.open(&args.logs.logs)?;
    print(job, &args.options, args.format, inputs, output)
}

/// Reads `inputs`, writes the selected lines, and tells the hints and faults.
pub fn print(
    job: Job<'_>,
    options: &Options,
    format: LineFormat,
    inputs: Vec<Input>,
    output: Output,
) -> anyhow::Result<Status> {
    let _ = (job, options, format, inputs, output);
    unimplemented!()
}
