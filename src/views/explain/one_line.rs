//! `explain --line`: one line of a whole log, with its stack and what its table index stands for.

use super::{Explainer, report};
use crate::analysis::stacks::roles::rule_in;
use crate::analysis::table_step::{StepResult, TableStep};
use crate::analysis::{Event, View};
use crate::input::Stack;
use crate::views::{Caller, callers_in};
use serde::Serialize;
use std::{io, sync::Arc};

pub struct OneLine<'m> {
    explainer: Explainer<'m>,
    number: u64,
    is_found: bool,
    stack: Option<Arc<Stack>>,
    match_table: Option<TableEntry>,
}

#[derive(Serialize)]
pub struct Report<'m> {
    #[serde(flatten)]
    pub site: report::Report<'m>,
    /// The rewriting function that was at work.
    pub rule: Option<&'m str>,
    pub stack: Option<Vec<Caller<'m>>>,
    pub match_table: Option<TableEntry>,
}

#[derive(Serialize)]
pub struct TableEntry {
    pub table: String,
    pub check: String,
    pub failed: bool,
    pub matched: bool,
    /// The patterns that were being tried, those with the fewest checks first.
    pub patterns: Vec<String>,
}

impl<'m> OneLine<'m> {
    pub fn new(explainer: Explainer<'m>, number: u64) -> OneLine<'m> {
        OneLine { explainer, number, is_found: false, stack: None, match_table: None }
    }

    pub fn report(&mut self, demangle: bool) -> Option<Report<'_>> {
        // The line's neighbours have decided, so it is not judged as if it stood alone.
        self.explainer.alone = None;
        let stack = self.stack.as_deref();
        self.is_found.then(|| Report {
            site: self.explainer.report(demangle),
            rule: stack.and_then(rule_in).map(|frame| &*frame.function),
            stack: stack.map(callers_in),
            match_table: self.match_table.take(),
        })
    }
}

impl View for OneLine<'_> {
    fn take(&mut self, event: Event<'_>) -> io::Result<()> {
        if let Event::Line(line) = event
            && line.number == self.number
        {
            (self.is_found, self.stack) = (true, line.stack().cloned());
            self.match_table = line.table_step().map(TableEntry::of);
            self.explainer.line(line);
        }
        Ok(())
    }
}

impl TableEntry {
    fn of(step: &TableStep) -> TableEntry {
        let mut patterns: Vec<_> = step.patterns().iter().collect();
        patterns.sort_by_key(|pattern| pattern.checks);
        TableEntry {
            table: step.table.to_string(),
            check: step.check(),
            failed: step.result == StepResult::Fails,
            matched: step.result == StepResult::Completes,
            patterns: patterns.iter().map(|pattern| pattern.text.clone()).collect(),
        }
    }
}

impl Report<'_> {
    pub fn is_found(&self) -> bool {
        self.site.is_found() || self.stack.is_some() || self.match_table.is_some()
    }
}
