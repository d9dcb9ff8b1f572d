//! Each hint of `catalog/hints.txt` is applied on a live compiler, and turns the verdict.

use crate::remarks::{COUNTER, Folder, last};
use crate::support::clang;
use serde_json::Value;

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
