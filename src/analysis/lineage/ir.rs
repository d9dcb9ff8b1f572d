//! Follows IR instructions through InstCombine and listings.
//!
//! A name holds while one round of InstCombine runs. Other passes work in silence, and an unnamed
//! value's number changes with every instruction that comes or goes before it.

use super::graph::{Evidence, Graph, How, VersionId};
use super::step::Fate;
use crate::analysis::rewrites::{Effect, Rewrite, Value};
use crate::ir::Notation;
use crate::ir::{is_numbered, without_metadata, without_numbers};
use rustc_hash::FxHashMap;

/// The instructions of one function that are thought to be alive.
#[derive(Default)]
pub struct Instructions {
    /// The instructions by their names or, for want of one, by their text.
    known: FxHashMap<String, Known>,
    /// Results with no name, by their text less its numbers, until they are next printed.
    fresh: FxHashMap<String, VersionId>,
    round: u64,
    /// Another pass has run since the round, so a name is no longer proof of identity.
    is_round_over: bool,
    /// Counts the rounds, the listings and the rewrites that fired.
    changes: u64,
    /// The last listing, unless InstCombine has run since.
    pub blocks: Vec<Block>,
    /// The instructions of the latest dumps, by the log lines that printed them.
    pub dumped: FxHashMap<u64, VersionId>,
    /// The version that repeats each one, for those that were printed again since the last dump.
    repeats: FxHashMap<VersionId, VersionId>,
    has_rewritten: bool,
}

#[derive(Default)]
pub struct Block {
    pub label: String,
    pub instructions: Vec<(VersionId, String)>,
}

struct Known {
    id: VersionId,
    text: String,
    round: u64,
    changes: u64,
}

impl Instructions {
    /// Says that other passes may have run.
    pub fn begin_round(&mut self) {
        self.round += 1;
        self.is_round_over = false;
        self.changes += 1;
        self.fresh.clear();
        self.blocks.clear();
    }

    pub fn end_round(&mut self) {
        self.is_round_over = true;
    }

    /// Begins a listing, and says whether a driver has printed instructions since the last dump.
    pub fn begin_dump(&mut self) -> bool {
        self.begin_round();
        self.repeats.clear();
        std::mem::take(&mut self.has_rewritten)
    }

    pub fn latest_print(&self, id: VersionId) -> VersionId {
        std::iter::successors(Some(id), |id| self.repeats.get(id).copied()).last().unwrap_or(id)
    }

    pub fn list(&mut self, graph: &mut Graph, value: &Value) {
        graph.has_ir_listing = true;
        self.list_as(value, |instructions| instructions.see(graph, value));
    }

    /// Takes a line of a listing. If it is an instruction, `identify` gives its version.
    pub fn list_as(
        &mut self,
        value: &Value,
        identify: impl FnOnce(&mut Self) -> VersionId,
    ) -> Option<VersionId> {
        let label = value.split(';').next().and_then(|text| text.trim_end().strip_suffix(':'));
        if let Some(label) = label {
            self.blocks
                .push(Block { label: label.trim_matches('"').to_owned(), ..Block::default() });
            return None;
        }
        if !Notation::Ir.parts(value).is_instruction() {
            return None;
        }
        // Within one listing, the same text is another instruction.
        if self.known.get(key(value)).is_some_and(|known| known.round == self.round) {
            self.known.remove(key(value));
        }
        let id = identify(self);
        self.learn(value, id, self.changes);
        if self.blocks.is_empty() {
            self.blocks.push(Block::default());
        }
        self.blocks.last_mut()?.instructions.push((id, value.text.clone()));
        Some(id)
    }

    pub fn rewrite(&mut self, graph: &mut Graph, rewrite: &Rewrite) {
        self.has_rewritten = true;
        let root = self.see(graph, &rewrite.before);
        graph.note_subject(rewrite, root);
        let how = How::of(rewrite, graph);
        for effect in &rewrite.effects {
            let (old, new) = match effect {
                Effect::Replaced { old, new } => (old, new.as_ref()),
                Effect::Changed { old, new } => (old, Some(new)),
                Effect::Erased(old) | Effect::Created(old) => (old, None),
            };
            let is_root = Notation::Ir.is_same(old, &rewrite.before);
            let from = match is_root {
                true => root,
                false => self.see(graph, old),
            };
            // The name may be the result's by now.
            if self.known.get(key(old)).is_some_and(|known| known.id == from) {
                self.known.remove(key(old));
            }
            match new {
                Some(new) => {
                    let to = self.result(graph, old, new, matches!(effect, Effect::Changed { .. }));
                    graph.link(from, to, new.line, how.clone());
                }
                None if graph[from].has_successor => {}
                None => graph[from].end = Some(Fate::Erased.at(old.line, how.rule.as_deref())),
            }
        }
        self.changes += u64::from(rewrite.fired);
    }

    /// The instructions that the last round saw and left, in no order.
    pub fn survivors(&self) -> Vec<(VersionId, String)> {
        let known = self.known.values().filter(|known| known.round == self.round);
        known.map(|known| (known.id, known.text.clone())).collect()
    }

    fn result(
        &mut self,
        graph: &mut Graph,
        old: &Value,
        new: &Value,
        is_in_place: bool,
    ) -> VersionId {
        let (name, parts) = (Notation::Ir.parts(old).name, Notation::Ir.parts(new));
        if !parts.is_instruction() {
            let id = graph.add(Notation::Ir, new);
            graph[id].name.clear();
            return id;
        }
        let takes_name = parts.name.is_empty() && !parts.results.is_empty() && !name.is_empty();
        let new = &match takes_name {
            true => Value { text: new.replacen(parts.results, name, 1), ..new.clone() },
            false => new.clone(),
        };
        if !takes_name && !is_in_place && self.known.contains_key(key(new)) {
            return self.see(graph, new);
        }
        let id = graph.add(Notation::Ir, new);
        if key(new) == new.text {
            self.fresh.insert(without_numbers(without_metadata(new)), id);
        }
        self.learn(new, id, self.changes + 1);
        id
    }

    pub fn see(&mut self, graph: &mut Graph, value: &Value) -> VersionId {
        let parts = Notation::Ir.parts(value);
        let is_named = key(value) != value.text;
        let fresh = match is_named || self.fresh.is_empty() {
            true => None,
            false => self.fresh.remove(&without_numbers(without_metadata(value))),
        };
        let known = self.known.get(key(value)).and_then(|known| {
            let earlier = Notation::Ir.parts(&known.text);
            let is_sure = match is_named {
                _ if self.is_round_over => false,
                true => known.round == self.round,
                false => known.changes == self.changes && !parts.name.is_empty(),
            };
            let names = |text| Notation::Ir.names(text).filter(|name| !is_numbered(name));
            let is_alike = names(earlier.operands)
                .any(|name| names(parts.operands).any(|it| it == name))
                || without_numbers(without_metadata(&known.text))
                    == without_numbers(without_metadata(value));
            (earlier.opcode == parts.opcode && (is_sure || is_alike))
                .then_some((known.id, (!is_sure).then_some(Evidence::Text)))
        });
        let id = match known.or(fresh.map(|id| (id, Some(Evidence::Text)))) {
            Some((id, evidence)) => {
                let again = graph.again(id, value, evidence);
                if again != id && !self.dumped.is_empty() {
                    self.repeats.insert(id, again);
                }
                again
            }
            None => graph.add(Notation::Ir, value),
        };
        self.learn(value, id, self.changes);
        id
    }

    fn learn(&mut self, value: &Value, id: VersionId, changes: u64) {
        let known = Known { id, text: value.text.clone(), round: self.round, changes };
        self.known.insert(key(value).to_owned(), known);
    }
}

fn key(text: &str) -> &str {
    Some(Notation::Ir.parts(text).name)
        .filter(|name| !name.is_empty() && !is_numbered(name))
        .unwrap_or(text)
}
