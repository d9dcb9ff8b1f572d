//! The answers with every name spelt out. As JSON, this is the output.

use crate::model::{self, Model, Origin, Release};
use crate::views::source_tree::{Excerpt, SourceTree};
use indexmap::IndexSet;
use serde::Serialize;

/// The condition that led to a call stands above it.
const LINES_BEFORE_CALL: u32 = 5;
const LINES_AFTER_CALL: u32 = 3;

/// All that `explain` prints.
#[derive(Default, Serialize)]
pub struct Report<'m> {
    pub answers: Vec<Answer<'m>>,
    /// Why some C++ could not be quoted.
    #[serde(skip)]
    pub complaints: IndexSet<String>,
}

/// Who printed one line, and the others like it.
#[derive(Serialize)]
pub struct Answer<'m> {
    pub line: u64,
    pub text: String,
    /// How many lines of the piece the answer holds for.
    pub lines: u64,
    pub ir_function: Option<String>,
    pub certain: bool,
    pub basis: Basis,
    /// Best first. None for a line of no pass.
    pub candidates: Vec<Candidate<'m>>,
    pub callers: Vec<Caller<'m>>,
}

/// What the ranking of the candidates rests on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    /// The lines before and after.
    Neighbours,
    /// The text, which matches whole messages.
    Text,
    /// The text, which is only part of a message.
    Fragment,
}

#[derive(Serialize)]
pub struct Candidate<'m> {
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
    pub words: &'m str,
    #[serde(flatten)]
    pub place: Place<'m>,
}

#[derive(Serialize)]
pub struct Place<'m> {
    pub source_file: &'m str,
    pub source_line: Option<u32>,
    pub source_function: Option<&'m str>,
    pub source: Option<Excerpt>,
}

impl<'m> Report<'m> {
    /// Whether any answer names a site or a caller.
    pub fn is_found(&self) -> bool {
        self.answers.iter().any(|it| !it.candidates.is_empty() || !it.callers.is_empty())
    }

    /// Spells `candidates` out, and quotes the C++ of the best.
    pub(super) fn candidates(
        &mut self,
        model: &'m Model,
        candidates: &[model::Candidate],
        mut tree: Option<&SourceTree>,
    ) -> Vec<Candidate<'m>> {
        let spell = |it: &model::Candidate| {
            let passes: Vec<_> = it.passes.iter().map(|&pass| model.pass_name(pass)).collect();
            let excerpt = tree.take().map(|tree| tree.site(model, it.origin));
            Candidate {
                flag: format!("-debug-only={}", passes.join(",")),
                passes,
                place: self.place(model.origin(it.origin), excerpt),
                llvm: model.release_of(it.origin),
                message: it.message.map(|message| model.message(message)),
                helper: it.helper.clone(),
            }
        };
        candidates.iter().map(spell).collect()
    }

    /// The calls that handed words of `text` to the `best` candidate, with the C++ of the first.
    pub(super) fn callers(
        &mut self,
        model: &'m Model,
        text: &[u8],
        best: Option<&model::Candidate>,
        mut tree: Option<&SourceTree>,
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
        let spell = |model::Caller { origin, words }| {
            let quote =
                |tree: &SourceTree| tree.around(origin, LINES_BEFORE_CALL, LINES_AFTER_CALL);
            Caller { words, place: self.place(origin, tree.take().map(quote)) }
        };
        callers.into_iter().map(spell).collect()
    }

    fn place(&mut self, at: Origin<'m>, excerpt: Option<anyhow::Result<Excerpt>>) -> Place<'m> {
        let complain = |error| self.complaints.insert(format!("{error:#}"));
        let source = excerpt.and_then(|excerpt| excerpt.map_err(complain).ok());
        Place { source_file: at.file, source_line: at.line, source_function: at.function, source }
    }
}
