//! The filters of lines, applied to decisions.

use crate::analysis::decisions::{Decision, reader::DecisionReader};
use crate::analysis::filter::{Criteria, Filter, NameFilter, Pattern};
use crate::decode::Line;
use crate::model::Model;

/// A decision has a pass and a function of its own, which its lines need not share. Every other
/// filter must select one of the lines that tell it.
pub struct Selection<'m> {
    pub(super) reader: DecisionReader<'m>,
    lines: Filter<'m>,
    function: Option<NameFilter>,
    included: Vec<Pattern>,
    excluded: Vec<Pattern>,
    is_filtered: bool,
}

impl<'m> Selection<'m> {
    pub fn new(model: &'m Model, criteria: &Criteria) -> anyhow::Result<Self> {
        let mut of_lines = criteria.clone();
        let patterns = |names: &mut Vec<String>| -> Vec<_> {
            names.drain(..).map(|name| Pattern::new(name.trim())).collect()
        };
        Ok(Selection {
            reader: DecisionReader::new(model),
            function: NameFilter::new(&std::mem::take(&mut of_lines.function)),
            included: patterns(&mut of_lines.pass),
            excluded: patterns(&mut of_lines.exclude_pass),
            lines: Filter::new(&of_lines, model)?,
            is_filtered: !Filter::new(criteria, model)?.selects_everything(),
        })
    }

    #[inline]
    pub fn line(&mut self, line: &Line<'_>) {
        let mut is_selected = true;
        if self.is_filtered {
            is_selected = self.lines.matches(line);
            // So that a name which the log has is never called a mistake.
            self.function.iter_mut().for_each(|names| _ = names.matches(line.ir_function));
        }
        self.reader.filtered_line(line, is_selected);
    }

    /// Ends a log, and gives its selected decisions.
    pub fn finish(&mut self) -> Vec<Decision> {
        let mut decisions = self.reader.finish();
        decisions.retain(|decision| {
            let is_among = |passes: &[Pattern]| passes.iter().any(|it| it.matches(&decision.pass));
            let function = decision.ir_function.as_ref();
            self.function.as_mut().is_none_or(|names| names.matches(function))
                && (self.included.is_empty() || is_among(&self.included))
                && !is_among(&self.excluded)
        });
        decisions
    }

    /// What to say of the filters, if there are any, when no decision is left.
    pub(super) fn complaint(&self) -> Option<String> {
        let names = self.function.as_ref();
        let unknown = names.and_then(|names| names.complaint("IR function", "it has no decision"));
        unknown.or_else(|| self.is_filtered.then(|| "no decision is selected".to_owned()))
    }
}
