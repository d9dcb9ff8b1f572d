//! Says who printed a line, or each line of a piece of a log.

pub mod one_line;
pub mod report;

use crate::analysis::AnalysedLine;
use crate::analysis::filter::Filter;
use crate::analysis::selection::{FilterResults, Selection};
use crate::analysis::{Event, View};
use crate::decode::{Line, PrintedBy};
use crate::ir::demangle;
use crate::model::{Candidate, Model, OriginId, PassId};
use aho_corasick::{AhoCorasick, PatternID};
use bstr::ByteSlice;
use indexmap::IndexMap;
use report::{Answer, Basis, Report};
use std::{io, sync::Arc};

/// The first line that a site printed, which stands for the rest.
struct Sample {
    number: u64,
    text: Vec<u8>,
    lines: u64,
    certain: bool,
    ir_function: Option<Arc<str>>,
    choice: Option<Candidate>,
}

/// The view that keeps one line of each site, so that a whole log takes little memory.
pub struct Explainer<'m> {
    model: &'m Model,
    filter: Filter<'m>,
    /// Finds the words that callers hand to sites. The longest have the lowest numbers.
    handed_words: AhoCorasick,
    visible_lines: u64,
    /// The candidates for the first line, which are the answer if it stays alone.
    alone: Option<(Sample, Vec<Candidate>, Basis)>,
    samples: IndexMap<SampleKey, Sample>,
}

/// The site, and the words that it was handed, so that each caller has a sample.
type SampleKey = (Option<(PassId, OriginId)>, Option<PatternID>);

impl<'m> Explainer<'m> {
    /// `filter` selects among the candidates for a lone line.
    pub fn new(model: &'m Model, filter: Filter<'m>) -> Self {
        let handed_words = AhoCorasick::new(model.handed_words()).expect("the words are few");
        Explainer {
            model,
            filter,
            handed_words,
            visible_lines: 0,
            alone: None,
            samples: IndexMap::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.visible_lines == 0
    }

    /// An answer for each site, in the order in which they first spoke.
    pub fn report(&mut self, demangle: bool) -> Report<'m> {
        let (model, mut report) = (self.model, Report::default());
        let found = match self.alone.take().filter(|_| self.visible_lines == 1) {
            Some(alone) => vec![alone],
            None => self.samples.drain(..).map(|(_, sample)| sample.among_others(model)).collect(),
        };
        for (sample, candidates, basis) in found {
            let function = sample.ir_function.as_ref();
            let answer = Answer {
                line: sample.number,
                text: sample.text.to_str_lossy().into_owned(),
                lines: sample.lines,
                ir_function: function.map(|name| demangle::displayed(name, demangle).into_owned()),
                certain: sample.certain,
                basis,
                candidates: report::candidates(model, &candidates),
                callers: report::callers(model, &sample.text, candidates.first()),
            };
            report.answers.push(answer);
        }
        report
    }

    fn judge_alone(&mut self, line: &AnalysedLine<'_>) -> (Sample, Vec<Candidate>, Basis) {
        let (mut candidates, mut basis) = (self.model.candidates(line.text), Basis::Text);
        if candidates.is_empty() {
            (candidates, basis) = (self.model.candidates_for_fragment(line.text), Basis::Fragment);
        }
        let first_pass = candidates.first().and_then(|best| best.passes.first().copied());
        let certain = basis == Basis::Text
            && line.certain
            && candidates.iter().all(|candidate| candidate.passes == first_pass.as_slice());
        candidates.retain_mut(|candidate| {
            let (site, origin) = (self.model.site_of(candidate.origin), candidate.origin);
            let is_selected = |&pass: &PassId| {
                let printed_by = PrintedBy::Site { site, origin, message: None, pass: Some(pass) };
                self.filter
                    .judge(&Line { printed_by, ..**line }, line.stack().map(|it| &**it))
                    .select_line()
                    && !line.annotations.filters.contains(FilterResults::OTHER_RULE)
            };
            candidate.passes.retain(is_selected);
            !candidate.passes.is_empty()
        });
        (Sample { lines: 1, certain, ..Sample::of(line) }, candidates, basis)
    }

    fn line(&mut self, line: &AnalysedLine<'_>) {
        if line.text.trim().is_empty() {
            return;
        }
        self.visible_lines += 1;
        if self.visible_lines == 1 {
            self.alone = Some(self.judge_alone(line));
        }
        if line.is_selected() {
            let text = if line.begins_message { line.text } else { &[] };
            let words = self.handed_words.find_overlapping_iter(text).map(|it| it.pattern()).min();
            let key = (line.pass().zip(line.origin()), words);
            self.samples.entry(key).or_insert_with(|| Sample::of(line)).lines += 1;
        }
    }
}

impl View for Explainer<'_> {
    fn take(&mut self, event: Event<'_>) -> io::Result<()> {
        if let Event::Line(line) = event {
            self.line(line);
        }
        Ok(())
    }
}

impl Sample {
    /// The decoder's choice and, unless that is certain, the other sites that print such text.
    fn among_others(self, model: &Model) -> (Sample, Vec<Candidate>, Basis) {
        let mut candidates = Vec::new();
        if let Some(choice) = self.choice.clone() {
            candidates = model.candidates(&self.text);
            let same = candidates.iter().position(|other| other.origin == choice.origin);
            let helper = same.and_then(|at| candidates.remove(at).helper);
            if self.certain {
                candidates.clear();
            }
            candidates.insert(0, Candidate { helper, ..choice });
        }
        (self, candidates, Basis::Neighbours)
    }

    fn of(line: &Line<'_>) -> Sample {
        Sample {
            number: line.number,
            text: line.text.to_owned(),
            lines: 0,
            certain: line.certain,
            ir_function: line.ir_function.cloned(),
            choice: line.pass().zip(line.origin()).map(|(pass, origin)| Candidate {
                origin,
                passes: vec![pass],
                message: line.message(),
                helper: None,
            }),
        }
    }
}
