//! `passtrace run`.

use super::job::Job;
use super::options::{OutputArgs, ReadingArgs};
use super::{Status, show, summary, tell};
use crate::render::table::TableFormat;
use crate::run::{Compiler, exit_code};
use crate::show::LineFormat;
use anyhow::anyhow;
use clap::builder::PossibleValuesParser;
use clap::{ValueEnum, ValueHint};
use std::ffi::OsString;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  passtrace run -- llc x.ll                                      one row a pass
  passtrace run --show --pass regalloc --function f -- llc x.ll  the lines themselves
  passtrace run --save x.log -- opt -O2 -disable-output x.ll     keep the log for more questions
  passtrace run --by function -- clang -O2 -c x.c

Knows llc, opt, clang, lld, llvm-bolt and rustc; any other tool is given -debug alone.
The exit status is the compiler's.";

/// Run a compiler with -debug and pass markers, and summarise or show its log
#[derive(Debug, clap::Args)]
#[command(
    after_help = EXAMPLES,
    mut_group("show-options", |group| group.requires("show")),
    mut_group("summary-options", |group| group.conflicts_with("show")),
)]
pub struct Args {
    /// The compiler and its arguments; no shell reads them
    #[arg(required = true, trailing_var_arg = true, value_hint = ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
    /// Print the lines, as `show` does, in place of the summary
    #[arg(long)]
    show: bool,
    /// Keep the raw log in this file
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    save: Option<PathBuf>,
    /// A format of the summary or, with --show, of the lines
    #[arg(long, value_parser = formats())]
    format: Option<String>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten, next_help_heading = "Summary")]
    summary_options: crate::summary::Options,
    #[command(flatten, next_help_heading = "Lines (with --show)")]
    show_options: crate::show::Options,
    #[command(flatten, next_help_heading = "Reading")]
    reading: ReadingArgs,
}

/// What becomes of the log.
enum Presentation {
    Summary(TableFormat),
    Lines(LineFormat),
}

/// Runs the command.
pub fn run(mut args: Args) -> anyhow::Result<Status> {
    let presentation = match args.show {
        true => Presentation::Lines(format(&args, "cannot be used with --show")?),
        false => Presentation::Summary(format(&args, "needs --show")?),
    };
    let words: Vec<_> = args.command.iter().map(PathBuf::from).collect();
    let compiler = Compiler::prepare(&words[0], &args.command[1..])?;
    let catalogs = &mut args.reading.catalogs;
    catalogs.llvm = catalogs.llvm.or(compiler.release());
    let model = catalogs.model()?;
    let job = Job::new(&args.reading, &model)?;
    let output = args.output.open(&words)?;

    let (mut child, log) = compiler.start(args.save.as_deref())?;
    let status = match presentation {
        Presentation::Summary(format) => {
            summary::print(job, &args.summary_options, format, vec![log], output)?
        }
        Presentation::Lines(format) => {
            show::print(job, &args.show_options, format, vec![log], output)?
        }
    };
    // The rest of the log has no reader, so the compiler ends at its next write.
    if matches!(status, Status::Failure | Status::Interrupted) {
        return Ok(status);
    }
    let ending = child.wait()?;
    if !ending.success() {
        tell(format!("{} failed ({ending})", words[0].display()));
    }
    Ok(Status::Compiler(exit_code(ending)))
}

fn formats() -> PossibleValuesParser {
    let tables = TableFormat::value_variants().iter().filter_map(ValueEnum::to_possible_value);
    let lines = LineFormat::value_variants().iter().filter_map(ValueEnum::to_possible_value);
    PossibleValuesParser::new(tables.chain(lines))
}

fn format<F: ValueEnum + Default>(args: &Args, complaint: &str) -> anyhow::Result<F> {
    let parse =
        |name: &str| F::from_str(name, false).map_err(|_| anyhow!("--format {name} {complaint}"));
    args.format.as_deref().map_or_else(|| Ok(F::default()), parse)
}
