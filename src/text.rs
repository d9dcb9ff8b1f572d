//! Text that is safe to show, and the usual ways to write numbers and places.

use std::borrow::Cow;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Stands for the pass of a line that no debug macro printed.
pub const NO_PASS: &str = "(no pass)";
/// Stands for a name that cannot be told.
pub const UNKNOWN: &str = "(unknown)";
/// Stands for the IR function of a line that has none.
pub const NO_FUNCTION: &str = "(no function)";

/// `bytes` as text that a terminal only shows. Tabs stay; other control characters become their
/// pictures (`␛`); bytes that are not UTF-8, C1 controls and bidi overrides become U+FFFD.
pub fn safe(bytes: &[u8]) -> Cow<'_, str> {
    let text = String::from_utf8_lossy(bytes);
    if text.chars().all(|character| visible(character) == character) {
        return text;
    }
    text.chars().map(visible).collect()
}

/// Appends `safe(bytes)`, quickly for plain ASCII.
#[inline]
pub fn push_safe(out: &mut Vec<u8>, bytes: &[u8]) {
    // Without an early exit, the compiler vectorises the loop.
    let is_plain = |all, &byte: &u8| all & (matches!(byte, b' '..=b'~') | (byte == b'\t'));
    if bytes.iter().fold(true, is_plain) {
        out.extend_from_slice(bytes);
    } else {
        out.extend_from_slice(safe(bytes).as_bytes());
    }
}

fn visible(character: char) -> char {
    match character {
        '\t' => character,
        '\0'..='\x1f' => char::from_u32(0x2400 + u32::from(character)).unwrap_or_default(),
        '\x7f' => '␡',
        '\u{80}'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            char::REPLACEMENT_CHARACTER
        }
        _ => character,
    }
}

/// `text` in at most `width` columns, ending in `…` if it was cut.
pub fn fit(text: &str, width: usize) -> Cow<'_, str> {
    if text.width() <= width {
        return Cow::Borrowed(text);
    }
    let mut used = 1;
    let kept = text.chars().take_while(|character| {
        used += character.width().unwrap_or(1);
        used <= width
    });
    kept.chain((width > 0).then_some('…')).collect()
}

pub fn grouped(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// `1 line`, `1,234 lines`.
pub fn counted(number: u64, noun: &str) -> String {
    let ending = match number {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", grouped(number))
}

/// Appends `number`, with spaces before it to fill `width` (at most 20).
#[inline]
pub fn push_number(out: &mut Vec<u8>, mut number: u64, width: usize) {
    let mut digits = [b' '; 20];
    let mut start = digits.len();
    loop {
        start -= 1;
        digits[start] = b'0' + (number % 10) as u8;
        number /= 10;
        if number == 0 {
            break;
        }
    }
    out.extend_from_slice(&digits[start.min(digits.len() - width)..]);
}

pub fn place(file: &str, line: Option<u32>) -> String {
    line.map_or_else(|| file.to_owned(), |line| format!("{file}:{line}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_control_character_is_left() {
        assert_eq!(safe(b"a\tb\x1b]0;x\x07\r\0\x7f"), "a\tb␛]0;x␇␍␀␡");
        assert_eq!(safe(b"\x9b2J \xc2\x9b2J \xe2\x80\xae \xc3\xa9"), "�2J �2J � é");
    }

    #[test]
    fn fits_by_columns() {
        assert_eq!(fit("abcd", 4), "abcd");
        assert_eq!(fit("abcde", 4), "abc…");
        assert_eq!(fit("日本語", 4), "日…");
        assert_eq!(fit("abc", 0), "");
    }

    #[test]
    fn pads_numbers_and_never_cuts_them() {
        let mut out = Vec::new();
        push_number(&mut out, 0, 3);
        push_number(&mut out, u64::MAX, 3);
        assert_eq!(out, b"  018446744073709551615");
    }
}
