//! `run --why` asks for fewer debug types, and gives the same decisions.
#![cfg(unix)]

use crate::run::Replay;
use crate::support::{clang, passtrace, python_with};
use serde_json::Value;
use std::{fs, process::Command};
use tempfile::TempDir;

/// The debug types that `llc` is asked for with `options`, if not all.
fn types(options: &[&str]) -> Option<Vec<String>> {
    let llc = Replay::new(21, b"", "");
    let options: Vec<_> = options.iter().map(|it| it.replace("DIR/", &llc.path(""))).collect();
    let outcome = llc.run(&options.iter().map(String::as_str).collect::<Vec<_>>(), &[]);
    let arguments = fs::read_to_string(llc.path("arguments")).expect(&outcome.stderr);
    let list = arguments.lines().find_map(|word| word.strip_prefix("-debug-only="))?;
    Some(list.split(',').map(str::to_owned).collect())
}

fn has(options: &[&str], name: &str) -> bool {
    types(options).unwrap().iter().any(|it| it == name)
}

/// The decisions of `command`, without their line numbers.
fn decisions(options: &[&str], command: &[&str]) -> Vec<Value> {
    let args = [&["run", "--why", "--format=json"], options, &["--"], command].concat();
    let mut json = passtrace(&args, "").expect_status(0).json();
    let mut decisions = std::mem::take(json["decisions"].as_array_mut().unwrap());
    for decision in &mut decisions {
        decision
            .as_object_mut()
            .unwrap()
            .retain(|field, _| field != "line" && field != "last_line");
    }
    decisions
}

#[test]
fn the_log_is_narrow_only_where_nothing_needs_its_lines() {
    assert!(has(&["--why"], "loop-vectorize") && !has(&["--why"], "dagcombine"));
    assert!(has(&["--why", "--kind=spill"], "regalloc") && !has(&["--why", "--kind=spill"], "SLP"));
    assert!(has(&["--narrow", "--save=DIR/x.log"], "inline"));
    for options in
        ["", "--why --full", "--why --save=DIR/x.log", "--why --grep=a", "--why --range=1-9"]
    {
        assert_eq!(types(&options.split_whitespace().collect::<Vec<_>>()), None, "{options}");
    }
    let passes = types(&["--narrow", "--show", "--pass=dagcomb*,my-pass"]).unwrap();
    assert_eq!(passes, ["commandline", "dagcombine", "my-pass"]);
}

#[test]
fn a_kind_of_the_user_s_own_is_asked_for() {
    let folder = TempDir::new().unwrap();
    let catalog = folder.path().join("my.catalog").display().to_string();
    let rows = "passtrace-catalog 2\ndecision kind tidy\ndecision passes my-tidy\n\
                decision decide \"Tidied {subject}\" yes \"tidied\"\nend\n";
    fs::write(&catalog, rows).unwrap();
    let types = types(&["--why", "--kind=tidy", "--catalog", &catalog]).unwrap();
    assert_eq!(types, ["commandline", "my-tidy"]);
}

#[test]
fn a_script_s_untraced_failure_is_listed_with_the_option_that_traces_it() {
    let script = "echo \"x.mlir:3:5: error: failed to legalize operation 'a.b'\" >&2; \
                  echo $TRITON_LLVM_DEBUG_ONLY; exit 1";
    let run = |options: &[&str]| {
        passtrace(&[&["run", "--why"], options, &["--", "sh", "-c", script]].concat(), "")
    };
    let narrow = run(&[]).expect_status(1);
    assert!(narrow.stdout.contains("stayed illegal") && !narrow.stdout.contains("dialect-conv"));
    assert!(narrow.stderr.contains("--kind legalize"), "{}", narrow.stderr);
    let traced = run(&["--kind=legalize"]);
    assert!(traced.stdout.contains("dialect-conv") && !traced.stderr.contains("--kind legalize"));
}

#[test]
fn a_real_llvm_gives_the_same_decisions_narrow_and_full() {
    let (Some(python), Some(clang)) = (python_with("llvmlite"), clang()) else { return };
    let folder = TempDir::new().unwrap();
    let ir = folder.path().join("x.ll").display().to_string();
    for program in ["loops", "spills"] {
        let mut front_end = Command::new(clang);
        front_end.args(["-O2", "-g", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm"]);
        let source = format!("{}/samples/{program}.c", env!("CARGO_MANIFEST_DIR"));
        assert!(front_end.args([&source, "-o", &ir]).status().unwrap().success());
        let command = [&python, "tests/programs/optimise.py", &ir];
        let full = decisions(&["--full"], &command);
        assert!(full.len() > 3, "{program}");
        assert_eq!(decisions(&[], &command), full, "{program}");
        let kind = full.last().unwrap()["kind"].as_str().unwrap();
        let of_kind: Vec<_> = full.iter().filter(|it| it["kind"] == kind).cloned().collect();
        assert_eq!(decisions(&["--kind", kind], &command), of_kind, "{program}");
    }
}
