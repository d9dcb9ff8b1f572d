//! An IR function's name, from what fills a hole.

use std::borrow::Cow;

/// No name is longer; a hole that is has matched something else.
const MAX_NAME_BYTES: usize = 16 << 10;

/// `is_bounded` says that text of the message, or the end of its line, comes after the hole.
pub fn function_name(hole: &[u8], is_bounded: bool) -> Option<Cow<'_, [u8]>> {
    let name = match hole {
        [b'"', quoted @ .., b'"'] if !quoted.contains(&b'"') => unescaped(quoted),
        _ if hole.contains(&b' ') && !(is_bounded && is_one_name(hole)) => return None,
        _ => Cow::Borrowed(hole),
    };
    (1..=MAX_NAME_BYTES).contains(&name.len()).then_some(name)
}

/// Whether `text` is not a list, which has a comma outside all brackets.
fn is_one_name(text: &[u8]) -> bool {
    let mut depth = 0;
    text.iter().all(|byte| {
        depth += i32::from(b"([<{".contains(byte)) - i32::from(b")]>}".contains(byte));
        *byte != b',' || depth > 0
    })
}

/// LLVM and MLIR write `\\` for a backslash, and `\` with two hex digits for any other byte.
fn unescaped(mut quoted: &[u8]) -> Cow<'_, [u8]> {
    if !quoted.contains(&b'\\') {
        return Cow::Borrowed(quoted);
    }
    let mut name = Vec::new();
    while let Some((&first, rest)) = quoted.split_first() {
        let digit = |at: usize| char::from(*rest.get(at)?).to_digit(16);
        let (byte, length) = match (first, digit(0).zip(digit(1))) {
            (b'\\', Some((high, low))) => ((high * 16 + low) as u8, 2),
            (b'\\', None) if rest.first() == Some(&b'\\') => (b'\\', 1),
            _ => (first, 0),
        };
        name.push(byte);
        quoted = &rest[length..];
    }
    Cow::Owned(name)
}
