//! Makes one decision of a remark's text, its YAML and the debug lines that tell the same.

use super::verdicts::Told;
use crate::analysis::decisions::reader::Ended;
use crate::analysis::decisions::{Decision, NO_SUBJECT};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;
use std::mem::take;

/// The one kind whose subject has the same name in remarks and in debug lines.
const NAMED_ALIKE: &str = "inline";

/// The decisions of debug lines, and which of them a remark has been joined with.
struct Debugged {
    decisions: Vec<Ended>,
    is_joined: Vec<bool>,
}

pub fn join(mut decisions: Vec<Ended>, mut text: Vec<Told>, yaml: Vec<Told>) -> Vec<Ended> {
    decisions.sort_by_key(|ended| ended.decision.line);
    let mut debugged = Debugged { is_joined: vec![false; decisions.len()], decisions };
    let yaml = join_with_text(&mut text, yaml);
    let text = debugged.join_by_nearness(text);
    let yaml = debugged.join_by_order(yaml);
    let alone = text.into_iter().chain(yaml);
    let ended =
        |Told { decision, is_selected, .. }| Ended { decision, is_selected, is_alarm: false };
    debugged.decisions.extend(alone.map(ended));
    debugged.decisions
}

/// What a remark's text and its YAML have in common. They may give different paths to one file, and
/// clang's text has column 1 for an unknown one.
fn identity(decision: &Decision) -> (String, Option<(u32, u32)>, String, String) {
    let place = decision.place().map(|place| (place.line, place.column.unwrap_or(1)));
    (decision.kind.clone(), place, decision.subject.clone(), decision.verdict.clone())
}

/// What a remark's text is compared with its YAML by.
#[derive(Clone, Copy, PartialEq)]
enum Likeness {
    Identity,
    /// opt's text names no pass, so its kind may be another than its YAML's.
    Opening,
    /// Where the YAML has no position, clang's text has that of the function.
    IdentityButPlace,
}

/// Both come in the order in which LLVM emitted them. Gives the YAML that has no text.
fn join_with_text(text: &mut [Told], mut yaml: Vec<Told>) -> Vec<Told> {
    if yaml.is_empty() {
        return yaml;
    }
    let mut is_paired = vec![false; text.len()];
    for likeness in [Likeness::Identity, Likeness::Opening, Likeness::IdentityButPlace] {
        let key = |told: &Told| {
            let (kind, place, subject, verdict) = identity(&told.decision);
            match likeness {
                Likeness::Identity => (place, [kind, subject, verdict]),
                Likeness::Opening => (place, [told.opening.clone(), String::new(), String::new()]),
                Likeness::IdentityButPlace => (None, [kind, subject, verdict]),
            }
        };
        let mut twins = FxHashMap::<_, VecDeque<_>>::default();
        for (index, told) in text.iter().enumerate().filter(|(index, _)| !is_paired[*index]) {
            twins.entry(key(told)).or_default().push_back(index);
        }
        yaml.retain_mut(|told| {
            let may_pair =
                likeness != Likeness::IdentityButPlace || told.decision.position.is_none();
            let twins = twins.get_mut(&key(told)).filter(|_| may_pair);
            let Some(index) = twins.and_then(VecDeque::pop_front) else { return true };
            is_paired[index] = true;
            (text[index].reach, text[index].leads) = (told.reach, told.leads);
            let (of_text, of_yaml) = (take(&mut text[index].decision), take(&mut told.decision));
            text[index].decision = Decision {
                position: of_yaml.position.or(of_text.position),
                column: of_text.column,
                line: of_text.line,
                last_line: of_text.last_line,
                running_pass: of_text.running_pass,
                remarks_file: None,
                ..of_yaml
            };
            false
        });
    }
    yaml
}

impl Debugged {
    /// A remark in a log stands among the debug lines of its decision, or close to them. Gives the
    /// remarks that have none.
    fn join_by_nearness(&mut self, mut text: Vec<Told>) -> Vec<Told> {
        let mut by_kind = FxHashMap::<_, Vec<_>>::default();
        for (index, ended) in self.decisions.iter().enumerate() {
            by_kind.entry(ended.decision.kind.clone()).or_default().push(index);
        }
        let repeat_key = |it: &Decision| (identity(it), it.ir_function.clone());
        let mut joined = FxHashSet::default();
        let mut widened = Vec::new();
        // A remark that touches its debug lines has the first claim on them.
        for must_touch in [true, false] {
            text.retain(|told| {
                let of_kind = by_kind.get(&told.decision.kind);
                let Some(index) = of_kind.and_then(|it| self.nearest(it, told, must_touch)) else {
                    return true;
                };
                joined.insert(repeat_key(&told.decision));
                widened.push((index, told.decision.line, told.decision.last_line));
                self.merge(index, told);
                false
            });
        }
        for (index, line, last_line) in widened {
            let decision = &mut self.decisions[index].decision;
            (decision.line, decision.last_line) =
                (decision.line.min(line), decision.last_line.max(last_line));
        }
        // A pass such as GVN remarks in each of its rounds, and its debug lines count only the last.
        let is_repeat = |it: &Decision| it.done == Some(false) && joined.contains(&repeat_key(it));
        text.retain(|told| told.reach.is_none() || !is_repeat(&told.decision));
        text
    }

    fn nearest(&self, of_kind: &[usize], told: &Told, must_touch: bool) -> Option<usize> {
        let (remark, reach) =
            (&told.decision, if must_touch { told.reach.and(Some(0)) } else { told.reach }?);
        let decision = |index: &usize| &self.decisions[*index].decision;
        let later = of_kind.partition_point(|index| decision(index).line <= remark.last_line);
        let fitting = |index: &&usize| is_about_the_same(decision(index), remark);
        let before = of_kind[..later].last().filter(fitting);
        let after = of_kind.get(later).filter(|_| told.leads).filter(fitting);
        let is_free = |index: &usize| {
            !self.is_joined[*index] && decision(index).done.is_none_or(|it| Some(it) == remark.done)
        };
        let gap_before = |index: &usize| remark.line.saturating_sub(decision(index).last_line);
        let continues =
            |index: &usize| gap_before(index) == 1 && decision(index).done == remark.done;
        (before.filter(|it| gap_before(it) == 0 || continues(it)))
            .filter(|it| !told.leads || gap_before(it) == 0 || is_free(it))
            .or(before.filter(|it| is_free(it) && gap_before(it) <= reach))
            .or(after.filter(|it| is_free(it) && decision(it).line - remark.last_line <= reach))
            .copied()
    }

    /// YAML has no place in the log, so the decisions of one function that end alike are paired in
    /// order. Gives the remarks that have no debug lines.
    fn join_by_order(&mut self, yaml: Vec<Told>) -> Vec<Told> {
        let key = |it: &Decision| {
            let subject = (it.kind == NAMED_ALIKE).then(|| it.subject.clone());
            (it.kind.clone(), it.ir_function.clone(), it.verdict.clone(), subject)
        };
        let mut groups = FxHashMap::<_, [Vec<usize>; 2]>::default();
        for (index, told) in yaml.iter().enumerate().filter(|(_, told)| told.reach.is_some()) {
            groups.entry(key(&told.decision)).or_default()[0].push(index);
        }
        for (index, ended) in self.decisions.iter().enumerate() {
            if let Some(group) =
                groups.get_mut(&key(&ended.decision)).filter(|_| !self.is_joined[index])
            {
                group[1].push(index);
            }
        }
        let (mut is_merged, mut replaced) = (vec![false; yaml.len()], FxHashSet::default());
        for [remarks, debugged] in groups.into_values() {
            let is_placed =
                debugged.iter().all(|&it| self.decisions[it].decision.position.is_some());
            if remarks.len() == debugged.len() || is_placed {
                let mut free = VecDeque::from(debugged);
                for remark in remarks {
                    let fits = |&it: &usize| {
                        is_about_the_same(&self.decisions[it].decision, &yaml[remark].decision)
                    };
                    if let Some(index) = free.iter().position(fits).and_then(|it| free.remove(it)) {
                        self.merge(index, &yaml[remark]);
                        is_merged[remark] = true;
                    }
                }
            } else if remarks.len() > debugged.len() {
                // The order does not tell which is which, and the remarks have the positions.
                replaced.extend(debugged);
            }
        }
        let kept = take(&mut self.decisions).into_iter().enumerate();
        self.decisions =
            kept.filter(|(index, _)| !replaced.contains(index)).map(|it| it.1).collect();
        yaml.into_iter().zip(is_merged).filter(|(_, is_merged)| !is_merged).map(|it| it.0).collect()
    }

    /// The debug lines know the steps and the numbers, and the remark knows the place and the cause.
    fn merge(&mut self, index: usize, told: &Told) {
        let (ended, remark) = (&mut self.decisions[index], told.decision.clone());
        // A refusal on the way to another outcome leaves room for the remark of that outcome.
        self.is_joined[index] |= ended.decision.done.is_none_or(|it| Some(it) == remark.done);
        ended.is_selected |= told.is_selected;
        let decision = &mut ended.decision;
        decision.position = decision.position.take().or(remark.position);
        decision.column = decision.column.or(remark.column);
        if decision.subject == NO_SUBJECT {
            decision.subject = remark.subject;
        }
        decision.ir_function = decision.ir_function.take().or(remark.ir_function);
        if decision.done.is_none() {
            (decision.done, decision.verdict) = (remark.done, remark.verdict);
        }
        if decision.done == remark.done {
            decision.reason = decision.reason.take().or(remark.reason);
            decision.cause = decision.cause.take().or(remark.cause);
            for (name, value) in remark.values {
                decision.values.entry(name).or_insert(value);
            }
        }
    }
}

/// Whether nothing that both know tells them apart.
fn is_about_the_same(debugged: &Decision, remark: &Decision) -> bool {
    let differ_in_place = debugged.place().zip(remark.place()).is_some_and(|(one, other)| {
        one.line != other.line || one.column.zip(other.column).is_some_and(|(a, b)| a != b)
    });
    let is_named = debugged.kind == NAMED_ALIKE && debugged.subject != NO_SUBJECT;
    !differ_in_place && (!is_named || debugged.subject == remark.subject)
}
