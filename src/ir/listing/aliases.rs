//! MLIR's aliases. One dump's `#blocked1` may be the next one's `#blocked`, and the dump of a lone
//! function spells the attribute out, so lines are compared as if every alias were expanded.

use super::tokens::{Kind, tokens};
use crate::ir::Notation;
use rustc_hash::FxHashMap;

const HASH_BASE: u64 = 0x9e37_79b9_7f4a_7c15;

/// The aliases of one dump, without those of locations.
#[derive(Debug, Default, Clone)]
pub struct Aliases {
    by_name: FxHashMap<Box<str>, TextHash>,
    all: TextHash,
}

/// A polynomial hash. That of two texts follows from theirs, so no alias need really be expanded.
#[derive(Debug, Default, Clone, Copy)]
pub(super) struct TextHash {
    value: u64,
    length: u32,
}

impl Aliases {
    /// An alias is printed after those that it uses.
    pub fn define(&mut self, name: &str, value: &str) {
        let mut hash = TextHash::default();
        for (kind, range) in tokens(Notation::Mlir, value) {
            match kind {
                Kind::Location | Kind::Comment => {}
                _ => self.expand(&value[range], &mut hash),
            }
        }
        self.all.push(name);
        self.all.append(hash);
        self.by_name.insert(name.into(), hash);
    }

    /// About how many bytes they take.
    pub fn size(&self) -> usize {
        self.by_name.len() * 2 * size_of::<(Box<str>, TextHash)>()
    }

    pub fn fingerprint(&self) -> u64 {
        self.all.finish()
    }

    pub(super) fn expand(&self, word: &str, into: &mut TextHash) {
        match self.by_name.get(word) {
            Some(hash) => into.append(*hash),
            None => into.push(word),
        }
    }
}

impl TextHash {
    pub fn push(&mut self, text: &str) {
        let add = |value: u64, byte: u8| value.wrapping_mul(HASH_BASE).wrapping_add(byte.into());
        self.value = text.bytes().fold(self.value, add);
        self.length = self.length.wrapping_add(text.len() as u32);
    }

    fn append(&mut self, other: TextHash) {
        let shifted = self.value.wrapping_mul(HASH_BASE.wrapping_pow(other.length));
        self.value = shifted.wrapping_add(other.value);
        self.length = self.length.wrapping_add(other.length);
    }

    pub fn finish(self) -> u64 {
        super::mix(self.value, self.length.into())
    }
}
