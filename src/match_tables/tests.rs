//! The generated tables themselves are read in `tests/cli/match_tables.rs`.

use super::table::Table;
use super::{MatchTables, Use, tracker::Tracker};
use crate::analysis::table_step::StepResult;
use crate::decode::{Decoder, Line};
use crate::model::{CatalogChoice, Model};
use std::fs;

/// In the form of release 19, which states no indexes.
const COMBINER: &str = "  constexpr static uint8_t MatchTable0[] = {
    GIM_Try, /*On fail goto*//*Label 0*/ GIMT_Encode4(11), // Rule ID 0 //
      GIM_CheckSimplePredicate, GIMT_Encode2(GICXXPred_Simple_IsRule0Enabled),
      // Combiner Rule #0: add_zero
      GIR_DoneWithCustomAction, /*Fn*/GIMT_Encode2(GICXXCustomAction_GICombiner0),
    // Label 0: @11
    GIM_Try, /*On fail goto*//*Label 1*/ GIMT_Encode4(21), // Rule ID 1 //
      GIM_CheckOpcode, /*MI*/0, GIMT_Encode2(TargetOpcode::G_MUL),
      // Combiner Rule #1: mul_one @ [x[0]]; wip_match_opcode 'G_MUL'
      GIR_EraseRootFromParent_Done,
    // Label 1: @21
    GIM_Reject,
    }; // Size: 22 bytes
";

/// For each line with an index: its result, its entry and its rules.
fn steps(log: &str) -> Result<Vec<(StepResult, String, String)>, String> {
    let build = tempfile::tempdir().unwrap();
    let target = build.path().join("lib/Target/Toy");
    fs::create_dir_all(&target).unwrap();
    fs::write(target.join("ToyGenGICombiner.inc"), COMBINER).unwrap();
    let tables = MatchTables::open(build.path(), Use::Required, drop).unwrap();
    let (mut tracker, mut steps) = (Tracker::new(&tables), Vec::new());
    let mut sink = |line: &Line<'_>| {
        let step = tracker.step(line)?;
        steps.extend(step.map(|step| {
            let rules: Vec<_> = step.patterns().iter().map(|pattern| &*pattern.text).collect();
            (step.result, step.check(), rules.join(" "))
        }));
        Ok(())
    };
    let model = Model::new(CatalogChoice::default()).unwrap();
    let mut decoder = Decoder::new(&model, None);
    let fed = decoder.feed(log.as_bytes(), &mut sink);
    fed.and_then(|()| decoder.finish(&mut sink)).map_err(|error| error.to_string())?;
    Ok(steps)
}

#[test]
fn a_combiner_is_followed_from_rule_to_rule() {
    let log = "1: Begin try-block\n11: GIR_DoneWithCustomAction(FnID=1)\n11: Rejected\n\
               11: Resume at 11 (0 try-blocks remain)\n12: Begin try-block\n\
               20: GIM_CheckOpcode(MIs[0], ExpectedOpcode=55) // Got=55\n\
               21: GIR_EraseRootFromParent_Done\n";
    let steps = steps(log).unwrap();
    let verdicts: Vec<_> = steps.iter().map(|(result, _, rule)| (*result, &**rule)).collect();
    use StepResult::*;
    let (first, second) = ("add_zero", "mul_one");
    assert_eq!(verdicts[..3], [(Begins, first), (Completes, first), (Fails, first)]);
    assert_eq!(
        verdicts[3..],
        [(Runs, second), (Runs, second), (Runs, second), (Completes, second)]
    );
    assert_eq!(steps[5].1, "GIM_CheckOpcode, /*MI*/0, TargetOpcode::G_MUL");
}

#[test]
fn an_index_that_makes_no_sense_is_refused() {
    for log in ["1: Begin try-block\n7: Begin try-block\n", "1: Begin try-block\n99: Rejected\n"] {
        assert!(steps(log).unwrap_err().contains("fits line 2"));
    }
}

#[test]
fn a_table_that_was_miscounted_or_cut_is_refused() {
    let parse = |text: String| Table::parse(text).map(|table| table.is_some());
    assert_eq!(
        parse(COMBINER.replace("22 bytes", "23 bytes")),
        Err("its table has not the size it states")
    );
    assert_eq!(parse(COMBINER[..200].to_owned()), Err("its table has no end"));
    assert_eq!(parse("int other;".to_owned()), Ok(false));
}
