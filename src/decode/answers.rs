//! Remembers the steps from each site to each class of line, so that each is worked out once.

use super::classes::ClassId;
use super::setting::Setting;
use super::steps::{ScoredStep, Steps};
use crate::catalog::tables::SiteId;
use crate::model::{Model, Reading};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// Past either of these, all is forgotten.
const MAX_STEPS: usize = 400_000;
const MAX_SETTINGS: usize = 1000;

/// A step is expected if it costs no more than this.
const EXPECTED: f32 = -5.0;

/// The steps after one site. They stand in a row: going on, and then the beginnings, best first.
#[derive(Clone, Copy)]
pub struct Answer {
    pub going_on: u32,
    /// How much less going on scores than it would in a dump that is known for such lines.
    pub shortfall: f32,
    beginnings: u8,
    /// The best step is no surprise after this site.
    pub is_expected: bool,
}

impl Answer {
    pub fn beginnings(self) -> Range<u32> {
        self.going_on + 1..self.going_on + 1 + u32::from(self.beginnings)
    }
}

/// A setting, a class of line, and what came before it, packed for quick hashing.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Question(u64);

pub struct Answers<'m> {
    steps: Steps<'m>,
    known: FxHashMap<Question, Answer>,
    scored: Vec<ScoredStep>,
    settings: IndexSet<Setting>,
    /// The setting in force, and its number.
    setting: (Setting, u64),
}

impl<'m> Answers<'m> {
    pub fn new(model: &'m Model, setting: Setting) -> Self {
        Answers {
            steps: Steps::new(model),
            known: FxHashMap::default(),
            scored: Vec::new(),
            settings: IndexSet::from([setting]),
            setting: (setting, 0),
        }
    }

    pub fn is_full(&self) -> bool {
        self.scored.len() > MAX_STEPS || self.settings.len() > MAX_SETTINGS
    }

    pub fn forget(&mut self) {
        self.known.clear();
        self.scored.clear();
        self.steps.forget_classes();
        (self.settings, self.setting.1) = (IndexSet::from([self.setting.0]), 0);
    }

    #[inline]
    pub fn question(&self, before: u32, class: ClassId) -> Question {
        Question(self.setting.1 << 48 | u64::from(class.0) << 32 | u64::from(before))
    }

    #[inline]
    pub fn set_setting(&mut self, setting: Setting) {
        if setting != self.setting.0 {
            self.setting = (setting, self.settings.insert_full(setting).0 as u64);
        }
    }

    #[inline]
    pub fn after(&mut self, from: SiteId, class: ClassId, reading: &Reading) -> Answer {
        let key = self.question(from.0, class);
        match self.known.get(&key) {
            Some(&answer) => answer,
            None => self.work_out(key, from, class, reading),
        }
    }

    #[inline]
    pub fn step(&self, index: u32) -> &ScoredStep {
        &self.scored[index as usize]
    }

    #[inline(never)]
    fn work_out(
        &mut self,
        key: Question,
        from: SiteId,
        class: ClassId,
        reading: &Reading,
    ) -> Answer {
        let first = self.scored.len();
        let (going_on, shortfall) = self.steps.going_on(from, reading);
        self.scored.push(going_on);
        self.steps.add_beginnings(from, class, reading, self.setting.0, &mut self.scored);
        let steps = &self.scored[first..];
        let answer = Answer {
            going_on: first as u32,
            shortfall,
            beginnings: (steps.len() - 1) as u8,
            is_expected: steps.iter().any(|step| step.score > reading.evidence() + EXPECTED),
        };
        self.known.insert(key, answer);
        answer
    }
}
