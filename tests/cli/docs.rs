//! The examples of the README and the docs give the output that is shown.
//!
//! An example is a line `$ COMMAND` in a `console` block, and then its output. There, a line `...`
//! stands for any lines, and ` ...` inside a line for any text. A page's examples run in order, in
//! one folder.
#![cfg(unix)]

use crate::support::{Outcome, finish, python_with, skipped_without};
use std::path::{Path, PathBuf};
use std::{fs, process::Command};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// On these pages, every command is run.
const GUIDES: [&str; 3] = ["README.md", "walk.md", "recipes.md"];

struct Example<'p> {
    command: &'p str,
    shown: Vec<&'p str>,
}

impl Example<'_> {
    /// It needs no terminal, and no file but the project's own.
    fn is_runnable(&self) -> bool {
        let words: Vec<_> = self.command.split(' ').collect();
        match words[..] {
            ["passtrace", "browse", ..] => false,
            _ if words.contains(&"--source-root") => false,
            ["passtrace", "run" | "bisect", ..] if !self.needs_compiler() => false,
            ["passtrace", "explain", ..] | ["passtrace", "catalog", "list", ..] => {
                !words.contains(&"--catalog")
            }
            ["passtrace", ..] => {
                ["samples/", "tests/programs/"].iter().any(|it| self.command.contains(it))
            }
            _ => false,
        }
    }

    fn needs_compiler(&self) -> bool {
        self.command.split(' ').any(|word| ["clang", "python"].contains(&word))
    }
}

/// A folder that has the project's programs, and in whose `bin` the examples find their commands.
struct Desk(tempfile::TempDir);

impl Desk {
    fn new(python: &str) -> Desk {
        let desk = Desk(tempfile::tempdir().unwrap());
        let setup = r#"mkdir bin && ln -s "$1/samples" "$1/tests" . && ln -s "$2" bin/passtrace &&
            ln -s "$(command -v clang-19 || echo missing)" bin/clang &&
            printf '#!/bin/sh\nexec "%s" "$@"\n' "$3" >bin/python && chmod +x bin/python"#;
        let mut shell = Command::new("sh");
        shell.args(["-c", setup, "sh", ROOT, env!("CARGO_BIN_EXE_passtrace"), python]);
        assert!(shell.current_dir(&desk.0).status().unwrap().success());
        desk
    }

    fn run(&self, command: &str) -> Outcome {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("PATH=$PWD/bin:$PATH; {command}")]).current_dir(&self.0);
        shell.env_remove("COLUMNS").env_remove("CLICOLOR_FORCE");
        shell.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR")).env("TRITON_HOME", self.0.path());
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
            let pieces: Vec<_> = line.trim_end().split(" ...").map(regex::escape).collect();
            let line = regex::Regex::new(&format!("^{}$", pieces.join(".*"))).unwrap();
            line.is_match(actual.trim_end()) && abridges(shown, printed)
        }
        (_, []) => false,
    }
}

#[test]
fn each_example_prints_what_is_shown() {
    // The examples show the output of this release of clang.
    let python =
        python_with("numba").and(python_with("triton")).filter(|_| !skipped_without("clang-19"));
    let (mut checked, mut stale) = (0, String::new());
    for path in pages() {
        let (page, desk) =
            (fs::read_to_string(&path).unwrap(), Desk::new(python.as_deref().unwrap_or_default()));
        let is_guide = python.is_some() && GUIDES.iter().any(|name| path.ends_with(name));
        let runs = |it: &&Example| {
            is_guide || (it.is_runnable() && (python.is_some() || !it.needs_compiler()))
        };
        for example in examples(&page).iter().filter(runs) {
            let Outcome { stdout, stderr, .. } = desk.run(example.command);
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
fn each_page_is_in_the_table_of_the_readme_which_comes_within_60_lines() {
    let readme = fs::read_to_string(Path::new(ROOT).join("README.md")).unwrap();
    let (above, table) = readme.split_once("| Page |").unwrap();
    assert!(above.lines().count() <= 60, "{} lines", above.lines().count());
    for page in pages().iter().filter_map(|it| it.strip_prefix(Path::new(ROOT).join("docs")).ok()) {
        assert!(table.contains(&format!("(docs/{})", page.display())), "{page:?}");
    }
}

#[test]
fn each_link_leads_to_a_file_and_its_heading() {
    let link = regex::Regex::new(r"\]\(([\w./-]*)(?:#([\w-]+))?\)").unwrap();
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        words.replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "")
    };
    let mut broken = Vec::new();
    for path in pages() {
        for found in link.captures_iter(&fs::read_to_string(&path).unwrap()) {
            let target =
                if found[1].is_empty() { path.clone() } else { path.with_file_name(&found[1]) };
            let text = fs::read_to_string(&target).unwrap_or_default();
            let mut anchors = text.lines().filter(|line| line.starts_with('#')).map(anchor);
            if !target.exists()
                || found.get(2).is_some_and(|wanted| !anchors.any(|it| it == wanted.as_str()))
            {
                broken.push(format!("{}: {}", path.display(), &found[0]));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn only_dots_stand_for_what_is_left_out() {
    let printed = ["one", "two words", "three"];
    assert!(abridges(&["...", "two ...", "..."], &printed));
    assert!(!abridges(&["one", "three"], &printed));
    assert!(!abridges(&["one", "two words"], &printed));
    assert!(!abridges(&["...", "four", "..."], &printed));
}
