//! `show --block`, `--nested` and `--value`.

use crate::support::{passtrace, records, sample, texts};

const SPILLS: &str = "x86-spills.log.xz";
const LOOPS: &str = "opt-loops.log.xz";

fn starting(texts: &[&str], start: &str) -> usize {
    texts.iter().filter(|text| text.starts_with(start)).count()
}

#[test]
fn a_spill_is_widened_to_its_select_or_split() {
    let shown = records(&["--grep", "^Inline spilling", "--block"], sample(SPILLS));
    let texts = texts(&shown);
    assert!(texts[0].starts_with("selectOrSplit"), "{texts:#?}");
    assert_eq!(starting(&texts, "selectOrSplit"), starting(&texts, "Inline spilling"));
    assert_eq!(starting(&texts, "spillAroundUses"), starting(&texts, "Inline spilling"));
}

#[test]
fn only_the_combines_that_did_something_are_shown() {
    let shown = records(&["--pass", "dagcombine", "--grep", "into:", "--block"], sample(SPILLS));
    let texts = texts(&shown);
    assert_eq!(starting(&texts, "Combining:"), starting(&texts, " ... into:"), "{texts:#?}");
}

#[test]
fn the_last_block_of_a_pass_ends_before_the_next_phase() {
    let shown = records(&["--grep", "^(selectOrSplit|Combining:)", "--block"], sample(SPILLS));
    assert!(shown.iter().any(|record| record["pass"] == "selectiondag"));
    assert_eq!(starting(&texts(&shown), "*****") + starting(&texts(&shown), "SelectionDAG has"), 0);
}

#[test]
fn a_loop_is_one_block_with_its_analysis() {
    let args = ["--function", "smooth", "--grep", "^LV: Checking a loop", "--block"];
    let shown = records(&args, sample(LOOPS));
    assert!(
        starting(&texts(&shown), "LAA: ") > 0
            && starting(&texts(&shown), "LV: Not vectorizing") > 0
    );
    let without =
        records(&[&args[..], &["--exclude-pass", "loop-accesses"]].concat(), sample(LOOPS));
    assert_eq!(starting(&texts(&without), "LAA: "), 0);
}

#[test]
fn a_call_that_the_inliner_weighs_is_one_block() {
    let shown = records(&["--grep", "NOT Inlining", "--block"], sample(LOOPS));
    let texts = texts(&shown);
    assert!(texts[0].contains("Analyzing call of describe"), "{texts:#?}");
    assert!(texts.iter().all(|text| !text.contains("Analyzing call of bits")), "{texts:#?}");
}

#[test]
fn a_long_analysis_does_not_cut_a_block_in_two() {
    let log = String::from_utf8(sample(LOOPS)).unwrap();
    let call = log.find("      Analyzing call of describe").unwrap();
    let analysis = call + log[call..].find("---- Branch Probability Info").unwrap();
    let cost = call + log[call..].find("      Initial cost").unwrap();
    let log = [&log[..analysis], &log[analysis..cost].repeat(20), &log[cost..]].concat();
    let shown = records(&["--grep", "NOT Inlining", "--block"], log);
    assert!(texts(&shown)[0].contains("Analyzing call of describe"));
}

#[test]
fn nested_keeps_an_analysis_only_where_the_pass_asked_for_it() {
    let log = sample(LOOPS);
    let shown = records(&["--pass", "loop-vectorize", "--nested"], &log);
    let analysis: Vec<_> =
        shown.iter().filter(|record| record["pass"] == "loop-accesses").collect();
    assert!(analysis.iter().any(|record| record["text"].to_string().contains("unsafe dependent")));
    assert!(analysis.iter().all(|record| record["running_pass"] == "LoopVectorizePass"));
    assert!(analysis.len() < records(&["--pass", "loop-accesses"], &log).len());

    let shown = records(&["--pass", "inline", "--nested"], &log);
    assert!(texts(&shown).iter().any(|text| text.contains("Analyzing call of describe")));
}

#[test]
fn a_value_is_matched_whole_and_dumps_are_left_out() {
    let shown =
        records(&["--value", "%1", "--function", "blend", "--pass", "regalloc"], sample(SPILLS));
    let texts = texts(&shown);
    for of_dump in ["*****", "# Machine code", "successors: "] {
        assert!(texts.iter().all(|text| !text.contains(of_dump)), "{texts:#?}");
    }
    let enqueued: Vec<_> = texts.iter().filter(|text| text.starts_with("Enqueuing %1")).collect();
    assert!(!enqueued.is_empty() && enqueued.iter().all(|text| **text == "Enqueuing %1"));
}

#[test]
fn a_register_is_followed_through_its_splits() {
    let log = String::from_utf8(sample("aarch64-gisel.log.xz")).unwrap();
    let spill = regex::Regex::new(r"Inline spilling \w+:(%\d+) .*\nFrom original (%\d+)").unwrap();
    let split = spill.captures_iter(&log).find(|spill| spill[1] != spill[2]).unwrap();
    let (piece, original) = (&split[1], &split[2]);
    let shown = records(&["--value", original], &log);
    for expected in [format!("Enqueuing {piece}"), format!("spillAroundUses {piece}")] {
        assert!(texts(&shown).contains(&expected.as_str()), "{expected}");
    }
}

#[test]
fn headings_keep_apart_what_shares_a_name() {
    let headings = |value, function| -> Vec<String> {
        let view =
            passtrace(&["show", "--value", value, "--function", function], sample(SPILLS)).stdout;
        view.lines().filter_map(|row| row.strip_prefix("─────── ")).map(String::from).collect()
    };
    assert_eq!(headings("t4", "blend")[..2], ["function blend, DAG 1", "function blend, DAG 2"]);
    let registers = headings("%1", "length");
    assert_eq!(registers.first().unwrap(), "function length, IR");
    assert_eq!(registers.last().unwrap(), "function length, machine IR");
}
