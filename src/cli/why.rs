//! `passtrace why`.

mod listing;

use super::job::{Job, Outcome};
use super::options::{LogArgs, OutputArgs, ReadingArgs};
use super::status::Status;
use crate::analysis::decisions::reader::DecisionReader;
use crate::analysis::filter::{did_you_mean, passes_named};
use crate::analysis::remarks;
use crate::input::{Input, user_source::UserSource};
use crate::model::Model;
use crate::render::output::Output;
use crate::views::at::{REWRITE, SourceLines};
use crate::views::why::Why;
use anyhow::bail;
use listing::Listing;
use std::io::Write;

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
    let mut listing = Listing::new(why, &mut output, format, job.args.demangle);
    let mut outcome = match Outcome::of_reading(&mut job.reader, inputs, &mut listing) {
        Ok(outcome) => outcome,
        Err(error) => return listing.abandon().map_err(Into::into).and(Err(error)),
    };
    let note = listing.finish(&user_source)?;
    let Listing { why, written_kinds, .. } = listing;
    let left_out = why.left_out.as_ref().and_then(|left_out| left_out.sentence());
    let is_empty = written_kinds.is_empty();
    let has_any = !is_empty || left_out.is_some();
    if !has_any && outcome.headline().is_none() {
        let of_filters = job.reader.filter.why_no_decision_matched();
        outcome.hint(of_filters.unwrap_or_else(|| why_there_is_none(&why, job.reader.model)));
    }
    for kind in why.untraced_kinds.iter().filter(|&kind| written_kinds.contains(kind)) {
        outcome.hint(format!("`run --why --kind {kind}` also gives the attempts"));
    }
    note.into_iter().for_each(|note| outcome.hint(note));
    match (left_out, format) {
        (Some(sentence), Format::Quickfix | Format::Sarif) => outcome.hint(sentence),
        (Some(sentence), _) => writeln!(output, "{}{sentence}", if is_empty { "" } else { "\n" })?,
        (None, _) => {}
    }
    outcome.conclude(output, true, has_any)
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
