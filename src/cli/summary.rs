//! `passtrace` with no command: the summary.

use super::job::{Job, Outcome};
use super::options::{LogArgs, OutputArgs, ReadingArgs, one_of};
use super::status::Status;
use crate::analysis::filter::ADD_MARKERS;
use crate::input::Input;
use crate::render::output::Output;
use crate::render::pages::summary::Report;
use crate::render::{page, table::TableFormat};
use crate::views::summary::{Grouping, Order, Summary};
use std::path::{Path, PathBuf};

pub const EXAMPLES: &str = "\
Examples:
  llc -debug x.ll 2>&1 | passtrace                    one row a pass
  llc -debug x.ll 2>&1 | passtrace --pass regalloc    what that pass did
  passtrace --by function --top 10 x.log.xz           the noisiest IR functions
  passtrace --grep 'Inline spilling' --expand x.log   what was spilled
  passtrace show --pass regalloc --function f x.log   the lines themselves";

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

const GROUPINGS: [(&str, Grouping); 5] = [
    ("pass", Grouping::Pass),
    ("message", Grouping::Message),
    ("function", Grouping::Function),
    ("source-function", Grouping::SourceFunction),
    ("running-pass", Grouping::RunningPass),
];
const ORDERS: [(&str, Order); 2] = [("lines", Order::Lines), ("order", Order::Appearance)];

#[derive(Debug, Clone, clap::Args)]
#[group(id = "summary-options")]
pub struct Options {
    /// What a row is [default: pass; message with --pass or --expand]
    #[arg(long, value_parser = one_of(&GROUPINGS), value_name = "GROUPING")]
    by: Option<Grouping>,
    /// The order of the rows: largest first, or by first appearance
    #[arg(long, value_parser = one_of(&ORDERS), default_value = "lines")]
    sort: Order,
    /// Only the first N rows
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// List what filled the holes of each message
    #[arg(long)]
    expand: bool,
}

impl Options {
    fn grouping(&self, has_pass_filter: bool) -> anyhow::Result<Grouping> {
        match self.by {
            None if self.expand || has_pass_filter => Ok(Grouping::Message),
            None => Ok(Grouping::Pass),
            Some(grouping) if grouping == Grouping::Message || !self.expand => Ok(grouping),
            Some(_) => {
                anyhow::bail!("--expand lists the holes of messages, so it needs --by message")
            }
        }
    }
}

impl Args {
    pub fn missing_logs(&self) -> impl Iterator<Item = &Path> {
        self.logs.logs.iter().map(PathBuf::as_path).filter(|path| !path.exists())
    }
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    let model = args.reading.catalogs.model()?;
    let job = Job::new(&args.reading, &model)?;
    let inputs = args.logs.inputs()?;
    let output = args.output.open()?;
    print(job, &args.options, args.format, inputs, output)
}

/// Reads `inputs`, writes their summary, and tells the hints and faults.
pub fn print(
    mut job: Job<'_>,
    options: &Options,
    format: TableFormat,
    inputs: Vec<Input>,
    mut output: Output,
) -> anyhow::Result<Status> {
    let grouping = options.grouping(job.reader.filter.has_chosen_passes())?;
    let mut summary = Summary::new(job.reader.model, grouping, options.expand, job.args.demangle);
    let mut outcome = Outcome::of_reading(&mut job.reader, inputs, &mut summary)?;
    let totals = summary.tally.totals();
    let selected = totals.all.lines > 0;
    if !selected {
        outcome.explain_no_selection(&job.reader.filter);
    } else if grouping == Grouping::RunningPass && !summary.tally.has_names() {
        outcome.hint(format!("the log names no running pass: {ADD_MARKERS}"));
    }
    // Programs expect one row whose pass is null.
    let mut rows = summary.rows(options.sort, format != TableFormat::Json);
    let rest = rows.split_off(options.top.unwrap_or(usize::MAX).min(rows.len()));
    let (llvm, release_note) =
        (outcome.releases.first().copied(), outcome.release_note(&job.args.catalogs));
    let (alarms, lines) = (&summary.alarms, summary.lines);
    let report = Report { alarms, lines, llvm, rows, rest, totals, grouping, release_note };
    page::write(&mut output, format, &report)?;
    // Ctrl-C is how the log of a compiler that hangs is ended, so its summary is whole.
    outcome.conclude(output, true, selected)
}
