//! Optimisation remarks as evidence, from compilers with and without assertions.

use crate::support::{Outcome, clang, command, finish, passtrace, python_with, skipped_without};
use serde_json::Value;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const COUNTER: &str = include_str!("../../samples/counter.c");
const PROGRAMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/oracle/programs");
const REMARK_FLAGS: [&str; 3] = ["-Rpass=.", "-Rpass-missed=.", "-Rpass-analysis=loop-"];

/// A temporary folder in which commands run.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(name: &str, text: &str) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        folder.write(name, text);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::write(self.path(name), text).unwrap();
    }

    pub fn passtrace(&self, args: &[&str]) -> Outcome {
        let mut passtrace = command(args);
        passtrace.current_dir(&self.0);
        finish(passtrace, "")
    }

    /// Runs another program, which must succeed.
    #[track_caller]
    pub fn run(&self, words: &[&str]) -> Outcome {
        let mut program = Command::new(words[0]);
        program.args(&words[1..]).current_dir(&self.0);
        finish(program, "").expect_status(0)
    }

    /// The decisions of `run --why` on a compiler's command.
    #[track_caller]
    pub fn compiled(&self, words: &[&str]) -> Vec<Value> {
        self.decisions(&[&["run", "--why", "--format", "json", "--"], words].concat())
    }

    #[track_caller]
    pub fn why(&self, args: &[&str]) -> Vec<Value> {
        self.decisions(&[&["why", "--format", "json"], args].concat())
    }

    #[track_caller]
    fn decisions(&self, args: &[&str]) -> Vec<Value> {
        self.passtrace(args).expect_status(0).json()["decisions"].as_array().unwrap().clone()
    }
}

/// The last decision of a kind in a function whose name holds `function`.
#[track_caller]
pub fn last<'d>(decisions: &'d [Value], kind: &str, function: &str) -> &'d Value {
    let is_in = |it: &Value| it["ir_function"].as_str().is_some_and(|name| name.contains(function));
    let found = decisions.iter().rfind(|it| it["kind"] == kind && is_in(it));
    found.unwrap_or_else(|| panic!("no {kind} in {function}: {decisions:#?}"))
}

fn place(decision: &Value) -> String {
    format!("{}:{}", decision["position"].as_str().unwrap_or(""), decision["column"])
}

#[test]
fn a_loop_leads_to_its_load_and_that_to_the_store() {
    let Some(clang) = clang() else { return };
    let folder = Folder::with("x.c", COUNTER);
    let decisions = folder.compiled(&[clang, "-O2", "-c", "x.c"]);
    let refused = last(&decisions, "vectorize", "fill");
    assert_eq!((&refused["done"], place(refused).as_str()), (&false.into(), "x.c:8:3"));
    assert_eq!(place(&refused["cause"]), "x.c:9:12");
    let chain = "the load at line 8 stays in the loop; the store at line 9 may overwrite it";
    assert_eq!(refused["cause"]["text"], chain);
    assert_eq!(last(&decisions, "licm", "fill")["cause"]["position"], "x.c:9");
    assert_eq!(last(&decisions, "inline", "fill")["subject"], "triple");
    assert_eq!(last(&decisions, "vectorize", "sum")["cause"]["position"], "x.c:15");
}

#[test]
fn every_missed_remark_is_listed_at_its_place_and_no_row_twice() {
    let Some(clang) = clang() else { return };
    for program in ["codec.c", "text.c"] {
        let folder =
            Folder::with(program, &fs::read_to_string(Path::new(PROGRAMS).join(program)).unwrap());
        let told =
            folder.run(&[clang, "-O2", "-c", program, "-Rpass-missed=inline|licm|gvn|loop-vec"]);
        let missed = told.stderr.lines().filter_map(|line| {
            let pass = line.strip_suffix(']')?.rsplit_once('=')?.1.trim_start_matches("loop-");
            Some(format!("{pass} {}", line.split_once(": remark: ")?.0))
        });
        let missed: BTreeSet<_> = missed.collect();
        assert!(missed.len() > 5, "{}", told.stderr);

        let run = ["run", "--why", "--save", "x.log", "--", clang, "-O2", "-c", program];
        let table = folder.passtrace(&run).expect_status(0).stdout;
        let listed = folder.why(&["--missed", "x.log"]);
        let listed =
            listed.iter().map(|it| format!("{} {}", it["kind"].as_str().unwrap(), place(it)));
        let listed: BTreeSet<_> = listed.collect();
        assert_eq!(missed.difference(&listed).collect::<Vec<_>>(), [""; 0]);
        for function in table.split("\n\n") {
            let rows = function.lines().filter_map(|row| Some(row.rsplit_once("   line")?.0));
            let rows: Vec<_> = rows.map(|row| row.split_whitespace().collect::<Vec<_>>()).collect();
            assert_eq!(rows.iter().collect::<BTreeSet<_>>().len(), rows.len(), "{function}");
        }
    }
}

#[test]
fn text_and_yaml_tell_the_same_decisions_once() {
    let Some(clang) = clang() else { return };
    let folder = Folder::with("x.c", COUNTER);
    let compile = [clang, "-O2", "-c", "x.c", "-fsave-optimization-record", "-fcolor-diagnostics"];
    let text = folder.run(&[&compile[..], &REMARK_FLAGS].concat()).stderr;
    folder.write("alone.log", &text);
    folder.write("x.log", &text);
    let told = |log| {
        let decisions = folder.why(&["--kind", "inline,licm,gvn,vectorize,unroll", log]);
        decisions.iter().map(|it| format!("{} {}", place(it), it["verdict"])).collect::<Vec<_>>()
    };
    assert!(told("alone.log").len() > 5);
    assert_eq!(told("x.opt.yaml"), told("alone.log"));
    assert_eq!(told("x.log"), told("alone.log"));
    assert_eq!(last(&folder.why(&["x.log"]), "gvn", "fill")["cause"]["position"], "x.c:9");

    let bare = text.lines().filter(|line| line.contains("remark: "));
    folder.write("bare.log", bare.flat_map(|line| [line, "\n"]).collect::<String>());
    assert_eq!(told("bare.log"), told("alone.log"));
    folder.write("pasted.log", text.replace(' ', "\u{a0}"));
    assert_eq!(told("pasted.log"), told("alone.log"));

    // A decision that only the file beside the log tells has that file's lines.
    folder.write("x.log", "");
    let inlined = last(&folder.why(&["x.log"]), "inline", "fill").clone();
    assert_eq!(inlined["remarks_file"], "x.opt.yaml");
    let yaml = fs::read_to_string(folder.path("x.opt.yaml")).unwrap();
    assert_eq!(
        yaml.lines().nth(inlined["line"].as_u64().unwrap() as usize - 1),
        Some("--- !Passed")
    );
}

#[test]
fn a_remark_and_its_debug_lines_are_one_decision() {
    let (Some(clang), Some(python)) = (clang(), python_with("llvmlite")) else { return };
    let folder = Folder::with("x.c", COUNTER);
    let unoptimised = ["-O2", "-Xclang", "-disable-llvm-passes", "-gline-tables-only"];
    folder.run(&[&[clang, "-S", "-emit-llvm", "x.c"], &unoptimised[..]].concat());
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs/optimise.py");
    let decisions = |options: &[&str]| {
        folder.write("x.log", folder.run(&[&[&python, script, "x.ll"], options].concat()).stderr);
        folder.why(&["x.log"])
    };
    let remarks = ["-pass-remarks=.", "-pass-remarks-missed=.", "-pass-remarks-analysis=loop-"];
    let debugged = decisions(&["-debug"]);
    let both = decisions(&[&["-debug"], &remarks[..]].concat());
    for kind in ["inline", "vectorize", "unroll", "gvn"] {
        let verdicts = |all: &[Value]| {
            let of_kind = all.iter().filter(|it| it["kind"] == kind);
            of_kind.map(|it| it["verdict"].clone()).collect::<Vec<_>>()
        };
        assert!(!verdicts(&debugged).is_empty(), "{kind}");
        assert_eq!(verdicts(&both), verdicts(&debugged), "{kind}");
    }
    let inlined = last(&both, "inline", "fill");
    assert_eq!(place(inlined), "x.c:9:14");
    assert!(inlined["line"].as_u64() < inlined["last_line"].as_u64());
    assert_eq!(place(last(&both, "gvn", "fill")), "x.c:8:26");
}

#[test]
fn the_object_file_is_the_same_and_each_input_has_its_remarks() {
    let Some(clang) = clang().filter(|_| !skipped_without("objcopy")) else { return };
    let folder = Folder::with("x.c", COUNTER);
    folder.write("y.c", COUNTER.replace("fill", "other"));
    let compile = [clang, "-O2", "-Werror", "-c", "x.c", "y.c"];
    folder.run(&compile);
    let take_stripped = || {
        folder.run(&["objcopy", "--strip-debug", "x.o"]);
        let bytes = fs::read(folder.path("x.o")).unwrap();
        fs::remove_file(folder.path("x.o")).unwrap();
        bytes
    };
    let plain = take_stripped();
    let decisions = folder.compiled(&compile);
    assert!(take_stripped() == plain);
    assert_eq!(last(&decisions, "vectorize", "fill")["position"], "x.c:8");
    assert_eq!(last(&decisions, "vectorize", "other")["position"], "y.c:8");
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 3);
}

#[test]
fn a_record_that_the_user_asks_for_is_still_written() {
    let Some(clang) = clang() else { return };
    let folder = Folder::with("x.c", COUNTER);
    let decisions = folder.compiled(&[clang, "-O2", "-c", "x.c", "-fsave-optimization-record"]);
    assert!(decisions.iter().any(|it| it["kind"] == "vectorize" && place(it) == "x.c:8:3"));
    assert!(fs::read_to_string(folder.path("x.opt.yaml")).unwrap().contains("loop-vectorize"));
}

#[test]
fn diff_opens_with_the_loop_that_turned() {
    let Some(clang) = clang() else { return };
    let folder = Folder::with("x.c", COUNTER);
    for (log, flag) in [("a.log", "-O2"), ("again.log", "-O2"), ("b.log", "-ffast-math")] {
        let run = ["run", "--why", "--save", log, "--", clang, "-O2", flag, "-c", "x.c"];
        folder.passtrace(&run).expect_status(0);
    }
    folder.passtrace(&["diff", "a.log", "again.log"]).expect_status(0);
    let page = folder.passtrace(&["diff", "a.log", "b.log"]).expect_status(1).stdout;
    let first = page.lines().nth(2).unwrap();
    assert!(first.starts_with("sum, loop at x.c:14: not vectorised → vectorised"), "{page}");
}

#[test]
fn the_verdicts_of_an_lto_link_are_listed_and_the_linker_prints_none() {
    let Some(clang) = clang().filter(|_| !skipped_without("ld.lld-19")) else { return };
    let program = "void triple(int *all, int n) {\n  for (int i = 0; i < n; i++) all[i] *= 3;\n}\n";
    let folder = Folder::with("x.c", program);
    for lto in ["-flto", "-flto=thin"] {
        let link = [clang, "-O2", lto, "--ld-path=ld.lld-19", "-fPIC", "-shared", "x.c"];
        let run = [&["run", "--why", "--kind", "vectorize", "--"], &link[..]].concat();
        let page = folder.passtrace(&run).expect_status(0).stdout;
        let rows = page.strip_prefix("triple\n").unwrap_or_else(|| panic!("{page}"));
        assert!(rows.lines().all(|row| row.starts_with("  loop ")), "{page}");
        assert!(rows.contains("x.c:2:3   vectorised, width"), "{page}");
    }
}

#[test]
fn rustc_tells_its_loops_with_and_without_its_own_thin_lto() {
    let program = "#[inline(never)]\npub fn triple(all: &mut [u32]) {\n    for it in all { *it *= 3 }\n}\n\
                   #[inline(never)]\npub fn add_up(all: &[f32]) -> f32 {\n    all.iter().sum()\n}\n";
    let folder = Folder::with("x.rs", program);
    for emit in ["--emit=link", "--emit=obj"] {
        let decisions = folder.compiled(&["rustc", "-O", "--crate-type=lib", emit, "x.rs"]);
        assert_eq!(last(&decisions, "vectorize", "triple")["done"], true, "{emit}");
        assert_eq!(last(&decisions, "vectorize", "add_up")["done"], false, "{emit}");
    }
    let instructions = || {
        let text = fs::read_to_string(folder.path("x.s")).unwrap();
        let is_code =
            |line: &&str| line.starts_with('_') || line.trim().starts_with(char::is_alphabetic);
        text.lines().filter(is_code).map(str::to_owned).collect::<Vec<_>>()
    };
    let compile = ["rustc", "-O", "--crate-type=lib", "--emit=asm", "x.rs"];
    folder.run(&compile);
    let plain = instructions();
    folder.compiled(&compile);
    assert_eq!(instructions(), plain);
}

#[test]
fn a_pass_without_a_kind_is_listed_under_its_name() {
    let yaml = "--- !Missed\nPass: my-pass\nName: Big\nDebugLoc: { File: 'a b.c', Line: 3,\n  Column: 7 }\n\
                Function: f\nArgs:\n  - String: 'it''s '\n  - Size: \"too\\nbig\"\n...\n\
                --- !Analysis\nPass: asm-printer\nName: Count\nFunction: f\n...\n";
    let why = |args: &[&str], log: &str| {
        let outcome =
            passtrace(&[&["why", "--format", "json"], args].concat(), log).expect_status(0);
        assert_eq!(outcome.stderr, "");
        outcome.json()["decisions"].as_array().unwrap().clone()
    };
    let [missed] = &why(&[], yaml)[..] else { panic!("the measurement is listed") };
    assert_eq!([&missed["kind"], &missed["reason"]], ["my-pass", "it's too big"]);
    assert_eq!((place(missed).as_str(), &missed["done"]), ("a b.c:3:7", &false.into()));
    assert_eq!(why(&[], &yaml.replace('\n', "\r\n")), why(&[], yaml));
    assert_eq!(why(&["--kind", "asm-printer"], yaml).len(), 1);

    let cut = &yaml[..yaml.find("  Column").unwrap()];
    assert!(why(&[], cut)[0]["reason"].as_str().unwrap().contains("damaged or cut short"));
}

#[test]
fn a_bitstream_is_refused_with_the_command_that_converts_it() {
    let Some(clang) = clang() else { return };
    let folder = Folder::with("x.c", COUNTER);
    folder.run(&[clang, "-O2", "-c", "-emit-llvm", "x.c", "-fsave-optimization-record=bitstream"]);
    folder.passtrace(&["why", "x.opt.bitstream"]).expect_error("llvm-remarkutil bitstream2yaml");
}

#[test]
fn a_log_of_remarks_gets_no_complaint_that_it_lacks_debug_output() {
    let Some(clang) = clang() else { return };
    let folder = Folder::with("x.c", COUNTER);
    let notes = |level| folder.passtrace(&["run", "--why", "--", clang, level, "-c", "x.c"]).stderr;
    assert_eq!(notes("-O2").lines().count(), 1, "{}", notes("-O2"));
    assert!(notes("-fsyntax-only").contains("does this command run any LLVM pass?"));
}

#[test]
fn run_gives_llvmlite_s_loads_and_stores_their_lines_and_lists_each_once() {
    let (Some(clang), Some(python)) = (clang(), python_with("llvmlite")) else { return };
    let folder = Folder::with("x.c", include_str!("../../samples/memory.c"));
    folder.run(&[clang, "-S", "-emit-llvm", "x.c", "-O2", "-g", "-Xclang", "-disable-llvm-passes"]);
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs/optimise.py");
    let decisions = folder.compiled(&[&python, script, "x.ll"]);
    let store = last(&decisions, "dse", "overwrite");
    assert_eq!(store["position"], "x.c:17");
    assert_eq!(store["reason"], "the store at line 19 overwrites it");
    // Other lines stand between this load's removal and its remark.
    let is_removal =
        |it: &&Value| it["kind"] == "gvn" && it["done"] == true && it["ir_function"] == "either";
    assert_eq!(decisions.iter().filter(is_removal).map(place).collect::<Vec<_>>(), ["x.c:33:18"]);
}

#[test]
fn a_remark_that_names_no_pass_is_one_decision_with_its_yaml() {
    for (pass, message, in_yaml) in [
        ("loop-interchange", "The nest is too shallow.", "\"The nest is too shallow.\\n\""),
        ("my-pass", "Two lines:", "\"Two lines:\\n  the second\""),
    ] {
        let log = format!(
            "remark: x.c:3:7: {message}\n--- !Missed\nPass: {pass}\nName: N\n\
             DebugLoc: {{ File: x.c, Line: 3, Column: 7 }}\nFunction: f\nArgs:\n  - String: {in_yaml}\n...\n"
        );
        let decisions = Folder::with("x.log", &log).why(&["x.log"]);
        let [only] = &decisions[..] else { panic!("{decisions:#?}") };
        assert_eq!(
            (&only["kind"], &only["done"], &only["line"]),
            (&pass.into(), &false.into(), &1.into())
        );
    }
}
