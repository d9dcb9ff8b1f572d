//! `follow`: one value's lineage.

mod notes;
pub mod tree;

use super::View;
use crate::analysis::filter::Filter;
use crate::analysis::lineage::{
    self, Direction, End, Evidence, Found, Pass, Relation, Start, Tracer,
};
use crate::analysis::rewrites::Notation;
use crate::decode::{Line, Sink};
use crate::model::Model;
use crate::render::demangle;
use serde::Serialize;
use std::io;

/// Reads a log for one start. The filters choose among the values that it may mean.
pub struct Follow<'m> {
    filter: Filter<'m>,
    tracer: Tracer,
    start: Start,
    direction: Direction,
}

/// The result.
#[derive(Debug, Serialize)]
pub struct Followed {
    pub direction: Direction,
    pub lineages: Vec<Lineage>,
    /// The values that an ambiguous name may mean.
    pub candidates: Vec<Candidate>,
    /// Where a lineage breaks off, and what would carry it on.
    pub notes: Vec<String>,
    /// Why there is no lineage.
    #[serde(skip)]
    pub complaint: Option<String>,
    /// The columns that the tree is to fit.
    #[serde(skip)]
    pub width: usize,
}

/// A tree of steps.
#[derive(Debug, Serialize)]
pub struct Lineage {
    pub ir_function: Option<String>,
    /// Each before those that it leads to.
    pub steps: Vec<Step>,
}

/// One form of the value.
#[derive(Debug, Serialize)]
pub struct Step {
    /// The index of the step that leads to it.
    pub parent: Option<usize>,
    pub notation: Notation,
    pub value: Option<String>,
    pub text: String,
    pub position: Option<String>,
    /// The register that it was given.
    pub register: Option<String>,
    pub line: u64,
    pub pass: Option<String>,
    /// These are of the link between it and its parent.
    pub relation: Option<Relation>,
    pub rule: Option<String>,
    pub shape: Option<String>,
    pub inferred: bool,
    pub evidence: Option<Evidence>,
    /// An earlier step has the same form, and what follows from it.
    pub repeated: bool,
    pub end: Option<Ending>,
}

/// How a value ends.
#[derive(Debug, Serialize)]
pub struct Ending {
    pub how: Fate,
    pub line: u64,
    pub rule: Option<String>,
    pub inferred: bool,
}

/// What the log says of a value's end.
#[derive(Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    Erased,
    /// By a value that it does not name.
    Replaced,
    /// Nothing: the next listing has no value that is known to be this one.
    Lost,
}

/// One of the values with the name that was asked for.
#[derive(Debug, Serialize)]
pub struct Candidate {
    pub ir_function: Option<String>,
    pub line: u64,
    pub pass: Option<String>,
    pub text: String,
}

impl<'m> Follow<'m> {
    /// For one log.
    pub fn new(filter: Filter<'m>, start: Start, direction: Direction) -> Self {
        Follow { filter, tracer: Tracer::new(start.clone(), direction), start, direction }
    }

    /// What was found.
    pub fn finish(self, model: &Model, demangle: bool, width: usize) -> Followed {
        let is_filtered = !self.filter.selects_everything();
        let found = self.tracer.finish();
        let complaint = notes::complaint(&found, &self.start, is_filtered);
        Followed { complaint, ..Followed::new(found, self.direction, model, demangle, width) }
    }
}

impl Sink for Follow<'_> {
    fn line(&mut self, line: &Line<'_>) -> io::Result<()> {
        self.tracer.line(line, self.filter.matches(line));
        Ok(())
    }
}

impl View for Follow<'_> {}

impl Followed {
    /// Gives names to what a tracer found.
    pub fn new(
        found: Found,
        direction: Direction,
        model: &Model,
        demangle: bool,
        width: usize,
    ) -> Followed {
        let notes = notes::about(&found, direction);
        let lineage = |found: lineage::Lineage| Lineage {
            ir_function: found.ir_function.map(|name| demangle::displayed(&name, demangle).into()),
            steps: found.steps.into_iter().map(|step| Step::new(step, model)).collect(),
        };
        let candidates = found.candidates.into_iter().map(lineage).filter_map(|mut lineage| {
            let Step { line, pass, text, .. } = lineage.steps.pop()?;
            Some(Candidate { ir_function: lineage.ir_function, line, pass, text })
        });
        Followed {
            direction,
            candidates: candidates.collect(),
            lineages: found.lineages.into_iter().map(lineage).collect(),
            notes,
            complaint: None,
            width,
        }
    }
}

impl Step {
    fn new(step: lineage::Step, model: &Model) -> Step {
        let some = |text: String| Some(text).filter(|text| !text.is_empty());
        let how = step.how.as_ref();
        let evidence = how.and_then(|how| how.evidence);
        let ending = |end| {
            let (how, line, rule) = match end {
                End::Erased { line, rule } => (Fate::Erased, line, rule),
                End::Replaced { line, rule } => (Fate::Replaced, line, rule),
                End::Missing { line } => (Fate::Lost, line, None),
            };
            Ending {
                how,
                line,
                rule: rule.as_deref().map(Into::into),
                inferred: step.end_evidence.is_some(),
            }
        };
        Step {
            parent: step.parent,
            notation: step.notation,
            value: some(step.name),
            text: step.text,
            position: some(step.position),
            register: step.place,
            line: step.line,
            pass: match step.pass {
                Pass::None => None,
                Pass::Driver(name) => Some(name.to_owned()),
                Pass::Decoded(pass) => Some(model.pass_name(pass).to_owned()),
            },
            relation: how.map(|how| how.relation),
            rule: how.and_then(|how| how.rule.as_deref()).map(Into::into),
            shape: how.and_then(|how| how.shape.as_deref()).map(Into::into),
            inferred: evidence.is_some(),
            evidence,
            repeated: step.is_repeated,
            end: step.end.map(ending),
        }
    }
}
