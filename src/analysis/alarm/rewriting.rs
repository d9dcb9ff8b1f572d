//! Finds the rewrites in the end of a log, and whether they feed one another.
//!
//! A healthy pass may apply one rule a thousand times, but to a thousand values. Rewriting is endless
//! only if what one round makes is what a later round rewrites.

use super::recent::{Recent, RecentLine};
use crate::analysis::rewrites::{Effect, Rewrite, Rewrites, Value};
use crate::ir::{Notation, without_metadata, without_numbers};
use rustc_hash::FxHashMap;

/// So much of an IR instruction is compared, since only the start of a long line is kept.
const COMPARED_CHARACTERS: usize = 100;
/// The share of the lines that one chain of rewrites must span.
const MIN_CHAIN_SHARE: f64 = 0.4;

/// The rewrites that took effect in `steps`. Only a log's end is read so, which spares a summary
/// the cost of reading all its rewrites.
pub fn fired_in(recent: &Recent, steps: &[RecentLine]) -> Vec<Rewrite> {
    let mut rewrites = Rewrites::default();
    let mut fired = Vec::new();
    for step in steps {
        rewrites.text(step.number, recent.body(step));
        fired.extend(rewrites.done.drain(..).filter(Rewrite::took_effect));
    }
    rewrites.finish();
    fired.extend(rewrites.done.into_iter().filter(Rewrite::took_effect));
    fired
}

/// Whether a chain in which each rewrites what the one before made runs through much of `fired`.
pub fn feed_one_another(fired: &[Rewrite]) -> bool {
    let (Some(first), Some(last)) = (fired.first(), fired.last()) else { return false };
    let mut chain_starts = FxHashMap::default();
    let mut longest = 0;
    for rewrite in fired {
        let identity = |value| identity(rewrite.driver.notation(), value);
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
            let operands = without_metadata(parts.operands);
            let text = format!("{} {}", parts.opcode, without_numbers(operands));
            text.chars().take(COMPARED_CHARACTERS).collect()
        }
        Notation::Dag | Notation::Machine => format!("{} {}", parts.name, parts.opcode),
    };
    (value.address, text)
}
