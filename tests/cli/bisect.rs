//! `passtrace bisect`, on real compilers.
#![cfg(unix)]

use crate::support::{Outcome, clang, command, finish, python_with, skipped_without};
use serde_json::Value;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};
use tempfile::TempDir;

fn program(name: &str) -> String {
    format!("{}/tests/programs/bisect/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn bisect(folder: &TempDir, options: &[&str], compiler: &[&str]) -> Outcome {
    let mut bisect = command(&[&["bisect"], options, &["--"], compiler].concat());
    bisect.current_dir(folder);
    finish(bisect, "")
}

/// Bisects `clang -O2 -g NAME` in a folder of its own.
fn bisect_c(clang: &str, name: &str, options: &[&str]) -> (TempDir, Outcome) {
    let folder = tempfile::tempdir().unwrap();
    let outcome = bisect(&folder, options, &[clang, "-O2", "-g", &program(name)]);
    (folder, outcome)
}

fn passes_with_limit(clang: &str, folder: &Path, name: &str, limit: u64) -> bool {
    let mut compile = Command::new(clang);
    compile.args(["-O2", "-g", &program(name), "-mllvm", &format!("-opt-bisect-limit={limit}")]);
    assert!(compile.current_dir(folder).stderr(Stdio::null()).status().unwrap().success());
    Command::new(folder.join("a.out")).status().unwrap().success()
}

fn lines_with<'v>(found: &'v Value, sign: &str) -> Vec<&'v str> {
    let hunks = found["hunks"].as_array().unwrap();
    let lines = hunks.iter().flat_map(|hunk| hunk["lines"].as_array().unwrap());
    lines.filter(|it| it["sign"] == sign).map(|it| it["text"].as_str().unwrap()).collect()
}

fn assert_few_steps(found: &Value) {
    let log2 = |field: &Value| field.as_f64().unwrap_or(1.0).log2();
    let steps = found["steps"].as_array().unwrap().len();
    let rewrites = found["rewrites"].as_u64().or(found["counter"]["of"].as_u64());
    assert!(steps as f64 <= log2(&found["passes"]) + log2(&rewrites.into()) + 8.0, "{found}");
}

/// A script named `opt`, which stands in for a compiler with a fault of its own.
fn stand_in(folder: &TempDir, body: &str) -> String {
    let path = folder.path().join("opt");
    let script = format!("[ \"$1\" = --version ] && exit\n{body}");
    // A file that this process had open for writing could not be run while another test forks.
    let written = Command::new("sh")
        .args(["-c", "printf '#!/bin/sh\\n%s\\n' \"$1\" >\"$0\""])
        .arg(&path)
        .arg(script)
        .status();
    assert!(written.unwrap().success());
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    path.display().to_string()
}

/// Runs eight passes, as far as the limit allows, and prints how many ran.
const EIGHT_PASSES: &str = r#"
for word; do case $word in -opt-bisect-limit=*) limit=${word#*=};; esac; done
[ "$limit" = -1 ] && limit=8
for n in 1 2 3 4 5 6 7 8; do
  [ $n -le $limit ] && not= || not='NOT '
  echo "BISECT: ${not}running pass ($n) Pass$n on f" >&2
done
echo $limit"#;

#[test]
fn clang_is_bisected_to_the_pass_and_its_change() {
    let Some(clang) = clang() else { return };
    let options = ["--test", "./a.out", "--format", "json", "--reproducer", "bug"];
    let (folder, outcome) = bisect_c(clang, "punning.c", &options);
    let found = outcome.expect_status(0).json();
    let index = found["index"].as_u64().unwrap();
    assert!(passes_with_limit(clang, folder.path(), "punning.c", index - 1));
    assert!(!passes_with_limit(clang, folder.path(), "punning.c", index));
    assert_eq!(found["ir_function"], "bits");
    assert!(lines_with(&found, "-").iter().any(|line| line.contains("load i32")), "{found}");
    assert!(found["position"].as_str().unwrap().contains("punning.c:5:"), "{found}");
    assert_eq!(found["assumptions"][0]["check"], "-fno-strict-aliasing");
    assert_few_steps(&found);

    let bug = folder.path().join("bug");
    let text = fs::read_to_string(bug.join("report.md")).unwrap();
    assert!(text.contains(found["reproducer"]["command"].as_str().unwrap()), "{text}");
    assert!(text.contains("Undefined behaviour") && text.contains("clang version"), "{text}");
    assert!(fs::read_to_string(bug.join("before.ll")).unwrap().contains("load i32"));
    // Without the `opt` of clang's release, the command is not tried.
    if !found["reproducer"]["repeats"].is_null() {
        assert_eq!(found["reproducer"]["repeats"], true);
        let after = Command::new("sh").arg(bug.join("run.sh")).output().unwrap().stdout;
        assert!(String::from_utf8(after).unwrap().contains("ret i32 1"));
    }
    bisect(&folder, &options, &[clang]).expect_error("bug is not empty");
}

#[test]
fn the_dumps_leave_the_ir_that_the_test_reads_whole() {
    let Some(clang) = clang() else { return };
    let compiler = [clang, "-O2", "-S", "-emit-llvm", &program("punning.c"), "-o", "x.ll"];
    // A lost function would make the test good, where it was bad before the dumps were asked for.
    let options =
        ["--test", "! grep -q @main x.ll || ! grep -q 'ret i32 1$' x.ll", "--format", "json"];
    let found = bisect(&tempfile::tempdir().unwrap(), &options, &compiler).expect_status(0).json();
    assert_eq!(found["ir_function"], "bits");
}

#[test]
fn a_reproducer_repeats_instruction_selection() {
    let Some(clang) = clang().filter(|_| !skipped_without("llc-19")) else { return };
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("x.c"), "unsigned week(unsigned days) { return days / 7; }\n")
        .unwrap();
    let mut front_end = Command::new(clang);
    front_end.args(["--target=x86_64-linux-gnu", "-O2", "-S", "-emit-llvm", "x.c"]);
    assert!(front_end.current_dir(&folder).status().unwrap().success());
    let options = ["--test", "! grep -q imul", "--format=json", "--reproducer=bug"];
    let found = bisect(&folder, &options, &["llc-19", "x.ll", "-o", "-"]).json();
    assert_eq!(found["reproducer"]["repeats"], true, "{found}");
}

#[test]
fn several_files_in_one_command_are_refused() {
    let Some(clang) = clang() else { return };
    let files = ["doubling.c", "counting.c"].map(program);
    let compiler = [clang, "-O2", "-c", &files[0], &files[1]];
    let outcome = bisect(&tempfile::tempdir().unwrap(), &["--test", "false"], &compiler);
    assert!(outcome.expect_status(2).stderr.contains("one source file at a time"));
}

#[test]
fn llvmlite_is_bisected_to_one_fold() {
    let Some(python) = python_with("llvmlite") else { return };
    let folder = tempfile::tempdir().unwrap();
    let outcome = bisect(&folder, &["--format", "json"], &[&python, &program("doubling.py")]);
    let found = outcome.expect_status(0).json();
    assert_eq!([&found["running_pass"], &found["ir_function"]], ["instcombine", "count"]);
    assert!(found["rewrite"]["fired"] == true, "{found}");
    if cfg!(has_hook) {
        assert!(found["rewrite"]["rule"].as_str().unwrap().contains("InstCombinerImpl"), "{found}");
    }
    assert!(found["assumptions"][0]["what"].as_str().unwrap().contains("nsw"), "{found}");
    assert_few_steps(&found);
}

#[test]
fn rustc_is_bisected_to_its_pass() {
    let folder = tempfile::tempdir().unwrap();
    let compiler = ["rustc", "-O", "--crate-type=lib", "--emit=llvm-ir=-", &program("growing.rs")];
    let options = ["--test", "! grep -q 'ret i1 true'", "--format", "json"];
    let found = bisect(&folder, &options, &compiler).expect_status(0).json();
    assert!(found["ir_function"].as_str().unwrap().contains("grows"), "{found}");
    assert!(lines_with(&found, "-").iter().any(|line| line.contains("icmp")), "{found}");
}

#[test]
fn each_answer_of_a_test_has_its_meaning() {
    let folder = tempfile::tempdir().unwrap();
    let opt = stand_in(&folder, EIGHT_PASSES);
    let with = |test: &str| bisect(&folder, &["--test", test], &[&opt]);
    let cases = [
        ("[ $(cat) -lt 5 ]", 0, "first fails after pass 5 of 8: Pass5 on f"),
        ("[ $(cat) -lt 8 ]", 0, "first fails after pass 8 of 8"),
        ("case $(cat) in [0-2]) ;; [34]) exit 125;; *) exit 3;; esac", 1, "passes 3 to 5 of 8"),
        ("case $(cat) in [0-5]) ;; 6) exit 1;; *) kill -9 $$;; esac", 0, "after pass 6 of 8"),
        ("case $(cat) in 0) exit 125;; [12]) ;; *) exit 1;; esac", 0, "after pass 3 of 8"),
        ("true", 1, "nothing to bisect"),
        ("echo no such input; false", 1, "no such input"),
    ];
    for (test, status, expected) in cases {
        let stdout = with(test).expect_status(status).stdout;
        assert!(stdout.contains(expected), "{test}: {stdout}");
    }
    let fails_once = "n=$(cat); [ $n -lt 5 ] || { [ $n = 5 ] && ! mkdir seen; }";
    assert!(with(fails_once).expect_status(2).stderr.contains("changes its answer"));
}

#[test]
fn a_crash_of_the_compiler_is_bisected_only_without_a_test() {
    let folder = tempfile::tempdir().unwrap();
    let opt = stand_in(&folder, &format!("{EIGHT_PASSES}\n[ $limit -lt 3 ] || kill -9 $$"));
    let stdout = bisect(&folder, &[], &[&opt]).expect_status(0).stdout;
    assert!(stdout.contains("after pass 3 of 8") && !stdout.contains("Undefined"), "{stdout}");
    let stderr = bisect(&folder, &["--test", "false"], &[&opt]).expect_status(2).stderr;
    assert!(stderr.contains("the test was not run"), "{stderr}");
}

#[test]
fn a_hang_is_bad() {
    let folder = tempfile::tempdir().unwrap();
    let opt = stand_in(&folder, EIGHT_PASSES);
    // Every test hangs, so no answer depends on how quick the machine is.
    let options = ["--test", "sleep 600", "--timeout", "0.5"];
    let outcome = bisect(&folder, &options, &[&opt]);
    assert!(outcome.stderr.contains("bad with all passes"), "{outcome:?}");
}

#[test]
fn a_tool_that_ignores_the_limit_is_found_out() {
    for body in ["true", "echo 'BISECT: running pass (1) Only on f' >&2"] {
        let folder = tempfile::tempdir().unwrap();
        let outcome = bisect(&folder, &["--test", "false"], &[&stand_in(&folder, body)]);
        assert!(outcome.expect_status(2).stderr.contains("and ignores it"));
    }
}

#[test]
fn ctrl_c_gives_the_range_so_far() {
    let folder = tempfile::tempdir().unwrap();
    let test = "case $(cat) in 8) exit 1;; [04]) ;; *) kill -INT $PPID; sleep 600;; esac";
    let outcome = bisect(&folder, &["--test", test], &[&stand_in(&folder, EIGHT_PASSES)]);
    assert!(outcome.expect_status(130).stdout.contains("one of passes 5 to 8 of 8"));
}
