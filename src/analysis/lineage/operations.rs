//! Follows MLIR's operations, which have addresses for names.
//!
//! An address is reused once its operation is erased, and only the drivers say when they erase or
//! make one. So it is sure to mean the same operation only while the same pass runs.

use super::graph::{Evidence, Graph, How, Relation, VersionId};
use super::step::Fate;
use crate::analysis::rewrites::{Driver, Effect, Rewrite, Value};
use crate::ir::Notation;
use crate::ir::without_numbers;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Operations {
    by_address: FxHashMap<u64, Known>,
    /// Counts the changes of the running pass, and of the driver.
    stretch: u64,
    driver: Option<Driver>,
    has_markers: bool,
}

struct Known {
    id: VersionId,
    stretch: u64,
    line: u64,
    /// Its text when it was last entered, unless it has been made or modified since.
    text: Option<String>,
}

impl Operations {
    /// Says that another pass has begun, which may change operations in silence.
    pub fn note_other_pass(&mut self) {
        self.stretch += 1;
    }

    pub fn rewrite(&mut self, graph: &mut Graph, rewrite: &Rewrite) {
        if rewrite.driver != Driver::Applicator
            && self.driver.replace(rewrite.driver) != Some(rewrite.driver)
        {
            self.stretch += 1;
        }
        self.has_markers = rewrite.running_pass.is_some();
        if Notation::Mlir.parts(&rewrite.before).opcode.is_empty() {
            return;
        }
        let Some(root) = self.see(graph, &rewrite.before) else { return };
        graph.note_subject(rewrite, root);
        if !rewrite.took_effect() {
            return;
        }
        let (how, mut last_made) = (How::of(rewrite, graph), None);
        let stays = |new: &Value| rewrite.after.iter().any(|made| made.address == new.address);
        for effect in &rewrite.effects {
            match effect {
                Effect::Created(new) if stays(new) => {
                    // The drivers also say this of an operation that they only moved.
                    let doubt = self.known(graph, new).map(|_| Evidence::Timing);
                    let id = graph.derive(
                        root,
                        Notation::Mlir,
                        new,
                        how.related(Relation::Made).on(doubt),
                    );
                    last_made = Some(id);
                    self.learn(new, id, None);
                }
                Effect::Created(new) => drop(new.address.map(|it| self.by_address.remove(&it))),
                Effect::Changed { new, .. } if new.address == rewrite.before.address => {
                    if self.known(graph, new) == Some(root) {
                        self.learn(new, graph.derive(root, Notation::Mlir, new, how.clone()), None);
                    }
                }
                Effect::Changed { new, .. } => {
                    let known = new.address.and_then(|it| self.by_address.get_mut(&it));
                    known.into_iter().for_each(|known| known.text = None);
                }
                Effect::Replaced { old, .. } | Effect::Erased(old) => {
                    let Some(id) = self.take(graph, old, rewrite.before.line) else { continue };
                    let (line, rule) = (old.line, how.rule.as_deref());
                    match (effect, last_made) {
                        _ if graph[id].has_successor => {}
                        (Effect::Erased(_), _) => graph[id].end = Some(Fate::Erased.at(line, rule)),
                        (_, None) => graph[id].end = Some(Fate::Replaced.at(line, rule)),
                        (_, Some(made)) => {
                            graph.link(id, made, line, how.clone().on(Evidence::Timing))
                        }
                    }
                }
            }
        }
        if rewrite.effects.is_empty() {
            let new = Value { line: rewrite.last_line, ..rewrite.before.clone() };
            self.learn(&new, graph.derive(root, Notation::Mlir, &new, how), None);
        }
    }

    fn see(&mut self, graph: &mut Graph, value: &Value) -> Option<VersionId> {
        let address = value.address?;
        let has_text = !value.starts_with('\'');
        let text = without_numbers(value);
        let id = match self.known(graph, value).map(|id| (id, &self.by_address[&address])) {
            Some((id, known)) if known.line >= value.line => return Some(id),
            Some((id, known)) => {
                let is_fresh =
                    known.text.is_none() && !graph[id].is_repeat() && graph[id].line == known.line;
                let is_sure = known.stretch == self.stretch && (is_fresh || self.has_markers);
                // A version that was printed as a bare name gets its text now.
                if is_sure && is_fresh && has_text {
                    graph[id].text.clone_from(&value.text);
                    graph[id].position = Notation::Mlir.parts(value).position.replace('"', "");
                }
                match is_sure || known.text.as_ref().is_none_or(|known| *known == text) {
                    true => graph.again(id, value, (!is_sure).then_some(Evidence::Text)),
                    false => graph.add(Notation::Mlir, value),
                }
            }
            None => graph.add(Notation::Mlir, value),
        };
        self.learn(value, id, Some(if has_text { text } else { without_numbers(&graph[id].text) }));
        Some(id)
    }

    /// Forgets an operation that is gone, and gives its last version. The driver has run `since` that line.
    fn take(&mut self, graph: &mut Graph, value: &Value, since: u64) -> Option<VersionId> {
        let id = self.known(graph, value);
        let known = self.by_address.remove(&value.address?)?;
        if known.line >= since {
            return id;
        }
        let is_sure = known.stretch == self.stretch && self.has_markers;
        Some(graph.again(id?, value, (!is_sure).then_some(Evidence::Text)))
    }

    /// The operation with that address and opcode.
    fn known(&self, graph: &Graph, value: &Value) -> Option<VersionId> {
        let id = self.by_address.get(&value.address?)?.id;
        (graph[id].opcode() == Notation::Mlir.parts(value).opcode).then_some(id)
    }

    fn learn(&mut self, value: &Value, id: VersionId, text: Option<String>) {
        let known = Known { id, stretch: self.stretch, line: value.line, text };
        self.by_address.extend(value.address.map(|address| (address, known)));
    }
}
