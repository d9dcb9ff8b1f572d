//! Turns remarks into decisions. The vectoriser tells one decision in several remarks.

use super::remark::{Outcome, Remark};
use super::rules::{Action, Kind, RULES, Rule};
use crate::analysis::decisions::phrase::Scope;
use crate::analysis::decisions::{Cause, Decision, NO_SUBJECT, Pairing};
use crate::ir::Position;
use std::borrow::Cow;

/// The kind and the pass of a remark that names no pass and has no known wording.
pub const PLAIN_REMARK: &str = "remark";
/// What LLVM appends to a message, and no decision needs.
const TRAILERS: [&str; 2] = [" at callsite ", " (hotness: "];
/// More reasons in a row are those of several loops, whose refusals were not asked for.
const MAX_REASONS: usize = 64;

/// A decision as remarks tell it.
pub struct Told {
    pub decision: Decision,
    pub is_selected: bool,
    /// How far its debug lines may be. `None` if it has none.
    pub reach: Option<u64>,
    pub leads: bool,
    /// The first line of the remark, which its text and its YAML share even if only one names the pass.
    pub opening: String,
}

#[derive(Default)]
pub struct Verdicts {
    pub told: Vec<Told>,
    pub lists_kinds_on_request: bool,
    /// The reasons that wait for their refusal, each with the rule that read it.
    reasons: Vec<(Told, &'static Rule)>,
    /// The last remark was a refusal, which the next may amend.
    may_amend: bool,
}

/// The values that a rule's phrases can name.
struct Holes<'a>(Vec<(&'a str, Cow<'a, str>)>);

impl Scope for Holes<'_> {
    fn value(&self, name: &str) -> &str {
        self.0.iter().find(|(known, _)| *known == name).map_or("", |(_, text)| text)
    }

    fn remembered(&self, _: &str) -> &str {
        ""
    }
}

impl Verdicts {
    pub fn add(&mut self, remark: &Remark) {
        let message = remark.message.split_whitespace().collect::<Vec<_>>().join(" ");
        let ends = TRAILERS.iter().filter_map(|trailer| message.find(trailer));
        let message = &message[..ends.min().unwrap_or(message.len())];
        let Some((kind, rule, holes)) = RULES.find(remark.pass.as_deref(), message) else {
            return self.add_unworded(remark, message);
        };
        if kind.is_on_request && !self.lists_kinds_on_request {
            return;
        }
        let holes = holes.iter().map(|(name, text)| (name, String::from_utf8_lossy(text)));
        let mut told = by_rule(remark, kind, rule, Holes(holes.collect()));
        let is_elsewhere = |(first, _): &(Told, _)| {
            (&first.decision.kind, &first.decision.ir_function)
                != (&told.decision.kind, &told.decision.ir_function)
        };
        if rule.action == Action::Yes
            || self.reasons.first().is_some_and(is_elsewhere)
            || self.reasons.len() == MAX_REASONS
        {
            self.flush();
        }
        let may_amend = std::mem::replace(&mut self.may_amend, rule.action == Action::No);
        match rule.action {
            Action::Because => return self.reasons.push((told, rule)),
            Action::No => self.give_reasons_to(&mut told),
            Action::Amend => {
                let is_same = |last: &&mut Told| last.decision.place() == told.decision.place();
                if let Some(last) = self.told.last_mut().filter(|_| may_amend).filter(is_same) {
                    return last.amend(told, rule);
                } else if rule.phrase("verdict").is_none() {
                    return;
                }
            }
            Action::Yes | Action::Note => {}
        }
        self.told.push(told);
    }

    /// Lists each waiting reason as a refusal of its own.
    pub fn flush(&mut self) {
        self.told.extend(self.reasons.drain(..).map(|(told, _)| told));
    }

    /// A remark that no rule fits keeps its own words.
    fn add_unworded(&mut self, remark: &Remark, message: &str) {
        let pass = remark.pass.as_deref().unwrap_or(PLAIN_REMARK);
        let known = RULES.kind_of_pass(pass);
        if known.is_some_and(|kind| kind.is_on_request) && !self.lists_kinds_on_request {
            return;
        }
        let (done, verdict) = match remark.outcome {
            Some(Outcome::Passed) => (Some(true), "done"),
            Some(Outcome::Missed) => (Some(false), "missed"),
            Some(Outcome::Analysis) | None => (None, "noted"),
        };
        // An analysis is no decision of the pass's kind.
        let kind = known.filter(|_| done.is_some());
        let decision = Decision {
            kind: kind.map_or(pass, |kind| &kind.name).to_owned(),
            noun: kind.map_or(pass, |kind| &kind.noun).to_owned(),
            pass: known.map_or(pass, |kind| &kind.pass).to_owned(),
            pairing: kind.map_or(Pairing::Count, |kind| kind.pairing),
            done,
            verdict: verdict.to_owned(),
            reason: Some(message.to_owned()),
            ..of_remark(remark)
        };
        self.may_amend = false;
        self.told.push(Told {
            decision,
            is_selected: remark.is_selected,
            reach: None,
            leads: false,
            opening: opening(remark),
        });
    }

    fn give_reasons_to(&mut self, refusal: &mut Told) {
        let decision = &mut refusal.decision;
        let place = decision.place();
        let mut reasons = Vec::new();
        for (index, (told, rule)) in self.reasons.drain(..).enumerate() {
            decision.line = decision.line.min(told.decision.line);
            refusal.is_selected |= told.is_selected;
            // Only the first failure is sure to matter: the later ones may follow from it.
            if let Some(there) = told.decision.place().filter(|it| Some(it) != place.as_ref())
                && index == 0
            {
                let holes = Holes(vec![(
                    "there",
                    there.seen_from(place.as_ref().map_or("", |it| &it.file)).into(),
                )]);
                decision.cause =
                    rule.phrase("cause").map(|it| Cause::at(it.expand(&holes), &there));
            }
            reasons.extend(told.decision.reason);
        }
        let reasons: indexmap::IndexSet<_> =
            reasons.into_iter().chain(decision.reason.take()).collect();
        decision.reason = reasons.into_iter().reduce(|all, next| format!("{all}; {next}"));
    }
}

impl Told {
    fn amend(&mut self, with: Told, rule: &Rule) {
        self.is_selected |= with.is_selected;
        self.decision.last_line = with.decision.last_line;
        self.decision.values.extend(with.decision.values);
        if rule.phrase("verdict").is_some() {
            self.decision.verdict = with.decision.verdict;
        }
    }
}

fn by_rule(remark: &Remark, kind: &Kind, rule: &Rule, mut holes: Holes<'_>) -> Told {
    let blamed = remark.blamed.as_ref().filter(|_| rule.action != Action::Because);
    holes.0.extend(blamed.map(|it| {
        ("there", it.seen_from(remark.position.as_ref().map_or("", |it| &it.file)).into())
    }));
    let text = |clause: &str| {
        let text = rule.phrase(clause).map(|phrase| phrase.expand(&holes));
        Some(text.unwrap_or_else(|| holes.value(clause).to_owned())).filter(|it| !it.is_empty())
    };
    // Releases differ in whether they quote a function's name.
    let name = |clause| text(clause).map(|name| name.trim_matches('\'').to_owned());
    let tidied = |reason: String| {
        let replace = |text: String, (pattern, by): &(regex::Regex, String)| {
            pattern.replace_all(&text, by).into_owned()
        };
        kind.replacements.iter().fold(reason, replace)
    };
    let values = kind.values.iter().filter_map(|&name| Some((name.to_owned(), text(name)?)));
    let plain = of_remark(remark);
    let decision = Decision {
        kind: kind.name.clone(),
        noun: kind.noun.clone(),
        pass: kind.pass.clone(),
        pairing: kind.pairing,
        subject: name("subject").unwrap_or(plain.subject),
        done: (rule.action != Action::Note).then_some(rule.action == Action::Yes),
        verdict: text("verdict").unwrap_or_else(|| "noted".to_owned()),
        reason: text("reason").map(tidied),
        cause: text("cause").zip(blamed).map(|(text, there)| Cause::at(text, there)),
        ir_function: name("function").map(Into::into).or(plain.ir_function),
        values: values.collect(),
        ..plain
    };
    let reach = kind.reach.filter(|_| !rule.is_alone);
    let opening = opening(remark);
    Told { decision, is_selected: remark.is_selected, reach, leads: rule.leads, opening }
}

fn opening(remark: &Remark) -> String {
    let first_line = remark.message.trim_start().lines().next().unwrap_or_default();
    first_line.split_whitespace().collect()
}

/// What every decision takes from its remark, whatever the wording.
fn of_remark(remark: &Remark) -> Decision {
    Decision {
        subject: NO_SUBJECT.to_owned(),
        position: remark.position.as_ref().map(Position::file_and_line),
        column: remark.position.as_ref().and_then(|position| position.column),
        ir_function: remark.function.clone(),
        running_pass: remark.running_pass.clone(),
        line: remark.line,
        last_line: remark.last_line,
        ..Decision::default()
    }
}
