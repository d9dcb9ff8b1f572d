//! The cause behind a reason, where decisions of one function bear on each other by position.

use crate::analysis::decisions::reader::Ended;
use crate::analysis::decisions::{Cause, Decision};
use crate::ir::{Notation, Position};
use rustc_hash::FxHashMap;

/// How debug lines and remarks say that the vectoriser cannot count a loop's iterations.
const UNCOUNTABLE: [&str; 3] =
    ["number of loop iterations", "uncountable loop", "number of iterations cannot be computed"];
/// LICM's reason in `catalog/remarks.txt`.
const OVERWRITTEN: &str = "the loop may overwrite it";

/// Names the instruction that debug lines blame by its place in the source, where they give that.
pub fn place_blamed_instruction(decision: &mut Decision) {
    let value = |name| decision.values.get(name).map(String::as_str);
    let column = value("by_column").and_then(|it| it.parse().ok());
    let Some(there) = Position::of_fields(value("by_position"), column) else { return };
    let place = there.seen_from(&decision.place().map(|it| it.file).unwrap_or_default());
    if let (Some(by), Some(reason)) = (decision.values.get("by"), &mut decision.reason)
        && reason.contains(by)
    {
        *reason = reason.replace(by, &format!("the {} at {place}", Notation::Ir.parts(by).opcode));
        decision.cause = Some(Cause::at(reason.clone(), &there));
    }
}

/// Follows a loop that cannot be counted to a load that stays in it, and that to what overwrites it.
pub fn link(decisions: &mut [Ended]) {
    let mut by_line = FxHashMap::<_, Vec<usize>>::default();
    for (index, Ended { decision, .. }) in decisions.iter().enumerate() {
        if ["gvn", "licm", "vectorize"].contains(&&*decision.kind) && decision.column.is_some() {
            let line = (decision.ir_function.clone(), decision.position.clone());
            by_line.entry(line).or_default().push(index);
        }
    }
    for on_line in by_line.into_values() {
        let on_line = || on_line.iter().map(|&index| (index, &decisions[index].decision));
        let mut causes: FxHashMap<_, _> = FxHashMap::default();
        for (_, load) in on_line().filter(|(_, it)| stays_in_loop(it)) {
            causes.entry(load.column).or_insert_with(|| clobberer(load, on_line().map(|it| it.1)));
        }
        let cause_of = |decision: &Decision| match stays_in_loop(decision) {
            true => causes[&decision.column].clone(),
            false if is_uncountable(decision) => {
                // A load before the loop's keyword belongs to an outer loop on the same line.
                let loads = on_line().map(|it| it.1).filter(|it| stays_in_loop(it));
                let load =
                    loads.filter(|it| it.column >= decision.column).min_by_key(|it| it.column)?;
                Some(of_loop(&load.place()?, causes[&load.column].clone()))
            }
            false => None,
        };
        let found: Vec<_> =
            on_line().filter_map(|(index, it)| Some((index, cause_of(it)?))).collect();
        for (index, cause) in found {
            decisions[index].decision.cause = Some(cause);
        }
    }
}

fn stays_in_loop(decision: &Decision) -> bool {
    decision.kind == "licm" && decision.reason.as_deref() == Some(OVERWRITTEN)
}

fn is_uncountable(decision: &Decision) -> bool {
    let reason = decision.reason.as_deref().unwrap_or_default();
    decision.kind == "vectorize" && UNCOUNTABLE.iter().any(|words| reason.contains(words))
}

/// GVN also blames what comes before the loop, so the nearest that follows the load is preferred.
fn clobberer<'d>(load: &Decision, on_line: impl Iterator<Item = &'d Decision>) -> Option<Cause> {
    let place = load.place()?;
    let kept = on_line.filter(|it| it.kind == "gvn" && it.done == Some(false));
    let causes = kept.filter(|it| it.column == load.column).filter_map(|it| it.cause.as_ref());
    let distance = |there: Position| {
        (there.file != place.file || there.line < place.line, there.line.abs_diff(place.line))
    };
    causes.min_by_key(|cause| cause.place().map(distance)).cloned()
}

fn of_loop(load: &Position, clobberer: Option<Cause>) -> Cause {
    let stays = format!("the load at {} stays in the loop", load.seen_from(&load.file));
    match clobberer {
        Some(cause) => Cause { text: format!("{stays}; {}", cause.text), ..cause },
        None => Cause::at(format!("{stays}, which may overwrite it"), load),
    }
}
