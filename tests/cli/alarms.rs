//! Crashes, cycles and compiler errors at the head of the summary.

use crate::support::{excerpt, passtrace, sample, summary};
use serde_json::{Value, json};

const CRASH: &str = "crash.log.xz";
const SPILLS: &str = "x86-spills.log.xz";

fn alarms(log: impl AsRef<[u8]>) -> Vec<Value> {
    summary(&[], log)["alarms"].as_array().cloned().unwrap_or_default()
}

fn combines() -> String {
    excerpt(SPILLS, "Combining:", 9)
}

/// The start of a real log, and then one of its combines, over and over with other numbers.
fn endless_combine(rounds: usize) -> String {
    let log = String::from_utf8(sample(SPILLS)).unwrap();
    let into = log.find("\n ... into: ").unwrap();
    let start = log[..into].rfind("\nCombining: ").unwrap();
    let round = &log[start..into + 1 + log[into + 1..].find('\n').unwrap() + 1];
    let node = regex::Regex::new(r"\bt(\d+)").unwrap();
    let rounds = (1..=rounds).map(|number| node.replace_all(round, format!("t{number}$1")));
    log[..start].to_owned() + &rounds.collect::<String>()
}

#[test]
fn a_crash_opens_the_summary_in_every_format() {
    let log = sample(CRASH);
    let [crash] = &alarms(&log)[..] else { panic!("{:#?}", alarms(&log)) };
    assert_eq!(crash["kind"], "crash");
    assert_eq!(crash["ir_function"], "digest");
    assert!(crash["error"][0].as_str().unwrap().starts_with("LLVM ERROR: Cannot select"));
    assert!(crash["stack"][2].as_str().unwrap().contains("Running pass 'X86 DAG->DAG"));
    assert_eq!(crash["last_lines"].as_array().unwrap().last().unwrap()["pass"], "isel");

    for format in ["table", "markdown"] {
        let text =
            passtrace(&["--format", format, "--pass", "dagcombine"], &log).expect_status(0).stdout;
        let head = text.split("count").next().unwrap();
        for part in [
            "crashed",
            "LLVM ERROR: Cannot select",
            "Running pass",
            "digest",
            "isel",
            "SelectionDAGISel.cpp:",
        ] {
            assert!(head.contains(part), "{part} in {text}");
        }
    }
}

#[test]
fn each_way_to_die_is_a_crash() {
    let errors = [
        "llc: Foo.cpp:12: void llvm::f(): Assertion `N && \"no node\"' failed.\n",
        "Assertion failed: (N), function f, file Foo.cpp, line 12.\n",
        "Unknown opcode\nUNREACHABLE executed at Foo.cpp:12!\n",
        "LLVM ERROR: out of memory\nAllocation failed\n",
    ];
    for error in errors {
        let alarms = alarms(combines() + error);
        assert_eq!(alarms[0]["kind"], "crash", "{error}");
        assert_eq!(alarms[0]["error"], json!(error.lines().collect::<Vec<_>>()));
    }
    let segfault = alarms(combines() + &excerpt(CRASH, "PLEASE submit", 100));
    assert_eq!(segfault[0]["ir_function"], "digest");
}

/// As each runtime words them, with the kind of alarm that they raise.
const FAILURES: [(&str, &str); 41] = [
    ("crash", "Program aborted due to an unhandled Error:\nLegalizing: nothing\n"),
    (
        "crash",
        "Expected<T> must be checked before access or destruction.\n\
         Unchecked Expected<T> contained error:\nNo such file or directory\n",
    ),
    ("crash", "Exception Code: 0xC0000005\n"),
    (
        "crash",
        "Assertion failed!\n\nProgram: C:\\llc.exe\nFile: C:/A.cpp, Line 7\n\nExpression: N\n",
    ),
    ("crash", "Assertion failed: N && \"no node\", file A.cpp, line 7\n"),
    ("crash", "A.cpp:7: void f(): assertion \"N\" failed\n"),
    (
        "crash",
        "vector.h:406: libc++ Hardening assertion __n < size() failed: vector[] index out of bounds\n",
    ),
    ("crash", "/usr/include/c++/v1/optional:795: assertion this->has_value() failed: disengaged\n"),
    (
        "crash",
        "libc++abi: terminating due to uncaught exception of type std::bad_alloc: std::bad_alloc\n",
    ),
    (
        "crash",
        "terminate called after throwing an instance of 'std::length_error'\n  what():  vector\n",
    ),
    ("crash", "pure virtual method called\nterminate called without an active exception\n"),
    ("crash", "free(): invalid pointer\n"),
    ("crash", "double free or corruption (out)\nAborted (core dumped)\n"),
    ("crash", "malloc(): corrupted top size\n"),
    ("crash", "corrupted size vs. prev_size\n"),
    ("crash", "*** stack smashing detected ***: terminated\n"),
    (
        "crash",
        "llc(61,0x1e0) malloc: *** error for object 0x6000: pointer being freed was not allocated\n",
    ),
    (
        "crash",
        "==61==ERROR: AddressSanitizer: heap-use-after-free on address 0x6020 at pc 0x55d0\n",
    ),
    (
        "crash",
        "==61==WARNING: MemorySanitizer: use-of-uninitialized-value\n    #0 0x55d0 in f() A.cpp:7:3\n",
    ),
    ("crash", "thread 'rustc' panicked at src/a.rs:7:3:\nCombining: went wrong\n"),
    (
        "crash",
        "thread 'main' (61) has overflowed its stack\nfatal runtime error: stack overflow, aborting\n",
    ),
    ("crash", "Fatal Python error: Aborted\n"),
    ("crash", "Segmentation fault\n"),
    ("crash", "Illegal instruction: 4\n"),
    ("crash", "./build.sh: line 3:    61 Bus error               (core dumped) llc -debug x.ll\n"),
    ("crash", "zsh: segmentation fault  llc -debug x.ll\n"),
    ("crash", "Killed\n"),
    ("crash", "make: *** [x] Aborted (core dumped)\n"),
    ("crash", "gmake[2]: *** [Makefile:7: lib/a.o] Illegal instruction\n"),
    ("crash", "make[1]: *** [a.o] Segmentation fault: 11\n"),
    ("crash", "Windows fatal exception: access violation\n"),
    ("crash", "Windows fatal exception: code 0xc0000374\n"),
    (
        "crash",
        "llc(61,0x1e0) malloc: Heap corruption detected, free list is damaged at 0x6000\n\
         *** Incorrect guard value: 0\n\
         llc(61,0x1e0) malloc: *** set a breakpoint in malloc_error_break to debug\n",
    ),
    (
        "crash",
        "opt(7,0x1f0) malloc: Incorrect checksum for freed object 0x7f10: probably modified after being freed.\n",
    ),
    ("crash", "opt(7,0x1f0) malloc: Double free of object 0x7f10\n"),
    (
        "error",
        "loc(\"a.mlir\":7:3): error: 'arith.addi' op requires the same type for all operands\n",
    ),
    (
        "error",
        "loc(callsite(\"a.py\":7:3 at \"b.py\":9:1)): error: failed to legalize operation 'tt.dot'\n",
    ),
    (
        "error",
        "a.mlir:7:3: error: redefinition of SSA value '%0'\n  %0 = arith.addi %a, %a : i32\n  ^\n",
    ),
    (
        "error",
        "A.cpp:7:3: runtime error: shift exponent 64 is too large for 64-bit type 'uint64_t'\n",
    ),
    ("error", "WARNING: ThreadSanitizer: data race (pid=61)\n"),
    (
        "error",
        "Traceback (most recent call last):\n  File \"k.py\", line 7, in <module>\nKeyError: 'a'\n",
    ),
];

#[test]
fn every_failure_raises_its_alarm_whatever_came_before() {
    let contexts = [
        combines(),
        excerpt(SPILLS, "# Machine code for function", 12),
        excerpt(SPILLS, "Initial selection DAG", 8),
        excerpt("opt-loops.log.xz", "IC: Visiting", 6),
    ];
    let mut missed = Vec::new();
    for (kind, failure) in FAILURES {
        let lines = json!(failure.lines().collect::<Vec<_>>());
        let last = alarms(contexts[0].clone() + failure);
        // In a log of many runs, each of which fails.
        let runs =
            contexts.iter().map(|before| format!("Args: llc -debug x.ll \n{before}{failure}"));
        let each = alarms(runs.collect::<String>());
        let errors: Vec<_> = last.iter().chain(&each).map(|alarm| &alarm["error"]).collect();
        if errors != vec![&lines; 1 + contexts.len()] || last[0]["kind"] != kind {
            missed.push(format!("{failure}{}", json!(errors)));
        }
    }
    assert!(missed.is_empty(), "{}", missed.join("\n\n"));
}

#[test]
fn an_error_is_found_though_the_compiler_goes_on() {
    for (_, failure) in FAILURES.iter().filter(|(kind, _)| *kind == "error") {
        let dump = excerpt(SPILLS, "Initial selection DAG", 8);
        let alarms = alarms(dump + failure + &combines());
        assert_eq!(alarms.first().map(|it| &it["error"][0]), Some(&json!(failure.lines().next())));
    }
}

#[test]
fn the_shells_word_does_not_replace_the_reason() {
    let alarms = alarms([&sample(CRASH)[..], b"Aborted (core dumped)\n"].concat());
    let [crash] = &alarms[..] else { panic!("{alarms:#?}") };
    assert!(crash["error"][0].as_str().unwrap().starts_with("LLVM ERROR: Cannot select"));
}

#[test]
fn a_crash_in_the_middle_of_a_message_is_found() {
    let log = combines() + "\nCombining: " + &excerpt(CRASH, "LLVM ERROR", 1);
    assert!(alarms(log)[0]["error"][0].as_str().unwrap().contains("LLVM ERROR"));
}

#[test]
fn an_earlier_runs_crash_is_only_an_error() {
    let alarms = alarms([sample(CRASH), sample(SPILLS)].concat());
    let [error] = &alarms[..] else { panic!("{alarms:#?}") };
    assert_eq!(error["kind"], "error");
    assert!(error["error"][0].as_str().unwrap().starts_with("LLVM ERROR"));
}

#[test]
fn an_error_is_repeated_whole_whatever_the_filter() {
    let error = "llc: error: llc: x.ll:2:7: error: expected instruction opcode\n  %a = frob i32 1\n       ^\n";
    let log = format!("Args: llc -debug x.ll \n{error}");
    assert_eq!(alarms(&log)[0]["error"], json!(error.lines().collect::<Vec<_>>()));
    let table = passtrace(&["--pass", "regalloc"], &log).expect_status(1).stdout;
    let view = passtrace(&["show", "--pass", "regalloc"], &log).expect_status(1).stderr;
    assert!(error.lines().all(|line| table.contains(line) && view.contains(line)), "{table}{view}");
}

#[test]
fn the_errors_of_opt_are_repeated_with_their_reasons() {
    let errors = [
        "opt: unknown pass name 'foo'\n",
        "Instruction does not dominate all uses!\n  %b = add i32 1, 1\n  %a = add i32 %b, 1\n\
         opt: v.ll: error: input module is broken!\n",
    ];
    for error in errors {
        let alarms = alarms(format!("Args: opt -debug v.ll \n{error}"));
        assert_eq!(alarms[0]["error"], json!(error.lines().collect::<Vec<_>>()));
    }
    let warning = "opt: WARNING: failed to create target machine for 'x': No available targets\n";
    assert!(alarms(combines() + warning).is_empty());
}

#[test]
fn the_word_error_in_a_program_is_no_error() {
    let ir = "@s = constant [9 x i8] c\"a: error: b, Assertion failed: c, LLVM ERROR: d\"\n\
              error:                    ; preds = %entry\n  call void @error(i32 1) ; error: none\n";
    assert_eq!(alarms(combines() + "*** IR Dump After SROAPass ***\n" + ir), [] as [Value; 0]);
}

#[test]
fn a_cycle_is_counted_though_its_numbers_change() {
    for rounds in [300, 30_000] {
        let log = endless_combine(rounds);
        // Killed in the middle of a line.
        let alarms = alarms(&log[..log.len() - 10]);
        let [cycle] = &alarms[..] else { panic!("{alarms:#?}") };
        assert_eq!(cycle["kind"], "cycle");
        assert!(cycle["rounds"].as_u64().unwrap().abs_diff(rounds as u64) <= 2, "{cycle}");
        assert_eq!(cycle["ir_function"], "blend");
        assert!(cycle["last_round"].to_string().contains("DAGCombiner.cpp"));
    }
    assert!(passtrace(&[], endless_combine(300)).stdout.starts_with("The log ends in a cycle"));
}

#[test]
fn two_folds_that_undo_each_other_are_a_cycle() {
    let alarms = alarms(sample("cycle.log.xz"));
    let [cycle] = &alarms[..] else { panic!("{alarms:#?}") };
    assert_eq!(
        (&cycle["kind"], &cycle["ir_function"]),
        (&json!("cycle"), &json!("low_bits_if_byte"))
    );
    assert!(cycle["rounds"].as_u64() > Some(300));
    assert!(cycle["last_round"].to_string().contains("IC: Mod ="));
}

#[test]
fn a_long_walk_through_a_match_table_is_no_cycle() {
    let log = String::from_utf8(sample(CRASH)).unwrap();
    assert_eq!(alarms(&log[..log.find("LLVM ERROR").unwrap()]), [] as [Value; 0]);
}

#[test]
fn a_cycle_that_ended_is_no_alarm() {
    assert!(alarms(endless_combine(300) + &excerpt(SPILLS, "Optimized lowered", 200)).is_empty());
}

#[test]
fn no_healthy_sample_raises_an_alarm() {
    for name in [
        "x86-spills",
        "x86-markers",
        "aarch64-gisel",
        "opt-specialize",
        "opt-loops",
        "bolt-frame-opt",
    ] {
        assert_eq!(alarms(sample(&format!("{name}.log.xz"))), [] as [Value; 0], "{name}");
    }
}
