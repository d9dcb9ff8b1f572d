//! What counts in comparing two lines: their text, less what changes from run to run.

use crate::analysis::tags;
use bstr::ByteSlice;
use std::hash::{DefaultHasher, Hasher};
use std::ops::Range;

/// Equal for lines that differ only in addresses, timestamps, metadata numbers and trailing white space.
pub fn fingerprint(text: &[u8]) -> u64 {
    let text = text.trim_ascii_end();
    // Sums of fingerprints are compared too, which a weaker hash would not bear.
    let mut hasher = DefaultHasher::new();
    let mut hashed = 0;
    for varying in varying_parts(text) {
        hasher.write(&text[hashed..varying.start]);
        hasher.write_u8(0);
        hashed = varying.end;
    }
    hasher.write(&text[hashed..]);
    hasher.finish()
}

/// The part of each line from the first difference that counts to the last.
pub fn differing_parts(lines: [&str; 2]) -> [Range<usize>; 2] {
    let sides = lines.map(|line| {
        let mut varying = varying_parts(line.as_bytes()).peekable();
        // Each varying part is one piece, which equals any other such part.
        let pieces = line.trim_end().char_indices().filter_map(|(at, character)| {
            varying.next_if(|part| part.end <= at);
            match varying.peek().filter(|part| part.contains(&at)) {
                Some(part) => (part.start == at).then_some((at, None)),
                None => Some((at, Some(character))),
            }
        });
        pieces.collect::<Vec<_>>()
    });
    let [a, b] = &sides;
    let start = a.iter().zip(b).take_while(|(a, b)| a.1 == b.1).count();
    let tails = a[start..].iter().rev().zip(b[start..].iter().rev());
    let end = tails.take_while(|(a, b)| a.1 == b.1).count();
    [0, 1].map(|side| {
        let pieces = &sides[side];
        let offset = |index: usize| pieces.get(index).map_or(lines[side].len(), |piece| piece.0);
        offset(start)..offset(pieces.len() - end)
    })
}

fn varying_parts(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let found = tags::VARIES.stretches(text).filter(|found| match found.as_bytes() {
        [b'0', b'x', digits @ ..] if digits.iter().all(u8::is_ascii_hexdigit) => {
            is_address(digits, text)
        }
        digits if digits.iter().all(u8::is_ascii_digit) => is_decimal_address(digits),
        _ => true,
    });
    found.map(|found| found.range())
}

/// Tells a pointer from the masks, probabilities and floats that LLVM also prints in hexadecimal.
fn is_address(digits: &[u8], line: &[u8]) -> bool {
    let value = digits.to_str().ok();
    let Some(value) = value.and_then(|digits| u64::from_str_radix(digits, 16).ok()) else {
        return false;
    };
    let is_mask = digits.iter().all(|digit| b"0fF".contains(digit));
    if is_mask || value >> 48 != 0 {
        return false;
    }
    // The heap of an executable that is not position-independent lies among 32-bit numbers.
    let is_low_heap =
        digits[0] != b'0' && value.is_multiple_of(8) && !value.is_multiple_of(0x10_0000);
    value >> 32 != 0 || (is_low_heap && !tags::PROBABILITY.is_on(line))
}

/// Tells a pointer from the round numbers and masks of its size.
fn is_decimal_address(digits: &[u8]) -> bool {
    let value = digits.to_str().ok().and_then(|digits| digits.parse::<u64>().ok());
    let is_round = |value: u64| value.is_multiple_of(0x10_0000) || value.is_multiple_of(1_000_000);
    value.is_some_and(|value| {
        (0x55..0x80).contains(&(value >> 40)) && value % 2 == 0 && !is_round(value)
    })
}

#[cfg(test)]
mod tests {
    use super::{differing_parts, fingerprint};

    fn alike(a: &str, b: &str) -> bool {
        fingerprint(a.as_bytes()) == fingerprint(b.as_bytes())
    }

    #[test]
    fn addresses_and_timestamps_are_no_difference() {
        assert!(alike("BasicBlock<a 0x55d0c81f3a10>", "BasicBlock<a 0x5612aa0e47d8>"));
        assert!(alike("BasicBlock<a 0x1b3c2a0>", "BasicBlock<a 0x2f41d7c8>"));
        assert!(alike("1  llc 0x00005586cd9fcd2b", "1  llc 0x000055d0c81f3d2b"));
        assert!(alike("[2026-01-02 17:34:49.339591608] x", "[2026-01-03 09:00:01.1] x"));
    }

    #[test]
    fn nor_are_the_addresses_of_a_jit() {
        let written =
            ["Writing 0xffffffffffe37f88 at 0x7f986dc680d8", "Writing 0x88 at 0x7f12345680d8"];
        assert!(alike(written[0], written[1]));
        assert!(alike(
            "@numba.dynamic.globals.7f335a8894f0",
            "@numba.dynamic.globals.7f986cda5450"
        ));
        assert!(alike("MOV64ri 139858526622960", "MOV64ri 140292637938768"));
        assert!(alike("0x00007f986dc68000: 80 04 95", "0x00007f3351c68000: 80 7f 33"));
    }

    #[test]
    fn nor_are_the_numbers_of_metadata() {
        assert!(alike("ret i32 0, !dbg !55, !tbaa !44", "ret i32 0, !dbg !7, !tbaa !440"));
        assert!(alike("#dbg_value(ptr %c, !24, !31)", "#dbg_value(ptr %c, !25, !33)"));
        assert!(alike("tt.return loc(#loc3)", "tt.return loc(#loc12)"));
        assert!(!alike("ret i32 0, !dbg !55", "ret i32 0, !prof !55"));
        assert!(!alike("!5 = !{i32 1}", "!5 = !{i32 2}"));
    }

    #[test]
    fn the_differing_part_passes_over_what_varies() {
        let lines =
            ["é !12 0x55d0c81f3a10 cost 5, !3 end", "é !7 0x5612aa0e47d8 cost 640, !44 end"];
        let [a, b] = differing_parts(lines);
        assert_eq!([&lines[0][a], &lines[1][b]], ["5", "640"]);
        assert_eq!(differing_parts(["ab", "abc"]), [2..2, 2..3]);
    }

    #[test]
    fn other_numbers_are() {
        assert!(!alike("and i64 %0, 140737488355327", "and i64 %0, 140737488355328"));
        assert!(!alike("successors: %bb.1(0x2aaaaaa8)", "successors: %bb.1(0x55555558)"));
        assert!(!alike("to 0x2aaaaaa8 / 0x80000000", "to 0x55555558 / 0x80000000"));
        assert!(!alike("double 0x3FF921FB54442D18", "double 0x400921FB54442D18"));
        assert!(!alike("Alive Out: 0xffffffffff", "Alive Out: 0xffffffffffff"));
        assert!(!alike("t4 0x55d0c81f3a10", "t5 0x55d0c81f3a10"));
    }
}
