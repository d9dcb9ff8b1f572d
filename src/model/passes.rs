//! Chooses the pass of a site that has several: one in a header, or in GlobalISel's match table.

use super::command::{Command, squeezed};
use super::compiled::Model;
use crate::catalog::tables::{MessageId, OriginId, PassChoice, PassId, PassSetId, TargetId};
use crate::catalog::{RUN_TIME_PASS, file_name};
use std::sync::Arc;

/// A pass, and whether it can be relied on.
pub type Chosen = (PassId, bool);

pub struct Passes<'m> {
    model: &'m Model,
    run_time: Option<PassId>,
    /// For each pass, the last line that it surely printed.
    last_seen: Vec<u64>,
    /// For each pass, the stage of GlobalISel that it shows to have begun.
    stage_after: Vec<Option<usize>>,
    /// The current stage, if any line has shown it, and how many match tables have begun in it.
    stage: Option<usize>,
    executors_begun: usize,
    /// The last choice, which holds until another pass speaks.
    latest: Option<(PassSetId, Chosen)>,
    latest_pass: Option<PassId>,
    /// The executor chosen in this stage, which holds until the next begins.
    executor: Option<(PassSetId, Chosen)>,
}

/// What is known at the line in question.
pub struct Circumstances<'a> {
    pub line: u64,
    pub first_line: u64,
    pub target: Option<TargetId>,
    pub command: &'a Command,
    pub running_pass: Option<&'a Arc<str>>,
    /// The message that the line begins, if it begins one.
    pub begun: Option<MessageId>,
}

impl<'m> Passes<'m> {
    pub fn new(model: &'m Model) -> Self {
        let tables = &model.tables;
        let mut stage_after = vec![None; tables.passes.len()];
        for (index, stage) in tables.rules.stages.iter().enumerate() {
            stage.after.iter().for_each(|pass| stage_after[pass.0 as usize] = Some(index));
        }
        Passes {
            model,
            run_time: model.known_pass(RUN_TIME_PASS),
            last_seen: vec![0; tables.passes.len()],
            stage_after,
            stage: None,
            executors_begun: 0,
            latest: None,
            latest_pass: None,
            executor: None,
        }
    }

    pub fn begin_run(&mut self) {
        (self.stage, self.executors_begun, self.latest, self.executor) = (None, 0, None, None);
    }

    /// `only` is the origin's pass, if it has just one.
    #[inline]
    pub fn choose(
        &mut self,
        origin: OriginId,
        only: Option<PassId>,
        now: &Circumstances,
    ) -> Chosen {
        let Some(only) = only else { return self.choose_among_several(origin, now) };
        self.note(only, now);
        (only, Some(only) != self.run_time)
    }

    fn choose_among_several(&mut self, origin: OriginId, now: &Circumstances) -> Chosen {
        let tables = &self.model.tables;
        let origin = &tables[origin];
        let mut remembered = self.latest.into_iter().chain(self.executor);
        if let Some((_, chosen)) = remembered.find(|(passes, _)| *passes == origin.passes) {
            return chosen;
        }
        let all = &tables[origin.passes];
        let mut choices: Vec<PassChoice> = all
            .iter()
            .copied()
            .filter(|choice| choice.target.zip(now.target).is_none_or(|(own, run)| own == run))
            .collect();
        if choices.is_empty() {
            choices.clone_from(all);
        }
        if let Some(chosen) = self.choose_executor(&choices, now) {
            return self.executor.insert((origin.passes, chosen)).1;
        }
        let ruled = tables.rules.passes_of(file_name(&tables[origin.place.path]));
        let chosen = self.choose_includer(&choices, ruled, now);
        self.latest.insert((origin.passes, chosen)).1
    }

    #[inline]
    fn note(&mut self, pass: PassId, now: &Circumstances) {
        self.last_seen[pass.0 as usize] = now.line;
        if self.latest_pass.replace(pass) != Some(pass) {
            self.latest = None;
            // A combiner asks the legaliser what is legal, so only a change of stage counts.
            if let Some(stage) =
                self.stage_after[pass.0 as usize].filter(|&stage| self.stage != Some(stage))
            {
                (self.stage, self.executors_begun, self.executor) = (Some(stage), 0, None);
            }
        }
        if now.begun.is_some() && now.begun == self.model.tables.rules.next_executor {
            (self.executors_begun, self.executor) = (self.executors_begun + 1, None);
        }
    }

    /// The match table that is running, if `choices` are match tables.
    fn choose_executor(&self, choices: &[PassChoice], now: &Circumstances) -> Option<Chosen> {
        let tables = &self.model.tables;
        let stem = |choice: &PassChoice| {
            choice
                .includer
                .map_or("", |path| file_name(&tables[path]).split('.').next().unwrap_or(""))
        };
        let ending_in = |name: &String| {
            choices
                .iter()
                .filter(|choice| stem(choice).ends_with(name))
                .min_by_key(|choice| (choice.target, stem(choice).len()))
        };
        let stages = &tables.rules.stages;
        stages.iter().flat_map(|stage| &stage.executors).find_map(ending_in)?;

        let is_target_known = choices.iter().all(|choice| choice.target == choices[0].target);
        let named_by = |text: &str| {
            let mut named = choices.iter().filter(|choice| text.contains(&squeezed(stem(choice))));
            named.next().filter(|_| named.next().is_none())
        };
        let stage = &stages[self.stage.unwrap_or(0)];
        let in_order = if now.command.is_unoptimised {
            &stage.unoptimised_executors
        } else {
            &stage.executors
        };
        let in_order: Vec<&PassChoice> = in_order.iter().filter_map(ending_in).collect();
        let by_order = in_order.get(self.executors_begun.saturating_sub(1) % in_order.len().max(1));
        let is_selecting = self.stage == Some(stages.len() - 1) && self.executors_begun == 0;
        let named = now
            .running_pass
            .and_then(|pass| named_by(&squeezed(pass)))
            .or_else(|| named_by(&now.command.text));
        Some(match (named.filter(|_| !is_selecting), by_order) {
            (Some(named), _) => (named.pass, true),
            (None, Some(choice)) => (choice.pass, is_target_known && self.stage.is_some()),
            (None, None) => (choices[0].pass, false),
        })
    }

    /// `ruled` are the passes that `rules.txt` prefers for the site's file.
    fn choose_includer(
        &self,
        choices: &[PassChoice],
        ruled: &[PassId],
        now: &Circumstances,
    ) -> Chosen {
        let passes = || choices.iter().map(|choice| choice.pass);
        let last_seen = |pass: &PassId| self.last_seen[pass.0 as usize];
        let recent =
            passes().filter(|pass| last_seen(pass) >= now.first_line).max_by_key(last_seen);
        let only = passes().next().filter(|&first| passes().all(|pass| pass == first));
        match (only, ruled, recent) {
            (Some(only), ..) => (only, true),
            (None, &[ruled], recent) if passes().any(|pass| pass == ruled) => {
                (ruled, recent == Some(ruled))
            }
            (None, _, Some(recent)) => (recent, Some(recent) == self.latest_pass),
            (None, _, None) => (choices[0].pass, false),
        }
    }
}
