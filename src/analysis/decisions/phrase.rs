//! A template for a rule's verdict or reason, such as `to slot {slot}[, {splits} tried]`.

use crate::analysis::tags::{self, Tag};
use crate::catalog::fields::Cause;
use crate::ir::{Position, without_metadata};
use std::borrow::Cow;

/// Looks up the names in a phrase. A name with no value gives the empty string.
pub trait Scope {
    fn value(&self, name: &str) -> &str;
    fn remembered(&self, key: &str) -> &str;
}

pub struct Phrase(Vec<Part>);

enum Part {
    Text(String),
    Value(String, Format),
    /// `[A|B]` expands to the first alternative in which no value is empty, or to nothing.
    Choice(Vec<Phrase>),
}

/// How a value is written: the part after the colon in `{name:short}`.
#[derive(Clone, Copy)]
enum Format {
    Whole,
    /// The letter `s`, unless the value is 1.
    Plural,
    /// The value rounded to three significant digits.
    Rounded,
    NotSubject,
    /// The text that a `remember` clause stored under the value.
    Remembered,
    /// The part of the value that a tag finds, such as an instruction's opcode.
    Part(&'static Tag),
    /// An instruction without its metadata and the like.
    Instruction,
    /// A file and a line, as LLVM or MLIR writes them.
    Position,
    /// The column in the comment after an instruction.
    Column,
    /// The number of an instruction's `!dbg` metadata.
    DebugLocation,
}

static FORMATS: [(&str, Format); 12] = [
    ("", Format::Whole),
    ("s", Format::Plural),
    ("short", Format::Rounded),
    ("other", Format::NotSubject),
    ("remembered", Format::Remembered),
    ("symbol", Format::Part(&tags::GLOBAL_SYMBOL)),
    ("value", Format::Part(&tags::DEFINED_VALUE)),
    ("opcode", Format::Part(&tags::MACHINE_OPCODE)),
    ("instruction", Format::Instruction),
    ("column", Format::Column),
    ("dbg", Format::DebugLocation),
    ("position", Format::Position),
];

impl Phrase {
    pub fn parse(mut written: &str) -> Result<Phrase, Cause> {
        let mut parts = Vec::new();
        while let Some(start) = written.find(['{', '[']) {
            parts.push(Part::Text(written[..start].to_owned()));
            let is_choice = written[start..].starts_with('[');
            let bracketed = written[start + 1..].split_once(if is_choice { ']' } else { '}' });
            let (inside, rest) = bracketed.ok_or("a bracket is not closed")?;
            parts.push(if is_choice {
                Part::Choice(inside.split('|').map(Phrase::parse).collect::<Result<_, _>>()?)
            } else {
                let (name, form) = inside.split_once(':').unwrap_or((inside, ""));
                let known = FORMATS.iter().find(|(known, _)| *known == form);
                Part::Value(name.to_owned(), known.ok_or("unknown form of a value")?.1)
            });
            written = rest;
        }
        parts.push(Part::Text(written.to_owned()));
        Ok(Phrase(parts))
    }

    pub fn expand(&self, scope: &impl Scope) -> String {
        self.fill(scope).0
    }

    /// The names of the values that the phrase reads.
    pub fn names(&self) -> Vec<&str> {
        let names = self.0.iter().flat_map(|part| match part {
            Part::Text(_) => Vec::new(),
            Part::Value(name, _) => vec![name.as_str()],
            Part::Choice(phrases) => phrases.iter().flat_map(Phrase::names).collect(),
        });
        names.collect()
    }

    /// The expanded text, and whether every value in it was non-empty.
    fn fill(&self, scope: &impl Scope) -> (String, bool) {
        let (mut text, mut is_complete) = (String::new(), true);
        for part in &self.0 {
            match part {
                Part::Text(literal) => text.push_str(literal),
                Part::Value(name, form) => {
                    let value = form.apply(scope.value(name), scope);
                    is_complete &= !value.is_empty() || matches!(form, Format::Plural);
                    text.push_str(&value);
                }
                Part::Choice(phrases) => {
                    let mut filled = phrases.iter().map(|phrase| phrase.fill(scope));
                    text.extend(filled.find_map(|(text, is_complete)| is_complete.then_some(text)));
                }
            }
        }
        (text, is_complete)
    }
}

impl Format {
    fn apply<'a>(self, value: &'a str, scope: &'a impl Scope) -> Cow<'a, str> {
        match self {
            Format::Whole => value.into(),
            Format::Plural => if value == "1" { "" } else { "s" }.into(),
            Format::Rounded => rounded(value).map_or(value.into(), Cow::Owned),
            Format::NotSubject => if value == scope.value("subject") { "" } else { value }.into(),
            Format::Remembered => scope.remembered(value).into(),
            Format::Instruction => {
                Format::Part(&tags::BARE_INSTRUCTION).apply(without_metadata(value), scope)
            }
            Format::Position => match Position::all_of_mlir(value).first() {
                Some(position) => position.file_and_line().into(),
                None => Format::Part(&tags::SOURCE_POSITION).apply(value, scope),
            },
            Format::Column => {
                let column = Position::in_comment(value).and_then(|it| it.column);
                column.map(|it| it.to_string()).unwrap_or_default().into()
            }
            Format::DebugLocation => {
                let after =
                    ["!dbg !", "debug-location !"].iter().find_map(|it| value.split_once(it));
                after.map_or("", |(_, rest)| leading_digits(rest)).into()
            }
            Format::Part(tag) => {
                let part = tag.part(value.as_bytes()).unwrap_or_default();
                String::from_utf8_lossy(part).trim_matches('"').to_owned().into()
            }
        }
    }
}

fn leading_digits(text: &str) -> &str {
    text.split(|character: char| !character.is_ascii_digit()).next().unwrap_or_default()
}

pub fn rounded(number: &str) -> Option<String> {
    let rounded: f64 = format!("{:.2e}", number.parse::<f64>().ok()?).parse().ok()?;
    Some(rounded.to_string())
}

/// `1 use`, `2 uses`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
