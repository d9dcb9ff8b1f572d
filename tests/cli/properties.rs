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

/// A piece of a sample, in which some lines are dropped, repeated, swapped or cut short.
fn damaged_sample() -> impl Strategy<Value = Vec<u8>> {
    let names = ["x86-shares", "x86-spills", "aarch64-gisel", "opt-loops", "mlir-illegal", "cycle"];
    let edits = prop::collection::vec(
        (0..4, any::<prop::sample::Index>(), any::<prop::sample::Index>()),
        0..200,
    );
    (prop::sample::select(names.to_vec()), any::<prop::sample::Index>(), edits).prop_map(
        |(name, start, edits)| {
            let log = sample(&format!("{name}.log.xz"));
            let all: Vec<_> = log.split(|&byte| byte == b'\n').collect();
            let mut lines: Vec<_> =
                all[start.index(all.len())..].iter().copied().take(3000).collect();
            for (edit, one, other) in edits {
                let (a, b) = (one.index(lines.len()), other.index(lines.len()));
                match edit {
                    0 => lines[a] = b"",
                    1 => lines.insert(a, lines[b]),
                    2 => lines.swap(a, b),
                    _ => lines[a] = &lines[a][..other.index(lines[a].len() + 1)],
                }
            }
            lines.join(&b'\n')
        },
    )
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
    fn answers_about_a_damaged_log_stay_within_it(log in damaged_sample(), start: prop::sample::Index, is_back: bool) {
        let count = line_count(&log) as u64;
        let start = format!("--line={}", start.index(count as usize + 1) + 1);
        let follow = [&["follow", &start][..], &["--back"][..usize::from(is_back)]].concat();
        for (args, list) in [(&["why"][..], "decisions"), (&["rewrites", "--list", "--failed"], "rewrites"), (&follow, "lineages")] {
            let outcome = passtrace(&[args, &["--format=json"]].concat(), &log);
            prop_assert!(outcome.status < 2, "{}", outcome.stderr);
            for item in outcome.json()[list].as_array().unwrap() {
                for item in item["steps"].as_array().map_or(std::slice::from_ref(item), Vec::as_slice) {
                    let first = item["line"].as_u64().unwrap();
                    let last = item["last_line"].as_u64().unwrap_or(first);
                    prop_assert!(1 <= first && first <= last && last <= count, "{item}");
                }
            }
        }
    }

    #[test]
    fn nothing_but_text_is_printed(log in log(), view in prop::sample::select(&["show", "--expand", "--by=function"][..])) {
        let outcome = passtrace(&[view], &log).expect_status(0);
        let output = String::from_utf8(outcome.bytes).unwrap() + &outcome.stderr;
        prop_assert!(!output.contains(|c: char| c.is_control() && c != '\n' && c != '\t'));
    }
}
