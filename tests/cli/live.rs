//! Terminals, slow pipes, Ctrl-C, and memory.
#![cfg(target_os = "linux")]

use crate::support::{command, excerpt, passtrace, sample};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process};
use rustix::pty::{self, OpenptFlags};
use std::fs::{self, File};
use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};
use std::{thread, time::Duration};

const SPILLS: &str = "x86-spills.log.xz";
/// Only so that a failure is not a hang.
const PATIENCE: Timespec = Timespec { tv_sec: 60, tv_nsec: 0 };

struct Terminal {
    screen: File,
    device: File,
}

impl Terminal {
    fn new() -> Terminal {
        let screen =
            pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
        pty::unlockpt(&screen).unwrap();
        let device = pty::ioctl_tiocgptpeer(
            &screen,
            OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC,
        );
        Terminal { screen: screen.into(), device: device.unwrap().into() }
    }

    fn stdio(&self) -> Stdio {
        self.device.try_clone().unwrap().into()
    }

    /// All that appears, up to `expected` at least.
    fn wait_for(&mut self, expected: &str) -> String {
        let mut seen = Vec::new();
        loop {
            let text = String::from_utf8_lossy(&seen);
            if text.contains(expected) {
                return text.into_owned();
            }
            let ready = poll(&mut [PollFd::new(&self.screen, PollFlags::IN)], Some(&PATIENCE));
            assert_eq!(ready, Ok(1), "no {expected} in {text}");
            let mut buffer = [0; 4096];
            let length = self.screen.read(&mut buffer).unwrap();
            seen.extend(&buffer[..length]);
        }
    }
}

/// Starts `command` on a pipe that holds `log` and stays open.
fn start(command: &mut Command, log: impl AsRef<[u8]>) -> Child {
    let mut child = command.env("TERM", "xterm").stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all(log.as_ref()).unwrap();
    child
}

#[test]
fn a_bare_command_on_a_terminal_prints_help_and_does_not_wait() {
    let terminal = Terminal::new();
    let output = command(&[]).stdin(terminal.stdio()).output().unwrap();
    assert!(output.status.success());
    assert!(String::from_utf8_lossy(&output.stdout).contains("2>&1 | passtrace"));
}

#[test]
fn a_terminal_gets_the_last_line_of_a_quiet_pipe_in_colour() {
    let mut terminal = Terminal::new();
    let log = excerpt(SPILLS, "Inline spilling", 2);
    let mut child = start(command(&["show"]).stdout(terminal.stdio()).stderr(Stdio::null()), log);
    assert!(terminal.wait_for("From original").contains("\x1b[38;5;"));
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_line_that_only_later_ones_could_settle_is_marked_when_the_pipe_goes_quiet() {
    let mut terminal = Terminal::new();
    let log = excerpt(SPILLS, "# Machine code for function", 1);
    let mut child = start(command(&["show"]).stdout(terminal.stdio()).stderr(Stdio::null()), log);
    assert!(terminal.wait_for("# Machine code").contains("?│ # Machine code"));
    assert!(child.wait().unwrap().success());
}

#[test]
fn ctrl_c_on_a_hanging_compiler_prints_the_summary_so_far() {
    let mut terminal = Terminal::new();
    let mut command = command(&["--format=json"]);
    command.stdout(Stdio::piped()).stderr(terminal.stdio());
    let mut child = start(&mut command, excerpt(SPILLS, "Args:", 123));
    let _still_open = child.stdin.take();
    terminal.wait_for("123 lines");
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    assert!(output.stdout.starts_with(br#"{"lines":123,"#));
}

#[test]
fn a_pause_changes_nothing_off_a_terminal() {
    let log = excerpt(SPILLS, "selectOrSplit", 30);
    let args = ["show", "--format=jsonl"];
    let mut child = start(command(&args).stdout(Stdio::piped()).stderr(Stdio::null()), "");
    for (index, piece) in log.as_bytes().chunks(3).enumerate() {
        child.stdin.as_mut().unwrap().write_all(piece).unwrap();
        thread::sleep(Duration::from_micros(if index == 100 { 1_200_000 } else { 100 }));
    }
    assert!(child.wait_with_output().unwrap().stdout == passtrace(&args, &log).bytes);
}

#[test]
fn memory_does_not_grow_with_the_log() {
    let log = sample(SPILLS);
    let copies = (24 << 20) / log.len();
    for args in ["--by=function", "--expand", "show --grep=^none$ --block -B999999999"] {
        let mut command = command(&args.split(' ').collect::<Vec<_>>());
        let mut child = start(command.stdout(Stdio::null()).stderr(Stdio::null()), "");
        let mut peak_kibibytes_after_more = || -> u64 {
            (0..copies).for_each(|_| child.stdin.as_mut().unwrap().write_all(&log).unwrap());
            let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
            let peak = status.split("VmHWM:").nth(1).unwrap();
            peak.split_whitespace().next().unwrap().parse().unwrap()
        };
        let (early, late) = (peak_kibibytes_after_more(), peak_kibibytes_after_more());
        assert!(late < early + 4096, "{args}: {early} KiB, then {late}");
        child.wait().unwrap();
    }
}
