//! Which variable of the source a virtual register holds, by the debug values of a listing.
//!
//! After coalescing, one register may hold a variable for a while and then something computed from
//! it. So a name counts only if the value that bears it reaches one of the slot's reloads.

use super::listings::{Block, Instruction, number, registers};
use super::traffic::Reload;
use crate::analysis::decisions::place::Place;
use indexmap::IndexSet;
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::LazyLock;

/// A debug value's variable, the expression that gives it, and the line that declares it.
static DEBUG_VALUE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"!"([^"]+)", !DIExpression\(([^)]*)\).*; (.*?)(?: line no:(\d+))?( indirect)?$"#)
});
/// An expression that leaves its one operand as it is, but for its width.
static SAME_VALUE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:DW_OP_LLVM_arg, 0|DW_OP_stack_value|DW_OP_LLVM_(?:fragment|convert), \d+, \w+|, )*$",
    )
});
/// The instruction and the operand that a debug value refers to, since LLVM 16 and before.
static REFERENCE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:dbg-instr-ref\(|^DBG_INSTR_REF )(\d+), (\d+)"));
static PHYSICAL: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$\w+|%fixed-stack\.\d+"));
const NO_REGISTER: &str = "$noreg";

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Variable {
    pub name: String,
    pub declared: Option<Place>,
    /// The calls that the variable's function was inlined through.
    inline_depth: usize,
}

/// An index into `Variables::all`.
type VariableId = usize;

#[derive(Default)]
pub struct Variables<'l> {
    all: IndexSet<Variable>,
    /// What happens to each register, in the order of the listing.
    events: FxHashMap<u32, Vec<Event<'l>>>,
    predecessors: FxHashMap<u32, Vec<u32>>,
    first_uses: FxHashMap<u32, Place>,
}

struct Event<'l> {
    block: u32,
    /// The instruction that gives the register a new value. Otherwise the old one only gets a name.
    writer: Option<&'l Instruction<'l>>,
    /// The value is that of a PHI, so the values that flow into it are other variables' business.
    is_phi: bool,
    variables: Vec<VariableId>,
}

/// The variables that refer to each numbered instruction, with the operand that they mean.
type References = FxHashMap<u32, Vec<(usize, VariableId)>>;

impl<'l> Variables<'l> {
    /// `merged` gives the register that the coalescer made of one in `in_ssa_form`.
    pub fn new(
        blocks: &'l [Block<'l>],
        in_ssa_form: &[Block<'_>],
        merged: impl Fn(u32) -> u32,
    ) -> Self {
        let mut variables = Variables::default();
        let mut references = References::default();
        for instruction in instructions(blocks) {
            if let Some((target, operand)) = reference(instruction)
                && let Some(variable) = variables.described_by(instruction, false)
            {
                references.entry(target).or_default().push((operand, variable));
            }
        }
        // A PHI is gone by now, and a pass that replaces an instruction gives it a new number.
        let mut gone: FxHashMap<_, _> =
            instructions(in_ssa_form).filter_map(|it| Some((it.debug_number()?, it))).collect();
        for number in instructions(blocks).filter_map(Instruction::debug_number) {
            gone.remove(&number);
        }
        let phi = |target| {
            let phi = gone.get(&target).filter(|it| it.parts.opcode == "PHI")?;
            Some(merged(number(phi.parts.name)?))
        };
        blocks.iter().for_each(|block| variables.read(block, &references, phi));
        for (target, old) in gone.iter().filter(|(_, old)| old.parts.opcode != "PHI") {
            let events =
                number(old.parts.name).and_then(|it| variables.events.get_mut(&merged(it)));
            let position = Some(old.parts.position).filter(|position| !position.is_empty());
            let mut alike = events.into_iter().flatten().filter(|event| {
                event
                    .writer
                    .is_some_and(|it| Some(it.parts.position) == position && it.copied().is_none())
            });
            if let (Some(event), None) = (alike.next(), alike.next()) {
                event.variables.extend(referring(&references, Some(*target), 0));
            }
        }
        variables
    }

    /// The variables that `register` holds at these reloads. The function's own come before those
    /// of functions that were inlined into it.
    pub fn held_by(&self, register: u32, reloads: &[Reload<'_>]) -> Vec<&Variable> {
        let mut found = self.of_only_value(register);
        if self.writers(register).nth(1).is_some() {
            found = self.reaching(register, reloads);
        }
        found.sort_by_key(|&id| (self.all[id].inline_depth, id));
        found.dedup();
        found.into_iter().map(|id| &self.all[id]).collect()
    }

    /// Where a register's value is computed.
    pub fn definition(&self, register: u32) -> Option<Place> {
        self.writers(register).find_map(|writer| Place::of_llvm(writer.parts.position))
    }

    pub fn first_use(&self, register: u32) -> Option<Place> {
        self.first_uses.get(&register).cloned()
    }

    fn events(&self, register: u32) -> &[Event<'l>] {
        self.events.get(&register).map_or(&[], Vec::as_slice)
    }

    fn writers(&self, register: u32) -> impl Iterator<Item = &'l Instruction<'l>> {
        self.events(register).iter().filter_map(|event| event.writer)
    }

    /// The names of a register that is written once, or else of the one that it is a whole copy of.
    fn of_only_value(&self, mut register: u32) -> Vec<VariableId> {
        let mut seen = FxHashSet::default();
        while seen.insert(register) {
            let mut writers = self.writers(register);
            let (Some(writer), None) = (writers.next(), writers.next()) else { break };
            let names = self.events(register).iter().flat_map(|event| &event.variables);
            let names: Vec<_> = names.copied().collect();
            match writer.copied().filter(|_| !writer.parts.operands.contains('.')) {
                Some(source) if names.is_empty() => register = source,
                _ => return names,
            }
        }
        Vec::new()
    }

    /// Walks back from each reload to the instructions that wrote the register last.
    fn reaching(&self, register: u32, reloads: &[Reload<'_>]) -> Vec<VariableId> {
        let by_block = self.events(register).chunk_by(|a, b| a.block == b.block);
        let by_block: FxHashMap<_, _> = by_block.map(|events| (events[0].block, events)).collect();
        let of_block = |block| by_block.get(&block).copied().unwrap_or_default();
        let starts = reloads.iter().filter_map(|reload| {
            Some((reload.block, until_reload(of_block(reload.block), reload.writer)?))
        });
        let mut pending: Vec<_> = starts.collect();
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some((block, events)) = pending.pop() {
            let start = events.iter().rposition(|event| event.writer.is_some());
            let of_value = &events[start.unwrap_or(0)..];
            found.extend(of_value.iter().flat_map(|event| &event.variables));
            if start.is_none() && !of_value.iter().any(|event| event.is_phi) {
                let before = self.predecessors.get(&block).into_iter().flatten();
                pending.extend(before.filter(|&&it| seen.insert(it)).map(|&it| (it, of_block(it))));
            }
        }
        found
    }

    fn read(
        &mut self,
        block: &'l Block<'l>,
        references: &References,
        phi: impl Fn(u32) -> Option<u32>,
    ) {
        for (successor, _) in &block.successors {
            self.predecessors.entry(*successor).or_default().push(block.number);
        }
        // Arguments and the results of calls are named in their physical registers, and then copied.
        let mut physical = FxHashMap::<&str, Vec<VariableId>>::default();
        for instruction in &block.instructions {
            let Instruction { parts, .. } = instruction;
            let event =
                |variables| Event { block: block.number, writer: None, is_phi: false, variables };
            let mut places = PHYSICAL.find_iter(parts.operands).map(|it| it.as_str());
            let place = places.find(|place| *place != NO_REGISTER);
            if let Some((target, _)) = reference(instruction) {
                if let Some((register, id)) = phi(target).zip(self.described_by(instruction, false))
                {
                    let event = Event { is_phi: true, ..event(vec![id]) };
                    self.events.entry(register).or_default().push(event);
                }
            } else if parts.opcode.starts_with("DBG_") {
                let is_in_memory = place.is_some_and(|place| place.starts_with('%'));
                let names = match parts.opcode {
                    "DBG_PHI" => {
                        referring(references, parts.operands.split(", ").nth(1).and_then(number), 0)
                    }
                    _ => Vec::from_iter(self.described_by(instruction, is_in_memory)),
                };
                match (registers(parts.operands).next(), place) {
                    (Some(register), _) => {
                        self.events.entry(register).or_default().push(event(names))
                    }
                    (None, Some(place)) => physical.entry(place).or_default().extend(names),
                    (None, None) => {}
                }
            } else {
                let is_load =
                    place.is_some_and(|it| instruction.text.contains(&format!("from {it}")));
                let is_move = parts.opcode == "COPY" || (is_load && parts.position.is_empty());
                let moved = place.filter(|_| is_move).and_then(|it| physical.get(it)).cloned();
                for mentioned in PHYSICAL.find_iter(instruction.text) {
                    physical.remove(mentioned.as_str());
                }
                let results = parts.results.split(", ").filter(|result| !result.is_empty());
                let result_count = results.clone().count();
                for (at, operand) in results.chain(parts.operands.split(", ")).enumerate() {
                    let mut names = referring(references, instruction.debug_number(), at);
                    match registers(operand).next() {
                        Some(register) if at < result_count => {
                            names.extend(moved.iter().flatten());
                            let event = Event { writer: Some(instruction), ..event(names) };
                            self.events.entry(register).or_default().push(event);
                        }
                        Some(register) if !self.first_uses.contains_key(&register) => self
                            .first_uses
                            .extend(Place::of_llvm(parts.position).map(|it| (register, it))),
                        None if !names.is_empty() => {
                            physical.extend(PHYSICAL.find(operand).map(|it| (it.as_str(), names)))
                        }
                        _ => {}
                    }
                }
            }
        }
    }

    /// The variable that a debug value describes, if its operand is that variable's very value, or
    /// with `is_in_memory` its address.
    fn described_by(&mut self, value: &Instruction<'_>, is_in_memory: bool) -> Option<VariableId> {
        let found = DEBUG_VALUE.captures(value.text)?;
        let expression = found[2].strip_prefix("DW_OP_deref");
        let is_indirect = expression.is_some() || found.get(5).is_some();
        if is_indirect != is_in_memory || !SAME_VALUE.is_match(expression.unwrap_or(&found[2])) {
            return None;
        }
        // The place of a debug value is often on line 0, but it is always in the variable's file.
        let file = found[3]
            .split(" @[")
            .next()?
            .trim_end_matches(|it: char| it.is_ascii_digit() || it == ':');
        let line = found.get(4).and_then(|line| number(line.as_str())).filter(|&line| line > 0);
        let declared = line.map(|line| Place { file: file.to_owned(), line, column: None });
        let inline_depth = found[3].matches("@[").count();
        Some(self.all.insert_full(Variable { name: found[1].to_owned(), declared, inline_depth }).0)
    }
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
            let key = |it: &Instruction<'_>| (it.parts.opcode.to_owned(), it.debug_number());
            writes.retain(|(_, it)| key(it) == key(writer));
        }
        let [(at, _)] = writes[..] else { return None };
        from = at + 1;
    }
    let next = events[from..].iter().position(|event| event.writer.is_some());
    Some(&events[..next.map_or(events.len(), |next| from + next)])
}

fn instructions<'l>(blocks: &'l [Block<'l>]) -> impl Iterator<Item = &'l Instruction<'l>> {
    blocks.iter().flat_map(|block| &block.instructions)
}

/// The number of the instruction that a `DBG_INSTR_REF` refers to, and the index of its operand.
fn reference(instruction: &Instruction<'_>) -> Option<(u32, usize)> {
    let is_reference = instruction.parts.opcode == "DBG_INSTR_REF";
    let found = is_reference.then(|| REFERENCE.captures(instruction.text))??;
    Some((found[1].parse().ok()?, found[2].parse().ok()?))
}

fn referring(references: &References, target: Option<u32>, operand: usize) -> Vec<VariableId> {
    let all = target.and_then(|target| references.get(&target)).into_iter().flatten();
    all.filter(|(meant, _)| *meant == operand).map(|(_, variable)| *variable).collect()
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect(text)
}
