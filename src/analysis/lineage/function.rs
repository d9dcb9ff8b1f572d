//! All that is known of one function, from its IR to its allocated registers.

use super::dag::Nodes;
use super::generic::Generic;
use super::graph::{Graph, VersionId};
use super::ir::Instructions;
use super::listing::{Instruction, Listing, split_index};
use super::lowering::{self, BlockOrder};
use super::machine::{Emitted, Machine};
use super::marks::{Detail, MARKS, Mark, leading_number};
use crate::analysis::allocator::{AllocatorAction as Action, AllocatorStep};
use crate::analysis::rewrites::{Rewrite, Value};
use crate::analysis::wording::Captures;
use crate::ir::{Notation, ends_in_assembly};
use std::mem::take;

/// Inline assembly that goes on for longer is taken to have lost its end.
const MAX_NODE_BYTES: usize = 1 << 16;

#[derive(Default)]
pub struct Function {
    pub name: Option<String>,
    pub graph: Graph,
    pub ir: Instructions,
    nodes: Nodes,
    generic: Generic,
    machine: Machine,
    reading: Reading,
    /// A node whose inline assembly goes on in the next line.
    unfinished: Option<Value>,
    /// The line at which the allocator took the register in hand.
    considered_at: Option<u64>,
    block: Option<u32>,
    order: Option<BlockOrder>,
    /// The nodes that were built, if there is no listing of IR to link them to block by block.
    built: Vec<VersionId>,
    /// IR instructions, each with an opcode that GlobalISel made of it.
    translated: Vec<(VersionId, String)>,
}

/// What the lines without a mark are.
#[derive(Default)]
enum Reading {
    #[default]
    Nothing,
    Heading(Stage),
    Dag {
        stage: Stage,
        line: u64,
        nodes: Vec<VersionId>,
    },
    /// A schedule, with the nodes of the unit in hand. Those that are glued to the first are emitted before it.
    Schedule(Vec<VersionId>),
    Machine {
        listing: Listing,
        is_last: bool,
    },
}

#[derive(Default)]
enum Stage {
    /// A block's first DAG, with the block's label.
    First(String),
    #[default]
    Between,
    Last,
}

impl Function {
    pub fn rewrite(&mut self, rewrite: &Rewrite) {
        match rewrite.driver.notation() {
            Notation::Dag => self.nodes.rewrite(&mut self.graph, rewrite),
            Notation::Machine => {
                self.generic.adopt(take(&mut self.machine.tracked));
                self.generic.rewrite(&mut self.graph, rewrite)
            }
            _ => self.ir.rewrite(&mut self.graph, rewrite),
        }
    }

    /// Notes that GlobalISel made an instruction with `opcode` of this one.
    pub fn translate(&mut self, instruction: &Value, opcode: String) {
        let id = self.ir.see(&mut self.graph, instruction);
        self.translated.push((id, opcode));
    }

    pub fn is_reading(&self) -> bool {
        !matches!(self.reading, Reading::Nothing)
    }

    pub fn mark(&mut self, mark: Mark, holes: &Captures<'_, '_>, line: &Value) {
        let hole = |name| holes.get(name).unwrap_or_default();
        match (mark, &mut self.reading) {
            (Mark::FirstDag, _) => {
                self.read(Reading::Heading(Stage::First(hole("label").into())));
                self.block = leading_number(&hole("block"));
                self.order = None;
                self.nodes.begin_dag();
            }
            (Mark::LastDag, _) => self.read(Reading::Heading(Stage::Last)),
            (Mark::Dag, reading) => {
                let stage = if let Reading::Heading(stage) = reading {
                    take(stage)
                } else {
                    Stage::Between
                };
                self.read(Reading::Dag { stage, line: line.line, nodes: Vec::new() });
                self.nodes.begin_listing();
            }
            (Mark::Schedule, _) => {
                self.graph.has_schedule = true;
                self.read(Reading::Schedule(Vec::new()));
                self.machine.emitted.retain(|it| it.is_in_order || it.block != self.block);
            }
            (Mark::Scheduled, Reading::Schedule(_)) => {
                self.read(Reading::Schedule(Vec::new()));
                if Notation::Dag.parse(&hole("value")).is_some() {
                    self.other(&Value { text: hole("value").into(), ..line.clone() });
                }
            }
            (Mark::Listing | Mark::RegisterMap, _) => self.read(Reading::Machine {
                listing: Listing::default(),
                is_last: mark == Mark::RegisterMap,
            }),
            (Mark::Block, Reading::Machine { listing, .. }) => listing.begin_block(&hole("block")),
            (Mark::Predecessors, Reading::Machine { listing, .. }) => {
                listing.set_predecessors(&hole("blocks"))
            }
            (Mark::Ends | Mark::Function, _) => self.read(Reading::Nothing),
            _ => {}
        }
    }

    pub fn allocator_step(&mut self, step: &AllocatorStep, line: &Value) {
        let virtual_register = |name: &str| leading_number(name).filter(|_| name.starts_with('%'));
        let machine = &mut self.machine;
        match (step.action, virtual_register(&step.register)) {
            (Action::Merges | Action::Queues, Some(register)) => {
                machine.relate(virtual_register(&step.text).unwrap_or(register), register)
            }
            (Action::Considers, Some(register)) => {
                self.considered_at = Some(line.line);
                if self.graph.wanted_line == Some(line.line) {
                    machine.wanted_register = Some(register);
                }
            }
            (Action::Spills, Some(register)) => {
                machine.spill(&mut self.graph, register, line);
                // The decision to spill begins where the allocator took the register.
                let considered = self.considered_at.take().zip(self.graph.wanted_line);
                if considered.is_some_and(|(first, wanted)| (first..line.line).contains(&wanted)) {
                    self.graph.subject_of_line = machine.last_spill();
                }
            }
            (Action::Original, Some(register)) => machine.set_original(register),
            (Action::InSlot, Some(register)) => {
                machine.slots.extend(leading_number(&step.text).map(|slot| (register, slot)))
            }
            (Action::InRegister, Some(register)) => {
                drop(machine.registers.insert(register, step.text.clone()))
            }
            _ => {}
        }
        let is_about_spill = matches!(
            step.action,
            Action::Original
                | Action::GivesSlot
                | Action::Rematerialises
                | Action::Folds
                | Action::Rewrites
                | Action::SpillCode
                | Action::SpillDetail
        );
        if is_about_spill && self.graph.wanted_line == Some(line.line) {
            self.graph.subject_of_line = machine.last_spill();
        }
    }

    pub fn other(&mut self, line: &Value) {
        let joined = self.unfinished.take().map(|mut node| {
            node.text.extend([" ", &line.text]);
            // Any line of the node stands for it.
            if self.graph.wanted_line == Some(line.line) {
                node.line = line.line;
            }
            node
        });
        let line = joined.as_ref().unwrap_or(line);
        match &mut self.reading {
            Reading::Dag { nodes, .. } | Reading::Schedule(nodes)
                if Notation::Dag.parse(line).is_some() =>
            {
                match ends_in_assembly(line) && line.len() < MAX_NODE_BYTES {
                    true => self.unfinished = Some(line.clone()),
                    false => nodes.push(self.nodes.see(&mut self.graph, line)),
                }
            }
            // Older releases leave a blank line after each unit.
            Reading::Schedule(_) if line.is_empty() => {}
            Reading::Machine { listing, is_last } => {
                let (index, text) = split_index(line);
                match MARKS.lines.matches(text.as_bytes()).next() {
                    Some(((Mark::Block, _), holes)) => {
                        listing.begin_block(&holes.get("block").unwrap_or_default())
                    }
                    // The allocator prints each block again as it rewrites it.
                    _ if *is_last && index.is_none() => {
                        if let Some(text) = Detail::Rewritten.of(text) {
                            let is_wanted = self.graph.wanted_line == Some(line.line);
                            listing.rewrite(Value { text, ..line.clone() }, is_wanted);
                        }
                    }
                    _ => listing.push(&Value { text: text.to_owned(), ..line.clone() }, index),
                }
            }
            _ => self.read(Reading::Nothing),
        }
    }

    /// Takes the wanted line, in case it is in no rewrite and no listing.
    pub fn guess_subject(&mut self, line: &Value) {
        self.graph.subject_of_line = self.graph.subject_of_line.or_else(|| self.subject_of(line));
    }

    pub fn bytes(&self) -> usize {
        match &self.reading {
            Reading::Machine { listing, .. } => {
                self.graph.bytes + 4 * size_of_val(&listing.instructions[..])
            }
            _ => self.graph.bytes,
        }
    }

    /// The version of the node that a line prints, or of the first register that it names.
    fn subject_of(&self, line: &Value) -> Option<VersionId> {
        let mut starts =
            line.char_indices().filter(|&(at, _)| at == 0 || line[..at].ends_with([' ', '\t']));
        if let Some((at, _)) = starts.find(|&(at, _)| Notation::Dag.parse(&line[at..]).is_some()) {
            return self.nodes.find(&line[at..]);
        }
        // An IR value has neither a class nor an interval.
        let is_register = |name: &&str| {
            [":", ".", " ["].iter().any(|after| line.contains(&format!("{name}{after}")))
        };
        let name = Notation::Machine.names(line).next().filter(is_register);
        let register = name.and_then(leading_number).filter(|_| !self.machine.is_allocated)?;
        let writes = |(_, it): &&(VersionId, Instruction)| it.results.contains(&register);
        let mut writers =
            self.machine.tracked.iter().chain(self.generic.instructions()).filter(writes);
        let named =
            writers.clone().filter(|(_, it)| line.split_whitespace().any(|word| word == it.opcode));
        let only = |first: Option<_>, second: Option<_>| first.filter(|_| second.is_none());
        let found = only(named.clone().next(), named.clone().nth(1))
            .or_else(|| only(writers.next(), writers.next()));
        found.map(|(id, _)| *id)
    }

    pub fn finish(&mut self) {
        self.read(Reading::Nothing);
        self.machine.finish(&mut self.graph);
        lowering::link_alike(&mut self.graph, &self.ir.survivors(), &self.built, false);
        lowering::link_translated(&mut self.graph, &self.translated, &mut self.generic.originals);
    }

    fn read(&mut self, next: Reading) {
        let block = self.block;
        self.unfinished = None;
        match std::mem::replace(&mut self.reading, next) {
            Reading::Nothing | Reading::Heading(_) => {}
            Reading::Dag { stage, line, mut nodes } => {
                self.nodes.end_listing(&mut self.graph, line);
                match (stage, block.and_then(|block| self.ir.blocks.get(block as usize))) {
                    (Stage::First(label), Some(block)) => {
                        self.order =
                            lowering::link_block(&mut self.graph, block, &label, &mut nodes)
                    }
                    (Stage::First(_), None) if self.ir.blocks.is_empty() => {
                        self.built.extend(nodes)
                    }
                    (Stage::First(label), None) => lowering::link_further_block(
                        &mut self.graph,
                        &self.ir.blocks,
                        &label,
                        &nodes,
                    ),
                    (Stage::Last, _) => {
                        self.order
                            .take()
                            .into_iter()
                            .for_each(|it| it.link_later_nodes(&mut self.graph));
                        self.machine.emitted.extend(nodes.into_iter().map(|id| Emitted {
                            id,
                            block,
                            is_in_order: false,
                        }))
                    }
                    _ => {}
                }
            }
            Reading::Schedule(mut nodes) => {
                let glued = nodes.len().min(1);
                nodes.rotate_left(glued);
                self.machine.emitted.extend(nodes.into_iter().map(|id| Emitted {
                    id,
                    block,
                    is_in_order: true,
                }));
            }
            Reading::Machine { listing, is_last } => {
                let is_first =
                    self.graph.ids().all(|id| self.graph[id].notation != Notation::Machine);
                self.machine.adopt(self.generic.take());
                self.machine.list(&mut self.graph, listing, is_last);
                if is_first {
                    self.generic.originals.extend(self.machine.tracked.iter().map(|(id, _)| *id));
                }
            }
        }
    }
}
