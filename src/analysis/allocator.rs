//! The steps of the register allocator, by the wordings in `catalog/allocator.txt`.

use super::rows::wordings;
use super::wording::Wordings;
use crate::decode::Line;
use rustc_hash::FxHashSet;
use serde::Deserialize;
use std::sync::LazyLock;

/// No register evicts so many others. This only keeps memory bounded.
const MAX_EVICTED: usize = 1 << 16;

static WORDINGS: LazyLock<Wordings<(AllocatorAction, Option<&str>)>> =
    LazyLock::new(|| wordings(include_str!("../../catalog/allocator.txt")));

/// What one line says. A part that it lacks is empty.
#[derive(Debug, Clone)]
pub struct AllocatorStep {
    pub action: AllocatorAction,
    /// A virtual register, such as `%12`.
    pub register: String,
    pub text: String,
}

/// Each case says what `text` is, where it has any.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AllocatorAction {
    /// A pass begins on the function `text`.
    Function,
    /// The coalescer merges the register `text` into this one.
    Merges,
    Considers,
    TriesSplit,
    Evicts,
    /// The register goes on the queue. It is a new piece of `text`, unless it was only evicted.
    Queues,
    /// The register, whose weight is `text`, is spilled.
    Spills,
    /// The spilled register `text` is a piece of this one.
    Original,
    /// The spilled register gets the stack slot `text`.
    GivesSlot,
    Rematerialises,
    /// These three print an instruction that touches the spilled register.
    Folds,
    Rewrites,
    SpillCode,
    /// Any other line about the spill in hand.
    SpillDetail,
    /// The final map has the register in the slot `text`, or in the physical register `text`.
    InSlot,
    InRegister,
}

#[derive(Default)]
pub struct Allocator {
    /// The register that is being allocated, and those that have been evicted for it.
    considered: String,
    evicted: FxHashSet<String>,
    last_spilled: String,
}

impl Allocator {
    #[inline]
    pub fn step(&mut self, line: &Line<'_>) -> Option<Box<AllocatorStep>> {
        let (&(action, _), holes) = WORDINGS.matches(line.body()).next()?;
        let hole = |name| holes.get(name).unwrap_or_default().into_owned();
        let (register, mut text) = (hole("register"), hole("text"));
        match action {
            AllocatorAction::Function | AllocatorAction::Considers => {
                self.considered.clone_from(&register);
                self.evicted.clear();
            }
            AllocatorAction::Evicts if self.evicted.len() < MAX_EVICTED => {
                self.evicted.insert(register.clone());
            }
            AllocatorAction::Queues if !self.evicted.contains(&register) => {
                text.clone_from(&self.considered)
            }
            AllocatorAction::Spills => self.last_spilled.clone_from(&register),
            AllocatorAction::Original => text.clone_from(&self.last_spilled),
            _ => {}
        }
        Some(Box::new(AllocatorStep { action, register, text }))
    }
}
