//! Finds that a log ends by going round, as when two combines undo each other.
//!
//! Healthy passes repeat their sites too, once for each instruction. In a cycle the words repeat as
//! well, and only numbers and the names of values change.

use super::recent::{ForgottenRounds, Recent, RecentLine};
use super::rewriting;
use crate::analysis::rewrites::{Rewrite, is_of_bounded_loop};
use rustc_hash::{FxHashSet, FxHasher};
use std::hash::{BuildHasher, Hasher};

const MIN_ROUNDS: usize = 40;
const MIN_LINES: usize = 200;
/// Fewer rounds will do if they fill this many lines, and their rewrites feed one another.
const MIN_FED_ROUNDS: usize = 5;
const MIN_FED_LINES: usize = 8000;
const MAX_ROUND_LINES: usize = 21_000;
/// A round with more passes is a whole pipeline, which a program may run on one input many times.
const MAX_PASSES: usize = 16;
/// The last lines may be cut short, or attributed without the help of what follows.
const RAGGED_LINES: usize = 4;
/// So many words of each line are compared. Where a long line was cut depends on the width of the numbers in it.
const WORDS_COMPARED: usize = 12;

pub struct Cycle<'r> {
    pub first_line: u64,
    pub rounds: u64,
    /// It may have begun before `first_line`, and gone round more often.
    pub is_longer: bool,
    /// The steps of the last round that begin a message.
    pub last_round: Vec<&'r RecentLine>,
    /// The rewrites of one round.
    pub rewrites: Vec<Rewrite>,
}

pub fn at_end(recent: &Recent) -> Option<Cycle<'_>> {
    let all = recent.steps_in_scope();
    let repeat = (0..=RAGGED_LINES)
        .find_map(|ragged| repeating_end(recent, &all[..all.len().checked_sub(ragged)?]));
    let mut cycle = repeat
        .and_then(|(period, steps)| of_lines(recent, period, steps))
        .or_else(|| of_rewrites(recent, all))?;
    // An erasure only clears away what the culprits have left dead.
    cycle.rewrites.retain(|rewrite| !rewrite.is_erasure());
    Some(cycle)
}

/// The cycle that `steps` are, whose lines repeat.
fn of_lines<'r>(recent: &Recent, period: usize, steps: &'r [RecentLine]) -> Option<Cycle<'r>> {
    let forgotten_rounds = rounds_before(recent, steps);
    // Aligned with the cycle's start, which is more often a decision's start than its end is.
    let rounds = (forgotten_rounds.steps + steps.len()) / period;
    let end = rounds * period - forgotten_rounds.steps;
    let round = &steps[end - period..end];
    let fired =
        rewriting::fired_in(recent, &steps[steps.len().saturating_sub(MIN_ROUNDS * period)..]);
    let is_cycle = match rewriting::feed_one_another(&fired) {
        true => rounds >= MIN_FED_ROUNDS,
        // MLIR's addresses would show it.
        false if fired.iter().any(|rewrite| rewrite.before.address.is_some()) => false,
        false => {
            rounds >= MIN_ROUNDS
                && !is_counting(recent, &steps[..2 * period])
                && !round.iter().any(|step| is_of_bounded_loop(recent.body(step)))
        }
    };
    let last_round = messages_of(round).filter(|_| is_cycle)?;
    // The last rewrite may be cut short, so they are those of the round that ends before it.
    let whole = &fired[..fired.len().saturating_sub(1)];
    let since =
        whole.last().map_or(0, |last| steps.partition_point(|step| step.number <= last.line));
    let since = steps[since.saturating_sub(period)].number;
    let rewrites = whole.iter().filter(|rewrite| rewrite.line >= since).cloned().collect();
    Some(Cycle {
        first_line: forgotten_rounds.first_line,
        rounds: rounds as u64,
        is_longer: false,
        last_round,
        rewrites,
    })
}

/// The cycle in which `steps` end if only their rewrites repeat, as when each makes a dump longer.
fn of_rewrites<'r>(recent: &Recent, steps: &'r [RecentLine]) -> Option<Cycle<'r>> {
    let mut fired = rewriting::fired_in(recent, steps);
    // It may be cut short.
    let last = fired.pop()?;
    let key =
        |rewrite: &Rewrite| rustc_hash::FxBuildHasher.hash_one((&rewrite.rule, &rewrite.shape));
    let keys: Vec<_> = fired.iter().rev().map(key).collect();
    let (period, length) = repeating_start(&keys, |period| period * MIN_FED_ROUNDS)?;
    let (cycle, rounds) = (&fired[fired.len() - length..], length / period);
    let position = |line| steps.partition_point(|step| step.number < line);
    let (start, round) =
        (position(cycle[0].line), position(cycle[length - period].line)..position(last.line));
    let goes_on_to_the_end = steps.len() - round.end <= 2 * round.len();
    let is_long = rounds >= MIN_ROUNDS || steps.len() - start >= MIN_FED_LINES;
    let is_cycle = goes_on_to_the_end && is_long && rewriting::feed_one_another(cycle);
    Some(Cycle {
        first_line: cycle[0].line,
        rounds: rounds as u64,
        is_longer: recent.is_edge(&steps[0]) && fired.len() - length <= period,
        last_round: messages_of(&steps[round]).filter(|_| is_cycle)?,
        rewrites: cycle[length - period..].to_vec(),
    })
}

/// The steps that begin a message, if they can be a round.
fn messages_of(round: &[RecentLine]) -> Option<Vec<&RecentLine>> {
    let messages: Vec<_> = round.iter().filter(|step| step.begins_message).collect();
    let passes: FxHashSet<_> = messages.iter().map(|step| step.pass).collect();
    (1..=MAX_PASSES).contains(&passes.len()).then_some(messages)
}

/// The forgotten_rounds that `recent` will have once its first `forgotten` steps are gone.
pub fn forgotten_rounds(recent: &Recent, forgotten: usize) -> Option<ForgottenRounds> {
    let kept = recent.steps().len() - forgotten;
    let steps = Some(recent.steps_in_scope()).filter(|steps| steps.len() > kept)?;
    let (_, cycle) = repeating_end(recent, steps)?;
    let mut forgotten_rounds = rounds_before(recent, cycle);
    forgotten_rounds.steps += cycle.len().checked_sub(kept)?;
    Some(forgotten_rounds)
}

/// Whether `two_rounds` differ as steps through a list or a table do: one site prints something else
/// each time, or numbers change that name no value, as in `Match failed at index 35230`.
fn is_counting(recent: &Recent, two_rounds: &[RecentLine]) -> bool {
    let (first, second) = two_rounds.split_at(two_rounds.len() / 2);
    let differ = first.iter().zip(second).any(|(a, b)| recent.text(a) != recent.text(b));
    let is_one_site = first.iter().all(|step| step.origin == first[0].origin);
    let names_value = first.iter().any(|step| words(recent.text(step)).any(is_value));
    differ && (is_one_site || !names_value)
}

/// What came before `cycle`: nothing, unless that goes back to the start of the window.
fn rounds_before(recent: &Recent, cycle: &[RecentLine]) -> ForgottenRounds {
    let first_line = cycle[0].number;
    let earlier = recent.forgotten_rounds.filter(|_| first_line == recent.steps()[0].number);
    earlier.unwrap_or(ForgottenRounds { first_line, steps: 0 })
}

/// The period and the steps of the longest end of `steps` that goes round often enough.
fn repeating_end<'s>(
    recent: &Recent,
    mut steps: &'s [RecentLine],
) -> Option<(usize, &'s [RecentLine])> {
    // Origins are cheaper to compare than words, and rule out most of a log.
    let by_origin =
        |step: &RecentLine| step.origin.map_or(!u64::from(step.pass.0), |origin| origin.0.into());
    let by_words = |step: &RecentLine| shape(recent.body(step)) ^ by_origin(step);
    let mut period = 0;
    for key in [&by_origin as &dyn Fn(&RecentLine) -> u64, &by_words] {
        let keys: Vec<_> = steps.iter().rev().map(key).collect();
        let length;
        (period, length) = repeating_start(&keys, least_lines)?;
        steps = &steps[steps.len() - length..];
    }
    Some((period, steps))
}

fn least_lines(period: usize) -> usize {
    let of_long_rounds =
        if period > MAX_ROUND_LINES { usize::MAX } else { MIN_FED_LINES.max(2 * period) };
    of_long_rounds.min(MIN_LINES.max(period * MIN_ROUNDS))
}

/// The period and the length of the longest start of `keys` that repeats for its `least` length. This is the
/// failure function of Knuth, Morris and Pratt: a prefix less its longest border is its period.
fn repeating_start(keys: &[u64], least: impl Fn(usize) -> usize) -> Option<(usize, usize)> {
    let mut borders = vec![0; keys.len()];
    let mut longest = None;
    for end in 1..keys.len() {
        let mut border = borders[end - 1];
        while border > 0 && keys[end] != keys[border] {
            border = borders[border - 1];
        }
        borders[end] = border + usize::from(keys[end] == keys[border]);
        let (period, length) = (end + 1 - borders[end], end + 1);
        if length >= least(period) {
            longest = Some((period, length));
        } else if least(period) > keys.len() {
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
        assert_eq!(repeating_start(&keys, least_lines), Some((3, 301)));
        assert_eq!(repeating_start(&keys[..150], least_lines), None);
    }

    #[test]
    fn numbers_and_names_are_not_part_of_a_shape() {
        assert_eq!(shape(b"t9: i32 = add %a.i, 0x5f"), shape(b"t10: i32 = add %a.i.i, 0xe0"));
        assert_ne!(shape(b"t9: i32 = add t1, t2"), shape(b"t9: i32 = sub t1, t2"));
    }
}
