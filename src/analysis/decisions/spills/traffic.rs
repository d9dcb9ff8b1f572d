//! The stores and reloads of each stack slot, once the allocator has finished.

use super::listings::{Block, Instruction, registers};
use super::loops::Loops;
use crate::analysis::decisions::phrase::counted;
use crate::ir::Position;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Traffic<'l> {
    pub reloads: Vec<Reload<'l>>,
    pub stores: u64,
    /// How many stores and reloads one call of the function is expected to run.
    pub cost: f64,
}

pub struct Reload<'l> {
    /// The number of its block.
    pub block: u32,
    /// The instruction that computed the value, if the same block has computed and stored it.
    pub writer: Option<&'l Instruction<'l>>,
    frequency: f64,
    /// The header of the innermost loop around it, and that loop's place.
    around: Option<(usize, Option<&'l Position>)>,
}

pub fn by_slot<'l>(blocks: &'l [Block<'l>], loops: &'l Loops) -> FxHashMap<u32, Traffic<'l>> {
    let mut slots = FxHashMap::<u32, Traffic<'_>>::default();
    for (index, block) in blocks.iter().enumerate() {
        let frequency = loops.frequencies[index];
        let around = loops.innermost[index].map(|header| (header, loops.places.get(&header)));
        // These say which instruction of this block computed what a register or a slot now holds.
        let mut in_registers = FxHashMap::<u32, Option<&Instruction<'_>>>::default();
        let mut in_slots = FxHashMap::<u32, Option<&Instruction<'_>>>::default();
        for instruction in &block.instructions {
            // The allocator's own stores and reloads have no place, unlike what it folds them into.
            let is_move = instruction.parts.position.is_empty();
            let mut writer = Some(instruction);
            let moved = registers(instruction.parts.operands).next();
            let is_plain_store = is_move && instruction.slots("into").next().is_some();
            if let Some(source) = instruction.copied().or(moved.filter(|_| is_plain_store)) {
                writer = in_registers.get(&source).copied().flatten();
            }
            for slot in instruction.slots("from") {
                let stored = in_slots.get(&slot).copied().flatten();
                let traffic = slots.entry(slot).or_default();
                traffic.reloads.push(Reload {
                    block: block.number,
                    writer: stored,
                    frequency,
                    around,
                });
                traffic.cost += frequency;
                if is_move && moved.is_none() {
                    writer = stored;
                }
            }
            for slot in instruction.slots("into") {
                let traffic = slots.entry(slot).or_default();
                traffic.stores += 1;
                traffic.cost += frequency;
                in_slots.insert(slot, writer);
            }
            in_registers.extend(registers(instruction.parts.results).map(|it| (it, writer)));
        }
    }
    slots
}

impl Traffic<'_> {
    fn costliest_in_loop(&self) -> Option<&Reload<'_>> {
        let in_loops = self.reloads.iter().rev().filter(|reload| reload.around.is_some());
        in_loops.max_by(|a, b| a.frequency.total_cmp(&b.frequency))
    }

    /// Where the loop is that reloads the slot most often.
    pub fn hottest_loop(&self) -> Option<&Position> {
        self.costliest_in_loop()?.around?.1
    }

    /// `2 reloads, in the loop at line 104`, for a reader who is looking at `file`.
    pub fn in_words(&self, file: &str) -> String {
        let all = counted(self.reloads.len() as u64, "reload");
        let Some(costliest) = self.costliest_in_loop() else {
            return if self.reloads.is_empty() { all } else { format!("{all}, in no loop") };
        };
        // The copies of an unrolled or vectorised loop are one loop to the user.
        let place = self.hottest_loop();
        let is_there = |reload: &&Reload<'_>| match place {
            Some(_) => reload.around.is_some_and(|(_, other)| other == place),
            None => reload.around == costliest.around,
        };
        let there = self.reloads.iter().filter(is_there).count();
        let share = if there == self.reloads.len() { String::new() } else { format!("{there} ") };
        match place {
            Some(place) => format!("{all}, {share}in the loop at {}", place.seen_from(file)),
            None => format!("{all}, {share}in a loop"),
        }
    }
}
