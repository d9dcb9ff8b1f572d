//! The rows of a summary, which are also its JSON.

use super::holes::Filling;
use super::tally::{Counts, Key, Tally};
use super::{Grouping, Order};
use crate::ir::demangle;
use crate::model::Model;
use crate::views::Source;
use indexmap::IndexMap;
use serde::Serialize;
use std::{borrow::Cow, cmp::Reverse, hash::Hash};

#[derive(Debug, Serialize)]
pub struct Row<'a> {
    #[serde(flatten)]
    pub subject: Subject<'a>,
    #[serde(flatten)]
    pub counts: Counts,
    /// The row has no pass only because none could be told.
    #[serde(skip)]
    pub is_unknown: bool,
}

/// What a row is about, for each grouping. `None` is unknown, or no pass.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Subject<'a> {
    Pass {
        pass: Option<&'a str>,
        commonest_message: Option<String>,
    },
    Message {
        pass: Option<&'a str>,
        message: Option<String>,
        #[serde(skip)]
        example: Option<&'a str>,
        /// The example again, if the row has nothing else to go by.
        #[serde(rename = "example", skip_serializing_if = "Option::is_none")]
        stand_in: Option<&'a str>,
        #[serde(flatten)]
        source: Source<'a>,
        #[serde(skip_serializing_if = "Option::is_none")]
        holes: Option<Vec<Filling<'a>>>,
    },
    SourceFunction {
        source_function: Option<&'a str>,
        source_file: Option<&'a str>,
        largest_pass: Option<&'a str>,
    },
    Function {
        ir_function: Option<Cow<'a, str>>,
        largest_pass: Option<&'a str>,
    },
    RunningPass {
        running_pass: Option<&'a str>,
        largest_pass: Option<&'a str>,
    },
}

type Cell = (Key, Counts);

pub fn of<'a>(
    tally: &'a Tally,
    model: &'a Model,
    order: Order,
    demangle: bool,
    sets_unknown_apart: bool,
) -> Vec<Row<'a>> {
    let grouping = tally.grouping;
    let cells = tally.cells().map(|(key, counts)| {
        (Key { is_unknown: key.is_unknown && sets_unknown_apart, ..key }, counts)
    });
    let groups = match grouping {
        Grouping::Pass => grouped(cells, |key| (key.pass, key.is_unknown)),
        Grouping::Message => grouped(cells, |key| key),
        Grouping::SourceFunction => grouped(cells, |key| {
            let source = Source::of(model, key.origin);
            (source.file, source.function, key.is_unknown && source.file.is_none())
        }),
        Grouping::Function | Grouping::RunningPass => grouped(cells, |key| key.name),
    };
    let row = |cells: Vec<Cell>| {
        let key = cells[0].0;
        let pass = key.pass.map(|pass| model.pass_name(pass));
        let source = Source::of(model, key.origin);
        let example = tally.examples.get(&key).map(String::as_str);
        let subject = match grouping {
            Grouping::Pass => {
                Subject::Pass { pass, commonest_message: commonest_message(&cells, model) }
            }
            Grouping::Message => Subject::Message {
                pass,
                message: key.message.map(|message| model.message(message)),
                example,
                stand_in: example.filter(|_| pass.is_some() && key.message.is_none()),
                source,
                holes: tally.fillings(key),
            },
            Grouping::SourceFunction => Subject::SourceFunction {
                source_function: source.function,
                source_file: source.file,
                largest_pass: largest_pass(&cells, model),
            },
            Grouping::Function => Subject::Function {
                ir_function: tally.name(key.name).map(|name| demangle::displayed(name, demangle)),
                largest_pass: largest_pass(&cells, model),
            },
            Grouping::RunningPass => Subject::RunningPass {
                running_pass: tally.name(key.name),
                largest_pass: largest_pass(&cells, model),
            },
        };
        Row { subject, counts: sum(&cells), is_unknown: key.is_unknown }
    };
    let mut rows: Vec<_> = groups.into_iter().map(row).collect();
    if order == Order::Lines {
        rows.sort_by_key(|row| Reverse(row.counts.lines));
    }
    rows
}

/// The cells of each group, with the groups in the order of first appearance.
fn grouped<G: Hash + Eq>(
    cells: impl Iterator<Item = Cell>,
    group: impl Fn(Key) -> G,
) -> Vec<Vec<Cell>> {
    let mut groups = IndexMap::<G, Vec<Cell>>::new();
    for cell in cells {
        groups.entry(group(cell.0)).or_insert_with(|| Vec::with_capacity(1)).push(cell);
    }
    groups.into_values().collect()
}

fn sum(cells: &[Cell]) -> Counts {
    cells.iter().map(|(_, counts)| *counts).sum()
}

/// A message that is all holes and punctuation says nothing.
pub fn has_words(message: &str) -> bool {
    message.contains(char::is_alphabetic)
}

/// Any message with words comes first.
fn commonest_message(cells: &[Cell], model: &Model) -> Option<String> {
    let groups = grouped(cells.iter().copied(), |key| key.message);
    let messages =
        groups.iter().filter_map(|cells| Some((model.message(cells[0].0.message?), sum(cells))));
    let rank = |(text, counts): &(String, Counts)| Reverse((has_words(text), counts.messages));
    messages.min_by_key(rank).map(|(text, _)| text)
}

fn largest_pass<'m>(cells: &[Cell], model: &'m Model) -> Option<&'m str> {
    let groups = grouped(cells.iter().copied(), |key| key.pass);
    let passes = groups.iter().filter_map(|cells| Some((cells[0].0.pass?, sum(cells).lines)));
    passes.min_by_key(|&(_, lines)| Reverse(lines)).map(|(pass, _)| model.pass_name(pass))
}
