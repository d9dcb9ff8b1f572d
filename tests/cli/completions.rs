//! What the command says about itself: completions, the manual page and `--help`.

use crate::support::{finish, passtrace};
use std::process::Command;

/// Every command that `--help` lists, as the words that name it. The first has none.
fn commands(words: &[String]) -> Vec<(Vec<String>, String)> {
    let args: Vec<_> = words.iter().map(String::as_str).chain(["--help"]).collect();
    let help = passtrace(&args, "").expect_status(0).stdout;
    let is_list = |part: &&str| {
        part.lines().next().is_some_and(|title| title == "Commands:" || title.ends_with('?'))
    };
    let names = help.split("\n\n").filter(is_list).flat_map(str::lines).filter_map(|line| {
        line.strip_prefix("  ")?.split(' ').next().filter(|name| !["", "help"].contains(name))
    });
    let nested: Vec<_> =
        names.flat_map(|name| commands(&[words, &[name.into()]].concat())).collect();
    [(words.to_vec(), help)].into_iter().chain(nested).collect()
}

/// What bash offers for the last of `words`.
fn offered(words: &[&str]) -> Vec<String> {
    let script = passtrace(&["completions", "bash"], "").expect_status(0).stdout;
    let ask = r#"COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _passtrace passtrace "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD - 1]}"
        printf '%s\n' "${COMPREPLY[@]}""#;
    let mut bash = Command::new("bash");
    bash.args(["-s", "passtrace"]).args(words);
    finish(bash, script + ask).expect_status(0).stdout.lines().map(str::to_owned).collect()
}

#[test]
fn bash_completes_commands_options_and_passes() {
    assert_eq!(offered(&["bro"]), ["browse"]);
    assert_eq!(offered(&["explain", "--source-r"]), ["--source-root"]);
    for command in [&[][..], &["show"], &["browse"], &["run"], &["catalog", "list"]] {
        assert_eq!(offered(&[command, &["--pass", "dagcomb"]].concat()), ["dagcombine"]);
    }
    assert!(offered(&["diff", "--exclude-pass", "loop-v"]).contains(&"loop-vectorize".into()));
}

#[test]
fn zsh_and_fish_are_given_the_passes_too() {
    for shell in ["zsh", "fish"] {
        let script = passtrace(&["completions", shell], "").expect_status(0).stdout;
        assert!(script.contains("machine-scheduler") && script.contains("source-root"), "{shell}");
    }
}

#[test]
fn every_command_has_an_example_in_its_help_and_in_the_manual() {
    let manual = passtrace(&["man"], "").expect_status(0).stdout.replace("\\-", "-");
    assert!(manual.contains(".TH PASSTRACE 1"));
    let commands = commands(&[]);
    assert!(commands.iter().any(|(words, _)| words == &["catalog", "import"]));
    for (words, help) in commands {
        let name = [&["passtrace".to_owned()], &words[..]].concat().join(" ");
        let (options, examples) = help.split_once("\nExamples:\n").expect(&name);
        assert!(examples.contains(&name) && manual.contains(&name), "{name}");
        assert!(words.is_empty() || manual.contains(&format!(".SH \"{}\"", name.to_uppercase())));
        let flags = options.split([' ', '\n']).filter(|word| word.starts_with("--"));
        for flag in flags.map(|flag| flag.trim_end_matches(|c: char| !c.is_alphabetic())) {
            assert!(manual.contains(flag), "{name} {flag}");
        }
    }
}

#[test]
fn the_help_groups_the_commands_by_question() {
    for ask in ["-h", "--help", "help"] {
        let help = passtrace(&[ask], "").expect_status(0).stdout;
        assert!(help.contains("Who printed this?\n  show  "), "{help}");
        assert!(!help.contains("Commands:") && help.contains("--pass"), "{help}");
    }
    assert!(passtrace(&["help", "why"], "").expect_status(0).stdout.contains("--missed"));
}
