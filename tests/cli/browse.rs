//! The browser as a program, driven under tmux.
#![cfg(unix)]

use crate::support::{excerpt, passtrace, sample, skipped_without};
use rustix::process::{Pid, Signal, kill_process};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;
use std::{fs, thread, time::Duration};
use tempfile::TempDir;

const SPILLS: &str = "x86-spills.log.xz";
const WHOLLY_READ: &str = "of 14,522\n";
/// Only so that a failure is not a hang.
const LOOKS: usize = 2400;
const BETWEEN_LOOKS: Duration = Duration::from_millis(25);

/// A shell in a tmux server of its own, in a folder that has `passtrace` and `x.log`.
pub struct Window {
    folder: TempDir,
}

impl Window {
    pub fn new() -> Option<Window> {
        if skipped_without("tmux") {
            return None;
        }
        let window = Window { folder: TempDir::new().unwrap() };
        symlink(env!("CARGO_BIN_EXE_passtrace"), window.folder.path().join("passtrace")).unwrap();
        window.write("x.log", sample(SPILLS));
        let shell = "exec env PS1='$ ' HISTFILE= bash --norc";
        window.tmux(&["-f", "/dev/null", "new-session", "-d", "-x", "80", "-y", "24", shell]);
        window.wait_for("$");
        window.enter("stty -g > modes");
        Some(window)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    fn command(&self) -> Command {
        let mut command = Command::new("tmux");
        command.args(["-u", "-L", "test"]).current_dir(&self.folder);
        command.env("TMUX_TMPDIR", self.folder.path()).env("LC_ALL", "C.UTF-8");
        command.env_remove("TMUX").env_remove("EDITOR").env_remove("VISUAL");
        command
    }

    fn tmux(&self, args: &[&str]) -> String {
        let output = self.command().args(args).output().expect("tmux is installed");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn press(&self, key: &str) {
        self.tmux(&["send-keys", key]);
    }

    pub fn enter(&self, line: &str) {
        self.tmux(&["send-keys", line, "Enter"]);
    }

    #[track_caller]
    pub fn wait_for(&self, text: &str) -> String {
        let mut screen = String::new();
        for _ in 0..LOOKS {
            screen = self.tmux(&["capture-pane", "-p"]);
            if screen.contains(text) {
                return screen;
            }
            thread::sleep(BETWEEN_LOOKS);
        }
        panic!("no {text:?} in:\n{screen}");
    }

    /// Starts a command line. When it ends, the shell prints its status and checks the modes.
    fn start(&self, line: &str) {
        self.enter(&format!("{line}; s=$?; stty -g | cmp - modes && echo status=$s"));
    }

    /// Waits for the end, and asserts that the terminal is as it was.
    #[track_caller]
    fn expect_status(&self, status: u8) -> String {
        let screen = self.wait_for(&format!("status={status}\n"));
        assert_eq!(self.tmux(&["display", "-p", "#{alternate_on} #{cursor_flag}"]), "0 1\n");
        screen
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        let _ = self.command().arg("kill-server").output();
    }
}

#[test]
fn finds_a_spill_survives_resizing_and_restores_the_terminal() {
    let Some(window) = Window::new() else { return };
    window.start("./passtrace browse x.log");
    window.wait_for(WHOLLY_READ);
    window.enter("/inline spilling");
    window.wait_for("InlineSpiller::spill");
    window.wait_for("─ regalloc in blend ─");
    window.tmux(&["resize-window", "-x", "12", "-y", "2"]);
    window.wait_for("> Inline sp…\n");
    window.tmux(&["resize-window", "-x", "200", "-y", "50"]);
    window.wait_for("9693 regalloc          > Inline spilling GR64:%0");
    window.press("q");
    window.expect_status(0);
}

#[test]
fn shows_a_pipe_that_stays_open_and_can_stop_reading_an_endless_one() {
    let Some(window) = Window::new() else { return };
    window.enter("mkfifo pipe; exec 3<> pipe; head -n 100 x.log >&3");
    window.start("./passtrace browse < pipe");
    window.wait_for("line 1 of 100, reading");
    window.press("q");
    window.expect_status(0);

    window.start("clear; while cat x.log; do :; done | ./passtrace browse --pass regalloc");
    window.wait_for("─ regalloc in clamp ─");
    window.press("C-c");
    window.wait_for("interrupted after");
    window.press("C-c");
    window.expect_status(0);
}

#[test]
fn a_signal_restores_the_terminal() {
    let Some(window) = Window::new() else { return };
    window.start("sh -c 'echo $$ > pid; exec ./passtrace browse x.log'");
    window.wait_for(WHOLLY_READ);
    let pid = fs::read_to_string(window.folder.path().join("pid")).unwrap();
    kill_process(Pid::from_raw(pid.trim().parse().unwrap()).unwrap(), Signal::TERM).unwrap();
    assert!(!window.expect_status(143).contains("Args:"));
}

#[test]
fn ctrl_z_suspends_it() {
    let Some(window) = Window::new() else { return };
    window.enter("./passtrace browse x.log");
    window.wait_for(WHOLLY_READ);
    window.press("C-z");
    window.wait_for("Stopped");
    window.start("fg");
    window.wait_for(WHOLLY_READ);
    window.press("q");
    window.expect_status(0);
}

#[test]
fn quotes_the_site_and_opens_it_in_the_editor() {
    let Some(window) = Window::new() else { return };
    let source: String = (1..2000).map(|number| format!("statement({number});\n")).collect();
    window.write("a $b/llvm/lib/CodeGen/InlineSpiller.cpp", source);
    window.write("my editor", "#!/bin/sh\nprintf '<%s>\\n' \"$@\"\nread reply\nexit $reply\n");
    window.start("cat x.log | EDITOR=false VISUAL='\"./my editor\" -R' ./passtrace browse --source-root 'a $b'");
    window.wait_for(WHOLLY_READ);
    window.enter("/inline spilling");
    window.wait_for("1317> statement(1317);");
    window.press("e");
    let screen = window.wait_for(".cpp>").replace('\n', "");
    assert!(screen.contains("<-R><+1317></"), "{screen}");
    assert!(screen.contains("/a $b/llvm/lib/CodeGen/InlineSpiller.cpp>"), "{screen}");
    window.enter("3");
    window.wait_for("./my editor failed (exit status: 3)");
    window.press("q");
    window.expect_status(0);
}

#[test]
fn run_holds_the_compilers_stdout_back_and_repeats_its_error() {
    let Some(window) = Window::new() else { return };
    window.write("crash.log", sample("crash.log.xz"));
    let llc = "#!/bin/sh\n[ $1 = --version ] && exec echo 'LLVM version 21.1.8 with assertions'\n\
               echo assembly\ncat crash.log >&2\nexit 7\n";
    window.write("llc", llc);
    window.start("./passtrace run --browse -- ./llc x.ll");
    assert!(!window.wait_for("the compiler reported an error").contains("assembly"));
    window.press("q");
    let screen = window.expect_status(7);
    assert!(screen.contains("LLVM ERROR") && screen.contains("\nassembly\n"), "{screen}");
}

#[test]
fn with_nothing_to_show_it_says_why_and_ends() {
    let Some(window) = Window::new() else { return };
    window.start("./passtrace browse --function blent x.log");
    assert!(window.expect_status(1).contains("blend"));
    window.start("clear; ./passtrace browse");
    assert!(window.expect_status(2).contains("no log: name a file"));
}

#[test]
fn without_a_terminal_it_says_what_to_use() {
    let log = excerpt(SPILLS, "Inline spilling", 5);
    let outcome = passtrace(&["browse"], log).expect_error("`passtrace show LOG`");
    assert_eq!(outcome.stdout, "");
}
