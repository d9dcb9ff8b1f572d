//! Making catalogs, and decoding with them.

use crate::support::{passtrace, records};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use std::fs;
use tempfile::TempDir;

const VERSION_1: &str = "tests/formats/version-1.catalog";
const VERSION_2: &str = "tests/formats/version-2.catalog";
const PASS: &str = r#"#define DEBUG_TYPE "tidy"
bool Tidy::run(Function &F) {
  LLVM_DEBUG(dbgs() << "Tidying up " << F.getName() << "\n");
  LLVM_DEBUG(dbgs() << "Swept away " << Count << " crumbs\n");
}
"#;
const LISTING: &str = "3 DEBUG(dbgs() << \"Tidying up \" << F.getName() << \"\\n\"); in run()\n\
                       9 DEBUG(dbgs() << \"Swept away \" << Count in sweep()\n";
const LOG: &str = "Tidying up main\nSwept away 3 crumbs\n";
const IMPORT: [&str; 7] = ["catalog", "import", "-", "--pass", "tidy", "--file", "Tidy.cpp"];

/// Writes a file, and gives its path.
fn save(folder: &TempDir, name: &str, bytes: impl AsRef<[u8]>) -> String {
    let path = folder.path().join(name);
    fs::write(&path, bytes).unwrap();
    path.to_str().unwrap().to_owned()
}

fn origins(args: &[&str], log: &str) -> Value {
    let origin =
        |record: &Value| json!([record["pass"], record["source_line"], record["source_function"]]);
    records(args, log).iter().map(origin).collect()
}

/// `text` as Notepad and PowerShell save it.
fn saved_forms(text: &str) -> [Vec<u8>; 4] {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    [
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.into_bytes(),
        text.replace('\n', "\r").into_bytes(),
        text.replace(' ', "\u{a0}").into_bytes(),
    ]
}

#[test]
fn a_listing_may_have_the_colours_of_grep() {
    let import = |listing: &str| {
        let args = ["catalog", "import", "-", "--pass", "tidy", "--file", "Tidy.cpp"];
        passtrace(&args, listing).expect_status(0).stdout
    };
    let plain = import("7:  LLVM_DEBUG(dbgs() << \"Tidying up\\n\");\n");
    let coloured = "\x1b[32m\x1b[K7\x1b[m\x1b[K:  \x1b[01;31m\x1b[KLLVM_DEBUG\x1b[m\x1b[K(dbgs() << \"Tidying up\\n\");\n";
    assert!(plain.contains("site 7"), "{plain}");
    assert_eq!(import(coloured), plain);
}

#[test]
fn an_out_of_tree_pass_is_decoded_beside_the_built_in_ones() {
    let folder = TempDir::new().unwrap();
    save(&folder, "Tidy.cpp", PASS);
    let build = || {
        passtrace(&["catalog", "build", folder.path().to_str().unwrap()], "").expect_status(0).bytes
    };
    assert_eq!(build(), build());
    let catalog = save(&folder, "tidy.catalog", build());

    let log = format!("{LOG}Inline spilling GR64:%12 [16r,48r:0) 0@16r\n");
    let origins = origins(&["--catalog", &catalog], &log);
    assert_eq!(origins[0], json!(["tidy", 3, "Tidy::run"]));
    assert_eq!(origins[1], json!(["tidy", 4, "Tidy::run"]));
    assert_eq!(origins[2][2], "InlineSpiller::spill");
    assert_eq!(records(&["--catalog", &catalog], LOG)[1]["ir_function"], "main");
}

#[test]
fn a_forks_catalog_wins_over_the_built_in_one() {
    let folder = TempDir::new().unwrap();
    let fork = "#define DEBUG_TYPE \"my-regalloc\"\n\
        void Fork::spill() { LLVM_DEBUG(dbgs() << \"Inline spilling \" << Class << ':' << Reg << '\\n'); }";
    let built = passtrace(&["catalog", "build", &save(&folder, "InlineSpiller.cpp", fork)], "");
    let catalog = save(&folder, "fork.catalog", built.expect_status(0).bytes);
    let origins = origins(&["--catalog", &catalog], "Inline spilling GR64:%12\n");
    assert_eq!(origins, json!([["my-regalloc", 2, "Fork::spill"]]));
}

#[test]
fn a_listing_gives_the_listed_line_and_function() {
    let folder = TempDir::new().unwrap();
    let catalog = save(&folder, "tidy.catalog", passtrace(&IMPORT, LISTING).expect_status(0).bytes);
    let origins = origins(&["--no-builtin", "--catalog", &catalog], LOG);
    assert_eq!(origins, json!([["tidy", 3, "run"], ["tidy", 9, "sweep"]]));
}

#[test]
fn each_built_in_listing_decodes_its_own_wording() {
    let cases = [
        (
            "InlineSpiller",
            "\tremat:  16r\t%vreg1<def> = MOV32ri 1\n\tinterval: %vreg1\n",
            "reMaterializeFor",
        ),
        ("InlineSpiller", "\trewrite: 16r\tRET %vreg1\n\tinterval: %vreg1\n", "spillAroundUses"),
        ("AArch64PromoteConstant", "Considered use, opidx 1:\n", "computeInsertionPoint"),
        ("FrameOptimizer", "Performing unused stores removal\n\t\tNow at \n", "removeUnusedStores"),
        (
            "FrameOptimizer",
            "Performing unnecessary loads removal\n\t\tNow at \n",
            "removeUnnecessaryLoads",
        ),
        ("FunctionSpecialization", "FnSpecialization: Try function: main\n", "specializeFunction"),
        (
            "InstructionSelectorImpl",
            "5: Begin try-block\n",
            "InstructionSelector::executeMatchTable",
        ),
    ];
    for (listing, log, function) in cases {
        let catalog = format!("catalog/listings/{listing}.catalog");
        let records = records(&["--no-builtin", "--catalog", &catalog], log);
        assert_eq!(records.last().unwrap()["source_function"], function, "{log}");
    }
}

#[test]
fn format_version_1_opens_whole() {
    let log = "\nTidying up main\nLeftovers of {this} block:\n  leftover 1\nShelf with 2 \"boxes\"\nSweeping under it\n";
    let records = records(&["--no-builtin", "--catalog", VERSION_1], log);
    let lines: Value = records.iter().map(|record| record["source_line"].clone()).collect();
    assert_eq!(lines, json!([10, 10, 14, 14, 20, null]));
    assert!(
        records.iter().all(|record| record["pass"] == "tidy" && record["ir_function"] == "main")
    );
}

#[test]
fn format_version_2_opens_whole() {
    let log = "Tidying up main\nDusting shelf 1\n    Dusting shelf 2\n[sweep]: Sweeping under it\n";
    let origins = origins(&["--no-builtin", "--catalog", VERSION_2], log);
    let (dusting, sweeping) = (json!(["tidy", 14, "Tidy::run"]), json!(["sweep", 7, "sweep"]));
    assert_eq!(origins, json!([["tidy", 10, "Tidy::run"], dusting, dusting, sweeping]));
}

#[test]
fn build_warns_of_debug_output_that_it_did_not_understand() {
    let folder = TempDir::new().unwrap();
    let unknown = "  MY_DBG() << \"Lost\";\n".repeat(5);
    let file = save(&folder, "Tidy.cpp", format!("{PASS}void f() {{\n{unknown}}}\n"));
    let stderr = |more: &[&str]| {
        passtrace(&[&["catalog", "build", &file], more].concat(), "").expect_status(0).stderr
    };
    let brief = stderr(&[]);
    assert!(brief.contains("warning: 5 statements look like debug output"), "{brief}");
    assert!(brief.contains("Tidy.cpp:7: ") && !brief.contains("Tidy.cpp:11: "), "{brief}");
    assert!(stderr(&["--verbose"]).contains("Tidy.cpp:11: "));
}

#[test]
fn a_source_file_may_have_any_line_end() {
    let folder = TempDir::new().unwrap();
    let built = |end| {
        let file = save(&folder, "Tidy.cpp", PASS.replace('\n', end));
        passtrace(&["catalog", "build", &file], "").expect_status(0).stdout
    };
    assert_eq!([built("\r"), built("\r\n")], [built("\n"), built("\n")]);
}

#[test]
fn the_passes_of_unit_tests_stay_out() {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("unittests")).unwrap();
    save(&folder, "Tidy.cpp", PASS);
    save(&folder, "unittests/DebugTest.cpp", PASS.replace("tidy", "A"));
    let built = passtrace(&["catalog", "build", folder.path().to_str().unwrap()], "").stdout;
    assert!(built.contains("pass \"tidy\"") && !built.contains("pass \"A\""), "{built}");
}

#[test]
fn learn_finds_the_labels_by_the_end_of_the_path() {
    let folder = TempDir::new().unwrap();
    fs::create_dir(folder.path().join("my.logs")).unwrap();
    for ending in ["", ".xz"] {
        let log = save(&folder, &format!("my.logs/a.log.b.log{ending}"), LOG);
        let labels = folder.path().join("my.logs/a.log.b.labels");
        passtrace(&["catalog", "learn", "--llvm", "21", &log], "")
            .expect_error(&format!("{}{ending}: ", labels.display()));
    }
}

#[test]
fn listings_and_catalogs_saved_on_windows_or_pasted_read_the_same() {
    let clean = passtrace(&IMPORT, LISTING).expect_status(0).stdout;
    for listing in saved_forms(LISTING) {
        assert_eq!(passtrace(&IMPORT, listing).stdout, clean);
    }
    let folder = TempDir::new().unwrap();
    let decoded = |bytes: &[u8]| origins(&["--catalog", &save(&folder, "c", bytes)], LOG);
    for catalog in saved_forms(&clean) {
        assert_eq!(decoded(&catalog), decoded(clean.as_bytes()));
    }
}

#[test]
fn a_catalog_that_cannot_be_used_is_refused_by_its_cause() {
    let folder = TempDir::new().unwrap();
    let whole = fs::read_to_string(format!("{}/{VERSION_1}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let cases = [
        (whole.replace("catalog 1", "catalog 3"), "format version 3 needs a later passtrace"),
        (whole.replace("\nend", ""), "cut short"),
        (whole.replace("site 14", "site fourteen"), "line 9: damaged catalog"),
        (LISTING.to_owned(), "not a catalog"),
        (String::new(), "not a catalog"),
        (" ".repeat((64 << 20) + 1), "larger than 64 MiB"),
    ];
    for (text, cause) in cases {
        passtrace(&["--catalog", &save(&folder, "c", text)], LOG).expect_error(cause);
    }
}

#[test]
fn a_listing_may_have_16_mebibytes_and_no_more() {
    let padded = |length: usize| LISTING.to_owned() + &" ".repeat(length - LISTING.len());
    passtrace(&IMPORT, padded(16 << 20)).expect_status(0);
    passtrace(&IMPORT, padded((16 << 20) + 1)).expect_error("larger than 16 MiB");
}

#[test]
fn list_shows_the_passes_or_one_passes_sites() {
    let list = |args: &[&str]| {
        passtrace(&[&["catalog", "list"], args].concat(), "").expect_status(0).stdout
    };
    assert!(list(&[]).contains("loop-vectorize"));
    let sites = list(&["--pass", "regalloc"]);
    assert!(sites.contains("InlineSpiller.cpp:") && !sites.contains("LoopVectorize.cpp"));
}

#[test]
fn list_tells_projects_apart() {
    let list = |args: &[&str]| {
        passtrace(
            &[&["catalog", "list", "--catalog", VERSION_2, "--format", "json"], args].concat(),
            "",
        )
    };
    let rows = list(&["--project", "tidy"]).expect_status(0).json();
    let passes: Value =
        rows.as_array().unwrap().iter().map(|row| json!([row["pass"], row["projects"]])).collect();
    assert_eq!(passes, json!([["sweep", ["tidy"]], ["tidy", ["tidy"]]]));
    assert_eq!(list(&["--pass", "regalloc"]).json()[0]["project"], "llvm");
    list(&["--project", "gcc"]).expect_error("no catalog of `gcc`");
}

proptest! {
    #![proptest_config(Config {
        cases: 32,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_message_survives_writing_and_reading(text in r#"[a-zé{}f"\\#%'$^ ]{0,24}"#, pass in "[a-z][a-z\"#{ -]{0,8}") {
        let folder = TempDir::new().unwrap();
        let message = format!("Begin of text {text} end of text");
        let quoted = |text: &str| text.replace('\\', "\\\\").replace('"', "\\\"");
        let source = format!("#define DEBUG_TYPE \"{}\"\nvoid f() {{ DEBUG(dbgs() << \"{}\\n\"); }}", quoted(&pass), quoted(&message));
        let built = passtrace(&["catalog", "build", &save(&folder, "P.cpp", source)], "");
        let catalog = save(&folder, "c", built.expect_status(0).bytes);
        let summary = crate::support::summary(&["--no-builtin", "--catalog", &catalog, "--by=message"], &message);
        prop_assert_eq!(&summary["rows"][0]["pass"], &json!(pass));
        prop_assert_eq!(&summary["rows"][0]["message"], &json!(message));
    }
}
