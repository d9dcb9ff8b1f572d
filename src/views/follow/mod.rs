//! `follow`: one value's lineage.

pub mod notes;

use crate::analysis::lineage::{Direction, Found, Lineage, Step};
use crate::ir::demangle;
use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Followed {
    pub direction: Direction,
    pub lineages: Vec<Lineage>,
    pub candidates: Vec<Candidate>,
    /// Where a lineage breaks off, and what would carry it on.
    pub notes: Vec<String>,
}

/// One of the values with the name that was asked for.
#[derive(Debug, Serialize)]
pub struct Candidate {
    pub ir_function: Option<String>,
    pub line: u64,
    pub pass: Option<String>,
    pub text: String,
}

impl Followed {
    pub fn new(mut found: Found, direction: Direction, demangle: bool) -> Followed {
        let notes = notes::about(&found, direction);
        let all = found.lineages.iter_mut().chain(&mut found.candidates);
        for name in all.flat_map(|lineage| &mut lineage.ir_function) {
            *name = demangle::displayed(name, demangle).into();
        }
        let candidates = found.candidates.into_iter().filter_map(|mut lineage| {
            let Step { line, pass, text, .. } = lineage.steps.pop()?;
            Some(Candidate { ir_function: lineage.ir_function, line, pass, text })
        });
        Followed { direction, candidates: candidates.collect(), lineages: found.lineages, notes }
    }
}
