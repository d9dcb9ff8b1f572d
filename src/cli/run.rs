//! `passtrace run`.

use super::browse::Browsing;
use super::job::Job;
use super::narrowing::{NarrowingArgs, Question};
use super::options::{OutputArgs, ReadingArgs};
use super::session::Session;
use super::status::{Status, tell};
use super::stop::StopArgs;
use super::{changes, report, show, summary, why};
use crate::input::user_source::UserSource;
use crate::match_tables::Use;
use crate::model::Model;
use crate::render::lines::LineFormat;
use crate::render::output::Output;
use crate::render::table::TableFormat;
use crate::run::recorder::check_support;
use crate::run::{BuildFolder, Purpose, Tool};
use anyhow::anyhow;
use clap::builder::PossibleValuesParser;
use clap::{ArgGroup, ValueEnum, ValueHint};
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  passtrace run -- llc x.ll                                      one row a pass
  passtrace run --show --pass regalloc --function f -- llc x.ll  the lines themselves
  passtrace run --why --missed -- opt -O2 -disable-output x.ll   what was not done, and why
  passtrace run --why --format source -- clang -O2 -c x.c        with any clang or rustc
  passtrace run --changes --diff --pass gvn -- clang -O2 -c x.c  what one pass did to the IR
  passtrace run --save x.log -- opt -O2 -disable-output x.ll     keep the log for more questions
  passtrace run --browse -- llc x.ll                             look around in the terminal
  passtrace run --by function -- clang -O2 -c x.c
  passtrace run -- python kernel.py                              Numba or Triton, with no edit
  passtrace run --stacks --save x.log -- llc x.ll                so that `rewrites` names each fold
  passtrace run --stop-at 4812 -- llc x.ll                       gdb, where that line is written

Knows llc, opt, clang, clang-cl, flang, lld, wasm-ld, llvm-bolt, rustc, mlir-opt and its kin, and
Python with Numba, llvmlite or Triton, also behind env, timeout, nice or ccache. Any other tool is
given -debug alone. On Linux, and only there, addresses are the same in every run.
The exit status is the compiler's.";

const NOT_FOR_BROWSING: [&str; 9] = [
    "stack",
    "format",
    "output",
    "after_context",
    "before_context",
    "context",
    "block",
    "nested",
    "value",
];

/// Run a compiler with -debug and pass markers, and summarise, show or browse its log
#[derive(Debug, clap::Args)]
#[command(
    after_help = EXAMPLES,
    group = ArgGroup::new("lines").args(["show", "browse"]),
    mut_group("show-options", |group| group.requires("lines")),
    group = ArgGroup::new("about-source").args(["why", "changes"]),
    mut_group("summary-options", |group| group.conflicts_with_all(["lines", "about-source"])),
    mut_group("why-options", |group| group.requires("about-source")),
    mut_group("changes-options", |group| group.requires("changes").conflicts_with_all(["lines", "report"])),
    mut_arg("at", |at| at.help("Only about these lines of your source; also with --changes")),
    mut_args(StopArgs::rule_out),
    mut_arg("source_root", |root| root.help("The LLVM checkout, for --format quickfix or --browse")),
)]
pub struct Args {
    /// The compiler and its arguments; no shell reads them
    #[arg(required = true, trailing_var_arg = true, value_hint = ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
    /// Print the lines, as `show` does, in place of the summary
    #[arg(long)]
    show: bool,
    /// Open the log in the browser, in place of the summary
    #[arg(long, conflicts_with_all = NOT_FOR_BROWSING)]
    browse: bool,
    /// Add no flag and set no variable: the command prints its debug output by itself
    #[arg(long)]
    as_is: bool,
    /// List the compiler's decisions, as `why` does, in place of the summary
    #[arg(long, conflicts_with = "lines")]
    why: bool,
    /// Ask for dumps of the IR, and list what each pass changed, as `changes` does; or add them to
    /// --report, --browse or --show
    #[arg(long, conflicts_with_all = ["kind", "missed", "all"])]
    changes: bool,
    /// Add the flags that let `follow` link IR, DAG and source: -g, -dag-dump-verbose and the like
    #[arg(long, conflicts_with = "as_is")]
    links: bool,
    /// Write an HTML report to this file, in place of the summary
    #[arg(
        long,
        value_name = "FILE",
        value_hint = ValueHint::FilePath,
        conflicts_with_all = ["lines", "why", "at", "format", "output", "summary-options"]
    )]
    report: Option<PathBuf>,
    /// Put your source files into the report, with each verdict under its line
    #[arg(long, requires = "report")]
    with_source: bool,
    /// Keep the raw log in this file
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    save: Option<PathBuf>,
    /// Record the C++ call stack of each line; with --save, also in FILE.stacks (Linux only)
    #[arg(long)]
    stacks: bool,
    #[command(flatten)]
    narrowing: NarrowingArgs,
    #[command(flatten)]
    stop: StopArgs,
    /// A format of the summary, or of what --show, --why or --changes lists
    #[arg(long, value_parser = formats())]
    format: Option<String>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten, next_help_heading = "Summary")]
    summary_options: summary::Options,
    #[command(flatten, next_help_heading = "Lines (with --show)")]
    show_options: show::Options,
    #[command(flatten, next_help_heading = "Decisions (with --why)")]
    why_options: why::Options,
    #[command(flatten, next_help_heading = "Changes (with --changes)")]
    changes_options: changes::Options,
    #[command(flatten, next_help_heading = "Reading")]
    reading: ReadingArgs,
}

/// What becomes of the log.
enum Presentation {
    Summary(TableFormat),
    Lines(LineFormat),
    Decisions(why::Format),
    Changes(TableFormat),
}

/// Runs the command.
pub fn run(mut args: Args) -> anyhow::Result<Status> {
    let presentation = match args.show {
        true => Presentation::Lines(format(&args, "cannot be used with --show")?),
        false if args.why => Presentation::Decisions(format(&args, "needs --show")?),
        false if args.changes => {
            Presentation::Changes(format(&args, "cannot be used with --changes")?)
        }
        false => Presentation::Summary(format(&args, "needs --show or --why")?),
    };
    if args.stacks {
        check_support("--stacks")?;
    }
    let tool = Tool::new(&args.command);
    if !args.stop.is_wanted() {
        adapt_to(&tool, &mut args);
    }
    // The thread that reads the compiler's stderr needs the model too.
    let model: &'static Model = Box::leak(Box::new(args.reading.catalogs.model()?));
    let mut why = args.why.then(|| args.why_options.view(model)).transpose()?;
    let changes = args.changes_options.view(&args.why_options.at)?;

    let lists_changes = args.changes && !args.show && !args.browse && args.report.is_none();
    let is_only_table = lists_changes && !changes.has_details && args.save.is_none();
    let mut purposes = purposes(&args, &tool, !is_only_table || !changes.at.is_empty());
    let question = Question {
        is_only_why: args.why && args.save.is_none(),
        is_only_dumps: is_only_table,
        kinds: &args.why_options.kind,
        filters: &args.reading.filters,
        is_script: tool.is_script(),
    };
    let narrowing = args.narrowing.choose(&question, model)?;
    purposes.extend(narrowing.as_ref().map(|narrowing| narrowing.purpose()));
    let compiler = tool.compiler(&purposes, args.as_is)?;
    if let Some((why, narrowing)) =
        why.as_mut().zip(narrowing.filter(|_| compiler.serves("narrow")))
    {
        why.untraced_kinds = narrowing.untraced_kinds;
    }
    if args.narrowing.narrow && !compiler.serves("narrow") {
        tell("--narrow has no flag to add to this command");
    }
    compiler.warnings.iter().for_each(tell);
    for (is_asked, name) in [(args.links, "links"), (args.changes && !args.as_is, "changes")] {
        if is_asked && !compiler.serves(name) {
            tell(format!("--{name} has no flag to add to this command"));
        }
    }
    let mut session = Session::new(&tool, &compiler, model);
    (session.save, session.records_stacks) = (args.save.as_deref(), args.stacks);
    if args.stop.is_wanted() {
        return args.stop.run(&compiler, session.screen(io::stderr()));
    }
    if args.browse {
        let source_root = args.show_options.source_root.as_deref();
        return session.browse(Browsing::new(&args.reading, model, source_root)?);
    }

    // The log ends with the compiler, which may have work to do after Ctrl-C.
    let mut job = Job { args: &args.reading, reader: args.reading.reader(model)? };
    let output = match &args.report {
        Some(file) => Output::create(file)?,
        None => args.output.open()?,
    };
    let is_for_a_person = matches!(presentation, Presentation::Summary(TableFormat::Table));
    let shows_all = args.show && job.reader.filter.selects_everything();
    let has_alarms = is_for_a_person && !args.why && !output.is_file();
    session.repeats_errors = has_alarms || args.show && !shows_all;
    session.setting.shows_crashes = !session.repeats_errors;
    session.setting.shows_only_prompts = shows_all && output.is_terminal();
    // A count of lines would draw over a script's own text and prompts.
    job.reader.progress &= !question.is_script;
    session.setting.clears_row = job.reader.progress && io::stderr().is_terminal();
    session.outlasts_reader = args.show || args.save.is_some();

    session.watch(|log| match presentation {
        _ if args.report.is_some() => {
            let words: Vec<_> = args.command.iter().map(|word| word.to_string_lossy()).collect();
            let command = shlex::try_join(words.iter().map(|word| &**word))?;
            let source = [UserSource::of_logs(std::iter::empty())];
            report::write(
                job,
                vec![log],
                args.with_source.then_some(&source),
                Some(&command),
                output,
            )
        }
        Presentation::Changes(format) => changes::print(job, changes, format, vec![log], output),
        Presentation::Summary(format) => {
            summary::print(job, &args.summary_options, format, vec![log], output)
        }
        Presentation::Decisions(format) => {
            why::print(job, why.unwrap_or_default(), format, vec![log], output)
        }
        Presentation::Lines(format) => {
            show::print(job, &args.show_options, format, vec![log], output)
        }
    })
}

/// What the compiler is to print besides its debug output. Remarks are among a change's reasons.
fn purposes(args: &Args, tool: &Tool, changes_need_reasons: bool) -> Vec<Purpose> {
    let wanted = [
        ("why", args.why || args.with_source || (args.changes && changes_need_reasons)),
        ("links", args.links),
        ("changes", args.changes),
        ("positions", args.changes && !args.why_options.at.is_empty()),
    ];
    let names = wanted.into_iter().filter(|&(_, is_wanted)| is_wanted);
    let mut purposes: Vec<_> = names.map(|(name, _)| Purpose::named(name)).collect();
    let functions = &args.reading.filters.function;
    if args.changes && !functions.is_empty() && functions.iter().all(|it| tool.has_symbol(it)) {
        purposes.push(Purpose { name: "functions", value: functions.join(",") });
    }
    purposes
}

/// Takes from the tool what the options leave open: its release, its build folder and its checkout.
fn adapt_to(tool: &Tool, args: &mut Args) {
    let usage = if args.why || !args.reading.filters.rule.is_empty() {
        Use::Wanted
    } else {
        Use::ForAlarms
    };
    let build = BuildFolder::of_tool(tool.path());
    args.reading.found_build = build.map(|build| (build.path().to_owned(), usage));
    let catalogs = &mut args.reading.catalogs;
    catalogs.llvm = catalogs.llvm.or_else(|| tool.release());
    catalogs.find_checkout(tool.path());
    args.show_options.source_root = catalogs.source_root(args.show_options.source_root.as_deref());
}

fn formats() -> PossibleValuesParser {
    let tables = why::Format::value_variants().iter().filter_map(ValueEnum::to_possible_value);
    let lines = LineFormat::value_variants().iter().filter_map(ValueEnum::to_possible_value);
    let lines = lines.filter(|line| why::Format::from_str(line.get_name(), false).is_err());
    PossibleValuesParser::new(tables.chain(lines))
}

fn format<F: ValueEnum + Default>(args: &Args, complaint: &str) -> anyhow::Result<F> {
    let parse =
        |name: &str| F::from_str(name, false).map_err(|_| anyhow!("--format {name} {complaint}"));
    args.format.as_deref().map_or_else(|| Ok(F::default()), parse)
}
