//! A message compiled for matching against shapes.

use super::constants::evidence::*;
use super::shape::{END, START, Shape, fold};
use crate::catalog::{Piece, Template};
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;

/// Longer anchors select little better, and make the automaton slower to build.
const ANCHOR_BYTES: usize = 10;

/// A literal between two holes matches by chance up to this length.
const CHANCE_BYTES: usize = 2;

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Pattern {
    /// The literal texts, folded as a shape is. Two bytes before each give its length.
    #[serde(with = "serde_bytes")]
    literals: Vec<u8>,
    /// The words with digits, which a shape cannot check.
    numbered_words: Vec<String>,
    /// Whether the message is indented. `None` if it begins with a hole, or takes any indent.
    indented: Option<bool>,
    /// The evidence of all literals, and of the first alone, in tenths of a nat.
    tenths: [u16; 2],
}

impl Pattern {
    pub fn new(template: &Template) -> Pattern {
        let pieces = template.pieces();
        let mut parts: Vec<Vec<u8>> = Vec::new();
        let mut numbered_words = Vec::new();
        for (index, piece) in pieces.iter().enumerate() {
            let Piece::Literal(text) = piece else { continue };
            numbered_words.extend(
                text.split_whitespace()
                    .filter(|word| word.contains(|c: char| c.is_ascii_digit()))
                    .map(str::to_owned),
            );
            let (is_first, is_last) = (index == 0, index + 1 == pieces.len());
            let padded =
                [if is_first { " " } else { "" }, text, if is_last { " " } else { "" }].concat();
            let mut part = fold(padded.as_bytes());
            if part != b" " {
                part.splice(..0, is_first.then_some(START));
                part.extend(is_last.then_some(END));
                parts.push(part);
            }
        }
        if f32::from(weigh(&parts)) < WEAK * 10.0 {
            // Literals that match by chance would only split similar lines into many classes.
            parts.retain(|part| {
                part.first() == Some(&START)
                    || part.last() == Some(&END)
                    || weigh(std::slice::from_ref(part)) > 0
            });
        }
        let indented = match pieces.first() {
            _ if template.has_any_indent() => None,
            Some(Piece::Literal(text)) => Some(text.starts_with(char::is_whitespace)),
            _ => None,
        };
        let tenths = [weigh(&parts), weigh(&parts[..parts.len().min(1)])];
        let mut literals = Vec::new();
        for part in parts {
            // No shape is this long, so cutting the literal changes no match.
            let length = u16::try_from(part.len()).unwrap_or(u16::MAX);
            literals.extend(length.to_le_bytes().iter().chain(&part[..length.into()]));
        }
        Pattern { literals, numbered_words, indented, tenths }
    }

    /// Whether it fits one shape alone.
    pub fn has_no_hole(&self) -> bool {
        matches!(self.literals().next(), Some([START, .., END]))
    }

    /// Text that every matching shape holds. Empty if the pattern matches any line.
    pub fn anchor(&self) -> &[u8] {
        let worth = |literal: &&[u8]| {
            literal.len().min(ANCHOR_BYTES) + if literal.first() == Some(&START) { 2 } else { 0 }
        };
        let literal =
            self.literals().min_by_key(|literal| Reverse(worth(literal))).unwrap_or_default();
        &literal[..literal.len().min(ANCHOR_BYTES)]
    }

    pub fn matches(&self, shape: &Shape) -> bool {
        let bytes = shape.bytes();
        let mut at = 0;
        self.literals().all(|literal| {
            // Around an empty hole, two spaces have become one.
            let shares_space = at > 0 && literal.first() == Some(&b' ') && bytes[at - 1] == b' ';
            let from = at - usize::from(shares_space);
            let found = match literal {
                [START, ..] => bytes[from..].starts_with(literal).then_some(from),
                [.., END] => bytes[from..].ends_with(literal).then(|| bytes.len() - literal.len()),
                _ => shape.find(literal, from),
            };
            found.inspect(|found| at = found + literal.len()).is_some()
        })
    }

    /// A quick test of the first visible byte. It never rules out a line that matches.
    #[inline]
    pub fn may_match(&self, text: &[u8]) -> bool {
        match (&self.literals[..], text.trim_ascii_start()) {
            (&[_, _, START, b' ', own, ..], [first, ..])
                if own != b'0' && first.is_ascii_graphic() =>
            {
                own == *first
            }
            _ => true,
        }
    }

    /// Whether the line begins as the message does, whatever follows.
    pub fn opening_matches(&self, shape: &Shape) -> bool {
        self.begins_with_text()
            && self.literals().next().is_some_and(|opening| shape.bytes().starts_with(opening))
    }

    pub fn begins_with_text(&self) -> bool {
        self.literals().next().is_some_and(|first| first.starts_with(&[START]))
    }

    pub fn has_numbers(&self) -> bool {
        !self.numbered_words.is_empty()
    }

    /// Whether a line whose shape matches has the right digits too.
    pub fn numbers_match(&self, text: &[u8]) -> bool {
        self.numbered_words.iter().all(|word| holds(text, word.as_bytes()))
    }

    /// The evidence of a match in nats, judged by the literal text alone.
    pub fn evidence(&self, line_is_indented: bool) -> f32 {
        self.greatest_evidence() + self.of_indent(line_is_indented)
    }

    /// The evidence of a match of the first literal alone.
    pub fn opening_evidence(&self, line_is_indented: bool) -> f32 {
        self.greatest_opening_evidence() + self.of_indent(line_is_indented)
    }

    pub fn greatest_evidence(&self) -> f32 {
        f32::from(self.tenths[0]) / 10.0
    }

    pub fn greatest_opening_evidence(&self) -> f32 {
        f32::from(self.tenths[1]) / 10.0
    }

    pub fn literals(&self) -> impl Iterator<Item = &[u8]> {
        let mut rest = &self.literals[..];
        std::iter::from_fn(move || {
            let (&length, literals) = rest.split_first_chunk()?;
            let literal;
            (literal, rest) = literals.split_at(u16::from_le_bytes(length).into());
            Some(literal)
        })
    }

    fn of_indent(&self, line_is_indented: bool) -> f32 {
        if self.indented == Some(!line_is_indented) { WRONG_INDENT } else { 0.0 }
    }
}

/// The evidence of literals, in tenths of a nat.
fn weigh(literals: &[Vec<u8>]) -> u16 {
    let of_literal = |literal: &Vec<u8>| {
        // A long row of `*` or `-` is no more evidence than three of them.
        let runs = literal.chunk_by(|a, b| a == b).filter(|run| run[0] > b' ');
        let visible: usize = runs.map(|run| run.len().min(3)).sum();
        match literal[..] {
            [START, .., END] => AT_BOTH_ENDS + PER_BYTE_AT_START * visible as f32,
            [START, ..] => AT_START + PER_BYTE_AT_START * visible as f32,
            [.., END] => PER_BYTE_ELSEWHERE * visible as f32,
            _ => PER_BYTE_ELSEWHERE * visible.saturating_sub(CHANCE_BYTES) as f32,
        }
    };
    let sum: f32 = literals.iter().map(of_literal).sum();
    (10.0 * (sum.min(AMPLE) + PAST_AMPLE * (sum - AMPLE).max(0.0))).round() as u16
}

/// A substring search. On text as short as a line, it ends before `memmem` has set up.
fn holds(text: &[u8], word: &[u8]) -> bool {
    memchr::memchr_iter(word[0], text).any(|start| text[start..].starts_with(word))
}
