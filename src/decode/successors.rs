//! Remembers the steps from each site to each class of line, so that each is worked out once.

use crate::catalog::tables::{SiteId, constants::search::EXPECTED};
use crate::model::{ClassId, Model, Observation, ScoredStep, Setting, Steps};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// With more steps or settings than this, the caches are emptied.
const MAX_STEPS: usize = 400_000;
const MAX_SETTINGS: usize = 10_000;

/// The candidate steps after one site. They stand in a row: going on, and then the beginnings, best first.
#[derive(Clone, Copy)]
pub struct Candidates {
    pub going_on: u32,
    /// How much less going on scores than it would in a dump that is known for such lines.
    pub shortfall: f32,
    beginnings: u8,
    /// The best step is no surprise after this site.
    pub is_expected: bool,
}

impl Candidates {
    pub fn beginnings(self) -> Range<u32> {
        self.going_on + 1..self.going_on + 1 + u32::from(self.beginnings)
    }
}

/// A setting, a class of line, and what came before it, packed for quick hashing.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct CacheKey(u64);

pub struct Successors<'m> {
    steps: Steps<'m>,
    known: FxHashMap<CacheKey, Candidates>,
    scored: Vec<ScoredStep>,
    settings: IndexSet<Setting>,
    /// The setting in force, and its number.
    setting: (Setting, u64),
}

impl<'m> Successors<'m> {
    pub fn new(model: &'m Model, setting: Setting) -> Self {
        Successors {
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

    /// Empties the caches, and returns the settings by their old numbers.
    pub fn forget(&mut self) -> IndexSet<Setting> {
        self.known.clear();
        self.scored.clear();
        self.steps.forget_classes();
        self.setting.1 = 0;
        std::mem::replace(&mut self.settings, IndexSet::from([self.setting.0]))
    }

    #[inline]
    pub fn key(&self, before: u32, class: ClassId) -> CacheKey {
        CacheKey(self.setting.1 << 48 | u64::from(class.0) << 32 | u64::from(before))
    }

    #[inline]
    pub fn set_setting(&mut self, setting: &Setting) -> u16 {
        if *setting != self.setting.0 {
            self.setting = (*setting, self.settings.insert_full(*setting).0 as u64);
        }
        self.setting.1 as u16
    }

    #[inline]
    pub fn after(&mut self, from: SiteId, class: ClassId, observation: &Observation) -> Candidates {
        let key = self.key(from.0, class);
        match self.known.get(&key) {
            Some(&candidates) => candidates,
            None => self.work_out(key, from, class, observation),
        }
    }

    #[inline]
    pub fn step(&self, index: u32) -> &ScoredStep {
        &self.scored[index as usize]
    }

    #[inline(never)]
    fn work_out(
        &mut self,
        key: CacheKey,
        from: SiteId,
        class: ClassId,
        observation: &Observation,
    ) -> Candidates {
        let first = self.scored.len();
        let (going_on, shortfall) = self.steps.going_on(from, observation);
        self.scored.push(going_on);
        self.steps.add_beginnings(from, class, observation, self.setting.0, &mut self.scored);
        let steps = &self.scored[first..];
        let candidates = Candidates {
            going_on: first as u32,
            shortfall,
            beginnings: (steps.len() - 1) as u8,
            is_expected: steps.iter().any(|step| step.score > observation.evidence() + EXPECTED),
        };
        self.known.insert(key, candidates);
        candidates
    }
}
