//! The scripts for bash, zsh and fish: a template each, and a table of the commands.
//!
//! clap_complete's own lose their way where a command takes both logs and subcommands, and know
//! neither `--option=` in bash nor lists with commas.

use clap::builder::StyledStr;
use clap::{Arg, Command, ValueHint};
use clap_complete::Shell;
use std::collections::BTreeSet;

enum Value {
    Nothing,
    Passes,
    OneOf(String),
    File,
    Folder,
    Text,
}

pub fn script(shell: Shell, mut root: Command, passes: &BTreeSet<String>) -> Option<String> {
    let (template, entry): (_, fn(&str, &Command) -> String) = match shell {
        Shell::Bash => (include_str!("passtrace.bash"), bash),
        Shell::Zsh => (include_str!("passtrace.zsh"), zsh),
        Shell::Fish => (include_str!("passtrace.fish"), fish),
        _ => return None,
    };
    root.build();
    let (mut waiting, mut entries, mut paths) = (vec![(String::new(), &root)], vec![], vec![]);
    while let Some((path, command)) = waiting.pop() {
        entries.push(entry(&path, command));
        paths.push(quoted(&path));
        waiting.extend(subcommands(command).map(|sub| (format!("{path} {}", sub.get_name()), sub)));
    }
    let script = template.replace("@PASSES@", &quoted(&joined(passes.iter().cloned())));
    Some(script.replace("@PATHS@", &paths.join(" ")).replace("@COMMANDS@", &entries.join("\n")))
}

/// `catalog import --pass` does not: it gives a name to a pass that no catalog has yet.
pub fn takes_passes(argument: &Arg) -> bool {
    matches!(argument.get_long(), Some("pass" | "exclude-pass")) && !argument.is_required_set()
}

fn bash(path: &str, command: &Command) -> String {
    let all = joined(options(command).flat_map(spellings));
    let mut words: Vec<_> = subcommands(command).map(|sub| sub.get_name().to_owned()).collect();
    words.extend(positional_choices(command));
    let mut entry =
        format!("    '{path}')\n        options='{all}'\n        commands='{}'\n", words.join(" "));
    entry += "        case $2 in\n";
    for option in options(command) {
        let values = match value(option) {
            Value::Nothing => continue,
            Value::Passes => "@passes".to_owned(),
            Value::OneOf(choices) => choices,
            Value::File | Value::Folder | Value::Text => String::new(),
        };
        entry += &format!("        {}) values='{values}' ;;\n", spellings(option).join("|"));
    }
    entry + "        *) return 1 ;;\n        esac ;;"
}

fn zsh(path: &str, command: &Command) -> String {
    let action = |argument| match value(argument) {
        Value::Nothing => String::new(),
        Value::Passes => ":pass:_passtrace_passes".to_owned(),
        Value::OneOf(choices) => format!(":value:({choices})"),
        Value::File => ":file:_files".to_owned(),
        Value::Folder => ":folder:_files -/".to_owned(),
        Value::Text => ":value: ".to_owned(),
    };
    let mut arguments = Vec::new();
    for option in options(command) {
        let help = first_line(option.get_help()).replace('[', r"\[").replace(']', r"\]");
        for flag in spellings(option) {
            let joiner = match value(option) {
                Value::Nothing => "",
                _ if flag.starts_with("--") => "=",
                _ => "+",
            };
            arguments.push(format!("*{flag}{joiner}[{help}]{}", action(option)));
        }
    }
    arguments.extend(command.get_positionals().next().map(|first| format!("*{}", action(first))));
    let commands = subcommands(command)
        .map(|sub| format!("{}:{}", sub.get_name(), first_line(sub.get_about())));
    let list = |items: Vec<String>| -> String {
        items.iter().map(|item| format!("\n                {}", quoted(item))).collect()
    };
    let (commands, arguments) = (list(commands.collect()), list(arguments));
    format!(
        "        '{path}')\n            commands=({commands})\n            arguments=({arguments}) ;;"
    )
}

fn fish(path: &str, command: &Command) -> String {
    let mut rows = Vec::new();
    let mut complete = |test: &str, rest: String| {
        rows.push(format!("complete -c passtrace -n \"__passtrace_{test} '{path}'\" {rest}"));
    };
    for option in options(command) {
        let long = option.get_long().map(|long| format!("-l {long}"));
        let flags =
            joined(option.get_short().map(|short| format!("-s {short}")).into_iter().chain(long));
        let takes = match value(option) {
            Value::Nothing => String::new(),
            Value::Passes => " -xa '(__passtrace_passes)'".to_owned(),
            Value::OneOf(choices) => format!(" -xa '{choices}'"),
            Value::File => " -rF".to_owned(),
            Value::Folder => " -xa '(__fish_complete_directories)'".to_owned(),
            Value::Text => " -x".to_owned(),
        };
        complete("in", format!("{flags}{takes} -d {}", quoted(&first_line(option.get_help()))));
    }
    for sub in subcommands(command) {
        let about = quoted(&first_line(sub.get_about()));
        complete("right_after", format!("-a {} -d {about}", sub.get_name()));
    }
    if let Some(choices) = positional_choices(command) {
        complete("right_after", format!("-fa '{choices}'"));
    }
    rows.join("\n")
}

fn value(argument: &Arg) -> Value {
    let choices = argument.get_possible_values();
    let shown = choices.iter().filter(|choice| !choice.is_hide_set());
    match argument.get_value_hint() {
        _ if !argument.get_action().takes_values() => Value::Nothing,
        _ if takes_passes(argument) => Value::Passes,
        _ if !choices.is_empty() => {
            Value::OneOf(joined(shown.map(|choice| choice.get_name().into())))
        }
        ValueHint::DirPath => Value::Folder,
        ValueHint::Unknown | ValueHint::Other => Value::Text,
        _ => Value::File,
    }
}

fn positional_choices(command: &Command) -> Option<String> {
    match value(command.get_positionals().next()?) {
        Value::OneOf(choices) => Some(choices),
        _ => None,
    }
}

fn options(command: &Command) -> impl Iterator<Item = &Arg> {
    command.get_arguments().filter(|argument| !argument.is_positional() && !argument.is_hide_set())
}

fn subcommands(command: &Command) -> impl Iterator<Item = &Command> {
    command.get_subcommands().filter(|subcommand| !subcommand.is_hide_set())
}

fn spellings(option: &Arg) -> Vec<String> {
    let short = option.get_short().map(|short| format!("-{short}"));
    short.into_iter().chain(option.get_long().map(|long| format!("--{long}"))).collect()
}

fn first_line(help: Option<&StyledStr>) -> String {
    help.map(ToString::to_string).unwrap_or_default().lines().next().unwrap_or("").replace('\\', "")
}

fn joined(words: impl Iterator<Item = String>) -> String {
    words.collect::<Vec<_>>().join(" ")
}

/// Quotes `text` in a way that all three shells read alike.
fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
