//! `passtrace follow`.

use super::job::{Job, Outcome};
use super::options::{LogArgs, OutputArgs, ReadingArgs};
use super::status::Status;
use crate::analysis::lineage::{Direction, Start, Tracer};
use crate::ir::Position;
use crate::render::pages::follow::Trees;
use crate::render::{page, table::TableFormat};
use crate::views::follow::{Followed, notes};
use anyhow::bail;
use clap::ValueHint;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  passtrace follow --at x.c:7 x.log                 what became of a source line (compiled with -g)
  passtrace follow --back %21 --function f x.log    where a spilled register came from
  passtrace follow --line 410 x.log                 the value that a line of the log prints
  passtrace follow 0x55d0c1a2b3c0 x.log             an MLIR operation

A step that the log does not state is marked as inferred, with its evidence.
The filters choose among the values that a name or position may mean.";

/// Follow one value from stage to stage, or back to where it came from
#[derive(Debug, clap::Args)]
#[command(
    after_help = EXAMPLES,
    override_usage = "passtrace follow [OPTIONS] <VALUE|--line <N>|--at <FILE:LINE>> [LOG]"
)]
pub struct Args {
    /// An IR value (%div), a DAG node (t8), a virtual register (%12) or an operation's address
    #[arg(value_name = "VALUE", required_unless_present_any = ["line", "at"], value_hint = ValueHint::FilePath)]
    first: Option<PathBuf>,
    /// The log, plain or compressed; none, or `-`, is standard input
    #[arg(value_name = "LOG", value_hint = ValueHint::FilePath)]
    second: Option<PathBuf>,
    /// Start from the value on this line of the log
    #[arg(long, value_name = "N", conflicts_with = "at", value_parser = clap::value_parser!(u64).range(1..))]
    line: Option<u64>,
    /// Start from the values at this source position
    #[arg(long, value_name = "FILE:LINE[:COLUMN]", value_parser = position)]
    at: Option<Position>,
    /// Go back to where the value came from
    #[arg(long)]
    back: bool,
    /// How to write the lineage
    #[arg(long, value_enum, default_value_t)]
    format: TableFormat,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    reading: ReadingArgs,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    let (start, log) = match (
        args.line.map(Start::Line).or(args.at.map(Start::Position)),
        args.first,
        args.second,
    ) {
        // The name of a candidate that `--line` chooses may stay.
        (Some(start @ Start::Line(_)), _, Some(log)) => (start, Some(log)),
        (Some(_), _, Some(_)) => bail!("--at takes the place of a value: give only the log"),
        (Some(start), log, None) => (start, log),
        (None, Some(value), None) if value.is_file() => {
            bail!("which value? Name one before {}, or give --line or --at", value.display())
        }
        (None, value, log) => (Start::named(&value.unwrap_or_default().to_string_lossy()), log),
    };
    let logs = LogArgs { logs: log.into_iter().collect() };
    let model = args.reading.catalogs.model()?;
    let mut job = Job::new(&args.reading, &model)?;
    let inputs = logs.inputs()?;
    let mut output = args.output.open()?;

    let direction = if args.back { Direction::Back } else { Direction::Forward };
    let mut tracer = Tracer::new(&model, start.clone(), direction);
    let mut outcome = Outcome::of_reading(&mut job.reader, inputs, &mut tracer)?;
    let found = tracer.finish();
    let complaint = notes::complaint(&found, &start, !job.reader.filter.selects_everything());
    let is_found = complaint.is_none();
    let followed = Followed::new(found, direction, args.reading.demangle);
    let trees = Trees(followed, output.screen().width);
    page::write(&mut output, args.format, &trees)?;
    complaint.into_iter().for_each(|complaint| outcome.hint(complaint));
    outcome.conclude(output, true, is_found)
}

fn position(text: &str) -> Result<Position, &'static str> {
    Position::parse(text).ok_or("expected FILE:LINE, such as x.c:7")
}
