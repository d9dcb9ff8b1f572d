//! The answers with every name spelt out. As JSON, this is the output.

use crate::input::source_tree::Excerpt;
use crate::model::{self, Model, Origin, OriginId, Release};
use serde::Serialize;

#[derive(Default, Serialize)]
pub struct Report<'m> {
    pub answers: Vec<Answer<'m>>,
}

#[derive(Serialize)]
pub struct Answer<'m> {
    pub line: u64,
    pub text: String,
    /// How many lines of the piece the answer holds for.
    pub lines: u64,
    pub ir_function: Option<String>,
    pub certain: bool,
    pub basis: Basis,
    /// The sites, best first. A line of no pass has none.
    pub candidates: Vec<Candidate<'m>>,
    pub callers: Vec<Caller<'m>>,
}

/// What the ranking of the candidates rests on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    /// The lines before and after.
    Neighbours,
    Text,
    /// The text, which is only part of a message.
    Fragment,
}

#[derive(Serialize)]
pub struct Candidate<'m> {
    #[serde(skip)]
    pub origin: OriginId,
    pub passes: Vec<&'m str>,
    #[serde(flatten)]
    pub place: Place<'m>,
    pub llvm: Option<Release>,
    pub message: Option<String>,
    pub helper: Option<String>,
    pub flag: String,
}

#[derive(Serialize)]
pub struct Caller<'m> {
    #[serde(skip)]
    pub origin: Origin<'m>,
    pub words: &'m str,
    #[serde(flatten)]
    pub place: Place<'m>,
}

#[derive(Serialize)]
pub struct Place<'m> {
    pub source_file: &'m str,
    pub source_line: Option<u32>,
    pub source_function: Option<&'m str>,
    /// The C++, if the command has a checkout to quote it from.
    pub source: Option<Excerpt>,
}

impl Report<'_> {
    pub fn is_found(&self) -> bool {
        self.answers.iter().any(|it| !it.candidates.is_empty() || !it.callers.is_empty())
    }
}

pub(super) fn candidates<'m>(
    model: &'m Model,
    candidates: &[model::Candidate],
) -> Vec<Candidate<'m>> {
    let spell = |it: &model::Candidate| {
        let passes: Vec<_> = it.passes.iter().map(|&pass| model.pass_name(pass)).collect();
        Candidate {
            origin: it.origin,
            flag: format!("-debug-only={}", passes.join(",")),
            passes,
            place: Place::at(model.origin(it.origin)),
            llvm: model.release_of(it.origin),
            message: it.message.map(|message| model.message(message)),
            helper: it.helper.clone(),
        }
    };
    candidates.iter().map(spell).collect()
}

/// The calls that handed words of `text` to the `best` candidate.
pub(super) fn callers<'m>(
    model: &'m Model,
    text: &[u8],
    best: Option<&model::Candidate>,
) -> Vec<Caller<'m>> {
    let mut callers = model.callers(text);
    // Words that the site holds itself were not handed to it.
    if let Some(message) = best.and_then(|best| best.message).map(|id| model.message(id)) {
        callers.retain(|caller| !message.contains(caller.words));
    }
    // Shorter words that are part of the longest match by accident.
    if let Some(longest) = callers.first().map(|caller| caller.words) {
        callers.retain(|caller| caller.words == longest || !longest.contains(caller.words));
    }
    let spell =
        |model::Caller { origin, words }| Caller { origin, words, place: Place::at(origin) };
    callers.into_iter().map(spell).collect()
}

impl<'m> Place<'m> {
    fn at(at: Origin<'m>) -> Self {
        Place {
            source_file: at.file,
            source_line: at.line,
            source_function: at.function,
            source: None,
        }
    }
}
