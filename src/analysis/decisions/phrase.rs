//! The text that a rule makes from what it has read: `to slot {slot}[, {splits} tried]`.

use crate::analysis::tags::{self, Tag};
use crate::catalog::fields::Cause;
use std::borrow::Cow;

/// Where a phrase's names get their text. A name that has none gives the empty string.
pub trait Scope {
    fn value(&self, name: &str) -> &str;
    fn remembered(&self, key: &str) -> &str;
}

pub struct Phrase(Vec<Part>);

enum Part {
    Text(String),
    Value(String, Form),
    /// The first of these in which no value is empty, or nothing.
    Choice(Vec<Phrase>),
}

/// What is made of a value.
#[derive(Clone, Copy)]
enum Form {
    Whole,
    /// `s`, unless it is 1.
    Plural,
    /// A number, to three digits.
    Short,
    /// Nothing if it is the subject.
    Other,
    Remembered,
    /// The part that a tag finds.
    Part(&'static Tag),
}

static FORMS: [(&str, Form); 10] = [
    ("", Form::Whole),
    ("s", Form::Plural),
    ("short", Form::Short),
    ("other", Form::Other),
    ("remembered", Form::Remembered),
    ("symbol", Form::Part(&tags::GLOBAL_SYMBOL)),
    ("value", Form::Part(&tags::DEFINED_VALUE)),
    ("opcode", Form::Part(&tags::MACHINE_OPCODE)),
    ("instruction", Form::Part(&tags::BARE_INSTRUCTION)),
    ("position", Form::Part(&tags::SOURCE_POSITION)),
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
                let known = FORMS.iter().find(|(known, _)| *known == form);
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

    /// The names that it reads.
    pub fn names(&self) -> Vec<&str> {
        let names = self.0.iter().flat_map(|part| match part {
            Part::Text(_) => Vec::new(),
            Part::Value(name, _) => vec![name.as_str()],
            Part::Choice(phrases) => phrases.iter().flat_map(Phrase::names).collect(),
        });
        names.collect()
    }

    /// The text, and whether every value had some.
    fn fill(&self, scope: &impl Scope) -> (String, bool) {
        let (mut text, mut is_whole) = (String::new(), true);
        for part in &self.0 {
            match part {
                Part::Text(literal) => text.push_str(literal),
                Part::Value(name, form) => {
                    let value = form.of(scope.value(name), scope);
                    is_whole &= !value.is_empty() || matches!(form, Form::Plural);
                    text.push_str(&value);
                }
                Part::Choice(phrases) => {
                    let mut filled = phrases.iter().map(|phrase| phrase.fill(scope));
                    text.extend(filled.find(|(_, is_whole)| *is_whole).map(|(text, _)| text));
                }
            }
        }
        (text, is_whole)
    }
}

impl Form {
    fn of<'a>(self, value: &'a str, scope: &'a impl Scope) -> Cow<'a, str> {
        match self {
            Form::Whole => value.into(),
            Form::Plural => if value == "1" { "" } else { "s" }.into(),
            Form::Short => short(value).map_or(value.into(), Cow::Owned),
            Form::Other => if value == scope.value("subject") { "" } else { value }.into(),
            Form::Remembered => scope.remembered(value).into(),
            Form::Part(tag) => {
                let part = tag.part(value.as_bytes()).unwrap_or_default();
                String::from_utf8_lossy(part).trim_matches('"').to_owned().into()
            }
        }
    }
}

fn short(number: &str) -> Option<String> {
    let rounded: f64 = format!("{:.2e}", number.parse::<f64>().ok()?).parse().ok()?;
    Some(rounded.to_string())
}
