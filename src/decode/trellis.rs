//! Chooses a site for each line from the lines before and after it: Viterbi with a beam.
//!
//! The same paths meet the same class of line again and again. So each set of paths is a state,
//! and each move between states is worked out once, as in a lazy DFA.

use super::answers::{Answers, Question};
use super::beam::{Beam, Link, MAX_PATHS, Path};
use super::classes::ClassId;
use super::setting::Setting;
use super::steps::Step;
use crate::catalog::tables::PassId;
use crate::model::{Model, Reading};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// Past this, all is forgotten.
const MAX_MOVES: usize = 220_000;

/// What one line does.
#[derive(Clone, Copy)]
struct Move {
    state: u32,
    /// Where the links of the new paths begin.
    links: u32,
}

/// A line's site.
#[derive(Clone, Copy)]
pub struct Choice {
    step: u32,
    pub is_doubted: bool,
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
    model: &'m Model,
    answers: Answers<'m>,
    beam: Beam,
    states: IndexSet<Box<[Path]>, FxBuildHasher>,
    moves: FxHashMap<Question, Move>,
    links: Vec<Link>,
    state: u32,
    /// For each line that is not settled, where its links begin.
    lines: Vec<u32>,
}

impl<'m> Trellis<'m> {
    pub fn new(model: &'m Model, setting: Setting) -> Self {
        Trellis {
            model,
            answers: Answers::new(model, setting),
            beam: Beam::default(),
            states: IndexSet::from_iter([[Path::START].into()]),
            moves: FxHashMap::default(),
            links: Vec::new(),
            state: 0,
            lines: Vec::new(),
        }
    }

    /// The lines that are not settled.
    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn is_full(&self) -> bool {
        self.moves.len() > MAX_MOVES || self.answers.is_full()
    }

    /// Keeps only the latest paths. All lines must be settled.
    pub fn forget(&mut self) {
        let paths = self.paths().into();
        self.states.clear();
        self.states.insert(paths);
        self.state = 0;
        self.moves.clear();
        self.links.clear();
        self.answers.forget();
    }

    /// How many of the last lines the paths still disagree on.
    pub fn undecided(&self) -> usize {
        let mut ranks = Ranks((1 << self.paths().len()) - 1);
        let disagree = |&&links: &&u32| {
            let is_split = ranks.0.count_ones() > 1;
            ranks = self.before(ranks, links);
            is_split
        };
        self.lines.iter().rev().take_while(disagree).count()
    }

    /// Takes the next line that has visible text.
    #[inline]
    pub fn push(&mut self, setting: Setting, class: ClassId, reading: &Reading) {
        self.answers.set_setting(setting);
        let question = self.answers.question(self.state, class);
        let made = match self.moves.get(&question) {
            Some(&made) => made,
            None => self.work_out(question, class, reading),
        };
        self.state = made.state;
        self.lines.push(made.links);
    }

    /// Settles all but the last `keep` lines.
    pub fn settle(&mut self, keep: usize) -> impl Iterator<Item = Choice> + use<> {
        let close = self.paths().iter().zip(0..).filter(|(path, _)| path.is_close_to_best);
        let mut rivals = close.fold(Ranks::default(), |ranks, (_, rank)| ranks.with(Some(rank)));
        let mut best = 0;
        let choose = |&links: &u32| {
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
        &self.answers.step(choice.step).step
    }

    #[inline(never)]
    fn work_out(&mut self, question: Question, class: ClassId, reading: &Reading) -> Move {
        let links = self.links.len() as u32;
        let before = &self.states[self.state as usize];
        let paths = self.beam.extend(before, &mut self.answers, (class, reading), &mut self.links);
        let known = self.states.get_index_of(paths);
        let state = known.unwrap_or_else(|| self.states.insert_full(paths.into()).0) as u32;
        self.moves.insert(question, Move { state, links });
        Move { state, links }
    }

    /// Best first.
    fn paths(&self) -> &[Path] {
        &self.states[self.state as usize]
    }

    /// The paths of the line before, from which these came.
    fn before(&self, ranks: Ranks, links: u32) -> Ranks {
        let befores = ranks.iter().map(|rank| Some(self.links[links as usize + rank].before));
        befores.fold(Ranks::default(), Ranks::with)
    }

    fn pass_of(&self, link: Link) -> Option<PassId> {
        let tables = &self.model.tables;
        let origin = tables[self.answers.step(link.step).step.site].origins.first();
        origin.map(|&origin| tables[tables[origin].passes][0].pass)
    }
}
