//! Works out from the effects of one of LLVM's rewrites what it replaced, and what it made.

use super::draft::Draft;
use super::driver::Driver;
use super::rewrite::{ERASE, Effect, Rewrite, Value};
use crate::ir::Notation;
use crate::ir::Parts;

/// These nodes only carry a result, and so make a poor shape.
const CARRIERS: [&str; 3] = ["CopyToReg", "CopyFromReg", "TokenFactor"];

pub fn conclude(mut draft: Draft) -> Rewrite {
    let rewrite = &mut draft.rewrite;
    let notation = rewrite.driver.notation();
    if rewrite.effects.is_empty() {
        return draft.finish(&[]);
    }
    match notation {
        Notation::Machine => of_machine_instruction(rewrite),
        _ => of_replacements(rewrite),
    }
    // The result that takes the old one's place, or else the last, since operands are made first.
    let name = notation.parts(&rewrite.before).name;
    let mut results = rewrite.after.iter().map(|value| notation.parts(value));
    let replacement = match rewrite.driver {
        Driver::DagCombine | Driver::DagLegalize | Driver::InstCombine => results.next(),
        _ => {
            let works = |parts: &Parts<'_>| !CARRIERS.contains(&parts.opcode);
            let namesake = results.clone().rfind(|parts| parts.name == name);
            namesake.or(results.clone().rfind(works)).or(results.next_back())
        }
    };
    let opcode = replacement.map(|parts| parts.opcode.to_owned());
    draft.finish(opcode.as_deref().as_slice())
}

/// The register whose place an operand of `new` takes, where `old` had `name`.
fn substitute<'t>(name: &str, old: &str, new: &'t str) -> Option<&'t str> {
    let notation = Notation::Machine;
    let mut pairs = notation
        .names(notation.parts(old).operands)
        .zip(notation.names(notation.parts(new).operands));
    pairs.find(|(old, new)| *old == name && *new != name).map(|(_, new)| new)
}

fn of_replacements(rewrite: &mut Rewrite) {
    let notation = rewrite.driver.notation();
    let pairs = rewrite.effects.iter().filter_map(|effect| match effect {
        Effect::Replaced { old, new: Some(new) } | Effect::Changed { old, new } => Some((old, new)),
        _ => None,
    });
    // A combine may leave the node that it looked at, and replace one of its operands.
    if !pairs.clone().any(|(old, _)| notation.is_same(old, &rewrite.before))
        && let Some((old, _)) = pairs.clone().next()
    {
        rewrite.before = old.clone();
    }
    let results = pairs.filter(|(old, _)| notation.is_same(old, &rewrite.before));
    rewrite.after = results.map(|(_, new)| new.clone()).collect();
    rewrite.after.dedup_by(|a, b| a.text == b.text);

    let created = rewrite.effects.iter().filter_map(|effect| match effect {
        Effect::Created(value) => Some(value),
        _ => None,
    });
    if rewrite.after.is_empty() {
        // These drivers name no result, but make nodes only to use them.
        rewrite.fired |= matches!(rewrite.driver, Driver::VectorLegalize | Driver::DagSelect)
            && (rewrite.reason.is_none() || rewrite.driver == Driver::VectorLegalize);
        rewrite.after.extend(created.filter(|_| rewrite.fired).cloned());
        return;
    }
    let operands = |value| notation.names(notation.parts(value).operands);
    let mut used: Vec<_> = rewrite.after.iter().flat_map(|value| operands(value)).collect();
    for value in created.rev() {
        if used.contains(&notation.parts(value).name) {
            used.extend(operands(value));
            rewrite.created.push(value.clone());
        }
    }
    rewrite.created.reverse();
}

fn of_machine_instruction(rewrite: &mut Rewrite) {
    let notation = Notation::Machine;
    let before = notation.parts(&rewrite.before);
    let (mut substituted, mut other_change) = (None, None);
    for effect in &rewrite.effects {
        match effect {
            Effect::Created(new) => rewrite.after.push(new.clone()),
            Effect::Changed { old, new } => {
                let takes_over = !before.name.is_empty() && notation.parts(new).name == before.name;
                if notation.is_same(old, &rewrite.before) || takes_over {
                    rewrite.after.push(new.clone());
                } else if let Some(name) = substitute(before.name, old, new) {
                    substituted = Some(Value { text: name.to_owned(), ..new.clone() });
                } else {
                    other_change = other_change.or(Some(new));
                }
            }
            _ => {}
        }
    }
    // Older selectors print an instruction again though they leave it alone.
    let is_left_alone =
        |after: &Value| notation.is_same(after, &rewrite.before) && !before.is_generic();
    if rewrite.driver == Driver::GlobalSelect
        && !rewrite.fired
        && rewrite.after.iter().all(is_left_alone)
    {
        rewrite.after.clear();
        return rewrite.effects.clear();
    }
    if rewrite.after.is_empty() {
        rewrite.after.extend(substituted.or(other_change.cloned()));
    }
    if rewrite.after.is_empty() && rewrite.effects.iter().all(|it| matches!(it, Effect::Erased(_)))
    {
        rewrite.action = rewrite.action.or(Some(ERASE));
    }
    rewrite.fired |= rewrite.reason.is_none();
}
