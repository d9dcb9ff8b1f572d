//! `changes`, and what the other commands take from dumps.

use crate::remarks::{COUNTER, Folder};
use crate::support::{Outcome, clang, passtrace, python_with, records, sample, texts};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::process::Command;

const OPT: &str = "samples/opt-dumps.log.xz";
const TRITON: &str = "samples/triton-dumps.log.xz";

#[track_caller]
fn changes(args: &[&str], log: impl AsRef<[u8]>) -> Vec<Value> {
    let outcome = passtrace(&[&["changes", "--format=json"], args].concat(), log).expect_status(0);
    outcome.json()["changes"].as_array().unwrap().clone()
}

fn field<'v>(items: &'v [Value], name: &str) -> Vec<&'v str> {
    items.iter().map(|it| it[name].as_str().unwrap_or("")).collect()
}

/// The lines of an item's hunks that have this sign.
fn lines<'v>(item: &'v Value, sign: &str) -> Vec<&'v Value> {
    let hunks = item["hunks"].as_array().unwrap().iter();
    hunks.flat_map(|it| it["lines"].as_array().unwrap()).filter(|it| it["sign"] == sign).collect()
}

fn has_line(item: &Value, sign: &str, words: &str) -> bool {
    lines(item, sign).iter().any(|it| it["text"].as_str().unwrap().contains(words))
}

/// What clang prints for a program of this project, with these flags of LLVM's.
fn compiled(clang: &str, source: &str, flags: &[&str]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(clang);
    command
        .args(["-O2", "--target=x86_64-linux-gnu", "-S", source, "-o"])
        .arg(folder.path().join("x.s"));
    let output = command.args(flags.iter().flat_map(|it| ["-mllvm", it])).output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn each_row_is_a_dump_that_print_changed_gave() {
    let log = String::from_utf8(sample("opt-dumps.log.xz")).unwrap();
    let (lines, found) = (log.lines().collect::<Vec<_>>(), changes(&[OPT], ""));
    for change in &found {
        let header = lines[change["line"].as_u64().unwrap() as usize - 1];
        let pass = change["running_pass"].as_str().unwrap();
        assert!(header.starts_with(&format!("*** IR Dump After {pass} on ")), "{change}");
        assert!(change.get("hunks").is_none());
    }
    let inlined = found.iter().find(|it| it["running_pass"] == "InlinerPass").unwrap();
    assert_eq!((&inlined["ir_function"], &inlined["removed"]), (&json!("describe"), &json!(20)));
}

#[test]
fn every_way_of_dumping_finds_the_same_runs() {
    let Some(clang) = clang() else { return };
    let runs = |flags: &[&str]| -> BTreeSet<_> {
        let found = changes(&[], compiled(clang, "samples/loops.c", flags));
        // `-print-changed` leaves out the IR passes of the back end.
        let is_shared = |it: &&Value| {
            it["notation"] == "machine" || it["running_pass"].as_str().unwrap().ends_with("Pass")
        };
        let run = |it: &Value| format!("{} {}", it["running_pass"], it["ir_function"]);
        found.iter().filter(is_shared).map(run).collect()
    };
    let changed = runs(&["-print-changed"]);
    assert!(changed.contains(r#""LoopRotatePass" "scale""#) && changed.len() > 60);
    assert_eq!(runs(&["-print-after-all"]), changed);
    // With no dump after LCSSA, its work outside the loop comes to light together with LICM's.
    let before = runs(&["-print-before-all"]);
    let differing: Vec<_> = before.symmetric_difference(&changed).collect();
    assert!(differing.iter().all(|it| *it == r#""LICMPass" "smooth""#), "{differing:?}");
}

#[test]
fn a_dump_before_and_after_one_pass_sets_it_apart() {
    let Some(clang) = clang() else { return };
    let flags = ["-print-before=sroa", "-print-after=sroa", "-filter-print-funcs=scale"];
    let log = compiled(clang, "samples/loops.c", &flags);
    let found = changes(&[], &log);
    assert_eq!(field(&found, "running_pass")[..2], ["SROAPass", ""]);
    assert_eq!(passtrace(&["changes"], log).stderr, "");
    let log = compiled(clang, "samples/loops.c", &flags[1..]);
    assert!(passtrace(&["changes"], log).stderr.contains("few passes have dumps"));
}

#[test]
fn a_rewrite_stands_beside_the_line_that_it_changed() {
    let found = changes(&["--diff", "--pass=instcombine", "--grep=slt i64 2,", OPT], "");
    let [change] = &found[..] else { panic!("{found:?}") };
    let ([removed], [added]) = (&lines(change, "-")[..], &lines(change, "+")[..]) else { panic!() };
    assert_eq!(change["rewrites"][0]["explains"], removed["line"]);
    let word = &added["changed_words"][0];
    let [start, end] = ["start", "end"].map(|it| word[it].as_u64().unwrap() as usize);
    assert_eq!(&added["text"].as_str().unwrap()[start..end], "sgt");
}

#[test]
fn a_change_has_the_decisions_of_its_own_run_alone() {
    let found = changes(&["--diff", "--running-pass=LoopVectorizePass", OPT], "");
    assert_eq!(field(&found, "ir_function"), ["scale"]);
    assert_eq!(field(found[0]["decisions"].as_array().unwrap(), "kind"), ["vectorize"]);
}

#[test]
fn the_stages_of_the_dag_are_compared() {
    let found =
        changes(&["--removed= udiv ", "--function=weekly", "samples/x86-shares.log.xz"], "");
    assert_eq!(field(&found, "running_pass"), ["SelectionDAG combine1"]);
    assert_eq!(found[0]["rewrites"][0]["shape"], "udiv → srl");
}

#[test]
fn the_pass_that_made_or_removed_an_operation_is_named() {
    let found =
        changes(&["--introduced=ttg.convert_layout", "--removed=convert_layout", TRITON], "");
    assert_eq!(
        field(&found, "running_pass"),
        ["TritonGPUCoalesce", "TritonGPURemoveLayoutConversions"]
    );
    assert!(
        has_line(&found[0], "+", "convert_layout") && has_line(&found[1], "-", "convert_layout")
    );
    let never = passtrace(&["changes", "--introduced=tt.load", TRITON], "").expect_status(1);
    assert!(never.stderr.contains("already in the first dump of rms_norm"), "{}", never.stderr);
}

#[test]
fn a_second_compilation_is_not_a_change_to_the_first() {
    for name in ["triton-dumps.log.xz", "opt-dumps.log.xz"] {
        let (once, log) = (changes(&[], sample(name)), sample(name));
        let twice = changes(&[], [&log[..], &log].concat());
        assert_eq!(field(&twice, "running_pass"), field(&once, "running_pass").repeat(2));
    }
}

#[test]
fn a_pasted_or_cut_log_gives_the_same_changes() {
    let log = String::from_utf8(sample("opt-dumps.log.xz")).unwrap();
    let whole = changes(&[], &log);
    let pasted: String = log.lines().map(|it| format!("{}\r\n", it.trim_start())).collect();
    assert_eq!(changes(&[], pasted), whole);
    let cut_at = whole[10]["line"].as_u64().unwrap() as usize + 4;
    assert_eq!(
        changes(&[], log.split_inclusive('\n').take(cut_at).collect::<String>()),
        whole[..10]
    );
}

#[test]
fn an_empty_answer_says_why() {
    let hint = |args: &[&str]| {
        let Outcome { stderr, .. } = passtrace(&[&["changes"], args].concat(), "").expect_status(1);
        stderr
    };
    assert!(hint(&["samples/opt-loops.log.xz"]).contains("-print-changed"));
    assert!(hint(&["--function=scal", OPT]).contains("did you mean scale?"));
    passtrace(&["changes", "--removed=(", OPT], "").expect_error("not a valid regex");
}

#[test]
fn diff_names_the_first_pass_after_which_a_function_differs() {
    let args = ["diff", "--format=json", OPT, "samples/opt-dumps-inlined.log.xz"];
    let report = passtrace(&args, "").expect_status(1).json();
    let [parting] = &report["ir"].as_array().unwrap()[..] else { panic!("{}", report["ir"]) };
    assert_eq!([&parting["ir_function"], &parting["running_pass"]], ["check", "InlinerPass"]);
    assert!(has_line(parting, "-", "@describe") && has_line(parting, "+", "@report"));
}

#[test]
fn follow_names_the_silent_pass_that_removed_a_value() {
    let args = ["follow", "--format=json", "%count.addr", "--function=scale", OPT];
    let followed = passtrace(&args, "").expect_status(0).json();
    let end = &followed["lineages"][0]["steps"][0]["end"];
    assert_eq!([&end["how"], &end["rule"]], ["erased", "SROAPass"]);
}

#[test]
fn follow_carries_an_unnamed_value_through_renumbering() {
    let Some(clang) = clang() else { return };
    let log = compiled(clang, "samples/loops.c", &["-print-changed", "-filter-print-funcs=smooth"]);
    let line = (log.lines().position(|it| it.contains(" = ashr i32 ")).unwrap() + 1).to_string();
    let followed = passtrace(&["follow", "--format=json", "--line", &line], log).json();
    let steps = followed["lineages"][0]["steps"].as_array().unwrap();
    assert!(steps.iter().all(|it| it["text"].as_str().unwrap().contains("ashr")), "{steps:?}");
    assert!(steps.iter().all(|it| it["end"].is_null()), "{steps:?}");
}

#[test]
fn a_block_is_the_whole_dump() {
    let shown = records(&["--block", "--grep=After EarlyCSEPass on smooth \\*", OPT], "");
    let dumps: Vec<_> = texts(&shown).into_iter().filter(|it| !it.is_empty()).collect();
    assert_eq!(dumps.iter().filter(|it| it.starts_with("define ")).count(), 2);
    assert_eq!(dumps.iter().filter(|it| it.starts_with("***")).count(), 2);
    assert_eq!(dumps.last(), Some(&"}"));
}

/// The changes of `run --changes OPTIONS -- COMPILER`, in a folder that has `x.c` and `x.rs`.
#[track_caller]
fn live(options: &[&str], compiler: &[&str]) -> Vec<Value> {
    let folder = Folder::with("x.c", COUNTER);
    folder
        .write("x.rs", "#[unsafe(no_mangle)]\npub fn triple(x: u32) -> u32 {\n    x + x + x\n}\n");
    let args = [&["run", "--changes", "--format=json"], options, &["--"], compiler].concat();
    folder.passtrace(&args).expect_status(0).json()["changes"].as_array().unwrap().clone()
}

#[test]
fn run_asks_an_ordinary_compiler_for_its_dumps() {
    let Some(clang) = clang() else { return };
    let compiler = [clang, "-O2", "-Werror", "-c", "x.c"];
    let (all, of_sum) = (live(&[], &compiler), live(&["--function=sum"], &compiler));
    assert!(field(&all, "ir_function").contains(&"fill"));
    let sum_in_all: Vec<_> = all.iter().filter(|it| it["ir_function"] == "sum").cloned().collect();
    assert_eq!(field(&of_sum, "running_pass"), field(&sum_in_all, "running_pass"));
    assert!(of_sum.last().unwrap()["line"].as_u64() < sum_in_all.last().unwrap()["line"].as_u64());

    let inlined = live(&["--diff", "--pass=inline", "--function=fill"], &compiler);
    assert!(has_line(&inlined[0], "-", "@triple"), "{inlined:?}");
    assert_eq!(inlined[0]["decisions"][0]["verdict"], "inlined");

    let rust = live(&["--function=triple"], &["rustc", "-O", "--crate-type=lib", "x.rs"]);
    assert!(field(&rust, "notation").contains(&"machine"), "{rust:?}");
}

#[test]
fn only_what_changed_at_a_line_of_the_source_is_listed() {
    let Some(clang) = clang() else { return };
    let found = live(&["--diff", "--at=x.c:15"], &[clang, "-O2", "-c", "x.c"]);
    assert!(field(&found, "ir_function").iter().all(|&it| it == "sum"), "{found:?}");
    assert!(field(&found, "running_pass").contains(&"LoopUnrollPass"), "{found:?}");
    for change in &found {
        let edited = [lines(change, "-"), lines(change, "+")].concat();
        let is_there =
            |it: &&Value| it["position"].as_str().is_some_and(|it| it.contains("x.c:15:"));
        assert!(edited.iter().any(is_there), "{change}");
    }
    let unplaced = passtrace(&["changes", "--at=x.c:15", TRITON], "").expect_status(1);
    assert!(unplaced.stderr.contains("no source positions"), "{}", unplaced.stderr);
}

#[test]
fn one_command_names_the_pass_that_made_an_operation_of_a_triton_kernel() {
    let Some(python) = python_with("triton") else { return };
    let kernel = concat!(env!("CARGO_MANIFEST_DIR"), "/samples/rms_norm.py");
    let found = live(&["--introduced=ttg.convert_layout"], &[&python, kernel]);
    assert_eq!(field(&found, "running_pass"), ["TritonGPUCoalesce"]);
}

#[test]
fn the_ir_that_the_command_writes_keeps_every_function() {
    let Some(clang) = clang() else { return };
    let folder = Folder::with("x.c", COUNTER);
    let run = ["run", "--changes", "--function=sum", "--", clang, "-O2", "-S", "-emit-llvm", "x.c"];
    folder.passtrace(&run).expect_status(0);
    assert!(std::fs::read_to_string(folder.path("x.ll")).unwrap().contains("@fill("));
}

#[test]
fn an_analysis_without_a_dump_keeps_its_own_change() {
    let dump = |pass: &str, operand: &str| {
        format!(
            "# *** IR Dump After {pass} ***:\n# Machine code for function f: NoPHIs\n\nbb.0:\n  \
             %0:gr64 = COPY {operand}\n  RET 0\n\n# End machine code for function f.\n\n"
        )
    };
    let before = dump("Two-Address instruction pass (twoaddressinstruction)", "killed $rdi");
    for (operand, pass) in [("$rdi", "Live Interval Analysis"), ("$rsi", "Register Coalescer")] {
        let log = before.clone() + &dump("Register Coalescer (register-coalescer)", operand);
        assert_eq!(field(&changes(&[], log), "running_pass"), [pass]);
    }
    let before = dump("Two-Address instruction pass (twoaddressinstruction)", "killed %1");
    let log = before + &dump("Register Coalescer (register-coalescer)", "$rsi");
    assert_eq!(
        field(&changes(&[], log), "running_pass"),
        ["Live Interval Analysis", "Register Coalescer"]
    );
}

#[test]
fn a_driver_s_own_dumps_do_not_cut_a_pass_short() {
    let log = String::from_utf8(sample("triton-rms-norm.log.xz")).unwrap();
    let lines: Vec<_> = log.lines().collect();
    let dump = |when: &str, operation: &str| {
        format!(
            "// -----// IR Dump {when} Canonicalizer (canonicalize) //----- //\n\
             func.func @f() {{\n  {operation}\n}}\n\n"
        )
    };
    for words in ["IR Dump After Pattern Application", "IR Dump After Successful Folding"] {
        let header = lines.iter().position(|it| it.contains(words)).expect(words);
        let work = lines[header.saturating_sub(200)..=header].join("\n") + "\n\n";
        let fired = passtrace(&["rewrites", "--list", "--format=json"], &work).json();
        let fired = fired["rewrites"].as_array().unwrap().iter().filter(|it| it["fired"] == true);
        let log = dump("Before", "a.b") + &work + &dump("After", "a.c");
        let found = changes(&["--diff"], log);
        assert_eq!(field(&found, "running_pass"), ["Canonicalizer"]);
        let listed = found[0]["rewrites"].as_array().unwrap().len();
        assert!(listed > 0 && listed == fired.count(), "{words}: {found:?}");
    }
}

#[test]
fn what_an_lto_link_may_have_done_is_not_given_to_the_next_pass_alone() {
    let dump = |pass: &str, linkage: &str| {
        format!(
            "; *** IR Dump After {pass} on [module] ***\n; ModuleID = 'x'\n\n\
             define {linkage} void @f() {{\n  ret void\n}}\n"
        )
    };
    for (first, shown) in [("NameAnonGlobalPass", "IPSCCPPass? "), ("GlobalDCEPass", "IPSCCPPass ")]
    {
        let log = dump(first, "hidden") + &dump("IPSCCPPass", "internal");
        let table = passtrace(&["changes"], log).expect_status(0).stdout;
        assert!(table.contains(shown), "{table}");
    }
}
