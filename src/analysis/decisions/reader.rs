//! Hands each line to the kinds of decision whose passes printed it.

use super::conversion::{self, LastFailure};
use super::decision::Decision;
use super::near_misses::{self, NearMisses};
use super::progress::{MatchedLine, Progress};
use super::rules::{self, RuleSet};
use super::spills::{self, Spills};
use super::triton::Triton;
use crate::analysis::{AnalysedLine, rewrites::Rewrite};
use crate::decode::Line;
use crate::model::{Model, PassId};
use indexmap::IndexSet;
use std::borrow::Cow;

/// The hole that holds what another site printed on the same line.
const GLUED_TEXT: &str = "rest";
const MAX_GLUED_MESSAGES: usize = 4;

/// Reads the decisions of one log.
pub struct DecisionReader<'m> {
    model: &'m Model,
    kinds: Vec<(RuleSet, Progress)>,
    /// The kinds that use each pass, by `PassId`, once a line of that pass has come.
    uses: Vec<Option<Vec<(usize, PassUse)>>>,
    run: u32,
    near_misses: NearMisses,
    spills: Spills,
    /// This reader and that of spills look at every line, which the reader for alarms is spared.
    triton: Option<Triton>,
    last_failure: Option<LastFailure>,
}

/// A decision that is over.
pub struct Ended {
    pub decision: Decision,
    /// The filters select one of the lines that tell it.
    pub is_selected: bool,
    /// An error of the compiler may be about it.
    pub is_alarm: bool,
}

/// What a pass's lines are to a kind.
#[derive(Clone, Copy, PartialEq)]
enum PassUse {
    Evidence,
    Ending,
}

impl<'m> DecisionReader<'m> {
    /// Reads the built-in kinds and those of the user's catalogs, which `check_rules` has passed.
    pub fn new(model: &'m Model) -> Self {
        // One catalog may be named twice.
        let distinct: IndexSet<_> = model.decision_rows().iter().collect();
        let added = distinct.into_iter().flat_map(|rows| rules::of_catalog(rows));
        let kinds = rules::built_in().into_iter().chain(added.flatten()).collect();
        DecisionReader { triton: Some(Triton::default()), ..Self::of_kinds(model, kinds) }
    }

    /// Leaves out the kinds that are read only on request. It must come before the first line.
    pub fn without_kinds_on_request(mut self) -> Self {
        self.kinds.retain(|(kind, _)| !kind.is_on_request);
        self
    }

    #[cfg(feature = "cli")]
    pub fn is_on_request(&self, name: &str) -> bool {
        self.kinds.iter().any(|(kind, _)| kind.is_on_request && kind.name == name)
    }

    /// Reads only the built-in kinds that an error of the compiler may be about.
    pub fn for_alarms(model: &'m Model) -> Self {
        let kinds = rules::built_in().into_iter();
        Self::of_kinds(model, kinds.filter(|kind| kind.is_alarm).collect())
    }

    fn of_kinds(model: &'m Model, kinds: Vec<RuleSet>) -> Self {
        let kinds = kinds.into_iter().map(|kind| (kind, Progress::default())).collect();
        let (uses, run, near_misses, spills, last_failure) = Default::default();
        DecisionReader { model, kinds, uses, run, near_misses, spills, triton: None, last_failure }
    }

    #[cfg(feature = "cli")]
    pub fn rule_sets(&self) -> impl Iterator<Item = &RuleSet> {
        self.kinds.iter().map(|(kind, _)| kind)
    }

    /// Each name once, in the order of the rules.
    #[cfg(feature = "cli")]
    pub fn kind_names(&self) -> Vec<&str> {
        let names = self.kinds.iter().map(|(kind, _)| kind.name.as_str());
        names.collect::<IndexSet<_>>().into_iter().collect()
    }

    /// The passes whose lines tell decisions of the kinds named, or of all that need no request.
    #[cfg(feature = "cli")]
    pub fn passes(&self, names: &[String]) -> Vec<&str> {
        let kinds = self.kinds.iter().map(|(kind, _)| kind);
        let kinds = kinds
            .filter(|kind| (names.is_empty() && !kind.is_on_request) || names.contains(&kind.name));
        kinds.flat_map(|kind| &kind.passes).map(String::as_str).collect()
    }

    /// Takes the next line, and says whether a decision may have ended.
    #[inline]
    pub fn line(&mut self, line: &AnalysedLine<'_>) -> bool {
        self.near_misses.line(line);
        let mut has_found = line.run != self.run;
        if has_found {
            self.run = line.run;
            self.end_run();
        }
        self.last_failure.take_if(|failure| failure.is_passed_by(line));
        if let Some(triton) = &mut self.triton {
            triton.line(line);
            self.spills.line(line);
            has_found |= !triton.found.is_empty() || !self.spills.found.is_empty();
        }
        let pass = line.pass().filter(|_| line.certain);
        let uses = pass.and_then(|pass| self.uses.get(pass.0 as usize)?.as_ref());
        if uses.is_some_and(Vec::is_empty) {
            return has_found;
        }
        self.examine(line, pass, line.annotations.filters.select_decision());
        if self.last_failure.is_some() && self.has_open_alarm() {
            self.last_failure = None;
        }
        if let Some(step) = &line.annotations.allocator
            && pass.is_none_or(|pass| self.model.pass_name(pass) == spills::PASS)
        {
            self.spills.step(step, line);
        }
        if self.near_misses.has_tables() {
            self.add_near_misses(line);
        }
        true
    }

    /// Takes the rewrites that a line has ended.
    pub fn rewrites(&mut self, ended: &[Rewrite]) {
        let Some(latest) = ended.last() else { return };
        self.last_failure = None;
        for failure in conversion::failures(ended, self.model) {
            let (operation, last_line) = (failure.0.subject.clone(), failure.0.last_line);
            self.last_failure =
                (last_line > latest.line).then_some(LastFailure { operation, last_line });
            if let Some((_, progress)) = self.kinds.iter_mut().find(|(kind, _)| kind.is_alarm) {
                progress.await_recall(failure);
            }
        }
    }

    /// Whether an error has been read, to which lines of no pass may still add.
    pub fn has_open_alarm(&self) -> bool {
        self.kinds.iter().any(|(kind, progress)| kind.is_alarm && progress.has_open())
    }

    /// Ends a compiler's run, of which nothing carries over to the next.
    pub fn end_run(&mut self) {
        if let Some(failure) = self.last_failure.take()
            && let Some((kind, progress)) = self.kinds.iter_mut().find(|(kind, _)| kind.is_alarm)
        {
            progress.list_unrecalled(kind, failure.operation);
        }
        self.kinds.iter_mut().for_each(|(kind, progress)| progress.end_run(kind));
        self.spills.end_run();
        self.triton.iter_mut().for_each(Triton::end_run);
    }

    /// The decisions that have ended since the last call.
    pub fn take_ended(&mut self) -> Vec<Ended> {
        let of_rules = self.kinds.iter_mut().map(|(kind, it)| (&mut it.found, kind.is_alarm));
        let mut ended = Vec::new();
        let of_triton = self.triton.iter_mut().map(|triton| (&mut triton.found, false));
        for (found, is_alarm) in of_rules.chain([(&mut self.spills.found, false)]).chain(of_triton)
        {
            if !found.is_empty() {
                ended.extend(found.drain(..).map(|(decision, is_selected)| Ended {
                    decision,
                    is_selected,
                    is_alarm,
                }));
            }
        }
        ended
    }

    fn add_near_misses(&mut self, line: &Line<'_>) {
        for (_, progress) in
            self.kinds.iter_mut().filter(|(kind, _)| kind.name == near_misses::KIND)
        {
            if let Some((decision, _)) = progress.found.last_mut()
                && decision.last_line == line.number
            {
                self.near_misses.explain(decision);
            }
        }
    }

    fn examine(&mut self, line: &Line<'_>, pass: Option<PassId>, is_selected: bool) {
        let Some(pass) = pass else {
            for (kind, progress) in self.kinds.iter_mut().filter(|_| !line.is_binary()) {
                read(kind, progress, line, true, is_selected);
            }
            return;
        };
        let slot = pass.0 as usize;
        if self.uses.len() <= slot {
            self.uses.resize(slot + 1, None);
        }
        let uses = self.uses[slot].get_or_insert_with(|| {
            let name = self.model.pass_name(pass);
            let has = |passes: &[String]| passes.iter().any(|pass| pass == name);
            let pass_use = |kind: &RuleSet| match has(&kind.passes) {
                true => Some(PassUse::Evidence),
                false => has(&kind.ended_by).then_some(PassUse::Ending),
            };
            let kinds = self.kinds.iter().enumerate();
            kinds.filter_map(|(index, (kind, _))| Some((index, pass_use(kind)?))).collect()
        });
        for &(index, pass_use) in uses.iter() {
            let (kind, progress) = &mut self.kinds[index];
            match pass_use {
                PassUse::Evidence => read(kind, progress, line, false, is_selected),
                PassUse::Ending if line.begins_message => progress.end_open(kind, true),
                PassUse::Ending => {}
            }
        }
    }
}

fn read(
    kind: &RuleSet,
    progress: &mut Progress,
    line: &Line<'_>,
    is_unattributed: bool,
    is_selected: bool,
) {
    let wordings = if is_unattributed { &kind.unattributed_wordings } else { &kind.pass_wordings };
    let mut text = Cow::Borrowed(line.body());
    for _ in 0..MAX_GLUED_MESSAGES {
        let fitting =
            wordings.matches(&text).find(|(at, holes)| progress.allows(&kind.rules[**at], holes));
        let Some((&at, captures)) = fitting else { return };
        progress.act(kind, &MatchedLine { rule: &kind.rules[at], captures, line, is_selected });
        let Some(rest) = captures.get(GLUED_TEXT) else { return };
        text = rest.as_bytes().to_vec().into();
    }
}
