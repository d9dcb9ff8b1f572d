//! Follows the nodes of a SelectionDAG.
//!
//! A node's number is its own until the next DAG begins. A log without the `isel` pass does not say
//! when that is, so there a name is only evidence.

use super::graph::{Evidence, Graph, How, Purpose, Relation, VersionId};
use super::marks::OpcodeClass;
use super::step::Fate;
use crate::analysis::rewrites::{Driver, Effect, Rewrite, Value};
use crate::ir::Notation;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Nodes {
    known: FxHashMap<String, Known>,
    /// The log says where DAGs begin.
    is_delimited: bool,
    listing: u32,
    /// Operands that a rewrite's result does without, with that result.
    dropped: Vec<(String, VersionId, How)>,
}

struct Known {
    id: VersionId,
    /// The node as it was last printed.
    value: Value,
    listing: u32,
}

impl Nodes {
    pub fn begin_dag(&mut self) {
        *self = Nodes { is_delimited: true, ..Nodes::default() };
    }

    /// The nodes that are seen from here to `end_listing` are all that there are.
    pub fn begin_listing(&mut self) {
        self.listing += 1;
    }

    /// A node that has gone without a word was folded into what took its user's place, or was dead.
    pub fn end_listing(&mut self, graph: &mut Graph, line: u64) {
        let is_gone = |known: &Known| {
            // A node with no operands is printed only inside its users.
            known.listing != self.listing
                && !graph[known.id].has_successor
                && operands(&known.value).next().is_some()
        };
        let gone: FxHashMap<_, _> = self.known.extract_if(|_, known| is_gone(known)).collect();
        let mut linked = FxHashSet::default();
        while let Some((name, successor, how)) = self.dropped.pop() {
            let Some(known) = gone.get(&name).filter(|known| linked.insert((known.id, successor)))
            else {
                continue;
            };
            if !OpcodeClass::Plumbing.has(graph[known.id].opcode()) {
                graph.link(known.id, successor, graph[successor].line, how.clone());
                self.dropped.extend(
                    operands(&known.value).map(|name| (name.to_owned(), successor, how.clone())),
                );
            }
        }
        for known in gone.values() {
            if !graph[known.id].has_successor {
                graph[known.id].end = Some(Fate::Lost.at(line, None));
            }
        }
    }

    pub fn see(&mut self, graph: &mut Graph, value: &Value) -> VersionId {
        let parts = Notation::Dag.parts(value);
        let known = self.known.get(parts.name);
        let id = match known.map(|known| (known, Notation::Dag.parts(&known.value))) {
            Some((known, earlier)) if self.is_delimited && earlier.opcode != parts.opcode => graph
                .derive(
                    known.id,
                    Notation::Dag,
                    value,
                    How::plain(Relation::Became, graph.printer.pass),
                ),
            Some((known, _)) if self.is_delimited => graph.again(known.id, value, None),
            Some((known, earlier))
                if (earlier.results, earlier.opcode) == (parts.results, parts.opcode)
                    && !graph[known.id].has_successor =>
            {
                graph.again(known.id, value, Some(Evidence::Text))
            }
            _ => graph.add(Notation::Dag, value),
        };
        self.learn(value, id);
        id
    }

    pub fn find(&self, text: &str) -> Option<VersionId> {
        let parts = Notation::Dag.parts(text);
        let known = self.known.get(parts.name).filter(|_| self.is_delimited)?;
        (Notation::Dag.parts(&known.value).opcode == parts.opcode).then_some(known.id)
    }

    pub fn rewrite(&mut self, graph: &mut Graph, rewrite: &Rewrite) {
        if rewrite.before.is_empty() {
            return;
        }
        let root = self.see(graph, &rewrite.before);
        graph.note_subject(rewrite, root);
        let how = How::of(rewrite, graph);
        let is_kept = |made: &Value| {
            rewrite.after.iter().chain(&rewrite.created).any(|it| it.text == made.text)
        };
        // New nodes belong to the next value that is replaced.
        let mut made: Vec<(VersionId, &Value)> = Vec::new();
        for effect in &rewrite.effects {
            match effect {
                Effect::Created(value) => {
                    let id = graph.add(Notation::Dag, value);
                    graph[id].purpose =
                        if is_kept(value) { Purpose::Plain } else { Purpose::Unused };
                    self.learn(value, id);
                    made.push((id, value));
                }
                Effect::Replaced { old, new: Some(new) } => {
                    let is_root = Notation::Dag.is_same(old, &rewrite.before);
                    let from = if is_root { root } else { self.see(graph, old) };
                    self.replace(graph, (from, old), new, &made, &how);
                    made.clear();
                }
                _ => {}
            }
        }
        let Some(&(last, _)) = made.last() else { return };
        let names_no_result = rewrite.fired
            && rewrite.driver != Driver::DagCombine
            && rewrite.effects.iter().all(|effect| matches!(effect, Effect::Created(_)));
        let how = how.related(Relation::Made).on((!names_no_result).then_some(Evidence::Timing));
        made.iter().for_each(|&(id, value)| graph.link(root, id, value.line, how.clone()));
        if names_no_result {
            self.note_dropped(&rewrite.before, last, made.iter().map(|(_, value)| *value), &how);
        }
    }

    fn replace(
        &mut self,
        graph: &mut Graph,
        (from, old): (VersionId, &Value),
        new: &Value,
        made: &[(VersionId, &Value)],
        how: &How,
    ) {
        let is_result = |value: &Value| Notation::Dag.is_same(value, new);
        for &(id, value) in made.iter().filter(|(_, value)| !is_result(value)) {
            graph.link(from, id, value.line, how.related(Relation::Made));
        }
        let made_result = made.iter().find(|(_, value)| is_result(value));
        let to = match made_result {
            Some(&(id, _)) => id,
            None if is_result(old) => graph.add(Notation::Dag, new),
            None => self.see(graph, new),
        };
        if made_result.is_some() {
            graph[to].purpose = Purpose::Plain;
            if graph.wanted_line == Some(new.line) {
                graph[to].line = new.line;
            }
        }
        self.learn(new, to);
        graph.link(from, to, new.line, how.clone());
        if made_result.is_some() || is_result(old) {
            self.note_dropped(old, to, made.iter().map(|(_, value)| *value).chain([new]), how);
        }
    }

    fn note_dropped<'v>(
        &mut self,
        old: &Value,
        successor: VersionId,
        made: impl Iterator<Item = &'v Value>,
        how: &How,
    ) {
        let kept: FxHashSet<_> = made.flat_map(|value| operands(value)).collect();
        let how = how.related(Relation::FoldedInto).on(Evidence::Operands);
        let dropped = operands(old).filter(|name| self.is_delimited && !kept.contains(name));
        let dropped: Vec<_> =
            dropped.map(|name| (name.to_owned(), successor, how.clone())).collect();
        self.dropped.extend(dropped);
    }

    fn learn(&mut self, value: &Value, id: VersionId) {
        let known = Known { id, value: value.clone(), listing: self.listing };
        self.known.insert(Notation::Dag.parts(value).name.to_owned(), known);
    }
}

fn operands(text: &str) -> impl Iterator<Item = &str> {
    Notation::Dag.names(Notation::Dag.parts(text).operands)
}
