//! The rules by which an instruction of one listing is found again in the next.

use super::graph::{Evidence, Graph};
use super::listing::Listing;
use super::machine::Machine;
use crate::analysis::rewrites::Value;

/// For each instruction of `old`: the index of the one of `new` that it became, and the evidence.
fn pairs(
    old: &[&str],
    related: &[(u32, u32)],
    new: &[&str],
) -> Vec<Option<(u64, Option<Evidence>)>> {
    let listing = |texts: &[&str], first_line| {
        let mut listing = Listing::default();
        listing.begin_block("0");
        for (text, line) in texts.iter().zip(first_line..) {
            listing.push(&Value { text: (*text).into(), line, address: None }, None);
        }
        listing
    };
    let (mut graph, mut machine) = (Graph::default(), Machine::default());
    machine.list(&mut graph, listing(old, 1), false);
    related.iter().for_each(|&(a, b)| machine.relate(a, b));
    machine.list(&mut graph, listing(new, 100), true);
    let pair = |id| {
        let link = graph
            .links
            .iter()
            .find(|link| link.from == id && link.how.relation == super::Relation::Allocated);
        assert_eq!(link.is_none(), graph[id].end.is_some());
        link.map(|link| (link.line - 100, link.how.evidence))
    };
    graph.ids().take(old.len()).map(pair).collect()
}

#[test]
fn the_same_register_and_opcode_are_certain_in_any_order() {
    let [a, b] = ["%1:gr32 = ADD32rr %0, %0", "%2:gr32 = SHL32ri %1, 3"];
    assert_eq!(pairs(&[a, b], &[], &[b, a]), [Some((1, None)), Some((0, None))]);
}

#[test]
fn another_register_is_certain_only_through_a_stated_split() {
    let (old, new) = (["%1:gr32 = MOV32rm %0"], ["%7:gr32 = MOV32rm %0"]);
    assert_eq!(pairs(&old, &[(1, 7)], &new), [Some((0, None))]);
    assert_eq!(pairs(&old, &[], &new), [Some((0, Some(Evidence::Operands)))]);
    assert_eq!(pairs(&old, &[], &["%7:gr32 = MOV32rm %2"]), [None]);
}

#[test]
fn twins_are_paired_by_their_order_and_marked_so() {
    let old = ["%1:gr32 = INC32r %1", "%1:gr32 = INC32r %1"];
    let by_order = |at| Some((at, Some(Evidence::Order)));
    assert_eq!(pairs(&old, &[], &old), [by_order(0), by_order(1)]);
    assert_eq!(pairs(&old, &[], &old[..1]), [None, None]);
}

#[test]
fn a_store_is_known_by_its_operands() {
    let [a, b] = ["MOV32mr %0, 1, $noreg, 0, $noreg, %1", "MOV32mr %0, 1, $noreg, 4, $noreg, %2"];
    let by_operands = |at| Some((at, Some(Evidence::Operands)));
    assert_eq!(pairs(&[a, b], &[], &[b, a]), [by_operands(1), by_operands(0)]);
}

#[test]
fn another_opcode_needs_the_same_register_or_position() {
    let old = ["%1:gr32 = ADD32rr %0, %0; x.c:3:5"];
    let (same_register, same_position) =
        (["%1:gr32 = LEA32r %0; x.c:3:5"], ["%9:gr32 = LEA32r %0; x.c:3:5"]);
    assert_eq!(pairs(&old, &[], &same_register), [Some((0, Some(Evidence::Register)))]);
    assert_eq!(pairs(&old, &[], &same_position), [Some((0, Some(Evidence::Position)))]);
    assert_eq!(pairs(&old, &[], &["%9:gr32 = LEA32r %0; x.c:4:5"]), [None]);
}

#[test]
fn a_copy_is_not_taken_for_another_that_writes_its_register() {
    assert_eq!(pairs(&["%1:gr32 = COPY %2"], &[], &["%1:gr32 = COPY %3"]), [None]);
}

#[test]
fn a_comparison_is_the_subtraction_that_read_the_same_registers() {
    let (old, new) = (["%3:gr32 = SUB32rr %1, %2"], ["CMP32rr %1, %2"]);
    assert_eq!(pairs(&old, &[], &new), [Some((0, Some(Evidence::Operands)))]);
    assert_eq!(pairs(&old, &[], &["CMP32rr %1, %4"]), [None]);
}

#[test]
fn a_branch_is_known_by_its_ir_block_whatever_the_numbers() {
    let listing = |blocks: [&str; 2], first_line| {
        let mut listing = Listing::default();
        for (label, line) in blocks.into_iter().zip(first_line..) {
            listing.begin_block(label);
            listing.push(&Value { text: "JMP_1 %bb.9".into(), line, address: None }, None);
        }
        listing
    };
    for [old, new] in [
        [["1.head:", "2.tail:"], ["1.tail:", "2.head (align 16):"]],
        [["1 (%ir-block.4):", "2 (%ir-block.7):"], ["5 (%ir-block.7):", "6 (%ir-block.4):"]],
    ] {
        let (mut graph, mut machine) = (Graph::default(), Machine::default());
        machine.list(&mut graph, listing(old, 1), false);
        machine.list(&mut graph, listing(new, 100), true);
        let mut lines: Vec<_> =
            graph.links.iter().map(|it| (graph[it.from].line, it.line)).collect();
        lines.sort_unstable();
        assert_eq!(lines, [(1, 101), (2, 100)]);
    }
}
