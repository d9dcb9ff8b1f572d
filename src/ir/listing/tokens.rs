//! Cuts a printed line into words, and tells those that a printer numbers afresh in each dump.

use crate::ir::Notation;
use std::ops::Range;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// A value or a block, whose number counts only in that its uses must agree: `%7`, `t7`, `^bb7`.
    Name,
    /// A number that says nothing by itself: that of metadata, or of a group of attributes.
    Serial,
    /// What may be MLIR's short name for an attribute or a type, such as `#blocked1`.
    Alias,
    /// MLIR's `loc(...)`.
    Location,
    Comment,
}

/// The tokens of `text`, without the white space between them.
pub fn tokens(notation: Notation, text: &str) -> impl Iterator<Item = (Kind, Range<usize>)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let rest = text[at..].trim_start();
        let (start, is_first) = (text.len() - rest.len(), at == 0);
        let (kind, length) = match (notation, rest.as_bytes()) {
            (_, []) => return None,
            (_, bytes @ [b'"', ..]) => (Kind::Word, string_length(bytes, notation)),
            (Notation::Ir, bytes) => of_ir(bytes, is_first),
            (Notation::Machine, bytes) => of_machine(bytes),
            (Notation::Dag, bytes) => of_dag(bytes),
            (Notation::Mlir, bytes) => of_mlir(bytes),
        };
        at = start + length;
        Some((kind, start..at))
    })
}

/// A line of MLIR without its `loc(...)`s.
pub fn without_locations(text: &str) -> String {
    let (mut kept, mut done) = (String::new(), 0);
    for (_, range) in tokens(Notation::Mlir, text).filter(|(kind, _)| *kind == Kind::Location) {
        kept += text[done..range.start].trim_end();
        done = range.end;
    }
    kept + &text[done..]
}

fn of_ir(bytes: &[u8], is_first: bool) -> (Kind, usize) {
    let length = word_length(bytes, b"._$-");
    match &bytes[..length] {
        // The comment that comes before a function spells out its attributes.
        b";" if !is_first => (Kind::Comment, bytes.len()),
        [b'%' | b'@', digits @ ..] if is_number(digits) => (Kind::Name, length),
        [b'!' | b'#', digits @ ..] if is_number(digits) => (Kind::Serial, length),
        digits if is_first && is_number(digits) => (Kind::Name, length),
        _ => (Kind::Word, length),
    }
}

fn of_machine(bytes: &[u8]) -> (Kind, usize) {
    let numbered = |prefix: &str| {
        let rest = bytes.strip_prefix(prefix.as_bytes())?;
        let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (digits > 0).then_some(prefix.len() + digits)
    };
    let first_of = |prefixes: &[&str]| prefixes.iter().find_map(|prefix| numbered(prefix));
    let special = match bytes[0] {
        b';' => Some((Kind::Comment, bytes.len())),
        b'%' | b'b' | b'!' => first_of(&["%", "%bb.", "bb."])
            .map(|length| (Kind::Name, length))
            .or_else(|| Some((Kind::Serial, first_of(&["!", "%ir.", "%ir-block."])?))),
        _ => None,
    };
    special.unwrap_or_else(|| (Kind::Word, word_length(bytes, b"._-")))
}

fn of_dag(bytes: &[u8]) -> (Kind, usize) {
    let length = word_length(bytes, b"._");
    match &bytes[..length] {
        [b't', digits @ ..] if is_number(digits) => (Kind::Name, length),
        _ => (Kind::Word, length),
    }
}

fn of_mlir(bytes: &[u8]) -> (Kind, usize) {
    match bytes {
        [b'%' | b'^', ..] => (Kind::Name, word_length(bytes, b"._$-")),
        [b'#' | b'!', ..] => (Kind::Alias, word_length(bytes, b"._$")),
        [b'/', b'/', ..] => (Kind::Comment, bytes.len()),
        [b'l', b'o', b'c', b'(', ..] => (Kind::Location, location_length(bytes)),
        _ => (Kind::Word, word_length(bytes, b"._$")),
    }
}

/// The length of a word with its sigil, or 1 for any other mark.
fn word_length(bytes: &[u8], joiners: &[u8]) -> usize {
    let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii();
    if !is_letter(&bytes[0]) && !b"%@!#^$_.".contains(&bytes[0]) {
        return 1;
    }
    1 + bytes[1..].iter().take_while(|byte| is_letter(byte) || joiners.contains(byte)).count()
}

fn string_length(bytes: &[u8], notation: Notation) -> usize {
    let mut is_escaped = false;
    let ends = |&byte: &u8| {
        let ends = byte == b'"' && !is_escaped;
        is_escaped = notation == Notation::Mlir && byte == b'\\' && !is_escaped;
        ends
    };
    bytes[1..].iter().position(ends).map_or(bytes.len(), |at| at + 2)
}

fn location_length(bytes: &[u8]) -> usize {
    let (mut at, mut depth) = (0, 0);
    while let Some(&byte) = bytes.get(at) {
        at += if byte == b'"' { string_length(&bytes[at..], Notation::Mlir) } else { 1 };
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        if byte == b')' && depth == 0 {
            break;
        }
    }
    at
}

fn is_number(bytes: &[u8]) -> bool {
    !bytes.is_empty() && bytes.iter().all(u8::is_ascii_digit)
}
