//! Decisions that have ended, but that a later line may still take up, settle or replace.

use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// What a waiting item can be found by.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Key {
    Shown(String),
    Hidden(String),
    KnownAs(String),
}

/// Items in the order in which they came. A look-up by key does not depend on how many wait.
pub struct Waiting<T> {
    items: BTreeMap<u64, T>,
    /// The serial numbers of the items with each key, in order.
    serials: FxHashMap<Key, Vec<u64>>,
    next_serial: u64,
}

impl<T> Default for Waiting<T> {
    fn default() -> Self {
        Waiting { items: BTreeMap::new(), serials: FxHashMap::default(), next_serial: 0 }
    }
}

impl<T> Waiting<T> {
    pub fn push(&mut self, key: Key, item: T) {
        self.serials.entry(key).or_default().push(self.next_serial);
        self.items.insert(self.next_serial, item);
        self.next_serial += 1;
    }

    /// Removes the latest item that has one of `keys`.
    pub fn take_latest(&mut self, keys: &[Key]) -> Option<T> {
        let key = keys.iter().max_by_key(|key| self.serials.get(key).and_then(|it| it.last()))?;
        self.items.remove(&self.serials.get_mut(key)?.pop()?)
    }

    pub fn latest_first(&mut self) -> impl Iterator<Item = &mut T> {
        self.items.values_mut().rev()
    }

    pub fn take_all(&mut self) -> impl Iterator<Item = T> + use<T> {
        std::mem::take(self).items.into_values()
    }
}
