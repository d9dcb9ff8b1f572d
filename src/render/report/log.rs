//! What a report says about one log.

use super::changes::ChangeRow;
use super::decisions;
use super::lines::Lines;
use super::rewrites::{RewriteIndex, Spans};
use super::source::SourceFile;
use crate::analysis::{alarm::Alarm, decisions::Decision};
use crate::model::Release;
use crate::render::{links, page::Block, pages::alarms, table::Table};
use crate::text::{counted, grouped};
use crate::views::{dumps::Dumps, runs::Runs, summary::displayed, why::Listed};
use indexmap::IndexSet;
use serde::Serialize;
use std::collections::BTreeMap;

/// A test suite's log has a command for each test, and as many errors.
const MAX_COMMANDS: usize = 5;
const MAX_ALARMS: usize = 20;

#[derive(Default)]
pub struct Log {
    pub name: String,
    pub all_lines: u64,
    pub lines: Lines,
    pub runs: Runs,
    pub alarms: Vec<Alarm>,
    pub decisions: Vec<Decision>,
    /// Those of `decisions` that `why` lists, in its order.
    pub listed: Vec<Listed>,
    pub sources: Vec<SourceFile>,
    pub rewrites: RewriteIndex,
    pub dumps: Dumps,
    pub changes: Vec<ChangeRow>,
}

/// `LogHead` of `render/html/data.js`.
#[derive(Serialize)]
pub struct LogHead {
    name: String,
    lines: usize,
    all_lines: u64,
    runs: BTreeMap<u32, RunHead>,
    facts: Vec<Block>,
    alarms: Vec<Vec<Block>>,
    decisions: Table,
    sources: Vec<SourceFile>,
    changes: Vec<ChangeRow>,
    rewrite_table: Table,
    rewrites: Vec<Spans>,
    dumps: Vec<[usize; 2]>,
}

#[derive(Serialize)]
struct RunHead {
    command: Option<String>,
    release: Option<Release>,
    release_in_words: String,
}

impl Log {
    pub fn finish(mut self, is_one_of_two: bool, filters: &str, command: Option<&str>) -> LogHead {
        let mut facts = self.facts(filters, command);
        if is_one_of_two {
            facts.insert(0, Block::Heading(self.name.clone(), String::new()));
        }
        let log = is_one_of_two.then(|| self.name.clone());
        let found: Vec<_> =
            self.alarms.into_iter().map(|it| displayed(it, log.clone(), true)).collect();
        let (shown, rest) = found.split_at(found.len().min(MAX_ALARMS));
        let mut alarms: Vec<_> = shown.iter().map(alarms::page).collect();
        if let Some(next) = rest.first() {
            let title = format!("More errors, from line {} on.", next.line);
            alarms.push(vec![alarms::warning(title, next.line)]);
        }
        self.decisions.sort_by_key(|decision| (decision.remarks_file.is_some(), decision.line));
        let (rewrite_table, rewrites) = self.rewrites.finish();
        let runs = self.runs.numbered().map(|(number, run)| {
            let head = RunHead {
                command: run.command.clone(),
                release: run.commonest_release().flatten(),
                release_in_words: links::release_in_words(run),
            };
            (number, head)
        });
        LogHead {
            name: self.name,
            lines: self.lines.count,
            all_lines: self.all_lines,
            runs: runs.collect(),
            facts,
            alarms,
            decisions: decisions::table(&self.decisions, &self.listed),
            sources: self.sources,
            changes: self.changes,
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
        let releases: IndexSet<_> = self.runs.iter().map(links::release_in_words).collect();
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
