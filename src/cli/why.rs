//! `passtrace why`.

use super::job::{Job, Outcome};
use super::options::{LogArgs, OutputArgs, ReadingArgs};
use super::status::Status;
use crate::analysis::decisions::reader::DecisionReader;
use crate::analysis::filter::did_you_mean;
use crate::input::Input;
use crate::ir::demangle;
use crate::model::Model;
use crate::render::{output::Output, page, pages::why::Report, table::TableFormat};
use crate::views::why::Why;
use anyhow::bail;
use std::io::Write;

const EXAMPLES: &str = "\
Examples:
  opt -O2 -debug x.ll 2>&1 | passtrace why --missed    what was not done, and why
  passtrace why --kind vectorize --function f x.log    the loops of one function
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
    format: TableFormat,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    reading: ReadingArgs,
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
    /// Also what is left out for Numba and Triton: wrappers, the runtime, repeated refusals
    #[arg(long)]
    pub all: bool,
}

impl Options {
    /// Fails on a kind that no rule has.
    pub fn view(&self, model: &Model) -> anyhow::Result<Why> {
        let reader = DecisionReader::new(model);
        let known = reader.kind_names();
        if let Some(kind) = self.kind.iter().find(|kind| !known.contains(&kind.as_str())) {
            let advice = did_you_mean(kind, known.iter().copied());
            let advice = advice.unwrap_or_else(|| format!("; there are {}", known.join(", ")));
            bail!("--kind: no kind of decision is named '{kind}'{advice}");
        }
        let mut why = Why::new(self.kind.clone(), self.missed);
        why.has_request = self.kind.iter().any(|kind| reader.is_on_request(kind));
        why.left_out = (!self.all).then(Default::default);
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
    format: TableFormat,
    inputs: Vec<Input>,
    mut output: Output,
) -> anyhow::Result<Status> {
    why.is_for_people = format != TableFormat::Json;
    why.left_out.take_if(|_| format == TableFormat::Json);
    let mut outcome = Outcome::of_reading(&mut job.reader, inputs, &mut why)?;
    let left_out = why.left_out.as_ref().and_then(|left_out| left_out.sentence());
    let has_any = !why.decisions.is_empty() || left_out.is_some();
    if !has_any && outcome.headline().is_none() {
        let of_filters = job.reader.filter.why_no_decision_matched();
        outcome.hint(of_filters.unwrap_or_else(|| why_there_is_none(&why, job.reader.model)));
    }
    let (mut decisions, demangle) = (why.decisions, job.args.demangle);
    if format == TableFormat::Json && demangle {
        for name in decisions.iter_mut().flat_map(|it| &mut it.decision.ir_function) {
            *name = demangle::demangled(name).into();
        }
    }
    let report = Report { decisions, demangle, is_markdown: format == TableFormat::Markdown };
    page::write(&mut output, format, &report)?;
    if let Some(sentence) = left_out {
        writeln!(output, "{}{sentence}", if report.decisions.is_empty() { "" } else { "\n" })?;
    }
    outcome.conclude(output, true, has_any)
}

fn why_there_is_none(why: &Why, model: &Model) -> String {
    match &why.kinds[..] {
        _ if why.has_left_out => "nothing was missed".to_owned(),
        [] => "the log has no decision that passtrace can read".to_owned(),
        kinds => {
            let passes = DecisionReader::new(model).passes(kinds).join(",");
            format!("the log has no such decision; -debug-only={passes} prints them")
        }
    }
}
