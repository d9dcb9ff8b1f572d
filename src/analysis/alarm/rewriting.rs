//! Finds the rewrites in the end of a log, and whether they feed one another.
//!
//! A healthy pass may apply one rule a thousand times, but to a thousand values. Rewriting is endless
//! only if what one round makes is what a later round rewrites.

use super::recent::{Recent, Step};
use crate::analysis::rewrites::notation::without_numbers;
use crate::analysis::rewrites::{Effect, Notation, Rewrite, Rewrites, Value};
use rustc_hash::FxHashMap;

/// Of an IR instruction, since only the start of a long line is kept.
const COMPARED_CHARACTERS: usize = 100;
/// The share of the lines that one chain of rewrites must span.
const MIN_CHAIN_SHARE: f64 = 0.4;

/// The rewrites that took effect in `steps`.
pub fn fired_in(recent: &Recent, steps: &[Step]) -> Vec<Rewrite> {
    let (mut rewrites, mut fired) = (Rewrites::default(), Vec::new());
    let mut take = |rewrite: Rewrite| fired.extend(rewrite.took_effect().then_some(rewrite));
    steps.iter().for_each(|step| rewrites.text(step.number, recent.body(step), &mut take));
    rewrites.finish(&mut take);
    fired
}

/// Whether a chain in which each rewrites what the one before made runs through much of `fired`.
pub fn feed_one_another(fired: &[Rewrite]) -> bool {
    let (Some(first), Some(last)) = (fired.first(), fired.last()) else { return false };
    let mut chain_starts = FxHashMap::default();
    let mut longest = 0;
    for rewrite in fired {
        let identity = |value| identity(rewrite.kind.notation(), value);
        let start = chain_starts.remove(&identity(&rewrite.before)).unwrap_or(rewrite.line);
        longest = longest.max(rewrite.line - start);
        let is_subject = |old: &Value| old.address == rewrite.before.address;
        let stays = rewrite.before.address.is_some()
            && !rewrite.effects.iter().any(|effect| match effect {
                Effect::Erased(old) | Effect::Replaced { old, .. } => is_subject(old),
                _ => false,
            });
        // An MLIR pattern that keeps its operation can go round by changing others.
        let changed = rewrite.effects.iter().filter_map(|effect| match effect {
            Effect::Changed { new, .. } if stays => Some(new),
            _ => None,
        });
        let made = rewrite.after.iter().chain(&rewrite.created).chain(changed);
        for value in made.chain(stays.then_some(&rewrite.before)) {
            chain_starts.insert(identity(value), start);
        }
    }
    longest > 0 && longest as f64 >= MIN_CHAIN_SHARE * (last.line - first.line) as f64
}

fn identity(notation: Notation, value: &Value) -> (Option<u64>, String) {
    let parts = notation.parts(value);
    let text = match notation {
        Notation::Mlir => parts.opcode.to_owned(),
        // A new instruction is printed before it has a name.
        Notation::Ir => {
            let operands = parts.operands.split(", !").next().unwrap_or_default();
            let text = format!("{} {}", parts.opcode, without_numbers(operands));
            text.chars().take(COMPARED_CHARACTERS).collect()
        }
        Notation::Dag | Notation::Machine => format!("{} {}", parts.name, parts.opcode),
    };
    (value.address, text)
}
