//! `passtrace man`.

use super::status::Status;
use crate::render::output::Output;
use clap::{Arg, Command};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};
use std::io::{self, Write};

const EXAMPLES: &str = "\
Examples:
  passtrace man | man -l -
  passtrace man > ~/.local/share/man/man1/passtrace.1";

const EXIT_STATUS: &str = "As in grep and diff: 0 for success; 1 when no line is selected, \
    explain finds nothing, or the logs differ; 2 for an error. run exits with its compiler's status.";

/// Print the manual page, with every command in it
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {}

pub fn run(command: Command) -> anyhow::Result<Status> {
    let mut command = command.disable_help_subcommand(true);
    command.build();
    let mut output = Output::stdout();
    let man = Man::new(command.clone()).title("PASSTRACE");
    man.render_title(&mut output)?;
    man.render_name_section(&mut output)?;
    man.render_synopsis_section(&mut output)?;
    man.render_description_section(&mut output)?;
    man.render_options_section(&mut output)?;
    write_examples(&command, "SH", &mut output)?;
    for subcommand in command.get_subcommands() {
        write_subcommand(subcommand, &command, &mut output)?;
    }
    Roff::new().control("SH", ["EXIT STATUS"]).text([roman(EXIT_STATUS)]).to_writer(&mut output)?;
    output.commit()?;
    Ok(Status::Success)
}

/// One section, whose parts are the sections that a page of its own would have.
fn write_subcommand(command: &Command, root: &Command, out: &mut Output) -> io::Result<()> {
    if command.is_hide_set() {
        return Ok(());
    }
    let name = command.get_bin_name().unwrap_or_default().to_uppercase();
    let about = command.get_about().map(ToString::to_string).unwrap_or_default();
    Roff::new().control("SH", [name.as_str()]).text([roman(about + ".")]).to_writer(out)?;

    // The filters and the like are described once, at the top.
    let describe = |argument: &Arg| (argument.get_id().clone(), argument.get_help().cloned());
    let is_shared =
        |argument: &Arg| root.get_arguments().any(|other| describe(other) == describe(argument));
    let hide_if_shared = |argument: Arg| {
        let is_hidden = argument.is_hide_set() || !argument.is_positional() && is_shared(&argument);
        argument.hide(is_hidden)
    };
    let mut sections = Vec::new();
    Man::new(command.clone()).render_synopsis_section(&mut sections)?;
    Man::new(command.clone().mut_args(hide_if_shared)).render_options_section(&mut sections)?;
    out.write_all(String::from_utf8_lossy(&sections).replace("\n.SH ", "\n.SS ").as_bytes())?;
    write_examples(command, "SS", out)?;
    command.get_subcommands().try_for_each(|nested| write_subcommand(nested, root, out))
}

/// Unfilled, since the examples are aligned by hand.
fn write_examples(command: &Command, heading: &str, out: &mut Output) -> io::Result<()> {
    let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    let (examples, notes) = help.split_once("\n\n").unwrap_or((&help, ""));
    let mut roff = Roff::new();
    roff.control(heading, ["EXAMPLES"]).control("nf", []);
    for example in examples.lines().skip(1) {
        roff.text([roman(example.trim_start())]);
    }
    roff.control("fi", []);
    if !notes.is_empty() {
        roff.control("PP", []).text([roman(notes)]);
    }
    roff.to_writer(out)
}
