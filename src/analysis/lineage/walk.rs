//! Walks a graph from one version, and makes a tree of steps.

use super::graph::{Graph, How, Link, Purpose, Relation, VersionId};
use super::step::{Ending, Step};
use crate::model::Model;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Forward,
    Back,
}

pub struct Neighbours {
    forward: FxHashMap<VersionId, Vec<usize>>,
    back: FxHashMap<VersionId, Vec<usize>>,
}

impl Direction {
    pub fn opposite(self) -> Direction {
        if self == Direction::Forward { Direction::Back } else { Direction::Forward }
    }
}

impl Neighbours {
    pub fn new(graph: &Graph) -> Neighbours {
        let mut neighbours =
            Neighbours { forward: FxHashMap::default(), back: FxHashMap::default() };
        for (index, link) in graph.links.iter().enumerate() {
            neighbours.forward.entry(link.from).or_default().push(index);
            neighbours.back.entry(link.to).or_default().push(index);
        }
        neighbours
    }

    /// The links from `id` in `direction`, each with the version that it leads to.
    pub fn of<'g>(
        &'g self,
        graph: &'g Graph,
        id: VersionId,
        direction: Direction,
    ) -> impl DoubleEndedIterator<Item = (&'g Link, VersionId)> + 'g {
        let by_version = if direction == Direction::Forward { &self.forward } else { &self.back };
        by_version.get(&id).into_iter().flatten().map(move |&index| {
            let link = &graph.links[index];
            (link, if direction == Direction::Forward { link.to } else { link.from })
        })
    }
}

/// Walks from several versions of one graph, and passes each version once.
pub struct Walk<'g> {
    model: &'g Model,
    graph: &'g Graph,
    neighbours: &'g Neighbours,
    direction: Direction,
    passed: FxHashSet<VersionId>,
}

struct Open {
    id: VersionId,
    parent: Option<usize>,
    line: u64,
    how: Option<How>,
}

impl<'g> Walk<'g> {
    pub fn new(
        model: &'g Model,
        graph: &'g Graph,
        neighbours: &'g Neighbours,
        direction: Direction,
    ) -> Self {
        Walk { model, graph, neighbours, direction, passed: FxHashSet::default() }
    }

    /// At most `most` steps, each before those that it leads to. None if `start` was passed before.
    pub fn from(&mut self, start: VersionId, most: usize) -> Vec<Step> {
        let mut steps: Vec<Step> = Vec::new();
        let first = Open { id: start, parent: None, line: self.graph[start].line, how: None };
        let mut open = Vec::from_iter((!self.passed.contains(&start)).then_some(first));
        while let Some(Open { id, parent, line, how }) = open.pop().filter(|_| steps.len() < most) {
            let (version, is_repeated) = (&self.graph[id], !self.passed.insert(id));
            let is_forward = self.direction == Direction::Forward;
            let some = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
            let (how, owned) = (how.as_ref(), |text: &str| text.to_owned());
            let pass = how.filter(|_| is_forward).map_or(version.pass, |how| how.pass);
            let mut step = Step {
                parent,
                notation: version.notation,
                value: some(&version.name),
                text: version.text.clone(),
                position: some(&version.position),
                register: version.place.clone(),
                line: if is_forward { line } else { version.line },
                pass: pass.map(|pass| self.model.pass_name(pass).to_owned()),
                relation: how.map(|how| how.relation),
                rule: how.and_then(|how| how.rule.as_deref()).map(owned),
                shape: how.and_then(|how| how.shape.as_deref()).map(owned),
                inferred: how.is_some_and(|how| how.evidence.is_some()),
                evidence: how.and_then(|how| how.evidence),
                repeated: is_repeated,
                end: None,
            };
            if !is_repeated {
                let next = self.next(id, steps.len(), &mut step);
                open.extend(next.into_iter().rev());
            }
            steps.push(step);
        }
        steps
    }

    /// What `id` leads to, through any versions that only repeat one. Sets the end of its `step`.
    fn next(&mut self, id: VersionId, index: usize, step: &mut Step) -> Vec<Open> {
        let is_forward = self.direction == Direction::Forward;
        let (mut next, mut through) = (Vec::new(), vec![(id, None::<How>)]);
        // Going forwards, a decision to spill stands for its stores.
        let direction =
            if self.graph[id].purpose == Purpose::Spill { Direction::Back } else { self.direction };
        while let Some((id, so_far)) = through.pop() {
            let evidence = so_far.as_ref().and_then(|how| how.evidence);
            if let Some(end) = self.graph[id].end.clone().filter(|_| is_forward) {
                step.end = Some(Ending { inferred: end.inferred || evidence.is_some(), ..end });
            }
            for (link, to) in self.neighbours.of(self.graph, id, direction) {
                let version = &self.graph[to];
                let is_copy =
                    link.how.relation == Relation::Copied && direction == Direction::Forward;
                if version.purpose == Purpose::Unused || (is_copy && !self.leads_to_spill(to)) {
                    continue;
                }
                let stated = so_far.as_ref().filter(|_| link.how.relation == Relation::Same);
                let how = stated.unwrap_or(&link.how).clone().on(evidence.or(link.how.evidence));
                // Something that takes the place of another is a step, even if it is a repeat itself.
                match version.is_repeat() && (link.how.relation == Relation::Same || !is_forward) {
                    true if self.passed.insert(to) || !is_forward => through.push((to, Some(how))),
                    true => {}
                    false => next.push(Open {
                        id: to,
                        parent: Some(index),
                        line: link.line,
                        how: Some(how),
                    }),
                }
            }
        }
        let mut seen = FxHashSet::default();
        next.retain(|open| seen.insert(open.id));
        next.sort_by_key(|open| open.line);
        next
    }

    fn leads_to_spill(&self, copy: VersionId) -> bool {
        let mut links = self.neighbours.of(self.graph, copy, Direction::Forward);
        links.any(|(link, _)| link.how.relation == Relation::Spilled)
    }
}
