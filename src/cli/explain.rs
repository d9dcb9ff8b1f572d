//! `passtrace explain`.

use super::options::{OutputArgs, ReadingArgs};
use super::status::{Status, tell};
use crate::input::Input;
use crate::input::source_tree::SourceTree;
use crate::model::Model;
use crate::render::{page, table::TableFormat};
use crate::views::explain::{Explainer, one_line::OneLine, report::Report};
use crate::views::scores::Scores;
use anyhow::Context;
use clap::ValueHint;
use indexmap::IndexSet;
use std::ffi::OsString;
use std::io::Cursor;
use std::path::{Path, PathBuf};

/// The condition that led to a call stands above it.
const LINES_BEFORE_CALL: u32 = 5;
const LINES_AFTER_CALL: u32 = 3;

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

pub fn run(args: Args) -> anyhow::Result<Status> {
    let source_root = args.reading.catalogs.source_root(args.source_root.as_deref());
    let tree = source_root.as_deref().map(SourceTree::new).transpose()?;
    let model = args.reading.catalogs.model()?;
    let mut reader = args.reading.reader(&model)?;
    let mut output = args.output.open()?;
    let no_such_line = |line| format!("the log has no line {line}");
    if let Some(line) = args.line.filter(|_| args.scores) {
        let mut scores = Scores::new(line);
        reader.scored_line = Some(line);
        let findings = reader.decode(input(&args.text), &mut scores)?;
        let report = scores.report(&model, &findings.candidates, findings.release);
        page::write(&mut output, args.format, &report.with_context(|| no_such_line(line))?)?;
        output.commit()?;
        return Ok(Status::Success);
    }
    let is_filtered = !reader.filter.selects_everything();
    let mut explainer = Explainer::new(&model, reader.filter.clone());
    if let Some(line) = args.line {
        let mut view = OneLine::new(explainer, line);
        reader.decode(input(&args.text), &mut view)?;
        let mut report = view.report(args.reading.demangle).with_context(|| no_such_line(line))?;
        let complaints = quote_source(&mut report.site, tree.as_ref(), &model);
        page::write(&mut output, args.format, &report)?;
        output.commit()?;
        complaints.iter().for_each(tell);
        return Ok(if report.is_found() { Status::Success } else { Status::Negative });
    }
    reader.decode(input(&args.text), &mut explainer)?;
    reader.filter.check_names()?;
    let is_empty = explainer.is_empty();
    let mut report = explainer.report(args.reading.demangle);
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
    let complaints = quote_source(&mut report, tree.as_ref(), &model);
    page::write(&mut output, args.format, &report)?;
    output.commit()?;
    complaints.iter().for_each(tell);
    Ok(Status::Success)
}

/// Adds the C++ of each answer's best site and first caller, and says why any could not be read.
fn quote_source(
    report: &mut Report<'_>,
    tree: Option<&SourceTree>,
    model: &Model,
) -> IndexSet<String> {
    let mut complaints = IndexSet::new();
    let Some(tree) = tree else { return complaints };
    let best = report.answers.iter().filter_map(|answer| answer.candidates.first());
    complaints.extend(best.filter_map(|best| tree.mismatch(model.release_of(best.origin))));
    let mut complain = |error| complaints.insert(format!("{error:#}"));
    for answer in &mut report.answers {
        if let Some(best) = answer.candidates.first_mut() {
            best.place.source = tree.site(model, best.origin).map_err(&mut complain).ok();
        }
        if let Some(caller) = answer.callers.first_mut() {
            let excerpt = tree.around(caller.origin, LINES_BEFORE_CALL, LINES_AFTER_CALL);
            caller.place.source = excerpt.map_err(&mut complain).ok();
        }
    }
    complaints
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
