//! Looks for the start in one graph after another, and keeps what it finds.

use super::graph::{Graph, Relation};
use super::start::Start;
use super::walk::{Direction, Neighbours, Step, Walk};
use crate::analysis::rewrites::Notation::{Dag, Machine};

/// Of all lineages together.
const MAX_STEPS: usize = 5000;
const MAX_CANDIDATES: usize = 200;

/// What a log has to say of a start.
#[derive(Debug, Default)]
pub struct Found {
    /// None if the start is ambiguous.
    pub lineages: Vec<Lineage>,
    /// The first of the values that an ambiguous name may mean, each with one step.
    pub candidates: Vec<Lineage>,
    pub candidate_count: u64,
    /// Steps were left out, since there were too many.
    pub is_truncated: bool,
    /// Some value of the log has a source position.
    pub has_positions: bool,
}

/// One tree of steps.
#[derive(Debug)]
pub struct Lineage {
    pub ir_function: Option<String>,
    pub steps: Vec<Step>,
    /// What was known had to be dropped at this line, to stay within the memory limit.
    pub cut_at: Option<u64>,
    /// The log has the function's code generation.
    pub has_back_end: bool,
}

/// The state of the search.
pub struct Search {
    start: Start,
    direction: Direction,
    found: Found,
    step_count: usize,
    /// A form is printed on the wanted line itself.
    is_exact: bool,
}

impl Search {
    /// With nothing found.
    pub fn new(start: Start, direction: Direction) -> Search {
        Search { start, direction, found: Found::default(), step_count: 0, is_exact: false }
    }

    /// The line that is the start, if one is.
    pub fn wanted_line(&self) -> Option<u64> {
        if let Start::Line(line) = self.start { Some(line) } else { None }
    }

    /// Whether the rest of the log can add nothing.
    pub fn is_over(&self) -> bool {
        self.is_exact
    }

    /// Searches a graph that is whole, or was cut at a line.
    pub fn look_in(&mut self, graph: &Graph, ir_function: Option<String>, cut_at: Option<u64>) {
        self.found.has_positions |= graph.ids().any(|id| !graph[id].position.is_empty());
        if self.is_over() || !self.start.may_be_in(graph) {
            return;
        }
        if let Some(line) = self.wanted_line() {
            // A form on the line itself outweighs another graph's guess at what the line is about.
            self.is_exact = graph.ids().any(|id| graph[id].line == line);
            self.found = Found { has_positions: self.found.has_positions, ..Found::default() };
        }
        let neighbours = Neighbours::new(graph);
        let has_back_end = graph.ids().any(|id| matches!(graph[id].notation, Dag | Machine));
        let lineage =
            |steps| Lineage { ir_function: ir_function.clone(), steps, cut_at, has_back_end };
        for starts in self.start.candidates(graph, &neighbours, self.direction) {
            let mut walk = Walk::new(graph, &neighbours, self.direction);
            self.found.candidate_count += 1;
            if matches!(self.start, Start::Name(_)) {
                if self.found.candidates.len() < MAX_CANDIDATES {
                    let steps = Walk::new(graph, &neighbours, self.direction).from(starts[0], 1);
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

    /// What was found, in the log's order.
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
