//! Text that no debug macro printed.

use super::*;

/// A letter for each line: `p` for a certain pass, `n` for certainly none, and `?` for the rest.
fn kinds(log: &str) -> String {
    let kind = |line: &Line<'_>| match (line.certain, line.pass()) {
        (true, Some(_)) => "p",
        (true, None) => "n",
        (false, _) => "?",
    };
    each_line(log, |line| kind(line).to_owned()).concat()
}

const COMBINING: &str = "Combining: t9: i32 = add t2, t4\n";

#[test]
fn a_chance_match_does_not_become_certain_by_repeating() {
    let foreign: String = (1..=4).map(|n| format!("Loading level {n} of 9\n")).collect();
    assert_eq!(kinds(&format!("{COMBINING}{COMBINING}{foreign}")), "pp????");
}

#[test]
fn an_errors_later_lines_may_say_anything() {
    let explanation = "the table of contents has no entry for this chapter\n".repeat(20);
    for error in ["LLVM ERROR: no such chapter", "tool: error: no such chapter"] {
        let log = format!("{COMBINING}{error}\n{explanation}");
        assert_eq!(kinds(&log), format!("p{}", "n".repeat(21)), "{error}");
    }
}

#[test]
fn a_verifiers_complaints_are_part_of_its_error() {
    let complaint =
        "Both operands to a binary operator are not of the same type!\n  %r = add i32 %a, i64 %b\n";
    let log = format!(
        "SROA function: f\n{complaint}LLVM ERROR: Broken module found, compilation aborted!\n"
    );
    assert_eq!(kinds(&log), "pnnn");
    let complaint =
        "PHI node entries do not match predecessors!\n  %p = phi i32 [ 0, %x ]\nlabel %x\n";
    let log = format!("SROA function: f\n{complaint}opt: a.ll: error: input module is broken!\n");
    assert_eq!(kinds(&log), "pnnnn");
}

#[test]
fn remarks_are_of_no_pass_as_text_and_as_yaml() {
    let text = "a.c:3:5: remark: hoisting load [-Rpass=licm]\n    3 |   s += *p;\n      |     ^\n";
    let yaml = "--- !Missed\nPass:            gvn\nName:            LoadClobbered\nFunction:        f\n\
                Args:\n  - String:          'load of type '\n";
    // The quoted line of source has no words to go by.
    assert_eq!(kinds(&format!("{text}{yaml}")), "n?nnnnnnn");
}

#[test]
fn a_long_mlir_dump_is_of_no_pass() {
    let body = "    %sum = arith.addf %a, %b : tensor<8xf32> loc(#loc3)\n".repeat(200);
    let log = format!(
        "// -----// IR Dump Before CSE (cse) //----- //\n#loc = loc(unknown)\nmodule {{\n{body}}}\n"
    );
    assert_eq!(kinds(&log), "n".repeat(204));
}
