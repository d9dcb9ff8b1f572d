//! What holds for any input.

use crate::support::{passtrace, records, sample, sum, summary};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::sync::LazyLock;

static SAMPLES: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let names = ["x86-markers", "aarch64-gisel", "opt-loops", "crash"];
    names.map(|name| sample(&format!("{name}.log.xz"))).concat()
});

/// Pieces of real logs, cut anywhere, with any bytes between them.
fn log() -> impl Strategy<Value = Vec<u8>> {
    let real = (0..SAMPLES.len(), 0..6000usize)
        .prop_map(|(start, length)| SAMPLES[start..].iter().take(length).copied().collect());
    let awkward = prop::sample::select(&b"\n\n\r\t \0\x1b[m%:\xc2\xa0\xff"[..]);
    let piece = prop_oneof![
        3 => real,
        1 => prop::collection::vec(any::<u8>(), 0..300),
        1 => prop::collection::vec(awkward, 0..30),
    ];
    // The first bytes must not be those of an archive, or of UTF-16.
    prop::collection::vec(piece, 0..10).prop_map(|pieces| [b".".to_vec(), pieces.concat()].concat())
}

fn line_count(log: &[u8]) -> usize {
    log.split_inclusive(|&byte| byte == b'\n').count()
}

proptest! {
    #![proptest_config(Config {
        cases: 24,
        max_shrink_iters: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn each_line_gives_one_record_and_raw_gives_the_log(log in log()) {
        let numbers: Vec<_> = records(&[], &log).iter().map(|record| record["line"].as_u64().unwrap()).collect();
        prop_assert_eq!(numbers, (1..=line_count(&log) as u64).collect::<Vec<_>>());
        prop_assert!(passtrace(&["show", "--format=raw"], &log).bytes == log);
    }

    #[test]
    fn rows_add_up_to_the_total(
        log in log(),
        grouping in prop::sample::select(&["pass", "message", "function", "source-function", "running-pass"][..]),
    ) {
        let summary = summary(&["--by", grouping], &log);
        prop_assert_eq!(&summary["lines"], line_count(&log));
        prop_assert_eq!(sum(&summary, "lines"), line_count(&log) as u64);
    }

    #[test]
    fn a_pass_and_its_complement_make_up_the_log(log in log(), line: prop::sample::Index) {
        let all = records(&[], &log);
        let pass = line.get(&all)["pass"].as_str().unwrap_or("regalloc");
        let part = |flag| passtrace(&["show", "--format=jsonl", flag, pass], &log).records();
        let mut parts = [part("--pass"), part("--exclude-pass")].concat();
        parts.sort_by_key(|record| record["line"].as_u64());
        prop_assert!(parts == all);
    }

    #[test]
    fn widening_keeps_the_order_and_changes_no_record(
        log in log(),
        options in prop::sample::subsequence(&["--block", "--nested", "--value=t2", "--value=%1", "-B3", "-A1"][..], 1..6),
    ) {
        let all = records(&[], &log);
        let args = [&["show", "--format=jsonl", "--pass=dagcombine,isel,regalloc,loop-*"], &options[..]].concat();
        let outcome = passtrace(&args, &log);
        prop_assert!(outcome.status < 2, "{}", outcome.stderr);
        let mut rest = all.iter();
        prop_assert!(outcome.records().iter().all(|record| rest.any(|other| other == record)));
    }

    #[test]
    fn nothing_but_text_is_printed(log in log(), view in prop::sample::select(&["show", "--expand", "--by=function"][..])) {
        let outcome = passtrace(&[view], &log).expect_status(0);
        let output = String::from_utf8(outcome.bytes).unwrap() + &outcome.stderr;
        prop_assert!(!output.contains(|c: char| c.is_control() && c != '\n' && c != '\t'));
    }
}
