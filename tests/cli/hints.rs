//! Each hint of `catalog/hints.txt` is applied on a live compiler, and turns the verdict.

use crate::remarks::{COUNTER, Folder, last};
use crate::support::{clang, python_with};
use serde_json::Value;

const PROGRAMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs");

/// Asserts that `refused` has a hint that names `cure`, and that `cured` is done and has none.
#[track_caller]
fn assert_turns(refused: &Value, cure: &str, cured: &Value) {
    assert_eq!(refused["done"], false);
    assert!(refused["hint"].as_str().is_some_and(|hint| hint.contains(cure)), "{refused:#}");
    assert_eq!((&cured["done"], &cured["hint"]), (&true.into(), &Value::Null), "{cured:#}");
}

#[test]
fn restrict_and_fast_math_vectorise_a_loop_of_c() {
    let Some(clang) = clang() else { return };
    let folder = Folder::with("x.c", COUNTER);
    folder.write("restricted.c", COUNTER.replace("int *out", "int *restrict out"));
    let plain = folder.compiled(&[clang, "-O2", "-c", "x.c"]);
    let restricted = folder.compiled(&[clang, "-O2", "-c", "restricted.c"]);
    let fast = folder.compiled(&[clang, "-O2", "-ffast-math", "-c", "x.c"]);
    for (function, cure, cured) in [("fill", "restrict", restricted), ("sum", "-ffast-math", fast)]
    {
        assert_turns(
            last(&plain, "vectorize", function),
            cure,
            last(&cured, "vectorize", function),
        );
    }
}

#[test]
fn restrict_is_not_offered_where_a_call_overwrites_the_bound() {
    let Some(clang) = clang() else { return };
    let folder = Folder::with(
        "x.c",
        "void f(int *n, void g(void)) {\n  for (int i = 0; i < *n; i++)\n    g();\n}\n",
    );
    let decisions = folder.compiled(&[clang, "-O2", "-c", "x.c"]);
    let refused = last(&decisions, "vectorize", "f");
    assert_eq!((&refused["cause"]["position"], &refused["hint"]), (&"x.c:3".into(), &Value::Null));
}

/// The decisions on a script of `tests/programs`, which is given one word.
fn of_script(python: &str, script: &str, word: &str) -> Vec<Value> {
    let (folder, script) = (Folder::with("x.py", ""), format!("{PROGRAMS}/{script}"));
    let run = ["run", "--why", "--format=json", "-o", "why.json", "--", python, &script, word];
    folder.passtrace(&run).expect_status(0);
    let json: Value =
        serde_json::from_slice(&std::fs::read(folder.path("why.json")).unwrap()).unwrap();
    json["decisions"].as_array().unwrap().clone()
}

#[test]
fn fastmath_and_the_error_model_vectorise_a_loop_of_numba() {
    let Some(python) = python_with("numba") else { return };
    let [plain, cured] = ["plain", "cured"].map(|it| of_script(&python, "loops.py", it));
    for (function, cure) in
        [("_ZN8__main__5total", "fastmath"), ("_ZN8__main__6divide", "error_model")]
    {
        let [refused, cured] = [&plain, &cured].map(|it| last(it, "vectorize", function));
        assert_turns(refused, cure, cured);
    }
    assert_eq!(last(&plain, "vectorize", "_ZN8__main__5shift")["hint"], Value::Null);
}

#[test]
fn multiple_of_widens_a_load_of_triton_and_num_stages_pipelines_a_loop() {
    let Some(python) = python_with("triton") else { return };
    let plain = of_script(&python, "rows.py", "plain");
    for (kind, word, cure) in
        [("coalesce", "wide", "tl.multiple_of"), ("pipeline", "staged", "num_stages")]
    {
        let refused = plain.iter().find(|it| it["kind"] == kind && it["done"] == false).unwrap();
        let cured = of_script(&python, "rows.py", word);
        let is_same = |it: &&Value| it["kind"] == kind && it["position"] == refused["position"];
        assert_turns(refused, cure, cured.iter().find(is_same).unwrap());
    }
}
