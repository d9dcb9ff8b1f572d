//! The cycle alarm on rewriting. The logs are fixtures in the drivers' wording.

use crate::support::{passtrace, sample, summary};
use serde_json::Value;

/// One pattern's success, and a dump of `dumped` lines after it.
fn rewrite((old, from): (&str, usize), (new, to): (&str, usize), dumped: usize) -> String {
    let block = format!(
        "Processing operation : 'a.{old}'({from:#x}) {{\n  %0 = \"a.{old}\"(%arg0) : (i32) -> i32\n\
         \x20 * Pattern To{new} : 'a.{old} -> ()' {{\n    ** Insert  : 'a.{new}'({to:#x})\n\
         \x20   ** Replace : 'a.{old}'({from:#x})\n    ** Erase   : 'a.{old}'({from:#x})\n\
         \x20 }} -> success : pattern applied successfully\n"
    );
    let dump =
        "[pattern-application PatternApplicator.cpp:32 2]   %1 = a.pad %0 : i32\n".repeat(dumped);
    let block: String = block.lines().map(|line| format!("[greedy-rewriter:1] {line}\n")).collect();
    block + &dump + "[greedy-rewriter:1] } -> success : at least one pattern matched\n"
}

fn endless(rounds: usize, dumped: impl Fn(usize) -> usize) -> String {
    let round = |at: usize| {
        let (dumped, address) = (dumped(at), 0x1000 + 32 * at);
        rewrite(("Up", address), ("Down", address + 16), dumped)
            + &rewrite(("Down", address + 16), ("Up", address + 32), dumped)
    };
    (0..rounds).map(round).collect()
}

fn cycle(log: impl AsRef<[u8]>) -> Option<Value> {
    summary(&[], log)["alarms"].as_array()?.iter().find(|alarm| alarm["kind"] == "cycle").cloned()
}

fn rules(cycle: &Value) -> Vec<&str> {
    let rewrites = cycle["rewrites"].as_array().unwrap().iter();
    let mut rules: Vec<_> = rewrites.map(|rewrite| rewrite["rule"].as_str().unwrap()).collect();
    rules.sort_unstable();
    rules
}

#[test]
fn the_patterns_that_undo_each_other_are_named() {
    let log = endless(100, |_| 3);
    let found = cycle(&log[..log.len() - 200]).unwrap();
    assert_eq!(rules(&found), ["ToDown", "ToUp"]);
    assert!(found["rounds"].as_u64() >= Some(98), "{found}");
    let text = passtrace(&[], &log).stdout;
    assert!(text.contains("These undo each other: To") && text.contains("+ 'a.Down'"), "{text}");
}

#[test]
fn a_round_may_have_twenty_thousand_lines() {
    let found = cycle(endless(6, |_| 9992)).unwrap();
    assert_eq!(rules(&found), ["ToDown", "ToUp"]);
}

#[test]
fn a_round_may_grow() {
    assert_eq!(rules(&cycle(endless(60, |round| round)).unwrap()), ["ToDown", "ToUp"]);
}

#[test]
fn one_pattern_on_many_operations_is_no_cycle() {
    let log: String =
        (0..300).map(|at| rewrite(("Up", 32 * at), ("Down", 32 * at + 16), 3)).collect();
    assert_eq!(cycle(log), None);
}

#[test]
fn folds_with_no_name_go_by_their_shapes() {
    let found = cycle(sample("cycle.log.xz")).unwrap();
    let shapes: Vec<_> =
        found["rewrites"].as_array().unwrap().iter().map(|it| &it["shape"]).collect();
    assert_eq!(shapes, ["select → select", "and → and"]);
}

#[test]
fn the_unrollers_simulation_is_no_cycle() {
    let iteration = |at| {
        format!(
            " Analyzing iteration {at}\n\
             Adding cost of instruction (iteration {at}):   store i32 %sum, ptr %out, align 4\n\
             Adding cost of instruction (iteration {at}):   %sum = add i32 %a, %b\n"
        )
    };
    assert_eq!(cycle((0..500).map(iteration).collect::<String>()), None);
}

#[test]
fn an_erasure_is_no_culprit() {
    let flip = |from: &str, to: &str| {
        format!(
            "IC: Visiting:   %odd = icmp {from} i8 %0, 1\nADD DEFERRED:   %1 = and i8 %bits, 1\n\
             IC: Old =   %odd = icmp {from} i8 %0, 1\n    New =   <badref> = icmp {to} i8 %1, 1\n\
             IC: ERASE   %2 = icmp {from} i8 %0, 1\nIC: ERASE   %0 = and i8 %bits, 1\n"
        )
    };
    let found = cycle((flip("eq", "ne") + &flip("ne", "eq")).repeat(100)).unwrap();
    let shapes: Vec<_> =
        found["rewrites"].as_array().unwrap().iter().map(|it| &it["shape"]).collect();
    assert_eq!(shapes, ["icmp → icmp", "icmp → icmp"]);
}
