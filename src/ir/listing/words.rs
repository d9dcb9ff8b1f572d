//! Finds the words that changed inside the lines of an edit.

use super::aliases::TextHash;
use super::tokens::{Kind, tokens};
use super::{Aliases, Comparison, Statement};
use crate::ir::Notation;
use crate::ir::align::changes;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;
use std::ops::Range;

/// A removed line looks for its new version among so many of the added ones.
const CANDIDATES: usize = 8;
/// Two lines are versions of each other if at least this share of their words is the same.
const MIN_LIKENESS: f64 = 0.7;
/// Two lines that compute the same value need less in common.
const SAME_VALUE_BONUS: f64 = 0.4;

/// The lines of one side of an edit, and the aliases of their dump.
#[derive(Clone, Copy)]
pub struct Side<'s> {
    pub statements: &'s [Statement],
    pub aliases: &'s Aliases,
}

/// The ranges of bytes that are marked in one line.
type Marks = Vec<Range<usize>>;

struct Words {
    keys: Vec<u64>,
    ranges: Vec<Range<usize>>,
}

/// A removed line and the added line that is its new version, each with its index and its marks.
pub type Versions = [(usize, Marks); 2];

/// The lines that have a version on the other side, in order.
pub fn changed_words(
    notation: Notation,
    sides: [Side<'_>; 2],
    comparison: &Comparison,
) -> Vec<Versions> {
    if sides.iter().any(|side| side.statements.is_empty()) {
        return Vec::new();
    }
    let [old, new] = [(sides[0], Some(comparison)), (sides[1], None)].map(|(side, renamed)| {
        let words = |statement| words(notation, statement, side.aliases, renamed);
        side.statements.iter().map(words).collect::<Vec<_>>()
    });
    let (mut versions, mut first_free) = (Vec::new(), 0);
    for (index, old) in old.iter().enumerate() {
        let tries = new.iter().enumerate().skip(first_free).take(CANDIDATES).map(|(at, new)| {
            let edits = changes([&old.keys, &new.keys]);
            let changed: usize = edits.iter().flatten().map(Range::len).sum();
            let [removed, added] = [&sides[0].statements[index], &sides[1].statements[at]];
            let is_same_value = comparison.has_renamed(removed, added)
                || named_result(&removed.text)
                    .is_some_and(|it| Some(it) == named_result(&added.text));
            let likeness = 1.0 - changed as f64 / (old.keys.len() + new.keys.len()).max(1) as f64;
            (likeness + if is_same_value { SAME_VALUE_BONUS } else { 0.0 }, at, edits)
        });
        let best = tries.min_by(|a, b| b.0.total_cmp(&a.0));
        let Some((_, at, edits)) = best.filter(|best| best.0 >= MIN_LIKENESS) else { continue };
        let marks = |words: &Words, side: usize| {
            edits.iter().filter_map(|it| words.span(it[side].clone())).collect()
        };
        versions.push([(index, marks(old, 0)), (at, marks(&new[at], 1))]);
        first_free = at + 1;
    }
    versions
}

/// The result of a line, unless the printer chose its number.
fn named_result(text: &str) -> Option<&str> {
    let (name, _) = text.trim_start().split_once(" = ")?;
    (name.starts_with('%') && !name[1..].starts_with(|c: char| c.is_ascii_digit())).then_some(name)
}

/// `renamed` is given for an old line, whose names are then translated.
fn words(
    notation: Notation,
    statement: &Statement,
    aliases: &Aliases,
    renamed: Option<&Comparison>,
) -> Words {
    let mut words = Words { keys: Vec::new(), ranges: Vec::new() };
    let mut names = statement.names.iter();
    for (kind, range) in tokens(notation, &statement.text) {
        let key = match kind {
            Kind::Location | Kind::Comment => continue,
            Kind::Serial => 0,
            // A result is whatever its line computes, so its name is not what changed.
            Kind::Name => match names.next().filter(|name| !name.is_defined) {
                Some(name) => {
                    FxBuildHasher.hash_one(renamed.map_or(Some(name.id), |it| it.new_name(name.id)))
                }
                None => 1,
            },
            Kind::Word | Kind::Alias => {
                let mut hash = TextHash::default();
                aliases.expand(&statement.text[range.clone()], &mut hash);
                hash.finish()
            }
        };
        words.keys.push(key);
        words.ranges.push(range);
    }
    words
}

impl Words {
    fn span(&self, words: Range<usize>) -> Option<Range<usize>> {
        let ranges = &self.ranges[words];
        Some(ranges.first()?.start..ranges.last()?.end)
    }
}
