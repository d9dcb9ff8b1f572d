//! How far the reading of one kind of decision has got, and what each action does to that.

use super::decision::{Attempt, Decision};
use super::phrase::Scope;
use super::rules::{Action, Effect, Kind, Rule};
use crate::analysis::wording::Captures;
use crate::decode::Line;
use rustc_hash::FxHashMap;
use std::sync::Arc;

const NO_SUBJECT: &str = "(unnamed)";
const NO_OUTCOME: &str = "outcome not in the log";
/// Deeper nesting comes only from threads that write over each other.
const MAX_DEPTH: usize = 256;
const MAX_ATTEMPTS: usize = 1000;
/// A rule may add to a value at each line, so a value is cut here.
const MAX_VALUE_BYTES: usize = 64 << 10;

type Values = FxHashMap<String, String>;

/// A decision, and whether the filters select one of the lines that it was read from.
pub type Found = (Decision, bool);

#[derive(Default)]
pub struct Progress {
    /// What `context` rules have read.
    context: Values,
    remembered: Values,
    /// The innermost is last.
    open: Vec<Draft>,
    /// Ended, but a later line may still recall or settle them.
    waiting: Vec<Draft>,
    pub found: Vec<Found>,
}

#[derive(Default)]
struct Draft {
    values: Values,
    decision: Decision,
    is_selected: bool,
    /// Only begun: it may turn out to be no decision.
    is_tentative: bool,
    is_hidden: bool,
    waits: bool,
    recalls: bool,
    is_settled: bool,
}

/// A line that fits a rule.
pub struct Event<'a> {
    pub rule: &'a Rule,
    pub captures: Captures<'a, 'a>,
    pub line: &'a Line<'a>,
    pub is_selected: bool,
}

/// A draft's values, over those of the context.
struct Layers<'a> {
    draft: Option<&'a Draft>,
    context: &'a Values,
    remembered: &'a Values,
}

impl Scope for Layers<'_> {
    fn value(&self, name: &str) -> &str {
        let own = self.draft.and_then(|draft| draft.values.get(name));
        own.or_else(|| self.context.get(name)).map_or("", String::as_str)
    }

    fn remembered(&self, key: &str) -> &str {
        self.remembered.get(key).map_or("", String::as_str)
    }
}

impl Progress {
    pub fn allows(&self, rule: &Rule) -> bool {
        let needs_draft =
            matches!(rule.action, Action::Note | Action::Close | Action::End | Action::Drop);
        (!needs_draft || !self.open.is_empty()) && self.meets(rule, self.open.last())
    }

    pub fn act(&mut self, kind: &Kind, event: &Event<'_>) {
        let action = event.rule.action;
        let takes_up = self.open.last().is_some_and(|draft| draft.is_tentative);
        let is_undecided = self.open.last().is_some_and(|draft| draft.decision.done.is_none());
        let mut draft = match action {
            Action::Note | Action::Close | Action::Drop => self.open.pop().unwrap_or_default(),
            Action::Open | Action::Decide if takes_up => self.open.pop().unwrap_or_default(),
            Action::Nest if is_undecided && self.open.len() < MAX_DEPTH => Draft::default(),
            _ => {
                self.end_open(kind, true);
                Draft::default()
            }
        };
        if action != Action::Note {
            draft.is_tentative = action == Action::Begin;
        }
        draft.take_in(event);
        self.apply(event.rule, &mut draft);
        match action {
            Action::Begin | Action::Open | Action::Nest | Action::Note => self.open.push(draft),
            Action::Decide | Action::Close => self.end(kind, draft, true),
            Action::Context => self.context.extend(draft.values),
            Action::Settle => self.settle(&draft),
            Action::End | Action::Drop | Action::Otherwise => {}
        }
    }

    /// `is_over` says that the compiler has gone on, and not that the log has stopped.
    pub fn end_open(&mut self, kind: &Kind, is_over: bool) {
        while let Some(draft) = self.open.pop() {
            self.end(kind, draft, is_over);
        }
    }

    /// Ends a compiler's run, of which nothing carries over to the next.
    pub fn end_run(&mut self, kind: &Kind) {
        self.end_open(kind, false);
        let shown = self.waiting.drain(..).filter(|draft| !draft.is_hidden);
        self.found.extend(shown.map(|draft| (draft.decision, draft.is_selected)));
        self.context.clear();
        self.remembered.clear();
    }

    fn scope<'a>(&'a self, draft: Option<&'a Draft>) -> Layers<'a> {
        Layers { draft, context: &self.context, remembered: &self.remembered }
    }

    fn meets(&self, rule: &Rule, draft: Option<&Draft>) -> bool {
        let scope = self.scope(draft);
        rule.conditions.iter().all(|(name, wanted)| scope.value(name).is_empty() != *wanted)
    }

    fn apply(&mut self, rule: &Rule, draft: &mut Draft) {
        for effect in &rule.effects {
            let scope = self.scope(Some(draft));
            match effect {
                Effect::Set(name, phrase) => draft.set(name, phrase.expand(&scope)),
                Effect::Count(name) => {
                    let count = scope.value(name).parse::<u64>().unwrap_or(0).saturating_add(1);
                    draft.set(name, count.to_string());
                }
                Effect::Outcome(done, verdict) => {
                    draft.decision.verdict = verdict.expand(&scope);
                    draft.decision.done = Some(*done);
                    draft.set("done", done.to_string());
                }
                Effect::Tried(pattern, reason) if draft.decision.tried.len() < MAX_ATTEMPTS => {
                    let reason = Some(reason.expand(&scope)).filter(|reason| !reason.is_empty());
                    let attempt = Attempt { pattern: pattern.expand(&scope), reason };
                    draft.decision.tried.push(attempt);
                }
                Effect::Tried(..) => {}
                Effect::Remember(key, value) => {
                    let (key, value) = (key.expand(&scope), value.expand(&scope));
                    self.remembered.insert(key, value);
                }
                Effect::Hide(hides) => draft.is_hidden = *hides,
                Effect::Wait => draft.waits = true,
                Effect::Recall => draft.recalls = true,
            }
        }
    }

    fn end(&mut self, kind: &Kind, mut draft: Draft, is_over: bool) {
        if draft.is_tentative {
            return;
        }
        if is_over && draft.decision.done.is_none() {
            let mut defaults = kind.rules.iter().filter(|rule| rule.action == Action::Otherwise);
            if let Some(rule) = defaults.find(|rule| self.meets(rule, Some(&draft))) {
                self.apply(rule, &mut draft);
            }
        }
        draft.decision = self.describe(kind, &draft);
        let has_same_subject = |other: &Draft| other.decision.subject == draft.decision.subject;
        let earlier = self.waiting.iter().rposition(|other| {
            (draft.recalls || (draft.is_hidden && other.is_hidden)) && has_same_subject(other)
        });
        if let Some(earlier) = earlier.map(|index| self.waiting.remove(index))
            && draft.recalls
        {
            draft.continue_from(earlier);
        }
        if draft.waits {
            self.waiting.push(draft);
        } else if !draft.is_hidden {
            self.found.push((draft.decision, draft.is_selected));
        }
    }

    fn describe(&self, kind: &Kind, draft: &Draft) -> Decision {
        let scope = self.scope(Some(draft));
        let text = |name: &str| Some(scope.value(name)).filter(|text| !text.is_empty());
        let values = kind.values.iter().filter_map(|name| Some((name.clone(), text(name)?.into())));
        let so_far = draft.decision.clone();
        Decision {
            kind: kind.name.clone(),
            noun: kind.noun.clone(),
            subject: text("subject").unwrap_or(NO_SUBJECT).to_owned(),
            verdict: if so_far.done.is_some() { so_far.verdict } else { NO_OUTCOME.to_owned() },
            reason: text("reason").map(str::to_owned),
            position: text("position").map(str::to_owned),
            ir_function: text("function").map(Arc::from).or(so_far.ir_function),
            pass: kind.passes[0].clone(),
            running_pass: so_far.running_pass.or(text("running_pass").map(Arc::from)),
            values: values.collect(),
            pairing: kind.pairing,
            ..so_far
        }
    }

    /// Gives the waiting decisions the outcome, function and pass that a later line has for them all.
    fn settle(&mut self, with: &Draft) {
        for draft in self.waiting.iter_mut().rev().take_while(|draft| !draft.is_settled) {
            draft.is_settled = true;
            let decision = &mut draft.decision;
            if decision.done.is_none() && with.decision.done.is_some() {
                decision.done = with.decision.done;
                decision.verdict.clone_from(&with.decision.verdict);
            }
            if let Some(function) = with.values.get("function") {
                decision.ir_function = Some(function.as_str().into());
            }
            let running_pass = with.values.get("running_pass").map(|pass| pass.as_str().into());
            decision.running_pass = decision.running_pass.take().or(running_pass);
        }
    }
}

impl Draft {
    fn take_in(&mut self, event: &Event<'_>) {
        let (decision, line) = (&mut self.decision, event.line);
        if decision.line == 0 {
            decision.line = line.number;
            decision.running_pass = line.running_pass.cloned();
        }
        decision.last_line = line.number;
        decision.ir_function = decision.ir_function.take().or_else(|| line.ir_function.cloned());
        self.is_selected |= event.is_selected;
        for (name, text) in event.captures.iter() {
            let words = String::from_utf8_lossy(text);
            self.set(name, words.split_whitespace().collect::<Vec<_>>().join(" "));
        }
    }

    fn set(&mut self, name: &str, mut text: String) {
        if text.len() > MAX_VALUE_BYTES {
            let end = (0..=MAX_VALUE_BYTES).rfind(|&at| text.is_char_boundary(at));
            text.truncate(end.unwrap_or(0));
        }
        self.values.insert(name.to_owned(), text);
    }

    fn continue_from(&mut self, earlier: Draft) {
        let (now, then) = (&mut self.decision, earlier.decision);
        (now.line, now.tried) = (then.line, then.tried);
        now.reason = now.reason.take().or(then.reason);
        now.position = now.position.take().or(then.position);
        now.ir_function = then.ir_function.or(now.ir_function.take());
        now.running_pass = then.running_pass.or(now.running_pass.take());
        self.is_selected |= earlier.is_selected;
    }
}
