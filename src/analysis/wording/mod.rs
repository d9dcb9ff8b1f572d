//! A wording from a rules file: literal text with named holes, matched against a whole line.
//!
//! | Written | Matches |
//! | --- | --- |
//! | `{name}`, `{}` | the least text, perhaps none, that lets the rest match |
//! | `{name:word}`, `{:word}` | some text with no white space, up to the literal that follows |
//! | `{name:number}`, `{:number}` | a decimal number, with any sign, fraction and exponent |
//! | white space | any run of it, since a paste changes it; none at the line's ends |
//! | `{{`, `}}`, a lone brace | a brace |

#[cfg(test)]
pub mod catalog_tests;

use crate::catalog::{fields::Cause, read::NO_BREAK_SPACE};
use memchr::memmem;
use std::borrow::Cow;

const MAX_NAMED_HOLES: usize = 8;

/// What a line must look like, and which parts of it have names.
#[derive(Debug, Clone)]
pub struct Wording {
    head: Vec<Token>,
    tail: Vec<(Slot, Vec<Token>)>,
    names: Vec<String>,
}

/// Where a hole's text is kept, if it has a name.
type Slot = Option<usize>;

#[derive(Debug, Clone)]
enum Token {
    Literal(String),
    Space,
    Word(Slot),
    Number(Slot),
}

#[derive(Debug, Clone, Copy)]
pub struct Captures<'w, 't> {
    names: &'w [String],
    texts: Texts<'t>,
}

type Texts<'t> = [&'t [u8]; MAX_NAMED_HOLES];

impl<'w, 't> Captures<'w, 't> {
    pub fn get(&self, name: &str) -> Option<Cow<'t, str>> {
        self.iter().find(|(known, _)| *known == name).map(|(_, text)| String::from_utf8_lossy(text))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'w str, &'t [u8])> + use<'w, 't> {
        self.names.iter().map(String::as_str).zip(self.texts)
    }
}

impl Wording {
    pub fn parse(written: &str) -> Result<Wording, Cause> {
        let mut wording = Wording { head: Vec::new(), tail: Vec::new(), names: Vec::new() };
        let mut rest = written.trim();
        while let Some(next) = rest.chars().next() {
            if let Some((name, kind, after)) = split_hole(rest) {
                wording.push_hole(name, kind)?;
                rest = after;
                continue;
            }
            let doubled = rest.starts_with("{{") || rest.starts_with("}}");
            rest = &rest[next.len_utf8() + usize::from(doubled)..];
            let tokens = wording.last_tokens();
            match (tokens.last_mut(), next.is_whitespace()) {
                (Some(Token::Space), true) => {}
                (_, true) => tokens.push(Token::Space),
                (Some(Token::Literal(literal)), false) => literal.push(next),
                (_, false) => tokens.push(Token::Literal(next.into())),
            }
        }
        Ok(wording)
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Matches all of `line`. A free hole is never tried again once the text after it has matched,
    /// so a long line costs no backtracking.
    pub fn find<'t>(&self, line: &'t [u8]) -> Option<Captures<'_, 't>> {
        let line = trim(line);
        let mut texts = Texts::default();
        let mut at = match_tokens(&self.head, line, 0, &mut texts)?;
        for (index, (slot, tokens)) in self.tail.iter().enumerate() {
            let must_end = index + 1 == self.tail.len();
            let mut start = at;
            let end = loop {
                start = next_start(tokens, line, start)?;
                match match_tokens(tokens, line, start, &mut texts) {
                    Some(end) if !must_end || end == line.len() => break end,
                    _ => start += 1,
                }
            };
            keep(&mut texts, *slot, trim(&line[at..start]));
            at = end;
        }
        (at == line.len()).then_some(Captures { names: &self.names, texts })
    }

    fn last_tokens(&mut self) -> &mut Vec<Token> {
        self.tail.last_mut().map_or(&mut self.head, |(_, tokens)| tokens)
    }

    fn push_hole(&mut self, name: &str, kind: &str) -> Result<(), Cause> {
        let slot = (!name.is_empty()).then_some(self.names.len());
        if slot == Some(MAX_NAMED_HOLES) {
            return Err("more than 8 named holes");
        }
        if slot.is_some() {
            self.names.push(name.to_owned());
        }
        match kind {
            "" if self.tail.last().is_some_and(|(_, tokens)| tokens.is_empty()) => {
                return Err("two holes with nothing between them");
            }
            "" => self.tail.push((slot, Vec::new())),
            "word" => self.last_tokens().push(Token::Word(slot)),
            "number" => self.last_tokens().push(Token::Number(slot)),
            _ => return Err("a hole's kind must be `word` or `number`"),
        }
        Ok(())
    }
}

/// Wordings with a value each, looked up by a line's first visible byte. Those that begin with a
/// hole are tried on every line.
#[derive(Debug, Clone)]
pub struct Wordings<T> {
    entries: Vec<(Wording, T)>,
    by_first_byte: Vec<Vec<usize>>,
}

impl<T> Default for Wordings<T> {
    fn default() -> Self {
        Wordings { entries: Vec::new(), by_first_byte: vec![Vec::new(); 256] }
    }
}

impl<T> Wordings<T> {
    pub fn push(&mut self, wording: Wording, value: T) {
        let bytes = match wording.head.first() {
            Some(Token::Literal(text)) => text.as_bytes()[0]..=text.as_bytes()[0],
            _ => 0..=u8::MAX,
        };
        bytes.for_each(|byte| self.by_first_byte[usize::from(byte)].push(self.entries.len()));
        self.entries.push((wording, value));
    }

    /// The wordings that match `line`, in the order in which they were added.
    pub fn matches<'t>(&self, line: &'t [u8]) -> impl Iterator<Item = (&T, Captures<'_, 't>)> {
        let line = trim(line);
        let first = line.first().map_or(0, |&byte| usize::from(byte));
        self.by_first_byte[first].iter().filter_map(move |&index| {
            let (wording, value) = &self.entries[index];
            match wording.head.first() {
                Some(Token::Literal(text)) if !line.starts_with(text.as_bytes()) => None,
                _ => Some((value, wording.find(line)?)),
            }
        })
    }
}

/// The name and kind of the hole that begins `text`, and what follows it.
fn split_hole(text: &str) -> Option<(&str, &str, &str)> {
    let (inside, after) = text.strip_prefix('{')?.split_once('}')?;
    let (name, kind) = inside.split_once(':').unwrap_or((inside, ""));
    let is_name = |text: &str| text.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    (is_name(name) && is_name(kind)).then_some((name, kind, after))
}

/// The first place from `from` on where `tokens` may match.
fn next_start(tokens: &[Token], line: &[u8], from: usize) -> Option<usize> {
    let rest = line.get(from..)?;
    match tokens {
        [] => Some(line.len()),
        [Token::Literal(text), ..] => Some(from + memmem::find(rest, text.as_bytes())?),
        [Token::Space, Token::Literal(text), ..] => {
            Some(from + memmem::find(rest, text.as_bytes())?)
        }
        _ => Some(from),
    }
}

/// Where `tokens` end if they begin at `at`.
fn match_tokens<'t>(
    tokens: &[Token],
    line: &'t [u8],
    mut at: usize,
    texts: &mut Texts<'t>,
) -> Option<usize> {
    for (index, token) in tokens.iter().enumerate() {
        let rest = &line[at..];
        let (slot, len) = match token {
            Token::Literal(text) => {
                at += rest.starts_with(text.as_bytes()).then_some(text.len())?;
                continue;
            }
            Token::Space => {
                at = line.len() - trim_start(rest).len();
                // An empty hole leaves one run of white space for the literals on both its sides.
                (at == 0 || at == line.len() || strip_last_space(&line[..at]).is_some())
                    .then_some(())?;
                continue;
            }
            Token::Word(slot) => (slot, word_len(rest, tokens.get(index + 1))),
            Token::Number(slot) => (slot, number_len(rest)),
        };
        keep(texts, *slot, (len > 0).then_some(&rest[..len])?);
        at += len;
    }
    Some(at)
}

fn keep<'t>(texts: &mut Texts<'t>, slot: Slot, text: &'t [u8]) {
    if let Some(slot) = slot {
        texts[slot] = text;
    }
}

fn word_len(text: &[u8], next: Option<&Token>) -> usize {
    let ends_word = |at: &usize| {
        strip_first_space(&text[*at..]).is_some()
            || matches!(next, Some(Token::Literal(next)) if *at > 0 && text[*at..].starts_with(next.as_bytes()))
    };
    (0..text.len()).find(ends_word).unwrap_or(text.len())
}

fn number_len(text: &[u8]) -> usize {
    // The end of the digits after one of `marks` at `at`, which may have a sign.
    let part = |at: usize, marks: &[u8]| {
        let mark = usize::from(!marks.is_empty());
        (mark == 0 || marks.contains(text.get(at)?)).then_some(())?;
        let start = at + mark + usize::from(matches!(text.get(at + mark), Some(b'-' | b'+')));
        let digits = text[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        (digits > 0).then_some(start + digits)
    };
    let Some(whole) = part(0, b"") else { return 0 };
    let fraction = part(whole, b".").unwrap_or(whole);
    part(fraction, b"eE").unwrap_or(fraction)
}

fn strip_first_space(text: &[u8]) -> Option<&[u8]> {
    match text {
        [first, rest @ ..] if first.is_ascii_whitespace() => Some(rest),
        _ => text.strip_prefix(NO_BREAK_SPACE.as_bytes()),
    }
}

fn strip_last_space(text: &[u8]) -> Option<&[u8]> {
    match text {
        [rest @ .., last] if last.is_ascii_whitespace() => Some(rest),
        _ => text.strip_suffix(NO_BREAK_SPACE.as_bytes()),
    }
}

fn trim_start(mut text: &[u8]) -> &[u8] {
    while let Some(rest) = strip_first_space(text) {
        text = rest;
    }
    text
}

fn trim(text: &[u8]) -> &[u8] {
    let mut text = trim_start(text);
    while let Some(rest) = strip_last_space(text) {
        text = rest;
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holes_are_filled() {
        let cases: &[(&str, &str, Option<&[&str]>)] = &[
            ("Inline spilling {}:{reg:word} {}", " Inline\tspilling GR64:%12 [16r", Some(&["%12"])),
            ("a {x} b", "a b", Some(&[""])),
            ("a {x} b", "a\u{a0}1 b 2 b ", Some(&["1 b 2"])),
            ("a {x} b", "a 1b", None),
            ("a {x}", "a", Some(&[""])),
            ("a {x}", "ab", None),
            ("{x}: {y}", "a::b: c: d", Some(&["a::b", "c: d"])),
            ("w={w:number}.", "w=-1.5e-03.", Some(&["-1.5e-03"])),
            ("w={w:number}.", "w=4.", Some(&["4"])),
            ("w={w:number}", "w=x", None),
            ("'{op:word}'({at}) {", "'a.b'(0x1) {", Some(&["a.b", "0x1"])),
            ("} -> {r:word} {}", "} -> SUCCESS", Some(&["SUCCESS"])),
            ("{{x}} {y}", "{x} 1", Some(&["1"])),
            ("done", "done twice", None),
        ];
        for (written, line, expected) in cases {
            let wording = Wording::parse(written).unwrap();
            let found = wording.find(line.as_bytes()).map(|captures| {
                wording.names().iter().map(|name| captures.get(name).unwrap()).collect::<Vec<_>>()
            });
            let expected = expected.map(|texts| texts.iter().map(|&text| text.into()).collect());
            assert_eq!(found, expected, "{written} on {line}");
        }
    }

    #[test]
    fn a_set_gives_its_matches_in_order() {
        let mut set = Wordings::default();
        for written in ["a b", "{} b", "c {}", "a {}"] {
            set.push(Wording::parse(written).unwrap(), written);
        }
        let found: Vec<_> = set.matches(b"  a b").map(|(written, _)| *written).collect();
        assert_eq!(found, ["a b", "{} b", "a {}"]);
    }
}
