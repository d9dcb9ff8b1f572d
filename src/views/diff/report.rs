//! What `diff` has to say, as plain data. It is also the JSON format.

use super::comparison::{Comparison, Pair};
use super::decisions::{self, ChangedDecision};
use super::fingerprint::differing_parts;
use super::parting::{self, Parting};
use super::transcript::{Attribution, Entry, SIDES, Transcript};
use crate::ir::demangle;
use crate::views::Source;
use crate::views::changes::IrParting;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::Serialize;
use std::{cmp::Reverse, hash::Hash, ops::Range};

#[derive(Serialize)]
pub struct Report<'a> {
    pub logs: &'a [String; 2],
    pub decisions: Vec<ChangedDecision<'a>>,
    /// For each function with dumps, the first pass after which it differs.
    pub ir: &'a [IrParting],
    pub first: Option<FirstDifference<'a>>,
    pub functions: Vec<ChangedFunction<'a>>,
    pub passes: Vec<ChangedPass<'a>>,
    pub messages: Vec<ChangedMessage<'a>>,
    pub reordered: Vec<ReorderedPass<'a>>,
    pub renamed: Vec<[String; 2]>,
    #[serde(skip)]
    pub demangle: bool,
    /// How many rows each table of the page has at most.
    #[serde(skip)]
    pub top: usize,
}

#[derive(Serialize)]
pub struct FirstDifference<'a> {
    #[serde(flatten)]
    pub at: Point<'a>,
    pub common: Vec<QuotedLine<'a>>,
    pub next: [Vec<QuotedLine<'a>>; 2],
}

/// A line that one log has where the other has something else.
#[derive(Serialize)]
pub struct Point<'a> {
    pub log: usize,
    #[serde(flatten)]
    pub quoted: QuotedLine<'a>,
    #[serde(flatten)]
    pub source: Source<'a>,
    pub ir_function: Option<String>,
}

#[derive(Serialize)]
pub struct QuotedLine<'a> {
    pub line: u64,
    pub text: String,
    pub pass: Option<&'a str>,
    /// The bytes of `text` that differ from the other log's line at the same place.
    #[serde(skip)]
    pub differing: Range<usize>,
}

#[derive(Serialize)]
pub struct ChangedFunction<'a> {
    pub change: Change,
    #[serde(flatten)]
    pub at: Point<'a>,
}

#[derive(Serialize, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    /// Another sequence of sites.
    Path,
    Removed,
    Added,
    /// The same sites, printing other text.
    Values,
}

#[derive(Serialize)]
pub struct ChangedPass<'a> {
    pub pass: Option<&'a str>,
    pub lines: [u64; 2],
}

#[derive(Serialize)]
pub struct ChangedMessage<'a> {
    pub pass: &'a str,
    pub message: String,
    pub count: [u64; 2],
}

#[derive(Serialize)]
pub struct ReorderedPass<'a> {
    pub pass: &'a str,
    pub lines: u64,
}

impl<'a> Report<'a> {
    /// Finds the differences. The page has at most `top` rows in each table.
    pub fn new(comparison: &'a Comparison<'_>, top: usize) -> Self {
        let Comparison { model, logs, names, renames, .. } = comparison;
        let demangle = comparison.demangle;
        // Both list every line. In this order the lists do not take memory at the same time.
        let first = first_difference(comparison);
        let pairs = comparison.changed_functions().into_iter();
        let mut functions: Vec<_> =
            pairs.filter_map(|pair| changed_function(comparison, &pair)).collect();
        functions.sort_by_key(|function| function.change);
        let first = first.filter(|_| !functions.is_empty());
        let (mut decisions, mut passes, mut messages) = (Vec::new(), Vec::new(), Vec::new());
        if !functions.is_empty() {
            decisions = decisions::changes(&comparison.decisions, renames, demangle);
            for (pass, lines) in changed(logs, |line| Some(line.pass)) {
                passes.push(ChangedPass { pass: comparison.pass_name(pass), lines });
            }
            for ((pass, message), count) in changed(logs, |line| line.pass.zip(line.begun_message))
            {
                let (pass, message) = (model.pass_name(pass), model.message(message));
                messages.push(ChangedMessage { pass, message, count });
            }
        }
        let reordered = comparison.reordered().map(|(pass, lines)| ReorderedPass { pass, lines });
        let reordered = reordered.collect();
        let displayed = |name| demangle::displayed(name, demangle).into_owned();
        let renamed = renames.pairs().map(|names| names.map(displayed)).collect();
        Report {
            logs: names,
            decisions,
            ir: if first.is_some() { &comparison.ir } else { &[] },
            first,
            functions,
            passes,
            messages,
            reordered,
            renamed,
            demangle,
            top,
        }
    }

    pub fn differs(&self) -> bool {
        self.first.is_some()
    }

    pub fn truncate(&mut self, rows: usize) {
        self.decisions.truncate(rows);
        self.ir = &self.ir[..rows.min(self.ir.len())];
        self.functions.truncate(rows);
        self.passes.truncate(rows);
        self.messages.truncate(rows);
    }
}

fn first_difference<'a>(comparison: &'a Comparison<'_>) -> Option<FirstDifference<'a>> {
    let logs = &comparison.logs;
    let parting =
        parting::in_text(logs, &logs.each_ref().map(|log| log.entries().iter().collect()))?;
    let quote_all = |side, entries: &[&Entry]| {
        entries.iter().map(|entry| quote(comparison, &parting, side, entry)).collect()
    };
    Some(FirstDifference {
        at: point(comparison, &parting),
        common: quote_all(0, &parting.before),
        next: SIDES.map(|side| quote_all(side, &parting.after[side])),
    })
}

fn changed_function<'a>(
    comparison: &'a Comparison<'_>,
    pair: &Pair<'_>,
) -> Option<ChangedFunction<'a>> {
    let logs = &comparison.logs;
    let in_text = || parting::in_text(logs, &pair.lines);
    let (change, parting) = match (&pair.ir_function, &pair.lines) {
        (Some(_), [_, b]) if b.is_empty() => (Change::Removed, in_text()?),
        (Some(_), [a, _]) if a.is_empty() => (Change::Added, in_text()?),
        _ => match parting::in_path(logs, &pair.lines) {
            Some(parting) => (Change::Path, parting),
            None => (Change::Values, in_text()?),
        },
    };
    Some(ChangedFunction { change, at: point(comparison, &parting) })
}

fn point<'a>(comparison: &'a Comparison<'_>, parting: &Parting<'_>) -> Point<'a> {
    let attribution = comparison.logs[parting.side].attribution(parting.line);
    Point {
        log: parting.side,
        quoted: quote(comparison, parting, parting.side, parting.line),
        source: Source::of(comparison.model, attribution.origin),
        ir_function: comparison.function_name(attribution.ir_function.as_ref()),
    }
}

fn quote<'a>(
    comparison: &'a Comparison<'_>,
    parting: &Parting<'_>,
    side: usize,
    entry: &Entry,
) -> QuotedLine<'a> {
    let log = &comparison.logs[side];
    let text = String::from_utf8_lossy(log.text(entry)).into_owned();
    let place = parting.after[side].iter().position(|after| after.number == entry.number);
    let other = place.and_then(|place| parting.after[1 - side].get(place));
    let differing = other.map_or(0..text.len(), |other| {
        let other = String::from_utf8_lossy(comparison.logs[1 - side].text(other));
        let [own, _] = differing_parts([&text, &other]);
        own
    });
    QuotedLine {
        line: entry.number,
        text,
        differing,
        pass: comparison.pass_name(log.attribution(entry).pass),
    }
}

/// The keys whose count of lines changed, with the count in each log. The largest change comes first.
fn changed<K: Hash + Eq>(
    logs: &[Transcript; 2],
    key: impl Fn(&Attribution) -> Option<K>,
) -> Vec<(K, [u64; 2])> {
    let mut counts = IndexMap::<K, [u64; 2], FxBuildHasher>::default();
    for (side, log) in logs.iter().enumerate() {
        for key in log.entries().iter().filter_map(|entry| key(log.attribution(entry))) {
            counts.entry(key).or_default()[side] += 1;
        }
    }
    let mut changed: Vec<_> = counts.into_iter().filter(|(_, [a, b])| a != b).collect();
    changed.sort_by_key(|(_, [a, b])| Reverse(a.abs_diff(*b)));
    changed
}
