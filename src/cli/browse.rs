//! `passtrace browse`.

use super::job::Outcome;
use super::options::ReadingArgs;
use super::reader::LogReader;
use super::status::Status;
use crate::browse::{self, Browser, Setting};
use crate::input::Input;
use crate::input::source_tree::SourceTree;
use crate::model::Model;
use crate::render::Screen;
use crate::render::output::Output;
use crate::render::pages::alarms::error_reports;
use crate::sys::Interrupt;
use anyhow::ensure;
use clap::ValueHint;
use std::path::{Path, PathBuf};
use std::{panic, thread};

const EXAMPLES: &str = "\
Examples:
  passtrace browse x.log.xz
  llc -debug x.ll 2>&1 | passtrace browse --function main
  passtrace browse --source-root ~/llvm-project x.log       with the C++ of each line
  passtrace run --browse -- llc x.ll

In the browser, `?` lists the keys and `q` quits.";

/// Look through a log in the terminal, with an outline and the origin of each line
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The log, plain or compressed; `-` is standard input
    #[arg(default_value = "-", value_hint = ValueHint::FilePath)]
    log: PathBuf,
    /// Quote the C++ from this LLVM checkout, and open its files in $EDITOR
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    source_root: Option<PathBuf>,
    #[command(flatten)]
    reading: ReadingArgs,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    let input = Input::named(&args.log)?;
    ensure!(!input.is_typed(), "no log: name a file, or pipe one in (`llc -debug x.ll 2>&1 |`)");
    let model = args.reading.catalogs.model()?;
    match Browsing::new(&args.reading, &model, args.source_root.as_deref())?.open(input)? {
        // To quit before the end is the usual way to leave a long log.
        Status::Interrupted => Ok(Status::Success),
        status => Ok(status),
    }
}

/// A browser that only lacks its log.
pub struct Browsing<'a> {
    browser: Browser<'a>,
    reader: LogReader<'a>,
}

impl<'a> Browsing<'a> {
    /// Fails on a bad option or without a terminal, so call it before a compiler is started.
    pub fn new(
        args: &ReadingArgs,
        model: &'a Model,
        source_root: Option<&Path>,
    ) -> anyhow::Result<Self> {
        let source_root = args.catalogs.source_root(source_root);
        let tree = source_root.as_deref().map(SourceTree::new).transpose()?;
        let reader = args.reader(model)?;
        browse::require_terminal()?;
        let colour = Screen::of_stdout().colour;
        let match_tables = reader.match_tables.clone();
        let browser =
            Browser::new(Setting { model, match_tables, tree, demangle: args.demangle, colour })?;
        Ok(Browsing { browser, reader })
    }

    /// Browses `input` while it is read, and then tells the hints, errors and faults.
    pub fn open(self, input: Input) -> anyhow::Result<Status> {
        let Browsing { browser, reader } = self;
        let interrupt = Interrupt::default();
        let mut reader =
            LogReader { progress: false, interrupt: Some(interrupt.clone()), ..reader };
        let outcome = thread::scope(|scope| -> anyhow::Result<_> {
            let reading = scope.spawn(|| {
                let outcome = read(&mut reader, input, &browser);
                browser.end(match &outcome {
                    Ok(outcome) => outcome.headline(),
                    Err(error) => Some(error.to_string()),
                });
                outcome
            });
            // The scope waits for the reader, which an endless log would keep even after a panic.
            let ending =
                panic::catch_unwind(panic::AssertUnwindSafe(|| browser.interact(&interrupt)));
            interrupt.raise();
            let outcome = reading.join().unwrap_or_else(|cause| panic::resume_unwind(cause));
            ending.unwrap_or_else(|cause| panic::resume_unwind(cause))?;
            outcome
        })?;
        outcome.conclude(Output::stdout(), true, !browser.is_empty())
    }
}

fn read(
    reader: &mut LogReader<'_>,
    input: Input,
    browser: &Browser<'_>,
) -> anyhow::Result<Outcome> {
    let mut feed = browser.feed();
    let mut outcome = Outcome::of_reading(reader, vec![input], &mut feed)?;
    if browser.is_empty() {
        outcome.explain_no_selection(&reader.filter);
    }
    error_reports(feed.errors).into_iter().for_each(|report| outcome.hint(report));
    Ok(outcome)
}
