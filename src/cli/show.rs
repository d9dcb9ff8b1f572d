//! `passtrace show`.

use super::job::{Job, Outcome};
use super::options::{LogArgs, OutputArgs, ReadingArgs};
use super::status::Status;
use crate::analysis::{Event, View, Wants, alarm::Alarm, stacks::HOW_TO_RECORD};
use crate::input::{Input, source_tree::SourceTree};
use crate::render::lines::{Headings, LineFormat, Printer, Rows};
use crate::render::{excerpt, output::Output, pages::alarms::error_reports};
use crate::views::show::{Show, Widening};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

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

#[derive(Debug, Clone, clap::Args)]
#[group(id = "show-options")]
pub struct Options {
    /// Also print N lines after each selected line
    #[arg(short = 'A', long, value_name = "N")]
    pub after_context: Option<usize>,
    /// Also print N lines before each selected line
    #[arg(short = 'B', long, value_name = "N")]
    pub before_context: Option<usize>,
    /// Also print N lines before and after
    #[arg(short = 'C', long, value_name = "N")]
    pub context: Option<usize>,
    /// Widen each selected line to its block: the whole of one decision
    #[arg(long)]
    pub block: bool,
    /// Keep what other passes print on behalf of those in --pass
    #[arg(long, requires = "pass")]
    pub nested: bool,
    /// Only the messages that name this value (%12, t42, $rax), without whole-function dumps
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub value: Vec<String>,
    /// Print each line's C++ callers under it (the log needs stacks)
    #[arg(long)]
    pub stack: bool,
    /// The LLVM checkout, put before each path of --format quickfix
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    pub source_root: Option<PathBuf>,
}

struct Printing<'a> {
    wants: Wants,
    show: Show<'a>,
    printer: Printer<'a>,
    /// The compiler's errors in the log in hand, which a filter may swallow.
    errors: Vec<Alarm>,
    error_reports: Vec<String>,
}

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
    let tree = options.source_root.as_deref().map(SourceTree::new).transpose()?;
    // A bar would draw over the lines, or over the pager that shows them.
    job.reader.progress &= output.is_file();
    let (model, filter, demangle) = (job.reader.model, &job.reader.filter, job.args.demangle);
    let chosen = filter.chosen_passes();
    let widening = Widening {
        nested_in: if options.nested { &chosen } else { &[] },
        values: &options.value,
        to_blocks: options.block,
        lines_before: options.before_context.or(options.context).unwrap_or(0),
        lines_after: options.after_context.or(options.context).unwrap_or(0),
    };
    let show = Show::new(model, widening);
    let only_passes = if show.is_plain() { &chosen[..] } else { &[] };
    let source_root = options.source_root.as_deref().unwrap_or(Path::new(""));
    let rows = Rows::new(model, format, source_root, only_passes, demangle, output.screen());
    let is_filtered = !filter.selects_everything() || !options.value.is_empty();
    let has_headings = is_filtered && format == LineFormat::Text;
    let headings = has_headings.then(|| Headings::new(&options.value, demangle));
    let mut wants = Wants::empty();
    wants.set(Wants::ERRORS, is_filtered);
    wants.set(Wants::ALLOCATOR, !options.value.is_empty());
    wants.set(Wants::DUMP_BOUNDS, options.block);
    wants.set(Wants::LIVE, output.is_terminal());
    let mut printer = Printer::new(model, rows, headings, output);
    printer.callers = options.stack.then(Default::default);

    let mut view = Printing { wants, show, printer, errors: Vec::new(), error_reports: Vec::new() };
    let mut outcome = Outcome::of_reading(&mut job.reader, inputs, &mut view)?;
    let Printing { printer, error_reports, .. } = view;
    let selected = printer.has_selected;
    let mut hints = Vec::new();
    if !selected {
        outcome.explain_no_selection(&job.reader.filter);
    } else if format != LineFormat::Raw {
        hints.extend(outcome.release_note(&job.args.catalogs));
    }
    // A checkout numbers the lines itself.
    let is_numbered_apart = job.args.catalogs.checkout_of_llvm().is_none();
    if let Some(tree) = tree.filter(|_| format == LineFormat::Quickfix && is_numbered_apart) {
        hints.extend(outcome.releases.iter().find_map(|&release| tree.mismatch(Some(release))));
    }
    if selected && printer.callers.is_some_and(|callers| !callers.has_seen_a_stack) {
        hints.push(format!("these lines have no stacks: {HOW_TO_RECORD}"));
    }
    hints.extend(excerpt::length_warning(printer.excerpt_characters));
    hints.into_iter().chain(error_reports).for_each(|hint| outcome.hint(hint));
    let whole = !outcome.interrupted;
    outcome.conclude(printer.output, whole, selected)
}

impl View for Printing<'_> {
    fn wants(&self) -> Wants {
        self.wants
    }

    fn take(&mut self, event: Event<'_>) -> io::Result<()> {
        let (printer, is_live) = (&mut self.printer, self.wants.contains(Wants::LIVE));
        match event {
            Event::LogBegins(name) => printer.begin_log(name),
            Event::Line(line) => {
                self.show.line(line, &mut |line, shown| printer.line(line, shown))?
            }
            Event::Alarm(alarm) => self.errors.push(*alarm),
            Event::Pause { is_quiet } if is_quiet || is_live => {
                if is_quiet && is_live {
                    self.show.drain(false, &mut |line, shown| printer.line(line, shown))?;
                }
                printer.output.flush()?;
            }
            Event::LogEnds => {
                self.error_reports.extend(error_reports(std::mem::take(&mut self.errors)));
                self.show.drain(true, &mut |line, shown| printer.line(line, shown))?;
                printer.end_log()?;
            }
            _ => {}
        }
        Ok(())
    }
}
