//! MLIR's failures. The logs are fixtures in the words of MLIR 23.

use super::{decisions, rows};
use crate::support::{passtrace, summary};
use serde_json::{Value, json};

/// A pattern makes a legal constant and an operation that the target refuses, two levels down.
const FAILURE: &str = r#"[dialect-conversion:1] Legalizing operation : 'tide.ebb' (0x10) {
[dialect-conversion:1]   * Pattern : 'tide.ebb -> ()' {
[pattern-application PatternApplicator.cpp:209 1] Trying to match "LowerEbb"
[dialect-conversion:1]     ** Insert  : 'arith.constant' (0x20) (was detached)
[dialect-conversion:1]     ** Insert  : 'tide.wave' (0x30) (was detached)
[dialect-conversion:1]     ** Insert  : 'tide.buoy' (0x8)
[dialect-conversion:1]     ** Replace : 'tide.ebb'(0x10)
[pattern-application PatternApplicator.cpp:224 1]  -> matchAndRewrite successful
[dialect-conversion:1]     Legalizing operation : (0x18) {
[dialect-conversion:1]     } -> SUCCESS : operation marked 'ignored' during conversion
[dialect-conversion:1]     Legalizing operation : 'arith.constant' (0x20) {
[dialect-conversion:1]       * Pattern : 'arith.constant -> ()' {
[pattern-application PatternApplicator.cpp:209 1] Trying to match "LowerConstant"
[dialect-conversion:1]         ** Replace : 'arith.constant'(0x20)
[pattern-application PatternApplicator.cpp:224 1]  -> matchAndRewrite successful
[dialect-conversion:1]       } -> SUCCESS : pattern applied successfully
[dialect-conversion:1]     } -> SUCCESS
[dialect-conversion:1]     Legalizing operation : 'tide.wave' (0x30) {
[tide-target Target.cpp:12 1] tide.wave needs the feature 'swell'
[dialect-conversion:1]       * Pattern : 'tide.wave -> ()' {
[pattern-application PatternApplicator.cpp:209 1] Trying to match "LowerWave"
[dialect-conversion:1]         ** Failure : the height is not constant
[pattern-application PatternApplicator.cpp:224 1]  -> matchAndRewrite failed
[dialect-conversion:1]       } -> FAILURE : pattern failed to match
[dialect-conversion:1]     } -> FAILURE : no matched legalization pattern
[dialect-conversion:1]   } -> FAILURE : failed to legalize generated operation 'tide.wave'(0x30)
[dialect-conversion:1] } -> FAILURE : pattern failed to match
[dialect-conversion:1] } -> FAILURE : no matched legalization pattern
[dialect-conversion:1] //===-------------------------------------------===//
"#;

const CAUSE: &str = "failed to legalize generated operation 'tide.wave': no matched legalization \
    pattern: tide.wave needs the feature 'swell'; tried LowerWave: the height is not constant";

#[test]
fn each_form_of_the_error_gets_its_position_and_the_deepest_cause() {
    let errors = [
        "sea.mlir:5:8: error: failed to legalize operation 'tide.ebb'",
        "loc(\"sea.mlir\":5:8): error: failed to legalize operation 'tide.ebb'",
        "loc(\"x\"(\"sea.mlir\":5:8)): error: failed to legalize operation 'tide.ebb': \"tide.ebb\"()",
        "Traceback (most recent call last):\n  File \"a.py\", line 2, in <module>\n\
         MLIRError: Failure while executing pass pipeline:\n\
         error: \"sea.mlir\":5:8: failed to legalize operation 'tide.ebb'",
    ];
    let tried = json!([{"pattern": "LowerEbb", "reason": CAUSE}]);
    for error in errors {
        let log = format!("{FAILURE}{error}\n");
        let [found] = &decisions(&[], &log)[..] else { panic!("one decision for {error}") };
        assert_eq!((&found["position"], &found["done"]), (&json!("sea.mlir:5"), &json!(false)));
        assert_eq!(found["tried"], tried);
        assert_eq!(summary(&[], &log)["alarms"][0]["patterns"], tried, "{error}");
    }
}

#[test]
fn a_failure_that_ends_the_log_has_no_outcome() {
    let [found] = &decisions(&[], FAILURE)[..] else { panic!("one operation failed last") };
    assert_eq!((&found["subject"], &found["done"]), (&json!("tide.ebb"), &Value::Null));
    assert_eq!(found["tried"][0]["reason"], CAUSE);

    let later = "[dialect-conversion:1] Legalizing operation : 'tide.flow' (0x40) {\n";
    for going_on in [later, "[pass-manager Pass.cpp:549 1] Running pass 'CSE' on operation 'm'\n"] {
        assert!(decisions(&[], format!("{FAILURE}{going_on}")).is_empty(), "{going_on}");
    }
}

#[test]
fn an_unresolved_materialization_is_a_failure_of_its_own() {
    let error = "sea.mlir:3:1: error: failed to legalize unresolved materialization from ('index') to \
        ('i64') that remained live after conversion\n\
        sea.mlir:4:1: note: see existing live user here: tide.log %0 : i64\n";
    let expected = "null | builtin.unrealized_conversion_cast | false | stayed illegal | \
        unresolved materialization from ('index') to ('i64'); still used by tide.log %0 : i64";
    assert_eq!(rows("legalize", format!("{FAILURE}{error}")), [expected]);
}

#[test]
fn a_rollback_undoes_the_patterns_inside_it_and_a_moved_operation_is_no_result() {
    let listed =
        passtrace(&["rewrites", "--list", "--failed", "--format", "jsonl"], FAILURE).records();
    let brief: Vec<_> = listed.iter().map(|it| json!([it["shape"], it["rolled_back"]])).collect();
    let expected = [
        json!(["tide.ebb → tide.wave, arith.constant", true]),
        json!(["arith.constant → (value)", true]),
        json!(["tide.wave", false]),
    ];
    assert_eq!(brief, expected);
}
