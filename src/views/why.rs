//! The compiler's decisions, in the order of the logs.

mod left_out;

use super::at::{self, SourceLines};
use crate::analysis::decisions::{Decision, NO_SUBJECT};
use crate::analysis::{Event, View, Wants};
use crate::ir::demangle;
use crate::text::fit;
use left_out::{LeftOut, put_costliest_spills_first};
use serde::Serialize;
use std::borrow::Cow;
use std::io;

const MAX_SUBJECT_WIDTH: usize = 72;
/// Up to this many decisions are held, so that each function has all of its own under one heading.
const MAX_HELD: usize = 20_000;

#[derive(Default)]
pub struct Why {
    /// If there are none, every kind is wanted.
    pub kinds: Vec<String>,
    /// One of `kinds` is read only on request.
    pub has_request: bool,
    /// The compiler was not asked for the debug output of these kinds, so only their errors are read.
    pub untraced_kinds: Vec<String>,
    pub only_missed: bool,
    /// If there are any, only decisions and rewrites on these lines are wanted.
    pub at: Vec<SourceLines>,
    /// Some decision has a position, whether or not it is wanted.
    pub has_positions: bool,
    pub decisions: Vec<Listed>,
    pub has_left_out: bool,
    /// Leaves out what is of no use to a Python programmer, and counts it.
    pub left_out: Option<LeftOut>,
    /// People read the list, so the costliest spills come first.
    pub is_for_people: bool,
    log: Option<String>,
    of_this_log: Vec<Decision>,
    /// How many decisions `take_finished` has kept back, the last time that it sorted them.
    kept_back: usize,
}

#[derive(Debug, Serialize)]
pub struct Listed {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
    #[serde(flatten)]
    pub decision: Decision,
}

impl Why {
    pub fn new(kinds: Vec<String>, only_missed: bool) -> Why {
        Why { kinds, only_missed, ..Why::default() }
    }

    /// Once there are many decisions, gives up the older half, as far as their functions are over.
    pub fn take_finished(&mut self) -> Vec<Listed> {
        let held = &mut self.of_this_log;
        if held.len() > MAX_HELD.max(2 * self.kept_back) {
            held.sort_by_key(|it| it.line);
            let begins_function = |&at: &usize| held[at - 1].ir_function != held[at].ir_function;
            let newer =
                held.split_off((held.len() / 2..held.len()).find(begins_function).unwrap_or(0));
            self.list_held();
            (self.kept_back, self.of_this_log) = (newer.len(), newer);
            return std::mem::take(&mut self.decisions);
        }
        Vec::new()
    }

    fn list_held(&mut self) {
        at::drop_rewrites_told_twice(&mut self.of_this_log);
        self.of_this_log.sort_by_key(|it| (it.remarks_file.is_some(), it.line));
        self.left_out.iter_mut().for_each(|it| it.remove_from(&mut self.of_this_log));
        if self.is_for_people {
            put_costliest_spills_first(&mut self.of_this_log);
        }
        let listed = |decision| Listed { log: self.log.clone(), decision };
        self.decisions.extend(self.of_this_log.drain(..).map(listed));
    }

    fn add(&mut self, mut decision: Decision) {
        self.has_positions |= decision.position.is_some();
        let asked_place = self.at.iter().find_map(|lines| lines.place_of(&decision));
        let is_wanted = (self.kinds.is_empty() || self.kinds.contains(&decision.kind))
            && (self.at.is_empty() || asked_place.is_some());
        if let Some(place) = asked_place.filter(|it| Some(it) != decision.place().as_ref()) {
            (decision.position, decision.column) = (Some(place.file_and_line()), place.column);
        }
        if is_wanted && self.only_missed && decision.done != Some(false) {
            self.has_left_out = true;
        } else if is_wanted {
            self.of_this_log.push(decision);
        }
    }
}

impl View for Why {
    fn wants(&self) -> Wants {
        let decisions = if self.has_request {
            Wants::DECISIONS | Wants::KINDS_ON_REQUEST
        } else {
            Wants::DECISIONS
        };
        if self.at.is_empty() { decisions } else { decisions | Wants::REWRITES }
    }

    fn take(&mut self, event: Event<'_>) -> io::Result<()> {
        match event {
            Event::LogBegins(name) => self.log = name.map(str::to_owned),
            Event::Decision(decision) => self.add(*decision),
            Event::Rewrite(rewrite) => {
                at::as_decision(rewrite).into_iter().for_each(|it| self.add(it))
            }
            Event::Line(line) => self.left_out.iter_mut().for_each(|it| it.line(line.body())),
            Event::LogEnds => {
                self.list_held();
                self.left_out.iter_mut().for_each(LeftOut::end_log);
            }
            _ => {}
        }
        Ok(())
    }
}

/// `call helper`, `loop for.body`, or the variable that a spill holds. A remark gives a loop no name.
pub fn subject_label(decision: &Decision, demangles: bool) -> String {
    subject_named_by(decision, |name| demangle::in_table(name, demangles))
}

pub fn subject_named_by(decision: &Decision, name: impl Fn(&str) -> Cow<'_, str>) -> String {
    if decision.subject == NO_SUBJECT && decision.position.is_some() && !decision.noun.is_empty() {
        return decision.noun.clone();
    }
    let variable = decision.variable.as_deref().filter(|_| decision.kind == "spill");
    let subject = name(variable.unwrap_or(&decision.subject));
    format!("{} {}", decision.noun, fit(&subject, MAX_SUBJECT_WIDTH)).trim_start().to_owned()
}
