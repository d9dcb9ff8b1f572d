//! Remembers something for each shape of line, by a hash that is quicker to get than the shape.

use crate::catalog::tables::lanes::{LANES, Lanes, load};

const ONES: u64 = u64::from_le_bytes([1; 8]);
const VALUE_BITS: u64 = u16::MAX as u64;

/// Lines with the same key have the same shape.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Key(u64);

impl Key {
    /// Hashes the first `length` bytes with each digit as `0`. This runs on every byte of a log, and
    /// is quicker than `of_shape` since the length of a number counts.
    #[inline]
    pub fn of_layout((bytes, length): (&[u8], usize)) -> Key {
        const PLACES: Lanes = Lanes::new([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16]);
        let absorb = |hash: u64, lanes: Lanes| {
            let value = lanes - Lanes::splat(b'0');
            let is_digit = value.min(Lanes::splat(9)).cmp_eq(value);
            let both = u128::from_le_bytes((lanes - (value & is_digit)).to_array());
            mix(mix(hash, both as u64), (both >> 64) as u64)
        };
        let (whole, rest) = bytes[..length].as_chunks::<LANES>();
        let hash = whole.iter().fold(length as u64, |hash, &chunk| absorb(hash, chunk.into()));
        let is_text = PLACES.min(Lanes::splat(rest.len() as u8)).cmp_eq(PLACES);
        let last = match &bytes[length - rest.len()..] {
            ample if ample.len() >= LANES => load(ample) & is_text,
            _ => Lanes::new(std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0))),
        };
        Key(mix(absorb(hash, last), 0))
    }

    pub fn salted(self, salt: u16) -> Key {
        Key(mix(self.0, salt.into()))
    }

    /// Hashes all but the numbers and addresses, eight bytes at a time.
    pub fn of_shape(text: &[u8]) -> Key {
        let (mut hash, mut at) = (0, 0);
        while at < text.len() {
            let word = word_at(text, at);
            let digits = digits_in(word);
            if digits == 0 {
                (hash, at) = (mix(hash, word), at + 8);
                continue;
            }
            // All up to the first digit, and of that only the half that all digits share.
            let first = (digits & digits.wrapping_neg()) >> 7;
            hash = mix(hash, word & ((first - 1) | (first * 0xf0)));
            at += first.trailing_zeros() as usize / 8 + 1;
            while text.get(at).is_some_and(u8::is_ascii_digit) {
                at += 1;
            }
            if text.get(at) == Some(&b'x') {
                hash = mix(hash, b'x'.into());
                at += 1 + text[at + 1..].iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
            }
        }
        Key(mix(hash, ONES))
    }
}

/// A hash table of two-slot buckets, in which a third entry evicts the older.
pub struct ShapeCache(Box<[[u64; 2]]>);

impl ShapeCache {
    /// `slots` is a power of two.
    pub fn new(slots: usize) -> Self {
        ShapeCache(vec![[0; 2]; slots / 2].into())
    }

    #[inline]
    pub fn get(&self, key: Key) -> Option<u16> {
        let slots = &self.0[key.0 as usize & (self.0.len() - 1)];
        let holds_key = |slot: u64| slot ^ key.0 <= VALUE_BITS;
        // With no branch, the look-ups of a batch wait for memory side by side.
        let slot = std::hint::select_unpredictable(holds_key(slots[0]), slots[0], slots[1]);
        holds_key(slot).then_some(slot as u16)
    }

    pub fn insert(&mut self, key: Key, value: u16) {
        let last = self.0.len() - 1;
        let slots = &mut self.0[key.0 as usize & last];
        *slots = [key.0 & !VALUE_BITS | u64::from(value), slots[0]];
    }
}

/// Eight bytes of `text`, padded with zeros past its end.
#[inline]
fn word_at(text: &[u8], at: usize) -> u64 {
    match (text[at..].first_chunk(), text.last_chunk()) {
        (Some(&word), _) => u64::from_le_bytes(word),
        (None, Some(&last)) => u64::from_le_bytes(last) >> (8 * (at + 8 - text.len())),
        (None, None) => text[at..].iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

/// The top bit of each byte that is a digit.
#[inline]
fn digits_in(word: u64) -> u64 {
    let offset = word ^ (ONES * u64::from(b'0'));
    !(((offset & (ONES * 0x7f)) + ONES * (0x80 - 10)) | offset) & (ONES * 0x80)
}

#[inline]
fn mix(hash: u64, word: u64) -> u64 {
    let product = u128::from(hash ^ word ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}

#[cfg(test)]
mod tests {
    use super::Key;
    use crate::catalog::tables::Shape;
    use std::collections::HashMap;

    #[test]
    fn numbers_and_addresses_do_not_change_the_key() {
        let key = |text: &str| Key::of_shape(text.as_bytes());
        assert_eq!(key("SU(3): %1 = COPY 0x7ffe, 2"), key("SU(120): %45678901234 = COPY 0xa, 11"));
    }

    #[test]
    fn lines_with_one_key_have_one_shape() {
        let mut shapes = HashMap::new();
        for lead in ["", "abcde", "abcdefghijklm"] {
            for code in 0..6_usize.pow(6) {
                let tail =
                    (0..6).filter_map(|place| b"1xa \x80".get(code / 6_usize.pow(place) % 6));
                let text: Vec<u8> = lead.bytes().chain(tail.copied()).collect();
                let shape = Shape::of(&text).bytes().to_vec();
                let followed = [&text[..], &[b'x'; 20]].concat();
                let layout = Key::of_layout((&text, text.len()));
                assert_eq!(Key::of_layout((&followed, text.len())), layout);
                for key in [Key::of_shape(&text), layout] {
                    assert_eq!(*shapes.entry(key.0).or_insert(shape.clone()), shape, "{text:?}");
                }
            }
        }
    }
}
