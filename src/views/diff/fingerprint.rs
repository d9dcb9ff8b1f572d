//! What counts in comparing two lines: their text, less what changes from run to run.

use crate::events::tags;
use bstr::ByteSlice;
use std::hash::{DefaultHasher, Hasher};

/// Equal for lines that differ only in addresses, timestamps and trailing white space.
pub fn fingerprint(text: &[u8]) -> u64 {
    let text = text.trim_ascii_end();
    // Sums of fingerprints are compared too, which a weaker hash would not bear.
    let mut hasher = DefaultHasher::new();
    let mut hashed = 0;
    for found in tags::VARIES.stretches(text) {
        let digits = found.as_bytes().strip_prefix(b"0x");
        if digits.is_none_or(|digits| is_address(digits, text)) {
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
    let is_low_heap = digits[0] != b'0' && value % 8 == 0 && value % 0x10_0000 != 0;
    value >> 32 != 0 || (is_low_heap && !tags::PROBABILITY.is_on(line))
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
    fn other_numbers_are() {
        assert!(!alike("successors: %bb.1(0x2aaaaaa8)", "successors: %bb.1(0x55555558)"));
        assert!(!alike("to 0x2aaaaaa8 / 0x80000000", "to 0x55555558 / 0x80000000"));
        assert!(!alike("double 0x3FF921FB54442D18", "double 0x400921FB54442D18"));
        assert!(!alike("Alive Out: 0xffffffffff", "Alive Out: 0xffffffffffff"));
        assert!(!alike("t4 0x55d0c81f3a10", "t5 0x55d0c81f3a10"));
    }
}
