//! Which variable of the source a virtual register holds, by the debug values of a listing.
//!
//! After coalescing, one register may hold a variable for a while and then something computed from
//! it. So a name counts only if the value that bears it reaches one of the slot's reloads.

use super::debug_values::{References, Variable, instructions};
use super::listings::{Block, Instruction, number, registers};
use super::traffic::Reload;
use crate::ir::Position;
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::LazyLock;

/// A physical register, or the stack slot of an argument.
static PHYSICAL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$\w+|%fixed-stack\.\d+").expect("it is valid"));
const NO_REGISTER: &str = "$noreg";
/// A name is looked for through this many copies.
const MAX_COPIES: usize = 8;

#[derive(Default)]
pub struct Variables<'l> {
    /// What happens to each register, in the order of the listing.
    events: FxHashMap<u32, Vec<Event<'l>>>,
    predecessors: FxHashMap<u32, Vec<u32>>,
    first_uses: FxHashMap<u32, Position>,
}

struct Event<'l> {
    block: u32,
    /// The instruction that gives the register a new value. Otherwise the old one only gets a name.
    writer: Option<&'l Instruction<'l>>,
    /// The value is that of a PHI, so the values that flow into it are other variables' business.
    is_phi: bool,
    variables: Vec<Variable>,
}

/// The variables that the physical registers hold at some point of a block. Arguments and the
/// results of calls are named there, and then copied.
type Physical<'l> = FxHashMap<&'l str, Vec<Variable>>;

impl<'l> Variables<'l> {
    /// `merged` gives the register that the coalescer made of one in `in_ssa_form`.
    pub fn new(
        blocks: &'l [Block<'l>],
        in_ssa_form: &[Block<'_>],
        merged: impl Fn(u32) -> u32,
    ) -> Self {
        let references = References::new(blocks, in_ssa_form);
        // A PHI is gone by now, and a pass that replaces an instruction gives it a new number.
        let mut gone: FxHashMap<_, _> =
            instructions(in_ssa_form).filter_map(|it| Some((it.debug_number()?, it))).collect();
        for number in instructions(blocks).filter_map(Instruction::debug_number) {
            gone.remove(&number);
        }
        let (phis, replaced): (FxHashMap<_, _>, _) =
            gone.into_iter().partition(|(_, it)| it.parts.opcode == "PHI");
        let result = |old: &Instruction<'_>| number(old.parts.name).map(&merged);

        let mut variables = Variables::default();
        for block in blocks {
            for (successor, _) in &block.successors {
                variables.predecessors.entry(*successor).or_default().push(block.number);
            }
            let mut physical = Physical::default();
            for instruction in &block.instructions {
                if let Some((target, _)) = references.made_by(instruction) {
                    if let Some(register) = phis.get(&target).and_then(|phi| result(phi)) {
                        let names = Vec::from_iter(Variable::of(instruction, false));
                        variables.add(register, block, names).is_phi = true;
                    }
                } else if instruction.parts.opcode.starts_with("DBG_") {
                    variables.read_debug_value(block, instruction, &references, &mut physical);
                } else {
                    variables.read_instruction(block, instruction, &references, &mut physical);
                }
            }
        }
        for old in replaced.into_values() {
            let events = result(old).and_then(|register| variables.events.get_mut(&register));
            let is_alike = |new: &Instruction<'_>| {
                new.parts.position == old.parts.position && new.copied().is_none()
            };
            let mut alike =
                events.into_iter().flatten().filter(|it| it.writer.is_some_and(is_alike));
            if let (Some(event), None) = (alike.next(), alike.next()) {
                event.variables.extend(references.to(old, 0));
            }
        }
        variables
    }

    /// The variables that `register` holds at these reloads, with the best name first.
    pub fn held_by(&self, register: u32, reloads: &[Reload<'_>]) -> Vec<&Variable> {
        let starts = reloads.iter().filter_map(|reload| {
            let events = self.in_block(register, reload.block);
            Some((reload.block, until_reload(events, reload.writer)?))
        });
        let mut found = self.names(register, starts.collect(), MAX_COPIES);
        found.sort();
        found
    }

    /// Where a register's value is computed.
    pub fn definition(&self, register: u32) -> Option<Position> {
        let mut writers = self.events(register).iter().filter_map(|event| event.writer);
        writers.find_map(|writer| Position::parse(writer.parts.position))
    }

    pub fn first_use(&self, register: u32) -> Option<Position> {
        self.first_uses.get(&register).cloned()
    }

    fn events(&self, register: u32) -> &[Event<'l>] {
        self.events.get(&register).map_or(&[], Vec::as_slice)
    }

    fn in_block(&self, register: u32, block: u32) -> &[Event<'l>] {
        let mut by_block = self.events(register).chunk_by(|a, b| a.block == b.block);
        by_block.find(|events| events[0].block == block).unwrap_or_default()
    }

    /// The names of the values that a register has after each of these starts of a block.
    fn names<'s>(
        &'s self,
        register: u32,
        mut pending: Vec<(u32, &'s [Event<'l>])>,
        copies_left: usize,
    ) -> Vec<&'s Variable> {
        let events = self.events(register);
        let mut writes = events.iter().filter_map(|event| Some((event.block, event.writer?)));
        if let (Some((block, writer)), None) = (writes.next(), writes.next()) {
            let names: Vec<_> = events.iter().flat_map(|event| &event.variables).collect();
            let source = writer.copied().filter(|_| names.is_empty() && copies_left > 0);
            let Some(source) = source else { return names };
            let of_source = self.in_block(source, block);
            let is_later = |event: &Event<'_>| event.writer.is_some_and(|it| it.at > writer.at);
            let end = of_source.iter().position(is_later).unwrap_or(of_source.len());
            return self.names(source, vec![(block, &of_source[..end])], copies_left - 1);
        }
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some((block, events)) = pending.pop() {
            let start = events.iter().rposition(|event| event.writer.is_some());
            let of_value = &events[start.unwrap_or(0)..];
            found.extend(of_value.iter().flat_map(|event| &event.variables));
            if start.is_none() && !of_value.iter().any(|event| event.is_phi) {
                let before = self.predecessors.get(&block).into_iter().flatten();
                let new = before.filter(|&&it| seen.insert(it));
                pending.extend(new.map(|&it| (it, self.in_block(register, it))));
            }
        }
        found
    }

    fn add(&mut self, register: u32, block: &Block<'_>, names: Vec<Variable>) -> &mut Event<'l> {
        let events = self.events.entry(register).or_default();
        events.push(Event { block: block.number, writer: None, is_phi: false, variables: names });
        events.last_mut().expect("one was just added")
    }

    fn read_debug_value(
        &mut self,
        block: &Block<'_>,
        value: &'l Instruction<'l>,
        references: &References,
        physical: &mut Physical<'l>,
    ) {
        let place = first_physical(value);
        let is_in_memory = place.is_some_and(|place| place.starts_with('%'));
        let mut names = references.to(value, 0);
        names.extend(Variable::of(value, is_in_memory));
        if let Some(register) = registers(value.parts.operands).next() {
            self.add(register, block, names);
        } else if let Some(place) = place {
            physical.entry(place).or_default().extend(names);
        }
    }

    fn read_instruction(
        &mut self,
        block: &Block<'_>,
        instruction: &'l Instruction<'l>,
        references: &References,
        physical: &mut Physical<'l>,
    ) {
        let parts = instruction.parts;
        let is_move = |place: &&str| {
            let loads_argument = || instruction.text.contains(&format!("from {place}"));
            parts.opcode == "COPY" || (parts.position.is_empty() && loads_argument())
        };
        let moved = first_physical(instruction).filter(is_move).and_then(|it| physical.get(it));
        let moved = moved.cloned().unwrap_or_default();
        for mentioned in PHYSICAL.find_iter(instruction.text) {
            physical.remove(mentioned.as_str());
        }
        let results = parts.results.split(", ").filter(|result| !result.is_empty());
        let result_count = results.clone().count();
        for (at, operand) in results.chain(parts.operands.split(", ")).enumerate() {
            let mut names = references.to(instruction, at);
            match registers(operand).next() {
                Some(register) if at < result_count => {
                    names.extend_from_slice(&moved);
                    self.add(register, block, names).writer = Some(instruction);
                }
                Some(register) if !self.first_uses.contains_key(&register) => {
                    self.first_uses.extend(Position::parse(parts.position).map(|it| (register, it)))
                }
                None if !names.is_empty() => {
                    physical.extend(PHYSICAL.find(operand).map(|it| (it.as_str(), names)))
                }
                _ => {}
            }
        }
    }
}

fn first_physical<'l>(instruction: &Instruction<'l>) -> Option<&'l str> {
    let mut places = PHYSICAL.find_iter(instruction.parts.operands).map(|it| it.as_str());
    places.find(|place| *place != NO_REGISTER)
}

/// A block's events up to the end of the value that a reload gets: the one that `writer` computed
/// or, without a writer, the one that the block began with. `None` if that cannot be told.
fn until_reload<'e, 'l>(
    events: &'e [Event<'l>],
    writer: Option<&Instruction<'_>>,
) -> Option<&'e [Event<'l>]> {
    let mut writes: Vec<_> =
        events.iter().enumerate().filter_map(|(at, event)| Some((at, event.writer?))).collect();
    let mut from = 0;
    if let Some(writer) = writer.filter(|_| !writes.is_empty()) {
        // Folding the store into the writer changes its opcode and its number, but not its place.
        writes.retain(|(_, it)| it.parts.position == writer.parts.position);
        if writes.len() > 1 {
            let number = writer.debug_number();
            writes.retain(|(_, it)| {
                (it.parts.opcode, it.debug_number()) == (writer.parts.opcode, number)
            });
        }
        let [(at, _)] = writes[..] else { return None };
        from = at + 1;
    }
    let next = events[from..].iter().position(|event| event.writer.is_some());
    Some(&events[..next.map_or(events.len(), |next| from + next)])
}
