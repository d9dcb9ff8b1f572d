//! The decisions of the kind `spill`, from the register allocator's steps.
//!
//! A spill waits until its function has been allocated, since only then does the log show its reloads.

mod debug_values;
mod describe;
mod listings;
mod loops;
mod traffic;
mod variables;

use super::decision::{Decision, NO_OUTCOME, Pairing};
use super::phrase::{counted, rounded};
use super::progress::Found;
use crate::analysis::allocator::{AllocatorAction as Action, AllocatorStep};
use crate::analysis::{AnalysedLine, tags};
use listings::{Listings, News, number};
use rustc_hash::FxHashMap;
use std::sync::Arc;

const KIND: &str = "spill";
pub const PASS: &str = "regalloc";

#[derive(Default)]
pub struct Spills {
    function: Option<Arc<str>>,
    open: Option<Spill>,
    /// The spills of the function in hand that are over.
    waiting: Vec<Found>,
    listings: Listings,
    /// For each register that the coalescer has merged away, the one that it went into.
    merges: FxHashMap<u32, u32>,
    pub found: Vec<Found>,
}

/// The allocation of one register. It is a decision only once it has a subject.
#[derive(Default)]
struct Spill {
    decision: Decision,
    is_selected: bool,
    splits: u64,
    rematerialised_uses: u64,
    folded_uses: u64,
}

impl Spills {
    /// Takes every line, since several passes print the listings that name a register.
    #[inline]
    pub fn line(&mut self, line: &AnalysedLine<'_>) {
        if self.listings.line(line.body()) == News::FunctionEnds {
            self.end(true);
            self.end_function();
        }
    }

    pub fn step(&mut self, step: &AllocatorStep, line: &AnalysedLine<'_>) {
        let is_spilling = self.open.as_ref().is_some_and(|it| !it.decision.subject.is_empty());
        match step.action {
            Action::Function => {
                self.end(true);
                if self.function.as_deref() != Some(&step.text) && !self.waiting.is_empty() {
                    self.end_function();
                }
                return self.function = Some(step.text.as_str().into());
            }
            Action::Merges => {
                return self.merges.extend(number(&step.text).zip(number(&step.register)));
            }
            Action::Queues if is_spilling => return self.end(true),
            Action::Spills if self.open.is_some() && !is_spilling => {}
            Action::Considers | Action::Spills => {
                self.end(true);
                let running_pass = line.running_pass.cloned();
                let decision = Decision { line: line.number, running_pass, ..Decision::default() };
                self.open = Some(Spill { decision, ..Spill::default() });
            }
            Action::TriesSplit if !is_spilling => {}
            Action::Original | Action::GivesSlot => {}
            Action::Rematerialises | Action::Folds | Action::Rewrites | Action::SpillCode
                if is_spilling => {}
            _ => return,
        }
        if let Some(spill) = &mut self.open {
            spill.add(step, line);
        }
    }

    pub fn end_run(&mut self) {
        self.end(false);
        self.listings.end_listing();
        self.end_function();
        (self.function, self.listings) = Default::default();
    }

    fn end_function(&mut self) {
        if !self.waiting.is_empty() {
            let spills = self.waiting.iter_mut().map(|(decision, _)| decision);
            describe::describe(spills, &self.listings, &self.merges);
            self.found.append(&mut self.waiting);
        }
        self.listings.forget();
        self.merges.clear();
    }

    /// `is_over` says that the allocator has gone on, and not that the log has stopped.
    fn end(&mut self, is_over: bool) {
        let Some(spill) = self.open.take().filter(|it| !it.decision.subject.is_empty()) else {
            return;
        };
        let value = |name: &str| spill.decision.values.get(name);
        let weight = value("weight").map_or(String::new(), |it| rounded(it).unwrap_or(it.clone()));
        let facts = match spill.splits {
            0 => format!("weight {weight}"),
            splits => format!("{} tried, weight {weight}", counted(splits, "split")),
        };
        let (verdict, reason) = match (value("slot"), spill.rematerialised_uses, spill.folded_uses)
        {
            (Some(slot), ..) => ("spilled", Some(format!("to slot {slot}; {facts}"))),
            _ if !is_over => (NO_OUTCOME, None),
            (_, 0, 0) => ("given no slot", Some(facts)),
            (_, 0, uses) => (
                "folded",
                Some(format!("its load became an operand of {}; {facts}", counted(uses, "use"))),
            ),
            (_, uses, _) => (
                "rematerialised",
                Some(format!("computed again at {}; {facts}", counted(uses, "use"))),
            ),
        };
        let decision = Decision {
            kind: KIND.to_owned(),
            pass: PASS.to_owned(),
            pairing: Pairing::Count,
            done: reason.is_some().then_some(value("slot").is_some()),
            verdict: verdict.to_owned(),
            reason,
            ir_function: self.function.clone().or(spill.decision.ir_function),
            ..spill.decision
        };
        self.waiting.push((decision, spill.is_selected));
    }
}

impl Spill {
    fn add(&mut self, step: &AllocatorStep, line: &AnalysedLine<'_>) {
        let decision = &mut self.decision;
        decision.last_line = line.number;
        decision.ir_function = decision.ir_function.take().or_else(|| line.ir_function.cloned());
        self.is_selected |= line.annotations.filters.select_decision();
        let mut set =
            |name: &str, text: &String| decision.values.insert(name.to_owned(), text.clone());
        match step.action {
            Action::TriesSplit => self.splits += 1,
            Action::Spills => {
                set("register", &step.register);
                set("weight", &step.text);
                decision.subject.clone_from(&step.register);
            }
            Action::Original => {
                set("original", &step.register);
                if !decision.subject.is_empty() && decision.subject != step.register {
                    decision.subject += &format!(", split from {}", step.register);
                }
            }
            Action::GivesSlot => drop(set("slot", &step.text)),
            Action::Rematerialises => self.rematerialised_uses += 1,
            Action::Folds | Action::Rewrites | Action::SpillCode => {
                self.folded_uses += u64::from(step.action == Action::Folds);
                let position = tags::SOURCE_POSITION.part(step.text.as_bytes());
                let position = position.map(|it| String::from_utf8_lossy(it).into_owned());
                decision.position = decision.position.take().or(position);
            }
            _ => {}
        }
    }
}
