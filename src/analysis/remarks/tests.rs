use super::remark::Outcome;
use super::*;

#[test]
fn each_compiler_has_its_form() {
    use Outcome::*;
    for (line, place, pass, outcome, message) in [
        ("x.c:3:5: remark: a: b [-Rpass-missed=licm]", "x.c:3:5", "licm", Some(Missed), "a: b"),
        ("x.c(3,5): remark: a [-Rpass=gvn]", "x.c:3:5", "gvn", Some(Passed), "a"),
        ("remark: x.c:3:5: a at y.c:1:2: b", "x.c:3:5", "", None, "a at y.c:1:2: b"),
        ("LV: No line end.remark: x.c:3:5: a", "x.c:3:5", "", None, "a"),
        ("remark: <unknown>:0:0: a", "", "", None, "a"),
        ("note: x.rs:3:5 gvn (missed): a", "x.rs:3:5", "gvn", Some(Missed), "a"),
        ("note: <unknown file>:0:0 inline (success): a", "", "inline", Some(Passed), "a"),
        ("loc(\"k.py\":3:5): remark: a", "k.py:3:5", "", None, "a"),
        (
            "m.mlir:3:5: remark: [Missed] N | Category:c | Function=f | k=1",
            "m.mlir:3:5",
            "c",
            Some(Missed),
            "N k=1",
        ),
    ] {
        let remark = text::parse(line).expect(line);
        assert_eq!(remark.position.map(|it| it.to_string()).unwrap_or_default(), place);
        assert_eq!((remark.pass.unwrap_or_default().as_str(), remark.outcome), (pass, outcome));
        assert_eq!(remark.message.trim(), message);
    }
}

#[test]
fn what_only_quotes_a_remark_is_none() {
    for line in [
        "@s = constant [9 x i8] c\"remark: x.c:1:2: a\"",
        "    3 |   // x.c:1:2: remark: a",
        "x.c:1:2: remark: building module 'M' [-Rmodule-build]",
        "note: run with `RUST_BACKTRACE=1`",
    ] {
        assert!(text::parse(line).is_none(), "{line}");
    }
}
