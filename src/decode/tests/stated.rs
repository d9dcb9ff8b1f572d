//! Lines that state their pass, and their neighbours.

use super::*;

#[test]
fn a_line_that_states_its_pass_is_believed_with_no_catalog() {
    let log = "[weave Loom.cpp:40 1] Warp is %1\n[Loom.cpp:7 2] no type\n[shuttle:1] \n[shuttle:1] a logger\n\
               [my-pass]: Module after:\nmodule {\n  func.return\n}\n\tremat: 32r\n";
    assert_snapshot!(check(SPILLER, log), @r#"
    weave:40 | [weave Loom.cpp:40 1] Warp is %1
    Loom.cpp:7 | [Loom.cpp:7 2] no type
    shuttle | [shuttle:1]
    shuttle | [shuttle:1] a logger
    my-pass | [my-pass]: Module after:
    my-pass | module {
    my-pass |   func.return
    my-pass | }
    spill:3 |   remat: 32r
    "#);
}

#[test]
fn a_pasted_line_still_states_its_pass() {
    let log = "[mine Mine.cpp:7 1] one\n[yours:1] two\n[theirs]: three\n";
    let pasted = check(SPILLER, &log.replace(' ', "\u{a0}"));
    assert_eq!(pasted.replace('\u{a0}', " "), check(SPILLER, log));
    assert!(pasted.starts_with("mine:7 |"), "{pasted}");
}

#[test]
fn a_bracketed_word_states_nothing() {
    assert!(
        check(SPILLER, "[Attributor] a word\n[12]: 4\n")
            .lines()
            .all(|line| line.starts_with("-? "))
    );
}

#[test]
fn a_stated_line_number_wins_and_the_catalog_gives_the_rest() {
    let cpp = r#"#define DEBUG_TYPE "weave"
        void warp() { LDBG() << "Threading the warp of " << Op; }"#;
    let model = model_with("lib/Loom.cpp", cpp, false);
    let log = "[weave Loom.cpp:9 1] Threading the warp of module {\n[weave Loom.cpp:9 1] }\n";
    let mut lines = Vec::new();
    let mut sink = |line: &Line<'_>| {
        let origin = model.origin(line.origin().unwrap());
        let message = model.message(line.message().unwrap());
        lines.push(format!("{origin:?} {message} {} {}", line.begins_message, line.body().len()));
        Ok(())
    };
    let mut decoder = Decoder::new(&model, None);
    decoder.feed(log.as_bytes(), &mut sink).unwrap();
    decoder.finish(&mut sink).unwrap();
    assert_snapshot!(lines.join("\n"), @r#"
    Origin { file: "lib/Loom.cpp", line: Some(9), function: Some("warp") } Threading the warp of {} true 30
    Origin { file: "lib/Loom.cpp", line: Some(9), function: Some("warp") } Threading the warp of {} false 1
    "#);
}

#[test]
fn the_verifiers_complaint_is_the_printers() {
    let log = "[fold Builders.cpp:9 1] After folding:\n'a.b' op expects a non-empty block\n\
               [mlir-asm-printer AsmPrinter.cpp:2 1] a.f' failed to verify and will be printed in generic form\n";
    let decoded = check(SPILLER, log);
    assert_eq!(
        decoded.lines().nth(1),
        Some("mlir-asm-printer? | 'a.b' op expects a non-empty block")
    );
}

#[test]
fn a_dump_with_no_prefix_is_the_next_site_after_the_stated_one() {
    let cpp = r#"void Matrix::dump() { dbgs() << "Domain: " << Rows << ", Range: " << Columns << "\n"; }
        #define DEBUG_TYPE "depend"
        void check() { LLVM_DEBUG(dbgs() << "Checking for dependence\n");
                       LLVM_DEBUG(Matrix::dump()); }
        #undef DEBUG_TYPE
        #define DEBUG_TYPE "eliminate"
        void eliminate() { LDBG() << "Eliminating from the input:";
                           LLVM_DEBUG(Matrix::dump()); }"#;
    let log = "Checking for dependence\n[eliminate Mine.cpp:7 1] Eliminating from the input:\nDomain: 0, Range: 1\n";
    let decoded = check(cpp, log).replace('?', "");
    assert_eq!(decoded.lines().last(), Some("eliminate:8 | Domain: 0, Range: 1"));
}

#[test]
fn an_interrupted_message_resumes_with_no_prefix() {
    let log = "[fold Builders.cpp:9 1] Trying to fold: 'a.b' op is broken\n\
               [mlir-asm-printer AsmPrinter.cpp:2 1] a.f' failed to verify and will be printed in generic form\n\
               %0 = \"a.b\"() : () -> i32\n[fold Builders.cpp:9 1] Trying to fold: %1\nbefore the next thing\nmodule {\n";
    assert_snapshot!(check(SPILLER, log), @r#"
    fold:9 | [fold Builders.cpp:9 1] Trying to fold: 'a.b' op is broken
    mlir-asm-printer:2 | [mlir-asm-printer AsmPrinter.cpp:2 1] a.f' failed to verify and will be printed in generic form
    fold:9 | %0 = "a.b"() : () -> i32
    fold:9 | [fold Builders.cpp:9 1] Trying to fold: %1
    -? | before the next thing
    -? | module {
    "#);
}

#[test]
fn one_prefix_on_the_lines_of_several_passes_is_removed() {
    let model = Model::new(CatalogChoice { release: Some(21), ..Default::default() }).unwrap();
    let spills = "[rank0]: Inline spilling GR64:%9 [80r,304r:0)\n[rank0]: From original %9\n";
    assert_eq!(decode(&model, spills).matches("rank0 |").count(), 2);
    let both = decode(&model, &format!("[rank0]: INSTCOMBINE ITERATION #1 on f\n{spills}"));
    assert!(both.contains("regalloc") && !both.contains("rank0"), "{both}");
}

#[test]
fn mlirs_marker_gives_the_running_pass_and_the_function() {
    let log = "[pass-manager Pass.cpp:549 1] Running pass 'CSEPass' on operation 'func.func private @\"a b\"(%x: i32) {...}' at loc(unknown)\n\
               [cse CSE.cpp:1 1] one\n\
               [pass-manager Pass.cpp:549 1] Running pass 'Inliner' on operation 'module @m {...}' at loc(unknown)\n\
               [pass-manager Pass.cpp:1113 2] PassManager run completed with result: success\n";
    let model = Model::new(CatalogChoice::default()).unwrap();
    let mut lines = Vec::new();
    let mut sink = |line: &Line<'_>| {
        lines.push(format!(
            "{} {:?} {:?}",
            model.pass_name(line.pass().unwrap()),
            line.running_pass,
            line.ir_function
        ));
        Ok(())
    };
    let mut decoder = Decoder::new(&model, None);
    decoder.feed(log.as_bytes(), &mut sink).unwrap();
    decoder.finish(&mut sink).unwrap();
    assert_snapshot!(lines.join("\n"), @r#"
    pass-manager Some("CSEPass") Some("a b")
    cse Some("CSEPass") Some("a b")
    pass-manager Some("Inliner") None
    pass-manager None None
    "#);
}
