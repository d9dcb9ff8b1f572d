//! A script does under `run` what it does alone: its stderr, its signals and its tests.
#![cfg(unix)]

use crate::run::own_lines;
use crate::support::{command, finish, passtrace, python_with, sample};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use tempfile::TempDir;

/// The limit is only there so that a failure is not a hang.
#[track_caller]
pub fn wait_until(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(300));
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// A command in a process group and a folder of its own, which has its `stdout` and `stderr`.
struct Job {
    child: Child,
    folder: TempDir,
}

impl Job {
    /// With no `options`, the script runs without passtrace.
    fn start(options: Option<&[&str]>, script: &[&str]) -> Job {
        let folder = TempDir::new().unwrap();
        // Whatever started the tests may have SIGINT ignored.
        let mut job = Command::new("perl");
        job.args(["-e", "$SIG{INT} = 'DEFAULT'; exec @ARGV"]);
        if let Some(options) = options {
            job.args([env!("CARGO_BIN_EXE_passtrace"), "run"]).args(options).arg("--");
        }
        let file = |name| File::create(folder.path().join(name)).unwrap();
        job.args(script).current_dir(&folder).env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
        job.stdin(Stdio::piped()).stdout(file("stdout")).stderr(file("stderr"));
        Job { child: job.process_group(0).spawn().unwrap(), folder }
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join(name)).unwrap_or_default()
    }

    #[track_caller]
    fn wait_for(&self, name: &str, text: &str) {
        wait_until(|| self.read(name).contains(text));
    }

    fn id(&self) -> Pid {
        Pid::from_child(&self.child)
    }

    fn status(&mut self) -> Option<i32> {
        self.child.wait().unwrap().code()
    }
}

/// Counts its signals for a while after the first, and then ends.
const COUNTS_SIGNALS: &str = "$SIG{$_} = sub { $count++ } for qw(INT TERM); print STDERR qq(ready\\n); \
     select(undef, undef, undef, 0.1) until $count; select(undef, undef, undef, 0.1) for 1..8; \
     print STDERR qq(got $count\\n); exit 5";

#[test]
fn a_numba_script_does_the_same_with_and_without_passtrace() {
    let Some(python) = python_with("numba") else { return };
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs/train.py");
    let result_of = |options: Option<&[&str]>| {
        let mut job = Job::start(options, &[&python, script]);
        job.wait_for("stderr", "Name? ");
        job.child.stdin.as_mut().unwrap().write_all(b"net\n").unwrap();
        job.wait_for("stdout", "training net");
        kill_process_group(job.id(), Signal::INT).unwrap();
        let status = job.status();
        assert_eq!(job.read("summary").contains("instcombine"), options.is_some());
        let names = fs::read_dir(&job.folder).unwrap().map(|it| it.unwrap().file_name());
        let names = names.map(|name| name.into_string().unwrap()).filter(|name| name != "summary");
        let files = names.map(|name| (name.clone(), own_lines(&job.read(&name))));
        (status, files.collect::<BTreeMap<_, _>>())
    };
    let alone = result_of(None);
    assert_eq!((alone.0, &*alone.1["checkpoint.txt"], alone.1.len()), (Some(4), "net 2", 5));
    assert_eq!(result_of(Some(&["-o", "summary"])), alone);
    if cfg!(has_hook) {
        assert_eq!(result_of(Some(&["-o", "summary", "--stacks"])), alone);
    }
}

#[test]
fn a_signal_reaches_the_script_once() {
    type Send = fn(Pid, Signal) -> rustix::io::Result<()>;
    for (send, signal, wrapper) in [
        (kill_process as Send, Signal::TERM, &[][..]),
        (kill_process, Signal::INT, &[]),
        (kill_process_group, Signal::INT, &[]),
        (kill_process_group, Signal::TERM, &[]),
        (kill_process_group, Signal::INT, &["perl", "-e", "setpgrp; exec @ARGV"]),
    ] {
        let script = [wrapper, &["perl", "-e", COUNTS_SIGNALS]].concat();
        let mut job = Job::start(Some(&["--as-is"]), &script);
        job.wait_for("stderr", "ready");
        send(job.id(), signal).unwrap();
        assert_eq!(job.status(), Some(5), "{signal:?}");
        assert_eq!(own_lines(&job.read("stderr")), "ready\ngot 1\n", "{signal:?}");
    }
}

#[test]
fn a_second_ctrl_c_stops_the_wait() {
    let stubborn = "$SIG{INT} = sub { print STDERR qq(no\\n) }; print STDERR qq(ready\\n); \
                    select(undef, undef, undef, 0.1) until -e 'go'; print STDERR qq(still here\\n)";
    let mut job = Job::start(Some(&["--as-is"]), &["perl", "-e", stubborn]);
    job.wait_for("stderr", "ready");
    kill_process(job.id(), Signal::INT).unwrap();
    job.wait_for("stderr", "no\n");
    std::thread::sleep(Duration::from_millis(300));
    assert!(job.child.try_wait().unwrap().is_none());
    kill_process(job.id(), Signal::INT).unwrap();
    assert_eq!(job.status(), Some(130));
    assert!(job.read("stderr").contains("perl is still running"));
    fs::write(job.folder.path().join("go"), "").unwrap();
    job.wait_for("stderr", "still here");
}

#[test]
fn a_script_s_own_lines_are_told_from_a_log_that_it_hands_on() {
    let folder = TempDir::new().unwrap();
    let log = folder.path().join("log");
    fs::write(&log, sample("x86-spills.log.xz")).unwrap();
    let script = "exec >&2; echo fetching the weights; read a; cat $0; printf 'Go on? '; read a";
    let mut job = Job::start(Some(&[]), &["sh", "-c", script, log.to_str().unwrap()]);
    job.wait_for("stderr", "fetching the weights\n");
    job.child.stdin.as_mut().unwrap().write_all(b"\n").unwrap();
    job.wait_for("stderr", "Go on? ");
    assert_eq!(job.read("stderr"), "fetching the weights\nGo on? ");
    job.status();
}

#[test]
fn a_traceback_is_shown_once_and_is_still_an_alarm() {
    let Some(python) = python_with("llvmlite") else { return };
    let folder = TempDir::new().unwrap();
    let saved = folder.path().join("x.log").display().to_string();
    let run = |options: &[&str]| {
        let script = ["--", &python, "-c", "import llvmlite.binding; 1 / 0"];
        passtrace(&[&["run"], options, &script].concat(), "").expect_status(1)
    };
    let shown = run(&["--save", &saved]);
    assert!(shown.stderr.contains("ZeroDivisionError") && shown.stdout.contains("an error"));
    assert_eq!((shown.stdout + &shown.stderr).matches("ZeroDivisionError").count(), 1);
    assert!(fs::read_to_string(saved).unwrap().contains("ZeroDivisionError"));
    assert!(run(&["--format=json"]).json()["alarms"].to_string().contains("ZeroDivisionError"));
}

#[test]
fn pytest_does_not_capture_the_log() {
    let (Some(python), Some(_)) = (python_with("pytest"), python_with("llvmlite")) else { return };
    let folder = TempDir::new().unwrap();
    let programs = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs");
    let test = format!(
        "import runpy, sys\ndef test_it():\n    sys.argv = ['', '{programs}/folds.ll']\n    \
         runpy.run_path('{programs}/compile.py')\n"
    );
    fs::write(folder.path().join("test_it.py"), test).unwrap();
    let mut run = command(&["run", "--", &python, "-m", "pytest"]);
    run.current_dir(&folder).env("PYTEST_ADDOPTS", "-v");
    let stdout = finish(run, "").expect_status(0).stdout;
    assert!(stdout.contains("test_it PASSED") && stdout.contains("dagcombine"), "{stdout}");
    assert!(!stdout.contains("divide:"), "the test's own output is still captured: {stdout}");
}
