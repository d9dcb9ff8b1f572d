//! Says where a lineage breaks off, and which flag would carry it on.

use crate::analysis::lineage::{Direction, Found, Lineage, Start, Step};
use crate::ir::Notation;
use crate::text::grouped;

const ADD_LINKS: &str = "-print-isel-input -dag-dump-verbose, which `run --links` adds";
const ADD_POSITIONS: &str = "compile with -g, or give MLIR --mlir-print-debuginfo";

pub fn about(found: &Found, direction: Direction) -> Vec<String> {
    let mut notes = Vec::new();
    for lineage in &found.lineages {
        let cut = lineage.cut_at.map(|line| {
            format!("The log is too large to follow values past line {line}; -debug-only makes a smaller one.")
        });
        for note in cut.into_iter().chain(breaks(lineage, direction)) {
            if !notes.contains(&note) {
                notes.push(note);
            }
        }
    }
    let mut steps = found.lineages.iter().flat_map(|lineage| &lineage.steps);
    if direction == Direction::Back
        && !found.has_positions
        && steps.any(|it| it.notation != Notation::Ir)
    {
        notes.push(format!("The log has no source positions: {ADD_POSITIONS}."));
    }
    if found.is_truncated {
        notes
            .push("There are more steps; --function or a column in --at narrows the start.".into());
    }
    notes
}

pub fn complaint(found: &Found, start: &Start, is_filtered: bool) -> Option<String> {
    let selected = if is_filtered { " that the filters select" } else { "" };
    found.lineages.is_empty().then(|| match start {
        Start::Name(name) if !found.candidates.is_empty() => {
            let count = grouped(found.candidate_count);
            format!(
                "{count} values are named {name}: choose one with --line, or narrow with --function"
            )
        }
        Start::Name(name) if name.starts_with('%') && name[1..].parse::<u32>().is_err() => {
            format!("no value{selected} is named {name}; llc prints its IR with {ADD_LINKS}")
        }
        Start::Name(name) => {
            format!("no value{selected} is named {name}; a name is like %div, t8, %12 or 0x55d0")
        }
        Start::Line(line) => format!("line {line} prints no value that can be followed"),
        Start::Position(_) if !found.has_positions => {
            format!("the log has no source positions: {ADD_POSITIONS}")
        }
        Start::Position(position) => format!("no value{selected} comes from {position}"),
    })
}

/// A note for each stage at which a branch stops for want of a link.
fn breaks(lineage: &Lineage, direction: Direction) -> impl Iterator<Item = String> {
    let steps = &lineage.steps;
    let mut leads_on = vec![false; steps.len()];
    steps.iter().filter_map(|step| step.parent).for_each(|parent| leads_on[parent] = true);
    let has = |notation| steps.iter().any(|step| step.notation == notation);
    let (has_ir, has_dag, has_machine) =
        (has(Notation::Ir), has(Notation::Dag), has(Notation::Machine));
    let stops =
        |(step, leads_on): &(&Step, bool)| !leads_on && !step.repeated && step.end.is_none();
    steps.iter().zip(leads_on).filter(stops).filter_map(move |(step, _)| match (direction, step.notation) {
        (Direction::Forward, Notation::Ir) if lineage.has_back_end && !has_dag && !has_machine => {
            Some(format!("Nothing links this IR to the DAG. That needs {ADD_LINKS}."))
        }
        (Direction::Back, Notation::Dag) if !has_ir => {
            Some(format!("Nothing links this DAG to the IR. That needs {ADD_LINKS}."))
        }
        (Direction::Forward, Notation::Dag) if !has_machine => {
            Some("Nothing links this DAG to machine code. That needs the passes isel and pre-RA-sched; -g helps.".into())
        }
        _ => None,
    })
}
