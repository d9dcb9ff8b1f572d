//! `passtrace why`, `--range`, and the decisions in `diff` and in the summary.

mod conversion;
#[cfg(unix)]
mod python;
mod reasons;
mod spills;

use crate::support::{excerpt, passtrace, records, sample, summary, texts};
use serde_json::{Value, json};

const LOOPS: &str = "opt-loops.log.xz";
const SPILLS: &str = "x86-spills.log.xz";
const ILLEGAL: &str = "mlir-illegal.log.xz";

#[track_caller]
fn decisions(args: &[&str], log: impl AsRef<[u8]>) -> Vec<Value> {
    let json = passtrace(&[&["why", "--format", "json"], args].concat(), log).json();
    json["decisions"].as_array().unwrap().clone()
}

/// Each decision of `kind` as `function | subject | done | verdict | reason`.
#[track_caller]
fn rows(kind: &str, log: impl AsRef<[u8]>) -> Vec<String> {
    let row = |decision: &Value| {
        let fields =
            ["ir_function", "subject", "done", "verdict", "reason"].map(|it| &decision[it]);
        fields.map(|field| field.as_str().map_or(field.to_string(), String::from)).join(" | ")
    };
    decisions(&["--kind", kind], log).iter().map(row).collect()
}

fn text(name: &str) -> String {
    String::from_utf8(sample(name)).unwrap()
}

fn diff(first: &str, second: &str, args: &[&str]) -> crate::support::Outcome {
    let paths = [first, second].map(|name| format!("samples/{name}.log.xz"));
    passtrace(&[&["diff", &paths[0], &paths[1]], args].concat(), "")
}

#[test]
fn calls() {
    let rows = rows("inline", sample(LOOPS));
    assert_eq!(rows.len(), 11);
    assert_eq!(rows[0], "describe | bits | true | inlined | cost -35, threshold 337");
    assert_eq!(rows[10], "check | describe | false | not inlined | cost 460, threshold 337");
}

#[test]
fn loops_and_what_their_memory_accesses_forbid() {
    let expected = [
        "scale | for.body | true | vectorised, width 4 | \
         an iteration costs 5 scalar, 5 at width 2, 2.5 at width 4",
        "smooth | for.body | false | not vectorised | memory conflicts: \
         unsafe dependent memory operations: an access depends on one 4 bytes before it",
    ];
    assert_eq!(rows("vectorize", sample(LOOPS)), expected);
}

#[test]
fn a_loop_that_is_unrolled_at_the_last_try() {
    let rows = rows("unroll", excerpt("numba-dot.log.xz", "Loop Unroll: F[", 15_000));
    assert!(rows[0].contains("B62 | false | not unrolled | the trip count is not constant"));
    assert!(rows[rows.len() - 1].contains("B62 | true | unrolled by 8"), "{rows:#?}");
}

#[test]
fn spills_have_a_slot_each() {
    let rows = rows("spill", sample(SPILLS));
    assert_eq!(rows.len(), 3);
    assert_eq!(rows[2], "blend | %2 | true | spilled | to slot 2; 6 splits tried, weight 0.0202");
}

#[test]
fn a_piece_of_a_register_and_a_promoted_constant() {
    let log = sample("aarch64-gisel.log.xz");
    assert!(rows("spill", &log)[0].starts_with("paint_twice | %20, split from %1 | true"));
    let [constant] = &rows("promote-constant", &log)[..] else { panic!("one is promoted") };
    assert!(constant.contains("[<4 x i32> <i32 0, i32 32, "), "{constant}");
    assert!(constant.ends_with("promoted | to @_PromotedConst, loaded in 1 place for 2 uses"));
}

#[test]
fn a_function_is_specialised_for_the_candidates_that_are_listed() {
    let log = text("opt-specialize.log.xz");
    let add = "reduce | reduce with add | true | specialised | score 522";
    let larger = "reduce | reduce with larger | true | specialised | score 517";
    assert_eq!(rows("specialize", &log), [add, larger]);
    let unlisted = log.replace(
        &excerpt("opt-specialize.log.xz", "FnSpecialization: Function reduce , score 517", 2),
        "",
    );
    let refused = "reduce | reduce with larger | false | not specialised | bonus: Inlining 517 (4308%); size 12";
    assert_eq!(rows("specialize", unlisted), [add, refused]);
}

#[test]
fn loads_and_stores_of_a_frame() {
    let expected = [
        "weigh | load in .LBB07 (opcode 2584) | true | removed | its own register still has what was stored",
        "weigh | store in .LBB07 (opcode 2577) | true | removed | nothing reads its 8 bytes at offset -32",
    ];
    assert_eq!(rows("frame", sample("bolt-frame-opt.log.xz")), expected);
}

#[test]
fn bundles_unrolled_loops_and_a_silent_inlining_in_llvm_23() {
    let found =
        decisions(&["--kind", "inline,vectorize,slp,unroll"], sample("opt-unrolled.log.xz"));
    let done = found.iter().filter(|it| it["done"] == true);
    let done: Vec<_> =
        done.map(|it| json!([it["ir_function"], it["kind"], it["verdict"]])).collect();
    let expected = [
        json!(["trace", "inline", "inlined"]),
        json!(["trace", "unroll", "unrolled fully"]),
        json!(["shift", "slp", "vectorised"]),
        json!(["shift", "slp", "vectorised"]),
        json!(["chain", "unroll", "unrolled by 8"]),
    ];
    assert_eq!(done, expected);
    let chain = found.iter().find(|it| it["kind"] == "vectorize").unwrap();
    assert_eq!(chain["position"], "unrolled.c:18");
}

#[test]
fn instructions_that_global_isel_gives_up_on() {
    let expected = [
        "ticks | G_READSTEADYCOUNTER | false | stayed illegal | \
         no rule of the target covers %0:_(i64) = G_READSTEADYCOUNTER",
        "larger | G_FMAXIMUM | false | stayed illegal | \
         its action failed on %2:_(f128) = G_FMAXIMUM %0:_, %1:_",
    ];
    assert_eq!(rows("legalize", sample("gisel-illegal.log.xz")), expected);
}

#[test]
fn the_range_of_a_decision_is_its_evidence() {
    let log = sample(LOOPS);
    let missed = &decisions(&["--missed", "--kind", "inline"], &log)[0];
    let range = format!("{}-{}", missed["line"], missed["last_line"]);
    let shown = records(&["--range", &range], &log);
    let shown = texts(&shown);
    assert!(shown[0].contains("Analyzing call of describe"), "{shown:#?}");
    assert!(shown[shown.len() - 1].contains("NOT Inlining"), "{shown:#?}");
    assert_eq!(summary(&["--range", &range, "--pass", "inline"], &log)["rows"][0]["lines"], 1);
    assert_eq!(decisions(&["--range", &range], &log), std::slice::from_ref(missed));
}

#[test]
fn a_decision_that_the_log_cuts_off_has_no_outcome() {
    let cut = [
        (LOOPS, "LV: Checking a loop in 'smooth'", "vectorize"),
        (LOOPS, "    Inlining (cost", "inline"),
        (SPILLS, "Inline spilling", "spill"),
        ("opt-specialize.log.xz", "FnSpecialization: Analysing bonus", "specialize"),
    ];
    for (name, start, kind) in cut {
        let found = decisions(&["--kind", kind], excerpt(name, start, 1));
        let outcomes: Vec<_> = found.iter().map(|it| (&it["done"], &it["verdict"])).collect();
        assert_eq!(outcomes, [(&Value::Null, &json!("outcome not in the log"))], "{kind}");
    }
}

#[test]
fn a_candidate_is_not_refused_while_the_list_of_the_chosen_may_go_on() {
    let log = text("opt-specialize.log.xz");
    let cut = &log[..log.find("FnSpecialization: Function reduce , score 517").unwrap()];
    let done: Vec<_> =
        decisions(&["--kind", "specialize"], cut).iter().map(|it| it["done"].clone()).collect();
    assert_eq!(done, [json!(true), Value::Null]);
}

#[test]
fn the_legacy_inliner_has_inlined_once_it_goes_on() {
    let log = "Inliner visiting SCC: draw: 1 call sites.
    Inlining (cost=5, threshold=225), Call:   call void @dot(i32 %x)
Inliner visiting SCC: main: 0 call sites.
";
    assert_eq!(rows("inline", log), ["draw | dot | true | inlined | cost 5, threshold 225"]);
}

#[test]
fn the_schedulers_picks_are_listed_only_on_request() {
    let log = excerpt(SPILLS, "********** MI Scheduling", 1500);
    let picks = decisions(&["--kind", "schedule"], &log);
    assert_eq!(picks.len(), log.matches("\nScheduling SU(").count());
    let contested = picks.iter().find(|it| it["values"]["heuristic"] == "ORDER").unwrap();
    assert_eq!(contested["subject"], "SU(2) %0:gr64 = COPY $rdi");
    let reason =
        "no heuristic told them apart, so the original order stays; over SU(1) COPY, SU(0) COPY";
    assert_eq!(contested["reason"], reason);
    assert!(decisions(&[], &log).iter().all(|it| it["kind"] != "schedule"));
}

#[test]
fn a_pasted_log_gives_the_same_decisions() {
    for name in [LOOPS, SPILLS] {
        let pasted = text(name).replace('\t', "    ").replace('\n', " \r\n");
        assert_eq!(decisions(&[], pasted), decisions(&[], sample(name)), "{name}");
    }
}

#[test]
fn the_filters_select_decisions() {
    let log = sample(LOOPS);
    let subjects = |args: &[&str]| -> Vec<Value> {
        decisions(args, &log).iter().map(|it| json!([it["ir_function"], it["kind"]])).collect()
    };
    let smooth = [json!(["smooth", "vectorize"])];
    assert_eq!(subjects(&["--function", "smooth", "--pass", "loop-vectorize"]), smooth);
    assert_eq!(subjects(&["--grep", "unsafe dependent"]), smooth);
    assert_eq!(subjects(&["--missed", "--running-pass", "LoopVectorizePass"]), smooth);
    assert!(subjects(&["--exclude-pass", "inline"]).iter().all(|it| it[1] != "inline"));
    passtrace(&["why", "--kind", "vectorise"], &log).expect_error("did you mean vectorize?");
    let none = passtrace(&["why", "--kind", "spill"], &log).expect_status(1);
    assert!(none.stderr.contains("-debug-only=regalloc"), "{}", none.stderr);
}

#[test]
fn an_illegal_operation_is_an_alarm_with_the_patterns_tried() {
    let alarm = &summary(&[], sample(ILLEGAL))["alarms"][0];
    let cause = "cmpf currently only supported on floats, not tensors/vectors thereof";
    assert_eq!((&alarm["kind"], &alarm["operation"]), (&json!("error"), &json!("arith.cmpf")));
    assert_eq!(alarm["running_pass"], "ConvertArithToEmitC");
    let pattern = json!({"pattern": "{anonymous}::CmpFOpConversion", "reason": cause});
    assert_eq!(alarm["patterns"][1], pattern);
    for args in [&[][..], &["why"]] {
        let table = passtrace(args, sample(ILLEGAL)).stdout;
        assert!(table.contains("arith.cmpf") && table.contains(cause), "{table}");
    }
}

#[test]
fn a_long_error_is_cut_in_the_table_only() {
    let caret = "          ^\n";
    let log = text(ILLEGAL).replace(caret, &format!("{caret}{}", "  reproducer\n".repeat(50)));
    let quoted = |args: &[&str]| passtrace(args, &log).stdout.matches("  reproducer").count();
    assert_eq!((quoted(&[]), quoted(&["--format", "json"])), (1, 50));
}

#[test]
fn a_failure_that_a_conversion_gets_over_is_left_out() {
    let log = text(ILLEGAL);
    assert!(log.matches("no matched legalization pattern").count() > 1);
    let [illegal] = &rows("legalize", log)[..] else { panic!("one operation stays illegal") };
    assert!(
        illegal.ends_with("arith.cmpf | false | stayed illegal | no matched legalization pattern")
    );
}

#[test]
fn diff_opens_with_the_decision_that_a_flag_turned() {
    let outcome = diff("opt-loops", "opt-loops-changed", &[]).expect_status(1);
    assert_eq!(outcome.stdout.lines().nth(2), Some("check, call describe: not inlined → inlined"));
    let json = diff("opt-loops", "opt-loops-changed", &["--format", "json"]).json();
    let [changed] = &json["decisions"].as_array().unwrap()[..] else { panic!("{json}") };
    assert_eq!((&changed["change"], &changed["subject"]), (&json!("turned"), &json!("describe")));
    assert_eq!(changed["outcomes"][1][0]["values"]["threshold"], "750");
}

#[test]
fn more_trials_are_said_to_be_that() {
    let refusal = excerpt(LOOPS, "    NOT Inlining", 1);
    let log = text(LOOPS).replace(&refusal, &refusal.repeat(3));
    let report = passtrace(&["diff", "samples/opt-loops.log.xz", "-"], log).stdout;
    let same = "check, call describe: the same outcome, not inlined ×1 → not inlined ×3";
    assert_eq!(report.lines().nth(2), Some(same));
}

#[test]
fn two_runs_of_a_numba_script_are_equal() {
    assert_ne!(sample("numba-dot.log.xz"), sample("numba-dot-again.log.xz"));
    diff("numba-dot", "numba-dot-again", &[]).expect_status(0);
}

#[test]
fn a_numba_function_is_known_by_its_name_whatever_its_options() {
    let report = diff("numba-dot", "numba-dot-fast", &["--demangle"]).expect_status(1).stdout;
    let first = report.lines().nth(2).unwrap();
    assert!(first.starts_with("__main__::dot[abi:v1][abi:…]("), "{report}");
    assert!(first.contains(": not vectorised → vectorised, width "), "{report}");
    assert!(!report.contains("Only in the"), "{report}");

    let args = ["--function", "dot", "--kind", "vectorize", "--demangle"];
    let found = &decisions(&args, sample("numba-dot.log.xz"))[0];
    assert_eq!(found["reason"], "cannot prove it is safe to reorder floating-point operations");
    assert!(found["ir_function"].as_str().unwrap().contains("[abi:c8tJ"), "{found}");
}

#[test]
fn a_function_that_was_only_renamed_is_no_difference() {
    let log = text(SPILLS).replace("blend", "mix");
    let args = ["diff", "--format", "json", "samples/x86-spills.log.xz", "-"];
    assert_eq!(passtrace(&args, log).expect_status(0).json()["renamed"], json!([["blend", "mix"]]));
}

#[test]
fn a_catalog_adds_the_kind_that_the_docs_show() {
    let page = include_str!("../../docs/decision-rules.md");
    let block = |name: &str| page.split(name).nth(1).unwrap().split("```").nth(1).unwrap();
    let catalog = tempfile::NamedTempFile::new().unwrap();
    let args = ["why", "--catalog", catalog.path().to_str().unwrap()];
    std::fs::write(&catalog, block("`hoist.catalog`")).unwrap();
    let printed = passtrace(&args, block("`hoist.log`").trim_start()).expect_status(0).stdout;
    assert_eq!(printed.trim(), block("hoist.log` prints").trim());
    let twice = passtrace(&[&args[..], &args[1..]].concat(), block("`hoist.log`").trim_start());
    assert_eq!(twice.stdout, printed);

    std::fs::write(&catalog, block("`hoist.catalog`").replace(" close ", " shut ")).unwrap();
    passtrace(&args, "").expect_error("unknown keyword");
}

#[test]
fn a_long_list_is_written_in_parts_and_is_whole() {
    const FUNCTIONS: usize = 45_000;
    let call = |n| {
        format!(
            "Inlining calls in: f{n}\n      Analyzing call of g... (caller:f{n})\n    \
             NOT Inlining (cost=460, threshold=337), Call:   call void @g(i32 %a)\n"
        )
    };
    let log: String = (0..FUNCTIONS).map(call).collect();
    let listed = decisions(&[], &log);
    assert!(
        listed
            .iter()
            .map(|it| it["ir_function"].as_str().unwrap().to_owned())
            .eq((0..FUNCTIONS).map(|n| format!("f{n}")))
    );
    let table = passtrace(&["why"], &log).stdout;
    assert_eq!(table.split("\n\n").filter(|it| it.lines().count() == 2).count(), FUNCTIONS);
    passtrace(&["why", "--format=json", "--pass=inline,nosuch"], &log).expect_status(2).json();
}
