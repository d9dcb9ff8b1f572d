//! Keeps a function up to date through the dumps of its loops.
//!
//! A loop's dump has its preheader, its blocks and its exits, numbered as the function is by then.
//! It is compared with the loop that it most resembles, and then takes that loop's place.

use crate::ir::listing::blocks::{self, Loop, label};
use crate::ir::listing::{Comparison, Statement, compare};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::hash::BuildHasher;

/// A function as blocks and loops.
pub struct LoopNest {
    /// A block keeps its index. One that has been deleted is empty.
    blocks: Vec<Block>,
    /// The indexes of the blocks, in the function's order as far as that is known.
    order: Vec<usize>,
    loops: Vec<Loop>,
    visited: FxHashSet<usize>,
    last: Option<usize>,
}

#[derive(Default)]
struct Block {
    statements: Vec<Statement>,
    /// A loop pass may have changed it since it was last printed.
    may_be_stale: bool,
}

/// Which loop a dump should be of, by the order of the passes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Expected {
    Same,
    Next,
    Either,
}

/// Some blocks of the function, set in the order of a dump.
#[derive(Default)]
pub struct Arranged {
    pub statements: Vec<Statement>,
    /// The block of each statement.
    owners: Vec<usize>,
}

/// A loop's dump, and what it is to replace.
pub struct Splice {
    pub before: Arranged,
    pub after: Vec<Statement>,
    pub comparison: Comparison,
    /// The dump before it was of another loop.
    pub is_next_loop: bool,
    index: usize,
    /// For each block of `after`: its role, its length, and the block that it replaces.
    parts: Vec<(Role, usize, Option<usize>)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Role {
    Preheader,
    Header,
    Body,
    Exit,
}

impl LoopNest {
    pub fn new(statements: Vec<Statement>) -> LoopNest {
        let blocks = blocks::split(statements);
        LoopNest {
            loops: blocks::loops(&blocks),
            order: (0..blocks.len()).collect(),
            blocks: blocks
                .into_iter()
                .map(|it| Block { statements: it, may_be_stale: false })
                .collect(),
            visited: FxHashSet::default(),
            last: None,
        }
    }

    /// The whole function, with its blocks in the order that `new` has.
    pub fn arranged_like(&self, new: &[Statement]) -> Arranged {
        let statements = new.to_vec();
        self.arrange(&self.order, &blocks::split(statements))
    }

    /// Compares a loop's dump with the function. `name` is its header before the pass, if known.
    pub fn prepare(
        &self,
        statements: Vec<Statement>,
        bounds: [usize; 2],
        name: Option<&str>,
        expected: Expected,
    ) -> Option<Splice> {
        let (roles, new) = in_function_order(statements, bounds);
        let after = new.concat();
        let body = roles.iter().zip(&new).filter(|(role, _)| role.is_inside());
        let body: Vec<_> = body.flat_map(|(_, block)| block).collect();
        let index = self.likeliest(&body, name, expected)?;
        let old = &self.loops[index];
        let printed: FxHashSet<_> =
            old.blocks.iter().chain(&old.preheader).chain(&old.exits).collect();
        let mut shown: Vec<_> =
            self.order.iter().copied().filter(|it| printed.contains(it)).collect();
        loop {
            let before = self.arrange(&shown, &new);
            let mut comparison = compare(&before.statements, &after);
            let replaced = self.counterparts(old, &before, &roles, &new, &comparison);
            // A preheader or an exit that the dump no longer shows is still in the function.
            let count = shown.len();
            shown.retain(|it| old.blocks.contains(it) || replaced.contains(&Some(*it)));
            if shown.len() == count {
                for (block, new) in replaced.iter().zip(&new) {
                    if let Some(block) = block.filter(|_| label(&new[0].text).is_some()) {
                        comparison.rename(&self.blocks[block].statements[0], &new[0]);
                    }
                }
                let parts = roles.iter().zip(&new).zip(replaced);
                let parts = parts.map(|((&role, block), old)| (role, block.len(), old)).collect();
                let is_next_loop = self.last.is_some_and(|last| last != index);
                return Some(Splice { before, after, comparison, is_next_loop, index, parts });
            }
        }
    }

    /// The statements of the function that a dump does not show.
    pub fn around(&self, shown: &Arranged) -> Vec<&Statement> {
        let shown: FxHashSet<_> = shown.owners.iter().collect();
        let others = self.order.iter().filter(|it| !shown.contains(it));
        others.flat_map(|&it| &self.blocks[it].statements).collect()
    }

    pub fn may_be_stale(&self, arranged: &Arranged, statement: usize) -> bool {
        self.blocks[arranged.owners[statement]].may_be_stale
    }

    pub fn apply(&mut self, splice: Splice) {
        let Splice { mut after, comparison, index, parts, .. } = splice;
        let serial = after.first().map_or(0, |it| it.line);
        comparison.rename_back(&mut after, serial);
        let old = std::mem::take(&mut self.loops[index]);
        old.blocks.iter().for_each(|&it| self.blocks[it] = Block::default());
        let first_known = parts.iter().find_map(|part| part.2).unwrap_or(old.blocks[0]);
        let place_of =
            |order: &[usize], block| order.iter().position(|&it| it == block).unwrap_or(0);
        let (mut previous, mut made) = (None, Vec::new());
        let (mut new, mut statements) = (Loop::default(), after.into_iter());
        for (role, length, replaced) in parts {
            let block = replaced.unwrap_or(self.blocks.len());
            if replaced.is_none() {
                self.blocks.push(Block::default());
                let place = match previous {
                    Some(previous) => place_of(&self.order, previous) + 1,
                    None => place_of(&self.order, first_known),
                };
                self.order.insert(place, block);
                made.push(block);
            }
            let statements = statements.by_ref().take(length).collect();
            self.blocks[block] = Block { statements, may_be_stale: false };
            previous = Some(block);
            match role {
                Role::Preheader => new.preheader = Some(block),
                Role::Header => new.blocks.insert(0, block),
                Role::Body => new.blocks.push(block),
                Role::Exit => new.exits.push(block),
            }
        }
        for outer in self.loops.iter_mut().filter(|it| it.blocks.contains(&old.blocks[0])) {
            outer.blocks.extend(&made);
        }
        self.order.retain(|&it| !self.blocks[it].statements.is_empty());
        self.loops[index] = if new.blocks.is_empty() { old } else { new };
        self.visited.insert(index);
        self.last = Some(index);
    }

    /// Notes that a pass on the last loop may have changed what lies around it. It would not have
    /// changed the loops beside it.
    pub fn doubt_surroundings(&mut self) {
        let Some(last) = self.last.map(|it| &self.loops[it]) else { return };
        let beside = self.loops.iter().filter(|it| !it.blocks.contains(&last.blocks[0]));
        let shown = last.blocks.iter().chain(&last.preheader).chain(&last.exits);
        let trusted: FxHashSet<_> = beside.flat_map(|it| &it.blocks).chain(shown).collect();
        for index in self.order.iter().filter(|it| !trusted.contains(it)) {
            self.blocks[*index].may_be_stale = true;
        }
    }

    fn likeliest(
        &self,
        body: &[&Statement],
        name: Option<&str>,
        expected: Expected,
    ) -> Option<usize> {
        let text_hash = |it: &Statement| FxBuildHasher.hash_one(&it.text);
        let shapes = tally(body.iter().map(|it| it.shape));
        let texts = tally(body.iter().map(|it| text_hash(it)));
        let score = |index: usize| {
            let blocks = &self.loops[index].blocks;
            let old = || blocks.iter().flat_map(|&it| &self.blocks[it].statements);
            let is_named = name.is_some() && self.name_of(blocks[0]) == name;
            let is_expected = (expected != Expected::Next && self.last == Some(index))
                || (expected != Expected::Same && !self.visited.contains(&index));
            overlap(&shapes, old().map(|it| it.shape))
                + overlap(&texts, old().map(text_hash)) / 2.0
                + f64::from(u8::from(is_expected)) * 0.75
                + f64::from(u8::from(is_named)) * 2.0
        };
        let scored = (0..self.loops.len()).map(|index| (score(index), index));
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, index)| index)
    }

    fn name_of(&self, block: usize) -> Option<&str> {
        name(&self.blocks[block].statements)
    }

    /// A named block goes where `new` has that name. Numbered blocks keep their order.
    fn arrange(&self, blocks: &[usize], new: &[Vec<Statement>]) -> Arranged {
        let named: FxHashMap<_, _> =
            new.iter().zip(0..).filter_map(|(it, at)| Some((name(it)?, at))).collect();
        let mut numbered =
            new.iter().zip(0_usize..).filter(|(it, _)| name(it).is_none()).map(|it| it.1);
        let mut place = 0;
        let mut placed = Vec::new();
        for &block in blocks {
            place = match self.name_of(block) {
                Some(name) => named.get(name).copied().unwrap_or(place),
                None => numbered.next().unwrap_or(new.len()),
            };
            placed.push((place, block));
        }
        placed.sort_by_key(|(place, _)| *place);
        let mut arranged = Arranged::default();
        for (_, block) in placed {
            arranged.statements.extend_from_slice(&self.blocks[block].statements);
            arranged.owners.resize(arranged.statements.len(), block);
        }
        arranged
    }

    /// The block of `before` that each block of `new` is a later print of.
    fn counterparts(
        &self,
        old: &Loop,
        before: &Arranged,
        roles: &[Role],
        new: &[Vec<Statement>],
        comparison: &Comparison,
    ) -> Vec<Option<usize>> {
        let mut free = before.owners.clone();
        free.dedup();
        let is_same = |block: usize, role: Role, new: &[Statement], needs_label: bool| {
            let statements = &self.blocks[block].statements;
            if name(statements).is_some() || name(new).is_some() {
                return name(statements) == name(new);
            }
            let is_renamed = comparison.has_renamed(&statements[0], &new[0]);
            if old.blocks.contains(&block) {
                return is_renamed && (role.is_inside() || !needs_label);
            }
            (is_renamed || !needs_label)
                && (old.preheader == Some(block)) == (role == Role::Preheader)
                && !role.is_inside()
                && goes_on_as(statements, new)
        };
        let mut found = vec![None; new.len()];
        // The labels of numbered blocks look alike, so their pairing is only the first guess.
        for (needs_label, is_inside) in [(true, true), (true, false), (false, false), (false, true)]
        {
            for (at, (&role, new)) in roles.iter().zip(new).enumerate() {
                let fits = |block: &usize| {
                    old.blocks.contains(block) == is_inside
                        && is_same(*block, role, new, needs_label)
                };
                found[at] =
                    found[at].or_else(|| free.iter().position(fits).map(|it| free.remove(it)));
            }
        }
        found
    }
}

/// Tells a preheader or an exit from the empty block that a pass has put in its place.
fn goes_on_as(old: &[Statement], new: &[Statement]) -> bool {
    let Some(((end, rest), new_end)) = old.split_last().zip(new.last()) else { return false };
    let is_work = |it: &&Statement| label(&it.text).is_none() && !it.text.contains("= phi ");
    let mut work = rest.iter().filter(is_work).peekable();
    let shapes: FxHashSet<_> = new.iter().map(|it| it.shape).collect();
    label(&old[0].text).is_some() == label(&new[0].text).is_some()
        && end.shape == new_end.shape
        && (work.peek().is_none() || work.any(|it| shapes.contains(&it.shape)))
}

impl Role {
    fn is_inside(self) -> bool {
        matches!(self, Role::Header | Role::Body)
    }
}

/// The label of a block, unless that is a number.
fn name(block: &[Statement]) -> Option<&str> {
    label(&block.first()?.text).filter(|it| it.parse::<u64>().is_err())
}

/// The blocks of a loop's dump, each once. Numbers rise through a function, so they give its order.
fn in_function_order(
    mut statements: Vec<Statement>,
    bounds: [usize; 2],
) -> (Vec<Role>, Vec<Vec<Statement>>) {
    let exits = statements.split_off(bounds[1].min(statements.len()));
    let body = statements.split_off(bounds[0].min(statements.len()));
    let body_roles = [Role::Header].into_iter().chain(std::iter::repeat(Role::Body));
    let mut blocks: Vec<_> = [Role::Preheader].into_iter().zip(blocks::split(statements)).collect();
    blocks.extend(body_roles.zip(blocks::split(body)));
    blocks.extend(blocks::split(exits).into_iter().map(|block| (Role::Exit, block)));
    let mut seen = FxHashSet::default();
    blocks.retain(|(_, block)| seen.insert(label(&block[0].text).map(str::to_owned)));

    let is_numbered: Vec<_> = blocks.iter().map(|(_, block)| name(block).is_none()).collect();
    let (mut numbered, named): (Vec<_>, Vec<_>) =
        blocks.into_iter().partition(|it| name(&it.1).is_none());
    numbered.sort_by_key(|(_, block)| label(&block[0].text).and_then(|it| it.parse::<u64>().ok()));
    let (mut numbered, mut named) = (numbered.into_iter(), named.into_iter());
    is_numbered.into_iter().filter_map(|it| if it { numbered.next() } else { named.next() }).unzip()
}

fn tally(keys: impl Iterator<Item = u64>) -> FxHashMap<u64, usize> {
    let mut counts = FxHashMap::default();
    keys.for_each(|key| *counts.entry(key).or_default() += 1);
    counts
}

/// The share of two bags of keys that both have.
fn overlap(counts: &FxHashMap<u64, usize>, others: impl Iterator<Item = u64>) -> f64 {
    let others = tally(others);
    let common: usize =
        others.iter().map(|(key, &n)| n.min(counts.get(key).copied().unwrap_or(0))).sum();
    2.0 * common as f64 / counts.values().chain(others.values()).sum::<usize>().max(1) as f64
}
