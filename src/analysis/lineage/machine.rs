//! Follows machine instructions from one listing to the next, as far as register allocation.
//!
//! The passes in between say little. An instruction is known again by its opcode, its source
//! position and its register, through the merges and splits that the log states.

use super::graph::{Evidence, Graph, How, Purpose, Relation, VersionId};
use super::listing::{Instruction, Listing, Place, Writers};
use super::marks::{Detail, OpcodeClass};
use super::pairing::{Pair, Pairing};
use super::step::Fate;
use crate::analysis::rewrites::Value;
use crate::ir::Notation;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Machine {
    /// The instructions of the last listing.
    pub tracked: Vec<(VersionId, Instruction)>,
    pub emitted: Vec<Emitted>,
    /// A forest of the registers that were merged, or split from one another.
    parents: FxHashMap<u32, u32>,
    pub registers: FxHashMap<u32, String>,
    pub slots: FxHashMap<u32, u32>,
    spills: Vec<Spill>,
    /// The register that the allocator has in hand, if the wanted line is about it.
    pub wanted_register: Option<u32>,
    is_in_order: bool,
    /// Registers have been allocated, so a name may be another function's from here on.
    pub is_allocated: bool,
}

pub struct Emitted {
    pub id: VersionId,
    pub block: Option<u32>,
    /// It comes from the schedule, and not from the DAG's listing.
    pub is_in_order: bool,
}

struct Spill {
    id: VersionId,
    register: u32,
    /// What wrote the register before any of it was split off.
    writers: Vec<VersionId>,
}

impl Machine {
    /// Says that two registers hold the same values, or pieces of them.
    pub fn relate(&mut self, a: u32, b: u32) {
        let (a, b) = (self.family(a), self.family(b));
        // The lower number stays the root, so that chains are short.
        self.parents.extend((a != b).then_some((a.max(b), a.min(b))));
    }

    pub fn spill(&mut self, graph: &mut Graph, register: u32, decision: &Value) {
        let id = graph.add(Notation::Machine, decision);
        (graph[id].name, graph[id].purpose) = (format!("%{register}"), Purpose::Spill);
        self.spills.push(Spill { id, register, writers: Vec::new() });
        self.set_original(register);
    }

    pub fn set_original(&mut self, original: u32) {
        let writers = self.tracked.iter().filter(|(_, it)| it.results.contains(&original));
        self.spills
            .last_mut()
            .into_iter()
            .for_each(|it| it.writers = writers.clone().map(|(id, _)| *id).collect());
    }

    pub fn last_spill(&self) -> Option<VersionId> {
        self.spills.last().map(|spill| spill.id)
    }

    /// Takes a listing, which `is_last` if registers have been allocated.
    pub fn list(&mut self, graph: &mut Graph, listing: Listing, is_last: bool) {
        let new = &listing.instructions;
        let Some(first_line) = new.first().map(|it| it.value.line) else { return };
        let old = std::mem::take(&mut self.tracked);
        let mut ids = vec![None; new.len()];
        let mut pairing = Pairing::new(&old, new);
        for (pair, evidence) in self.pair(&mut pairing) {
            let ((from, before), after) = (&old[pair.old], &new[pair.new]);
            let evidence = evidence.or(self.is_allocated.then_some(Evidence::Text));
            let relation = if is_last { Relation::Allocated } else { Relation::Became };
            ids[pair.new] = Some(match is_last || before.opcode != after.opcode {
                true => graph.derive(
                    *from,
                    Notation::Machine,
                    &after.value,
                    How::plain(relation, graph.printer.pass).on(evidence),
                ),
                false => graph.again(*from, &after.value, evidence),
            });
        }
        for (id, _) in pairing.left_over() {
            graph[*id].end.get_or_insert(Fate::Lost.at(first_line, None));
        }
        let unpaired: Vec<_> = (0..new.len()).filter(|&at| ids[at].is_none()).collect();
        let add = |(id, it): (Option<_>, &Instruction)| {
            id.unwrap_or_else(|| graph.add(Notation::Machine, &it.value))
        };
        let ids: Vec<_> = ids.into_iter().zip(new).map(add).collect();
        self.link_emitted(graph, new, &ids);
        link_new_branches(graph, &old, unpaired.iter().map(|&at| (ids[at], &new[at])));
        if is_last || !unpaired.is_empty() {
            let writers = listing.writers();
            unpaired.into_iter().for_each(|at| self.link_move(graph, &writers, &ids, &new[at], at));
            if is_last {
                self.allocate(graph, &writers, &ids, new);
            }
        }
        if let Some((at, value)) = &listing.wanted {
            graph.again(ids[*at], value, None);
        }
        self.tracked = ids.into_iter().zip(listing.instructions).collect();
        self.is_in_order = true;
    }

    /// Goes on with instructions that come in no order.
    pub fn adopt(&mut self, instructions: Vec<(VersionId, Instruction)>) {
        if !instructions.is_empty() {
            (self.tracked, self.is_in_order) = (instructions, false);
        }
    }

    /// Links the spills for which no store was found to what wrote their registers.
    pub fn finish(&mut self, graph: &mut Graph) {
        for Spill { id, writers, .. } in self.spills.drain(..) {
            let how = How::plain(Relation::Copied, graph[id].pass)
                .on((writers.len() > 1).then_some(Evidence::Register));
            writers
                .into_iter()
                .for_each(|writer| graph.link(writer, id, graph[id].line, how.clone()));
        }
    }

    /// Pairs the instructions of two listings, by the surest signs first.
    fn pair<'l>(
        &self,
        pairing: &mut Pairing<'l, (VersionId, Instruction), Instruction>,
    ) -> Vec<(Pair, Option<Evidence>)> {
        use Evidence::{Operands, Order, Position, Register};
        let family = |it: &Instruction| it.result().map(|register| self.family(register));
        let mut pairs = Vec::new();
        macro_rules! pair_by {
            ($in_order:expr, $evidence:expr, $key:expr) => {{
                let key = with_lifetime($key);
                let found = pairing.by($in_order && self.is_in_order, |(_, it)| key(it), key);
                let by_order = |pair: &Pair| (!pair.is_unique).then_some(Evidence::Order);
                pairs.extend(found.into_iter().map(|pair| (pair, by_order(&pair).or($evidence))));
            }};
        }
        fn with_lifetime<'l, K, F: Fn(&'l Instruction) -> Option<K> + Copy>(key: F) -> F {
            key
        }
        // One register may be written by several copies, which come and go.
        let work = |it: &'l Instruction| (!it.is_copy).then_some((&it.opcode, &it.position));
        let sources =
            |it: &Instruction| Vec::from_iter(it.operands.iter().map(|&it| self.family(it)));
        let no_result = |it: &Instruction| it.results.is_empty().then_some(());
        let position = |it: &'l Instruction| Some(work(it)?.1).filter(|it| !it.is_empty());
        let slot = |it: &Instruction| Some((it.index?, it.block, family(it)));
        pair_by!(false, None, |it| Some((it.result()?, &it.opcode, &it.position, &it.operands)));
        pair_by!(false, None, |it| Some((family(it)?, work(it)?)));
        pair_by!(false, Some(Order), |it| Some((slot(it)?, &it.opcode, &it.position)));
        // Branches to different blocks look alike, and only the IR block says which is which.
        let ir_block = |it: &'l Instruction| it.ir_block.as_ref();
        let branch = |it: &'l Instruction| it.is_branch().then_some((ir_block(it), work(it)?));
        pair_by!(true, Some(Order), branch);
        let no_result =
            |it: &Instruction| no_result(it).filter(|()| !it.is_branch() || it.ir_block.is_none());
        pair_by!(true, Some(Register), |it| Some((family(it)?, it.block, work(it)?)));
        pair_by!(true, Some(Register), |it| Some((family(it)?, work(it)?)));
        pair_by!(true, Some(Operands), |it| Some((
            no_result(it)?,
            ir_block(it)?,
            work(it)?,
            sources(it)
        )));
        pair_by!(true, Some(Operands), |it| Some((
            no_result(it)?,
            &it.opcode,
            &it.position,
            sources(it)
        )));
        pair_by!(true, Some(Order), |it| Some((no_result(it)?, ir_block(it)?, work(it)?)));
        pair_by!(true, Some(Order), |it| Some((no_result(it)?, it.block, work(it)?)));
        pair_by!(false, Some(Register), |it| Some((it.result()?, work(it)?.1)));
        pair_by!(false, Some(Register), |it| Some((family(it)?, position(it)?)));
        pair_by!(false, Some(Position), |it| Some((position(it)?, &it.opcode)));
        pair_by!(false, Some(Position), position);
        // An instruction may get another opcode, as a subtraction does whose result is only compared.
        let read =
            |it: &'l Instruction| Some((work(it)?.1, sources(it))).filter(|it| !it.1.is_empty());
        pair_by!(true, Some(Operands), read);
        // A reload that is folded in changes both the opcode and the operands.
        pair_by!(false, Some(Register), |it| Some((family(it)?, ir_block(it)?, work(it)?.1)));
        pairs
    }

    fn link_emitted(&mut self, graph: &mut Graph, new: &[Instruction], ids: &[VersionId]) {
        let emitted = std::mem::take(&mut self.emitted);
        let in_order = emitted.iter().all(|it| it.is_in_order);
        let is_extract = |it: &Instruction| {
            let source = Notation::Machine.parts(&it.value).operands.split([':', ',']).next();
            it.is_copy
                && it.operands.len() == 1
                && source.is_some_and(|source| source.contains('.'))
        };
        let pairs = Pairing::new(&emitted, new).by(
            in_order,
            |it| {
                let version = &graph[it.id];
                Some((
                    it.block,
                    Some(version.opcode()).filter(|it| !OpcodeClass::Extracts.has(it)),
                    version.position.as_str(),
                ))
            },
            |it| {
                Some((
                    it.block,
                    Some(it.opcode.as_str()).filter(|_| !is_extract(it)),
                    it.position.as_str(),
                ))
            },
        );
        for Pair { old, new: at, is_unique } in pairs {
            let is_placed = is_unique && !new[at].position.is_empty();
            let evidence = if is_placed { Evidence::Position } else { Evidence::Order };
            let how = How::plain(Relation::Lowered, graph.printer.pass).on(evidence);
            graph.link(emitted[old].id, ids[at], new[at].value.line, how);
        }
    }

    /// Links a new copy, spill or reload to what wrote the value that it moves.
    fn link_move(
        &self,
        graph: &mut Graph,
        writers: &Writers<'_>,
        ids: &[VersionId],
        instruction: &Instruction,
        at: usize,
    ) {
        let spill_slot = |detail: Detail| {
            detail.of(&instruction.value).filter(|slot| self.slots.values().any(|it| it == slot))
        };
        let registers = || instruction.operands.iter().copied().map(Place::Register).collect();
        // With more operands, the access is folded into other work.
        let (relation, sources): (_, Vec<_>) = match instruction.is_copy {
            true => (Relation::Copied, registers()),
            false if self.slots.is_empty() => return,
            false => match (spill_slot(Detail::Loads), spill_slot(Detail::Stores)) {
                (Some(slot), None) => (Relation::Reloaded, vec![Place::Slot(slot)]),
                (_, Some(_)) => (Relation::Spilled, registers()),
                (None, None) => return,
            },
        };
        let is_folded = relation == Relation::Reloaded && !instruction.operands.is_empty();
        let how =
            How::plain(relation, graph.printer.pass).on(is_folded.then_some(Evidence::StackSlot));
        for writer in sources.into_iter().flat_map(|place| writers.reaching(place, at)) {
            graph.link(ids[writer], ids[at], instruction.value.line, how.clone());
        }
    }

    fn allocate(
        &mut self,
        graph: &mut Graph,
        writers: &Writers<'_>,
        ids: &[VersionId],
        new: &[Instruction],
    ) {
        for (&id, instruction) in ids.iter().zip(new) {
            graph[id].purpose = Purpose::Allocated;
            graph[id].place = instruction.result().and_then(|it| self.registers.get(&it).cloned());
        }
        // A piece that was split off has no instruction in any earlier listing.
        let wanted = self.wanted_register.take().map(|it| writers.of(Place::Register(it)));
        let writer = wanted.and_then(<[usize]>::first).map(|&at| ids[at]);
        graph.subject_of_line = graph.subject_of_line.or(writer);
        self.spills.retain(|spill| {
            let stores =
                self.slots.get(&spill.register).map_or(&[][..], |&it| writers.of(Place::Slot(it)));
            let how = How::plain(Relation::Copied, graph.printer.pass)
                .on((stores.len() > 1).then_some(Evidence::StackSlot));
            stores
                .iter()
                .for_each(|&at| graph.link(ids[at], spill.id, graph[spill.id].line, how.clone()));
            stores.is_empty()
        });
        self.finish(graph);
        self.is_allocated = true;
    }

    fn family(&self, mut register: u32) -> u32 {
        while let Some(&parent) = self.parents.get(&register) {
            register = parent;
        }
        register
    }
}

/// Passes that move or split blocks write their branches anew, from the last ones that they had.
fn link_new_branches<'l>(
    graph: &mut Graph,
    old: &[(VersionId, Instruction)],
    new: impl Iterator<Item = (VersionId, &'l Instruction)>,
) {
    let key = |it: &Instruction| {
        Some((it.ir_block.clone().filter(|_| it.is_branch())?, it.position.clone()))
    };
    let last: FxHashMap<_, _> = old.iter().filter_map(|(id, it)| Some((key(it)?, *id))).collect();
    for (id, branch) in new {
        if let Some(&from) = key(branch).and_then(|key| last.get(&key)) {
            graph[from].end = None;
            let how = How::plain(Relation::Made, graph.printer.pass).on(Evidence::Order);
            graph.link(from, id, branch.value.line, how);
        }
    }
}
