//! `passtrace rewrites`.

use super::job::{Job, Outcome};
use super::options::{LogArgs, OutputArgs, ReadingArgs};
use super::status::Status;
use crate::analysis::rewrites::Rewrite;
use crate::analysis::{Event, View, Wants};
use crate::ir::demangle;
use crate::render::json;
use crate::render::output::Output;
use crate::render::page::{self, Block, Report};
use crate::render::pages::rewrites::{Rules, blocks};
use crate::render::table::TableFormat;
use crate::views::rewrites::Tally;
use serde::Serialize;
use std::io::{self, Write};

const EXAMPLES: &str = "\
Examples:
  mlir-opt --debug x.mlir 2>&1 | passtrace rewrites        which patterns fired, and why others did not
  passtrace rewrites --list --pass dagcombine x.log        each combine, before and after
  passtrace rewrites --list --failed --rule '*Fold*' x.log every attempt of some patterns
  passtrace rewrites --list --rule 'udiv -> *' x.log       where the log names no rule, a shape";

const ARRAY_START: &str = r#"{"rewrites":["#;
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

#[derive(Serialize)]
struct Listed<'l> {
    #[serde(skip_serializing_if = "Option::is_none")]
    log: Option<&'l str>,
    #[serde(flatten)]
    rewrite: Rewrite,
}

/// Counts the rewrites or, with `--list`, writes each as it comes.
struct Listing<'a> {
    args: &'a Args,
    output: Output,
    log: Option<String>,
    tally: Tally,
    count: u64,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    let model = args.reading.catalogs.model()?;
    let Job { mut reader, .. } = Job::new(&args.reading, &model)?;
    let inputs = args.logs.inputs()?;
    let output = args.output.open()?;
    // A bar would draw over the list.
    reader.progress &= !args.list || output.is_file();
    let mut view = Listing { args: &args, output, log: None, tally: Tally::default(), count: 0 };
    let outcome = Outcome::of_reading(&mut reader, inputs, &mut view);
    let Listing { mut output, tally, count, .. } = view;
    // The array opens with its first item, and is closed even after an error.
    if args.is_array() && (count > 0 || outcome.is_ok()) {
        writeln!(output, "{}]}}", if count == 0 { ARRAY_START } else { "" })?;
    }
    let mut outcome = outcome?;
    if outcome.rewrites.has_overlaps {
        outcome.hint(OVERLAPS.into());
    }
    match (count, outcome.rewrites.has_any) {
        (0, false) => outcome.hint(NO_REWRITES.into()),
        (0, true) if args.list && !args.failed => {
            outcome.hint("no selected rewrite fired; --failed lists the others".into())
        }
        (0, true) => {
            outcome.hint(reader.filter.why_nothing_matched().replace("no line", "no rewrite"))
        }
        _ => {}
    }
    let rules = Rules { rules: tally.rows(), shows_all: args.failed };
    match args.format {
        _ if args.list => {}
        Format::Jsonl => {
            rules.rules.iter().try_for_each(|row| json::write_line(&mut output, row))?
        }
        format => write(&mut output, format, &rules)?,
    }
    let whole = !(args.list && outcome.interrupted);
    outcome.conclude(output, whole, count > 0)
}

impl Args {
    fn is_array(&self) -> bool {
        self.list && self.format == Format::Json
    }
}

impl View for Listing<'_> {
    fn wants(&self) -> Wants {
        Wants::REWRITES
    }

    fn take(&mut self, event: Event<'_>) -> io::Result<()> {
        match event {
            Event::LogBegins(name) => self.log = name.map(str::to_owned),
            Event::Rewrite(rewrite) if !self.args.list => {
                self.tally.add(rewrite);
                self.count += 1;
            }
            Event::Rewrite(rewrite) if rewrite.fired || self.args.failed => {
                let displayed =
                    |name: &str| demangle::displayed(name, self.args.reading.demangle).into();
                let rewrite = Rewrite {
                    ir_function: rewrite.ir_function.as_deref().map(displayed),
                    ..rewrite.clone()
                };
                if self.args.is_array() {
                    self.output
                        .write_all(if self.count == 0 { ARRAY_START } else { "," }.as_bytes())?;
                }
                write(
                    &mut self.output,
                    self.args.format,
                    &Listed { log: self.log.as_deref(), rewrite },
                )?;
                self.count += 1;
            }
            _ => {}
        }
        Ok(())
    }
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
        let mut blocks = blocks(&self.rewrite);
        if let (Some(Block::Heading(_, aside)), Some(log)) = (blocks.first_mut(), self.log) {
            aside.push_str(&format!(", of {log}"));
        }
        blocks
    }
}
