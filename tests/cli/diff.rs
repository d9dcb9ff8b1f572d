//! `passtrace diff`, on the samples and on edited copies of them.

use crate::support::{Outcome, passtrace, sample};
use bstr::ByteSlice;
use serde_json::Value;

const SPILLS: &str = "samples/x86-spills.log.xz";
const AGAIN: &str = "samples/x86-spills-again.log.xz";
const UNSCHEDULED: &str = "samples/x86-spills-changed.log.xz";
const ADDED: &str = "samples/x86-spills-added.log.xz";

fn diff(args: &[&str]) -> Outcome {
    passtrace(&[&["diff"], args].concat(), "")
}

fn report(first: &str, second: &str) -> Value {
    diff(&["--format", "json", first, second]).expect_status(1).json()
}

/// The named functions that changed, each with the kind of change.
fn changes(report: &Value) -> Vec<(&str, &str)> {
    let functions = report["functions"].as_array().unwrap().iter();
    functions.filter_map(|row| row["ir_function"].as_str().zip(row["change"].as_str())).collect()
}

/// Compares the spills sample with a copy in which `edit` has changed the lines, from the first that holds `text`.
fn against_edited(args: &[&str], text: &str, edit: impl Fn(&mut [Vec<u8>])) -> Outcome {
    let log = sample("x86-spills.log.xz");
    let mut lines: Vec<_> = log.lines_with_terminator().map(<[u8]>::to_vec).collect();
    let start = lines.iter().position(|line| line.contains_str(text)).unwrap();
    edit(&mut lines[start..]);
    passtrace(&[&["diff", SPILLS, "-"], args].concat(), lines.concat())
}

#[test]
fn two_runs_of_one_command_do_not_differ() {
    assert_ne!(sample("x86-spills.log.xz"), sample("x86-spills-again.log.xz"));
    assert_eq!(diff(&[SPILLS, AGAIN]).expect_status(0).stdout, "The logs do not differ.\n");
    assert_eq!(diff(&["--lines", SPILLS, AGAIN]).expect_status(0).stdout, "");
}

#[test]
fn names_the_pass_that_only_one_side_ran() {
    for (logs, side) in [([SPILLS, UNSCHEDULED], 0), ([UNSCHEDULED, SPILLS], 1)] {
        let report = report(logs[0], logs[1]);
        let first = &report["first"];
        assert_eq!(first["pass"], "machine-scheduler");
        assert_eq!(first["ir_function"], "clamp");
        assert_eq!(first["source_file"], "llvm/lib/CodeGen/MachineScheduler.cpp");
        assert_eq!(first["log"], side);
        assert_eq!(changes(&report), [("clamp", "path"), ("blend", "path"), ("length", "path")]);
        assert_eq!(report["passes"][0]["pass"], "machine-scheduler");
    }
}

#[test]
fn an_added_function_does_not_shift_the_rest() {
    let grown = report(SPILLS, ADDED);
    assert_eq!(grown["first"]["ir_function"], "midpoint");
    let other_paths = changes(&grown).into_iter().filter(|&(_, change)| change != "values");
    assert_eq!(other_paths.collect::<Vec<_>>(), [("midpoint", "added")]);
    assert!(changes(&report(ADDED, SPILLS)).contains(&("midpoint", "removed")));
}

#[test]
fn a_printed_threshold_comes_first_and_the_other_path_after_it() {
    let report = report("samples/opt-loops.log.xz", "samples/opt-loops-changed.log.xz");
    let first = &report["first"];
    assert!(first["text"].as_str().unwrap().contains("hreshold"), "{first}");
    let functions = report["functions"].as_array().unwrap();
    let check = functions.iter().find(|row| row["ir_function"] == "check").unwrap();
    assert_eq!(check["change"], "path");
    assert!(check["line"].as_u64() > first["line"].as_u64());
    assert!(changes(&report).iter().all(|&(name, _)| name != "smooth"));
}

#[test]
fn another_value_is_no_other_path() {
    let edit = |lines: &mut [Vec<u8>]| lines[0] = lines[0].replace("%", "%9");
    let report =
        against_edited(&["--format", "json"], "Inline spilling", edit).expect_status(1).json();
    assert_eq!(changes(&report), [("blend", "values")]);
    assert_eq!(report["passes"], Value::Array(Vec::new()));
}

#[test]
fn mere_order_within_a_pass_is_reported_apart() {
    let swap = |lines: &mut [Vec<u8>]| lines.swap(0, 1);
    let report = against_edited(&["--format", "json"], "Enqueuing %", swap).expect_status(0).json();
    assert_eq!(report["first"], Value::Null);
    assert_eq!(report["reordered"][0]["pass"], "regalloc");
    let lines = against_edited(&["--lines"], "Enqueuing %", swap).expect_status(0);
    assert!(lines.stderr.contains("regalloc printed in another order"));
}

#[test]
fn a_log_that_was_cut_short_differs() {
    let cut = |lines: &mut [Vec<u8>]| lines.fill(Vec::new());
    let outcome = against_edited(&[], "Inline spilling", cut).expect_status(1);
    assert!(outcome.stdout.contains("+ (the log ends)"), "{}", outcome.stdout);
}

#[test]
fn hunks_name_their_pass_and_quote_the_logs() {
    let unified = diff(&["--lines", SPILLS, UNSCHEDULED]).expect_status(1).stdout;
    let header = unified.lines().nth(2).unwrap();
    assert!(header.ends_with("@@ machine-scheduler in clamp"), "{header}");
    let logs = ["x86-spills.log.xz", "x86-spills-changed.log.xz"]
        .map(|name| String::from_utf8(sample(name)).unwrap());
    let hunk: Vec<_> = unified.lines().skip(3).take_while(|line| !line.starts_with("@@")).collect();
    for (side, sign) in ['-', '+'].into_iter().enumerate() {
        let range = header.split(' ').nth(1 + side).unwrap()[1..].split_once(',').unwrap();
        let [start, length] = [range.0, range.1].map(|number| number.parse::<usize>().unwrap());
        let quoted: Vec<_> =
            hunk.iter().filter_map(|line| line.strip_prefix([sign, ' '])).collect();
        assert_eq!(quoted, logs[side].lines().skip(start - 1).take(length).collect::<Vec<_>>());
    }
}

#[test]
fn filters_choose_what_is_compared() {
    diff(&["--pass", "dagcombine", SPILLS, UNSCHEDULED]).expect_status(0);
    let only_blend = diff(&["--function", "blend", "--format", "json", SPILLS, UNSCHEDULED]);
    assert_eq!(changes(&only_blend.expect_status(1).json()), [("blend", "path")]);
    assert_eq!(diff(&["--grep", "no such text", SPILLS, AGAIN]).expect_status(1).stdout, "");
}

#[test]
fn log_text_stays_text() {
    let edit = |lines: &mut [Vec<u8>]| lines[0] = lines[0].replace("%", "\x1b]0;<b>|\x07%");
    for args in [&["--lines"][..], &["--format=table"], &["--format=markdown"], &["--format=json"]]
    {
        let stdout = against_edited(args, "Inline spilling", edit).expect_status(1).stdout;
        assert!(
            stdout.contains("Inline spilling") && !stdout.contains(['\x1b', '\x07']),
            "{stdout}"
        );
    }
}

#[test]
fn bad_arguments_get_one_line() {
    diff(&[SPILLS, "missing.log"]).expect_error("missing.log");
    diff(&["-", "-"]).expect_error("standard input");
}

fn diff_of_texts(first: &str, second: &str) -> Outcome {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, first).unwrap();
    passtrace(&["diff", file.path().to_str().unwrap(), "-"], second)
}

#[test]
fn pass_markers_are_no_difference() {
    let log = String::from_utf8(sample("x86-markers.log.xz")).unwrap();
    let mut lines: Vec<_> = log.lines().collect();
    let is_freeing = |line: &&str| line.contains("Freeing Pass");
    let at = lines.windows(2).position(|pair| pair.iter().all(is_freeing)).unwrap();
    lines.swap(at, at + 1);
    assert_eq!(diff_of_texts(&log, &lines.join("\n")).expect_status(0).stderr, "");

    let fewer = log.replacen("Pass Arguments: ", "Pass Arguments:  -other", 1);
    assert!(diff_of_texts(&log, &fewer).expect_status(0).stderr.contains("other pass markers"));
}

#[test]
fn a_long_line_is_cut_down_to_what_differs() {
    let arguments = "i64 noundef %argument, ".repeat(20);
    let call = |last: &str| {
        format!(
            "IC: Visiting:   call void @f({arguments}{last}, {arguments}i1 true), !dbg !{}\n",
            last.len()
        )
    };
    let page = diff_of_texts(&call("i8 7"), &call("i8 100")).expect_status(1).stdout;
    let added = page.lines().find(|line| line.starts_with("+ 1 ")).unwrap();
    assert!(added.contains("IC: Visiting") && added.contains("i8 100"), "{page}");
    assert!(added.len() < 120, "{page}");
    assert!(
        page.lines()
            .any(|line| line.contains("…") && line.contains("i8 ") && !line.contains("IC:"))
    );
}

#[test]
fn of_repeats_the_first_and_the_last_are_shown() {
    let log = |verdict: &str, costs: [i32; 3]| {
        let call = |cost| {
            format!(
                "    {verdict} (cost={cost}, threshold=500), Call:   call void @g()\n    Size after inlining: 9\n"
            )
        };
        format!("Inlining calls in: f\n    Function size: 4\n{}", costs.map(call).concat())
    };
    let refused = log("NOT Inlining", [700; 3]).replace("    Size after inlining: 9\n", "");
    let page = diff_of_texts(&refused, &log("Inlining", [400, 30, -15])).expect_status(1).stdout;
    let reasons = page.lines().take_while(|line| !line.starts_with("The logs"));
    let costs: Vec<_> =
        reasons.filter_map(|line| line.split_once("cost ")?.1.split(',').next()).collect();
    assert_eq!(costs, ["700", "400", "-15"], "{page}");
}
