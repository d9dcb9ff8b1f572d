//! `passtrace why`.

use super::job::{Job, Outcome};
use super::options::{LogArgs, OutputArgs, ReadingArgs};
use super::status::Status;
use crate::analysis::decisions::reader::DecisionReader;
use crate::analysis::filter::{did_you_mean, passes_named};
use crate::analysis::remarks;
use crate::input::{Input, user_source::UserSource};
use crate::ir::demangle;
use crate::model::Model;
use crate::render::diagnostics::{self, quickfix, sarif, source};
use crate::render::{output::Output, page, pages::why::Report, table::TableFormat};
use crate::text::counted;
use crate::views::at::{REWRITE, SourceLines};
use crate::views::why::Why;
use anyhow::bail;
use std::io::{self, Write};

const EXAMPLES: &str = "\
Examples:
  opt -O2 -debug x.ll 2>&1 | passtrace why --missed    what was not done, and why
  passtrace why --kind vectorize --function f x.log    the loops of one function
  passtrace why --at x.c:12-20 --format source x.log   the verdicts under those lines of x.c
  passtrace why --missed x.opt.yaml                    from clang's -fsave-optimization-record
  passtrace show --range 5460-5505 x.log               the evidence for one row

The exit status is 1 if there is no decision to list.";

/// List the compiler's decisions, each with its reason
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    logs: LogArgs,
    #[command(flatten)]
    options: Options,
    /// How to write the decisions
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    reading: ReadingArgs,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Table,
    Json,
    Markdown,
    Source,
    Quickfix,
    Sarif,
}

#[derive(Debug, Clone, clap::Args)]
#[group(id = "why-options")]
pub struct Options {
    /// Only these kinds, such as inline, vectorize, unroll, licm, spill or legalize; schedule is listed only if named
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    pub kind: Vec<String>,
    /// Only what was not done
    #[arg(long)]
    pub missed: bool,
    /// Only decisions about these lines of your source, with the rewrites that fired on them
    #[arg(long, value_name = "FILE[:LINE[-LINE]]", value_hint = clap::ValueHint::FilePath)]
    pub at: Vec<SourceLines>,
    /// Also what is left out for Numba and Triton: wrappers, the runtime, repeated refusals
    #[arg(long)]
    pub all: bool,
}

impl Options {
    /// Fails on a kind that no rule has, unless it is the name of a pass, whose remarks have that kind.
    pub fn view(&self, model: &Model) -> anyhow::Result<Why> {
        let reader = DecisionReader::new(model);
        let known = reader.kind_names();
        let is_known = |name: &String| {
            known.contains(&name.as_str())
                || name == REWRITE
                || remarks::kinds().any(|(kind, _)| kind == name)
                || passes_named(model, "--kind", std::slice::from_ref(name)).is_ok()
        };
        if let Some(kind) = self.kind.iter().find(|kind| !is_known(kind)) {
            let advice = did_you_mean(kind, known.iter().copied());
            let advice = advice.unwrap_or_else(|| format!("; there are {}", known.join(", ")));
            bail!("--kind: no kind of decision is named '{kind}'{advice}");
        }
        let mut why = Why::new(self.kind.clone(), self.missed);
        why.has_request = self.kind.iter().any(|kind| reader.is_on_request(kind));
        why.left_out = (!self.all).then(Default::default);
        why.has_request |= remarks::kinds()
            .any(|(name, is_on_request)| is_on_request && self.kind.iter().any(|it| it == name));
        why.at.clone_from(&self.at);
        Ok(why)
    }
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    let model = args.reading.catalogs.model()?;
    let job = Job::new(&args.reading, &model)?;
    let why = args.options.view(&model)?;
    let inputs = args.logs.inputs()?;
    let output = args.output.open()?;
    print(job, why, args.format, inputs, output)
}

/// Reads `inputs`, writes their decisions, and tells the hints and faults.
pub fn print(
    mut job: Job<'_>,
    mut why: Why,
    format: Format,
    inputs: Vec<Input>,
    mut output: Output,
) -> anyhow::Result<Status> {
    why.is_for_people = format != Format::Json;
    why.left_out.take_if(|_| format == Format::Json);
    let user_source = UserSource::of_logs(inputs.iter().filter_map(Input::file));
    let inputs = inputs.into_iter().map(Input::with_remarks_beside).collect();
    let mut outcome = Outcome::of_reading(&mut job.reader, inputs, &mut why)?;
    let left_out = why.left_out.as_ref().and_then(|left_out| left_out.sentence());
    let has_any = !why.decisions.is_empty() || left_out.is_some();
    if !has_any && outcome.headline().is_none() {
        let of_filters = job.reader.filter.why_no_decision_matched();
        outcome.hint(of_filters.unwrap_or_else(|| why_there_is_none(&why, job.reader.model)));
    }
    for kind in &why.untraced_kinds {
        if why.decisions.iter().any(|listed| listed.decision.kind == *kind) {
            outcome.hint(format!("`run --why --kind {kind}` also gives the attempts"));
        }
    }
    let (mut decisions, demangle) = (why.decisions, job.args.demangle);
    if format == Format::Json && demangle {
        for name in decisions.iter_mut().flat_map(|it| &mut it.decision.ir_function) {
            *name = demangle::demangled(name).into();
        }
    }
    let report = Report { decisions, demangle, is_markdown: format == Format::Markdown };
    let is_empty = report.decisions.is_empty();
    if let Some(note) = write(&mut output, format, report, &user_source)? {
        outcome.hint(note);
    }
    match (left_out, format) {
        (Some(sentence), Format::Quickfix | Format::Sarif) => outcome.hint(sentence),
        (Some(sentence), _) => writeln!(output, "{}{sentence}", if is_empty { "" } else { "\n" })?,
        (None, _) => {}
    }
    outcome.conclude(output, true, has_any)
}

/// Gives a note on what the format could not show.
fn write(
    output: &mut Output,
    format: Format,
    mut report: Report,
    user_source: &UserSource,
) -> io::Result<Option<String>> {
    let diagnostics = || diagnostics::gather(&report.decisions, report.demangle);
    match format {
        Format::Table => page::write(output, TableFormat::Table, &report).map(|()| None),
        Format::Json => page::write(output, TableFormat::Json, &report).map(|()| None),
        Format::Markdown => page::write(output, TableFormat::Markdown, &report).map(|()| None),
        Format::Sarif => sarif::write(output, &diagnostics(), user_source).map(|()| None),
        Format::Quickfix => {
            quickfix::write(output, &diagnostics())?;
            let unplaced = report.decisions.iter().filter(|it| it.decision.place().is_none());
            let unplaced = Some(unplaced.count() as u64).filter(|&count| count > 0);
            Ok(unplaced
                .map(|count| format!("left out {} with no position", counted(count, "decision"))))
        }
        Format::Source => {
            let unquoted = source::write(output, &diagnostics(), user_source)?;
            report
                .decisions
                .retain(|it| it.decision.place().is_none_or(|it| unquoted.contains_key(&it.file)));
            page::write(output, TableFormat::Table, &report)?;
            let others = match unquoted.len() {
                0 | 1 => String::new(),
                all => format!(", as are those of {}", counted(all as u64 - 1, "other file")),
            };
            let note = |(file, fault)| {
                format!("{file} {fault}, so its decisions are listed without it{others}")
            };
            Ok(unquoted.first().map(note))
        }
    }
}

fn why_there_is_none(why: &Why, model: &Model) -> String {
    match &why.kinds[..] {
        _ if why.has_left_out => "nothing was missed".to_owned(),
        _ if !why.at.is_empty() && why.has_positions => {
            "no decision is about those lines".to_owned()
        }
        _ if !why.at.is_empty() => {
            "the log has no decision with a position; `passtrace run --why` asks for them"
                .to_owned()
        }
        [] => "the log has no decision that passtrace can read".to_owned(),
        kinds => {
            let passes = DecisionReader::new(model).passes(kinds).join(",");
            match passes.is_empty() {
                true => "the log has no such decision".to_owned(),
                false => format!("the log has no such decision; -debug-only={passes} prints them"),
            }
        }
    }
}
