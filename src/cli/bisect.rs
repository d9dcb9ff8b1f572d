//! `passtrace bisect`.

use super::options::OutputArgs;
use super::reader::LogReader;
use super::status::{Status, tell};
use crate::analysis::View;
use crate::analysis::filter::{Criteria, Filter};
use crate::input::Input;
use crate::model::{CatalogChoice, Model};
use crate::render::html;
use crate::render::output::Output;
use crate::render::page::{self, Report};
use crate::render::pages::bisect::BugReport;
use crate::render::table::TableFormat;
use crate::run::Tool;
use crate::run::bisect::{Host, Reproducer, Request, bisect};
use crate::sys::Interrupt;
use crate::views::bisect::{Limit, Outcome, Step};
use anyhow::{Context, bail};
use clap::ValueHint;
use indicatif::{ProgressBar, ProgressFinish};
use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

const EXAMPLES: &str = "\
Examples:
  passtrace bisect --test ./a.out -- clang -O2 -g sum.c      the pass after which the program fails
  passtrace bisect -- opt -O2 -disable-output x.ll           the pass in which the compiler crashes
  passtrace bisect -- python check.py                        a Numba script that checks itself
  passtrace bisect --test '! grep -q poison' -- opt -O2 -S x.ll
  passtrace bisect --reproducer bug --test ./main -- rustc -O main.rs

The test's status is 0 for good, 125 for \"cannot tell\", and any other for bad. It reads what the
compiler wrote to stdout. The compiler needs no assertions.
The exit status is 0 if a pass was found, and 1 if the test does not single one out.";

const BUG_REPORT: &str = "report.md";
const SPINNER_TICK: Duration = Duration::from_millis(120);

/// Find the pass, and the one rewrite, after which a test first fails
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The compiler and its arguments; no shell reads them
    #[arg(required = true, trailing_var_arg = true, value_hint = ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
    /// A shell command to run after each compilation [default: the compiler's own status decides]
    #[arg(long, value_name = "COMMAND", value_hint = ValueHint::CommandString)]
    test: Option<String>,
    /// A compilation or a test that takes longer counts as bad
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    timeout: Duration,
    /// Write the IR before the pass, a command that runs it and a bug report to this empty folder
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    reproducer: Option<PathBuf>,
    /// Also write the result as one HTML file, to attach to a bug report
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    report: Option<PathBuf>,
    /// How to write the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Debug, Default, Clone, Copy, clap::ValueEnum)]
enum Format {
    #[default]
    Table,
    Json,
    Markdown,
}

/// Shows the progress, and reads the logs of the search.
struct Terminal<'m> {
    reader: LogReader<'m>,
    /// Where this is hidden, each compilation gets a line.
    spinner: ProgressBar,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    args.reproducer.as_deref().map(check_folder).transpose()?;
    let mut output = args.output.open()?;
    let html = args.report.as_deref().map(Output::create).transpose()?;
    let tool = Tool::new(&args.command);
    let choice = CatalogChoice { release: tool.release(), ..CatalogChoice::default() };
    // The thread that records stacks needs the model too.
    let model: &'static Model = Box::leak(Box::new(Model::new(choice)?));
    let request = Request {
        tool: &tool,
        test: args.test.as_deref(),
        timeout: args.timeout,
        wants_reproducer: args.reproducer.is_some(),
        model,
        interrupt: Interrupt::catch()?,
    };
    let result = bisect(&request, &mut Terminal::new(model)?);
    let (found, reproducer) = match result {
        Ok(result) => result,
        // The message may end in some lines of the compiler's or the test's.
        Err(error) => {
            format!("{error:#}").lines().for_each(tell);
            return Ok(Status::Failure);
        }
    };

    let format = match args.format {
        Format::Table => TableFormat::Table,
        Format::Json => TableFormat::Json,
        Format::Markdown => TableFormat::Markdown,
    };
    page::write(&mut output, format, &found)?;
    output.commit()?;
    let words: Vec<_> = args.command.iter().map(|word| word.to_string_lossy()).collect();
    let command = shlex::try_join(words.iter().map(|word| &**word))?;
    let text = BugReport { found: &found, command: &command, test: request.test };
    if let Some(mut file) = html {
        file.write_all(html::lone_page("Bisection", &text.page())?.as_bytes())?;
        file.commit()?;
    }
    match (&args.reproducer, reproducer) {
        (Some(folder), Some(reproducer)) => {
            write_reproducer(folder, &reproducer, &text)
                .with_context(|| format!("cannot write to {}", folder.display()))?;
            tell(format!("wrote the reproducer to {}", folder.display()));
        }
        (Some(_), None) if found.outcome == Outcome::Found => {
            tell("no reproducer was written: no command is known that runs this pass alone");
        }
        _ => {}
    }
    Ok(match found.outcome {
        Outcome::Found => Status::Success,
        Outcome::Interrupted => Status::Interrupted,
        Outcome::Undecided | Outcome::NeverFails | Outcome::AlwaysFails => Status::Negative,
    })
}

fn check_folder(folder: &Path) -> anyhow::Result<()> {
    match fs::read_dir(folder).map(|mut entries| entries.next()) {
        Ok(Some(_)) => bail!("--reproducer {} is not empty", folder.display()),
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            Err(error).with_context(|| format!("--reproducer {}", folder.display()))
        }
        _ => Ok(()),
    }
}

fn write_reproducer(
    folder: &Path,
    reproducer: &Reproducer,
    text: &BugReport<'_>,
) -> anyhow::Result<()> {
    // The search has taken a while, and the command or the test may have written there.
    check_folder(folder)?;
    fs::create_dir_all(folder)?;
    fs::write(folder.join(reproducer.file), &reproducer.ir)?;
    fs::write(folder.join("run.sh"), reproducer.script())?;
    let mut report = Output::create(&folder.join(BUG_REPORT))?;
    page::write(&mut report, TableFormat::Markdown, text)?;
    Ok(report.commit()?)
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|&it: &f64| it > 0.0);
    seconds.and_then(|it| Duration::try_from_secs_f64(it).ok()).ok_or("expected a number above 0")
}

impl<'m> Terminal<'m> {
    fn new(model: &'m Model) -> anyhow::Result<Self> {
        let reader = LogReader {
            model,
            // These logs come straight from the compiler, so no prefix is to be guessed.
            strip_prefix: Some(regex::bytes::Regex::new("^")?),
            progress: false,
            interrupt: None,
            filter: Filter::new(Criteria::default(), model)?,
            match_tables: None,
            scored_line: None,
            patterns: Default::default(),
        };
        let spinner = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
        spinner.enable_steady_tick(SPINNER_TICK);
        Ok(Terminal { reader, spinner })
    }
}

impl Host for Terminal<'_> {
    fn begins(&mut self, number: usize, limit: &Limit) {
        self.spinner.set_message(format!(
            "compilation {number}, with {limit}; Ctrl-C gives the range so far"
        ));
    }

    fn ends(&mut self, step: &Step) {
        if self.spinner.is_hidden() {
            tell(format!("{} with {}", step.answer, step.limit));
        }
    }

    fn analyse(&mut self, log: Input, view: &mut dyn View) -> anyhow::Result<()> {
        self.reader.decode(log, view).map(drop)
    }
}
