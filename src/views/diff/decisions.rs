//! The decisions that went another way in the second log.

use super::renames::Renames;
use super::transcript::SIDES;
use crate::analysis::decisions::{Decision, Pairing};
use crate::ir::demangle;
use crate::text::{NO_FUNCTION, counted};
use crate::views::why::subject_label;
use indexmap::IndexMap;
use serde::Serialize;
use std::sync::Arc;

const NO_DECISION: &str = "no decision";
/// A sentence names so many verdicts of each log.
const MAX_VERDICTS: usize = 6;

/// The decisions about one subject in one log.
type Trials<'d> = Vec<&'d Decision>;

/// What became of one subject in each log. It is also the JSON format.
#[derive(Serialize)]
pub struct ChangedDecision<'d> {
    pub change: Change,
    pub ir_function: Option<String>,
    pub kind: &'d str,
    /// `None` where all of a function's decisions of this kind are counted together.
    pub subject: Option<&'d str>,
    pub outcomes: [Vec<Outcome<'d>>; 2],
}

/// How a decision changed. The most telling case comes first.
#[derive(Serialize, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    /// It is done in one log, and refused in the other.
    Turned,
    /// Other verdicts, or more of what was done.
    Verdict,
    Removed,
    Added,
    /// More or fewer trials, with the same outcome.
    Trials,
}

/// The last decision with some verdict, and how many have it.
#[derive(Serialize)]
pub struct Outcome<'d> {
    #[serde(flatten)]
    pub last: &'d Decision,
    pub count: usize,
    /// The first of several, which may have caused the later ones.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first: Option<&'d Decision>,
    #[serde(skip)]
    count_in_other_log: usize,
}

/// The changes, the most telling first, and then the earliest: it may have caused the others.
pub fn changes<'d>(
    logs: &'d [Vec<Decision>; 2],
    renames: &Renames,
    demangles: bool,
) -> Vec<ChangedDecision<'d>> {
    let mut groups = IndexMap::<_, [IndexMap<_, Trials<'d>>; 2]>::new();
    for side in SIDES {
        for decision in &logs[side] {
            let function = decision.ir_function.as_deref().map(|name| renames.first_name(name));
            let subject = (renames.first_name(&decision.subject), decision.position.as_deref());
            let subject = (decision.pairing != Pairing::Count).then_some(subject);
            let group = groups.entry((function, &decision.kind)).or_default();
            group[side].entry(subject).or_default().push(decision);
        }
    }
    let mut changes = Vec::new();
    for group in groups.into_values() {
        let subjects = group.map(|side| side.into_values().collect());
        let pairs = pair(subjects, renames).into_iter();
        changes.extend(pairs.filter_map(|pair| ChangedDecision::between(pair, demangles)));
    }
    changes.sort_by_cached_key(|changed| (changed.change, changed.any().line));
    changes
}

/// Pairs the subjects of one kind in one function. An edit moves positions, and may rename loops.
fn pair<'d>(mut sides: [Vec<Trials<'d>>; 2], renames: &Renames) -> Vec<[Trials<'d>; 2]> {
    let name = |it: &'d Decision| Some(renames.first_name(&it.subject));
    let position = |it: &'d Decision| it.position.as_deref();
    let mut pairs = pair_by(&mut sides, |it| Some((name(it), position(it))));
    pairs.extend(pair_by(&mut sides, name));
    pairs.extend(pair_by(&mut sides, |it| (it.pairing == Pairing::Count).then_some(())));
    let is_renamable = |it: &Decision| it.pairing == Pairing::Order;
    pairs.extend(pair_by(&mut sides, |it| position(it).filter(|_| is_renamable(it))));
    if sides[0].len() == sides[1].len() {
        pairs.extend(pair_by(&mut sides, |it| is_renamable(it).then_some(())));
    }
    let [removed, added] = sides;
    pairs.extend(removed.into_iter().map(|trials| [trials, Vec::new()]));
    pairs.extend(added.into_iter().map(|trials| [Vec::new(), trials]));
    pairs
}

/// Takes out of `sides` those whose keys are equal, in order.
fn pair_by<'d, K: std::hash::Hash + Eq>(
    sides: &mut [Vec<Trials<'d>>; 2],
    key: impl Fn(&'d Decision) -> Option<K>,
) -> Vec<[Trials<'d>; 2]> {
    let mut places = IndexMap::<_, Vec<usize>>::new();
    for (place, trials) in sides[1].iter().enumerate().rev() {
        places.entry(key(trials[0])).or_default().push(place);
    }
    let mut pairs = Vec::new();
    let [first, second] = &mut *sides;
    for trials in first {
        if let Some(place) = key(trials[0]).and_then(|key| places.get_mut(&Some(key))?.pop()) {
            pairs.push([std::mem::take(trials), std::mem::take(&mut second[place])]);
        }
    }
    sides.iter_mut().for_each(|side| side.retain(|trials| !trials.is_empty()));
    pairs
}

fn outcomes<'d>(pair: &[Trials<'d>; 2]) -> [Vec<Outcome<'d>>; 2] {
    let by_verdict = pair.each_ref().map(|trials| {
        let mut by_verdict = IndexMap::<_, Trials<'d>>::new();
        trials.iter().for_each(|&trial| by_verdict.entry(&trial.verdict).or_default().push(trial));
        by_verdict
    });
    SIDES.map(|side| {
        let outcome = |(verdict, trials): (&&String, &Trials<'d>)| Outcome {
            last: trials[trials.len() - 1],
            count: trials.len(),
            first: (trials.len() > 1).then(|| trials[0]),
            count_in_other_log: by_verdict[1 - side].get(verdict).map_or(0, Vec::len),
        };
        by_verdict[side].iter().map(outcome).collect()
    })
}

impl<'d> ChangedDecision<'d> {
    fn between(pair: [Trials<'d>; 2], demangles: bool) -> Option<Self> {
        let any = *pair.iter().flatten().next()?;
        let is_counted = any.pairing == Pairing::Count;
        let name = |name: &Arc<str>| demangle::displayed(name, demangles).into_owned();
        let mut changed = ChangedDecision {
            change: Change::Verdict,
            ir_function: any.ir_function.as_ref().map(name),
            kind: &any.kind,
            subject: (!is_counted).then_some(&any.subject),
            outcomes: outcomes(&pair),
        };
        let [a, b] = &changed.outcomes;
        let differing: Vec<_> = SIDES.into_iter().flat_map(|it| changed.differing(it)).collect();
        let is_done = |it: &Outcome<'_>| it.last.done == Some(true);
        let is_refused = |all: &[Outcome<'_>]| all.iter().all(|it| it.last.done == Some(false));
        let is_turned = |from, to: &[Outcome<'_>]| is_refused(from) && to.iter().any(is_done);
        let is_repeat = |it: &&Outcome<'_>| !is_done(it) && it.count_in_other_log > 0;
        changed.change = match () {
            _ if differing.is_empty() => return None,
            _ if b.is_empty() => Change::Removed,
            _ if a.is_empty() => Change::Added,
            _ if differing.iter().all(is_repeat) => Change::Trials,
            _ if !is_counted && (is_turned(a, b) || is_turned(b, a)) => Change::Turned,
            _ => Change::Verdict,
        };
        Some(changed)
    }

    /// `dot, loop for.body: not vectorised → vectorised, width 8`.
    pub fn sentence(&self, demangles: bool) -> String {
        let any = self.any();
        let function = any.ir_function.as_deref().unwrap_or(NO_FUNCTION);
        let subject = match (self.subject, &any.position) {
            (None, _) => self.kind.to_owned(),
            (_, None) => subject_label(any, demangles),
            (_, Some(position)) => format!("{} at {position}", subject_label(any, demangles)),
        };
        let [a, b] = SIDES.map(|side| self.verdicts(side));
        let same = if self.change == Change::Trials { "the same outcome, " } else { "" };
        format!("{}, {subject}: {same}{a} → {b}", demangle::in_table(function, demangles))
    }

    /// The decisions that best show what one log has in place of the other's. Of repeats, those are
    /// the first and, if its reason is another, the last.
    pub fn examples(&self, side: usize) -> Vec<&'d Decision> {
        let telling = self.telling(side);
        let mut examples: Vec<_> =
            telling.iter().take(1).flat_map(|it| it.first.into_iter().chain([it.last])).collect();
        examples.dedup_by(|later, first| later.reason == first.reason);
        examples
    }

    fn any(&self) -> &'d Decision {
        let example = |side| Some(self.telling(side).first()?.last);
        example(0).or_else(|| example(1)).expect("one log has a decision")
    }

    /// The outcomes that the other log does not have as often.
    fn differing(&self, side: usize) -> impl Iterator<Item = &Outcome<'d>> {
        self.outcomes[side].iter().filter(|it| it.count_in_other_log != it.count)
    }

    fn telling(&self, side: usize) -> Vec<&Outcome<'d>> {
        let mut differing: Vec<_> = self.differing(side).collect();
        differing.sort_by_key(|it| it.last.done != Some(true));
        if differing.is_empty() { self.outcomes[side].iter().collect() } else { differing }
    }

    fn verdicts(&self, side: usize) -> String {
        let telling = self.telling(side);
        let words =
            telling.iter().take(MAX_VERDICTS).map(|Outcome { last, count, .. }| match count {
                1 if self.change != Change::Trials => last.verdict.clone(),
                _ => format!("{} ×{count}", last.verdict),
            });
        let more = telling.len().checked_sub(MAX_VERDICTS).filter(|&more| more > 0);
        let words = words.chain(more.map(|more| counted(more as u64, "other verdict")));
        let words = words.collect::<Vec<_>>().join(" and ");
        if words.is_empty() { NO_DECISION.to_owned() } else { words }
    }
}
