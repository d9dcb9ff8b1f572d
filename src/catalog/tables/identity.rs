//! Which catalog something is from.

use crate::catalog::Release;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Identity {
    /// `rules.txt`, which holds the text that no debug macro prints.
    Rules,
    /// The user's catalogs, as one.
    User,
    /// Single files of old releases.
    Listings,
    BuiltIn {
        project: String,
        release: Release,
    },
}

impl Identity {
    /// The project that has a catalog for every built-in release.
    pub const LLVM: &str = "llvm";

    pub fn release(&self) -> Option<Release> {
        match *self {
            Identity::BuiltIn { release, .. } => Some(release),
            _ => None,
        }
    }
}

/// The index of a catalog's identity. Built-in ones come in order of release, newest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct CatalogId(pub u8);

impl CatalogId {
    pub const RULES: CatalogId = CatalogId(0);
    pub const USER: CatalogId = CatalogId(1);
    pub const LISTINGS: CatalogId = CatalogId(2);
}

/// A set of up to 128 catalogs.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CatalogSet([u64; 2]);

impl CatalogSet {
    pub const ALL: CatalogSet = CatalogSet([u64::MAX; 2]);

    pub fn with(mut self, id: CatalogId) -> CatalogSet {
        self.insert(id);
        self
    }

    pub fn insert(&mut self, id: CatalogId) {
        self.0[usize::from(id.0 / 64)] |= 1 << (id.0 % 64);
    }

    pub fn contains(self, id: CatalogId) -> bool {
        self.0[usize::from(id.0 / 64)] & 1 << (id.0 % 64) != 0
    }

    pub fn is_empty(self) -> bool {
        self == CatalogSet::default()
    }

    pub fn union(self, other: CatalogSet) -> CatalogSet {
        CatalogSet([0, 1].map(|half| self.0[half] | other.0[half]))
    }

    pub fn shared_with(self, other: CatalogSet) -> CatalogSet {
        CatalogSet([0, 1].map(|half| self.0[half] & other.0[half]))
    }

    /// The user's catalog if the set has it, else the newest built-in one, else the listings.
    pub fn foremost(self) -> Option<CatalogId> {
        let all = u128::from(self.0[1]) << 64 | u128::from(self.0[0]);
        match all & !(1 << CatalogId::LISTINGS.0) {
            0 => self.contains(CatalogId::LISTINGS).then_some(CatalogId::LISTINGS),
            others => Some(CatalogId(others.trailing_zeros() as u8)),
        }
    }

    pub fn overlaps(self, other: CatalogSet) -> bool {
        !self.shared_with(other).is_empty()
    }
}

impl FromIterator<CatalogId> for CatalogSet {
    fn from_iter<I: IntoIterator<Item = CatalogId>>(ids: I) -> CatalogSet {
        ids.into_iter().fold(CatalogSet::default(), CatalogSet::with)
    }
}

#[cfg(test)]
mod tests {
    use super::{CatalogId, CatalogSet};

    #[test]
    fn a_set_holds_ten_releases_of_seven_projects() {
        let odd: CatalogSet = (0..73).filter(|id| id % 2 == 1).map(CatalogId).collect();
        assert!((0..128).all(|id| odd.contains(CatalogId(id)) == (id < 73 && id % 2 == 1)));
        let last = CatalogSet::default().with(CatalogId(72));
        assert!(!odd.overlaps(last));
        assert_eq!(odd.union(last).shared_with(last), last);
    }

    #[test]
    fn the_listings_are_the_last_resort() {
        let listings = CatalogSet::default().with(CatalogId::LISTINGS);
        assert_eq!(listings.foremost(), Some(CatalogId::LISTINGS));
        assert_eq!(listings.with(CatalogId(72)).foremost(), Some(CatalogId(72)));
        assert_eq!(CatalogSet::default().foremost(), None);
    }
}
