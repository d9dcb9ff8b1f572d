//! `passtrace diff`.

use super::job::Outcome;
use super::options::{OutputArgs, ReadingArgs};
use super::status::Status;
use crate::input::Input;
use crate::render::{page, pages::unified::write_unified, table::TableFormat};
use crate::text::counted;
use crate::views::diff::{Comparison, Report, Sides};
use anyhow::ensure;
use clap::ValueHint;
use std::path::{Path, PathBuf};

const DEFAULT_ROWS: usize = 10;

const EXAMPLES: &str = "\
Examples:
  passtrace diff good.log bad.log                            where the runs part, and what follows
  passtrace diff --lines --pass regalloc good.log bad.log    every changed line of one pass
  llc -debug x.ll 2>&1 | passtrace diff good.log.xz -        against a saved run

Addresses, timestamps, metadata numbers, pass markers, the command line, mere order within a pass
and a function's new name are no difference.
The exit status is 0 if the logs do not differ, and 1 if they do.";

/// Find which decisions changed between two logs, and where the logs part
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("range", |range| range.hide(true)))]
pub struct Args {
    /// The log whose lines are marked `-`
    #[arg(value_hint = ValueHint::FilePath)]
    first: PathBuf,
    /// The log whose lines are marked `+`
    #[arg(value_hint = ValueHint::FilePath)]
    second: PathBuf,
    /// Print a unified diff, with the pass and the function in each hunk's header
    #[arg(long, conflicts_with_all = ["top", "format"])]
    lines: bool,
    /// Only the first N rows of each table [default: 10; all for JSON]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// How to write the report
    #[arg(long, value_enum, default_value_t)]
    format: TableFormat,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    reading: ReadingArgs,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    let paths = [args.first, args.second];
    ensure!(paths != [Path::new("-"); 2], "only one of the logs can be standard input");
    ensure!(args.reading.filters.range.is_empty(), "--range is for one log, and diff reads two");
    let model = args.reading.catalogs.model()?;
    let (mut reader, mut sides) = (args.reading.reader(&model)?, Sides::default());
    let inputs =
        [Input::named(&paths[0])?, Input::named(&paths[1])?].map(Input::with_remarks_beside);
    let names = inputs.each_ref().map(|input| input.name().to_owned());
    let mut output = args.output.open()?;
    let screen = output.screen();

    let mut outcome = Outcome::of_reading(&mut reader, inputs.into(), &mut sides)?;
    let has_selected = sides.has_selected;
    if !has_selected {
        outcome.explain_no_selection(&reader.filter);
        if args.format != TableFormat::Json {
            return outcome.conclude(output, true, false);
        }
    }
    let comparison = Comparison::new(&model, names, sides, args.reading.demangle);
    let differs = if args.lines {
        for (pass, lines) in comparison.reordered() {
            outcome.hint(format!(
                "left out {} that {pass} printed in another order",
                counted(lines, "line")
            ));
        }
        write_unified(&comparison, &mut output, screen)?
    } else {
        let mut report = Report::new(&comparison, args.top.unwrap_or(DEFAULT_ROWS));
        if let (TableFormat::Json, Some(rows)) = (args.format, args.top) {
            report.truncate(rows);
        }
        page::write(&mut output, args.format, &report)?;
        report.differs()
    };
    if !differs && comparison.has_other_markers() {
        outcome.hint("the logs have other pass markers, which are not compared".into());
    }
    outcome.conclude(output, true, !differs && has_selected)
}
