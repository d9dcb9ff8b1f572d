//! `passtrace run --stop-at` and `--stop-on`.

use super::status::{Status, tell};
use crate::analysis::filter;
use crate::run::recorder::{Stop, check_support};
use crate::run::{Compiler, debug, echo::Screen};
use crate::sys::exit_code;
use clap::{Arg, ArgGroup, ValueHint};
use std::path::PathBuf;

/// The only options of `run` that mean anything beside a debugger.
const COMPATIBLE: [&str; 7] =
    ["command", "as_is", "links", "stop_at", "stop_on", "debugger", "help"];

/// Where to stop, and in which debugger.
#[derive(Debug, clap::Args)]
#[group(skip)]
#[command(group = ArgGroup::new("stop"))]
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
    /// Has `option` of `run` conflict with a debugger, unless it is known to go with one.
    pub fn rule_out(option: Arg) -> Arg {
        match COMPATIBLE.contains(&option.get_id().as_str()) {
            true => option,
            false => option.conflicts_with("stop"),
        }
    }

    pub fn is_wanted(&self) -> bool {
        self.stop_at.is_some() || self.stop_on.is_some()
    }

    /// Runs `compiler` up to the line. The status is the debugger's.
    pub fn run(&self, compiler: &Compiler, screen: Screen) -> anyhow::Result<Status> {
        let (flag, stop) = match &self.stop_on {
            Some(pattern) => ("--stop-on", Stop::On(filter::regex("--stop-on", pattern)?)),
            None => ("--stop-at", Stop::At(self.stop_at.unwrap_or(1))),
        };
        check_support(flag)?;
        let ending = debug(compiler, screen, stop, &self.debugger, tell)?;
        Ok(ending.map_or(Status::Negative, |ending| Status::Compiler(exit_code(ending))))
    }
}
