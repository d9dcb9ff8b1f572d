//! Counts rewrites by rule.

use crate::analysis::rewrites::Rewrite;
use indexmap::IndexMap;
use serde::Serialize;
use std::cmp::Reverse;

/// A rule keeps so many shapes and reasons, so that memory does not grow with the log.
const MAX_COUNTED_TEXTS: usize = 32;

#[derive(Default)]
pub struct Tally {
    rules: IndexMap<Key, Counts>,
}

/// A rewrite with no rule goes by its action and shape.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    pass: &'static str,
    rule: Option<String>,
    action: Option<&'static str>,
    shape: Option<String>,
}

#[derive(Default)]
struct Counts {
    tried: u64,
    fired: u64,
    rolled_back: u64,
    line: u64,
    rule_at: Option<String>,
    /// The shapes of the attempts that did not fire, and of those that did.
    shapes: [Commonest; 2],
    reasons: Commonest,
}

/// Metwally's Space-Saving: when it is full, a new text takes the place and count of the rarest.
#[derive(Default)]
struct Commonest(Vec<(String, u64)>);

/// One rule, or one shape of the rewrites that have none.
#[derive(Debug, Serialize)]
pub struct Row {
    pub rule: Option<String>,
    pub rule_at: Option<String>,
    pub action: Option<&'static str>,
    pub shape: String,
    pub pass: &'static str,
    pub tried: u64,
    pub fired: u64,
    pub rolled_back: u64,
    pub reason: Option<String>,
    /// Where it first fired or, if it never did, was first tried.
    pub line: u64,
}

impl Tally {
    pub fn add(&mut self, rewrite: &Rewrite) {
        let is_unnamed = rewrite.rule.is_none();
        let key = Key {
            pass: rewrite.pass,
            rule: rewrite.rule.clone(),
            action: rewrite.action.filter(|_| is_unnamed),
            shape: is_unnamed.then(|| rewrite.shape.clone()),
        };
        let counts = self.rules.entry(key).or_default();
        if counts.tried == 0 || (rewrite.fired && counts.fired == 0) {
            (counts.line, counts.rule_at) = (rewrite.line, rewrite.rule_at.clone());
        }
        counts.tried += 1;
        counts.fired += u64::from(rewrite.fired);
        counts.rolled_back += u64::from(rewrite.rolled_back);
        counts.shapes[usize::from(rewrite.fired)].add(&rewrite.shape);
        rewrite.reason.iter().for_each(|reason| counts.reasons.add(reason));
    }

    /// The rows that fired come first, and among them those with a rule.
    pub fn rows(&self) -> Vec<Row> {
        let row = |(key, counts): (&Key, &Counts)| Row {
            rule: key.rule.clone(),
            rule_at: counts.rule_at.clone(),
            action: key.action,
            shape: counts.shapes.iter().rev().find_map(Commonest::first).unwrap_or_default(),
            pass: key.pass,
            tried: counts.tried,
            fired: counts.fired,
            rolled_back: counts.rolled_back,
            reason: counts.reasons.first(),
            line: counts.line,
        };
        let mut rows: Vec<_> = self.rules.iter().map(row).collect();
        rows.sort_by_key(|row| Reverse((row.fired > 0, row.rule.is_some(), row.fired, row.tried)));
        rows
    }
}

impl Commonest {
    fn add(&mut self, text: &str) {
        if let Some((_, count)) = self.0.iter_mut().find(|(known, _)| known == text) {
            *count += 1;
        } else if self.0.len() < MAX_COUNTED_TEXTS {
            self.0.push((text.to_owned(), 1));
        } else if let Some(rarest) = self.0.iter_mut().min_by_key(|(_, count)| *count) {
            *rarest = (text.to_owned(), rarest.1 + 1);
        }
    }

    fn first(&self) -> Option<String> {
        self.0.iter().min_by_key(|(_, count)| Reverse(*count)).map(|(text, _)| text.clone())
    }
}
