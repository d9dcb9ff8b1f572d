//! Looks for the start in one graph after another, and keeps what it finds.

mod crossing;

use super::graph::{Graph, Relation};
use super::printed::Printed;
use super::start::Start;
use super::step::Step;
use super::walk::{Direction, Neighbours, Walk};
use crate::model::Model;
use rustc_hash::FxHashSet;
use serde::Serialize;

/// The limit is for all lineages together.
const MAX_STEPS: usize = 5000;
const MAX_CANDIDATES: usize = 200;
const MAX_OPTIONS: usize = 1000;

#[derive(Debug, Default)]
pub struct Found {
    /// There are no lineages if the start is ambiguous.
    pub lineages: Vec<Lineage>,
    /// The first of the values that an ambiguous name may mean, each with one step.
    pub candidates: Vec<Lineage>,
    pub candidate_count: u64,
    pub is_truncated: bool,
    /// What the log prints of any function.
    pub printed: Printed,
    /// The options on the log's command lines, without dashes or values.
    pub options: FxHashSet<String>,
}

#[derive(Debug, Serialize)]
pub struct Lineage {
    pub ir_function: Option<String>,
    /// Each step stands before those that it leads to.
    pub steps: Vec<Step>,
    /// What was known had to be dropped at this line, to stay within the memory limit.
    #[serde(skip)]
    pub cut_at: Option<u64>,
    /// What the log prints of this function.
    #[serde(skip)]
    pub printed: Printed,
}

pub struct Search<'m> {
    pub model: &'m Model,
    start: Start,
    direction: Direction,
    found: Found,
    step_count: usize,
    /// A version is printed on the wanted line itself.
    is_exact: bool,
    /// The lineages that MLIR has left, by their index, each with its place in the source.
    crossings: Vec<(usize, Start)>,
}

impl<'m> Search<'m> {
    pub fn new(model: &'m Model, start: Start, direction: Direction) -> Self {
        let (found, crossings) = Default::default();
        Search { model, start, direction, found, step_count: 0, is_exact: false, crossings }
    }

    pub fn wanted_line(&self) -> Option<u64> {
        if let Start::Line(line) = self.start { Some(line) } else { None }
    }

    pub fn note_command(&mut self, command: &str) {
        let options = command.split_whitespace().filter(|word| word.starts_with('-'));
        let names = options.filter_map(|option| option.trim_start_matches('-').split('=').next());
        let room = MAX_OPTIONS.saturating_sub(self.found.options.len());
        self.found.options.extend(names.take(room).map(str::to_owned));
    }

    pub fn is_over(&self) -> bool {
        self.is_exact && self.crossings.is_empty()
    }

    /// Searches what MLIR did before it handed its code to LLVM.
    pub fn look_before_llvm(&mut self, graph: &Graph) {
        let known = if self.wanted_line().is_some() { 0 } else { self.found.lineages.len() };
        let was_exact = self.is_exact;
        self.look_in(graph, None, None);
        // A start at a position finds LLVM's values by itself.
        if !was_exact
            && self.direction == Direction::Forward
            && !matches!(self.start, Start::Position(_))
        {
            let lineages = self.found.lineages.iter().enumerate().skip(known);
            let places =
                lineages.filter_map(|(at, it)| Some((at, crossing::place_to_go_on(&it.steps)?)));
            self.crossings = places.collect();
        } else {
            self.crossings.clear();
        }
    }

    /// Goes on with the lineages that MLIR has left, in the first function that has their place.
    fn cross_into(&mut self, graph: &Graph, printed: Printed) {
        for (at, place) in self.crossings.extract_if(.., |(_, place)| place.is_in(graph)) {
            let Some(lineage) = self.found.lineages.get_mut(at) else { continue };
            let before = lineage.steps.len();
            crossing::go_on(
                self.model,
                graph,
                &place,
                &mut lineage.steps,
                MAX_STEPS - self.step_count,
            );
            lineage.printed |= printed;
            self.step_count += lineage.steps.len() - before;
            self.found.is_truncated |= self.step_count == MAX_STEPS;
        }
    }

    /// Searches a graph that is whole, or was cut at a line.
    pub fn look_in(&mut self, graph: &Graph, ir_function: Option<String>, cut_at: Option<u64>) {
        let printed = Printed::in_graph(graph);
        self.found.printed |= printed;
        if !printed.contains(Printed::MLIR) {
            self.cross_into(graph, printed);
        }
        if self.is_exact || !self.start.may_be_in(graph) {
            return;
        }
        if let Some(line) = self.wanted_line() {
            // A version on the line itself outweighs another graph's guess at what the line is about.
            self.is_exact = graph.ids().any(|id| graph[id].line == line);
            let Found { printed, options, .. } = std::mem::take(&mut self.found);
            self.found = Found { printed, options, ..Found::default() };
        }
        let neighbours = Neighbours::new(graph);
        let lineage = |steps| Lineage { ir_function: ir_function.clone(), steps, cut_at, printed };
        let new_walk = || Walk::new(self.model, graph, &neighbours, self.direction);
        for starts in self.start.candidates(graph, &neighbours, self.direction) {
            let mut walk = new_walk();
            self.found.candidate_count += 1;
            if matches!(self.start, Start::Name(_)) {
                if self.found.candidates.len() < MAX_CANDIDATES {
                    let steps = new_walk().from(starts[0], 1);
                    self.found.candidates.push(lineage(steps));
                }
                if self.found.candidate_count > 1 {
                    continue;
                }
            }
            for mut start in starts {
                // IR has no positions, but is where the code at a position begins.
                if matches!(self.start, Start::Position(_)) && self.direction == Direction::Forward
                {
                    let mut links = neighbours.of(graph, start, Direction::Back);
                    let is_lowered = |relation| relation == Relation::Lowered;
                    let ir = links.find(|(link, id)| {
                        is_lowered(link.how.relation) && graph[*id].position.is_empty()
                    });
                    start = ir.map_or(start, |(_, id)| id);
                }
                let steps = walk.from(start, MAX_STEPS - self.step_count);
                self.step_count += steps.len();
                self.found.is_truncated |= self.step_count == MAX_STEPS;
                self.found.lineages.extend((!steps.is_empty()).then(|| lineage(steps)));
            }
        }
    }

    pub fn finish(mut self) -> Found {
        let found = &mut self.found;
        match found.candidates.len() {
            0 | 1 => found.candidates.clear(),
            _ => found.lineages.clear(),
        }
        for lineages in [&mut found.lineages, &mut found.candidates] {
            lineages.sort_by_key(|lineage| lineage.steps[0].line);
        }
        self.found
    }
}
