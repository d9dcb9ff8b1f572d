//! `explain --line`: one line of a whole log, with its stack and what its table index stands for.

use super::{Explainer, report};
use crate::analysis::stacks::roles::rule_in;
use crate::decode::{Line, Sink, TableStep, Verdict};
use crate::input::Stack;
use crate::render::counted;
use crate::render::page::{self, Block};
use crate::views::View;
use crate::views::show::{Caller, callers_in};
use crate::views::source_tree::SourceTree;
use anstyle::Style;
use serde::Serialize;
use std::io;

/// An early check is shared by thousands of patterns. JSON has them all.
const MAX_PATTERNS: usize = 8;

/// The view that looks at one line.
pub struct OneLine<'m> {
    explainer: Explainer<'m>,
    number: u64,
    /// The line has come.
    is_found: bool,
    stack: Option<&'static Stack>,
    match_table: Option<TableEntry>,
}

/// The answer of `explain`, and more.
#[derive(Serialize)]
pub struct Report<'m> {
    #[serde(flatten)]
    pub site: report::Report<'m>,
    /// The rewriting function that was at work.
    rule: Option<&'static str>,
    stack: Option<Vec<Caller<'static>>>,
    match_table: Option<TableEntry>,
}

#[derive(Serialize)]
struct TableEntry {
    table: String,
    check: String,
    failed: bool,
    matched: bool,
    /// Those with the fewest checks come first.
    patterns: Vec<String>,
}

impl<'m> OneLine<'m> {
    pub fn new(explainer: Explainer<'m>, number: u64) -> OneLine<'m> {
        OneLine { explainer, number, is_found: false, stack: None, match_table: None }
    }

    /// `None` if the log has no such line.
    pub fn report(mut self, tree: Option<&SourceTree>, demangle: bool) -> Option<Report<'m>> {
        // The line's neighbours have decided, so it is not judged as if it stood alone.
        self.explainer.alone = None;
        self.is_found.then(|| Report {
            site: self.explainer.report(tree, demangle),
            rule: self.stack.and_then(rule_in).map(|frame| &*frame.function),
            stack: self.stack.map(callers_in),
            match_table: self.match_table,
        })
    }
}

impl Sink for OneLine<'_> {
    fn line(&mut self, line: &Line<'_>) -> io::Result<()> {
        if line.number != self.number {
            return Ok(());
        }
        (self.is_found, self.stack) = (true, line.stacks.printed);
        self.match_table = line.table_step.map(TableEntry::of);
        self.explainer.line(line)
    }
}

impl View for OneLine<'_> {}

impl TableEntry {
    fn of(step: &TableStep<'_>) -> TableEntry {
        let mut patterns: Vec<_> = step.patterns.iter().collect();
        patterns.sort_by_key(|pattern| pattern.checks);
        TableEntry {
            table: step.table.to_owned(),
            check: step.check(),
            failed: step.verdict == Verdict::Fails,
            matched: step.verdict == Verdict::Completes,
            patterns: patterns.iter().map(|pattern| pattern.text.clone()).collect(),
        }
    }

    fn push_blocks(&self, page: &mut Vec<Block>) {
        let field = |label, value: &str| Block::Field(label, value.to_owned(), Style::new());
        page.push(field("match table", &self.table));
        page.push(field(if self.failed { "failed check" } else { "table entry" }, &self.check));
        let patterns = counted(self.patterns.len() as u64, "pattern");
        page.push(Block::Caption(match (self.patterns.len(), self.failed, self.matched) {
            (0, ..) => "No alternative is left here.".to_owned(),
            (_, true, _) => format!("This ruled out {patterns}:"),
            (_, _, true) => "The pattern that passed the table's checks:".to_owned(),
            _ => format!("It was trying {patterns}:"),
        }));
        let shown = self.patterns.iter().take(MAX_PATTERNS);
        page.extend(shown.map(|pattern| Block::Code(pattern.clone(), Style::new())));
        if let rest @ 1.. = self.patterns.len().saturating_sub(MAX_PATTERNS) {
            page.push(Block::Code(
                format!("and {rest} more, which --format json lists"),
                Style::new(),
            ));
        }
    }
}

impl Report<'_> {
    /// Whether anything is known of the line.
    pub fn is_found(&self) -> bool {
        self.site.is_found() || self.stack.is_some() || self.match_table.is_some()
    }
}

impl page::Report for Report<'_> {
    fn page(&self) -> Vec<Block> {
        let mut page = self.site.page();
        let captioned = page.iter().position(|block| matches!(block, Block::Caption(_)));
        let source_and_rivals = page.split_off(captioned.unwrap_or(page.len()));
        page.extend(
            self.rule.map(|rule| Block::Field("rule at work", rule.to_owned(), Style::new())),
        );
        self.match_table.iter().for_each(|entry| entry.push_blocks(&mut page));
        if let Some(callers) = &self.stack {
            page.push(Block::Caption("Its stack:".to_owned()));
            page.extend(callers.iter().map(|caller| {
                let place =
                    caller.file.zip(caller.line).map(|(file, line)| format!("  {file}:{line}"));
                Block::Code(caller.function.to_owned() + &place.unwrap_or_default(), Style::new())
            }));
        }
        page.extend(source_and_rivals);
        page
    }
}
