//! The hook loses no byte, keeps their order, and leaves the program's behaviour alone.
#![cfg(has_hook)]

use crate::run_script::wait_until;
use crate::stacks::{Folder, PROGRAMS, build};
use crate::support::{finish, skipped_without};
use std::fs;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

static WRITER: LazyLock<String> = LazyLock::new(|| build("writer", "plain", "-O"));

/// Runs `compiler` with no time spent on its log, which is saved as `x.log`. Gives its stdout.
fn save(folder: &Folder, options: &[&str], compiler: &[&str]) -> String {
    let start = ["run", "--save=x.log", "--no-builtin", "-o", "/dev/null"];
    folder.run(&[&start, options, &["--"], compiler].concat()).expect_status(0).stdout
}

fn compile_waits(folder: &Folder, flags: &str) {
    let mut gcc = Command::new("gcc");
    gcc.args(["-g", "-pthread", "-o", "waits", &format!("{PROGRAMS}/waits.c")]);
    assert!(gcc.args(flags.split_whitespace()).current_dir(&folder.0).status().unwrap().success());
}

#[test]
fn most_writes_take_no_system_call() {
    let calls = |options| -> u32 {
        let counts = save(&Folder::new(), options, &[&WRITER, "calls"]);
        counts.lines().find_map(|line| line.strip_prefix("syscw: ")).unwrap().parse().unwrap()
    };
    assert_eq!((calls(&[]), calls(&["--as-is"])), (0, 20_000));
}

#[test]
fn the_log_is_that_of_the_plain_pipe() {
    let plain = Command::new(&*WRITER).arg("mix").output().unwrap().stderr;
    for options in [&[][..], &["--as-is"]] {
        let folder = Folder::new();
        save(&folder, options, &[&WRITER, "mix"]);
        assert!(folder.read("x.log").as_bytes() == plain, "{options:?}");
    }
}

#[test]
fn a_program_that_redirects_its_stderr_gets_its_way() {
    let folder = Folder::new();
    save(&folder, &[], &[&WRITER, "redirect"]);
    assert_eq!([folder.read("x.log"), folder.read("own.txt")], ["before", "after"]);
}

#[test]
fn a_killed_writer_has_lost_no_byte() {
    for seed in 0..8 {
        let folder = Folder::new();
        let counts = save(&folder, &[], &[&WRITER, &seed.to_string()]);
        let log = folder.read("x.log");
        assert_eq!((counts.lines().count(), log.lines().count()), (25, 25));
        for (count, line) in counts.lines().zip(log.lines()) {
            let returned: usize = count.parse().unwrap();
            assert!((returned..=returned + 1).contains(&line.len()), "{returned} {}", line.len());
            assert!(line.bytes().eq(b"abc".iter().copied().cycle().take(line.len())));
        }
    }
}

#[test]
fn the_last_words_of_a_hang_are_saved_while_it_hangs() {
    let folder = Folder::new();
    let mut run = folder.command(&["run", "--save=x.log", "--", &WRITER, "hang"]);
    run.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut run = run.spawn().unwrap();
    wait_until(|| {
        fs::read(folder.0.path().join("x.log")).is_ok_and(|log| log == b"the last words")
    });
    assert!(run.wait().unwrap().success());
}

#[test]
fn a_sanitizer_or_a_checking_allocator_finds_no_fault() {
    let checking = ["env", "LD_PRELOAD=libc_malloc_debug.so.0", "MALLOC_CHECK_=3", "./waits"];
    for (flags, compiler) in [
        ("-fsanitize=thread", &["./waits"][..]),
        ("-fsanitize=address", &["env", "ASAN_OPTIONS=detect_leaks=0", "./waits"]),
        ("-fsanitize=address", &["sh", "-c", "ASAN_OPTIONS=detect_leaks=0 ./waits"]),
        ("", &checking),
    ] {
        let folder = Folder::new();
        compile_waits(&folder, flags);
        for options in [&[][..], &["--stacks"]] {
            save(&folder, options, compiler);
            assert_eq!(folder.read("x.log"), "hello\n", "{flags} {options:?}");
        }
        assert_eq!(folder.records(&["show"])[0]["source_function"], "greet", "{compiler:?}");
    }
}

#[test]
fn a_process_that_outlives_the_run_is_left_alone() {
    let folder = Folder::new();
    let survivor = "(while [ ! -e go ]; do sleep 0.1; done; sh -c 'echo later >&2'; touch done) &";
    let stderr = fs::File::create(folder.0.path().join("stderr")).unwrap();
    let mut run = folder.command(&["run", "--stacks", "--", "sh", "-c", survivor]);
    assert!(run.stdout(Stdio::null()).stderr(stderr).status().unwrap().success());
    assert!(folder.read("stderr").contains("has left a process running"));
    folder.write("go", "");
    wait_until(|| folder.0.path().join("done").exists() && folder.read("stderr").contains("later"));
    assert_eq!(crate::run::own_lines(&folder.read("stderr")), "later\n");
}

#[test]
fn the_debugger_stops_outside_a_static_sanitizer() {
    if skipped_without("gdb") {
        return;
    }
    let folder = Folder::new();
    compile_waits(&folder, "-fsanitize=address -static-libasan");
    let session = finish(folder.command(&["run", "--stop-at=1", "./waits"]), "backtrace 1\n");
    assert!(
        session.stdout.contains("#0  greet") || session.stdout.contains(" in greet "),
        "{session:?}"
    );
}

#[test]
fn a_signal_handler_may_write_while_a_line_is_looked_for() {
    let args = ["run", "--debugger=true", "--stop-on=^none$", "--", &WRITER, "handler"];
    assert!(Folder::new().run(&args).expect_status(1).stderr.contains("no such line"));
}

#[test]
fn leaving_the_debugger_ends_a_compiler_behind_a_wrapper() {
    let folder = Folder::new();
    folder.write("hangs.sh", "echo $$ >process; exec ./waits");
    compile_waits(&folder, "");
    let mut run =
        folder.command(&["run", "--debugger=true", "--stop-at=1", "--", "timeout", "100"]);
    run.args(["sh", "-c", "sleep 100 & echo $! >sibling; sh hangs.sh; sleep 100"]);
    assert!(run.stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap().success());
    for name in ["process", "sibling"] {
        let command = format!("/proc/{}/cmdline", folder.read(name).trim());
        wait_until(|| fs::read(&command).unwrap_or_default().is_empty());
    }
}
