//! The state machine that one kind's rules drive: its open decisions, and each action's effect.

use super::decision::{Attempt, Decision, NO_OUTCOME, NO_SUBJECT};
use super::phrase::{Phrase, Scope};
use super::rules::{Action, EACH_WORD, Effect, Rule, RuleSet};
use super::waiting::{Key, Waiting};
use crate::analysis::wording::Captures;
use crate::decode::Line;
use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Deeper nesting comes only from threads that write over each other.
const MAX_DEPTH: usize = 256;
const MAX_ATTEMPTS: usize = 1000;
const MAX_LISTED: usize = 8;
/// A rule may add to a value at each line, so a value is cut here.
const MAX_VALUE_BYTES: usize = 64 << 10;

type Values = FxHashMap<String, String>;

/// A decision, and whether the filters select one of the lines that it was read from.
pub type Found = (Decision, bool);

#[derive(Default)]
pub struct Progress {
    /// The values that `context` rules have set, which every later decision sees.
    context: Values,
    remembered: Values,
    /// The decisions being read, with the innermost last.
    open: Vec<Draft>,
    /// Decisions that have ended, but that a later line may still recall or settle.
    waiting: Waiting<Draft>,
    pub found: Vec<Found>,
}

#[derive(Default)]
struct Draft {
    values: Values,
    decision: Decision,
    is_selected: bool,
    /// A `begin` rule made the draft, and it is dropped unless an `open` or `decide` follows.
    is_tentative: bool,
    is_hidden: bool,
    waits: bool,
    recalls: bool,
    /// The key of a `known-as` clause, or empty.
    known_as: String,
    is_settled: bool,
}

/// A line that fits a rule.
pub struct MatchedLine<'a> {
    pub rule: &'a Rule,
    pub captures: Captures<'a, 'a>,
    pub line: &'a Line<'a>,
    pub is_selected: bool,
}

/// Looks a name up in the draft first, and then in the context.
struct DraftScope<'a> {
    draft: Option<&'a Draft>,
    context: &'a Values,
    remembered: &'a Values,
}

impl Scope for DraftScope<'_> {
    fn value(&self, name: &str) -> &str {
        let own = self.draft.and_then(|draft| draft.values.get(name));
        own.or_else(|| self.context.get(name)).map_or("", String::as_str)
    }

    fn remembered(&self, key: &str) -> &str {
        self.remembered.get(key).map_or("", String::as_str)
    }
}

/// Looks a name up in the holes of a line first.
struct LineScope<'a>(&'a Captures<'a, 'a>, &'a DraftScope<'a>);

impl Scope for LineScope<'_> {
    fn value(&self, name: &str) -> &str {
        match self.0.iter().find(|(hole, _)| *hole == name) {
            Some((_, text)) => str::from_utf8(text).unwrap_or_default(),
            None => self.1.value(name),
        }
    }

    fn remembered(&self, key: &str) -> &str {
        self.1.remembered(key)
    }
}

impl Progress {
    pub fn allows(&self, rule: &Rule, captures: &Captures<'_, '_>) -> bool {
        let needs_draft =
            matches!(rule.action, Action::Note | Action::Close | Action::End | Action::Drop);
        (!needs_draft || !self.open.is_empty())
            && self.conditions_hold(rule, self.open.last(), Some(captures))
    }

    pub fn has_open(&self) -> bool {
        !self.open.is_empty()
    }

    pub fn act(&mut self, kind: &RuleSet, matched: &MatchedLine<'_>) {
        let action = matched.rule.action;
        let is_begun = self.open.last().is_some_and(|draft| draft.is_tentative);
        let is_undecided = self.open.last().is_some_and(|draft| draft.decision.done.is_none());
        let mut draft = match action {
            Action::Note | Action::Close | Action::Drop => self.open.pop().unwrap_or_default(),
            Action::Open | Action::Decide if is_begun => self.open.pop().unwrap_or_default(),
            Action::Nest if is_undecided && self.open.len() < MAX_DEPTH => Draft::default(),
            _ => {
                self.end_open(kind, true);
                Draft::default()
            }
        };
        if action != Action::Note {
            draft.is_tentative = action == Action::Begin;
        }
        draft.add_line(matched);
        self.apply(matched.rule, &mut draft);
        match action {
            Action::Begin | Action::Open | Action::Nest | Action::Note => self.open.push(draft),
            Action::Decide | Action::Close => self.end(kind, draft, true),
            Action::Context => self.context.extend(draft.values),
            Action::Settle => self.settle(&draft),
            Action::Release => {
                self.release();
                self.context.extend(draft.values);
            }
            Action::Retract => self.waiting = Waiting::default(),
            Action::End | Action::Drop | Action::Otherwise => {}
        }
    }

    /// Ends the open decisions. `otherwise` rules act only if `compiler_moved_on`: not on a cut log.
    pub fn end_open(&mut self, kind: &RuleSet, compiler_moved_on: bool) {
        while let Some(draft) = self.open.pop() {
            self.end(kind, draft, compiler_moved_on);
        }
    }

    /// Ends one run of the compiler. No state carries over to the next run.
    pub fn end_run(&mut self, kind: &RuleSet) {
        self.end_open(kind, false);
        self.release();
        self.context.clear();
        self.remembered.clear();
    }

    /// Keeps a failure that another reader has found, for a rule to recall.
    pub fn await_recall(&mut self, (decision, is_selected): Found) {
        self.file(Draft {
            decision,
            is_selected,
            is_hidden: true,
            waits: true,
            ..Draft::default()
        });
    }

    /// Lists the failure of `subject` with no outcome, if it still awaits recall.
    pub fn list_unrecalled(&mut self, kind: &RuleSet, subject: String) {
        let Some(mut draft) = self.waiting.take_latest(&[Key::Hidden(subject.clone())]) else {
            return;
        };
        let reason = draft.decision.reason.take().unwrap_or_default();
        draft.set("subject", subject);
        draft.set("reason", reason);
        (draft.is_hidden, draft.waits) = (false, false);
        self.end(kind, draft, false);
    }

    fn release(&mut self) {
        let shown = self.waiting.take_all().filter(|draft| !draft.is_hidden);
        self.found.extend(shown.map(|draft| (draft.decision, draft.is_selected)));
    }

    fn scope<'a>(&'a self, draft: Option<&'a Draft>) -> DraftScope<'a> {
        DraftScope { draft, context: &self.context, remembered: &self.remembered }
    }

    fn conditions_hold(
        &self,
        rule: &Rule,
        draft: Option<&Draft>,
        holes: Option<&Captures<'_, '_>>,
    ) -> bool {
        let scope = self.scope(draft);
        rule.conditions.iter().all(|condition| {
            let value = scope.value(&condition.name);
            let expected = condition.text.iter().map(|text| match holes {
                Some(holes) => text.expand(&LineScope(holes, &scope)),
                None => text.expand(&scope),
            });
            (!value.is_empty() && expected.into_iter().all(|text| text == value))
                != condition.is_negated
        })
    }

    fn apply(&mut self, rule: &Rule, draft: &mut Draft) {
        for effect in &rule.effects {
            let scope = self.scope(Some(draft));
            match effect {
                Effect::Set(name, phrase) => draft.set(name, phrase.expand(&scope)),
                Effect::Join(name, phrase) => {
                    let (old, new) = (scope.value(name), phrase.expand(&scope));
                    let between = if old.is_empty() || new.is_empty() { "" } else { "; " };
                    draft.set(name, format!("{old}{between}{new}"));
                }
                Effect::Least(name, phrase) => {
                    let (old, new) = (scope.value(name), phrase.expand(&scope));
                    if old.is_empty() || *new < *old {
                        draft.set(name, new);
                    }
                }
                Effect::List { name, words, item } => {
                    let list = self.list(&words.expand(&scope), item, draft);
                    draft.set(name, list);
                }
                Effect::KnownAs(key) => draft.known_as = key.expand(&scope),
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

    /// Expands `item` for each distinct word, and joins the results that are not empty.
    fn list(&self, words: &str, item: &Phrase, draft: &mut Draft) -> String {
        let mut items = Vec::new();
        for word in words.split_whitespace().collect::<IndexSet<_>>() {
            draft.set(EACH_WORD, word.to_owned());
            items.push(item.expand(&self.scope(Some(draft))));
        }
        items.retain(|item| !item.is_empty());
        match items.split_at_checked(MAX_LISTED) {
            Some((first, rest @ [_, ..])) => {
                format!("{} and {} more", first.join(", "), rest.len())
            }
            _ => items.join(", "),
        }
    }

    fn end(&mut self, kind: &RuleSet, mut draft: Draft, compiler_moved_on: bool) {
        if draft.is_tentative {
            return;
        }
        if compiler_moved_on && draft.decision.done.is_none() {
            let mut defaults = kind.rules.iter().filter(|rule| rule.action == Action::Otherwise);
            if let Some(rule) = defaults.find(|rule| self.conditions_hold(rule, Some(&draft), None))
            {
                self.apply(rule, &mut draft);
            }
        }
        draft.decision = self.describe(kind, &draft);
        self.file(draft);
    }

    /// Lists a draft that has ended, or keeps it waiting. It takes the place of any that it continues.
    fn file(&mut self, mut draft: Draft) {
        let subject = || draft.decision.subject.clone();
        let key = match (draft.known_as.is_empty(), draft.is_hidden) {
            (false, _) => Key::KnownAs(draft.known_as.clone()),
            (true, true) => Key::Hidden(subject()),
            (true, false) => Key::Shown(subject()),
        };
        if draft.recalls {
            let keys = [Key::Shown(subject()), Key::Hidden(subject())];
            if let Some(earlier) = self.waiting.take_latest(&keys) {
                draft.continue_from(earlier);
            }
        } else if !matches!(key, Key::Shown(_)) {
            self.waiting.take_latest(std::slice::from_ref(&key));
        }
        if draft.waits || (matches!(key, Key::KnownAs(_)) && !draft.is_hidden) {
            self.waiting.push(key, draft);
        } else if !draft.is_hidden {
            self.found.push((draft.decision, draft.is_selected));
        }
    }

    fn describe(&self, kind: &RuleSet, draft: &Draft) -> Decision {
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
            column: text("column").and_then(|it| it.parse().ok()),
            ir_function: text("function").map(Arc::from).or(so_far.ir_function),
            pass: kind.passes[0].clone(),
            running_pass: so_far.running_pass.or(text("running_pass").map(Arc::from)),
            values: values.collect(),
            pairing: kind.pairing,
            ..so_far
        }
    }

    /// Copies the outcome, function and running pass of a `settle` line to the waiting decisions.
    fn settle(&mut self, with: &Draft) {
        for draft in self.waiting.latest_first().take_while(|draft| !draft.is_settled) {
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
    fn add_line(&mut self, matched: &MatchedLine<'_>) {
        let (decision, line) = (&mut self.decision, matched.line);
        if decision.line == 0 {
            decision.line = line.number;
            decision.running_pass = line.running_pass.cloned();
        }
        decision.last_line = line.number;
        decision.ir_function = decision.ir_function.take().or_else(|| line.ir_function.cloned());
        self.is_selected |= matched.is_selected;
        for (name, text) in matched.captures.iter() {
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
