//! Numba and Triton in Python's terms, mostly on the live compilers of their wheels.

use super::{decisions, text};
use crate::support::{Outcome, command, excerpt, finish, passtrace, python_with};
use regex::Regex;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use tempfile::TempDir;

const TRITON_KINDS: &str = "--kind=coalesce,pipeline,layout";

/// `passtrace run OPTIONS -- python tests/programs/WORDS`.
fn run(python: &str, options: &[&str], words: &[&str]) -> Outcome {
    let (home, script) = (TempDir::new().unwrap(), format!("tests/programs/{}", words[0]));
    let mut run = command(&[&["run"], options, &["--", python, &script], &words[1..]].concat());
    run.env("TRITON_HOME", home.path());
    finish(run, "").expect_status(0)
}

/// `program:N`, where line N of the program holds `text`.
fn position(program: &str, text: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs").join(program);
    let line = fs::read_to_string(path).unwrap().lines().position(|line| line.contains(text));
    format!("{program}:{}", line.expect(text) + 1)
}

#[track_caller]
fn assert_has_row(table: &str, cells: &[&str]) {
    let has_cells = |row: &str| cells.iter().all(|cell| format!("{row} ").contains(cell));
    assert!(table.lines().any(has_cells), "no row has {cells:?}:\n{table}");
}

#[test]
fn one_command_gives_the_line_and_the_reason_of_a_numba_loop_and_changes_no_code() {
    let Some(python) = python_with("numba") else { return };
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("table");
    let options = ["--why", "--missed", "--kind=vectorize", "--output", file.to_str().unwrap()];
    let code = run(&python, &options, &["loops.py"]).stdout;
    let table = fs::read_to_string(file).unwrap();
    for (function, mark, reason) in [
        ("total", "# a sum", "reorder floating-point operations"),
        ("divide", "# a division", "xit"),
        ("shift", "# an index", "no constant stride"),
    ] {
        assert!(table.lines().any(|line| line == function), "{table}");
        assert_has_row(&table, &[&(position("loops.py", mark) + " "), "not vectorised", reason]);
    }
    let mut plain = std::process::Command::new(python);
    plain.arg("tests/programs/loops.py").current_dir(env!("CARGO_MANIFEST_DIR"));
    assert!(code.lines().count() > 100);
    assert_eq!(code, finish(plain, "").stdout);
}

#[test]
fn a_table_counts_what_it_leaves_out_and_all_shows_it() {
    let log = excerpt("numba-dot.log.xz", "Loop Unroll: F[", 15_000);
    let all = decisions(&[], &log);
    let table = passtrace(&["why"], &log).expect_status(0).stdout;
    let whole = passtrace(&["why", "--all"], &log).expect_status(0).stdout;
    assert!(table.starts_with("dot\n") && !table.contains("_ZN"), "{table}");
    assert!(whole.contains("dot (Python wrapper)\n") && !whole.contains("left out"), "{whole}");
    assert!(!table.contains("wrapper)") && table.matches("not unrolled").count() == 1, "{table}");
    let count = Regex::new(r"(?m)^(\d+) decisions left out .*--all").unwrap();
    let left_out: usize = count.captures(&table).expect(&table)[1].parse().unwrap();
    let is_users = |it: &&Value| it["ir_function"].as_str().unwrap().starts_with("_ZN8__main__");
    assert!((all.len() - all.iter().filter(is_users).count()..all.len()).contains(&left_out));
}

#[test]
fn a_narrow_load_and_a_loop_have_their_reasons_and_diff_opens_with_each_fix() {
    let Some(python) = python_with("triton") else { return };
    let folder = TempDir::new().unwrap();
    let log = |fix: &str| folder.path().join(fix).to_str().unwrap().to_owned();
    let why = |fix: &str| run(&python, &["--why", "--save", &log(fix)], &["rows.py", fix]).stdout;
    let [load, around] = ["# the narrow load", "# the loop"].map(|it| position("rows.py", it));
    let table = why("plain");
    assert_has_row(&table, &["load source", &load, "1 element wide", "divisibility"]);
    assert_has_row(&table, &["loop for row", &around, "not pipelined", "no num_stages"]);
    assert!(!table.contains("unrolled") && table.contains("of GPU kernels"), "{table}");
    assert!(!table.contains("hoisted"), "{table}");
    for (fix, change) in [
        ("wide", format!("{load}: 1 element wide → 4 elements wide")),
        ("staged", format!("{around}: not pipelined → pipelined")),
    ] {
        why(fix);
        let report = passtrace(&["diff", &log("plain"), &log(fix)], "").expect_status(1).stdout;
        assert!(
            report.lines().find(|it| it.contains(" → ")).unwrap().ends_with(&change),
            "{report}"
        );
    }
}

/// For each Python line and each of `load` and `store`, the bits that the instructions move at once.
fn bits_in_ptx(ptx: &str) -> BTreeMap<(u32, &'static str), BTreeSet<u32>> {
    let place = Regex::new(r"\.loc\s+1 (\d+) ").unwrap();
    let access = Regex::new(r"\b(ld|st)\.global\S*?(?:\.v(\d))?\.b(\d+) ").unwrap();
    let copy = Regex::new(r"cp\.async\.c\w\.shared\.global .*\], 0x(\w+)").unwrap();
    let (mut bits, mut line) = (BTreeMap::<_, BTreeSet<_>>::new(), 0);
    let mut is_inline = false;
    for text in ptx.lines() {
        // Inside inline assembly, LLVM counts the source's line up with each line of that text.
        is_inline =
            text.contains("// begin inline asm") || (is_inline && !text.contains("// end inline"));
        if let Some(found) = place.captures(text).filter(|_| !is_inline) {
            line = found[1].parse().unwrap();
        } else if let Some(found) = access.captures(text) {
            let words: u32 = found.get(2).map_or(1, |it| it.as_str().parse().unwrap());
            let noun = if &found[1] == "ld" { "load" } else { "store" };
            bits.entry((line, noun)).or_default().insert(words * found[3].parse::<u32>().unwrap());
        } else if let Some(found) = copy.captures(text) {
            let bytes = u32::from_str_radix(&found[1], 16).unwrap();
            bits.entry((line, "load")).or_default().insert(8 * bytes);
        }
    }
    bits
}

#[test]
fn widths_and_pipelining_agree_with_the_ptx_of_each_kernel() {
    let Some(python) = python_with("triton") else { return };
    let folder = TempDir::new().unwrap();
    let words = ["kernels.py", "80", folder.path().to_str().unwrap()];
    let table = run(&python, &["--why", TRITON_KINDS], &words).stdout;
    let row =
        Regex::new(r"(?m)^  (load|store) (\w+) .*?kernels\.py:(\d+):\d+ +(\d+) elements? wide")
            .unwrap();
    let pipelined = Regex::new(r":\d+ +pipelined").unwrap();
    let kernels: Vec<_> = table.split("\n\n").collect();
    assert_eq!(kernels.len(), 16, "{table}");
    for rows in kernels {
        let name = rows.lines().next().unwrap();
        let ptx = fs::read_to_string(folder.path().join(format!("{name}.ptx"))).unwrap();
        let mut listed = BTreeMap::<_, BTreeSet<_>>::new();
        for found in row.captures_iter(rows) {
            let element = if ["halves", "others"].contains(&&found[2]) { 16 } else { 32 };
            let noun = if &found[1] == "load" { "load" } else { "store" };
            let bits = element * found[4].parse::<u32>().unwrap();
            listed.entry((found[3].parse().unwrap(), noun)).or_default().insert(bits);
        }
        let mut emitted = bits_in_ptx(&ptx);
        // A load of one scalar has no width to decide.
        emitted.retain(|(line, noun), _| {
            (format!("kernels.py:{line}"), *noun)
                != (position("kernels.py", "old + tl.load"), "load")
        });
        assert_eq!(listed, emitted, "{rows}");
        assert_eq!(pipelined.is_match(rows), ptx.contains("cp.async"), "{rows}");
    }
    for (mark, cells) in [
        ("source + 2 * at", ["1 element wide", "contiguity"]),
        ("mask=at < n", ["1 element wide", "the mask"]),
        ("mask=at < 2 * n", ["2 elements wide", "the mask"]),
        ("source + rows + columns * n", ["1 element wide", " divisibility"]),
        ("mask=columns < n", ["1 element wide", "a multiple of 4 bytes  "]),
        ("return tl.load", ["load source", "4 elements wide"]),
        ("num_stages=1", ["not pipelined", "num_stages is less than 2"]),
        ("for outer", ["not pipelined", "holds another loop"]),
        ("for inner", ["not pipelined", "inside a branch"]),
        ("while n", ["not pipelined", "only `for` loops"]),
        ("range(0, n, 16)", ["pipelined in part", "too narrow"]),
        ("rows * 16 + columns, total", ["nvidia_mma → blocked", "cannot be computed again"]),
    ] {
        assert_has_row(&table, &[&(position("kernels.py", mark) + ":"), cells[0], cells[1]]);
    }
}

/// The lines that `TRITON_LLVM_DEBUG_ONLY` would leave for the widths, and the kernel's first.
fn triton_lines(log: &str) -> String {
    let starts = ["[axis-info]", "[ttgpu_to_llvm]", "[tritongpu-coalesce]", "  tt.func public"];
    log.split_inclusive('\n').filter(|line| starts.iter().any(|it| line.starts_with(it))).collect()
}

#[test]
fn without_dumps_a_load_has_its_width_and_no_position() {
    let found = decisions(&[TRITON_KINDS], triton_lines(&text("triton-rms-norm.log.xz")));
    let [load] = &found[..] else { panic!("{found:#?}") };
    assert_eq!((&load["verdict"], &load["position"]), (&"1 element wide".into(), &Value::Null));
    assert_eq!(load["ir_function"], "rms_norm");
}

#[test]
fn a_lineage_goes_from_a_triton_load_to_its_instructions() {
    let Some(python) = python_with("triton") else { return };
    let folder = TempDir::new().unwrap();
    let log = folder.path().join("log");
    let words = ["kernels.py", "80", folder.path().to_str().unwrap(), "strided"];
    run(&python, &["--save", log.to_str().unwrap()], &words);
    let log = fs::read_to_string(log).unwrap();
    let lowerings =
        log.lines().zip(1..).filter(|(it, _)| it.contains("Legalizing operation : 'tt.load'"));
    let line = (lowerings.last().unwrap().1 + 1_u64).to_string();
    let followed = passtrace(&["follow", "--format=json", "--line", &line], &log).json();
    let steps = followed["lineages"][0]["steps"].as_array().unwrap();
    let at = position("kernels.py", "source + 2 * at");
    let crossed: Vec<_> =
        steps.iter().filter(|it| it["evidence"] == "position" && it["parent"] == 0).collect();
    assert!(
        crossed.iter().any(|it| it["text"].as_str().unwrap().contains("ld.global")),
        "{followed:#}"
    );
    assert!(
        crossed.iter().all(|it| it["position"].as_str().unwrap().contains(&at)),
        "{followed:#}"
    );
}
