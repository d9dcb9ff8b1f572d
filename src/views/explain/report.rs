//! The answers with every name spelt out. As JSON, this is the output.

use super::{Answer, Basis};
use crate::model::{Caller, Candidate, Model, Origin, Release};
use crate::render::demangle;
use crate::views::source_tree::{Excerpt, SourceTree};
use indexmap::IndexSet;
use serde::Serialize;

/// The condition that led to a call stands above it.
const LINES_BEFORE_CALL: u32 = 5;
const LINES_AFTER_CALL: u32 = 3;

/// All that `explain` prints.
#[derive(Serialize)]
pub struct Report<'m> {
    pub(super) answers: Vec<AnswerRecord<'m>>,
}

#[derive(Serialize)]
pub(super) struct AnswerRecord<'m> {
    pub line: u64,
    pub text: String,
    /// How many lines of the piece the answer holds for.
    pub lines: u64,
    pub ir_function: Option<String>,
    pub certain: bool,
    pub basis: Basis,
    pub candidates: Vec<CandidateRecord<'m>>,
    pub callers: Vec<CallerRecord<'m>>,
}

#[derive(Serialize)]
pub(super) struct CandidateRecord<'m> {
    pub passes: Vec<&'m str>,
    #[serde(flatten)]
    pub place: PlaceRecord<'m>,
    pub llvm: Option<Release>,
    pub message: Option<String>,
    pub helper: Option<String>,
    pub flag: String,
}

#[derive(Serialize)]
pub(super) struct CallerRecord<'m> {
    pub words: &'m str,
    #[serde(flatten)]
    pub place: PlaceRecord<'m>,
}

#[derive(Serialize)]
pub(super) struct PlaceRecord<'m> {
    pub source_file: &'m str,
    pub source_line: Option<u32>,
    pub source_function: Option<&'m str>,
    pub source: Option<Excerpt>,
}

impl<'m> Report<'m> {
    /// With a `tree`, quotes the C++ of each answer's best candidate and first caller. Also
    /// returns why any could not be quoted.
    pub fn new(
        model: &'m Model,
        answers: &[Answer<'m>],
        tree: Option<&SourceTree>,
        demangle: bool,
    ) -> (Self, IndexSet<String>) {
        let mut complaints = IndexSet::new();
        let mut quote = |excerpt: anyhow::Result<Excerpt>| {
            excerpt.map_err(|error| complaints.insert(format!("{error:#}"))).ok()
        };
        let mut records = Vec::new();
        for answer in answers {
            let mut record = AnswerRecord::new(model, answer, demangle);
            if let Some((tree, best)) = tree.zip(answer.candidates.first()) {
                record.candidates[0].place.source = quote(tree.site(model, best.origin));
            }
            if let Some((tree, caller)) = tree.zip(answer.callers.first()) {
                record.callers[0].place.source =
                    quote(tree.around(caller.origin, LINES_BEFORE_CALL, LINES_AFTER_CALL));
            }
            records.push(record);
        }
        (Report { answers: records }, complaints)
    }
}

impl<'m> AnswerRecord<'m> {
    fn new(model: &'m Model, answer: &Answer<'m>, demangle: bool) -> Self {
        let Answer { sample, candidates, basis, callers } = answer;
        let caller = |caller: &Caller<'m>| CallerRecord {
            words: caller.words,
            place: PlaceRecord::new(caller.origin),
        };
        let function = sample.ir_function.as_ref();
        AnswerRecord {
            line: sample.number,
            text: String::from_utf8_lossy(&sample.text).into_owned(),
            lines: sample.lines,
            ir_function: function.map(|name| demangle::displayed(name, demangle).into_owned()),
            certain: sample.certain,
            basis: *basis,
            candidates: candidates.iter().map(|each| CandidateRecord::new(model, each)).collect(),
            callers: callers.iter().map(caller).collect(),
        }
    }
}

impl<'m> CandidateRecord<'m> {
    fn new(model: &'m Model, candidate: &Candidate) -> Self {
        let passes: Vec<_> = candidate.passes.iter().map(|&pass| model.pass_name(pass)).collect();
        CandidateRecord {
            flag: format!("-debug-only={}", passes.join(",")),
            passes,
            place: PlaceRecord::new(model.origin(candidate.origin)),
            llvm: model.release_of(candidate.origin),
            message: candidate.message.map(|message| model.message(message)),
            helper: candidate.helper.clone(),
        }
    }
}

impl<'m> PlaceRecord<'m> {
    fn new(origin: Origin<'m>) -> Self {
        PlaceRecord {
            source_file: origin.file,
            source_line: origin.line,
            source_function: origin.function,
            source: None,
        }
    }
}
