//! What counts in comparing two lines: their text, less what changes from run to run.

use crate::analysis::tags;
use bstr::ByteSlice;
use std::hash::{DefaultHasher, Hasher};

/// Equal for lines that differ only in addresses, timestamps and trailing white space.
pub fn fingerprint(text: &[u8]) -> u64 {
    let text = text.trim_ascii_end();
    // Sums of fingerprints are compared too, which a weaker hash would not bear.
    let mut hasher = DefaultHasher::new();
    let mut hashed = 0;
    for found in tags::VARIES.stretches(text) {
        let varies = match found.as_bytes() {
            [b'0', b'x', digits @ ..] if digits.iter().all(u8::is_ascii_hexdigit) => {
                is_address(digits, text)
            }
            digits if digits.iter().all(u8::is_ascii_digit) => is_decimal_address(digits),
            _ => true,
        };
        if varies {
            hasher.write(&text[hashed..found.start()]);
            hasher.write_u8(0);
            hashed = found.end();
        }
    }
    hasher.write(&text[hashed..]);
    hasher.finish()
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
    use super::fingerprint;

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
    fn other_numbers_are() {
        assert!(!alike("and i64 %0, 140737488355327", "and i64 %0, 140737488355328"));
        assert!(!alike("successors: %bb.1(0x2aaaaaa8)", "successors: %bb.1(0x55555558)"));
        assert!(!alike("to 0x2aaaaaa8 / 0x80000000", "to 0x55555558 / 0x80000000"));
        assert!(!alike("double 0x3FF921FB54442D18", "double 0x400921FB54442D18"));
        assert!(!alike("Alive Out: 0xffffffffff", "Alive Out: 0xffffffffffff"));
        assert!(!alike("t4 0x55d0c81f3a10", "t5 0x55d0c81f3a10"));
    }
}
