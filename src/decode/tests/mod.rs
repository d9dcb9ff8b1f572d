mod markers;
mod no_pass;
mod setting;
mod stated;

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
    decode(&model_with("Mine.cpp", cpp, true), log)
}

fn model_with(path: &str, cpp: &str, no_builtin: bool) -> Model {
    let catalog = extract(&[Source::in_memory(path, cpp)], &[], &|| {}).0.catalog;
    let choice = CatalogChoice { catalogs: vec![catalog], no_builtin, release: None };
    Model::new(choice).unwrap()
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
fn a_marker_gives_the_function_of_lines_that_name_none() {
    let log = "Running pass: SpillPass on main (12 instructions)\n\tremat: 32r\n";
    assert_snapshot!(check(SPILLER, log), @r#"
    - @main | Running pass: SpillPass on main (12 instructions)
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
    regalloc?:297 | Tracing value %vreg5:0@16r
    regalloc:405 | Not a sibling copy.
    "#);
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
fn what_nothing_explains_is_unknown() {
    let model = Model::new(CatalogChoice::default()).unwrap();
    for opening in ["IC: Visiting:   ret i1 %keep", "After spilling:", "[mine]: hello"] {
        let nonsense: String =
            (0..500).map(|n| format!("zork{n} frobnicates a widget\n")).collect();
        let decoded = decode(&model, &format!("{opening}\n{nonsense}"));
        assert_eq!(
            decoded.lines().filter(|line| line.starts_with("-? ") && line.contains("zork")).count(),
            500,
            "{opening}"
        );
    }
}

#[test]
fn nothing_before_a_cut_is_evidence_for_what_follows() {
    let log = "Spilling in main\nAfter spilling:\nbb.0:\n[snip]\n\tremat: 32r\n...\n";
    assert_snapshot!(check(SPILLER, log), @r#"
    spill:2 @main | Spilling in main
    spill:7 @main | After spilling:
    spill:7 @main | bb.0:
    - | [snip]
    spill:3 |   remat: 32r
    - | ...
    "#);
}

#[test]
fn a_function_has_one_name_however_it_is_quoted() {
    let log =
        "Spilling in a$b c\n# *** IR Dump After X ***:\ndefine void @\"a$b\\20c\"(i32 %0) {\n";
    assert_eq!(check(SPILLER, log).matches("@a$b c |").count(), 3);
}

#[test]
fn a_line_that_names_its_function_is_given_no_other() {
    let log: String = ["a", "b", "c"]
        .iter()
        .map(|name| format!("Jump threading on function '{name}'\n"))
        .collect();
    let decoded = decode(&Model::new(CatalogChoice::default()).unwrap(), &log);
    assert!(
        decoded.lines().zip(["@a", "@b", "@c"]).all(|(line, name)| line.contains(name)),
        "{decoded}"
    );
}

#[test]
fn the_users_own_message_wins_over_its_neighbours() {
    let cpp = r#"#define DEBUG_TYPE "mine"
        void fold() { LLVM_DEBUG(dbgs() << "kept " << I << '\n'); }"#;
    let model = model_with("Mine.cpp", cpp, false);
    let decoded = decode(
        &model,
        &"IC: Visiting:   %a = add i32 %b, 1\nkept   %a = add i32 %b, 1\n".repeat(6),
    );
    assert_eq!(decoded.matches("mine:2 | kept").count(), 6, "{decoded}");
}

fn sample(name: &str) -> String {
    let path = format!("{}/samples/{name}.log.xz", env!("CARGO_MANIFEST_DIR"));
    std::io::read_to_string(niffler::from_path(path).unwrap().0).unwrap()
}

#[test]
fn a_dump_for_a_target_that_was_never_counted_stays_with_its_pass() {
    let decoded =
        decode(&Model::new(CatalogChoice::default()).unwrap(), &sample("triton-rms-norm"));
    let after = decoded.lines().skip_while(|line| !line.contains("at end of ISel"));
    let dump: Vec<_> = after.take_while(|line| !line.contains("# End machine code")).collect();
    assert!(dump.len() > 20 && dump.iter().all(|line| line.starts_with("isel")), "{dump:#?}");
}

#[test]
fn forgetting_changes_no_answer() {
    let (log, model) = (sample("x86-spills"), Model::new(CatalogChoice::default()).unwrap());
    let sites = |forgets: bool| {
        let mut sites = Vec::new();
        let mut sink = |line: &Line<'_>| {
            sites.push((line.printed_by, line.certain, line.ir_function.cloned()));
            Ok(())
        };
        let mut decoder = Decoder::new(&model, None);
        for bytes in log.as_bytes().chunks(50_000) {
            decoder.feed(bytes, &mut sink).unwrap();
            if forgets {
                decoder.forget(true);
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

#[test]
fn matching_ahead_changes_no_answer() {
    let model = Model::new(CatalogChoice::default()).unwrap();
    let plain: String = sample("x86-spills").split_inclusive('\n').take(3000).collect();
    let odd = format!(
        "\x1b[1mSROA function: f\x1b[0m\r\n\u{feff}Combining: t1\n[own Own.cpp:1 1] a\n{}\nend",
        "x".repeat(1 << 17)
    );
    let prefixed: String =
        plain.lines().take(600).map(|line| format!("[rank0]: {line}\r\n")).collect();
    for log in [plain + &odd, prefixed] {
        let decode = |is_ahead: bool, read_size: usize| {
            let mut lines = Vec::new();
            let mut sink = |line: &Line<'_>| {
                lines.push(format!("{line:?}"));
                Ok(())
            };
            std::thread::scope(|scope| {
                let mut decoder = Decoder::new(&model, None);
                if is_ahead {
                    decoder.match_ahead(scope);
                }
                for (index, bytes) in log.as_bytes().chunks(read_size).enumerate() {
                    decoder.feed(bytes, &mut sink).unwrap();
                    if is_ahead && index == 20 {
                        decoder.forget(true);
                    }
                }
                decoder.finish(&mut sink).unwrap();
            });
            lines
        };
        let alone = decode(false, log.len());
        assert_eq!(alone.len(), log.lines().count());
        assert!(decode(true, 997) == alone && decode(true, log.len()) == alone);
    }
}

/// What `part` says of each line of `log`, with the built-in catalogs.
fn each_line(log: &str, part: impl Fn(&Line<'_>) -> String) -> Vec<String> {
    let model = Model::new(CatalogChoice::default()).unwrap();
    let mut parts = Vec::new();
    let mut sink = |line: &Line<'_>| {
        parts.push(part(line));
        Ok(())
    };
    let mut decoder = Decoder::new(&model, None);
    decoder.feed(log.as_bytes(), &mut sink).unwrap();
    decoder.finish(&mut sink).unwrap();
    parts
}

#[test]
fn a_site_that_hands_its_helper_a_phrase_prints_no_line_without_it() {
    let opening = "LV: Checking a loop in 'f' from f.ll\nLV: Found a loop: body\nLV: Found an induction variable.\n";
    let refusal = |line: &str| {
        let log = format!("{opening}{line}\n");
        let (decoder, mut last) = (crate::LogDecoder::builder().build().unwrap(), None);
        let read = decoder.decode(log.as_bytes(), |line| {
            last = line.source_function().map(str::to_owned);
            Ok(())
        });
        read.unwrap();
        last.is_some_and(|function| function.ends_with("reportVectorizationFailure"))
    };
    assert!(refusal("LV: Not vectorizing: The moon is too low for this loop."));
    assert!(!refusal("LV: The moon is high enough for this loop!"));
    assert!(!refusal("LV: Nothing stands in the way of wider vectors."));
}
