//! Says where a lineage breaks off, and which flag would carry it on, if the log lacks one.

use crate::analysis::lineage::{Direction, Found, Lineage, Printed, Start, Step};
use crate::ir::Notation;
use crate::text::grouped;

/// The options that link IR to the DAG, each with what it prints.
const LINKING_OPTIONS: [(&str, Printed); 2] =
    [("print-isel-input", Printed::IR_LISTING), ("dag-dump-verbose", Printed::IR_ORDER)];
const MLIR_POSITIONS_OPTION: &str = "mlir-print-debuginfo";

pub fn about(found: &Found, direction: Direction) -> Vec<String> {
    let mut notes = Vec::new();
    for lineage in &found.lineages {
        let cut = lineage.cut_at.map(|line| {
            format!("The log is too large to follow values past line {line}; -debug-only makes a smaller one.")
        });
        for note in cut.into_iter().chain(breaks(found, lineage, direction)) {
            if !notes.contains(&note) {
                notes.push(note);
            }
        }
    }
    let mut steps = found.lineages.iter().flat_map(|lineage| &lineage.steps);
    if direction == Direction::Back
        && !found.printed.contains(Printed::POSITIONS)
        && steps.any(|it| it.notation != Notation::Ir)
    {
        notes.push(format!("The log has no source positions{}.", why_no_positions(found)));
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
            let (listing, _) = LINKING_OPTIONS[0];
            let has_back_end = found.printed.intersects(Printed::DAG | Printed::MACHINE_CODE);
            let lacks_listing =
                !found.printed.contains(Printed::IR_LISTING) && !found.options.contains(listing);
            let advice = match has_back_end && lacks_listing {
                true => format!("; the back end prints its IR with -{listing}, which `run --links` adds"),
                false => String::new(),
            };
            format!("no value{selected} is named {name}{advice}")
        }
        Start::Name(name) => {
            format!("no value{selected} is named {name}; a name is like %div, t8, %12 or 0x55d0")
        }
        Start::Line(line) => format!("line {line} prints no value that can be followed"),
        Start::Position(_) if !found.printed.contains(Printed::POSITIONS) => {
            format!("the log has no source positions{}", why_no_positions(found))
        }
        Start::Position(position) => {
            let blind_spot = match found.printed.intersects(Printed::DAG | Printed::MACHINE_CODE) {
                true => "only the back end prints positions, so an earlier pass may have deleted its code",
                false => "an operation is printed only when a pattern driver visits it",
            };
            format!("the log prints no value{selected} at {position}; {blind_spot}")
        }
    })
}

/// The end of a sentence that says that the log has no source positions.
fn why_no_positions(found: &Found) -> String {
    let has = |what| found.printed.intersects(what);
    match () {
        _ if has(Printed::DAG | Printed::MACHINE_CODE) => ": compile with -g".into(),
        _ if has(Printed::MLIR) && found.options.contains(MLIR_POSITIONS_OPTION) => String::new(),
        _ if has(Printed::MLIR) => format!(": give MLIR --{MLIR_POSITIONS_OPTION}"),
        _ if has(Printed::DEBUG_INFO) => ": only the back end prints them".into(),
        _ => ": only the back end prints them, and only with -g".into(),
    }
}

/// A note for each stage at which a branch stops for want of a link.
fn breaks(found: &Found, lineage: &Lineage, direction: Direction) -> impl Iterator<Item = String> {
    let steps = &lineage.steps;
    let mut leads_on = vec![false; steps.len()];
    steps.iter().filter_map(|step| step.parent).for_each(|parent| leads_on[parent] = true);
    let has = |notation| steps.iter().any(|step| step.notation == notation);
    let (has_ir, has_dag, has_machine) =
        (has(Notation::Ir), has(Notation::Dag), has(Notation::Machine));
    let is_built = lineage.printed.contains(Printed::DAG);
    let stops =
        |(step, leads_on): &(&Step, bool)| !leads_on && !step.repeated && step.end.is_none();
    steps.iter().zip(leads_on).filter(stops).filter_map(move |(step, _)| {
        let (from, to, advice) = match (direction, step.notation) {
            (Direction::Forward, Notation::Ir) if has_dag || has_machine => return None,
            (Direction::Forward, Notation::Ir) if is_built => {
                ("IR", "the DAG", missing_links(found, lineage))
            }
            (Direction::Forward, Notation::Ir)
                if lineage.printed.contains(Printed::MACHINE_CODE) =>
            {
                ("IR", "machine code", String::new())
            }
            (Direction::Back, Notation::Dag) if !has_ir => {
                ("DAG", "the IR", missing_links(found, lineage))
            }
            (Direction::Forward, Notation::Dag) if !has_machine => {
                ("DAG", "machine code", missing_passes(found, lineage.printed).into())
            }
            _ => return None,
        };
        Some(format!("Nothing links this {from} to {to}.{advice}"))
    })
}

fn missing_links(found: &Found, lineage: &Lineage) -> String {
    let is_missing = |(option, prints): &&(&str, Printed)| {
        !lineage.printed.contains(*prints) && !found.options.contains(*option)
    };
    let options: String = LINKING_OPTIONS
        .iter()
        .filter(is_missing)
        .map(|(option, _)| format!(" -{option}"))
        .collect();
    match options.is_empty() {
        true => options,
        false => format!(" That needs{options}, which `run --links` adds."),
    }
}

fn missing_passes(found: &Found, printed: Printed) -> &'static str {
    let is_full = found.options.contains("debug") && !found.options.contains("debug-only");
    match () {
        _ if !is_full && !printed.contains(Printed::SCHEDULE | Printed::MACHINE_CODE) => {
            " That needs the passes isel and pre-RA-sched."
        }
        _ if !found.printed.contains(Printed::POSITIONS) => " Compiling with -g may help.",
        _ => "",
    }
}
