//! How long a marker holds, and whose function a line has without one.

use super::*;

/// Each line's running pass and IR function, as `pass@function`.
fn running(log: &str) -> Vec<String> {
    each_line(log, |line| {
        let [pass, function] =
            [line.running_pass, line.ir_function].map(|it| it.map_or("", |it| it));
        format!("{pass}@{function}")
    })
}

fn legacy(event: &str, pass: &str, unit: &str) -> String {
    format!("[2026-01-05 10:00:00.1] 0x55d0   {event} '{pass}' on {unit}...\n")
}

fn manager(line: u32, text: &str) -> String {
    format!("[pass-manager Pass.cpp:{line} 1] {text}\n")
}

fn mlir_pass(name: &str, operation: &str) -> String {
    manager(
        549,
        &format!("Running pass '{name}' on operation '{operation} {{...}}' at loc(unknown)"),
    )
}

fn pipeline(passes: u32) -> String {
    let text = format!(
        "on operation 'module {{...}}' with {passes} passes, verifyPasses=1 pipeline: any()"
    );
    manager(670, &format!("Running pipeline {text}"))
}

const PREPARED: &str = "[pass-manager Pass.cpp:248 3] Merging adjacent adaptors in pass list\n";
const GREEDY: &str = "[greedy-rewriter:1] Processing operation : 'arith.addi'(0x55d0) {\n";
const OWN: &str = "[tile-loops Tile.cpp:80 1] tiling by 4\n";

#[test]
fn a_marker_holds_until_its_pass_is_freed() {
    for unit in ["Function 'last'", "Module 'first'"] {
        let log = legacy("Executing Pass", "Free MachineFunction", "Function 'last'")
            + &legacy("Freeing Pass", "Free MachineFunction", unit)
            + "Merging: exit into body\nSROA function: next\n";
        assert_eq!(running(&log)[2..], ["@next", "@next"], "{unit}");
    }
}

#[test]
fn a_message_about_another_function_ends_a_marker_unless_callees_are_weighed() {
    let named = "---- Branch Probability Info : leaf ----\n";
    let log = format!("Running pass: AnnotationRemarksPass on root (9 instructions)\n{named}");
    assert_eq!(running(&log)[1], "@leaf");
    let log = format!("Running pass: InlinerPass on (root) (1 node)\n{named}");
    assert_eq!(running(&log)[1], "InlinerPass@root");
}

#[test]
fn what_the_inliner_learns_of_a_callee_stays_with_the_caller() {
    let log = "Inlining calls in: root\n    Function size: 12\n---- Branch Probability Info : leaf ----\n";
    assert_eq!(running(log), ["@root"; 3]);
}

#[test]
fn sccp_is_a_module_pass_unless_it_names_its_function() {
    let solving = "Marking Block Executable: entry\nmarkOverdefined: i32 %n\n";
    assert_eq!(running(&format!("SROA function: last\n{solving}"))[1..], ["@", "@"]);
    assert_eq!(running(&format!("SCCP on function 'own'\n{solving}")), ["@own"; 3]);
}

#[test]
fn the_legacy_inliner_names_a_function_only_if_it_is_alone_in_its_scc() {
    let visiting = |names| running(&format!("Inliner visiting SCC: {names}: 2 call sites.\n"));
    assert_eq!(["walk", "even odd", "INDIRECTNODE"].map(visiting), [["@walk"], ["@"], ["@"]]);
}

#[test]
fn an_option_that_is_set_later_opens_no_run() {
    let log = "Args:  -debug \nArgs:  -force-vector-width=2 \nArgs:  -debug-pass=Executions \nArgs: opt --debug a.ll\n";
    assert_eq!(each_line(log, |line| line.run.to_string()), ["0", "0", "0", "1"]);
}

#[test]
fn the_outer_pass_runs_again_after_a_dynamic_pipeline() {
    let start = mlir_pass("Tile", "func.func @f()") + PREPARED + &pipeline(2);
    let inner = mlir_pass("Hoist", "module") + OWN + &mlir_pass("CanonicalizerPass", "module");
    let log = format!("{start}{inner}{GREEDY}{OWN}{GREEDY}");
    assert_eq!(
        running(&log)[3..],
        ["Hoist@", "Hoist@", "CanonicalizerPass@", "CanonicalizerPass@", "Tile@f", "Tile@f"]
    );
}

#[test]
fn the_outer_pass_runs_again_after_a_pass_manager_of_its_own() {
    let starting =
        manager(1036, "Starting PassManager run on operation 'module {...}' with 1 passes");
    let starting = starting + PREPARED + &pipeline(1);
    let completed = manager(1113, "PassManager run completed with result: success");
    let [outer, inner] = ["Tile", "Hoist"].map(|pass| mlir_pass(pass, "module"));
    let log = format!("{starting}{outer}{starting}{inner}{OWN}{completed}{OWN}{completed}{OWN}");
    assert_eq!(running(&log)[8..], ["Hoist@", "Tile@", "Tile@", "@", "@"]);
}

#[test]
fn the_dump_of_a_failed_pass_names_it() {
    let log = format!(
        "// -----// IR Dump After Tile Failed: tile{{size=4}} //----- //\nmodule {{\n}}\n{GREEDY}"
    );
    assert_eq!(running(&log), ["Tile@", "Tile@", "Tile@", "@"]);
}

#[test]
fn numbered_passes_are_markers() {
    let log = " Running pass 7 SROAPass on first\nSROA function: first\n \
               Running pass 8 LICMPass on loop %<unnamed loop> in function second\n\
               LICM hoisting to entry:   %a = add i32 %x, 1\n \
               Running pass 9 GlobalDCEPass on [module]\n";
    let expected = [
        "SROAPass@first",
        "SROAPass@first",
        "LICMPass@second",
        "LICMPass@second",
        "GlobalDCEPass@",
    ];
    assert_eq!(running(log), expected);
}

#[test]
fn the_dump_of_a_loop_is_of_its_function() {
    let log = "; *** IR Dump After LICMPass on loop %for.cond in function fill ***\n; Preheader:\n";
    assert_eq!(running(log), ["@fill", "@fill"]);
}
