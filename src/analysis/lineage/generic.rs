//! Follows machine instructions through GlobalISel, where each virtual register has one definition.

use super::graph::{Evidence, Graph, How, Relation, VersionId};
use super::listing::Instruction;
use super::marks::OpcodeClass;
use super::step::{Ending, Fate};
use crate::analysis::rewrites::{Effect, Rewrite, Value};
use crate::ir::Notation;
use rustc_hash::FxHashMap;

/// The instructions that are thought to be alive.
#[derive(Default)]
pub struct Generic {
    known: FxHashMap<Key, (VersionId, Instruction)>,
    /// Registers that a rewrite's result does without, with that result.
    dropped: FxHashMap<u32, Vec<(VersionId, How)>>,
    /// The instructions that no rewrite made.
    pub originals: Vec<VersionId>,
}

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Register(u32),
    /// An instruction that writes none may have twins.
    Likeness(String),
}

impl Generic {
    /// Takes over the instructions of a listing.
    pub fn adopt(&mut self, instructions: Vec<(VersionId, Instruction)>) {
        instructions.into_iter().for_each(|(id, it)| drop(self.known.insert(key(&it), (id, it))));
    }

    /// The living instructions, in no order.
    pub fn instructions(&self) -> impl Iterator<Item = &(VersionId, Instruction)> + Clone {
        self.known.values()
    }

    pub fn take(&mut self) -> Vec<(VersionId, Instruction)> {
        let mut instructions: Vec<_> = self.known.drain().map(|(_, known)| known).collect();
        instructions.sort_by_key(|(id, _)| *id);
        instructions
    }

    pub fn rewrite(&mut self, graph: &mut Graph, rewrite: &Rewrite) {
        let is_erasure = matches!(rewrite.effects[..], [Effect::Erased(_)]);
        if is_erasure && self.is_superseded(&rewrite.before) {
            return;
        }
        let Some(root) = self.see(graph, &rewrite.before) else { return };
        graph.note_subject(rewrite, root);
        let how = How::of(rewrite, graph);
        // A new instruction may be printed before the one whose register it takes is erased.
        let (mut results, mut erased) = (Vec::new(), Vec::new());
        for effect in &rewrite.effects {
            match effect {
                Effect::Created(new) => results.push((new, None)),
                Effect::Changed { old, new } => {
                    results.extend(self.remove(graph, old).map(|it| (new, Some(it.0))))
                }
                Effect::Erased(old) => {
                    erased.extend(self.remove(graph, old).map(|it| (old.line, it)))
                }
                Effect::Replaced { .. } => {}
            }
        }
        let before = Notation::Machine.parts(&rewrite.before);
        let mut successor = None;
        for (new, changed) in results {
            let parts = Notation::Machine.parts(new);
            let is_result =
                rewrite.after.contains(new) && (changed.is_none() || parts.name == before.name);
            let id = match changed {
                Some(old) if !is_result && graph[old].opcode() == parts.opcode => {
                    graph.again(old, new, None)
                }
                Some(old) => graph.derive(old, Notation::Machine, new, how.clone()),
                None => graph.add(Notation::Machine, new),
            };
            let is_successor = parts.name == before.name;
            if is_result
                && (changed.is_none()
                    || !Notation::Machine
                        .is_same(&graph[changed.unwrap_or(root)].text, &rewrite.before))
            {
                graph.link(
                    root,
                    id,
                    new.line,
                    how.related(if is_successor { Relation::Became } else { Relation::Made }),
                );
            }
            if is_result && (is_successor || successor.is_none()) {
                successor = Some(id);
            }
            self.adopt(Vec::from_iter(Instruction::new(new).map(|it| (id, it))));
        }
        for register in
            rewrite.after.iter().filter(|it| !Notation::Machine.parts(it).is_instruction())
        {
            let known =
                register[1..].parse().ok().and_then(|it| self.known.get(&Key::Register(it)));
            let to = known.map_or_else(|| graph.add(Notation::Machine, register), |(id, _)| *id);
            graph.link(root, to, register.line, how.clone());
        }
        if let Some(successor) = successor {
            let kept: Vec<_> = rewrite
                .after
                .iter()
                .filter_map(Instruction::new)
                .flat_map(|it| it.operands)
                .collect();
            let operands = Instruction::new(&rewrite.before).into_iter().flat_map(|it| it.operands);
            let how = how.related(Relation::FoldedInto).on(Evidence::Operands);
            for register in operands.filter(|register| !kept.contains(register)) {
                self.dropped.entry(register).or_default().push((successor, how.clone()));
            }
        }
        for (line, (id, instruction)) in erased {
            self.bury(graph, id, &instruction, Fate::Erased.at(line, how.rule.as_deref()));
        }
    }

    /// An instruction that is erased with no successor was folded into what took its user's place, or was dead.
    fn bury(&mut self, graph: &mut Graph, id: VersionId, instruction: &Instruction, end: Ending) {
        let successors =
            instruction.result().and_then(|it| self.dropped.remove(&it)).unwrap_or_default();
        if graph[id].has_successor {
            return;
        }
        if successors.is_empty() || OpcodeClass::Plumbing.has(&instruction.opcode) {
            return graph[id].end = Some(end);
        }
        for (successor, how) in successors {
            graph.link(id, successor, graph[successor].line, how.clone());
            for &register in &instruction.operands {
                self.dropped.entry(register).or_default().push((successor, how.clone()));
            }
        }
    }

    fn is_superseded(&self, value: &Value) -> bool {
        Instruction::new(value).is_some_and(|it| {
            self.known.get(&key(&it)).is_some_and(|(_, known)| known.opcode != it.opcode)
        })
    }

    fn remove(&mut self, graph: &mut Graph, value: &Value) -> Option<(VersionId, Instruction)> {
        self.see(graph, value)?;
        self.known.remove(&key(&Instruction::new(value)?))
    }

    fn see(&mut self, graph: &mut Graph, value: &Value) -> Option<VersionId> {
        let instruction = Instruction::new(value)?;
        let id = match self.known.get(&key(&instruction)) {
            Some((id, known)) if known.opcode != instruction.opcode => graph.derive(
                *id,
                Notation::Machine,
                value,
                How::plain(Relation::Became, graph.printer.pass),
            ),
            Some((id, known)) if known.value.line == value.line => *id,
            Some((id, _)) => graph.again(
                *id,
                value,
                instruction.results.is_empty().then_some(Evidence::Operands),
            ),
            None => {
                let id = graph.add(Notation::Machine, value);
                self.originals.push(id);
                id
            }
        };
        self.known.insert(key(&instruction), (id, instruction));
        Some(id)
    }
}

fn key(instruction: &Instruction) -> Key {
    let likeness = || {
        // A register's class and type change from pass to pass.
        let operands = Notation::Machine.parts(&instruction.value).operands.split(", ");
        let operands: Vec<_> = operands.filter_map(|it| it.split([':', '(']).next()).collect();
        Key::Likeness(format!("{} {operands:?} {}", instruction.opcode, instruction.position))
    };
    instruction.result().map_or_else(likeness, Key::Register)
}
