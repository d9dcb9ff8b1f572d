//! Other programs' conventions, tried in those programs: Tab in three shells, and vim's quickfix.
#![cfg(unix)]

use crate::browse::Window;
use crate::support::{passtrace, skipped_without};
use std::{fs, process::Command};

/// What is typed after `passtrace `, and what one Tab makes of it.
const COMPLETIONS: [(&str, &str); 13] = [
    ("bro", "browse"),
    ("x.l", "x.log"),
    ("--by fun", "--by function"),
    ("--pass dagcomb", "--pass dagcombine"),
    ("x.log --pass=dagcomb", "x.log --pass=dagcombine"),
    ("show --dema", "show --demangle"),
    ("show x.l", "show x.log"),
    ("show --format=quick", "show --format=quickfix"),
    ("show --pass isel,dagcomb", "show --pass isel,dagcombine"),
    ("diff --exclude-pass=isel,dagcomb", "diff --exclude-pass=isel,dagcombine"),
    ("catalog list --pass dagcomb", "catalog list --pass dagcombine"),
    ("completions elv", "completions elvish"),
    ("run --save y -- cat x.l", "run --save y -- cat x.log"),
];

/// `start` runs the shell with `script` loaded; in it, `passtrace` notes its arguments.
fn check_completions(shell: &str, start: &str) {
    let Some(window) = Window::new().filter(|_| !skipped_without(shell)) else { return };
    window.write("script", passtrace(&["completions", shell], "").expect_status(0).stdout);
    window.write("bin/passtrace", "#!/bin/sh\necho \"got $* .\"\n");
    window.enter(&format!("clear; HOME=$PWD PATH=$PWD/bin:$PATH {start}"));
    window.wait_for("ready>");
    for (typed, expected) in COMPLETIONS {
        window.enter(&format!("clear; passtrace {typed}\t"));
        window.wait_for(&format!("got {expected} ."));
    }
}

#[test]
fn bash_completes() {
    check_completions("bash", "bash --rcfile <(cat script; echo 'PS1=ready\\>')");
}

#[test]
fn zsh_completes() {
    let setup = "autoload compinit; compinit -u -D; source script; PS1=ready\\>";
    check_completions("zsh", &format!("sh -c 'echo \"{setup}\" >.zshrc; zsh -d'"));
}

#[test]
fn fish_completes() {
    let setup = "source script; function fish_prompt; echo ready\\>; end";
    check_completions("fish", &format!("fish --no-config -C '{setup}'"));
}

#[test]
fn vim_reads_the_place_of_every_quickfix_entry() {
    if skipped_without("vim") {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let log = "samples/x86-spills.log.xz";
    let list = passtrace(&["show", "--format=quickfix", log], "").expect_status(0).stdout;
    fs::write(folder.path().join("list"), &list).unwrap();
    let dump =
        "call writefile(map(getqflist(), {_, e -> bufname(e.bufnr) . ':' . e.lnum . ':'}), 'read')";
    let mut vim = Command::new("vim");
    vim.args(["--clean", "-es", "-c", "cgetfile list", "-c", dump, "-c", "qa!"]);
    assert!(vim.current_dir(&folder).output().unwrap().status.success());

    let read = fs::read_to_string(folder.path().join("read")).unwrap();
    assert_eq!(read.lines().count(), list.lines().count());
    let entries = list.lines().zip(read.lines()).filter(|(entry, _)| entry.starts_with("llvm/"));
    let (right, wrong): (Vec<_>, Vec<_>) =
        entries.partition(|(entry, place)| entry.starts_with(place));
    assert!(right.len() > 14_000 && wrong.is_empty(), "{} wrong: {:?}", wrong.len(), wrong.first());
}
