//! Pairs the items of two lists that have no names in common, by what they do share.

use rustc_hash::FxHashMap;
use std::hash::Hash;

/// Two lists, whose items are paired by one key after another.
pub struct Pairing<'l, A, B> {
    old: &'l [A],
    new: &'l [B],
    old_is_paired: Vec<bool>,
    new_is_paired: Vec<bool>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pair {
    pub old: usize,
    pub new: usize,
    /// No other item had their key, so their order played no part.
    pub is_unique: bool,
}

impl<'l, A, B> Pairing<'l, A, B> {
    pub fn new(old: &'l [A], new: &'l [B]) -> Self {
        let (old_is_paired, new_is_paired) = (vec![false; old.len()], vec![false; new.len()]);
        Pairing { old, new, old_is_paired, new_is_paired }
    }

    /// Pairs the items that are left and have the same key. Where several have it, they are paired
    /// in order, but only if `in_order` and both lists have as many.
    pub fn by<K: Hash + Eq>(
        &mut self,
        in_order: bool,
        old_key: impl Fn(&'l A) -> Option<K>,
        new_key: impl Fn(&'l B) -> Option<K>,
    ) -> Vec<Pair> {
        let mut groups: FxHashMap<K, [Vec<usize>; 2]> = FxHashMap::default();
        for (index, item) in self.old.iter().enumerate().filter(|(at, _)| !self.old_is_paired[*at])
        {
            old_key(item).into_iter().for_each(|key| groups.entry(key).or_default()[0].push(index));
        }
        for (index, item) in self.new.iter().enumerate().filter(|(at, _)| !self.new_is_paired[*at])
        {
            if let Some([_, new]) = new_key(item).and_then(|key| groups.get_mut(&key)) {
                new.push(index);
            }
        }
        let mut pairs = Vec::new();
        for [old, new] in groups.into_values() {
            let is_unique = old.len() == 1;
            if old.len() == new.len() && (is_unique || in_order) {
                pairs.extend(old.into_iter().zip(new).map(|(old, new)| Pair {
                    old,
                    new,
                    is_unique,
                }));
            }
        }
        for pair in &pairs {
            (self.old_is_paired[pair.old], self.new_is_paired[pair.new]) = (true, true);
        }
        pairs.sort_unstable_by_key(|pair| pair.new);
        pairs
    }

    pub fn left_over(&self) -> impl Iterator<Item = &'l A> {
        self.old
            .iter()
            .zip(&self.old_is_paired)
            .filter(|(_, paired)| !**paired)
            .map(|(item, _)| item)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_equal_numbers_are_paired() {
        let (old, new) = (["a", "b", "b", "c", "c"], ["b", "c", "a", "b"]);
        let mut pairing = Pairing::new(&old, &new);
        assert_eq!(pairing.by(false, Some, Some), [Pair { old: 0, new: 2, is_unique: true }]);
        let in_order = pairing.by(true, Some, Some);
        assert_eq!(
            in_order.iter().map(|it| (it.old, it.new)).collect::<Vec<_>>(),
            [(1, 0), (2, 3)]
        );
        assert_eq!(pairing.left_over().count(), 2);
    }
}
