//! `passtrace why`.

use super::job::{Job, Outcome};
use super::options::{LogArgs, OutputArgs, ReadingArgs};
use super::status::Status;
use crate::input::Input;
use crate::render::output::Output;
use crate::render::table::TableFormat;
use crate::render::{demangle, page};
use crate::views::why::{Layout, Options, Why};
use std::io::{self, IsTerminal};

const EXAMPLES: &str = "\
Examples:
  opt -O2 -debug x.ll 2>&1 | passtrace why --missed    what was not done, and why
  passtrace why --kind vectorize --function f x.log    the loops of one function
  passtrace show --range 5460-5505 x.log               the evidence for one row

The exit status is 1 if there is no decision to list.";

/// List the compiler's decisions, each with its reason
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    logs: LogArgs,
    #[command(flatten)]
    options: Options,
    /// How to write the decisions
    #[arg(long, value_enum, default_value_t)]
    format: TableFormat,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    reading: ReadingArgs,
}

/// Runs the command.
pub fn run(args: Args) -> anyhow::Result<Status> {
    let model = args.reading.catalogs.model()?;
    let job = Job::new(&args.reading, &model)?;
    let why = Why::new(&model, &args.reading.filters, &args.options)?;
    let inputs = args.logs.inputs()?;
    let output = args.output.open()?;
    print(job, why, args.format, inputs, output)
}

/// Reads `inputs`, writes their decisions, and tells the hints and faults.
pub fn print(
    job: Job<'_>,
    mut why: Why<'_>,
    format: TableFormat,
    inputs: Vec<Input>,
    mut output: Output,
) -> anyhow::Result<Status> {
    let mut outcome = Outcome::of_reading(&job.reader, inputs, &mut why)?;
    let has_any = !why.report.decisions.is_empty();
    if !has_any && outcome.headline().is_none() {
        outcome.hint(why.why_there_is_none());
    }
    why.report.demangle = job.args.demangle;
    if format == TableFormat::Json && job.args.demangle {
        for name in why.report.decisions.iter_mut().flat_map(|it| &mut it.decision.ir_function) {
            *name = demangle::demangled(name).into();
        }
    }
    if format == TableFormat::Table {
        // A program that reads the rows wants each on one line.
        let width = if io::stdout().is_terminal() { output.screen().width } else { usize::MAX };
        why.report.layout = Layout::Rows { width };
    }
    page::write(&mut output, format, &why.report)?;
    outcome.conclude(output, true, has_any)
}
