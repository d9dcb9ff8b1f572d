//! What is left of a line when all that a paste or another run would change is taken out.

use super::lanes::{LANES, holding, load};
use serde::{Deserialize, Serialize};
use std::fmt;

/// These bytes mark the two ends of a line, so that a literal can be tied to either.
pub const START: u8 = 1;
pub const END: u8 = 2;
const PROSE: &[u8] = b"|w w...";
/// Of a longer line, only this much of each end is matched.
const MAX_END_BYTES: usize = 2048;

/// Each byte as it stands in a shape. The halves of a no-break space count as spaces, and 0 is dropped.
const FOLDED: [u8; 256] = {
    let mut table = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = match byte as u8 {
            b'\t' | b'\r' | 0x0c | 0xc2 | 0xa0 => b' ',
            b'0'..=b'9' => b'0',
            0..=0x1f => 0,
            other => other,
        };
        byte += 1;
    }
    table
};

/// A line with each run of white space made one space and each number `0`, between `START` and `END`.
#[derive(Default)]
pub struct Shape {
    /// The buffer has room to read a vector past `len`.
    bytes: Vec<u8>,
    len: usize,
    indented: bool,
}

impl Shape {
    pub fn of(text: &[u8]) -> Shape {
        let mut shape = Shape::default();
        shape.set(text);
        shape
    }

    /// Makes this the shape of `text`, in the same buffer.
    pub fn set(&mut self, text: &[u8]) {
        self.bytes.resize(2 * MAX_END_BYTES + 4 + LANES, 0);
        self.bytes[..2].copy_from_slice(&[START, b' ']);
        let (head, tail) = text.split_at(text.len().min(MAX_END_BYTES));
        let mut len = fold_into(&mut self.bytes, 2, head);
        if !tail.is_empty() {
            len =
                fold_into(&mut self.bytes, len, &tail[tail.len().saturating_sub(MAX_END_BYTES)..]);
        }
        len -= usize::from(self.bytes[len - 1] == b' ');
        self.bytes[len..len + 2].copy_from_slice(&[b' ', END]);
        self.len = len + 2;
        self.indented = text.first().is_some_and(|&byte| is_space(byte));
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }

    /// Where `literal` first stands, at or after `from`.
    pub fn find(&self, literal: &[u8], from: usize) -> Option<usize> {
        let last_start = self.len.checked_sub(literal.len())?;
        // The literal's first and last visible bytes rule out most places.
        let head = literal.iter().position(|&byte| byte != b' ').unwrap_or(0);
        let tail = literal.iter().rposition(|&byte| byte != b' ').unwrap_or(0);
        let mut at = from;
        while at <= last_start {
            let fitting =
                |offset: usize| holding(load(&self.bytes[at + offset..]), literal[offset]);
            let mut places = fitting(head) & fitting(tail);
            while places != 0 {
                let start = at + places.trailing_zeros() as usize;
                if start <= last_start && self.bytes[start..].starts_with(literal) {
                    return Some(start);
                }
                places &= places - 1;
            }
            at += LANES;
        }
        None
    }

    pub fn is_indented(&self) -> bool {
        self.indented
    }

    pub fn is_blank(&self) -> bool {
        self.len <= 3
    }

    /// How the line begins, with every word reduced to a letter for its kind.
    pub fn signature(&self) -> Signature {
        let mut symbols = [if self.indented { b'>' } else { b'|' }; Signature::SYMBOLS];
        let mut count = 1;
        let mut rest = self.bytes().get(2..self.len - 2).unwrap_or_default();
        while let Some(&first) = rest.first().filter(|_| count < Signature::SYMBOLS) {
            let in_word = |byte: &u8| {
                byte.is_ascii_alphanumeric() || b"_.".contains(byte) || !byte.is_ascii()
            };
            let length = if first != b'0' && first != b'.' && in_word(&first) {
                rest.iter().take_while(|byte| in_word(byte)).count()
            } else {
                1
            };
            symbols[count] = match &rest[..length] {
                [b'A'..=b'Z', b'a'..=b'z', ..] => b'W',
                [b'A'..=b'Z', ..] => b'C',
                [b'a'..=b'z', b'0'] => b'n',
                _ if first != b'0' && first != b'.' && in_word(&first) => b'w',
                _ => first,
            };
            (count, rest) = (count + 1, &rest[length..]);
        }
        // A sentence begins as `define internal void @f()` does, and only the rest tells them apart.
        let is_wordy = matches!(symbols[..count], [b'|', b'w' | b'W', b' ', b'w', b' ', b'w', ..]);
        let is_prose = is_wordy && !self.bytes().iter().any(|byte| b"%@$=(){}<>[]".contains(byte));
        Signature::from_symbols(if is_prose { PROSE } else { &symbols[..count] })
    }
}

/// The first visible byte of a shape or a literal; 0 for a literal that does not begin a line.
pub fn first_visible(folded: &[u8]) -> u8 {
    match *folded {
        [START, b' ', first, ..] => first,
        _ => 0,
    }
}

pub fn is_space(byte: u8) -> bool {
    FOLDED[usize::from(byte)] == b' '
}

/// A literal, folded as it would be in a shape.
pub fn fold(literal: &[u8]) -> Vec<u8> {
    let mut bytes = vec![START; literal.len() + 2];
    let len = fold_into(&mut bytes, 1, literal);
    bytes[1..len].to_vec()
}

/// Appends to the first `len` bytes of `out`, and returns the new length.
fn fold_into(out: &mut [u8], mut len: usize, text: &[u8]) -> usize {
    let mut previous = out[len - 1];
    let mut bytes = text.iter();
    while let Some(&byte) = bytes.next() {
        let folded = FOLDED[usize::from(byte)];
        out[len] = folded;
        // A space is 0x20 and a zero 0x30. No branch: this runs on every byte of a log.
        let is_repeat = (folded == previous) & (folded | 0x10 == b'0');
        len += usize::from(!is_repeat & (folded != 0));
        if (folded == b'x') & (previous == b'0') {
            // An address would give each line a shape of its own.
            let digits =
                bytes.as_slice().iter().take_while(|digit| digit.is_ascii_hexdigit()).count();
            bytes = bytes.as_slice()[digits..].iter();
        }
        previous = folded;
    }
    len
}

/// The first few symbols of a line, such as `|C(0):` for `SU(12): ...`. It tells the kinds of dump
/// apart where no message does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Signature(u64);

impl Signature {
    const SYMBOLS: usize = 7;

    pub fn is_indented(self) -> bool {
        self.begins_with(b">")
    }

    pub fn is_prose(self) -> bool {
        self == Signature::from_symbols(PROSE)
    }

    pub fn has_word(self) -> bool {
        self.0.to_be_bytes().iter().any(|symbol| b"wW".contains(symbol))
    }

    /// Whether two words stand side by side, as they seldom do in a table or a listing.
    pub fn has_phrase(self) -> bool {
        self.0.to_be_bytes().windows(3).any(|three| matches!(three, [b'w' | b'W', b' ', b'w']))
    }

    pub fn begins_with(self, symbols: &[u8]) -> bool {
        self.0.to_be_bytes()[self.0.leading_zeros() as usize / 8..].starts_with(symbols)
    }

    pub fn from_symbols(symbols: &[u8]) -> Signature {
        Signature(
            symbols
                .iter()
                .take(Self::SYMBOLS)
                .fold(0, |packed, &symbol| packed << 8 | u64::from(symbol)),
        )
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0
            .to_be_bytes()
            .iter()
            .filter(|&&symbol| symbol != 0)
            .try_for_each(|&symbol| write!(out, "{}", char::from(symbol)))
    }
}
