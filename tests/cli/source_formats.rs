//! `why --at`, and the formats that speak of the user's source.

use crate::remarks::{COUNTER, Folder, last};
use crate::support::{clang, passtrace, python_with, sarif_schema, skipped_without};
use std::fs;
use std::time::{Duration, SystemTime};

/// A folder with `COUNTER` under the name `file`, and its remarks in `x.log`.
fn compiled(file: &str) -> Option<Folder> {
    let folder = Folder::with(file, COUNTER);
    folder
        .passtrace(&["run", "--why", "--save", "x.log", "--", clang()?, "-O2", "-c", file])
        .expect_status(0);
    Some(folder)
}

#[test]
fn at_selects_lines_of_a_file() {
    let Some(folder) = compiled("x.c") else { return };
    let positions = |at| {
        let mut all: Vec<_> = folder
            .why(&["--at", at, "x.log"])
            .iter()
            .map(|it| it["position"].to_string())
            .collect();
        all.sort();
        all.dedup();
        all.join(" ").replace('"', "")
    };
    assert_eq!(positions("x.c:8"), "x.c:8");
    assert_eq!(positions("./x.c:9:14"), "x.c:9");
    assert_eq!(positions("/somewhere/x.c:8-9"), "x.c:8 x.c:9");
    assert!(positions("x.c").contains("x.c:14"));
    let none = folder.passtrace(&["why", "--at", "y.c", "x.log"]).expect_status(1);
    assert!(none.stderr.contains("no decision is about those lines"), "{}", none.stderr);
    for bad in ["x.c:9-8", "x.c:0", "x.c:one", ":3"] {
        folder.passtrace(&["why", "--at", bad, "x.log"]).expect_status(2);
    }
}

#[test]
fn at_has_the_inlined_copies_of_a_line() {
    let Some(clang) = clang() else { return };
    let folder = Folder::with(
        "x.c",
        &format!("{COUNTER}float twice(float *a, int n) {{ return 2 * sum(a, n); }}\n"),
    );
    folder.passtrace(&["run", "--why", "--save", "x.log", "--", clang, "-O2", "-c", "x.c"]);
    let decisions = folder.why(&["--at", "x.c:14", "x.log"]);
    for function in ["sum", "twice"] {
        assert_eq!(last(&decisions, "vectorize", function)["position"], "x.c:14");
    }
}

#[test]
fn at_has_the_rewrites_that_fired_on_a_line() {
    let why = ["why", "--at", "shares.c:6", "--kind", "rewrite", "samples/x86-shares.log.xz"];
    let table = passtrace(&why, "").expect_status(0).stdout;
    let is_division = |row: &str| row.contains("shares.c:6:25") && row.contains("udiv → srl");
    assert!(table.lines().any(is_division), "{table}");
}

#[test]
fn a_verdict_stands_under_its_column_while_the_source_is_the_same() {
    let Some(folder) = compiled("x.c") else { return };
    let show = || {
        folder.passtrace(&["why", "--format", "source", "--at", "x.c:9", "x.log"]).expect_status(0)
    };
    let page = show().stdout;
    let quoted = "9 |     out[i] = triple(i);\n  |              ^^^^^^ call triple inlined: cost";
    assert!(page.contains(quoted), "{page}");

    let has_rows_alone = |fault: &str| {
        let outcome = show();
        assert!(
            outcome.stdout.starts_with("fill\n  call triple   x.c:9:14   inlined"),
            "{}",
            outcome.stdout
        );
        assert!(outcome.stderr.contains(fault), "{}", outcome.stderr);
    };
    let replace_source = |text: &str, edited_at| {
        folder.write("x.c", text);
        fs::File::options()
            .write(true)
            .open(folder.path("x.c"))
            .unwrap()
            .set_modified(edited_at)
            .unwrap();
    };
    replace_source(&format!("\n{COUNTER}"), SystemTime::now() + Duration::from_secs(5));
    has_rows_alone("x.c has changed");
    replace_source("int older;\n", SystemTime::UNIX_EPOCH + Duration::from_secs(1 << 30));
    has_rows_alone("x.c has changed");
    fs::remove_file(folder.path("x.c")).unwrap();
    has_rows_alone("x.c was not found");
}

#[test]
fn source_and_remarks_stay_text() {
    let folder = Folder::with("x.c", "\té\x1b[2J = word;\n");
    folder.write("x.log", "x.c:1:11: remark: a\x07b [-Rpass=mine]\n");
    let page = folder.passtrace(&["why", "--format", "source", "x.log"]).expect_status(0).stdout;
    assert!(page.contains("1 |     é␛[2J = word;\n  |             ^^^^ mine done: a␇b"), "{page}");
}

#[test]
fn vim_lands_on_the_right_lines() {
    let Some(folder) = compiled("two words.c").filter(|_| !skipped_without("vim")) else { return };
    let why = ["why", "--format", "quickfix", "--kind", "vectorize", "-o", "errors", "x.log"];
    folder.passtrace(&why).expect_status(0);
    let visit = "for n in range(1, len(getqflist())) | execute 'cc' n | \
                 call writefile([getline('.')[col('.') - 1:]], 'visited', 'a') | endfor";
    folder.run(&[
        "vim",
        "-es",
        "-u",
        "NONE",
        "-i",
        "NONE",
        "-c",
        "cfile errors",
        "-c",
        visit,
        "-c",
        "qall!",
    ]);
    let visited = fs::read_to_string(folder.path("visited")).unwrap();
    let expected = [
        "for (int i = 0; i < c->size; i++)",
        "= triple(i);",
        "for (int i = 0; i < n; i++)",
        "+= a[i];",
    ];
    assert_eq!(visited.lines().collect::<Vec<_>>(), expected);
}

#[test]
fn sarif_validates_against_its_schema() {
    let Some(folder) = compiled("two words.c") else { return };
    let sarif = folder.passtrace(&["why", "--format", "sarif", "x.log"]).expect_status(0);
    let results = sarif.json()["runs"][0]["results"].as_array().unwrap().clone();
    let refused = results.iter().find(|it| it["ruleId"] == "vectorize").unwrap();
    let location = &refused["locations"][0]["physicalLocation"];
    assert_eq!(location["artifactLocation"]["uri"], "two%20words.c");
    assert_eq!([&location["region"]["startLine"], &location["region"]["startColumn"]], [8, 3]);
    assert_eq!(refused["relatedLocations"][0]["physicalLocation"]["region"]["startLine"], 9);

    let (Some(python), Some(schema)) = (python_with("jsonschema"), sarif_schema()) else { return };
    folder.write("placed.sarif", sarif.stdout);
    let unplaced = passtrace(&["why", "--format", "sarif", "samples/opt-loops.log.xz"], "");
    folder.write("unplaced.sarif", unplaced.expect_status(0).stdout);
    let validate = "import json, jsonschema, sys\n\
                    schema, *logs = [json.load(open(name, encoding='utf-8-sig')) for name in sys.argv[1:]]\n\
                    for log in logs: jsonschema.validate(log, schema)";
    folder.run(&[&python, "-c", validate, &schema, "placed.sarif", "unplaced.sarif"]);
}

#[test]
fn a_rust_loop_is_found_by_its_body_and_functions_have_their_names_in_the_source() {
    let program = "#[inline(never)] pub fn add_up(all: &[f32]) -> f32 {\n    let mut sum = 0.0;\n    \
                   for it in all {\n        sum += *it;\n    }\n    sum\n}\n";
    let folder = Folder::with("x.rs", program);
    let options = ["run", "--why", "--kind=vectorize", "--at=x.rs:3-5", "--format=quickfix", "--"];
    let compile = ["rustc", "-O", "--crate-type=lib", "--emit=obj", "x.rs"];
    let listed = folder.passtrace(&[&options[..], &compile].concat()).expect_status(0).stdout;
    let first = listed.lines().next().unwrap();
    assert!(first.starts_with("x.rs:4:") && first.contains("loop not vectorised"), "{listed}");
    assert!(first.ends_with("(in x::add_up)"), "{listed}");
}

#[test]
fn at_says_what_overwrites_a_deleted_store() {
    let store =
        |value, line| format!("store i32 {value}, ptr %p, align 4, !dbg !{line} ; x.c:{line}:6");
    let (dead, later) = (store(1, 12), store(2, 13));
    for (log, verdict) in [
        (format!("EarlyCSE DEAD STORE:   {dead}  due to:   {later}\n"), "deleted by early-cse"),
        (format!("DSE: Remove Dead Store:\n  DEAD:   {dead}\n  KILLER:   {later}\n"), "removed"),
    ] {
        let decisions = Folder::with("x.log", &log).why(&["--at", "x.c:12", "x.log"]);
        let [only] = &decisions[..] else { panic!("{decisions:#?}") };
        assert_eq!(only["verdict"], verdict);
        assert_eq!(only["reason"], "the store at line 13 overwrites it");
    }
}
