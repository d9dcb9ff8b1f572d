//! `passtrace rewrites`.

use super::job::{Job, Outcome};
use super::options::{LogArgs, OutputArgs, ReadingArgs};
use super::status::Status;
use crate::analysis::rewrites::Rewrite;
use crate::render::output::Output;
use crate::render::page::{self, Block, Report};
use crate::render::table::TableFormat;
use crate::render::{demangle, json};
use crate::views::rewrites::{Rules, Selected, Tally, list};
use serde::Serialize;
use std::io::{self, Write};

const EXAMPLES: &str = "\
Examples:
  mlir-opt --debug x.mlir 2>&1 | passtrace rewrites        which patterns fired, and why others did not
  passtrace rewrites --list --pass dagcombine x.log        each combine, before and after
  passtrace rewrites --list --failed --rule '*Fold*' x.log every attempt of some patterns
  passtrace rewrites --list --rule 'udiv -> *' x.log       where the log names no rule, a shape";

const NO_REWRITES: &str = "the log has no rewrites: they come from MLIR's drivers, InstCombine, \
                           SelectionDAG and GlobalISel";
const OVERLAPS: &str = "MLIR's blocks overlap, so some rewrites may be mixed up: \
                        if several threads wrote the log, add --mlir-disable-threading";

/// Count the patterns, combines and selections that were tried and that fired
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    logs: LogArgs,
    /// Print each rewrite that fired, as before and after
    #[arg(long)]
    list: bool,
    /// Add the attempts that came to nothing
    #[arg(long)]
    failed: bool,
    /// How to write the rules, or the list
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    reading: ReadingArgs,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[default]
    Table,
    Json,
    Jsonl,
    Markdown,
}

/// One rewrite of `--list`.
#[derive(Serialize)]
struct Listed<'l> {
    #[serde(skip_serializing_if = "Option::is_none")]
    log: Option<&'l str>,
    #[serde(flatten)]
    rewrite: Rewrite,
}

/// Runs the command.
pub fn run(args: Args) -> anyhow::Result<Status> {
    let model = args.reading.catalogs.model()?;
    let Job { filter, mut reader, .. } = Job::new(&args.reading, &model)?;
    let inputs = args.logs.inputs()?;
    let mut output = args.output.open()?;
    // A bar would draw over the list.
    reader.progress &= !args.list || output.is_file();
    let rules = std::mem::take(&mut reader.rules);

    let (mut tally, mut count) = (Tally::default(), 0);
    let is_array = args.list && args.format == Format::Json;
    output.write_all(if is_array { br#"{"rewrites":["# } else { b"" })?;
    let mut view = Selected::new(&model, filter, rules, |mut rewrite: Rewrite, log| {
        if !args.list {
            tally.add(&rewrite);
        } else if rewrite.fired || args.failed {
            let displayed = |name: &str| demangle::displayed(name, args.reading.demangle).into();
            rewrite.ir_function = rewrite.ir_function.as_deref().map(displayed);
            output.write_all(if is_array && count > 0 { b"," } else { b"" })?;
            write(&mut output, args.format, &Listed { log, rewrite })?;
        } else {
            return Ok(());
        }
        count += 1;
        Ok(())
    });
    let mut outcome = Outcome::of_reading(&reader, inputs, &mut view)?;
    let (has_seen_any, why_none) = (view.has_seen_any, view.filter.why_nothing_matched());
    if view.has_seen_overlaps {
        outcome.hint(OVERLAPS.into());
    }
    match (count, has_seen_any) {
        (0, false) => outcome.hint(NO_REWRITES.into()),
        (0, true) if args.list && !args.failed => {
            outcome.hint("no selected rewrite fired; --failed lists the others".into())
        }
        (0, true) => outcome.hint(why_none.replace("no line", "no rewrite")),
        _ => {}
    }

    let rules = Rules { rules: tally.rows(), shows_all: args.failed };
    match (args.list, args.format) {
        (true, _) => output.write_all(if is_array { b"]}\n" } else { b"" })?,
        (false, Format::Jsonl) => {
            rules.rules.iter().try_for_each(|row| json::write_line(&mut output, row))?
        }
        (false, format) => write(&mut output, format, &rules)?,
    }
    let whole = !(args.list && outcome.interrupted);
    outcome.conclude(output, whole, count > 0)
}

fn write(output: &mut Output, format: Format, report: &impl Report) -> io::Result<()> {
    let format = match format {
        Format::Table => TableFormat::Table,
        Format::Json | Format::Jsonl => TableFormat::Json,
        Format::Markdown => TableFormat::Markdown,
    };
    page::write(output, format, report)
}

impl Report for Listed<'_> {
    fn page(&self) -> Vec<Block> {
        let mut blocks = list::blocks(&self.rewrite);
        if let (Some(Block::Heading(_, aside)), Some(log)) = (blocks.first_mut(), self.log) {
            aside.push_str(&format!(", of {log}"));
        }
        blocks
    }
}
