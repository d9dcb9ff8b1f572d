//! Walks a graph from one form, and makes a tree of steps.

use super::graph::{End, Evidence, FormId, Graph, How, Link, Pass, Relation, Role};
use crate::analysis::rewrites::Notation;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

/// Which way a lineage goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Forward,
    Back,
}

/// One form on the way.
#[derive(Debug, Clone)]
pub struct Step {
    /// The index of the step that leads to it.
    pub parent: Option<usize>,
    pub notation: Notation,
    pub name: String,
    pub text: String,
    pub position: String,
    pub place: Option<String>,
    pub line: u64,
    pub pass: Pass,
    /// The link to the parent.
    pub how: Option<How>,
    pub end: Option<End>,
    /// The evidence for `end`, if it was seen of a form that only may be this one.
    pub end_evidence: Option<Evidence>,
    /// An earlier step has this form, and what follows from it.
    pub is_repeated: bool,
}

/// The links of each form.
pub struct Neighbours {
    forward: FxHashMap<FormId, Vec<usize>>,
    back: FxHashMap<FormId, Vec<usize>>,
}

impl Direction {
    /// The other one.
    pub fn opposite(self) -> Direction {
        if self == Direction::Forward { Direction::Back } else { Direction::Forward }
    }
}

impl Neighbours {
    /// Indexes the links of `graph`.
    pub fn new(graph: &Graph) -> Neighbours {
        let mut neighbours =
            Neighbours { forward: FxHashMap::default(), back: FxHashMap::default() };
        for (index, link) in graph.links.iter().enumerate() {
            neighbours.forward.entry(link.from).or_default().push(index);
            neighbours.back.entry(link.to).or_default().push(index);
        }
        neighbours
    }

    /// The links from `id` in `direction`, each with the form that it leads to.
    pub fn of<'g>(
        &'g self,
        graph: &'g Graph,
        id: FormId,
        direction: Direction,
    ) -> impl DoubleEndedIterator<Item = (&'g Link, FormId)> + 'g {
        let by_form = if direction == Direction::Forward { &self.forward } else { &self.back };
        by_form.get(&id).into_iter().flatten().map(move |&index| {
            let link = &graph.links[index];
            (link, if direction == Direction::Forward { link.to } else { link.from })
        })
    }
}

/// Walks from several forms of one graph, and passes each form once.
pub struct Walk<'g> {
    graph: &'g Graph,
    neighbours: &'g Neighbours,
    direction: Direction,
    passed: FxHashSet<FormId>,
}

/// A form that is yet to be passed.
struct Open {
    id: FormId,
    parent: Option<usize>,
    line: u64,
    how: Option<How>,
}

impl<'g> Walk<'g> {
    /// With no form passed.
    pub fn new(graph: &'g Graph, neighbours: &'g Neighbours, direction: Direction) -> Self {
        Walk { graph, neighbours, direction, passed: FxHashSet::default() }
    }

    /// At most `most` steps, each before those that it leads to. None if `start` was passed before.
    pub fn from(&mut self, start: FormId, most: usize) -> Vec<Step> {
        let mut steps: Vec<Step> = Vec::new();
        let first = Open { id: start, parent: None, line: self.graph[start].line, how: None };
        let mut open = Vec::from_iter((!self.passed.contains(&start)).then_some(first));
        while let Some(Open { id, parent, line, how }) = open.pop().filter(|_| steps.len() < most) {
            let (form, is_repeated) = (&self.graph[id], !self.passed.insert(id));
            let is_forward = self.direction == Direction::Forward;
            let mut step = Step {
                parent,
                notation: form.notation,
                name: form.name.clone(),
                text: form.text.clone(),
                position: form.position.clone(),
                place: form.place.clone(),
                line: if is_forward { line } else { form.line },
                pass: how.as_ref().filter(|_| is_forward).map_or(form.pass, |how| how.pass),
                how,
                end: None,
                end_evidence: None,
                is_repeated,
            };
            if !is_repeated {
                let next = self.next(id, steps.len(), &mut step);
                open.extend(next.into_iter().rev());
            }
            steps.push(step);
        }
        steps
    }

    /// What `id` leads to, through any forms that only repeat one. Sets the end of its `step`.
    fn next(&mut self, id: FormId, index: usize, step: &mut Step) -> Vec<Open> {
        let is_forward = self.direction == Direction::Forward;
        let (mut next, mut through) = (Vec::new(), vec![(id, None::<How>)]);
        // Going forwards, a decision to spill stands for its stores.
        let direction =
            if self.graph[id].role == Role::Spill { Direction::Back } else { self.direction };
        while let Some((id, so_far)) = through.pop() {
            let evidence = so_far.as_ref().and_then(|how| how.evidence);
            if is_forward && self.graph[id].end.is_some() {
                (step.end, step.end_evidence) = (self.graph[id].end.clone(), evidence);
            }
            for (link, to) in self.neighbours.of(self.graph, id, direction) {
                let form = &self.graph[to];
                let is_copy =
                    link.how.relation == Relation::Copied && direction == Direction::Forward;
                if form.role == Role::Unused || (is_copy && !self.leads_to_spill(to)) {
                    continue;
                }
                let stated = so_far.as_ref().filter(|_| link.how.relation == Relation::Same);
                let how = stated.unwrap_or(&link.how).clone().on(evidence.or(link.how.evidence));
                // Something that takes the place of another is a step, even if it is a repeat itself.
                match form.is_repeat() && (link.how.relation == Relation::Same || !is_forward) {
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

    fn leads_to_spill(&self, copy: FormId) -> bool {
        let mut links = self.neighbours.of(self.graph, copy, Direction::Forward);
        links.any(|(link, _)| link.how.relation == Relation::Spilled)
    }
}
