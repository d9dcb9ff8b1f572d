//! Spills by variable. `samples/variables.c` has the names, and the logs have the allocator's own counts.

use super::{decisions, text};
use crate::support::passtrace;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

const X86: &str = "x86-variables.log.xz";
const AARCH64: &str = "aarch64-variables.log.xz";
const NAMES: &str =
    "cold columns dry east far floor high low near north row rows south warm west wet";

/// The first decision about each stack slot.
fn slots(log: &str) -> Vec<Value> {
    let spills = decisions(&["--kind", "spill"], log).into_iter().rev();
    let by_slot = spills.filter_map(|it| Some((it["values"]["slot"].as_str()?.to_owned(), it)));
    by_slot.collect::<BTreeMap<_, _>>().into_values().collect()
}

fn total(slots: &[Value], name: &str) -> f64 {
    slots.iter().map(|it| it["values"][name].as_str().unwrap().parse::<f64>().unwrap()).sum()
}

#[test]
fn each_variable_is_named_at_its_declaration_and_a_product_is_not() {
    let source = include_str!("../../../samples/variables.c");
    for (sample, more) in [(X86, None), (AARCH64, Some("shift"))] {
        let (named, unnamed): (Vec<_>, Vec<_>) =
            slots(&text(sample)).into_iter().partition(|it| it["variable"].is_string());
        let names: BTreeSet<_> = named.iter().map(|it| it["variable"].as_str().unwrap()).collect();
        assert_eq!(names, NAMES.split(' ').chain(more).collect(), "{sample}");
        for spill in &named {
            let line = spill["position"].as_str().unwrap().strip_prefix("variables.c:").unwrap();
            let line = source.lines().nth(line.parse::<usize>().unwrap() - 1).unwrap();
            let name = spill["variable"].as_str().unwrap();
            assert!(line.contains("long ") && line.contains(&format!(" {name}")), "{spill}");
        }
        let [product] = &unnamed[..] else { panic!("{unnamed:#?}") };
        assert_eq!(product["position"], "variables.c:17");
    }
}

#[test]
fn reloads_and_their_cost_are_those_of_the_allocators_remark() {
    let figure =
        regex::Regex::new(r"(\S+) (?:(?:folded )?(reloads)|total \D*(?:spills|reloads) cost)");
    let figure = figure.unwrap();
    for log in [X86, AARCH64].map(text) {
        let remark = log.lines().find(|line| line.ends_with("generated in function")).unwrap();
        let stated = |is_count: bool| -> f64 {
            let figures = figure.captures_iter(remark).filter(|it| it.get(2).is_some() == is_count);
            figures.filter_map(|it| it[1].parse::<f64>().ok()).sum()
        };
        let slots = slots(&log);
        assert_eq!(total(&slots, "reloads"), stated(true), "{remark}");
        assert!((total(&slots, "cost") / stated(false) - 1.0).abs() < 0.05, "{remark}");
    }
}

#[test]
fn the_table_has_a_row_for_each_slot_and_the_inner_loop_first() {
    let table = passtrace(&["why", "--kind", "spill"], text(X86)).expect_status(0).stdout;
    let rows: Vec<_> = table.lines().filter(|row| row.contains(" spilled ")).collect();
    assert_eq!(rows.len(), 17, "{table}");
    let depth =
        |row: &&str| ["line 12", "line 11", "no loop"].iter().position(|it| row.contains(it));
    assert!(rows.iter().map(depth).is_sorted(), "{table}");
    assert_eq!((depth(&rows[0]), depth(&rows[16])), (Some(0), Some(2)));
    assert!(rows[16].trim_start().starts_with("floor "), "{table}");
}

#[test]
fn a_log_that_is_cut_among_the_blocks_counts_no_reloads() {
    let log = text(X86);
    let map = log.find("********** REGISTER MAP").unwrap();
    let cut = map + log[map..].find("\tbb.2").unwrap();
    let slots = slots(&log[..cut]);
    assert_eq!(slots.len(), 17);
    assert!(slots.iter().all(|it| it["values"]["reloads"].is_null()));
}
