use super::{Decoder, Line};
use crate::extract::{Source, extract};
use crate::model::{CatalogChoice, Model};
use insta::assert_snapshot;
use std::fmt::Write;

/// Each line of `log` after its pass, the line of its site, and its IR function.
fn decode(model: &Model, log: &str) -> String {
    let mut out = String::new();
    let mut sink = |line: &Line<'_>| {
        let pass = line.pass().map_or("-", |pass| model.pass_name(pass));
        let site = line.origin().and_then(|origin| model.origin(origin).line);
        let site = site.map_or(String::new(), |line| format!(":{line}"));
        let function = line.ir_function.map_or(String::new(), |name| format!(" @{name}"));
        let doubt = if line.certain { "" } else { "?" };
        let row = format!("{pass}{doubt}{site}{function} | {}", String::from_utf8_lossy(line.text));
        writeln!(out, "{}", row.replace('\t', "  ").trim_end()).unwrap();
        Ok(())
    };
    let mut decoder = Decoder::new(model, None);
    decoder.feed(log.as_bytes(), &mut sink).unwrap();
    decoder.finish(&mut sink).unwrap();
    out
}

/// Decodes `log` with the catalog of `cpp` alone.
fn check(cpp: &str, log: &str) -> String {
    let catalog = extract(&[Source::in_memory("Mine.cpp", cpp)], &[], &|| {}).0.catalog;
    let choice = CatalogChoice { catalogs: vec![catalog], no_builtin: true, release: None };
    decode(&Model::new(choice).unwrap(), log)
}

const SPILLER: &str = r#"#define DEBUG_TYPE "spill"
    void run(MachineFunction &MF) { LLVM_DEBUG(dbgs() << "\nSpilling in " << MF.getName() << '\n'); }
    void remat() { LLVM_DEBUG(dbgs() << "\tremat: " << Idx << '\n');
                   LLVM_DEBUG(dbgs() << "\tinterval: " << Size << '\n'); }
    void around() { LLVM_DEBUG(dbgs() << "\trewrite: " << Idx << '\n');
                    LLVM_DEBUG(dbgs() << "\tinterval: " << Size << '\n'); }
    void after() { LLVM_DEBUG(dbgs() << "After spilling:\n"; Blocks.dump()); }
    void table() { LLVM_DEBUG(dbgs() << Idx << ": Table is done"); LLVM_DEBUG(dbgs() << "Into: " << Idx << '\n'); }"#;

#[test]
fn neighbours_decide_between_sites_that_print_the_same() {
    let log = "\trewrite: 16r\n\tinterval: %4\n\tremat: 32r\n\tinterval: %5\n";
    assert_snapshot!(check(SPILLER, log), @r#"
    spill:5 |   rewrite: 16r
    spill:6 |   interval: %4
    spill:3 |   remat: 32r
    spill:4 |   interval: %5
    "#);
}

#[test]
fn a_dump_belongs_to_the_site_that_began_it() {
    let log = "After spilling:\nbb.0.entry:\n  %1:gr32 = COPY $edi\n\nbb.1.exit:\n\tremat: 32r\n";
    assert_snapshot!(check(SPILLER, log), @r#"
    spill:7 | After spilling:
    spill:7 | bb.0.entry:
    spill:7 |   %1:gr32 = COPY $edi
    spill:7 |
    spill:7 | bb.1.exit:
    spill:3 |   remat: 32r
    "#);
}

#[test]
fn the_same_dump_after_print_after_all_is_of_no_pass() {
    let log = "\tremat: 32r\n# *** IR Dump After Greedy (greedy) ***:\nbb.0.entry:\n  %1:gr32 = COPY $edi\n\tremat: 48r\n";
    assert_snapshot!(check(SPILLER, log), @r#"
    spill:3 |   remat: 32r
    - | # *** IR Dump After Greedy (greedy) ***:
    - | bb.0.entry:
    - |   %1:gr32 = COPY $edi
    spill:3 |   remat: 48r
    "#);
}

#[test]
fn a_glued_line_belongs_to_its_first_site() {
    assert_snapshot!(check(SPILLER, "\tremat: 32r\n12: Table is doneInto: 7\n"), @r#"
    spill:3 |   remat: 32r
    spill:8 | 12: Table is doneInto: 7
    "#);
}

#[test]
fn a_function_holds_from_its_leading_blank_line_until_the_next_run() {
    let log = "\nSpilling in main\n\tremat: 32r\n\nSpilling in helper\n\tremat: 16r\nArgs: llc -debug b.ll\n\tremat: 64r\n";
    assert_snapshot!(check(SPILLER, log), @r#"
    spill:2 @main |
    spill:2 @main | Spilling in main
    spill:3 @main |   remat: 32r
    spill:2 @helper |
    spill:2 @helper | Spilling in helper
    spill:3 @helper |   remat: 16r
    -? | Args: llc -debug b.ll
    spill:3 |   remat: 64r
    "#);
}

#[test]
fn a_marker_gives_the_function_whatever_a_message_says() {
    let log =
        "Running pass: SpillPass on main (12 instructions)\n\nSpilling in helper\n\tremat: 32r\n";
    assert_snapshot!(check(SPILLER, log), @r#"
    - @main | Running pass: SpillPass on main (12 instructions)
    spill:2 @main |
    spill:2 @main | Spilling in helper
    spill:3 @main |   remat: 32r
    "#);
}

#[test]
fn a_prefix_of_any_spelling_is_removed() {
    let log = "[job 7] Spilling in main\n[job 7] \trewrite: 16r\n[job 7] \tinterval: %4\n[job 12] \tremat: 32r\n[job 12] \tinterval: %5\n";
    assert_snapshot!(check(SPILLER, log), @r#"
    spill:2 @main | Spilling in main
    spill:5 @main |   rewrite: 16r
    spill:6 @main |   interval: %4
    spill:3 @main |   remat: 32r
    spill:4 @main |   interval: %5
    "#);
}

#[test]
fn a_messages_own_opening_is_no_prefix_though_a_helper_knows_the_rest() {
    let cpp = r#"#define DEBUG_TYPE "match"
        void Mode::dump() { dbgs() << "AddressModeWithManyWords " << this << '\n'; }
        void Mode::match() { LLVM_DEBUG({ dbgs() << "Match: "; dump(); }); }"#;
    assert_snapshot!(check(cpp, "Match: AddressModeWithManyWords 0x7ffe\n"), @"match:3 | Match: AddressModeWithManyWords 0x7ffe");
}

#[test]
fn what_most_lines_of_a_dump_begin_with_is_no_prefix() {
    let cpp = r#"#define DEBUG_TYPE "calls"
        void run() { LLVM_DEBUG(dbgs() << "Function after the change:\n" << F); }
        void type() { LLVM_DEBUG(dbgs() << "void @" << Name << '\n'); }"#;
    let dump = format!("Function after the change:\n{}", "  tail call void @f()\n".repeat(9));
    assert_eq!(check(cpp, &dump.repeat(2)).matches("tail call").count(), 18);
}

#[test]
fn diagnostics_and_crashes_are_of_no_pass() {
    let log = "\tremat: 32r\nx.c:3:5: warning: unused variable\n\tremat: 48r\nLLVM ERROR: out of registers\nStack dump:\n";
    assert_snapshot!(check(SPILLER, log), @r#"
    spill:3 |   remat: 32r
    - | x.c:3:5: warning: unused variable
    spill:3 |   remat: 48r
    - | LLVM ERROR: out of registers
    - | Stack dump:
    "#);
}

#[test]
fn strange_text_is_uncertain_after_a_dump_and_after_a_message_of_holes() {
    let cpp = r#"#define DEBUG_TYPE "tree"
        void all() { LLVM_DEBUG(dbgs() << "The whole function:\n"; F.dump()); }
        void each() { LLVM_DEBUG({ dbgs() << "Discovered nodes:\n";
                                   for (auto N : Nodes) dbgs() << I << ": " << N << '\n'; }); }"#;
    for opening in ["The whole function:", "Discovered nodes:"] {
        let decoded =
            check(cpp, &format!("{opening}\n{}", "ZORK frobnicates a widget\n".repeat(5)));
        let doubts: Vec<bool> = decoded.lines().map(|line| line.contains('?')).collect();
        assert_eq!(doubts, [false, true, true, true, true, true], "{decoded}");
    }
}

#[test]
fn a_message_that_only_a_listing_knows_needs_no_flag() {
    let model = Model::new(CatalogChoice::default()).unwrap();
    assert_snapshot!(decode(&model, "Tracing value %vreg5:0@16r\nNot a sibling copy.\n"), @r#"
    regalloc:297 | Tracing value %vreg5:0@16r
    regalloc:405 | Not a sibling copy.
    "#);
}

#[test]
fn a_site_is_not_chosen_for_what_it_said_in_another_release() {
    let log = "FnSpecialization: Found interesting parameter a\n\
               FnSpecialization: Found interesting parameter b\n\
               FnSpecialization: Found interesting argument a : plus\n";
    let model = Model::new(CatalogChoice { release: Some(21), ..Default::default() }).unwrap();
    let decoded = decode(&model, log);
    assert!(decoded.lines().last().unwrap().contains(":913 "), "{decoded}");
}

#[test]
fn a_long_loop_does_not_drift_to_its_twin() {
    let round =
        "\t\tNow at <MCInst 3>\n\t\t\tReached by: <MCInst 4>\n\t\t\tReached by: <MCInst 5>\n";
    let model = Model::new(CatalogChoice { release: Some(21), ..Default::default() }).unwrap();
    for (work, site) in [("unused stores", "fop:174 "), ("unnecessary loads", "fop:71 ")] {
        let log = format!("Performing {work} removal\n\tNow at BB a\n{}", round.repeat(200));
        assert_eq!(decode(&model, &log).matches(site).count(), 600, "{work}");
    }
}

#[test]
fn what_a_printer_pass_writes_is_of_no_pass() {
    let log = "Args: opt -passes=print<domtree> -debug\nDominatorTree for function: f\n  [1] %entry {0,3} [0]\n";
    let decoded = decode(&Model::new(CatalogChoice::default()).unwrap(), log);
    assert!(decoded.lines().skip(1).all(|line| line.starts_with('-')), "{decoded}");
}

#[test]
fn a_dump_that_every_release_prints_points_to_no_old_one() {
    let log = sample("opt-loops");
    let costs = log.split_inclusive('\n').skip_while(|line| !line.contains("NumConstantArgs"));
    let model = Model::new(CatalogChoice::default()).unwrap();
    let (mut decoder, mut sink) = (Decoder::new(&model, None), |_: &Line<'_>| Ok(()));
    decoder.feed(costs.take(13).collect::<String>().as_bytes(), &mut sink).unwrap();
    assert_eq!(decoder.finish(&mut sink).unwrap().release, Some(21));
}

#[test]
fn with_no_release_to_tell_lines_do_not_wait_for_one() {
    let choice = CatalogChoice { no_builtin: true, ..Default::default() };
    let model = Model::new(choice).unwrap();
    let mut lines = 0;
    let mut sink = |_: &Line<'_>| {
        lines += 1;
        Ok(())
    };
    Decoder::new(&model, None).feed(sample("x86-spills").as_bytes(), &mut sink).unwrap();
    assert!(lines > 0);
}

fn sample(name: &str) -> String {
    let path = format!("{}/samples/{name}.log.xz", env!("CARGO_MANIFEST_DIR"));
    std::io::read_to_string(niffler::from_path(path).unwrap().0).unwrap()
}

#[test]
fn forgetting_the_moves_changes_no_site() {
    let (log, model) = (sample("x86-spills"), Model::new(CatalogChoice::default()).unwrap());
    let sites = |forgets: bool| {
        let mut sites = Vec::new();
        let mut sink = |line: &Line<'_>| {
            sites.push(line.site());
            Ok(())
        };
        let mut decoder = Decoder::new(&model, None);
        for bytes in log.as_bytes().chunks(50_000) {
            decoder.feed(bytes, &mut sink).unwrap();
            decoder.settle(0);
            if forgets {
                decoder.matching.forget();
            }
        }
        decoder.finish(&mut sink).unwrap();
        sites
    };
    assert!(sites(true) == sites(false));
}

#[test]
fn the_result_does_not_depend_on_how_the_bytes_are_cut() {
    let log = sample("x86-spills");
    let model = Model::new(CatalogChoice::default()).unwrap();
    let in_reads_of = |size: usize| {
        let mut lines = Vec::new();
        let mut sink = |line: &Line<'_>| {
            lines.push(format!("{line:?}"));
            Ok(())
        };
        let mut decoder = Decoder::new(&model, None);
        log.as_bytes().chunks(size).for_each(|bytes| decoder.feed(bytes, &mut sink).unwrap());
        decoder.finish(&mut sink).unwrap();
        lines
    };
    let whole = in_reads_of(log.len());
    assert_eq!(whole.len(), log.lines().count());
    for size in [1, 77, 4096] {
        assert!(in_reads_of(size) == whole, "reads of {size} bytes differ");
    }
}
