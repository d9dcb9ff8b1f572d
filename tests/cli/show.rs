//! `show`: formats, filters and context.

use crate::support::{command, excerpt, finish, passtrace, records, sample, texts};
use serde_json::Value;
use std::collections::BTreeSet;

const SPILLS: &str = "x86-spills.log.xz";

fn numbers(records: &[Value]) -> BTreeSet<u64> {
    records.iter().map(|record| record["line"].as_u64().unwrap()).collect()
}

#[test]
fn a_record_has_exactly_the_documented_fields() {
    let args = ["show", "--llvm", "21", "--format", "jsonl", "--grep", "^Inline spilling"];
    let outcome = passtrace(&args, sample(SPILLS)).expect_status(0);
    let record = &outcome.records()[0];
    let expected = format!(
        r#"{{"line":{},"text":{},"pass":"regalloc","source_file":"llvm/lib/CodeGen/InlineSpiller.cpp","source_line":1317,"source_function":"InlineSpiller::spill","ir_function":"blend","running_pass":null,"certain":true}}"#,
        record["line"], record["text"]
    );
    assert_eq!(outcome.stdout.lines().next().unwrap(), expected);
    assert_eq!(outcome.stderr, "");
}

#[test]
fn the_margin_is_aligned_and_marks_uncertain_lines() {
    let log = sample("aarch64-gisel.log.xz");
    let view = passtrace(&["show"], &log).expect_status(0).stdout;
    let records = records(&[], &log);
    assert_eq!(view.lines().count(), records.len());
    for (row, record) in view.lines().zip(&records) {
        let (margin, text) = row.split_once('│').unwrap();
        assert_eq!(margin.chars().count(), 54, "{row}");
        assert_eq!(text.strip_prefix(' ').unwrap_or(text), record["text"]);
        assert_eq!(margin.ends_with('?'), record["certain"] == false, "{row}");
    }
}

#[test]
fn each_filter_selects_by_its_field() {
    let log = sample("x86-markers.log.xz");
    let all = records(&[], &log);
    type Expected = fn(&Value) -> bool;
    let cases: [(&[&str], Expected); 9] = [
        (&["--pass", "regalloc,isel"], |r| r["pass"] == "regalloc" || r["pass"] == "isel"),
        (&["--pass", "regal?oc", "--pass", "dagcomb*"], |r| {
            r["pass"] == "regalloc" || r["pass"] == "dagcombine"
        }),
        (&["--exclude-pass", "*"], |r| r["pass"].is_null()),
        (&["--function", "blend", "--pass", "isel"], |r| {
            r["ir_function"] == "blend" && r["pass"] == "isel"
        }),
        (&["--source-function", "InlineSpiller::spill"], |r| {
            r["source_function"] == "InlineSpiller::spill"
        }),
        (&["--site", "InlineSpiller.cpp"], |r| {
            r["source_file"].to_string().contains("InlineSpiller.cpp")
        }),
        (&["--site", "/src/llvm/lib/CodeGen/InlineSpiller.cpp:1317"], |r| {
            r["source_function"] == "InlineSpiller::spill" && r["source_line"] == 1317
        }),
        (&["--running-pass", "Greedy*"], |r| r["running_pass"] == "Greedy Register Allocator"),
        (&["--grep", "->", "--grep", "^$"], |r| {
            r["text"] == "" || r["text"].to_string().contains("->")
        }),
    ];
    for (args, is_expected) in cases {
        let expected: Vec<_> = all.iter().filter(|record| is_expected(record)).cloned().collect();
        assert!(records(args, &log) == expected, "{args:?}");
    }
}

#[test]
fn context_is_as_in_grep() {
    let log = sample(SPILLS);
    let selected = numbers(&records(&["--grep", "^selectOrSplit"], &log));
    for (flags, before, after) in [("-A2", 0, 2), ("-B3", 3, 0), ("-C1", 1, 1), ("-C4 -A0", 4, 0)] {
        let args: Vec<_> =
            ["--grep", "^selectOrSplit"].into_iter().chain(flags.split(' ')).collect();
        let expected: BTreeSet<_> =
            selected.iter().flat_map(|line| line - before..=line + after).collect();
        let shown = records(&args, &log);
        assert_eq!(shown.len(), expected.len());
        assert_eq!(numbers(&shown), expected, "{flags}");
    }
}

#[test]
fn gaps_account_for_every_hidden_line() {
    let log = sample("opt-loops.log.xz");
    let view = passtrace(&["show", "--pass", "loop-vectorize"], &log).stdout;
    assert!(view.contains(" lines of loop-accesses"), "{view}");
    let lines_of = |row: &str| match row.trim_start().strip_prefix("⋯ ") {
        Some(gap) => gap.split(' ').next().unwrap().replace(',', "").parse().unwrap(),
        None => usize::from(!row.starts_with('─')),
    };
    assert_eq!(view.lines().map(lines_of).sum::<usize>(), records(&[], &log).len());
}

#[test]
fn quickfix_gives_places_that_an_editor_can_open() {
    let args =
        ["show", "--llvm=21", "--format=quickfix", "--grep=^Inline spilling", "--source-root=src"];
    let list = passtrace(&args, sample(SPILLS)).expect_status(0).stdout;
    let is_entry = |line: &str| {
        line.starts_with("src/llvm/lib/CodeGen/InlineSpiller.cpp:1317:1: Inline spilling ")
    };
    assert!(list.lines().all(is_entry), "{list}");
    passtrace(&["show", "--source-root=nowhere"], "").expect_error("nowhere");
}

#[test]
fn a_pass_keeps_its_colour_from_log_to_log() {
    let colour_of_regalloc = |log: String| {
        let mut command = command(&["show", "--pass", "regalloc"]);
        command.env("CLICOLOR_FORCE", "1");
        let view = finish(command, log).stdout;
        let before = view.split("regalloc").next().unwrap();
        before[before.rfind("\x1b[38;5;").unwrap()..].to_owned()
    };
    assert_eq!(
        colour_of_regalloc(excerpt(SPILLS, "Args:", usize::MAX)),
        colour_of_regalloc(excerpt(SPILLS, "selectOrSplit", 20))
    );
}

#[test]
fn no_escape_sequence_gets_through() {
    let log = b"Inline spilling GR64:%1 \x1b]0;title\x07 \x1bc \xc2\x9b2J \x9b \r \x08\nllc: error: \x1b[2J\x1bP\n";
    for args in [
        "show",
        "show --format=quickfix",
        "show --format=jsonl",
        "show --grep=spill",
        "--expand",
        "--expand --format=json",
    ] {
        let outcome = passtrace(&args.split(' ').collect::<Vec<_>>(), log).expect_status(0);
        let output = String::from_utf8(outcome.bytes).unwrap() + &outcome.stderr;
        assert!(output.contains("Inline spilling"), "{args}: {output}");
        assert!(!output.contains(|c: char| c.is_control() && c != '\n'), "{args}: {output:?}");
    }
}

#[test]
fn bitcode_is_left_out_with_a_hint() {
    let mut log = excerpt("opt-loops.log.xz", "Args:", 30).into_bytes();
    log.extend(b"BC\xc0\xde\x35\x14\0\0\x05\0\0\0\x62\x0c\x30\x24\x4a\x59\xbe\x66\n\x8d\xfb\xb4\xaf\x0b\x51\x80\x4c\x01\0\0");
    let outcome = passtrace(&["show"], &log).expect_status(0);
    assert!(outcome.stdout.ends_with("2 lines of binary data hidden\n"), "{}", outcome.stdout);
    assert!(outcome.stderr.contains("-disable-output"));
    let records = records(&[], &log);
    assert!(texts(&records)[30].starts_with("BC") && records[30]["pass"].is_null());
}

#[test]
fn of_several_logs_each_record_names_its_own() {
    let logs = ["samples/x86-spills.log.xz", "samples/x86-spills-again.log.xz"];
    let both = records(&["--grep", "From original %0", logs[0], logs[1]], "");
    assert_eq!(both.iter().map(|record| &record["log"]).collect::<Vec<_>>(), logs);
    assert!(records(&["--grep", "From original %0", logs[0]], "")[0].get("log").is_none());
}

#[test]
fn markdown_places_its_lines_for_a_reader() {
    let args = ["show", "--format", "markdown", "--grep", "^From original %[01]$"];
    let log = sample("x86-spills.log.xz");
    let text = passtrace(&args, &log).expect_status(0).stdout;
    let link = "(https://github.com/llvm/llvm-project/blob/llvmorg-21.1.8/llvm/lib/CodeGen/InlineSpiller.cpp#L1317)";
    for part in [
        "LLVM 21.1.8",
        "- Command: `llc ",
        "- Function: `blend`",
        "9694 regalloc │ From original %0\n   ⋯\n",
        link,
    ] {
        assert!(text.contains(part), "{part} in {text}");
    }
    let twice = [log.clone(), log].concat();
    passtrace(&args[..3], twice).expect_error("at most 1 MiB");
}

#[test]
fn no_text_breaks_out_of_a_markdown_excerpt() {
    let log = "Args: opt `x` @someone\nSROA function: f\n```\n`````\r# heading\n";
    let text = passtrace(&["show", "--format", "markdown"], log).expect_status(0).stdout;
    assert!(text.contains("- Command: `` opt `x` @someone ``\n"), "{text}");
    let fences: Vec<_> = text.lines().filter(|line| line.starts_with('`')).collect();
    assert_eq!(fences, ["``````text", "``````"]);
}
