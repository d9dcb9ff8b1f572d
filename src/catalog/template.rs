//! The text of a message: literals and holes.

use std::fmt;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Piece {
    Literal(String),
    Hole,
    /// A hole that prints the name of the IR function being compiled.
    FunctionHole,
}

pub(crate) const FUNCTION_HOLE: &str = "{f}";
const ANY_INDENT: &str = "{i}";

/// One line of literal text with holes, written `Inline spilling {}:{}`. `{f}` is a function hole,
/// `{i}` at the start is an indent of any depth, and literal braces are doubled. No two literals or
/// holes are adjacent.
#[derive(Debug, Default, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Template {
    pieces: Vec<Piece>,
    any_indent: bool,
}

impl Template {
    /// Reads the written form. A lone brace stands for itself.
    pub fn parse(mut text: &str) -> Template {
        let mut template = Template::default();
        if let Some(rest) = text.strip_prefix(ANY_INDENT) {
            template.push_any_indent();
            text = rest;
        }
        while let Some(brace) = text.find(['{', '}']) {
            template.push_text(&text[..brace]);
            text = &text[brace..];
            if let Some(rest) = text.strip_prefix("{}") {
                template.push_hole(Piece::Hole);
                text = rest;
            } else if let Some(rest) = text.strip_prefix(FUNCTION_HOLE) {
                template.push_hole(Piece::FunctionHole);
                text = rest;
            } else {
                template.push_text(&text[..1]);
                let doubled = text[1..].starts_with(&text[..1]);
                text = &text[1 + usize::from(doubled)..];
            }
        }
        template.push_text(text);
        template
    }

    pub fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    /// Whether this is `other` with words in its first hole, which comes after some text.
    pub fn fills_first_hole_of(&self, other: &Template) -> bool {
        let (own, other) = (self.to_string(), other.to_string());
        other.split_once("{}").is_some_and(|(before, after)| {
            let has_text = !before.trim_start_matches(ANY_INDENT).trim().is_empty();
            has_text && own.len() > other.len() && own.starts_with(before) && own.ends_with(after)
        })
    }

    pub fn has_any_indent(&self) -> bool {
        self.any_indent
    }

    /// Has no effect after visible text.
    pub fn push_any_indent(&mut self) {
        self.any_indent |= self.is_blank();
    }

    pub fn push_text(&mut self, text: &str) {
        match self.pieces.last_mut() {
            _ if text.is_empty() => {}
            Some(Piece::Literal(literal)) => literal.push_str(text),
            _ => self.pieces.push(Piece::Literal(text.to_owned())),
        }
    }

    /// Two holes in a row become one plain hole, since nothing tells where the first ends.
    pub fn push_hole(&mut self, hole: Piece) {
        match self.pieces.last_mut() {
            Some(last @ (Piece::Hole | Piece::FunctionHole)) => *last = Piece::Hole,
            _ => self.pieces.push(hole),
        }
    }

    /// This template with all after its first piece made one hole.
    #[cfg(feature = "cli")]
    pub fn first_literal_and_hole(mut self) -> Template {
        self.pieces.truncate(1);
        self.push_hole(Piece::Hole);
        self
    }

    /// With `{}` for every hole, and no brace doubled.
    #[cfg(feature = "cli")]
    pub fn for_people(&self) -> String {
        let texts = self.pieces.iter().map(|piece| match piece {
            Piece::Literal(text) => text,
            Piece::Hole | Piece::FunctionHole => "{}",
        });
        texts.collect()
    }

    /// Whether it can print nothing but white space.
    pub fn is_blank(&self) -> bool {
        self.pieces
            .iter()
            .all(|piece| matches!(piece, Piece::Literal(text) if text.trim().is_empty()))
    }

    /// The bytes of literal text that are not white space.
    #[cfg(feature = "cli")]
    pub fn visible_len(&self) -> usize {
        let visible = |piece: &Piece| match piece {
            Piece::Literal(text) => text.bytes().filter(|byte| !byte.is_ascii_whitespace()).count(),
            _ => 0,
        };
        self.pieces.iter().map(visible).sum()
    }
}

impl fmt::Display for Template {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.any_indent {
            out.write_str(ANY_INDENT)?;
        }
        self.pieces.iter().try_for_each(|piece| match piece {
            Piece::Literal(text) => out.write_str(&text.replace('{', "{{").replace('}', "}}")),
            Piece::Hole => out.write_str("{}"),
            Piece::FunctionHole => out.write_str(FUNCTION_HOLE),
        })
    }
}
