//! `passtrace explain`.

use super::options::{OutputArgs, ReadingArgs};
use super::status::{Status, tell};
use crate::analysis::filter::Filter;
use crate::input::Input;
use crate::model::Model;
use crate::render::{page, table::TableFormat};
use crate::views::explain::{Explainer, one_line::OneLine};
use crate::views::scores::Scores;
use crate::views::source_tree::SourceTree;
use anyhow::Context;
use clap::ValueHint;
use std::ffi::OsString;
use std::io::Cursor;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  passtrace explain 'Inline spilling GR64:%12'              who prints this?
  passtrace explain --source-root ~/llvm-project 'IC: Old'  with the C++ that follows
  sed -n 9690,9700p x.log | passtrace explain               a piece: the neighbours decide
  passtrace explain --build ~/build --line 912 < x.log      the pattern behind a table index
  passtrace explain --scores --line 9693 < x.log            why that line got its site

A site in a driver loop, such as `IC: Old`, cannot name the fold that fired: `run --stacks`
does. The exit status is 1 if nothing is found.";

/// Say who prints a line, or each line of a piece of a log
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A line, part of one, or several lines; none, or `-`, is standard input
    text: Vec<OsString>,
    /// Quote the C++ from this LLVM checkout, from the site to the next one
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    source_root: Option<PathBuf>,
    /// Only this line of the log, counted from 1, with its stack and its match-table entry
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    line: Option<u64>,
    /// List that line's candidates with the terms of each one's score
    #[arg(long, requires = "line")]
    scores: bool,
    /// How to write the answer
    #[arg(long, value_enum, default_value_t)]
    format: TableFormat,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    reading: ReadingArgs,
}

/// Runs the command.
pub fn run(args: Args) -> anyhow::Result<Status> {
    let source_root = args.reading.catalogs.source_root(args.source_root.as_deref());
    let tree = source_root.as_deref().map(SourceTree::new).transpose()?;
    let model = args.reading.catalogs.model()?;
    if let Some(line) = args.line.filter(|_| args.scores) {
        return explain_scores(&args, &model, line);
    }
    let filter = Filter::new(&args.reading.filters, &model)?;
    let is_filtered = !filter.selects_everything();
    let mut explainer = Explainer::new(&model, filter);
    let mut output = args.output.open()?;
    if let Some(line) = args.line {
        let mut view = OneLine::new(explainer, line);
        args.reading.reader(&model)?.decode(input(&args.text), &mut view)?;
        let report = view.report(tree.as_ref(), args.reading.demangle);
        let report = report.with_context(|| format!("the log has no line {line}"))?;
        page::write(&mut output, args.format, &report)?;
        output.commit()?;
        report.site.complaints.iter().for_each(tell);
        return Ok(if report.is_found() { Status::Success } else { Status::Negative });
    }
    args.reading.reader(&model)?.decode(input(&args.text), &mut explainer)?;

    args.reading.filters.check_names(&model)?;
    let is_empty = explainer.is_empty();
    let report = explainer.report(tree.as_ref(), args.reading.demangle);
    if !report.is_found() {
        tell(match &args.text[..] {
            _ if is_empty => "there is no text to explain",
            [word] if Path::new(word).is_file() => {
                "explain takes text, not a file's name: use `passtrace explain < FILE`"
            }
            _ if is_filtered => "no site that the filters select is known to print this",
            _ => {
                "no site is known to print this; for a line of a dump, give the lines above it \
                 too; for a fork or an out-of-tree pass, add a --catalog"
            }
        });
        return Ok(Status::Negative);
    }
    page::write(&mut output, args.format, &report)?;
    output.commit()?;
    report.complaints.iter().for_each(tell);
    Ok(Status::Success)
}

fn explain_scores(args: &Args, model: &Model, line: u64) -> anyhow::Result<Status> {
    let (mut scores, mut output) = (Scores::new(line), args.output.open()?);
    let findings = args.reading.reader(model)?.decode(input(&args.text), &mut scores)?;
    let report = scores.report(model, &findings.candidates, findings.release);
    page::write(
        &mut output,
        args.format,
        &report.with_context(|| format!("the log has no line {line}"))?,
    )?;
    output.commit()?;
    Ok(Status::Success)
}

fn input(words: &[OsString]) -> Input {
    if !words.is_empty() && words != ["-"] {
        let text = words.join(" ".as_ref()).into_encoded_bytes();
        return Input::stream("the text", Cursor::new(text));
    }
    let stdin = Input::stdin();
    if stdin.is_typed() {
        tell("paste the lines, then press Ctrl-D");
    }
    stdin
}
