//! Counts rewrites by rule.

use super::short;
use crate::analysis::rewrites::Rewrite;
use crate::render::page::{Block, Report};
use crate::render::table::{Cell, Column, Table};
use crate::render::{counted, fit, grouped};
use indexmap::IndexMap;
use serde::Serialize;
use std::cmp::Reverse;

/// Of one rule's shapes or reasons, so that memory does not grow with the log.
const MAX_COUNTED_TEXTS: usize = 32;
/// One long name must not take the room of every shape.
const MAX_RULE_WIDTH: usize = 60;

/// The counts so far.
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
    /// Of those that did not fire, and of those that did.
    shapes: [Commonest; 2],
    reasons: Commonest,
}

/// Metwally's Space-Saving: when it is full, a new text takes the place and count of the rarest.
#[derive(Default)]
struct Commonest(Vec<(String, u64)>);

/// The table of rules.
#[derive(Debug, Serialize)]
pub struct Rules {
    pub rules: Vec<Row>,
    /// The page too has the rows with no rule that never fired.
    #[serde(skip)]
    pub shows_all: bool,
}

/// One rule, or one shape of the rewrites that have none.
#[derive(Debug, Serialize)]
pub struct Row {
    pub rule: Option<String>,
    pub rule_at: Option<String>,
    pub action: Option<&'static str>,
    /// The commonest.
    pub shape: String,
    pub pass: &'static str,
    pub tried: u64,
    pub fired: u64,
    pub rolled_back: u64,
    /// The commonest reason for failing.
    pub reason: Option<String>,
    /// Where it first fired or, if it never did, was first tried.
    pub line: u64,
}

impl Tally {
    /// Counts one more.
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

    /// Those that fired come first, and among them those with a rule.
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

impl Report for Rules {
    fn page(&self) -> Vec<Block> {
        let is_telling = |row: &&Row| self.shows_all || row.fired > 0 || row.rule.is_some();
        let (shown, hidden): (Vec<_>, Vec<_>) = self.rules.iter().partition(is_telling);
        let mut page = Vec::from_iter((!shown.is_empty()).then(|| Block::Table(table(&shown))));
        if !hidden.is_empty() {
            let attempts = counted(hidden.iter().map(|row| row.tried).sum(), "attempt");
            page.push(Block::Note(format!(
                "Left out: {attempts} with no rule and no effect; --failed adds them."
            )));
        }
        let rolled_back: u64 = self.rules.iter().map(|row| row.rolled_back).sum();
        if rolled_back > 0 {
            page.push(Block::Note(format!(
                "Rolled back after firing: {}.",
                counted(rolled_back, "rewrite")
            )));
        }
        page
    }
}

fn table(rows: &[&Row]) -> Table {
    let has_rules = rows.iter().any(|row| row.rule.is_some());
    let has_reasons = rows.iter().any(|row| row.reason.is_some());
    let columns = [
        has_rules.then(|| Column::name("rule")),
        Some(Column::name("pass")),
        Some(Column::number("tried")),
        Some(Column::number("fired")),
        Some(Column::text("shape")),
        has_reasons.then(|| Column::name("why not").beneath_if_narrow()),
    ];
    let mut table = Table::new(columns.into_iter().flatten());
    for row in rows {
        let rule = row.rule.as_deref().map(short::rule).unwrap_or_default();
        let reason = short::types(row.reason.as_deref().unwrap_or_default());
        let cells = [
            has_rules.then(|| fit(&rule, MAX_RULE_WIDTH).into()),
            Some(Cell::pass(row.pass)),
            Some(grouped(row.tried).into()),
            Some(grouped(row.fired).into()),
            Some(title(None, &row.shape, row.action).into()),
            has_reasons.then(|| reason.into()),
        ];
        table.push(cells.into_iter().flatten());
    }
    table
}

/// What people call a rewrite: its rule, shortened, or else its shape and action.
pub fn title(rule: Option<&str>, shape: &str, action: Option<&str>) -> String {
    match (rule, action.filter(|action| !shape.contains(action))) {
        (Some(rule), _) => short::rule(rule),
        (None, Some(action)) => format!("{shape} [{action}]"),
        (None, None) => shape.to_owned(),
    }
}
