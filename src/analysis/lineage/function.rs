//! All that is known of one function, from its IR to its allocated registers.

use super::dag::Nodes;
use super::generic::Generic;
use super::graph::{FormId, Graph};
use super::ir::Instructions;
use super::listing::{Instruction, Listing, split_index};
use super::lowering;
use super::machine::{Emitted, Machine};
use super::marks::{MARKS, Mark, leading_number};
use crate::analysis::rewrites::{Notation, Rewrite, Value};
use crate::analysis::wording::Captures;
use std::mem::take;

/// One function's values.
#[derive(Default)]
pub struct Function {
    pub name: Option<String>,
    pub graph: Graph,
    pub ir: Instructions,
    nodes: Nodes,
    generic: Generic,
    machine: Machine,
    reading: Reading,
    /// The block whose DAG is in hand.
    block: Option<u32>,
    /// The nodes that were built, if there is no listing of IR to link them to block by block.
    built: Vec<FormId>,
    /// IR instructions, each with an opcode that GlobalISel made of it.
    translated: Vec<(FormId, String)>,
    allocating: Option<u32>,
}

/// What the lines without a mark are.
#[derive(Default)]
enum Reading {
    #[default]
    Nothing,
    /// The heading of a DAG's listing.
    Heading(Stage),
    Dag {
        stage: Stage,
        line: u64,
        nodes: Vec<FormId>,
    },
    /// With the nodes of the unit in hand: those that are glued to the first are emitted before it.
    Schedule(Vec<FormId>),
    Machine {
        listing: Listing,
        is_last: bool,
    },
}

#[derive(Default)]
enum Stage {
    /// With the block's label.
    First(String),
    #[default]
    Between,
    Last,
}

impl Function {
    /// Takes the next rewrite or visit.
    pub fn rewrite(&mut self, rewrite: &Rewrite) {
        match rewrite.kind.notation() {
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

    /// Whether the lines without a mark matter.
    pub fn is_reading(&self) -> bool {
        !matches!(self.reading, Reading::Nothing)
    }

    /// Takes a line that has a mark.
    pub fn mark(&mut self, mark: Mark, holes: &Captures<'_, '_>, line: &Value) {
        let hole = |name| holes.get(name).unwrap_or_default();
        let register =
            leading_number(&hole("register")).filter(|_| hole("register").starts_with('%'));
        match (mark, &mut self.reading, register) {
            (Mark::FirstDag, ..) => {
                self.read(Reading::Heading(Stage::First(hole("label").into())));
                self.block = leading_number(&hole("block"));
                self.nodes.begin_dag();
            }
            (Mark::LastDag, ..) => self.read(Reading::Heading(Stage::Last)),
            (Mark::Dag, reading, _) => {
                let stage = if let Reading::Heading(stage) = reading {
                    take(stage)
                } else {
                    Stage::Between
                };
                self.read(Reading::Dag { stage, line: line.line, nodes: Vec::new() });
                self.nodes.begin_listing();
            }
            (Mark::Schedule, ..) => {
                self.read(Reading::Schedule(Vec::new()));
                self.machine.emitted.retain(|it| it.is_in_order || it.block != self.block);
            }
            (Mark::Scheduled, Reading::Schedule(_), _) => {
                self.read(Reading::Schedule(Vec::new()));
                if Notation::Dag.parse(&hole("value")).is_some() {
                    self.other(&Value { text: hole("value").into(), ..line.clone() });
                }
            }
            (Mark::Listing | Mark::RegisterMap, ..) => self.read(Reading::Machine {
                listing: Listing::default(),
                is_last: mark == Mark::RegisterMap,
            }),
            (Mark::Block, Reading::Machine { listing, .. }, _) => {
                listing.begin_block(&hole("block"))
            }
            (Mark::Predecessors, Reading::Machine { listing, .. }, _) => {
                listing.set_predecessors(&hole("blocks"))
            }
            (Mark::Merged, _, Some(register)) if hole("from").starts_with('%') => {
                self.machine.relate(leading_number(&hole("from")).unwrap_or(register), register)
            }
            (Mark::Allocating, ..) => self.allocating = register,
            (Mark::Split, _, Some(register)) => {
                self.machine.relate(self.allocating.unwrap_or(register), register)
            }
            (Mark::Spilling, _, Some(register)) => {
                self.machine.spill(&mut self.graph, register, line)
            }
            (Mark::Original, _, Some(register)) => self.machine.set_original(register),
            (Mark::InSlot, _, Some(register)) => self
                .machine
                .slots
                .extend(leading_number(&hole("slot")).map(|slot| (register, slot))),
            (Mark::InRegister, _, Some(register)) => {
                drop(self.machine.registers.insert(register, hole("place").into()))
            }
            (Mark::Ends | Mark::Function, ..) => self.read(Reading::Nothing),
            _ => {}
        }
        if matches!(mark, Mark::Original | Mark::SpillCode)
            && self.graph.wanted_line == Some(line.line)
        {
            self.graph.topic = self.machine.last_spill();
        }
    }

    /// Takes a line without a mark, while it `is_reading`.
    pub fn other(&mut self, line: &Value) {
        match &mut self.reading {
            Reading::Dag { nodes, .. } | Reading::Schedule(nodes)
                if Notation::Dag.parse(line).is_some() =>
            {
                nodes.push(self.nodes.see(&mut self.graph, line))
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
                    _ if *is_last && index.is_none() => {}
                    _ => listing.push(&Value { text: text.to_owned(), ..line.clone() }, index),
                }
            }
            _ => self.read(Reading::Nothing),
        }
    }

    /// Takes the wanted line, in case it is in no rewrite and no listing.
    pub fn guess_topic(&mut self, line: &Value) {
        self.graph.topic = self.graph.topic.or_else(|| self.topic_of(line));
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        match &self.reading {
            Reading::Machine { listing, .. } => {
                self.graph.bytes + 4 * size_of_val(&listing.instructions[..])
            }
            _ => self.graph.bytes,
        }
    }

    /// The form of the node that a line prints, or of the first register that it names.
    fn topic_of(&self, line: &Value) -> Option<FormId> {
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
        let writes = |(_, it): &&(FormId, Instruction)| it.results.contains(&register);
        let mut writers =
            self.machine.tracked.iter().chain(self.generic.instructions()).filter(writes);
        let named =
            writers.clone().filter(|(_, it)| line.split_whitespace().any(|word| word == it.opcode));
        let only = |first: Option<_>, second: Option<_>| first.filter(|_| second.is_none());
        let found = only(named.clone().next(), named.clone().nth(1))
            .or_else(|| only(writers.next(), writers.next()));
        found.map(|(id, _)| *id)
    }

    /// Makes the links that wait for the function's end.
    pub fn finish(&mut self) {
        self.read(Reading::Nothing);
        self.machine.finish(&mut self.graph);
        lowering::link_alike(&mut self.graph, &self.ir.survivors(), &self.built, false);
        lowering::link_translated(&mut self.graph, &self.translated, &mut self.generic.originals);
    }

    /// Ends what was being read.
    fn read(&mut self, next: Reading) {
        let block = self.block;
        match std::mem::replace(&mut self.reading, next) {
            Reading::Nothing | Reading::Heading(_) => {}
            Reading::Dag { stage, line, mut nodes } => {
                self.nodes.end_listing(&mut self.graph, line);
                match (stage, block.and_then(|block| self.ir.blocks.get(block as usize))) {
                    (Stage::First(label), Some(block)) => {
                        lowering::link_block(&mut self.graph, block, &label, &mut nodes)
                    }
                    (Stage::First(_), None) if self.ir.blocks.is_empty() => {
                        self.built.extend(nodes)
                    }
                    (Stage::Last, _) => {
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
