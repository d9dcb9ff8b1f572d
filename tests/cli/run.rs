//! `passtrace run`, with a script that replays a sample standing for the compiler.
#![cfg(unix)]

use crate::support::{Outcome, command, excerpt, passtrace, sample};
use std::{fs, os::unix::fs::PermissionsExt, process::Command};
use tempfile::TempDir;

/// A folder with an `llc` that notes its arguments, prints a log, and then runs `ending`.
pub struct Replay(TempDir);

impl Replay {
    pub fn new(release: u32, log: &[u8], ending: &str) -> Replay {
        let replay = Replay(TempDir::new().unwrap());
        let script = format!(
            "#!/bin/sh\ncd \"$(dirname \"$0\")\"\n\
             [ \"$1\" = --version ] && exec echo '  LLVM version {release}.1.0'\n\
             printf '%s\\n' \"$@\" >arguments\ncat log >&2\n{ending}\n"
        );
        fs::write(replay.path("log"), log).unwrap();
        fs::write(replay.path("script"), script).unwrap();
        // A file that this process has had open for writing may be busy in another test's child.
        let copied = Command::new("cp").args([replay.path("script"), replay.path("llc")]).status();
        assert!(copied.unwrap().success());
        fs::set_permissions(replay.path("llc"), fs::Permissions::from_mode(0o755)).unwrap();
        replay
    }

    fn of_spills(ending: &str) -> Replay {
        Replay::new(21, &sample("x86-spills.log.xz"), ending)
    }

    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).display().to_string()
    }

    pub fn run(&self, options: &[&str], arguments: &[&str]) -> Outcome {
        passtrace(&[&["run"], options, &["--", &self.path("llc")], arguments].concat(), "")
    }
}

/// The lines of `stderr` that are not passtrace's own.
pub fn own_lines(stderr: &str) -> String {
    stderr.split_inclusive('\n').filter(|line| !line.starts_with("passtrace: ")).collect()
}

#[test]
fn adds_its_flags_and_uses_no_shell() {
    let llc = Replay::of_spills("");
    llc.run(&[], &["a b.ll", "$HOME;*"]).expect_status(0);
    let arguments = fs::read_to_string(llc.path("arguments")).unwrap();
    assert_eq!(arguments, "a b.ll\n$HOME;*\n-debug\n-debug-pass=Executions\n");
}

#[test]
fn prints_what_the_summary_and_show_would() {
    let llc = Replay::of_spills("");
    let log = llc.path("log");
    let summary = passtrace(&["--llvm=21", "--by=function", &log], "").expect_status(0);
    assert_eq!(llc.run(&["--by=function"], &[]).stdout, summary.stdout);
    let lines = passtrace(&["show", "--llvm=21", "--pass=regalloc", "--format=jsonl", &log], "")
        .expect_status(0);
    assert_eq!(llc.run(&["--show", "--pass=regalloc", "--format=jsonl"], &[]).stdout, lines.stdout);
}

#[test]
fn takes_the_release_from_the_tool_unless_told() {
    let llc = Replay::new(19, &sample("x86-spills.log.xz"), "");
    assert_eq!(llc.run(&["--format=json"], &[]).json()["llvm"], 19);
    assert_eq!(llc.run(&["--format=json", "--llvm=21"], &[]).json()["llvm"], 21);
}

#[test]
fn saves_the_log_and_leaves_stdout_alone() {
    let llc = Replay::of_spills("echo retq");
    let outcome = llc.run(&["--save", &llc.path("saved"), "-o", &llc.path("summary")], &[]);
    assert_eq!(outcome.expect_status(0).stdout, "retq\n");
    assert_eq!(fs::read(llc.path("saved")).unwrap(), sample("x86-spills.log.xz"));
    assert!(fs::read_to_string(llc.path("summary")).unwrap().contains("regalloc"));
}

#[test]
fn exits_as_the_compiler_does() {
    Replay::of_spills("").run(&["--grep", "no such text"], &[]).expect_status(0);
    Replay::of_spills("exit 7").run(&[], &[]).expect_status(7);
    Replay::of_spills("kill -TERM $$").run(&[], &[]).expect_status(128 + 15);
}

#[test]
fn no_filter_swallows_the_compiler_s_error() {
    let llc = Replay::new(21, &sample("crash.log.xz"), "exit 1");
    for options in [&[][..], &["--pass=dagcombine"], &["--show", "--pass=dagcombine"]] {
        let Outcome { stdout, stderr, .. } = llc.run(options, &[]).expect_status(1);
        assert!((stdout + &stderr).contains("LLVM ERROR: Cannot select"), "{options:?}");
    }
}

#[test]
fn a_failure_in_unknown_words_is_not_swallowed_either() {
    let stderr = |ending| Replay::of_spills(ending).run(&[], &[]).stderr;
    assert!(stderr("echo the licence has run out >&2; exit 1").contains("the licence has run out"));
    assert!(!stderr("echo the licence has run out >&2").contains("licence"));
}

#[test]
fn the_compiler_s_warnings_and_errors_are_shown_once() {
    let said = "In file included from a.c:1:\n./a.h:3:9: warning: unused variable 'x' [-Wunused]\n\
                \x20   3 |     int x;\n      |         ^\n1 warning generated.\n\
                llc: error: b.ll:2:3: error: expected a type\n  ret\n  ^\n";
    // A pass's debug output has this line.
    let debug = "WARNING: Unable to update register constraint for operand 0 of instruction:\n";
    let log = [sample("x86-spills.log.xz"), debug.into(), said.into()].concat();
    let llc = Replay::new(21, &log, "exit 1");
    for options in [&[][..], &["--why"], &["--show", "--pass=dagcombine"]] {
        let Outcome { stdout, stderr, .. } = llc.run(options, &[]).expect_status(1);
        assert_eq!(own_lines(&stderr), said, "{options:?}");
        assert_eq!((stdout + &stderr).matches("expected a type").count(), 1, "{options:?}");
    }
}

#[test]
fn a_crash_is_told_where_no_alarm_is() {
    let llc = Replay::new(21, &sample("crash.log.xz"), "exit 1");
    for options in [&["--why", "--kind=inline"][..], &["-o", &llc.path("summary")]] {
        assert!(llc.run(options, &[]).stderr.contains("LLVM ERROR: Cannot select"), "{options:?}");
    }
}

#[test]
fn an_option_that_a_debugger_rules_out_is_refused() {
    for option in ["--report=r.html", "--pass=isel", "--demangle", "--save=x.log", "--llvm=21"] {
        let outcome = passtrace(&["run", "--stop-at=1", option, "--", "true"], "").expect_status(2);
        assert!(outcome.stderr.contains("cannot be used with"), "{option}: {}", outcome.stderr);
    }
}

#[test]
fn a_tool_whose_passes_have_printed_is_not_called_silent() {
    let own: String = (0..3000).map(|step| format!("step {step} of the training\n")).collect();
    let log = excerpt("x86-spills.log.xz", "selectOrSplit", 200) + &own;
    let outcome = Replay::new(21, log.as_bytes(), "").run(&[], &[]).expect_status(0);
    assert!(outcome.stdout.contains("regalloc"));
    assert!(!outcome.stderr.contains("no -debug output"), "{}", outcome.stderr);
}

#[test]
fn explains_a_tool_without_assertions() {
    let refusal = b"llc: Unknown command line argument '-debug'.  Try: 'llc --help'\n";
    let outcome = Replay::new(19, refusal, "exit 1").run(&[], &[]).expect_status(1);
    assert!(outcome.stderr.contains("LLVM_ENABLE_ASSERTIONS"));
}

#[test]
fn a_silent_tool_gets_no_advice_about_pipes() {
    for log in ["", "nothing to do\n"] {
        let stderr = Replay::new(21, log.as_bytes(), "").run(&[], &[]).expect_status(0).stderr;
        assert!(stderr.contains("printed no -debug output"), "{stderr}");
        assert!(!stderr.contains("2>&1"), "{stderr}");
    }
}

#[test]
fn a_mistake_is_refused_before_the_compiler_runs() {
    let llc = Replay::of_spills("");
    let log = llc.path("log");
    passtrace(&["run", "--", &llc.path("missing")], "").expect_error("cannot run");
    llc.run(&["--grep=("], &[]).expect_error("not a valid regex");
    llc.run(&["--format=raw"], &[]).expect_error("needs --show");
    llc.run(&["--save", &log], &[&log]).expect_error("would overwrite");
    llc.run(&["--block"], &[]).expect_status(2);
    llc.run(&["--show", "--top=3"], &[]).expect_status(2);
    assert!(!fs::exists(llc.path("arguments")).unwrap());
    // Only the log can show that no pass has this name.
    llc.run(&["--pass=regaloc"], &[]).expect_error("regalloc");
}

#[test]
fn a_closed_stdout_ends_the_display_and_not_the_saved_log() {
    let llc = Replay::of_spills("cat log >&2; cat log || exit 9; cat log >&2; exit 3");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut passtrace =
        command(&["run", "--show", "--save", &llc.path("saved"), "--", &llc.path("llc")]);
    assert_eq!(passtrace.stdout(writer).output().unwrap().status.code(), Some(3));
    assert!(fs::read(llc.path("saved")).unwrap() == sample("x86-spills.log.xz").repeat(3));
}

#[test]
fn a_closed_stdout_lets_the_compiler_run_to_its_end() {
    let llc = Replay::of_spills("cat log >&2 && cat log && cat log >&2 && exit 3");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut passtrace = command(&["run", "--show", "--", &llc.path("llc")]);
    assert_eq!(passtrace.stdout(writer).output().unwrap().status.code(), Some(3));
}

#[test]
fn finds_the_tool_behind_wrappers_and_its_variables_outlast_env() {
    let llc = Replay::new(19, &sample("crash.log.xz"), "echo $A $CCACHE_DISABLE");
    let (path, summary) = (format!("PATH={}:/usr/bin:/bin", llc.path("")), llc.path("summary"));
    let wrapped = ["nice", "-n", "1", "env", "-i", &path, "A=a", "llc", "x.ll"];
    let outcome =
        passtrace(&[&["run", "--format=json", "-o", &summary, "--"], &wrapped[..]].concat(), "");
    assert_eq!(outcome.expect_status(0).stdout, "a 1\n");
    assert_eq!(
        fs::read_to_string(llc.path("arguments")).unwrap(),
        "x.ll\n-debug\n-debug-pass=Executions\n"
    );
    assert!(fs::read_to_string(summary).unwrap().contains(r#""llvm":19"#));
}

#[test]
fn as_is_adds_nothing() {
    let llc = Replay::of_spills("");
    llc.run(&["--as-is"], &["-debug-only=isel"]).expect_status(0);
    assert_eq!(fs::read_to_string(llc.path("arguments")).unwrap(), "-debug-only=isel\n");
}

#[test]
fn a_script_of_the_user_s_is_run_once() {
    let folder = Replay::of_spills("");
    fs::write(folder.path("script"), "#!/bin/sh\necho \"$@\" >>\"$0.runs\"\n").unwrap();
    let installed =
        Command::new("install").args([folder.path("script"), folder.path("build")]).status();
    assert!(installed.unwrap().success());
    passtrace(&["run", "--", &folder.path("build"), "x"], "").expect_status(0);
    assert_eq!(fs::read_to_string(folder.path("build.runs")).unwrap(), "-debug x\n");
}

#[test]
fn lines_that_are_mixed_get_a_note() {
    let log = sample("triton-rms-norm.log.xz");
    let lines: Vec<_> = log.split_inclusive(|&byte| byte == b'\n').take(2000).collect();
    let stderr = |log: &[u8]| Replay::new(21, log, "").run(&[], &[]).stderr;
    assert!(!stderr(&lines.concat()).contains("interleaved"));
    // Each line of a second writer lands in the middle of one of the first's.
    let mixed = lines.iter().zip(&lines[500..]).flat_map(|(first, second)| {
        let (start, end) = first.split_at(first.len() / 2);
        [start, second, end].concat()
    });
    assert!(stderr(&mixed.collect::<Vec<_>>()).contains("interleaved"));
}
