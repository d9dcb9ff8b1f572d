//! `--checkout`, and the cache behind it.
// On Windows, no variable moves the cache folder.
#![cfg(unix)]

use crate::support::{Outcome, command, finish};
use serde_json::{Value, json};
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;
use std::{thread, time::Duration};
use tempfile::TempDir;

const TIDY: &str = r#"#define DEBUG_TYPE "tidy"
bool Tidy::run(Function &F) {
  LLVM_DEBUG(dbgs() << "Tidying up " << F.getName() << "\n");
}
"#;
const LOG: &str = "Tidying up main\n";
const JSONL: [&str; 3] = ["show", "--format", "jsonl"];

/// A folder with `tree/` and `cache/`, in which the command runs.
struct Desk(TempDir);

impl Desk {
    fn with(files: &[(&str, &str)]) -> Desk {
        let desk = Desk(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| desk.write(name, text));
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = command(args);
        command.current_dir(self.0.path()).env("XDG_CACHE_HOME", self.path("cache"));
        command
    }

    fn run(&self, args: &[&str], log: &str) -> Outcome {
        finish(self.command(args), log)
    }

    /// Who printed the last line of `log`, by the checkout.
    fn origin(&self, log: &str) -> Value {
        origin(self.run(&[&JSONL[..], &["--checkout", "tree"]].concat(), log))
    }

    fn cache_entries(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.path("cache/passtrace")).unwrap();
        entries.map(|entry| entry.unwrap().path()).collect()
    }
}

fn origin(outcome: Outcome) -> Value {
    let record = outcome.expect_status(0).records().pop().unwrap();
    json!([record["pass"], record["source_file"], record["source_line"]])
}

/// A file of so many sites that its merged tables are cached too.
fn large_file(word: &str) -> String {
    let site =
        |n| format!("LLVM_DEBUG(dbgs() << \"{word} {} with all due care\\n\");\n", letters(n));
    format!(
        "#define DEBUG_TYPE \"many\"\nvoid f() {{\n{}}}\n",
        (0..5000).map(site).collect::<String>()
    )
}

fn letters(number: u32) -> String {
    format!("{number:04}").bytes().map(|digit| char::from(digit - b'0' + b'k')).collect()
}

#[test]
fn the_next_run_follows_an_edit_a_new_file_and_a_removal() {
    let desk = Desk::with(&[("tree/lib/Tidy.cpp", TIDY)]);
    assert_eq!(desk.origin(LOG), json!(["tidy", "lib/Tidy.cpp", 3]));
    desk.write("tree/lib/Tidy.cpp", &format!("\n{TIDY}"));
    assert_eq!(desk.origin(LOG), json!(["tidy", "lib/Tidy.cpp", 4]));
    desk.write("tree/Sweep.cpp", &TIDY.replace("\"tidy\"", "\"sweep\""));
    fs::remove_file(desk.path("tree/lib/Tidy.cpp")).unwrap();
    assert_eq!(desk.origin(LOG), json!(["sweep", "Sweep.cpp", 3]));
}

#[test]
fn an_added_ldbg_line_is_named_by_the_next_run() {
    let desk = Desk::with(&[("tree/lib/Tidy.cpp", TIDY)]);
    assert_eq!(desk.origin(LOG)[0], "tidy");
    desk.write(
        "tree/lib/Tidy.cpp",
        &format!("{TIDY}void dust() {{ LDBG() << \"Dusted \" << N; }}\n"),
    );
    let args = [&JSONL[..], &["--checkout", "tree"]].concat();
    let record = &desk.run(&args, "[tidy Tidy.cpp:5 1] Dusted 3\n").records()[0];
    let told = json!([record["source_file"], record["source_function"], record["certain"]]);
    assert_eq!(told, json!(["lib/Tidy.cpp", "dust", true]));
}

#[test]
fn a_checkout_of_llvm_is_not_called_a_release() {
    let version = ("tree/cmake/Modules/LLVMVersion.cmake", "set(LLVM_VERSION_MAJOR 99)");
    let desk = Desk::with(&[("tree/llvm/lib/Tidy.cpp", TIDY), version]);
    let summary = desk.run(&["--checkout", "tree"], LOG).stdout;
    assert!(summary.contains("Line numbers are those of the checkout tree."), "{summary}");
}

#[test]
fn an_edit_that_keeps_the_size_and_the_time_is_seen() {
    let desk = Desk::with(&[("tree/Tidy.cpp", TIDY)]);
    let file = desk.path("tree/Tidy.cpp");
    // A newer file is read whatever its stamp says.
    thread::sleep(Duration::from_millis(2100));
    let modified = file.metadata().unwrap().modified().unwrap();
    assert_eq!(desk.origin(LOG)[0], "tidy");
    desk.write("tree/Tidy.cpp", &TIDY.replace("\"tidy\"", "\"neat\""));
    File::options().write(true).open(file).unwrap().set_modified(modified).unwrap();
    thread::sleep(Duration::from_millis(2100));
    assert_eq!(desk.origin(LOG)[0], "neat");
}

#[test]
fn a_damaged_cache_is_rebuilt() {
    let desk = Desk::with(&[("tree/Tidy.cpp", TIDY), ("tree/Many.cpp", &large_file("Polishing"))]);
    let expected = json!(["tidy", "Tidy.cpp", 3]);
    assert_eq!(desk.origin(LOG), expected);
    let damages: [fn(&mut Vec<u8>); 3] = [
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes.iter_mut().filter(|byte| **byte == b't').for_each(|byte| *byte = b'x'),
        Vec::clear,
    ];
    for damage in damages {
        for entry in desk.cache_entries() {
            let mut bytes = fs::read(&entry).unwrap();
            damage(&mut bytes);
            fs::write(entry, bytes).unwrap();
        }
        assert_eq!(desk.origin(LOG), expected);
    }
}

#[test]
fn runs_at_once_do_not_harm_each_other() {
    let desk = Desk::with(&[("tree/Tidy.cpp", TIDY), ("tree/Many.cpp", &large_file("Polishing"))]);
    let check = || assert_eq!(desk.origin(LOG), json!(["tidy", "Tidy.cpp", 3]));
    thread::scope(|scope| (0..3).for_each(|_| drop(scope.spawn(check))));
    check();
}

#[test]
fn a_large_catalogs_tables_are_kept_until_it_changes() {
    let desk = Desk::with(&[]);
    let written_at = || desk.cache_entries().pop().unwrap().metadata().unwrap().modified().unwrap();
    for word in ["Polishing", "Burnishing"] {
        desk.write("Many.cpp", &large_file(word));
        desk.run(&["catalog", "build", "Many.cpp", "-o", "many.catalog"], "").expect_status(0);
        let log = format!("{word} {} with all due care\n", letters(7));
        let decode =
            || origin(desk.run(&[&JSONL[..], &["--catalog", "many.catalog"]].concat(), &log));
        assert_eq!(decode(), json!(["many", "Many.cpp", 10]));
        let first = written_at();
        assert_eq!(decode(), json!(["many", "Many.cpp", 10]));
        assert_eq!((desk.cache_entries().len(), written_at()), (1, first));
    }
}

#[test]
fn a_cache_that_cannot_be_written_only_costs_a_warning() {
    let desk = Desk::with(&[("tree/Tidy.cpp", TIDY), ("cache", "a file")]);
    let outcome = desk.run(&[&JSONL[..], &["--checkout", "tree"]].concat(), LOG);
    assert!(outcome.stderr.contains("nothing is cached"), "{}", outcome.stderr);
    assert_eq!(origin(outcome)[0], "tidy");
}

#[test]
fn what_was_not_understood_is_told_when_its_file_changes() {
    let odd = "void f() { MY_DBG() << \"Lost\"; }";
    let desk = Desk::with(&[("tree/Tidy.cpp", TIDY), ("tree/Odd.cpp", odd)]);
    let warns = || desk.run(&["--checkout", "tree"], LOG).stderr.contains("Odd.cpp:1: ");
    assert!(warns());
    desk.write("tree/Tidy.cpp", &format!("{TIDY}\n"));
    assert!(!warns());
    desk.write("tree/Odd.cpp", &format!("{odd}\n"));
    assert!(warns());
}

#[test]
fn llvm_project_is_read_by_project_without_runtimes_or_build_folders() {
    let pass = |name: &str| TIDY.replace("\"tidy\"", &format!("\"{name}\""));
    let desk = Desk::with(&[
        ("tree/lib/Outer.cpp", &pass("outer")),
        ("tree/deps/llvm/lib/A.cpp", &pass("in-llvm")),
        ("tree/deps/bolt/B.cpp", &pass("in-bolt")),
        ("tree/deps/mlir/C.cpp", &pass("in-mlir")),
        ("tree/deps/libcxx/D.cpp", &pass("runtime")),
        ("tree/build/CMakeCache.txt", ""),
        ("tree/build/E.cpp", &pass("built")),
    ]);
    let list = ["catalog", "list", "--no-builtin", "--checkout", "tree", "--format", "json"];
    let rows = desk.run(&list, "").json();
    let passes: Value = rows
        .as_array()
        .unwrap()
        .iter()
        .map(|row| json!([row["pass"], row["projects"][0]]))
        .collect();
    assert_eq!(
        passes,
        json!([["in-bolt", "llvm"], ["in-llvm", "llvm"], ["in-mlir", "mlir"], ["outer", "tree"]])
    );
}

#[test]
fn the_variable_names_a_checkout_unless_a_flag_says_otherwise() {
    let desk = Desk::with(&[("tree/Tidy.cpp", TIDY), ("other/Other.cpp", TIDY)]);
    let file = |flags: &[&str]| {
        let mut command = desk.command(&[&JSONL[..], flags].concat());
        command.env("PASSTRACE_CHECKOUT", "tree");
        finish(command, LOG).records()[0]["source_file"].clone()
    };
    assert_eq!(file(&[]), "Tidy.cpp");
    assert_eq!(file(&["--checkout", "other"]), "Other.cpp");
    assert_ne!(file(&["--no-checkout"]), "Tidy.cpp");
    desk.run(&["--checkout", "nowhere"], LOG).expect_error("nowhere is not a directory");
}

#[test]
fn a_checkout_is_the_default_source_root() {
    let desk = Desk::with(&[("tree/Tidy.cpp", TIDY)]);
    let explained = desk.run(&["explain", "--checkout", "tree", "Tidying up main"], "").stdout;
    assert!(explained.contains("F.getName()"), "{explained}");
    let quickfix = desk.run(&["show", "--checkout", "tree", "--format", "quickfix"], LOG).stdout;
    assert!(quickfix.contains("tree/Tidy.cpp:3:"), "{quickfix}");
}

#[test]
fn run_finds_the_checkout_of_its_tools_build_folder() {
    let desk = Desk::with(&[
        ("tree/llvm/lib/Tidy.cpp", TIDY),
        ("tree/mlir/Unbuilt.cpp", "void f() { MY_DBG() << \"Lost\"; }"),
        ("script", "#!/bin/sh\n[ \"$1\" = --version ] || echo 'Tidying up main' >&2\n"),
    ]);
    let source = desk.path("tree/llvm");
    let cache = format!(
        "LLVM_ENABLE_PROJECTS:STRING=clang\r\nCMAKE_HOME_DIRECTORY:INTERNAL={}\r\n",
        source.display()
    );
    desk.write("build/CMakeCache.txt", &cache);
    // A file that this process has had open for writing may be busy in another test's child.
    let install = "mkdir build/bin && cp script build/bin/llc && chmod +x build/bin/llc && ln -s build/bin/llc llc";
    assert!(
        Command::new("sh")
            .args(["-c", install])
            .current_dir(desk.0.path())
            .status()
            .unwrap()
            .success()
    );
    let run = |flags: &[&str]| {
        desk.run(&[&["run", "--show", "--format", "jsonl"], flags, &["--", "./llc"]].concat(), "")
    };

    let found = run(&[]);
    assert!(found.stderr.contains("using the checkout "), "{}", found.stderr);
    assert!(!found.stderr.contains("Unbuilt"), "{}", found.stderr);
    assert_eq!(origin(found), json!(["tidy", "llvm/lib/Tidy.cpp", 3]));
    let without = run(&["--no-checkout"]);
    assert!(!without.stderr.contains("using the checkout"), "{}", without.stderr);
    assert_ne!(origin(without)[0], "tidy");
}

#[test]
fn llvm_s_own_missed_statements_are_not_the_user_s_concern() {
    let unguarded = format!("{TIDY}void stray() {{ dbgs() << \"Always\\n\"; }}\n");
    let llvm = ("tree/llvm/lib/CodeGen/InlineSpiller.cpp", &*unguarded);
    let stderr = |files: &[_]| Desk::with(files).run(&["--checkout", "tree"], LOG).stderr;
    assert!(!stderr(&[llvm]).contains("not understood"));
    let with_a_new_pass = stderr(&[llvm, ("tree/llvm/lib/CodeGen/Tidy.cpp", &unguarded)]);
    assert!(with_a_new_pass.contains("1 statement") && with_a_new_pass.contains("Tidy.cpp:5"));
    assert!(stderr(&[("tree/Tidy.cpp", &unguarded)]).contains("1 statement"));
}
