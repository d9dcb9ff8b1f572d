//! `follow`.

use crate::support::{passtrace, sample};
use serde_json::Value;

const SHARES: &str = "x86-shares.log.xz";

fn text(name: &str) -> String {
    String::from_utf8(sample(name)).unwrap()
}

fn follow(args: &[&str], log: impl AsRef<[u8]>) -> Value {
    passtrace(&[&["follow", "--format", "json"], args].concat(), log).json()
}

/// The steps of the only lineage, each of which is on its line of the log.
#[track_caller]
fn steps(args: &[&str], log: &str) -> Vec<Value> {
    let followed = follow(args, log);
    let [lineage] = &followed["lineages"].as_array().unwrap()[..] else { panic!("{followed:#}") };
    let steps = lineage["steps"].as_array().unwrap().clone();
    let lines: Vec<_> = log.lines().collect();
    for step in steps.iter().filter(|step| step["notation"] != "mlir") {
        let result = step["text"].as_str().unwrap().split(" = ").last().unwrap();
        let opcode = result.split([' ', '<']).next().unwrap();
        assert!(lines[step["line"].as_u64().unwrap() as usize - 1].contains(opcode), "{step}");
    }
    steps
}

fn has(step: &Value, text: &str) -> bool {
    step["text"].as_str().unwrap().contains(text)
}

fn line_of(log: &str, text: &str) -> String {
    (log.lines().position(|line| line.contains(text)).unwrap() + 1).to_string()
}

#[test]
fn a_division_leads_to_its_machine_instructions() {
    let log = text(SHARES);
    let steps = steps(&["--at", "shares.c:6"], &log);
    assert!(has(&steps[0], "%div = udiv") && has(&steps[1], "t6: i32 = udiv"));
    assert_eq!(steps[1]["evidence"], "ir_order");
    let allocated = steps.iter().filter(|step| step["register"].is_string());
    let opcode = |step: &Value| {
        step["text"]
            .as_str()
            .unwrap()
            .split(" = ")
            .nth(1)
            .unwrap()
            .split(' ')
            .next()
            .unwrap()
            .to_owned()
    };
    let opcodes: Vec<_> = allocated.map(opcode).collect();
    assert_eq!(
        opcodes,
        ["MOV32rr", "IMUL64rri32", "SHR64ri", "SUB32rr", "SHR32ri", "ADD32rr", "SHR32ri"]
    );
    // No log states which instruction a node became.
    let lowered = steps.iter().filter(|step| step["relation"] == "lowered");
    assert!(lowered.clone().count() > 7 && lowered.clone().all(|step| step["inferred"] == true));
    assert!(steps.iter().all(|step| !has(step, "LEA")));
}

#[test]
fn a_spill_leads_back_to_its_source_line() {
    let log = text(SHARES);
    let by_line =
        steps(&["--back", "--line", &line_of(&log, "Inline spilling GR64_NOSP:%17")], &log);
    assert_eq!(
        by_line,
        steps(&["--back", "%17", "--function", "settle", "--grep", "Inline spilling"], &log)
    );
    let placed = by_line.iter().find(|step| step["position"].is_string()).unwrap();
    assert_eq!(placed["position"], "shares.c:17:17");
    assert!(by_line.iter().any(|step| has(step, "load i64, ptr %arrayidx6")));
}

#[test]
fn an_ambiguous_name_lists_its_candidates() {
    let outcome = passtrace(&["follow", "t6", "--format", "json"], sample(SHARES)).expect_status(1);
    assert!(outcome.stderr.contains("values are named t6"), "{}", outcome.stderr);
    let candidates = outcome.json()["candidates"].as_array().unwrap().clone();
    let functions: Vec<_> =
        candidates.iter().map(|it| it["ir_function"].as_str().unwrap()).collect();
    assert_eq!(functions, ["weekly", "settle"]);
    let chosen = steps(&["--line", &candidates[0]["line"].to_string()], &text(SHARES));
    assert!(has(&chosen[0], "udiv") && chosen.iter().any(|step| has(step, "SHR64ri")));
}

#[test]
fn instcombine_hands_a_name_on() {
    let log = text(SHARES);
    let steps = steps(&["--line", &line_of(&log, "IC: Old")], &log);
    assert_eq!(steps[1]["shape"], "mul → shl");
    assert!(has(&steps[1], "%mul = shl"));
}

#[test]
fn a_missing_link_names_its_flag() {
    let log = sample("x86-spills.log.xz");
    let unplaced = passtrace(&["follow", "--at", "spills.c:9"], &log).expect_status(1);
    assert!(unplaced.stderr.contains("-g"), "{}", unplaced.stderr);
    let line = line_of(&text("x86-spills.log.xz"), "Inline spilling");
    let notes = follow(&["--back", "--line", &line], &log)["notes"].to_string();
    assert!(notes.contains("-dag-dump-verbose") && notes.contains("-g"), "{notes}");
}

#[test]
fn global_isel_leads_from_ir_to_the_selected_instruction() {
    let log = text("aarch64-gisel.log.xz");
    let select =
        log.lines().position(|line| line.starts_with("Select:") && line.contains("G_LOAD"));
    let line = (select.unwrap() + 1).to_string();
    assert!(steps(&["--line", &line], &log).iter().any(|step| has(step, "= LDR")));
    assert!(has(&steps(&["--back", "--line", &line], &log)[0], "G_LOAD"));
}

#[test]
fn a_reused_address_is_another_operation() {
    let round = |old: &str, from: &str, new: &str, to: &str| {
        format!(
            "Processing operation : '{old}'({from}) {{\n  \"{old}\"() : () -> ()\n\
             * Pattern To{new} : '{old} -> ()' {{\n** Insert  : '{new}'({to})\n** Erase   : '{old}'({from})\n\
             }} -> success : pattern applied successfully\n}} -> success : at least one pattern matched\n"
        )
    };
    let log = round("a.x", "0x10", "a.y", "0x20")
        + &round("a.z", "0x30", "a.x", "0x10")
        + &round("a.x", "0x10", "a.w", "0x40");
    assert_eq!(follow(&["0x010"], &log)["candidates"].as_array().unwrap().len(), 2);
    let back = steps(&["--back", "0x40"], &log);
    let addresses: Vec<_> = back.iter().map(|step| step["value"].as_str().unwrap()).collect();
    assert_eq!(addresses, ["0x40", "0x10", "0x30"]);
    assert_eq!(back[1]["rule"], "Toa.w");
    assert_eq!(steps(&["--line", "1"], &log).len(), 2);
}

#[test]
fn without_the_dags_bounds_a_name_is_only_evidence() {
    let log = "Combining: t5: i32 = mul t1, t2\n ... into: t6: i32 = shl t1, t3\n\
               Combining: t6: i32 = shl t1, t3\n ... into: t7: i32 = add t1, t1\n\
               Combining: t7: i64 = sub t1, t2\n ... into: t8: i64 = xor t1, t2\n";
    let inferred: Vec<_> =
        steps(&["t5"], log).iter().map(|step| step["inferred"] == true).collect();
    assert_eq!(inferred, [false, false, true]);
}

#[test]
fn an_erasure_that_is_printed_twice_is_one() {
    let log = "Try combining %11:_(s32) = G_LSHR %0:_, %7:_(s32)\n\
               Changing: %12:_(s32) = G_UMULH %11:_, %8:_\nChanged: %12:_(s32) = G_UMULH %0:_, %8:_\n\
               Erasing: %0:_(s32) = G_LSHR %0:_, %7:_(s32)\nErasing: %0:_(s32) = G_LSHR %0:_, %7:_(s32)\n";
    let steps = steps(&["--line", "1"], log);
    let names: Vec<_> = steps.iter().map(|step| step["value"].as_str().unwrap()).collect();
    assert_eq!(names, ["%11", "%0"]);
}

#[test]
fn a_start_is_required() {
    passtrace(&["follow", "samples/x86-shares.log.xz"], "").expect_error("which value?");
    passtrace(&["follow", "--at", "shares.c"], "").expect_status(2);
}

#[test]
fn every_spill_that_why_lists_can_be_followed_from_its_lines() {
    for log in [text(SHARES), text("x86-spills.log.xz")] {
        let why = passtrace(&["why", "--kind", "spill", "--format", "json"], &log).json();
        let spills = why["decisions"].as_array().unwrap();
        assert!(!spills.is_empty());
        for spill in [&spills[0], &spills[spills.len() - 1]] {
            for line in [&spill["line"], &spill["last_line"]] {
                let steps = steps(&["--back", "--line", &line.to_string()], &log);
                assert_eq!(steps[0]["value"], spill["values"]["register"], "{spill}");
            }
        }
    }
}

#[test]
fn an_instruction_with_its_final_registers_leads_back() {
    let log = text(SHARES);
    // The block has two shifts of one opcode, which differ only in their constant.
    for (shift, constant) in
        [("(tied-def 0), 1,", "Constant:i8<1>"), ("(tied-def 0), 2,", "Constant:i8<2>")]
    {
        let line = line_of(&log, &format!("> renamable $edi = SHR32ri renamable $edi{shift}"));
        let steps = steps(&["--back", "--line", &line], &log);
        assert_eq!(steps[0]["line"].to_string(), line);
        assert!(has(&steps[1], shift), "{}", steps[1]);
        assert!(steps.iter().any(|step| has(step, constant)));
        assert!(has(steps.last().unwrap(), "udiv"));
    }
}

#[test]
fn inline_assembly_with_line_breaks_is_one_node() {
    for assembly in
        ["mov.u32 $0, 0;\n\tld.b32 $0, [$1];", "1:\n\n\tnop // it's the end\n\tjmp 1b\n"]
    {
        let dag = format!(
            "SelectionDAG has 4 nodes:\n  t0: ch,glue = EntryToken\n  \
             t4: ch,glue = inlineasm t0, TargetExternalSymbol:i64'{assembly}', MDNode:ch<null>, k.c:3:1\n  \
             t5: f32 = fadd t4, t4, k.c:4:2\n\n"
        );
        let log = format!(
            "=== k\nInitial selection DAG: %bb.0 'k:'\n{dag}Selected selection DAG: %bb.0 'k:'\n{dag}"
        );
        for (position, node) in [("k.c:3", "t4"), ("k.c:4", "t5")] {
            let steps = steps(&["--at", position], &log);
            assert_eq!((&steps[0]["value"], &steps[0]["end"]), (&node.into(), &Value::Null));
        }
    }
}

#[test]
fn advice_asks_only_for_what_the_log_lacks() {
    let dag = "=== f\nInitial selection DAG: %bb.0 'f:'\nSelectionDAG has 2 nodes:\n  t5: i32 = add t1, t2\n\n";
    let notes = |command: &str, direction: &[&str]| {
        follow(&[&["t5"], direction].concat(), format!("Args: llc {command}\n{dag}"))["notes"]
            .to_string()
    };
    assert!(notes("-debug", &["--back"]).contains("needs -print-isel-input -dag-dump-verbose,"));
    assert!(notes("-debug --print-isel-input", &["--back"]).contains("needs -dag-dump-verbose,"));
    assert!(!notes("-debug -print-isel-input -dag-dump-verbose", &["--back"]).contains("needs"));
    assert!(notes("-debug-only=isel-dump", &[]).contains("needs the passes"));
    assert!(!notes("-debug", &[]).contains("needs the passes"));

    let complaint = |args: &[&str], name| {
        passtrace(&[&["follow"], args].concat(), sample(name)).expect_status(1).stderr
    };
    assert!(complaint(&["%nowhere"], "x86-spills.log.xz").contains("--links"));
    assert!(!complaint(&["%nowhere"], SHARES).contains("--links"));
    assert!(!complaint(&["%nowhere"], "opt-loops.log.xz").contains("--links"));
    assert!(
        complaint(&["--at", "shares.c:1"], SHARES).contains("an earlier pass may have deleted")
    );
    assert!(complaint(&["--at", "x.c:1"], "opt-loops.log.xz").contains("only the back end"));
    let of_mlir = complaint(&["--at", "x.mlir:1"], "mlir-illegal.log.xz");
    assert!(!of_mlir.contains("-g") && !of_mlir.contains("back end"), "{of_mlir}");
}
