//! Follows the IR function: between two lines that name one, finds where the first ends and the
//! second begins.

use super::spans::Spans;
use crate::catalog::tables::constants::function::{
    GREATEST_CHANGE, LEAST_CHANGE, LIKELY, SLIGHT_CHANGE, UNNAMED,
};
use std::sync::Arc;

pub type Function = Option<Arc<str>>;

pub struct Functions {
    pub spans: Spans<Function>,
    /// The function that was last named in this run, if any line has named one.
    named: Option<Function>,
    /// The chance that `named` still holds at the first of `boundaries`.
    still_holds: f64,
    /// The lines since then before which the function may have changed, each with that chance.
    boundaries: Vec<(u64, f64)>,
}

impl Functions {
    pub fn new() -> Self {
        Functions { spans: Spans::new(None), named: None, still_holds: 1.0, boundaries: Vec::new() }
    }

    pub fn first_waiting(&self) -> Option<u64> {
        self.boundaries.first().map(|boundary| boundary.0)
    }

    pub fn may_change_before(&mut self, line: u64, chance: f32) {
        self.boundaries.push((line, f64::from(chance).clamp(LEAST_CHANGE, GREATEST_CHANGE)));
    }

    /// Says that the latest line belongs to this function, or to none, and settles those waiting.
    pub fn name(&mut self, name: Option<&[u8]>) {
        if self.named.as_ref().is_some_and(|named| named.as_deref().map(str::as_bytes) == name)
            && self.still_holds >= LIKELY
        {
            self.boundaries.clear();
            self.still_holds = 1.0;
            return;
        }
        let new: Function = name.map(|name| String::from_utf8_lossy(name).into());
        let old = self.named.clone().filter(|_| self.still_holds >= LIKELY);
        let chances = || self.boundaries.iter().map(|boundary| boundary.1);
        let old_holds = holds_across(chances(), old.is_some());
        let new_holds = holds_across(chances().rev(), old.is_some());
        for (passed, &(line, _)) in self.boundaries.iter().enumerate() {
            let old = old.clone().flatten().filter(|_| old_holds[passed + 1] >= LIKELY);
            let to_pass = self.boundaries.len() - passed - 1;
            self.spans.set(line, if new_holds[to_pass] >= LIKELY { new.clone() } else { old });
        }
        self.boundaries.clear();
        (self.named, self.still_holds) = (Some(new), 1.0);
    }

    /// From `line` on, the function is exactly this one, whatever came before.
    pub fn set(&mut self, line: u64, name: Option<&[u8]>) {
        self.give_up_waiting();
        self.may_change_before(line, 1.0);
        self.name(name);
    }

    /// From `line` on, nothing is known.
    pub fn reset(&mut self, line: u64) {
        self.give_up_waiting();
        self.spans.set(line, None);
        self.named = None;
    }

    /// Says that no line has named a function for as long as lines can wait. A change would mostly
    /// have brought a name, so slight chances of one must not add up.
    pub fn end_long_wait(&mut self) {
        self.boundaries.retain(|&(_, chance)| chance > SLIGHT_CHANGE);
        self.give_up_waiting();
    }

    /// Settles the waiting lines by the last name alone.
    pub fn give_up_waiting(&mut self) {
        for (line, chance) in self.boundaries.drain(..) {
            self.still_holds *= 1.0 - chance;
            if self.still_holds < LIKELY {
                self.spans.set(line, None);
            }
        }
    }
}

/// The chance that a function still holds after 0, 1, 2 and more boundaries. `must_change` says that
/// another is named after the last.
fn holds_across(chances: impl Iterator<Item = f64> + Clone, must_change: bool) -> Vec<f64> {
    let never: f64 = chances.clone().map(|chance| (1.0 - chance).ln()).sum();
    let (mut not_yet, mut ended) = (0.0_f64, vec![0.0]);
    for chance in chances {
        let first_here = not_yet.exp() * chance;
        not_yet += (1.0 - chance).ln();
        let never_again = (never - not_yet).exp();
        let weight = if must_change { never_again + UNNAMED * (1.0 - never_again) } else { 1.0 };
        ended.push(ended[ended.len() - 1] + first_here * weight);
    }
    let total = if must_change { ended[ended.len() - 1].max(f64::MIN_POSITIVE) } else { 1.0 };
    ended.iter().map(|ended| 1.0 - ended / total).collect()
}
