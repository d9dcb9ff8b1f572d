//! The summary, and `catalog list`.

use crate::support::{command, excerpt, finish, passtrace, records, sample, sum, summary};
use serde_json::Value;
use unicode_width::UnicodeWidthStr;

const SPILLS: &str = "x86-spills.log.xz";
const GROUPINGS: [&str; 5] = ["pass", "message", "function", "source-function", "running-pass"];

fn rows(summary: &Value) -> &[Value] {
    summary["rows"].as_array().unwrap()
}

fn widest(text: &str) -> usize {
    text.lines().map(|line| line.width()).max().unwrap()
}

#[test]
fn rows_agree_with_the_records_in_every_grouping() {
    let log = sample("x86-markers.log.xz");
    let records = records(&[], &log);
    let uncertain = records.iter().filter(|record| record["certain"] == false).count();
    let fields = ["pass", "source_line", "ir_function", "source_function", "running_pass"];
    for (grouping, field) in GROUPINGS.into_iter().zip(fields) {
        let summary = summary(&["--by", grouping], &log);
        assert_eq!(summary["lines"], records.len());
        assert_eq!(sum(&summary, "lines"), records.len() as u64);
        assert_eq!(sum(&summary, "uncertain"), uncertain as u64);
        for row in rows(&summary) {
            let alike = rows(&summary).iter().filter(|other| other[field] == row[field]);
            let lines: u64 = alike.map(|other| other["lines"].as_u64().unwrap()).sum();
            let expected = records.iter().filter(|record| record[field] == row[field]).count();
            assert_eq!(lines, expected as u64, "--by {grouping}: {row}");
        }
    }
}

#[test]
fn rows_come_largest_first_or_in_order_of_appearance() {
    let log = sample(SPILLS);
    let by_size = summary(&[], &log);
    assert!(rows(&by_size).is_sorted_by(|a, b| a["lines"].as_u64() >= b["lines"].as_u64()));
    assert_eq!(rows(&summary(&["--top", "3"], &log)), &rows(&by_size)[..3]);

    let passes = |values: &[Value]| -> indexmap::IndexSet<_> {
        values.iter().map(|value| value["pass"].to_string()).collect()
    };
    let in_order = summary(&["--sort", "order"], &log);
    assert!(passes(rows(&in_order)).iter().eq(&passes(&records(&[], &log))));
}

#[test]
fn a_pass_is_summarised_by_message() {
    let log = sample(SPILLS);
    let spills = String::from_utf8_lossy(&log).matches("Inline spilling ").count();
    let summary = summary(&["--llvm", "21", "--pass", "regalloc"], &log);
    let is_spill = |row: &&Value| {
        row["message"].as_str().is_some_and(|text| text.starts_with("Inline spilling {}"))
    };
    let row = rows(&summary).iter().find(is_spill).unwrap();
    assert_eq!(row["messages"], spills);
    assert_eq!(row["source_function"], "InlineSpiller::spill");
    assert_eq!(row["source_line"], 1317);

    let table = passtrace(&["--llvm", "21", "--pass", "regalloc"], &log).stdout;
    assert!(table.contains("InlineSpiller.cpp:1317  InlineSpiller::spill"), "{table}");
}

#[test]
fn a_message_without_words_is_shown_by_an_example() {
    let log = sample(SPILLS);
    let filter = ["--source-function", "VirtRegRewriter::rewrite", "--grep", "^> "];
    let first = records(&filter, &log)[0]["text"].as_str().unwrap().to_owned();
    let table = passtrace(&[&["--by", "message"], &filter[..]].concat(), &log).stdout;
    assert!(table.contains(&format!("e.g. {}", &first[..10])), "{table}");
}

#[test]
fn expand_lists_the_spilled_registers() {
    let log = String::from_utf8(sample(SPILLS)).unwrap();
    let table =
        passtrace(&["--grep", "^Inline spilling", "--expand"], &log).expect_status(0).stdout;
    let spills: Vec<_> = log.lines().filter(|line| line.starts_with("Inline spilling ")).collect();
    assert_eq!(table.matches('↳').count(), spills.len(), "{table}");
    for spill in spills {
        let register = spill.split([':', ' ']).find(|word| word.starts_with('%')).unwrap();
        assert!(table.contains(&format!("{register} ")), "{register} in {table}");
    }
    passtrace(&["--expand", "--by", "pass"], "").expect_error("--by message");
}

#[test]
fn tables_fit_80_columns_and_use_more() {
    let log = sample("x86-markers.log.xz");
    for grouping in GROUPINGS {
        let table = passtrace(&["--by", grouping], &log).expect_status(0).stdout;
        assert!(widest(&table) <= 80, "{table}");
        assert!(!table.contains('\x1b'));
    }
    assert!(passtrace(&["--by", "running-pass"], &log).stdout.contains(" of no pass\n"));
    let table = passtrace(&[], &log).stdout;
    assert!(table.contains("\nx86-fixup-vector-constants "), "a pass is cut in {table}");
    let mut wide = command(&[]);
    wide.env("COLUMNS", "120");
    assert!((81..=120).contains(&widest(&finish(wide, &log).stdout)));
}

#[test]
fn the_total_includes_the_rows_that_top_leaves_out() {
    let log = excerpt("x86-markers.log.xz", "Args:", 900);
    let table = passtrace(&["--top", "1"], &log).stdout;
    let total = table.lines().find(|line| line.starts_with("total")).unwrap();
    assert_eq!(total.split_whitespace().nth(1), Some("900"), "{table}");
    assert!(total.ends_with("of no pass") && table.contains(" more)"), "{table}");
}

#[test]
fn the_release_is_named_unless_the_user_chose_it() {
    let log = sample(SPILLS);
    assert!(passtrace(&[], &log).stdout.contains("assume LLVM 21"));
    assert!(passtrace(&["show"], &log).stderr.contains("assume LLVM 21"));
    assert!(!passtrace(&["--llvm", "21.1.0"], &log).stdout.contains("LLVM"));
    assert!(passtrace(&["--llvm", "99"], &log).stdout.contains("99 is not built in"));
}

#[test]
fn a_log_from_after_the_newest_release_is_said_to_be() {
    let table = passtrace(&[], sample("triton-rms-norm.log.xz")).stdout;
    assert!(table.contains("The log is newer than LLVM 23"), "{table}");
}

#[test]
fn a_function_is_found_and_printed_demangled() {
    let log = String::from_utf8(sample(SPILLS)).unwrap().replace("blend", "_ZN5paint5blendEiPc");
    for name in ["_ZN5paint5blendEiPc", "paint::blend(int, char*)", "blend", "paint::*"] {
        let summary = summary(&["--by", "function", "--function", name], &log);
        let [row] = rows(&summary) else { panic!("{summary}") };
        assert_eq!(row["ir_function"], "_ZN5paint5blendEiPc");
    }
    let table = passtrace(&["--by", "function", "--demangle"], &log).stdout;
    assert!(table.contains("paint::blend(int, char*)"), "{table}");
}

#[test]
fn markdown_cells_stay_text() {
    let log =
        "Inline spilling GR64:%1 | <img src=x> `a` [b](c) \\| \x1b]0;title\x07\nFrom original %1\n";
    let table = passtrace(&["--expand", "--format", "markdown"], log).expect_status(0).stdout;
    assert!(table.contains(r"\| &lt;img src=x&gt; \`a\` \[b\](c) \\\|"), "{table}");
    assert!(!table.contains(['<', '\x1b', '\x07']), "{table}");
    let cells = |line: &str| line.replace(r"\\", "").replace(r"\|", "").matches('|').count();
    let lines: Vec<_> = table.lines().filter(|line| line.starts_with('|')).collect();
    assert!(lines.iter().all(|line| cells(line) == cells(lines[0])), "{table}");
}

#[test]
fn catalog_list_has_the_passes_and_their_sites() {
    let passes = passtrace(&["catalog", "list"], "").expect_status(0).stdout;
    assert!(passes.lines().any(|line| line.starts_with("regalloc ")));
    assert!(widest(&passes) <= 80);

    let args = ["catalog", "list", "--llvm", "21", "--pass", "regalloc", "--format", "json"];
    let sites = passtrace(&args, "").expect_status(0).json();
    let sites = sites.as_array().unwrap();
    assert!(sites.iter().all(|site| site["pass"] == "regalloc"));
    let is_spill = |site: &Value| {
        site["source_function"] == "InlineSpiller::spill" && site["source_line"] == 1317
    };
    assert!(sites.iter().any(is_spill));
}

#[test]
fn expand_accounts_for_every_message() {
    let summary = summary(&["--expand"], sample("opt-loops.log.xz"));
    let rows = summary["rows"].as_array().unwrap().iter();
    for row in rows.filter(|row| row["message"].as_str().is_some_and(|text| text.contains("{}"))) {
        let fillings = row["holes"].as_array().unwrap().iter();
        let listed: u64 = fillings.map(|filling| filling["count"].as_u64().unwrap()).sum();
        assert_eq!(listed, row["messages"], "{}", row["message"]);
    }
    // A function's dump fills the second hole of `Merged {} into {} : {}`, and takes the line end.
    let cut_short = r#"["constantrange<0, 2>","; Function Attrs: nounwind uwtable"]"#;
    assert!(summary.to_string().contains(cut_short));
}

#[test]
#[cfg(target_os = "linux")]
fn a_row_for_each_of_200_000_functions_takes_little_memory() {
    use std::io::{BufRead, BufReader, Read};
    let log: String = (0..200_000).map(|at| format!("SROA function: function{at}\n")).collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, log).unwrap();
    let mut command = crate::support::command(&["--by", "function"]);
    let mut child = command.arg(file.path()).stdout(std::process::Stdio::piped()).spawn().unwrap();
    // The table is whole once a row is written, and the full pipe keeps the process alive.
    let (mut stdout, mut table) = (BufReader::new(child.stdout.take().unwrap()), String::new());
    stdout.read_line(&mut table).unwrap();
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    stdout.read_to_string(&mut table).unwrap();
    assert!(child.wait().unwrap().success());

    let peak = status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap();
    assert!(peak.parse::<u64>().unwrap() < 150 << 10, "{peak} KiB");
    let rows: Vec<_> = table.lines().filter(|row| row.starts_with("function")).collect();
    assert_eq!(rows.len(), 200_000);
    assert!(rows.iter().all(|row| row.len() == rows[0].len()), "the columns line up");
}

#[test]
fn unknown_lines_have_a_row_of_their_own_except_in_json() {
    let prose = "we asked about it on Monday and heard nothing\n".repeat(30);
    let log = format!("{prose}warning: unused thing\nSROA function: f\n");
    let table = passtrace(&[], &log).stdout;
    assert!(table.contains("\n(unknown) ") && table.contains("\n(no pass) "), "{table}");
    assert!(passtrace(&["show"], &log).stdout.starts_with("      1 (unknown) "));
    let rows = summary(&[], &log)["rows"].take();
    let nulls = rows.as_array().unwrap().iter().filter(|row| row["pass"].is_null());
    assert_eq!(nulls.map(|row| &row["lines"]).collect::<Vec<_>>(), [31]);
}

#[test]
fn messages_that_no_catalog_has_are_told_apart_by_their_first_words() {
    let log = "[my-tiler]: chose tile 4\n[my-tiler]: chose tile 8\n[my-tiler]: gave up on %3\n";
    let rows = summary(&["--by", "message"], log)["rows"].take();
    let rows = rows.as_array().unwrap().iter();
    let rows: Vec<_> = rows.map(|row| (row["example"].as_str(), row["lines"].as_u64())).collect();
    assert_eq!(rows, [(Some("chose tile 4"), Some(2)), (Some("gave up on %3"), Some(1))]);
}
