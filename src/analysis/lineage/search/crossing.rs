//! Takes a lineage from MLIR into LLVM. Nothing links the two but the place in the source.

use super::super::graph::{Evidence, Graph, Relation};
use super::super::start::Start;
use super::super::step::Step;
use super::super::walk::{Direction, Neighbours, Walk};
use crate::ir::{Notation, Position};
use crate::model::Model;

/// The place of the operation that a lineage starts at, if any of it is left when MLIR has finished.
pub fn place_to_go_on(steps: &[Step]) -> Option<Start> {
    let mut leads_on = vec![false; steps.len()];
    steps.iter().filter_map(|step| step.parent).for_each(|parent| leads_on[parent] = true);
    let is_left = |(step, leads_on): (&Step, bool)| !leads_on && step.end.is_none();
    let first = steps.first().filter(|step| step.notation == Notation::Mlir)?;
    // An inlined operation is at `callee at caller`.
    let innermost = first.position.as_deref()?.split(" at ").next()?;
    Position::parse(innermost)
        .filter(|_| steps.iter().zip(leads_on).any(is_left))
        .map(Start::Position)
}

/// Adds to the first of `steps` what `graph` has at `place`, in at most `room` steps.
pub fn go_on(model: &Model, graph: &Graph, place: &Start, steps: &mut Vec<Step>, room: usize) {
    let (neighbours, most) = (Neighbours::new(graph), steps.len() + room);
    let mut walk = Walk::new(model, graph, &neighbours, Direction::Forward);
    for start in place.candidates(graph, &neighbours, Direction::Forward).into_iter().flatten() {
        let offset = steps.len();
        for mut step in walk.from(start, most - offset) {
            if step.parent.is_none() {
                (step.relation, step.evidence) =
                    (Some(Relation::Lowered), Some(Evidence::Position));
                step.inferred = true;
            }
            step.parent = Some(step.parent.map_or(0, |parent| parent + offset));
            steps.push(step);
        }
    }
}
