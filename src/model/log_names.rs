//! The passes and origins that only a log knows. Their ids follow those of the tables.

use rustc_hash::FxHashMap;
use std::hash::Hash;
use std::sync::{Mutex, PoisonError};

#[derive(Default)]
pub struct LogNames {
    pub passes: Interned<String>,
    /// A file, a line and a function.
    pub origins: Interned<(String, Option<u32>, Option<String>)>,
}

/// An interner that grows behind a shared reference, and never moves its values.
#[derive(Default)]
pub struct Interned<T> {
    values: boxcar::Vec<T>,
    indices: Mutex<FxHashMap<T, usize>>,
}

impl<T: Clone + Eq + Hash> Interned<T> {
    pub fn index_of(&self, value: T) -> usize {
        let mut indices = self.indices.lock().unwrap_or_else(PoisonError::into_inner);
        *indices.entry(value).or_insert_with_key(|value| self.values.push(value.clone()))
    }

    pub fn get(&self, index: usize) -> &T {
        &self.values[index]
    }

    #[cfg(feature = "cli")]
    pub fn len(&self) -> usize {
        self.values.count()
    }
}
