//! `explain`.

use crate::support::{excerpt, passtrace};
use serde_json::Value;
use std::fs;
use tempfile::TempDir;

const SPILL: &str = "Inline spilling GR64:%12";

#[track_caller]
fn answers(args: &[&str], stdin: &str) -> Vec<Value> {
    let args = [&["explain", "--llvm", "21", "--format", "json"], args].concat();
    passtrace(&args, stdin).expect_status(0).json()["answers"].as_array().unwrap().clone()
}

fn source_functions(answer: &Value) -> Vec<&str> {
    let candidates = answer["candidates"].as_array().unwrap();
    candidates.iter().map(|each| each["source_function"].as_str().unwrap()).collect()
}

/// A checkout with one file, whose lines say their numbers.
fn checkout(lines: u32) -> TempDir {
    let root = TempDir::new().unwrap();
    let folder = root.path().join("llvm/lib/CodeGen");
    fs::create_dir_all(&folder).unwrap();
    let source: String = (1..=lines).map(|number| format!("statement({number});\n")).collect();
    fs::write(folder.join("InlineSpiller.cpp"), source).unwrap();
    root
}

#[test]
fn names_the_pass_the_site_the_message_and_the_flag() {
    let outcome = passtrace(&["explain", "--llvm", "21", SPILL], "").expect_status(0);
    insta::assert_snapshot!(outcome.stdout, @"
    Inline spilling GR64:%12
      pass             regalloc
      source function  InlineSpiller::spill
      site             llvm/lib/CodeGen/InlineSpiller.cpp:1317 (LLVM 21)
      message          Inline spilling {}:{}
      flag             -debug-only=regalloc
    ");
    let markdown = passtrace(&["explain", "--format", "markdown", SPILL], "").stdout;
    assert!(
        markdown.starts_with("### ") && markdown.contains("\n- pass: regalloc\n"),
        "{markdown}"
    );
}

#[test]
fn takes_words_or_standard_input() {
    let expected = answers(&[SPILL], "");
    assert_eq!(answers(&["Inline", "spilling", "GR64:%12"], ""), expected);
    assert_eq!(answers(&[], &format!("{SPILL}\r\n")), expected);
    assert_eq!(answers(&["-"], SPILL), expected);
}

#[test]
fn the_release_decides_the_line_number() {
    let outcome = passtrace(&["explain", "--llvm", "13", SPILL], "").expect_status(0);
    assert!(outcome.stdout.contains("(LLVM 13)") && !outcome.stdout.contains(":1317"));
}

#[test]
fn a_line_that_several_sites_print_has_them_all_until_a_filter_chooses() {
    let line = "\t\tNow at     00000000: \tpushq\t%rbp";
    let answer = &answers(&[line], "")[0];
    assert_eq!(answer["certain"], false);
    let all = source_functions(answer);
    assert!(all.contains(&"FrameAnalysis::restoreFrameIndex"), "{all:?}");

    let filtered = &answers(&["--pass", "fop", line], "")[0];
    let mut chosen = source_functions(filtered);
    chosen.sort_unstable();
    assert_eq!(
        chosen,
        ["FrameOptimizerPass::removeUnnecessaryLoads", "FrameOptimizerPass::removeUnusedStores"]
    );
}

#[test]
fn a_piece_has_one_answer_a_site() {
    let answers = answers(&[], &excerpt("x86-spills.log.xz", "Inline spilling", 4));
    let found: Vec<_> =
        answers.iter().map(|each| (source_functions(each)[0], each["lines"].as_u64())).collect();
    let expected = [
        ("InlineSpiller::spill", Some(2)),
        ("InlineSpiller::spillAll", Some(1)),
        ("InlineSpiller::spillAroundUses", Some(1)),
    ];
    assert_eq!(found, expected);
}

#[test]
fn part_of_a_message_is_found_and_marked() {
    let answer = &answers(&["ic: old"], "")[0];
    assert_eq!(source_functions(answer)[0], "InstCombinerImpl::run");
    assert_eq!((&answer["basis"], &answer["certain"]), (&"fragment".into(), &false.into()));
}

#[test]
fn words_handed_to_a_helper_name_their_caller() {
    let answer =
        &answers(&["LV: Not vectorizing: Found an unidentified PHI   %x = phi i32"], "")[0];
    assert_eq!(source_functions(answer)[0], "reportVectorizationFailure");
    let caller = &answer["callers"][0];
    assert_eq!(caller["source_function"], "LoopVectorizationLegality::canVectorizeInstrs");
    assert_eq!(caller["source_line"], 891);
}

#[test]
fn quotes_the_source_from_the_site_to_the_next() {
    let root = checkout(2000);
    let line = "spillAroundUses %0";
    let best =
        &answers(&["--source-root", root.path().to_str().unwrap(), line], "")[0]["candidates"];
    let quoted = best[0]["source"]["lines"].as_array().unwrap();
    assert_eq!(quoted[0], "statement(1163);");

    let next_site = format!("InlineSpiller.cpp:{}", 1162 + quoted.len());
    let sites = passtrace(&["catalog", "list", "--llvm", "21", "--pass", "regalloc"], "").stdout;
    assert!(quoted.len() > 1 && sites.contains(&next_site), "{next_site}");
}

#[test]
fn a_checkout_that_does_not_fit_is_told() {
    let (short, empty) = (checkout(10), TempDir::new().unwrap());
    for (root, complaint) in [(short, "has no line 1317"), (empty, "no llvm/lib/CodeGen/Inline")] {
        let args =
            ["explain", "--llvm", "21", "--source-root", root.path().to_str().unwrap(), SPILL];
        let outcome = passtrace(&args, "").expect_status(0);
        assert!(outcome.stdout.contains("regalloc") && outcome.stderr.contains(complaint));
    }
    passtrace(&["explain", "--source-root", "Cargo.toml", SPILL], "")
        .expect_error("not a directory");
}

#[test]
fn finding_nothing_is_status_1() {
    let cases: [(&[&str], &str); 4] = [
        (&["good morning, everyone"], "no site is known"),
        (&["--pass", "isel", SPILL], "filters"),
        (&["Cargo.toml"], "not a file's name"),
        (&[], "no text"),
    ];
    for (args, cause) in cases {
        let outcome = passtrace(&[&["explain"], args].concat(), "").expect_status(1);
        assert_eq!(outcome.stdout, "");
        assert!(outcome.stderr.contains(cause), "{}", outcome.stderr);
    }
}

#[test]
fn no_escape_sequence_reaches_the_terminal() {
    let outcome = passtrace(&["explain"], "Inline spilling GR64:\x1b]0;x\x07").expect_status(0);
    assert!(outcome.stdout.starts_with("Inline spilling GR64:␛]0;x␇\n"), "{}", outcome.stdout);
}

#[test]
fn scores_show_why_the_neighbours_decided() {
    let log = excerpt("x86-spills.log.xz", "Inline spilling", 12);
    let explain =
        |line| passtrace(&["explain", "--scores", "--line", line, "--format", "json"], &log);
    let report = explain("2").expect_status(0).json();
    let best = &report["candidates"][0];
    assert_eq!((&best["chosen"], &best["pass"]), (&true.into(), &"regalloc".into()));
    assert!(best["site"].as_str().unwrap().starts_with("InlineSpiller.cpp:"));
    assert!(best["emission"].as_f64().unwrap() > 10.0, "{report}");
    explain("13").expect_error("the log has no line 13");
}

#[test]
fn source_of_another_release_gets_a_warning() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("cmake/Modules");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("LLVMVersion.cmake"), "set(LLVM_VERSION_MAJOR 21)\n").unwrap();
    for command in [&["explain", SPILL][..], &["show", "--format=quickfix"]] {
        for (release, warns) in [("21", false), ("19", true)] {
            let options = ["--llvm", release, "--source-root", root.path().to_str().unwrap()];
            let stderr = passtrace(&[command, &options].concat(), SPILL).stderr;
            assert_eq!(stderr.contains("the source is LLVM 21's"), warns, "{stderr}");
        }
    }
}
