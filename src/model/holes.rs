//! Finds what fills a message's holes in a line.

use crate::catalog::{Piece, Template};
use bstr::ByteSlice;
use std::ops::Range;

/// A message as words and holes. White space may differ, since a paste changes it.
pub struct Holes {
    /// The literals around the holes, so one more than there are holes.
    literals: Vec<Literal>,
    /// Which hole prints the IR function's name.
    pub function: Option<usize>,
}

#[derive(Default)]
struct Literal {
    words: Vec<String>,
    /// White space separates the literal from the hole before it.
    is_set_off: bool,
}

impl Holes {
    pub fn new(written: &str) -> Holes {
        let mut holes = Holes { literals: vec![Literal::default()], function: None };
        for piece in Template::parse(written).pieces() {
            let index = holes.literals.len() - 1;
            match piece {
                Piece::Literal(text) => {
                    let words = text.split_whitespace().map(str::to_owned).collect();
                    holes.literals[index] =
                        Literal { words, is_set_off: text.starts_with(char::is_whitespace) };
                }
                hole => {
                    holes.function =
                        holes.function.or((*hole == Piece::FunctionHole).then_some(index));
                    holes.literals.push(Literal::default());
                }
            }
        }
        holes
    }

    /// Whether words come after this hole, or nothing does.
    pub fn is_bounded(&self, hole: usize) -> bool {
        hole + 2 == self.literals.len() || !self.literals[hole + 1].words.is_empty()
    }

    /// Each hole's text, trimmed. A hole ends where the next literal is first found, except that
    /// the last literal ends the line.
    pub fn find(&self, text: &[u8]) -> Option<Vec<Range<usize>>> {
        let text = text.trim_end();
        let mut at = self.literals[0].end_at(text, 0)?;
        let mut ranges = Vec::with_capacity(self.literals.len() - 1);
        for (index, literal) in self.literals.iter().enumerate().skip(1) {
            at = skip_space(text, at);
            let is_last = index + 1 == self.literals.len();
            let (start, end) = match literal.words.first() {
                None if is_last => (text.len(), text.len()),
                None => (text[at..].find_byteset(b" \t").map_or(text.len(), |space| at + space), 0),
                Some(word) => {
                    text[at..].find_iter(word).map(|offset| at + offset).find_map(|start| {
                        let stands_apart = !literal.is_set_off
                            || start == at
                            || text[..start].trim_end().len() < start;
                        let end = literal
                            .end_at(text, start)
                            .filter(|&end| stands_apart && (!is_last || end == text.len()))?;
                        Some((start, end))
                    })?
                }
            };
            ranges.push(at..at + text[at..start].trim_end().len());
            at = start.max(end);
        }
        (at == text.len()).then_some(ranges)
    }

    /// As `find`, for a line that may end early because a hole's value has a line end. The holes
    /// after that one are left out.
    #[cfg(feature = "cli")]
    pub fn find_opening(mut self, text: &[u8]) -> Option<Vec<Range<usize>>> {
        let mut found = self.find(text);
        while found.is_none() && self.literals.len() > 1 {
            *self.literals.last_mut()? = Literal::default();
            found = self.find(text);
            self.literals.pop();
        }
        found
    }
}

impl Literal {
    fn end_at(&self, text: &[u8], start: usize) -> Option<usize> {
        self.words.iter().try_fold(start, |at, word| {
            let at = skip_space(text, at);
            text[at..].starts_with(word.as_bytes()).then_some(at + word.len())
        })
    }
}

fn skip_space(text: &[u8], at: usize) -> usize {
    text.len() - text[at..].trim_start().len()
}
