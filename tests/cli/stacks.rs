//! `run --stacks` and `--stop-at`, on a small threaded program and on the LLVM in llvmlite's wheel.
#![cfg(has_hook)]

use crate::support::{Outcome, command, finish, python_with, skipped_without, texts};
use serde_json::Value;
use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use tempfile::TempDir;

pub const PROGRAMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs");

static PROGRAM: LazyLock<String> = LazyLock::new(|| build("threads", "plain", "-g"));

/// Compiles `tests/programs/SOURCE.rs`, and gives the program's path.
pub fn build(source: &str, name: &str, flag: &str) -> String {
    let program = format!("{}/{source}-{name}", env!("CARGO_TARGET_TMPDIR"));
    let mut rustc = Command::new("rustc");
    rustc.args(["--edition=2024", "-o", &program, &format!("{PROGRAMS}/{source}.rs")]);
    assert!(rustc.args(flag.split(' ')).status().unwrap().success());
    program
}

/// A folder to run passtrace in.
pub struct Folder(pub TempDir);

impl Folder {
    pub fn new() -> Folder {
        Folder(TempDir::new().unwrap())
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = command(args);
        command.current_dir(&self.0);
        command
    }

    pub fn run(&self, args: &[&str]) -> Outcome {
        finish(self.command(args), "")
    }

    /// Saves `x.log` and its stacks.
    pub fn record(&self, compiler: &[&str]) -> Outcome {
        self.run(&[&["run", "--stacks", "--save", "x.log", "--"], compiler].concat())
    }

    pub fn records(&self, args: &[&str]) -> Vec<Value> {
        self.run(&[args, &["--format", "jsonl", "x.log"]].concat()).expect_status(0).records()
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), text).unwrap();
    }
}

fn functions(records: &[Value]) -> Vec<&str> {
    records.iter().map(|record| record["source_function"].as_str().unwrap_or("")).collect()
}

#[test]
fn the_log_the_output_and_the_status_stay_the_same() {
    for task in ["addresses", "long", "child", "crash", "redirect"] {
        let folder = Folder::new();
        let plain =
            folder.run(&["run", "--show", "--format=raw", "--save=plain.log", &PROGRAM, task]);
        let hooked = folder.run(&[
            "run",
            "--show",
            "--format=raw",
            "--save=x.log",
            "--stacks",
            &PROGRAM,
            task,
        ]);
        assert_eq!(folder.read("x.log"), folder.read("plain.log"), "{task}");
        assert_eq!((hooked.status, hooked.stdout.len()), (plain.status, plain.stdout.len()));
        assert!(
            folder.records(&["show"]).iter().all(|record| record["stack"].is_array()),
            "{task}"
        );
        if task == "redirect" {
            assert_eq!(folder.read("own.txt"), "the end\n");
        }
    }
}

#[test]
fn a_line_that_no_catalog_knows_gets_its_function_and_place() {
    let folder = Folder::new();
    folder.record(&[&PROGRAM, "child"]).expect_status(3);
    let records = folder.records(&["show", "--grep", "hello"]);
    assert_eq!(functions(&records), ["threads::greet"; 2]);
    let source = fs::read_to_string(records[1]["source_file"].as_str().unwrap()).unwrap();
    let number = records[1]["source_line"].as_u64().unwrap() as usize;
    assert_eq!(source.lines().nth(number - 1).unwrap().trim(), r#"print("hello ");"#);

    let shown = folder.run(&["show", "--stack", "--under", "greet", "x.log"]).stdout;
    assert!(shown.contains("in threads::main  ") && !shown.contains("the end"), "{shown}");
}

#[test]
fn threads_are_taken_apart() {
    let folder = Folder::new();
    folder.record(&[&PROGRAM, "threads"]).expect_status(3);
    for (function, fruit) in [("count_apples", "apple"), ("count_pears", "pear")] {
        let records = folder.records(&["show", "--under", function]);
        let expected: Vec<_> = (0..100).map(|number| format!("{fruit} {number}")).collect();
        assert_eq!(texts(&records), expected);
        let number = |record: &Value| record["line"].as_u64().unwrap();
        assert_eq!(number(&records[99]) - number(&records[0]), 99);
    }
}

#[test]
fn an_interrupted_compiler_keeps_its_stacks() {
    let folder = Folder::new();
    let mut run = folder.command(&["run", "--stacks", "--save", "x.log", &PROGRAM, "hang"]);
    let mut run =
        run.process_group(0).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut output = BufReader::new(run.stdout.take().unwrap());
    output.read_line(&mut String::new()).unwrap();
    let group = format!("kill -INT -{}", run.id());
    assert!(Command::new("sh").args(["-c", &group]).status().unwrap().success());
    run.wait().unwrap();
    assert_eq!(functions(&folder.records(&["show"])), ["threads::greet"]);
}

#[test]
fn a_stripped_or_static_program_gets_the_ordinary_result_and_the_cause() {
    let static_flags = "-Ctarget-feature=+crt-static";
    for (name, flag, cause) in
        [("bare", "-Cstrip=symbols", "is stripped"), ("static", static_flags, "statically")]
    {
        let folder = Folder::new();
        let outcome = folder.record(&[&build("threads", name, flag), "nothing"]).expect_status(3);
        let complaints: Vec<_> =
            outcome.stderr.lines().filter(|line| line.contains("no stacks")).collect();
        assert!(matches!(complaints[..], [line] if line.contains(cause)), "{}", outcome.stderr);
        assert_eq!(folder.read("x.log"), "hello there\nthe end\n");
    }
}

#[test]
fn the_stacks_of_another_log_are_left_out() {
    let folder = Folder::new();
    folder.record(&[&PROGRAM, "threads"]);
    let log = folder.read("x.log");
    folder.write("x.log", log.replace('\n', "\r\n"));
    assert_eq!(folder.records(&["show", "--under", "greet"]).len(), 1);
    folder.write("x.log", log.replace("pear 7\n", "plum 7\n"));
    let shown = folder.run(&["show", "--stack", "x.log"]).expect_status(0);
    assert!(shown.stderr.contains("x.log.stacks: belongs to another log"), "{}", shown.stderr);
    assert!(shown.stdout.contains("plum 7") && !shown.stdout.contains("greet"));

    folder.run(&["run", "--save", "x.log", &PROGRAM, "nothing"]);
    assert!(!folder.0.path().join("x.log.stacks").exists());
}

#[test]
fn stacks_stay_with_a_log_that_is_packed_or_linked_to() {
    let folder = Folder::new();
    let at = |name| folder.0.path().join(name);
    let greetings = |log| folder.run(&["show", "--under=greet", "--format=raw", log]).stdout;
    folder.record(&[&PROGRAM, "child"]);
    std::os::unix::fs::symlink("x.log", at("link")).unwrap();
    assert_eq!(greetings("link"), "hello there\n".repeat(2));

    fs::write(at("x.log.zst"), zstd::encode_all(folder.read("x.log").as_bytes(), 1).unwrap())
        .unwrap();
    folder.run(&["run", "--stacks", "--save=link", &PROGRAM, "nothing"]);
    assert_eq!(greetings("x.log"), "hello there\n");
    assert_eq!(greetings("x.log.zst"), "hello there\n".repeat(2));
}

#[test]
fn stacks_do_not_overwrite_another_kind_of_file() {
    let folder = Folder::new();
    folder.write("x.log.stacks", "my notes\n");
    folder.record(&[&PROGRAM, "nothing"]).expect_error("would overwrite x.log.stacks");
    assert_eq!(folder.read("x.log.stacks"), "my notes\n");
    assert!(!folder.0.path().join("x.log").exists());
}

#[test]
fn a_log_without_stacks_says_how_to_get_them() {
    for (option, status) in [("--stack", 0), ("--under=main", 1)] {
        let outcome = finish(command(&["show", option]), "Inline spilling GR64:%12 [16r,48r:0)\n");
        assert!(outcome.expect_status(status).stderr.contains("run --stacks"), "{option}");
    }
}

#[test]
fn a_damaged_file_of_stacks_costs_a_warning_with_its_cause() {
    let folder = Folder::new();
    folder.write("x.log", "hello\n");
    for (text, cause) in [
        ("hello\n", "is not a file of stacks"),
        ("passtrace-stacks 2\n", "needs a newer passtrace"),
        ("passtrace-stacks 1\nstack 1 0\n", "line 2: no such frame"),
        ("passtrace-stacks 1\nlines 1 7\n", "line 2: no such stack"),
    ] {
        folder.write("x.log.stacks", text);
        let shown = folder.run(&["show", "x.log"]).expect_status(0);
        assert!(shown.stdout.contains("hello") && shown.stderr.contains(cause), "{shown:?}");
    }
}

#[test]
fn the_first_format_still_opens() {
    let args =
        ["rewrites", "--list", "--format=jsonl", "--rule=*SDIV", "tests/formats/version-1.log"];
    let rewrites = finish(command(&args), "").expect_status(0).records();
    assert_eq!(rewrites[0]["rule"], "TargetLowering::BuildSDIV");
}

#[test]
fn a_real_llvm_has_its_folds_named() {
    let Some(python) = python_with("llvmlite") else { return };
    let (script, input) = (format!("{PROGRAMS}/compile.py"), format!("{PROGRAMS}/folds.ll"));
    let folder = Folder::new();
    folder.record(&[&python, &script, &input]).expect_status(0);
    let rewrites = folder.records(&["rewrites", "--list"]);
    let rule_of = |pass: &str, opcode: &str| {
        let is_it = |rewrite: &&Value| {
            rewrite["pass"] == pass && rewrite["shape"].as_str().unwrap().starts_with(opcode)
        };
        rewrites.iter().find(is_it).unwrap()["rule"].clone()
    };
    assert_eq!(rule_of("dagcombine", "sdiv"), "TargetLowering::BuildSDIV");
    // This fold prints nothing.
    assert_eq!(rule_of("instcombine", "mul"), "InstCombinerImpl::visitMul");
    let division = folder.records(&["show", "--under", "BuildSDIV"]);
    assert!(division.iter().any(|record| record["source_function"] == "NewSDValueDbgMsg"));

    // Without markers, the running pass comes from the stack.
    folder.run(&["run", "--as-is", "--stacks", "--save=x.log", &python, &script, &input]);
    let visits = folder.records(&["show", "--grep", "IC: Visiting"]);
    assert!(visits.iter().all(|record| record["running_pass"] == "InstCombinePass"));
}

#[test]
fn the_debugger_stops_in_the_function_that_writes_the_line() {
    if skipped_without("gdb") {
        return;
    }
    let folder = Folder::new();
    let stop = |place: &[&str], task| {
        let args = [&["run"], place, &["--", &PROGRAM, task]].concat();
        finish(folder.command(&args), "backtrace 1\n")
    };
    // The second line is a child's.
    let session = stop(&["--stop-at", "2"], "child").expect_status(0);
    assert!(session.stdout.contains("#0  threads::greet"), "{session:?}");
    let session = stop(&["--stop-on", "^pear 50$"], "threads").expect_status(0);
    assert!(session.stdout.contains("threads::count_pears"), "{session:?}");
    let past_the_end = stop(&["--stop-at", "3"], "nothing").expect_status(1);
    assert!(past_the_end.stderr.contains("the log ended after 2 lines"), "{past_the_end:?}");
}
