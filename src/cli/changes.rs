//! `passtrace changes`.

use super::job::{Job, Outcome};
use super::options::{LogArgs, OutputArgs, ReadingArgs};
use super::status::Status;
use crate::analysis::filter;
use crate::input::Input;
use crate::ir::demangle;
use crate::render::{output::Output, page, pages::changes::Report, table::TableFormat};
use crate::text::NO_FUNCTION;
use crate::views::at::SourceLines;
use crate::views::changes::{Changes, Search, Sought};

const EXAMPLES: &str = "\
Examples:
  passtrace run --changes -- clang -O2 -c x.c              which passes changed what
  opt -O2 -print-changed x.ll 2>&1 | passtrace changes     the same from a pipe
  passtrace changes --diff --pass gvn --function f x.log   what GVN did, and why
  passtrace changes --diff --at x.c:12 x.log               what became of that line
  passtrace changes --introduced convert_layout x.log      the pass that first made it

The exit status is 1 if there is no change to list.";

const NO_DUMPS: &str = "the log has no dumps: `passtrace run --changes` asks for them, and so do -print-changed, \
                        -print-after-all, --mlir-print-ir-after-all and Triton's MLIR_ENABLE_DUMP=1";
const UNREAD_DUMPS: &str = "the log's dumps hold no whole function: use plain -print-changed, \
                            and not its forms `diff` and `cdiff`";
const NO_POSITIONS: &str =
    "the dumps have no source positions; `passtrace run --changes --at` asks for them";
const FEW_PASSES: &str = "few passes have dumps: if others ran between them, a change holds their work \
                          too; -print-before=PASS with -print-after=PASS sets one pass apart";

/// List what each pass did to the IR, from the dumps in a log
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    logs: LogArgs,
    #[command(flatten)]
    options: Options,
    /// Only what changed at these lines of your source
    #[arg(long, value_name = "FILE[:LINE[-LINE]]", value_hint = clap::ValueHint::FilePath)]
    at: Vec<SourceLines>,
    /// How to write the changes
    #[arg(long, value_enum, default_value_t)]
    format: TableFormat,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    reading: ReadingArgs,
}

#[derive(Debug, Clone, clap::Args)]
#[group(id = "changes-options")]
pub struct Options {
    /// Print the changed lines, with the decisions and rewrites behind them
    #[arg(long)]
    pub diff: bool,
    /// Only the change that first made a line that matches, in each function
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    pub introduced: Option<String>,
    /// Only the change that removed the last line that matches, in each function
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    pub removed: Option<String>,
}

impl Options {
    /// Fails on a bad pattern.
    pub fn view(&self, at: &[SourceLines]) -> anyhow::Result<Changes> {
        let mut searches = Vec::new();
        if let Some(pattern) = &self.introduced {
            searches.push(Search::new(Sought::Introduced, filter::regex("--introduced", pattern)?));
        }
        if let Some(pattern) = &self.removed {
            searches.push(Search::new(Sought::Removed, filter::regex("--removed", pattern)?));
        }
        let mut changes = Changes::new(self.diff, searches);
        changes.at = at.to_vec();
        Ok(changes)
    }
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    let model = args.reading.catalogs.model()?;
    let job = Job::new(&args.reading, &model)?;
    let view = args.options.view(&args.at)?;
    let inputs = args.logs.inputs()?;
    let output = args.output.open()?;
    print(job, view, args.format, inputs, output)
}

/// Reads `inputs`, writes their changes, and tells the hints and faults.
pub fn print(
    mut job: Job<'_>,
    mut view: Changes,
    format: TableFormat,
    inputs: Vec<Input>,
    mut output: Output,
) -> anyhow::Result<Status> {
    let mut outcome = Outcome::of_reading(&mut job.reader, inputs, &mut view)?;
    let (has_any, demangle) = (!view.changes.is_empty(), job.args.demangle);
    let edges: Vec<_> = view.searches.iter().filter_map(|it| edge_note(it, demangle)).collect();
    if !has_any && edges.is_empty() && outcome.headline().is_none() {
        let of_filters = job.reader.filter.why_no_change_matched().filter(|_| view.read_dumps > 0);
        outcome.hint(of_filters.unwrap_or_else(|| why_there_is_none(&view).to_owned()));
    }
    edges.into_iter().for_each(|note| outcome.hint(note));
    if has_any && view.may_lack_passes() {
        outcome.hint(FEW_PASSES.to_owned());
    }
    let mut changes = view.changes;
    if format == TableFormat::Json && demangle {
        for name in changes.iter_mut().flat_map(|it| &mut it.change.ir_function) {
            *name = demangle::demangled(name).into();
        }
    }
    page::write(&mut output, format, &Report { changes, demangle })?;
    outcome.conclude(output, true, has_any)
}

fn why_there_is_none(view: &Changes) -> &'static str {
    match (view.read_dumps, view.unread_dumps) {
        (0, 0) => NO_DUMPS,
        (0 | 1, 2..) | (0, _) => UNREAD_DUMPS,
        (1, _) => "the log has one dump, and nothing to compare it with",
        _ if !view.at.is_empty() && !view.has_positions => NO_POSITIONS,
        _ if !view.at.is_empty() && view.searches.is_empty() => "no pass changed those lines",
        _ if view.searches.is_empty() => "the log's dumps show no change",
        _ => "no pass added or removed a line that matches",
    }
}

/// Says that what was sought may have happened before the first dump, or after the last.
fn edge_note(search: &Search, demangle: bool) -> Option<String> {
    let (first, others) = search.functions_at_edge.split_first()?;
    let name = demangle::in_table(first.as_deref().unwrap_or(NO_FUNCTION), demangle);
    let others =
        if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
    Some(match search.sought {
        Sought::Introduced => {
            format!("'{}' is already in the first dump of {name}{others}", search.pattern)
        }
        Sought::Removed => {
            format!("'{}' is still in the last dump of {name}{others}", search.pattern)
        }
    })
}
