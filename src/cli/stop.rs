//! `passtrace run --stop-at` and `--stop-on`.

use super::status::{Status, tell};
use crate::analysis::filter;
use crate::run::Compiler;
use crate::run::recorder::{Stop, check_support, debug};
use crate::sys::exit_code;
use clap::{ArgGroup, ValueHint};
use std::path::PathBuf;

const OTHER_USES: [&str; 8] =
    ["show", "browse", "why", "save", "stacks", "format", "output", "summary-options"];

/// Where to stop, and in which debugger.
#[derive(Debug, clap::Args)]
#[group(skip)]
#[command(group = ArgGroup::new("stop").conflicts_with_all(OTHER_USES))]
pub struct StopArgs {
    /// Open a debugger where the compiler writes this line of the log
    #[arg(long, group = "stop", value_name = "LINE", value_parser = clap::value_parser!(u64).range(1..))]
    stop_at: Option<u64>,
    /// Open a debugger where it writes the first line that matches
    #[arg(long, group = "stop", value_name = "REGEX", allow_hyphen_values = true)]
    stop_on: Option<String>,
    /// gdb or lldb, by name or path
    #[arg(long, requires = "stop", default_value = "gdb", value_name = "PROGRAM", value_hint = ValueHint::CommandName)]
    debugger: PathBuf,
}

impl StopArgs {
    /// Runs `compiler` up to the line, if one was named. The status is the debugger's.
    pub fn run(&self, compiler: &Compiler) -> anyhow::Result<Option<Status>> {
        let (flag, stop) = match (self.stop_at, &self.stop_on) {
            (Some(line), _) => ("--stop-at", Stop::At(line)),
            (_, Some(pattern)) => ("--stop-on", Stop::On(filter::regex("--stop-on", pattern)?)),
            _ => return Ok(None),
        };
        check_support(flag)?;
        let ending = debug(compiler.command(), stop, &self.debugger, tell)?;
        Ok(Some(ending.map_or(Status::Negative, |ending| Status::Compiler(exit_code(ending)))))
    }
}
