//! The examples of the README and the docs give the output that is shown.
//!
//! An example is a line `$ passtrace ...` in a `console` block, and then its output. There, a line
//! `...` stands for any lines, and ` ...` at the end of a line for the rest of it.
#![cfg(unix)]

use crate::support::{Outcome, finish};
use std::path::{Path, PathBuf};
use std::{fs, process::Command};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

struct Example<'p> {
    command: &'p str,
    shown: Vec<&'p str>,
}

impl Example<'_> {
    /// It needs no compiler, no terminal, and no file but the samples.
    fn is_runnable(&self) -> bool {
        let words: Vec<_> = self.command.split(' ').collect();
        match words[..] {
            ["passtrace", "run" | "browse", ..] => false,
            _ if words.contains(&"--source-root") => false,
            ["passtrace", "explain", ..] | ["passtrace", "catalog", "list", ..] => {
                !words.contains(&"--catalog")
            }
            ["passtrace", ..] => self.command.contains("samples/"),
            _ => false,
        }
    }

    /// In a folder of its own, since it may write files.
    fn run(&self) -> Outcome {
        let folder = tempfile::tempdir().unwrap();
        let samples = Path::new(ROOT).join("samples");
        std::os::unix::fs::symlink(samples, folder.path().join("samples")).unwrap();
        let script = format!("passtrace() {{ \"$0\" \"$@\"; }}; {}", self.command);
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_passtrace")]).current_dir(&folder);
        shell.env_remove("COLUMNS").env_remove("CLICOLOR_FORCE");
        finish(shell, "")
    }
}

fn pages() -> Vec<PathBuf> {
    let files = [".", "docs"].iter().flat_map(|at| fs::read_dir(Path::new(ROOT).join(at)).unwrap());
    let paths = files.map(|file| file.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|ending| ending == "md")).collect()
}

fn examples(page: &str) -> Vec<Example<'_>> {
    let blocks = page.split("```console").skip(1).filter_map(|rest| rest.split("\n```").next());
    let texts = blocks.flat_map(|block| block.split("\n$ ").skip(1));
    let examples = texts.map(|text| {
        let (command, shown) = text.split_once('\n').unwrap_or((text, ""));
        Example { command, shown: shown.trim_end().lines().collect() }
    });
    examples.collect()
}

fn abridges(shown: &[&str], printed: &[&str]) -> bool {
    match (shown, printed) {
        ([], _) => printed.is_empty(),
        (["...", rest @ ..], _) => (0..=printed.len()).any(|skip| abridges(rest, &printed[skip..])),
        ([line, shown @ ..], [actual, printed @ ..]) => {
            let is_start = line.strip_suffix(" ...").is_some_and(|start| actual.starts_with(start));
            (is_start || line.trim_end() == actual.trim_end()) && abridges(shown, printed)
        }
        (_, []) => false,
    }
}

#[test]
fn each_example_prints_what_is_shown() {
    let (mut checked, mut stale) = (0, String::new());
    for path in pages() {
        let page = fs::read_to_string(&path).unwrap();
        for example in examples(&page).iter().filter(|example| example.is_runnable()) {
            let Outcome { stdout, stderr, .. } = example.run();
            let both = stdout.clone() + &stderr;
            // The notes on stderr may be left out.
            let is_shown = |text: &str| abridges(&example.shown, &text.lines().collect::<Vec<_>>());
            if !is_shown(&stdout) && !is_shown(&both) {
                stale += &format!("{}: $ {}\n{both}\n", path.display(), example.command);
            }
            checked += 1;
        }
    }
    assert!(checked > 0, "no example was found");
    assert!(stale.is_empty(), "these print something else now:\n{stale}");
}

#[test]
fn only_dots_stand_for_what_is_left_out() {
    let printed = ["one", "two words", "three"];
    assert!(abridges(&["...", "two ...", "..."], &printed));
    assert!(!abridges(&["one", "three"], &printed));
    assert!(!abridges(&["one", "two words"], &printed));
    assert!(!abridges(&["...", "four", "..."], &printed));
}
