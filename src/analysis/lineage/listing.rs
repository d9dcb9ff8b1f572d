//! One print of a machine function, and where the values in its registers and slots come from.

use super::marks::{Detail, OpcodeClass, leading_number};
use crate::analysis::rewrites::Value;
use crate::ir::Notation;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

#[derive(Debug, Clone)]
pub struct Instruction {
    pub value: Value,
    pub opcode: String,
    pub position: String,
    /// The virtual registers that the instruction writes, and those that it reads.
    pub results: Vec<u32>,
    pub operands: Vec<u32>,
    pub block: Option<u32>,
    /// The IR block that its block was made for. Unlike a block's number, this lasts.
    pub ir_block: Option<Arc<str>>,
    /// Its index in the listing, as in `96B`.
    pub index: Option<u32>,
    pub is_copy: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Place {
    Register(u32),
    Slot(u32),
}

#[derive(Default)]
pub struct Listing {
    pub instructions: Vec<Instruction>,
    block: Option<u32>,
    ir_block: Option<Arc<str>>,
    predecessors: FxHashMap<Option<u32>, Vec<Option<u32>>>,
    /// The index of the next instruction that the allocator will print with physical registers.
    next_rewritten: usize,
    /// The instruction that the wanted line prints in that way, and the line.
    pub wanted: Option<(usize, Value)>,
}

/// The instructions that write each place, in order.
pub struct Writers<'l> {
    listing: &'l Listing,
    by_place: FxHashMap<Place, Vec<usize>>,
}

impl Instruction {
    /// `None` for other text, and for what only describes variables.
    pub fn new(value: &Value) -> Option<Instruction> {
        let parts = Notation::Machine.parse(value).filter(|parts| parts.is_instruction())?;
        let registers = |text| Notation::Machine.names(text).filter_map(leading_number).collect();
        (!OpcodeClass::DebugOnly.has(parts.opcode)).then(|| Instruction {
            value: value.clone(),
            opcode: parts.opcode.to_owned(),
            position: parts.position.to_owned(),
            results: registers(parts.results),
            operands: registers(parts.operands),
            block: None,
            ir_block: None,
            index: None,
            is_copy: OpcodeClass::Copies.has(parts.opcode),
        })
    }

    pub fn is_branch(&self) -> bool {
        self.results.is_empty() && !self.is_copy && self.value.contains(" %bb.")
    }

    pub fn result(&self) -> Option<u32> {
        self.results.first().copied()
    }
}

impl Listing {
    /// Takes `3.if.then:` or `3 (%ir-block.5):`.
    pub fn begin_block(&mut self, label: &str) {
        self.block = leading_number(label);
        let after_number = label.trim_start_matches(|it: char| it.is_ascii_digit());
        let name = after_number
            .strip_prefix('.')
            .or_else(|| Some(after_number.split_once("%ir-block.")?.1));
        self.ir_block =
            name.and_then(|name| name.split([':', ' ', ',', ')']).next()).map(Arc::from);
        self.next_rewritten = self.instructions.len();
    }

    /// Takes `%bb.1, %bb.2`.
    pub fn set_predecessors(&mut self, blocks: &str) {
        let numbers = blocks.split(',').map(|block| leading_number(block.rsplit('.').next()?));
        let numbers: Vec<_> = numbers.collect();
        // A block that splits an edge has no name, and its branch is made from its predecessor's.
        if let (None, &[only]) = (&self.ir_block, &numbers[..]) {
            let before = self.instructions.iter().rfind(|it| it.block == only);
            self.ir_block = before.and_then(|it| it.ir_block.clone());
        }
        self.predecessors.insert(self.block, numbers);
    }

    pub fn push(&mut self, value: &Value, index: Option<u32>) {
        let instruction = Instruction::new(value).filter(|_| self.block.is_some());
        self.instructions.extend(instruction.map(|it| Instruction {
            block: self.block,
            ir_block: self.ir_block.clone(),
            index,
            ..it
        }));
    }

    /// Takes an instruction of the last block again. They come in order, among others that have no index.
    pub fn rewrite(&mut self, value: Value, is_wanted: bool) {
        let next = self.instructions.get(self.next_rewritten);
        if next.is_some_and(|it| it.opcode == Notation::Machine.parts(&value).opcode) {
            if is_wanted {
                self.wanted = Some((self.next_rewritten, value));
            }
            self.next_rewritten += 1;
        }
    }

    pub fn writers(&self) -> Writers<'_> {
        let mut by_place: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (at, instruction) in self.instructions.iter().enumerate() {
            let slot = Detail::Stores.of(&instruction.value).map(Place::Slot);
            for place in instruction.results.iter().copied().map(Place::Register).chain(slot) {
                by_place.entry(place).or_default().push(at);
            }
        }
        Writers { listing: self, by_place }
    }
}

impl Writers<'_> {
    /// The indices of all the instructions that write `place`.
    pub fn of(&self, place: Place) -> &[usize] {
        self.by_place.get(&place).map_or(&[], Vec::as_slice)
    }

    /// The writers whose value the instruction `at` can find in `place`.
    pub fn reaching(&self, place: Place, at: usize) -> Vec<usize> {
        let (all, Listing { instructions, predecessors, .. }) = (self.of(place), self.listing);
        if all.len() <= 1 {
            return all.to_vec();
        }
        let last_in = |block, end| {
            all.iter().copied().rfind(|&it| it < end && instructions[it].block == block)
        };
        if let Some(writer) = last_in(instructions[at].block, at) {
            return vec![writer];
        }
        let (mut found, mut seen, mut open) =
            (Vec::new(), FxHashSet::default(), vec![instructions[at].block]);
        while let Some(block) = open.pop() {
            for &before in
                predecessors.get(&block).into_iter().flatten().filter(|&&it| seen.insert(it))
            {
                match last_in(before, usize::MAX) {
                    Some(writer) => found.push(writer),
                    None => open.push(before),
                }
            }
        }
        found.sort_unstable();
        found
    }
}

pub fn split_index(line: &str) -> (Option<u32>, &str) {
    let line = line.trim();
    let split = line.split_once(char::is_whitespace);
    let indexed =
        split.and_then(|(word, rest)| Some((word.strip_suffix('B')?.parse().ok()?, rest)));
    indexed.map_or((None, line), |(index, rest)| (Some(index), rest.trim_start()))
}
