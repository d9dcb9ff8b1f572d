//! `passtrace completions`.

mod scripts;

use super::options::CatalogArgs;
use super::status::Status;
use crate::model::Model;
use crate::render::output::Output;
use clap::Command;
use clap::builder::PossibleValuesParser;
use clap_complete::Shell;
use std::collections::BTreeSet;
use std::io::Write;

const EXAMPLES: &str = "\
Examples:
  passtrace completions bash > ~/.local/share/bash-completion/completions/passtrace
  passtrace completions zsh > ~/.zfunc/_passtrace
  passtrace completions fish --catalog my.catalog > ~/.config/fish/completions/passtrace.fish";

/// Print a script that completes commands, options and the names of passes
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell that will read the script
    shell: Shell,
    #[command(flatten)]
    catalogs: CatalogArgs,
}

pub fn run(args: Args, command: Command) -> anyhow::Result<Status> {
    let model = args.catalogs.model()?;
    let passes = pass_names(&model);
    let script = scripts::script(args.shell, command.clone(), &passes).map_or_else(
        || {
            // clap_complete panics if a write fails, as it does on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(
                args.shell,
                &mut with_passes(command, &passes),
                "passtrace",
                &mut script,
            );
            script
        },
        String::into_bytes,
    );
    let mut output = Output::stdout();
    output.write_all(&script)?;
    output.commit()?;
    Ok(Status::Success)
}

/// Leaves out the names that a shell would read as more than a word.
fn pass_names(model: &Model) -> BTreeSet<String> {
    let passes = model.listed_sites().into_iter().flat_map(|site| site.passes);
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.+".contains(c);
    let names = passes.map(|pass| model.pass_name(pass));
    names.filter(|name| name.chars().all(is_plain)).map(str::to_owned).collect()
}

/// The real options take globs, so only this copy of them lists the passes.
fn with_passes(command: Command, passes: &BTreeSet<String>) -> Command {
    command
        .mut_args(|argument| match scripts::takes_passes(&argument) {
            true => argument.value_parser(PossibleValuesParser::new(passes.iter().cloned())),
            false => argument,
        })
        .mut_subcommands(|subcommand| with_passes(subcommand, passes))
}
