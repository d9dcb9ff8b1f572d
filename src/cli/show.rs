//! `passtrace show`.

use super::job::{Job, Outcome};
use super::options::{LogArgs, OutputArgs, ReadingArgs};
use super::status::Status;
use crate::input::Input;
use crate::render::output::Output;
use crate::views::excerpt;
use crate::views::show::{LineFormat, Options, Show};
use crate::views::source_tree::SourceTree;

const EXAMPLES: &str = "\
Examples:
  llc -debug x.ll 2>&1 | passtrace show --pass regalloc --function main
  passtrace show --grep 'into:' --block x.log           the combines that did something
  passtrace show --pass loop-vectorize --nested x.log   with the analyses that it asked
  passtrace show --value %12 --function main x.log      the life of one register
  passtrace show --pass isel --format raw x.log         what -debug-only=isel prints
  passtrace show --grep spill --format markdown x.log   to paste into a comment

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
pub fn run(mut args: Args) -> anyhow::Result<Status> {
    args.options.source_root =
        args.reading.catalogs.source_root(args.options.source_root.as_deref());
    let model = args.reading.catalogs.model()?;
    let job = Job::new(&args.reading, &model)?;
    let inputs = args.logs.inputs()?;
    let output = args.output.open()?;
    print(job, &args.options, args.format, inputs, output)
}

/// Reads `inputs`, writes the selected lines, and tells the hints and faults.
pub fn print(
    mut job: Job<'_>,
    options: &Options,
    format: LineFormat,
    inputs: Vec<Input>,
    output: Output,
) -> anyhow::Result<Status> {
    options.source_root.as_deref().map(SourceTree::new).transpose()?;
    // A bar would draw over the lines, or over the pager that shows them.
    job.reader.progress &= output.is_file();
    let mut show =
        Show::new(job.reader.model, job.filter, options, format, job.args.demangle, output);
    let mut outcome = Outcome::of_reading(&job.reader, inputs, &mut show)?;
    let selected = show.printer.has_selected;
    if !selected {
        outcome.explain_no_selection(&show.filter);
    } else if format != LineFormat::Raw {
        let note = outcome.release_note(&job.args.catalogs);
        note.into_iter().for_each(|note| outcome.hint(note));
    }
    if selected && show.printer.callers.as_ref().is_some_and(|callers| !callers.has_seen_a_stack) {
        outcome.hint(format!(
            "these lines have no stacks: {}",
            crate::analysis::stacks::HOW_TO_RECORD
        ));
    }
    excerpt::length_warning(show.printer.excerpt_characters)
        .into_iter()
        .for_each(|it| outcome.hint(it));
    show.error_reports.into_iter().for_each(|report| outcome.hint(report));
    let whole = !outcome.interrupted;
    outcome.conclude(show.printer.output, whole, selected)
}
