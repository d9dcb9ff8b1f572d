//! Nothing that is written replaces an input or another output, or is left behind.
#![cfg(unix)]

use crate::support::{Outcome, command, finish, sample};
use rustix::process::{Pid, Signal, kill_process};
use std::process::{Command, Stdio};
use std::{fs, thread, time::Duration};
use tempfile::TempDir;

const PASSTRACE: &str = env!("CARGO_BIN_EXE_passtrace");
const FILES: [&str; 4] = ["x.log", "x.ll", "my.catalog", "tree/Pass.cpp"];

/// Has `FILES`, a hard and a symbolic link to the log, and a dangling link to `new`.
fn folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    let at = |name| folder.path().join(name);
    fs::create_dir(at("tree")).unwrap();
    fs::write(at("x.log"), sample("crash.log.xz")).unwrap();
    fs::write(at("x.ll"), "; precious\n").unwrap();
    fs::write(at("my.catalog"), include_str!("../formats/version-1.catalog")).unwrap();
    let source = "#define DEBUG_TYPE \"p\"\nvoid f() { LLVM_DEBUG(dbgs() << \"Hello\\n\"); }\n";
    fs::write(at("tree/Pass.cpp"), source).unwrap();
    fs::hard_link(at("x.log"), at("hard")).unwrap();
    std::os::unix::fs::symlink("x.log", at("soft")).unwrap();
    std::os::unix::fs::symlink("new", at("dangling")).unwrap();
    folder
}

fn shell(folder: &TempDir, arguments: &str) -> Outcome {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("exec \"$0\" {arguments}"), PASSTRACE]).current_dir(folder);
    finish(shell, "")
}

#[test]
fn an_output_that_is_an_input_or_another_output_is_refused() {
    let folder = folder();
    let contents = || FILES.map(|name| fs::read(folder.path().join(name)).unwrap());
    let before = contents();
    for arguments in [
        "-o x.log < x.log",
        "x.log -o hard",
        "show soft -o ./x.log",
        "show x.log >> hard",
        "explain -o x.log < soft",
        "diff /dev/null - -o x.log < x.log",
        "x.log --catalog my.catalog -o my.catalog",
        "catalog import - --pass p --file F.cpp -o x.ll < x.ll",
        "catalog build tree -o tree/Pass.cpp",
        "run --save new -o new -- true",
        "run --save dangling -o tree/../new -- true",
        "run --save x.ll -- true < x.ll",
        "run --save x.ll -- true >> x.ll",
        "run --save my.catalog --catalog my.catalog -- true",
        "run --save x.ll -- true @x.ll",
        "run -o x.ll -- true --input=x.ll",
        "run --save new -- true -o new",
        "run --stacks --save new -o new.stacks -- true",
    ] {
        shell(&folder, arguments).expect_error("would overwrite");
        assert!(contents() == before && !folder.path().join("new").exists(), "{arguments}");
    }
}

#[test]
fn an_input_that_no_argument_names_is_not_overwritten_either() {
    let folder = folder();
    let at = |name| folder.path().join(name);
    let stacks = "passtrace-stacks 1\n";
    fs::copy(at("x.log"), at("y.log.xz")).unwrap();
    fs::write(at("y.log.stacks.xz"), stacks).unwrap();
    fs::write(at("x.log.stacks"), stacks).unwrap();
    fs::write(at("flags"), "-O2 'x.ll'\n").unwrap();
    for (arguments, input) in [
        ("report y.log.xz -o y.log.stacks.xz", "y.log.stacks.xz"),
        ("show soft -o x.log.stacks", "x.log.stacks"),
        ("run --save x.ll -- true @flags", "x.ll"),
    ] {
        let before = fs::read(at(input)).unwrap();
        shell(&folder, arguments).expect_error("would overwrite");
        assert!(fs::read(at(input)).unwrap() == before, "{arguments}");
    }
    // The second time, the checkout's catalog comes from the cache.
    for (output, status) in [("tree/Pass.cpp", 2), ("tree/summary", 0), ("tree/Pass.cpp", 2)] {
        let mut passtrace = command(&["x.log", "-o", output]);
        passtrace.current_dir(&folder).env("PASSTRACE_CHECKOUT", "tree");
        finish(passtrace, "").expect_status(status);
        assert!(fs::read_to_string(at("tree/Pass.cpp")).unwrap().contains("Hello"));
    }
}

#[test]
fn a_second_run_cannot_save_to_the_same_file() {
    let folder = folder();
    let inner = format!("echo first >&2; {PASSTRACE} run --save new -- echo second 2>said");
    let mut passtrace = command(&["run", "--save", "new", "--", "sh", "-c", &inner]);
    passtrace.current_dir(&folder);
    assert!(!finish(passtrace, "").expect_status(2).stdout.contains("second"));
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    assert!(read("said").contains("another run is saving its log there"));
    assert_eq!(read("new"), "first\n");
}

#[test]
fn files_that_only_look_alike_are_written() {
    let folder = folder();
    for arguments in [
        "x.log -o tree/x.log",
        "run --save /dev/null -o /dev/null -- true",
        "run --save true -- true",
        "run -o /dev/stdout -- true > out",
        "catalog build tree -o tree/my.catalog",
    ] {
        shell(&folder, arguments).expect_status(0);
    }
}

#[test]
fn a_compiler_that_cannot_start_leaves_the_old_saved_log() {
    let folder = folder();
    for name in ["x.log", "new", "dangling"] {
        shell(&folder, &format!("run --stacks --save {name} -- ./missing")).expect_status(2);
    }
    assert!(["new", "new.stacks"].iter().all(|name| !folder.path().join(name).exists()));
    assert!(fs::read(folder.path().join("x.log")).unwrap() == sample("crash.log.xz"));
}

#[test]
fn a_signal_leaves_no_draft_behind() {
    let import = "catalog import - --pass p --file F.cpp";
    for (command, signal) in [
        ("show", Signal::TERM),
        ("--by=pass", Signal::HUP),
        ("explain", Signal::INT),
        ("diff /dev/null -", Signal::INT),
        (import, Signal::TERM),
    ] {
        let folder = TempDir::new().unwrap();
        let files = || fs::read_dir(&folder).unwrap().count();
        // Whatever started the tests may have these signals ignored.
        let mut passtrace = Command::new("perl");
        passtrace.args(["-e", "$SIG{$_} = 'DEFAULT' for qw(HUP INT); exec @ARGV", PASSTRACE]);
        passtrace.args(command.split(' ')).args(["-o", "result"]).current_dir(&folder);
        let mut child = passtrace.stdin(Stdio::piped()).spawn().unwrap();
        let _still_open = child.stdin.take();
        while files() == 0 {
            assert!(child.try_wait().unwrap().is_none(), "{command}");
            thread::sleep(Duration::from_millis(10));
        }
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert!(!child.wait().unwrap().success());
        assert_eq!(files(), 0, "{command}");
    }
}
