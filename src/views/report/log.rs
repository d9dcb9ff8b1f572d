//! What a report says about one log.

use super::decisions;
use super::lines::{Dictionary, Lines};
use super::rewrites::{RewriteIndex, Spans};
use crate::analysis::alarm::Watch;
use crate::analysis::decisions::Decision;
use crate::analysis::filter::Criteria;
use crate::decode::Line;
use crate::model::Model;
use crate::render::page::Block;
use crate::render::table::Table;
use crate::render::{counted, grouped};
use crate::views::{alarms, dumps::Dumps, runs::Runs, why};
use indexmap::IndexSet;
use serde::Serialize;
use std::io;

/// A test suite's log has a command for each test, and as many errors.
const MAX_COMMANDS: usize = 5;
const MAX_ALARMS: usize = 20;

/// Watches one log.
pub struct Log<'m> {
    model: &'m Model,
    demangle: bool,
    pub name: String,
    /// Selected or not.
    pub all_lines: u64,
    pub lines: Lines,
    runs: Runs,
    watch: Watch<'m>,
    reader: why::Selection<'m>,
    pub decisions: Vec<Decision>,
    rewrites: RewriteIndex,
    dumps: Dumps,
}

/// `LogHead` of `render/html/data.js`.
#[derive(Serialize)]
pub struct LogHead {
    name: String,
    lines: usize,
    facts: Vec<Block>,
    alarms: Vec<AlarmPage>,
    decisions: Vec<Block>,
    rewrite_table: Table,
    rewrites: Vec<Spans>,
    dumps: Vec<[usize; 2]>,
}

#[derive(Serialize)]
struct AlarmPage {
    line: u64,
    page: Vec<Block>,
}

impl<'m> Log<'m> {
    /// Before its first line.
    pub fn new(
        model: &'m Model,
        criteria: &Criteria,
        name: String,
        demangle: bool,
    ) -> anyhow::Result<Self> {
        Ok(Log {
            model,
            demangle,
            name,
            all_lines: 0,
            lines: Lines::default(),
            runs: Runs::default(),
            watch: Watch::new(model),
            reader: why::Selection::new(model, criteria)?,
            decisions: Vec::new(),
            rewrites: RewriteIndex::default(),
            dumps: Dumps::default(),
        })
    }

    /// Takes each line, selected or not.
    pub fn line(
        &mut self,
        line: &Line<'_>,
        is_selected: bool,
        dictionary: &mut Dictionary,
    ) -> io::Result<()> {
        self.all_lines += 1;
        self.runs.observe(line, self.model);
        self.reader.line(line);
        self.rewrites.line(line, is_selected);
        let is_error = self.watch.observe(line);
        if is_selected {
            self.dumps.observe(line, is_error, self.lines.count);
            self.lines
                .push(line.number, dictionary.codes(line, is_error, self.model, self.demangle)?);
        }
        Ok(())
    }

    /// The log has ended.
    pub fn end(&mut self) {
        self.decisions = self.reader.finish();
    }

    /// It is the report's first log or its second, by `index`.
    pub fn finish(
        self,
        index: usize,
        is_one_of_two: bool,
        filters: &str,
        command: Option<&str>,
    ) -> LogHead {
        let mut facts = self.facts(filters, command);
        if is_one_of_two {
            facts.insert(0, Block::Heading(self.name.clone(), String::new()));
        }
        let log = is_one_of_two.then_some(&*self.name);
        let found = self.watch.finish(self.model, log, self.demangle);
        let (shown, rest) = found.split_at(found.len().min(MAX_ALARMS));
        let mut alarms: Vec<_> = shown
            .iter()
            .map(|alarm| AlarmPage { line: alarm.line, page: alarms::page(alarm) })
            .collect();
        if let Some(next) = rest.first() {
            let title = format!("More errors, from line {} on.", next.line);
            alarms.push(AlarmPage { line: next.line, page: vec![Block::Warning(title)] });
        }
        let (rewrite_table, rewrites) = self.rewrites.finish();
        LogHead {
            name: self.name,
            lines: self.lines.count,
            facts,
            alarms,
            decisions: decisions::page(&self.decisions, index, self.demangle),
            rewrite_table,
            rewrites,
            dumps: self.dumps.ranges().iter().map(|dump| [dump.start, dump.end]).collect(),
        }
    }

    fn facts(&self, filters: &str, command: Option<&str>) -> Vec<Block> {
        let mut commands: IndexSet<_> =
            self.runs.iter().filter_map(|run| run.command.as_deref()).collect();
        if commands.is_empty() {
            commands.insert(command.unwrap_or("not in the log"));
        }
        let shown = commands.iter().take(MAX_COMMANDS);
        let mut facts: Vec<_> = shown.map(|&words| Block::Fact("Command", words.into())).collect();
        if let more @ 1.. = commands.len().saturating_sub(MAX_COMMANDS) {
            facts.push(Block::Fact("", format!("and {} more", grouped(more as u64))));
        }
        let releases: IndexSet<_> = self.runs.iter().map(|run| run.release()).collect();
        facts.extend(releases.into_iter().map(|release| Block::Fact("Release", release)));
        let all = counted(self.all_lines, "line");
        facts.push(Block::Fact(
            "Log",
            match filters {
                "" => all,
                _ => {
                    format!("{} of {all}, selected by {filters}", grouped(self.lines.count as u64))
                }
            },
        ));
        facts
    }
}
