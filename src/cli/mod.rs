//! The command line: one module a subcommand, each with its `Args` and its `run`.

mod advice;
mod bisect;
mod browse;
mod catalog;
mod catalog_list;
mod catalog_options;
mod changes;
mod chunks;
mod completions;
mod decoding;
mod diff;
mod explain;
mod extraction;
mod filters;
mod follow;
mod help;
mod job;
mod man;
mod narrowing;
mod options;
mod overwrite;
mod progress;
mod range;
pub mod reader;
mod report;
mod rewrites;
mod run;
mod session;
mod show;
mod status;
mod stop;
mod summary;
mod why;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use status::{Status, is_closed_pipe, tell};
use std::io::{self, IsTerminal};
use std::process::ExitCode;

/// Runs the `passtrace` command. Not part of the library's stable surface.
pub fn run_command_line() -> ExitCode {
    let matches = help::with_options(Cli::command()).get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    match overwrite::refuse(&matches).and_then(|()| run(cli)) {
        Ok(status) => status.into(),
        Err(error) if is_closed_pipe(&error) => Status::Success.into(),
        Err(error) => {
            tell(format!("{error:#}"));
            Status::Failure.into()
        }
    }
}

/// Says which pass, source site and IR function printed each line of LLVM's -debug output.
///
/// With no command, prints a summary of the logs: one row a pass or, with --pass, one row a message.
#[derive(Debug, Parser)]
#[command(
    name = "passtrace",
    version,
    max_term_width = 100,
    args_conflicts_with_subcommands = true,
    after_help = summary::EXAMPLES
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    summary: summary::Args,
}

#[derive(Debug, Subcommand)]
#[allow(clippy::large_enum_variant, reason = "a process has one")]
enum Command {
    Show(show::Args),
    Explain(explain::Args),
    Why(why::Args),
    Rewrites(rewrites::Args),
    Changes(changes::Args),
    Follow(follow::Args),
    Run(run::Args),
    Diff(diff::Args),
    Bisect(bisect::Args),
    Browse(browse::Args),
    Report(report::Args),
    Catalog(catalog::Args),
    Completions(completions::Args),
    Man(man::Args),
}

fn run(cli: Cli) -> anyhow::Result<Status> {
    match cli.command {
        Some(Command::Show(args)) => show::run(args),
        Some(Command::Explain(args)) => explain::run(args),
        Some(Command::Why(args)) => why::run(args),
        Some(Command::Rewrites(args)) => rewrites::run(args),
        Some(Command::Changes(args)) => changes::run(args),
        Some(Command::Follow(args)) => follow::run(args),
        Some(Command::Run(args)) => run::run(args),
        Some(Command::Diff(args)) => diff::run(args),
        Some(Command::Bisect(args)) => bisect::run(args),
        Some(Command::Browse(args)) => browse::run(args),
        Some(Command::Report(args)) => report::run(args),
        Some(Command::Catalog(args)) => catalog::run(args),
        Some(Command::Completions(args)) => completions::run(args, Cli::command()),
        Some(Command::Man(_)) => man::run(Cli::command()),
        None if std::env::args_os().len() == 1 && io::stdin().is_terminal() => short_help(),
        None => {
            if let Some(name) = cli.summary.missing_logs().find_map(subcommand_named) {
                anyhow::bail!("a command comes before the options: `passtrace {name} [OPTIONS]`");
            }
            summary::run(cli.summary)
        }
    }
}

fn subcommand_named(word: &std::path::Path) -> Option<&str> {
    word.to_str().filter(|name| Command::has_subcommand(name))
}

fn short_help() -> anyhow::Result<Status> {
    help::without_options(Cli::command()).print_help()?;
    Ok(Status::Success)
}
