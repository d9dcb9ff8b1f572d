//! `rewrites`, and `--rule`.

use crate::support::{passtrace, records, sample, texts};
use serde_json::{Value, json};
use std::collections::BTreeMap;

const SHARES: &str = "x86-shares.log.xz";

fn text(name: &str) -> String {
    String::from_utf8(sample(name)).unwrap()
}

/// A dialect conversion and a run of the greedy driver, less the dumps and most other passes.
fn triton() -> String {
    let is_of_a_driver = |line: &&str| {
        line.starts_with("[greedy-rewriter:1]")
            || line.starts_with("[dialect-conversion:1]")
            || (line.starts_with("[pattern-application") && line.contains(" 1] "))
    };
    text("triton-rms-norm.log.xz").split_inclusive('\n').filter(is_of_a_driver).take(6000).collect()
}

fn listed(args: &[&str], log: impl AsRef<[u8]>) -> Vec<Value> {
    passtrace(&[&["rewrites", "--list", "--format", "jsonl"], args].concat(), log).records()
}

fn rules(args: &[&str], log: impl AsRef<[u8]>) -> Vec<Value> {
    let outcome = passtrace(&[&["rewrites", "--format", "json"], args].concat(), log);
    outcome.json()["rules"].as_array().unwrap().clone()
}

fn shapes(rewrites: &[Value]) -> Vec<&str> {
    rewrites.iter().map(|rewrite| rewrite["shape"].as_str().unwrap()).collect()
}

#[test]
fn each_pattern_is_counted_as_its_own_lines_say() {
    let log = triton();
    let (mut expected, mut open) = (BTreeMap::<_, [u64; 2]>::new(), Vec::new());
    for line in log.lines() {
        if let Some((_, name)) = line.split_once("Trying to match ") {
            open.push(name.trim_matches('"'));
            expected.entry(name.trim_matches('"').to_owned()).or_default()[0] += 1;
        } else if line.contains("-> matchAndRewrite") {
            let counts = expected.get_mut(open.pop().unwrap()).unwrap();
            counts[1] += u64::from(line.ends_with("successful"));
        }
    }
    expected.remove("");
    let mut found = BTreeMap::<_, [u64; 2]>::new();
    let rows = rules(&[], &log);
    for row in rows.iter().filter(|row| row["rule"].is_string()) {
        let counts = found.entry(row["rule"].as_str().unwrap().to_owned()).or_default();
        counts[0] += row["tried"].as_u64().unwrap();
        counts[1] += row["fired"].as_u64().unwrap();
    }
    assert!(expected.values().filter(|[_, fired]| *fired > 0).count() > 5, "{expected:?}");
    assert_eq!(found, expected);
    assert!(rows.iter().any(|row| row["pass"] == "dialect-conversion" && row["rule"].is_string()));
    assert!(rows.iter().any(|row| row["rule"].is_string() && row["reason"].is_string()));

    let table = passtrace(&["rewrites"], &log).expect_status(0).stdout;
    assert!(log.contains("anonymous") && !table.contains("anonymous"), "{table}");
}

#[test]
fn each_result_belongs_to_one_rewrite() {
    for name in [SHARES, "opt-loops.log.xz"] {
        let log = text(name);
        let rewrites = listed(&["--failed"], &log);
        let is_result = |text: &str| text.contains("... into:") || text.starts_with("IC: Old");
        let results: Vec<_> = log.lines().zip(1..).filter(|(text, _)| is_result(text)).collect();
        assert!(!results.is_empty());
        for (text, number) in results {
            let holds = |it: &&Value| {
                (it["line"].as_u64().unwrap()..=it["last_line"].as_u64().unwrap()).contains(&number)
            };
            let [rewrite] = rewrites.iter().filter(holds).collect::<Vec<_>>()[..] else {
                panic!("{name}:{number}: {text}")
            };
            assert_eq!(rewrite["fired"], true);
        }
        assert!(rewrites.is_sorted_by_key(|rewrite| rewrite["line"].as_u64()));
    }
}

#[test]
fn a_rewrite_with_no_rule_goes_by_its_shape() {
    let [division] = &listed(&["--rule", "udiv->*"], sample(SHARES))[..] else { panic!() };
    assert_eq!((&division["rule"], &division["shape"]), (&json!(null), &json!("udiv → srl")));
    assert_eq!(
        (&division["pass"], &division["ir_function"]),
        (&json!("dagcombine"), &json!("weekly"))
    );
    assert!(division["after"][0].as_str().unwrap().starts_with("t24: i32 = srl"));
    assert!(division["created"][0].as_str().unwrap().contains("umul_lohi"));

    assert!(shapes(&listed(&["--pass", "instcombine"], sample(SHARES))).contains(&"mul → shl"));
    let selected = listed(&["--pass", "isel", "--grep", "SHR64ri"], sample(SHARES));
    assert_eq!(shapes(&selected), ["srl → SHR64ri"]);
}

#[test]
fn each_stage_of_global_isel_is_read() {
    let rows = rules(&[], sample("aarch64-gisel.log.xz"));
    for pass in ["gi-combiner", "legalizer", "instruction-select"] {
        let makes = |row: &&Value| {
            row["shape"].as_str().unwrap().contains(" → ") && row["action"] != "erase"
        };
        assert!(rows.iter().filter(makes).any(|row| row["pass"] == pass), "{pass}");
    }
}

#[test]
fn rule_is_a_filter_of_the_other_commands() {
    let shown = records(&["--rule", "udiv → srl"], sample(SHARES));
    let lines = texts(&shown);
    assert!(lines[0].starts_with("Combining: t6: i32 = udiv"), "{lines:#?}");
    assert!(lines.last().unwrap().starts_with(" ... into: t24"), "{lines:#?}");
    let none = passtrace(&["--rule", "NoSuchPattern"], sample(SHARES)).expect_status(1);
    assert!(none.stderr.contains("passtrace rewrites"), "{}", none.stderr);
}

#[test]
fn a_pattern_that_is_rolled_back_does_not_unsettle_the_next() {
    let log = r#"Legalizing operation : 'a.x' (0x10) {
  * Pattern : 'a.x -> ()' {
Trying to match "First"
    ** Insert  : 'b.y' (0x20) (was detached)
    ** Replace Value : '%0' (in region of 'a.f' (0x1)    ** Replace : 'a.x'(0x10)
"First" result 1
    Legalizing operation : 'b.y' (0x20) {
    } -> FAILURE : no matched legalization pattern
  } -> FAILURE : failed to legalize generated operation 'b.y'(0x20)
} -> FAILURE : pattern failed to match
* Pattern : 'a.x -> ()' {
Trying to match "Second"
  ** Failure : no luck
"Second" result 0
} -> FAILURE : pattern failed to match
} -> FAILURE : no matched legalization pattern
"#;
    let brief =
        |it: &Value| json!([it["rule"], it["shape"], it["fired"], it["rolled_back"], it["reason"]]);
    let found: Vec<_> = listed(&["--failed"], log).iter().map(brief).collect();
    let reason = "failed to legalize generated operation 'b.y'(0x20)";
    assert_eq!(
        found,
        [
            json!(["First", "a.x → b.y", true, true, reason]),
            json!(["Second", "a.x", false, false, "no luck"])
        ]
    );
}

#[test]
fn a_log_without_rewrites_says_so() {
    let outcome =
        passtrace(&["rewrites", "--list", "--format", "json"], "Inline spilling GR64:%1 x\n");
    assert_eq!(outcome.json(), json!({"rewrites": []}));
    assert!(outcome.expect_status(1).stderr.contains("no rewrites"));
}

#[test]
fn an_instruction_that_is_modified_and_erased_is_no_result() {
    let log = "IC: Visiting:   %low = select i1 %less, i32 %a, i32 %b
IC: Replacing   %low = select i1 %less, i32 %a, i32 %b
    with   %0 = call i32 @llvm.smin.i32(i32 %a, i32 %b)
IC: Mod =   %low = select i1 %less, i32 %a, i32 %b
    New =   %1 = select i1 %less, i32 %a, i32 %b
IC: ERASE   %1 = select i1 %less, i32 %a, i32 %b
";
    let [only] = &listed(&[], log)[..] else { panic!("the erasure is part of the rewrite") };
    assert_eq!(only["after"], json!(["%0 = call i32 @llvm.smin.i32(i32 %a, i32 %b)"]));
}

#[test]
fn the_scalar_passes_give_rewrites() {
    let log = "  Constant: i32 8 =   %size = mul i32 2, 4
  Constant: @table = global i32 0 =   %at = phi ptr [ @table, %entry ]
EarlyCSE CSE LOAD:   %old = load i32, ptr %p, align 4  to:   store i32 %new, ptr %p, align 4
EarlyCSE DEAD STORE:   store i32 1, ptr %q, align 4  due to:   store i32 2, ptr %q, align 4
GVN REMOVING NONLOCAL LOAD:   %again = load i32, ptr %p, align 4
GVN removed:   %0 = load i32, ptr %p, align 4
GVN removed:   %twice = add i32 %a, %a
  Check if def 2 = MemoryDef(1) (  store i8 0, ptr %local, align 1) is at the end the function 
   ... MemoryDef is not accessed until the end of the function
";
    let expected = [
        "mul → (constant)",
        "phi → …",
        "load → (value)",
        "store → (erased)",
        "load → …",
        "add → (erased)",
        "store → (erased)",
    ];
    assert_eq!(shapes(&listed(&[], log)), expected);
}

#[test]
fn a_log_with_no_function_names_gets_advice_for_its_compiler() {
    let advice =
        |log: &[u8]| passtrace(&["rewrites", "--function", "f"], log).expect_status(1).stderr;
    let of_mlir = advice(&sample("mlir-illegal.log.xz"));
    assert!(of_mlir.contains("MLIR names one only") && !of_mlir.contains("llc"), "{of_mlir}");
    let of_llvm = advice(b"Combining: t5: i32 = mul t1, t2\n ... into: t6: i32 = shl t1, t3\n");
    assert!(of_llvm.contains("-debug-pass=Executions"), "{of_llvm}");
}

#[test]
fn a_checkout_gives_a_pattern_its_place() {
    let checkout = tempfile::tempdir().unwrap();
    let files = [
        (
            "Fold.cpp",
            "struct FoldNeg;\ntemplate <class Op>\nstruct FoldNeg final\n    : public OpRewritePattern<Op> {};\n\
                      class Twice : RewritePattern {};\n",
        ),
        ("Other.cpp", "struct Twice : RewritePattern {};\n"),
        (
            "Rules.td",
            "// def AddZero : no\n\ndef AddZero :\n  Pat<(Add $x, $zero), (replaceWithValue $x)>;\n",
        ),
    ];
    for (name, text) in files {
        std::fs::write(checkout.path().join(name), text).unwrap();
    }
    let rules = [
        "(anonymous namespace)::FoldNeg<mlir::a::NegOp>",
        "mlir::a::AddZero",
        "Twice",
        "Elsewhere",
    ];
    let log = rules.map(|rule| {
        format!(
            "Processing operation : 'a.x'(0x10) {{\nTrying to match \"{rule}\"\n\"{rule}\" result 1\n\
             }} -> success : at least one pattern matched\n"
        )
    });
    let args =
        ["rewrites", "--list", "--format=jsonl", "--checkout", checkout.path().to_str().unwrap()];
    let records = passtrace(&args, log.concat()).records();
    let places: Vec<_> = records.iter().map(|rewrite| rewrite["rule_at"].as_str()).collect();
    assert_eq!(places, [Some("Fold.cpp:3"), Some("Rules.td:3"), None, None]);
}
