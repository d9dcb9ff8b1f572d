//! Finds that a log ends by going round, as when two combines undo each other.
//!
//! Healthy passes repeat their sites too, once for each instruction. In a cycle the words repeat as
//! well, and only numbers and the names of values change.

use super::recent::{Lead, Recent, Step};
use rustc_hash::FxHasher;
use std::hash::Hasher;

const MIN_ROUNDS: usize = 40;
const MIN_LINES: usize = 200;
/// The last lines may be cut short, or attributed without the help of what follows.
const RAGGED_LINES: usize = 4;
/// Of each line. Where a long line was cut depends on the width of the numbers in it.
const WORDS_COMPARED: usize = 12;

/// A cycle at the end of a log.
pub struct Cycle<'r> {
    pub first_line: u64,
    pub rounds: u64,
    /// The steps of the last round that begin a message.
    pub last_round: Vec<&'r Step>,
}

/// The cycle in which `recent` ends, if it does.
pub fn at_end(recent: &Recent) -> Option<Cycle<'_>> {
    let all = recent.steps_in_scope();
    (0..=RAGGED_LINES).find_map(|ragged| {
        let steps = &all[..all.len().checked_sub(ragged)?];
        let (period, cycle) = repeating_end(recent, steps)?;
        let lead = lead_of(recent, cycle);
        // Aligned with the cycle's start, which is more often a decision's start than its end is.
        let rounds = (lead.steps + cycle.len()) / period;
        let round = &cycle[(rounds - 1) * period - lead.steps..][..period];
        let last_round: Vec<_> = round.iter().filter(|step| step.begins_message).collect();
        let is_cycle = !last_round.is_empty() && !is_counting(recent, &cycle[..2 * period]);
        is_cycle.then_some(Cycle { first_line: lead.first_line, rounds: rounds as u64, last_round })
    })
}

/// The lead that `recent` will have once its first `forgotten` steps are gone.
pub fn lead(recent: &Recent, forgotten: usize) -> Option<Lead> {
    let kept = recent.steps().len() - forgotten;
    let steps = Some(recent.steps_in_scope()).filter(|steps| steps.len() > kept)?;
    let (_, cycle) = repeating_end(recent, steps)?;
    let mut lead = lead_of(recent, cycle);
    lead.steps += cycle.len().checked_sub(kept)?;
    Some(lead)
}

/// Whether `two_rounds` differ as steps through a list or a table do: one site prints something else
/// each time, or numbers change that name no value, as in `Match failed at index 35230`.
fn is_counting(recent: &Recent, two_rounds: &[Step]) -> bool {
    let (first, second) = two_rounds.split_at(two_rounds.len() / 2);
    let differ = first.iter().zip(second).any(|(a, b)| recent.text(a) != recent.text(b));
    let is_one_site = first.iter().all(|step| step.origin == first[0].origin);
    let names_value = first.iter().any(|step| words(recent.text(step)).any(is_value));
    differ && (is_one_site || !names_value)
}

/// What came before `cycle`: nothing, unless that goes back to the start of the window.
fn lead_of(recent: &Recent, cycle: &[Step]) -> Lead {
    let first_line = cycle[0].number;
    let earlier = recent.lead.filter(|_| first_line == recent.steps()[0].number);
    earlier.unwrap_or(Lead { first_line, steps: 0 })
}

/// The period and the steps of the longest end of `steps` that goes round often enough.
fn repeating_end<'s>(recent: &Recent, mut steps: &'s [Step]) -> Option<(usize, &'s [Step])> {
    // Origins are cheaper to compare than words, and rule out most of a log.
    let by_origin = |step: &Step| step.origin.map_or(u64::MAX, |origin| origin.0.into());
    let by_words = |step: &Step| shape(recent.text(step)) ^ by_origin(step);
    let mut period = 0;
    for key in [&by_origin as &dyn Fn(&Step) -> u64, &by_words] {
        let keys: Vec<_> = steps.iter().rev().map(key).collect();
        let length;
        (period, length) = repeating_start(&keys)?;
        steps = &steps[steps.len() - length..];
    }
    Some((period, steps))
}

/// The period and the length of the longest start of `keys` that repeats often enough. This is the
/// failure function of Knuth, Morris and Pratt: a prefix less its longest border is its period.
fn repeating_start(keys: &[u64]) -> Option<(usize, usize)> {
    let mut borders = vec![0; keys.len()];
    let mut longest = None;
    for end in 1..keys.len() {
        let mut border = borders[end - 1];
        while border > 0 && keys[end] != keys[border] {
            border = borders[border - 1];
        }
        borders[end] = border + usize::from(keys[end] == keys[border]);
        let (period, length) = (end + 1 - borders[end], end + 1);
        if length >= MIN_LINES.max(period * MIN_ROUNDS) {
            longest = Some((period, length));
        } else if period * MIN_ROUNDS > keys.len() {
            // Periods only grow.
            break;
        }
    }
    longest
}

/// A hash of the words of `text`, without those that hold a digit or name a value.
fn shape(text: &[u8]) -> u64 {
    let mut hasher = FxHasher::default();
    for word in words(text).take(WORDS_COMPARED) {
        if !is_value(word) && !word.iter().any(u8::is_ascii_digit) {
            hasher.write(word);
        }
    }
    hasher.finish()
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let parts = text.split(|byte| !byte.is_ascii_alphanumeric() && !b"%._".contains(byte));
    parts.filter(|word| !word.is_empty())
}

/// `%x` in IR and machine IR, or `t12` in a DAG.
fn is_value(word: &[u8]) -> bool {
    matches!(word, [b'%', ..] | [b't', b'0'..=b'9', ..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_shortest_period_of_the_longest_repeat() {
        let keys: Vec<u64> = [1, 1, 2].repeat(100).into_iter().chain([1, 7, 7]).collect();
        assert_eq!(repeating_start(&keys), Some((3, 301)));
        assert_eq!(repeating_start(&keys[..150]), None);
    }

    #[test]
    fn numbers_and_names_are_not_part_of_a_shape() {
        assert_eq!(shape(b"t9: i32 = add %a.i, 0x5f"), shape(b"t10: i32 = add %a.i.i, 0xe0"));
        assert_ne!(shape(b"t9: i32 = add t1, t2"), shape(b"t9: i32 = sub t1, t2"));
    }
}
