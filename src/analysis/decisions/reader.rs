//! Hands each line to the kinds of decision whose passes printed it.

use super::decision::Decision;
use super::near_misses::{self, NearMisses};
use super::progress::{MatchedLine, Progress};
use super::rules::{self, RuleSet};
use crate::decode::Line;
use crate::model::{Model, PassId};
use std::borrow::Cow;

/// The hole that holds what another site printed on the same line.
const GLUED_TEXT: &str = "rest";
const MAX_GLUED_MESSAGES: usize = 4;

/// Reads the decisions of one log after another.
pub struct DecisionReader<'m> {
    model: &'m Model,
    kinds: Vec<(RuleSet, Progress)>,
    /// By `PassId`, once a line of that pass has come.
    parts: Vec<Option<Vec<(usize, Part)>>>,
    run: u32,
    near_misses: NearMisses,
}

/// What a pass's lines are to a kind.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Evidence,
    Ending,
}

impl<'m> DecisionReader<'m> {
    /// Reads the built-in kinds and those of the user's catalogs, which `check_rules` has passed.
    pub fn new(model: &'m Model) -> Self {
        let added = model.decision_rows().iter().flat_map(|rows| rules::of_catalog(rows));
        Self::of_kinds(model, rules::built_in().into_iter().chain(added.flatten()).collect())
    }

    /// Reads only the built-in kinds that an error of the compiler may be about.
    pub fn for_alarms(model: &'m Model) -> Self {
        let kinds = rules::built_in().into_iter();
        Self::of_kinds(model, kinds.filter(|kind| kind.is_alarm).collect())
    }

    fn of_kinds(model: &'m Model, kinds: Vec<RuleSet>) -> Self {
        let kinds = kinds.into_iter().map(|kind| (kind, Progress::default())).collect();
        DecisionReader {
            model,
            kinds,
            parts: Vec::new(),
            run: 0,
            near_misses: NearMisses::default(),
        }
    }

    /// Each name once, in the order of the rules.
    pub fn kind_names(&self) -> Vec<&str> {
        let names = self.kinds.iter().map(|(kind, _)| kind.name.as_str());
        names.collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }

    /// The passes whose lines tell decisions of the kinds named, or of all kinds.
    pub fn passes(&self, names: &[String]) -> Vec<&str> {
        let kinds = self.kinds.iter().map(|(kind, _)| kind);
        let kinds = kinds.filter(|kind| names.is_empty() || names.contains(&kind.name));
        kinds.flat_map(|kind| &kind.passes).map(String::as_str).collect()
    }

    /// Takes the next line.
    #[inline]
    pub fn line(&mut self, line: &Line<'_>) {
        self.filtered_line(line, true);
    }

    /// Takes the next line. A decision is kept only if one of the lines that tell it `is_selected`.
    #[inline]
    pub fn filtered_line(&mut self, line: &Line<'_>, is_selected: bool) {
        self.near_misses.line(line);
        let pass = line.pass().filter(|_| line.certain);
        let parts = pass.and_then(|pass| self.parts.get(pass.0 as usize)?.as_ref());
        if line.run != self.run || !parts.is_some_and(Vec::is_empty) {
            self.examine(line, pass, is_selected);
            if self.near_misses.has_tables() {
                self.add_near_misses(line);
            }
        }
    }

    /// Ends the log, and gives its decisions by their first lines.
    pub fn finish(&mut self) -> Vec<Decision> {
        self.end_run();
        self.take_ended()
    }

    /// Whether `take_ended` has any to give.
    pub fn has_ended(&self) -> bool {
        self.kinds.iter().any(|(_, progress)| !progress.found.is_empty())
    }

    /// The decisions that have ended since the last call. A later one may still begin before them.
    pub fn take_ended(&mut self) -> Vec<Decision> {
        let found = self.kinds.iter_mut().flat_map(|(_, progress)| progress.found.drain(..));
        let mut decisions: Vec<_> = found.filter(|found| found.1).map(|found| found.0).collect();
        decisions.sort_by_key(|decision| decision.line);
        decisions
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

    fn end_run(&mut self) {
        self.kinds.iter_mut().for_each(|(kind, progress)| progress.end_run(kind));
    }

    fn examine(&mut self, line: &Line<'_>, pass: Option<PassId>, is_selected: bool) {
        if line.run != self.run {
            self.run = line.run;
            self.end_run();
        }
        let Some(pass) = pass else {
            for (kind, progress) in self.kinds.iter_mut().filter(|_| !line.is_binary()) {
                read(kind, progress, line, true, is_selected);
            }
            return;
        };
        let slot = pass.0 as usize;
        if self.parts.len() <= slot {
            self.parts.resize(slot + 1, None);
        }
        let parts = self.parts[slot].get_or_insert_with(|| {
            let name = self.model.pass_name(pass);
            let has = |passes: &[String]| passes.iter().any(|pass| pass == name);
            let part = |kind: &RuleSet| match has(&kind.passes) {
                true => Some(Part::Evidence),
                false => has(&kind.ended_by).then_some(Part::Ending),
            };
            let kinds = self.kinds.iter().enumerate();
            kinds.filter_map(|(index, (kind, _))| Some((index, part(kind)?))).collect()
        });
        for &(index, part) in parts.iter() {
            let (kind, progress) = &mut self.kinds[index];
            match part {
                Part::Evidence => read(kind, progress, line, false, is_selected),
                Part::Ending if line.begins_message => progress.end_open(kind, true),
                Part::Ending => {}
            }
        }
    }
}

fn read(
    kind: &RuleSet,
    progress: &mut Progress,
    line: &Line<'_>,
    no_pass: bool,
    is_selected: bool,
) {
    let wordings = if no_pass { &kind.unattributed_wordings } else { &kind.pass_wordings };
    let mut text = Cow::Borrowed(line.body());
    for _ in 0..MAX_GLUED_MESSAGES {
        let fitting = wordings.matches(&text).find(|(at, _)| progress.allows(&kind.rules[**at]));
        let Some((&at, captures)) = fitting else { return };
        progress.act(kind, &MatchedLine { rule: &kind.rules[at], captures, line, is_selected });
        let Some(rest) = captures.get(GLUED_TEXT) else { return };
        text = rest.as_bytes().to_vec().into();
    }
}
