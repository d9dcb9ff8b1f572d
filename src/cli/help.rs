//! The program's own help, with the commands grouped by the question that they answer.

use anstyle::Style;
use clap::Command;
use std::fmt::Write;

const GROUPS: [(&str, &[&str]); 6] = [
    ("What did the compiler do to my code, and why?", &["why", "changes", "rewrites", "follow"]),
    ("What made the difference?", &["diff", "bisect"]),
    ("Who printed this?", &["show", "explain", "browse"]),
    ("How do I get a log?", &["run"]),
    ("How do I share one?", &["report"]),
    ("How do I set passtrace up?", &["catalog", "completions", "man"]),
];
const USAGE: &str = "passtrace [OPTIONS] [LOG]...\n       passtrace <COMMAND>";

/// `command` with a help that has the groups, and then the options.
pub fn with_options(command: Command) -> Command {
    grouped(command, "{all-args}{after-help}")
}

/// `command` with a help that fits on one screen.
pub fn without_options(command: Command) -> Command {
    grouped(command, "`passtrace --help` lists the options.{after-help}")
}

fn grouped(command: Command, ending: &str) -> Command {
    let (heading, bold) = (Style::new().bold().underline(), Style::new().bold());
    let mut template = String::from("{about-with-newline}\n{usage-heading} {usage}\n\n");
    for (question, names) in GROUPS {
        let _ = writeln!(template, "{heading}{question}{heading:#}");
        for subcommand in names.iter().filter_map(|name| command.find_subcommand(name)) {
            let (name, about) = (subcommand.get_name(), subcommand.get_about());
            let about = about.map(ToString::to_string).unwrap_or_default();
            let _ = writeln!(template, "  {bold}{name:11}{bold:#}  {about}");
        }
        template.push('\n');
    }
    // Hidden commands still work, and stay out of clap's own flat list.
    let command = command.mut_subcommands(|subcommand| subcommand.hide(true));
    command.override_usage(USAGE).help_template(template + ending)
}

#[cfg(test)]
mod tests {
    use super::GROUPS;
    use clap::CommandFactory;

    #[test]
    fn each_command_is_in_one_group() {
        let cli = crate::cli::Cli::command();
        let mut commands: Vec<_> = cli.get_subcommands().map(|it| it.get_name()).collect();
        let mut grouped = GROUPS.map(|(_, names)| names).concat();
        commands.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(commands, grouped);
    }
}
