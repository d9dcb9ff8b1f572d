//! Compares two prints of a function up to renumbering.
//!
//! Lines are first paired by their shapes, which hold no numbers. The pairs say which old name has
//! become which new one, and the lines are then compared again under that renaming. Where many lines
//! have one shape the pairs may be wrong, so other renamings are tried, and the shortest result wins.

use super::{Name, NameId, Statement, mix};
use crate::ir::Notation;
use crate::ir::align::{Change, changes};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::hash::BuildHasher;

/// How an old list of statements becomes a new one.
#[derive(Debug, Default)]
pub struct Comparison {
    /// In order: the statements that only the old list has, and those in their place.
    pub edits: Vec<Change>,
    renaming: Renaming,
}

/// The new name of each old one that has survived.
type Renaming = FxHashMap<NameId, NameId>;
type Sides<'s> = [&'s [Statement]; 2];
/// The index of an old statement, and of a new one.
type Pair = (usize, usize);

pub fn compare(old: &[Statement], new: &[Statement]) -> Comparison {
    let sides = [old, new];
    let shapes = sides.map(|side| side.iter().map(|it| it.shape).collect::<Vec<_>>());
    let by_shape = changes([&shapes[0], &shapes[1]]);
    let paired = under(sides, renaming_of(sides, &kept(&by_shape, old.len()).collect::<Vec<_>>()));
    if paired.size() <= size(&by_shape) {
        return paired;
    }
    let [[old_both, old_operands], [new_both, new_operands]] = sides.map(contexts);
    let keys = [[&old_both, &new_both], [&old_operands, &new_operands], [&shapes[0], &shapes[1]]];
    let mut pairs = Vec::new();
    pair_by(&keys, [0..old.len(), 0..new.len()], &mut pairs);
    let same_names = old.iter().flat_map(|it| &it.names).map(|name| (name.id, name.id)).collect();
    let tries = [under(sides, same_names), under(sides, renaming_of(sides, &pairs)), paired];
    tries.into_iter().min_by_key(Comparison::size).expect("there are three")
}

impl Comparison {
    /// Compares nothing with `count` statements, or the reverse.
    pub fn of_whole(old_count: usize, new_count: usize) -> Comparison {
        Comparison { edits: vec![[0..old_count, 0..new_count]], renaming: Renaming::default() }
    }

    /// The pairs of statements that are the same. The old list has `old_count`.
    pub fn kept(&self, old_count: usize) -> impl Iterator<Item = Pair> {
        kept(&self.edits, old_count)
    }

    /// Whether the two statements define the same value or block.
    pub fn has_renamed(&self, old: &Statement, new: &Statement) -> bool {
        let renamed = old.first_defined().and_then(|id| self.new_name(id));
        renamed.is_some() && renamed == new.first_defined()
    }

    /// Says that the two statements define the same value or block, whatever their pairing was.
    pub fn rename(&mut self, old: &Statement, new: &Statement) {
        if let Some((old, new)) = old.first_defined().zip(new.first_defined())
            && self.new_name(old) != Some(new)
        {
            self.renaming.retain(|_, known| *known != new);
            self.renaming.insert(old, new);
        }
    }

    /// The removed statements that were only edited or moved, each with what it has become. One
    /// with no result counts if no other removed or added statement has its shape.
    pub fn counterparts(
        &self,
        notation: Notation,
        old: &[Statement],
        new: &[Statement],
    ) -> Vec<Pair> {
        let key = |it: &Statement, id: Option<NameId>| match notation.parts(&it.text).name {
            _ if it.first_defined().is_some() => id.map(hash),
            "" => Some(it.shape),
            name => Some(FxBuildHasher.hash_one(name)),
        };
        let mut by_key = FxHashMap::<u64, [Vec<usize>; 2]>::default();
        for (side, statements) in [old, new].into_iter().enumerate() {
            for index in self.edits.iter().flat_map(|edit| edit[side].clone()) {
                let id = statements[index].first_defined();
                let id = if side == 0 { id.and_then(|id| self.new_name(id)) } else { id };
                if let Some(key) = key(&statements[index], id) {
                    by_key.entry(key).or_default()[side].push(index);
                }
            }
        }
        let lone = by_key.into_values().filter(|sides| sides.iter().all(|it| it.len() == 1));
        lone.map(|[old, new]| (old[0], new[0])).collect()
    }

    /// Gives `new` the names of the old list, so that it can stand among that one's neighbours.
    /// `serial` must differ from one call to the next.
    pub fn rename_back(&self, new: &mut [Statement], serial: u64) {
        let mut old_names = Renaming::default();
        for (&old, &new) in &self.renaming {
            let known = old_names.entry(new).or_insert(old);
            if matches!(old, NameId::Printed(_)) {
                *known = old;
            }
        }
        for name in new.iter_mut().flat_map(|it| &mut it.names) {
            let spliced = || NameId::Spliced(mix(serial, hash(name.id)));
            name.id = old_names.get(&name.id).copied().unwrap_or_else(spliced);
        }
    }

    pub(super) fn new_name(&self, old: NameId) -> Option<NameId> {
        self.renaming.get(&old).copied()
    }

    fn size(&self) -> usize {
        size(&self.edits)
    }
}

fn size(edits: &[Change]) -> usize {
    edits.iter().map(|[old, new]| old.len() + new.len()).sum()
}

fn kept(edits: &[Change], old_count: usize) -> impl Iterator<Item = Pair> {
    let starts = [(0, 0)].into_iter().chain(edits.iter().map(|[old, new]| (old.end, new.end)));
    let ends = edits.iter().map(|[old, _]| old.start).chain([old_count]);
    starts.zip(ends).flat_map(|((old, new), end)| (old..end).zip(new..))
}

fn hash(id: NameId) -> u64 {
    FxBuildHasher.hash_one(id)
}

fn under([old, new]: Sides<'_>, renaming: Renaming) -> Comparison {
    let keys = |side: &[Statement], rename: &dyn Fn(NameId) -> u64| -> Vec<u64> {
        let key = |it: &Statement| it.names.iter().map(|it| rename(it.id)).fold(it.shape, mix);
        side.iter().map(key).collect()
    };
    let old = keys(old, &|id| renaming.get(&id).map_or_else(|| !hash(id), |&new| hash(new)));
    Comparison { edits: changes([&old, &keys(new, &hash)]), renaming }
}

/// Paired definitions name each other. What is left follows its uses, so that an edited instruction
/// does not change its users.
fn renaming_of([old, new]: Sides<'_>, pairs: &[Pair]) -> Renaming {
    let (mut renaming, mut taken) = (Renaming::default(), FxHashSet::default());
    let names = || pairs.iter().flat_map(|&(a, b)| old[a].names.iter().zip(&new[b].names));
    let [old_defined, new_defined] = [old, new].map(|side| {
        let names = side.iter().flat_map(|it| &it.names);
        names.filter(|it| it.is_defined).map(|it| it.id).collect::<FxHashSet<_>>()
    });
    for (old, new) in names().filter(|(old, _)| old.is_defined).chain(names()) {
        let is_defined = old_defined.contains(&old.id);
        // A loop's dump may have used a value from outside, whose older name is not known.
        let may_be_any = matches!(old.id, NameId::Spliced(_)) && !is_defined;
        let is_alike = is_defined == new_defined.contains(&new.id);
        if !renaming.contains_key(&old.id) && (may_be_any || (is_alike && taken.insert(new.id))) {
            renaming.insert(old.id, new.id);
        }
    }
    renaming
}

/// Pairs what has the same first key, and then what lies between by the next.
fn pair_by(keys: &[[&Vec<u64>; 2]], [old, new]: Change, pairs: &mut Vec<Pair>) {
    let Some(([old_keys, new_keys], weaker)) = keys.split_first() else { return };
    if old.is_empty() || new.is_empty() {
        return;
    }
    let edits = changes([&old_keys[old.clone()], &new_keys[new.clone()]]);
    pairs.extend(kept(&edits, old.len()).map(|(a, b)| (old.start + a, new.start + b)));
    for [a, b] in edits {
        let gap = [old.start + a.start..old.start + a.end, new.start + b.start..new.start + b.end];
        pair_by(weaker, gap, pairs);
    }
}

/// Two keys for each statement: its shape with all that it is computed from and with the shapes of
/// its users, and the same without the users.
fn contexts(statements: &[Statement]) -> [Vec<u64>; 2] {
    let (mut values, mut users) = (FxHashMap::default(), FxHashMap::<_, u64>::default());
    let mut by_operands = Vec::new();
    for Statement { shape, names, .. } in statements {
        let mut key = *shape;
        for Name { id, .. } in names.iter().filter(|name| !name.is_defined) {
            key = mix(key, values.get(id).copied().unwrap_or(0));
            let sum = users.entry(*id).or_default();
            *sum = sum.wrapping_add(*shape);
        }
        for (name, index) in names.iter().filter(|name| name.is_defined).zip(0..) {
            values.insert(name.id, mix(key, index));
        }
        by_operands.push(key);
    }
    let with_users = |(statement, &key): (&Statement, &u64)| {
        let defined = statement.names.iter().filter(|name| name.is_defined);
        defined.map(|name| users.get(&name.id).copied().unwrap_or(0)).fold(key, mix)
    };
    [statements.iter().zip(&by_operands).map(with_users).collect(), by_operands]
}
