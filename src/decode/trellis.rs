//! Chooses a site for each line from the lines before and after it: Viterbi with a beam.
//!
//! The same paths meet the same class of line again and again. So each set of paths is a state,
//! and each move between states is worked out once, as in a lazy DFA.

use super::beam::{Beam, Link, MAX_PATHS, Path};
use super::successors::{CacheKey, Successors};
use crate::model::{ClassId, Model, Observation, PassId, ScoredStep, Setting, SiteId, Step};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// With more moves than this, the caches are emptied.
const MAX_MOVES: usize = 220_000;

/// A cached transition: the state after one more line.
#[derive(Clone, Copy)]
struct Move {
    state: u32,
    /// Where the links of the new paths begin.
    links: u32,
}

#[derive(Clone, Copy)]
struct Pushed {
    links: u32,
    /// The state before the line, its setting and its class, to push it again after `forget`.
    before: u32,
    setting: u16,
    class: ClassId,
}

/// The step that the best path takes at one line.
#[derive(Clone, Copy)]
pub struct Choice {
    step: u32,
    pub is_doubted: bool,
}

/// One candidate for a line, with the terms of its score in nats.
#[derive(Debug, Clone, Copy)]
#[cfg_attr(not(feature = "cli"), expect(dead_code))]
pub struct Scored {
    pub step: Step,
    /// The site of the line before on this path, and what the path scored up to leaving that line.
    pub after: SiteId,
    pub history: f32,
    pub transition: f32,
    pub emission: f32,
    pub prior: f32,
}

/// Some of the paths at one line, a bit for each rank.
#[derive(Clone, Copy, Default)]
struct Ranks(u8);

impl Ranks {
    fn with(self, rank: Option<u8>) -> Ranks {
        Ranks(self.0 | rank.map_or(0, |rank| 1 << rank))
    }

    fn without(self, rank: u8) -> Ranks {
        Ranks(self.0 & !(1 << rank))
    }

    fn iter(self) -> impl Iterator<Item = usize> {
        (0..MAX_PATHS).filter(move |rank| self.0 & 1 << rank != 0)
    }
}

pub struct Trellis<'m> {
    successors: Successors<'m>,
    beam: Beam,
    states: IndexSet<Box<[Path]>, FxBuildHasher>,
    moves: FxHashMap<CacheKey, Move>,
    links: Vec<Link>,
    state: u32,
    lines: Vec<Pushed>,
}

impl<'m> Trellis<'m> {
    pub fn new(model: &'m Model, setting: Setting) -> Self {
        Trellis {
            successors: Successors::new(model, setting),
            beam: Beam::default(),
            states: IndexSet::from_iter([[Path::START].into()]),
            moves: FxHashMap::default(),
            links: Vec::new(),
            state: 0,
            lines: Vec::new(),
        }
    }

    /// The number of lines that are not settled.
    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn is_full(&self) -> bool {
        self.moves.len() > MAX_MOVES || self.successors.is_full()
    }

    /// Forgets all that was worked out, and pushes the unsettled lines again, so that no answer
    /// changes. `renumber` gives each line's class, whose number may have changed.
    pub fn forget<'c>(&mut self, renumber: impl Fn(ClassId) -> (ClassId, &'c Observation)) {
        let state = self.lines.first().map_or(self.state, |line| line.before);
        let paths = self.states[state as usize].clone();
        self.states.clear();
        self.states.insert(paths);
        self.state = 0;
        self.moves.clear();
        self.links.clear();
        let settings = self.successors.forget();
        for line in std::mem::take(&mut self.lines) {
            let (class, observation) = renumber(line.class);
            self.push(&settings[usize::from(line.setting)], class, observation);
        }
    }

    /// How many of the last lines the paths still disagree on.
    #[cfg(feature = "cli")]
    pub fn undecided(&self) -> usize {
        let mut ranks = Ranks((1 << self.paths().len()) - 1);
        let disagree = |&&Pushed { links, .. }: &&Pushed| {
            let is_split = ranks.0.count_ones() > 1;
            ranks = self.before(ranks, links);
            is_split
        };
        self.lines.iter().rev().take_while(disagree).count()
    }

    #[inline]
    pub fn push(&mut self, setting: &Setting, class: ClassId, observation: &Observation) {
        let setting = self.successors.set_setting(setting);
        let key = self.successors.key(self.state, class);
        let made = match self.moves.get(&key) {
            Some(&made) => made,
            None => self.work_out(key, class, observation),
        };
        self.lines.push(Pushed { links: made.links, before: self.state, setting, class });
        self.state = made.state;
    }

    /// As `push`, and gives the candidates that stay in the beam, best first.
    pub fn push_scored(
        &mut self,
        setting: &Setting,
        class: ClassId,
        line: &Observation,
    ) -> Vec<Scored> {
        let before = self.paths().to_vec();
        self.push(setting, class, line);
        let links = &self.links[self.lines[self.len() - 1].links as usize..][..self.paths().len()];
        let scored = |link: &Link| {
            let &ScoredStep { step, emission, prior, .. } = self.successors.step(link.step);
            let (after, history) = before[usize::from(link.before)].leaving(step.begins);
            let transition = link.score - history - emission - prior;
            Scored { step, after, history, transition, emission, prior }
        };
        links.iter().map(scored).collect()
    }

    /// Settles all but the last `keep` lines.
    pub fn settle(&mut self, keep: usize) -> impl Iterator<Item = Choice> + use<> {
        let close = self.paths().iter().zip(0..).filter(|(path, _)| path.is_close_to_best);
        let mut rivals = close.fold(Ranks::default(), |ranks, (_, rank)| ranks.with(Some(rank)));
        let mut best = 0;
        let choose = |&Pushed { links, .. }: &Pushed| {
            let link = self.links[links as usize + usize::from(best)];
            let mut is_doubted = false;
            rivals = rivals.without(best);
            if rivals.0 != 0 {
                let pass = self.pass_of(link);
                let differs = |rank| self.pass_of(self.links[links as usize + rank]) != pass;
                is_doubted = rivals.iter().any(differs);
                rivals = self.before(rivals, links);
            }
            (best, rivals) = (link.before, rivals.with(link.rival));
            Choice { step: link.step, is_doubted }
        };
        let choices: Vec<Choice> = self.lines.iter().rev().map(choose).collect();
        let count = self.len().saturating_sub(keep);
        self.lines.drain(..count);
        choices.into_iter().rev().take(count)
    }

    #[inline]
    pub fn step(&self, choice: Choice) -> &Step {
        &self.successors.step(choice.step).step
    }

    #[inline(never)]
    fn work_out(&mut self, key: CacheKey, class: ClassId, observation: &Observation) -> Move {
        let links = self.links.len() as u32;
        let before = &self.states[self.state as usize];
        let paths =
            self.beam.extend(before, &mut self.successors, (class, observation), &mut self.links);
        let known = self.states.get_index_of(paths);
        let state = known.unwrap_or_else(|| self.states.insert_full(paths.into()).0) as u32;
        self.moves.insert(key, Move { state, links });
        Move { state, links }
    }

    /// The paths at the latest line, best first.
    fn paths(&self) -> &[Path] {
        &self.states[self.state as usize]
    }

    /// The paths at the line before that these paths extend.
    fn before(&self, ranks: Ranks, links: u32) -> Ranks {
        let befores = ranks.iter().map(|rank| Some(self.links[links as usize + rank].before));
        befores.fold(Ranks::default(), Ranks::with)
    }

    fn pass_of(&self, link: Link) -> Option<PassId> {
        self.successors.step(link.step).step.pass
    }
}
