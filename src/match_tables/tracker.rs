//! Follows a table's interpreter through a log.
//!
//! A build has many tables and the log names none. So each attempt to match starts with all of
//! them, and each index rules out those in which it makes no sense.

use super::folder::{Family, MatchTables, TableFile, Use};
use super::table::{Entry, Table};
use super::wording::{self, DagEvent, Event, GlobalEvent, IndexLine};
use crate::analysis::stage::TableReader;
use crate::analysis::table_step::{StepResult, TableStep};
use crate::decode::Line;
use anyhow::ensure;
use std::io;

/// GlobalISel's first entry ends no later.
const GLOBAL_ROOT_END: u32 = 10;

pub struct Tracker<'t> {
    tables: &'t MatchTables,
    dag: Candidates<'t>,
    global: Candidates<'t>,
    /// The index from which the DAG selector has gone straight on.
    position: Option<u32>,
    has_given_up: bool,
}

#[derive(Default)]
struct Candidates<'t> {
    /// The tables that fit, or `None` before the attempt's first index.
    fitting: Option<Vec<&'t TableFile>>,
    /// The last table that was the only one to fit.
    last: Option<&'t TableFile>,
}

impl<'t> Candidates<'t> {
    /// Keeps those that `fit`, and gives the one in use if that is clear.
    fn narrow(
        &mut self,
        all: &'t [TableFile],
        fit: impl Fn(&Table) -> bool,
    ) -> Result<Option<&'t TableFile>, Misfit> {
        let fitting = self.fitting.get_or_insert_with(|| all.iter().collect());
        fitting.retain(|file| fit(&file.table));
        match fitting[..] {
            [] => return Err(Misfit),
            [only] => self.last = Some(only),
            _ => {}
        }
        Ok(self.last.filter(|&last| fitting.iter().any(|&file| std::ptr::eq(file, last))))
    }
}

struct Misfit;

impl MatchTables {
    pub fn reader(&self) -> TableReader<'_> {
        let mut tracker = Tracker::new(self);
        Box::new(move |line| tracker.step(line))
    }
}

impl<'t> Tracker<'t> {
    pub fn new(tables: &'t MatchTables) -> Tracker<'t> {
        let (dag, global) = Default::default();
        Tracker { tables, dag, global, position: None, has_given_up: false }
    }

    /// What `line` stands for, if it has an index. If no table fits it, that is an error for a
    /// folder that the user named, and otherwise ends the tracking.
    pub fn step(&mut self, line: &Line<'_>) -> io::Result<Option<TableStep>> {
        if self.has_given_up {
            return Ok(None);
        }
        self.find_step(line).or_else(|error| {
            if self.tables.usage == Use::Required {
                return Err(io::Error::other(error));
            }
            (self.tables.announce)(format!("{error:#}; no pattern is named from here on"));
            self.has_given_up = true;
            Ok(None)
        })
    }

    fn find_step(&mut self, line: &Line<'_>) -> anyhow::Result<Option<TableStep>> {
        let Some(line_read) = wording::read(line.body()) else { return Ok(None) };
        let family = match line_read.event {
            Event::Dag(_) => Family::Dag,
            Event::Global(_) => Family::Global,
        };
        let Some(all) = self.tables.of(family)? else { return Ok(None) };
        let file = match line_read.event {
            Event::Dag(event) => self.dag_table(all, event, &line_read),
            Event::Global(event) => self.global_table(all, event, &line_read),
        };
        ensure!(
            file.is_ok(),
            "no match table in {} fits line {} of the log: was that written by another build, or \
             before this one was rebuilt?",
            self.tables.folder().display(),
            line.number
        );
        let Ok(Some(file)) = file else { return Ok(None) };
        let table = self.tables.with_patterns(file)?;
        let found = match line_read.event {
            Event::Dag(event) => dag_step(table, event, &line_read, self.position),
            Event::Global(event) => global_step(table, event, &line_read),
        };
        Ok(found.map(|(entry, result)| step(file, table, entry, result)))
    }

    fn dag_table(
        &mut self,
        all: &'t [TableFile],
        event: DagEvent,
        line_read: &IndexLine,
    ) -> Result<Option<&'t TableFile>, Misfit> {
        // The first selection of a run does not say where it enters the table.
        self.position = match event {
            DagEvent::Begins | DagEvent::Fails => None,
            DagEvent::Enters | DagEvent::Resumes => Some(line_read.index),
            DagEvent::Switches | DagEvent::Skips => Some(line_read.next),
            DagEvent::Makes | DagEvent::Ends => self.position,
        };
        if event == DagEvent::Begins {
            self.dag.fitting = None;
            return Ok(None);
        }
        self.dag.narrow(all, |table| fits_dag(table, event, line_read, self.position))
    }

    fn global_table(
        &mut self,
        all: &'t [TableFile],
        event: GlobalEvent,
        line_read: &IndexLine,
    ) -> Result<Option<&'t TableFile>, Misfit> {
        if is_global_root(event, line_read) {
            self.global.fitting = None;
        }
        self.global.narrow(all, |table| {
            let Some((entry, _)) = global_step(table, event, line_read) else { return false };
            let operation = table.operation(entry);
            match event {
                GlobalEvent::Tries => operation.starts_with("GIM_Try"),
                GlobalEvent::Switches => entry.jump == Some(line_read.next),
                GlobalEvent::Ends => operation.contains("Done"),
                GlobalEvent::Fails | GlobalEvent::Resumes | GlobalEvent::Runs => true,
            }
        })
    }
}

fn fits_dag(table: &Table, event: DagEvent, line_read: &IndexLine, position: Option<u32>) -> bool {
    let operation = |index| table.entry_at(index).map(|entry| table.operation(entry));
    let is = |index, part| operation(index).is_some_and(|operation| operation.contains(part));
    match event {
        DagEvent::Enters | DagEvent::Fails => is(line_read.index, "OPC_"),
        DagEvent::Switches => is(line_read.index, "Switch") && is(line_read.next, "OPC_"),
        DagEvent::Skips => is(line_read.index, "Check") && operation(line_read.next) == Some(""),
        DagEvent::Resumes => operation(line_read.index) == Some(""),
        DagEvent::Makes => position.is_none_or(|position| {
            let name = format!("::{})", line_read.instruction.as_deref().unwrap_or_default());
            last_entry(table, position).is_some_and(|last| table.line(last).contains(&name))
        }),
        DagEvent::Begins | DagEvent::Ends => true,
    }
}

fn last_entry(table: &Table, position: u32) -> Option<&Entry> {
    let ends = |entry: &&Entry| {
        ["OPC_MorphNodeTo", "OPC_CompleteMatch"]
            .iter()
            .any(|end| table.operation(entry).starts_with(end))
    };
    table.entries_from(position).iter().find(ends)
}

fn dag_step<'t>(
    table: &'t Table,
    event: DagEvent,
    line_read: &IndexLine,
    position: Option<u32>,
) -> Option<(&'t Entry, StepResult)> {
    match event {
        DagEvent::Begins => None,
        DagEvent::Enters => table.entry_at(line_read.index).zip(Some(StepResult::Begins)),
        DagEvent::Switches => table.entry_at(line_read.next).zip(Some(StepResult::Runs)),
        DagEvent::Resumes => table.entry_at(line_read.index).zip(Some(StepResult::Runs)),
        DagEvent::Skips | DagEvent::Fails => {
            table.entry_at(line_read.index).zip(Some(StepResult::Fails))
        }
        DagEvent::Makes | DagEvent::Ends => {
            last_entry(table, position?).zip(Some(StepResult::Completes))
        }
    }
}

fn is_global_root(event: GlobalEvent, line_read: &IndexLine) -> bool {
    match event {
        GlobalEvent::Switches => line_read.index <= GLOBAL_ROOT_END,
        GlobalEvent::Tries => line_read.index == 1,
        _ => false,
    }
}

fn global_step<'t>(
    table: &'t Table,
    event: GlobalEvent,
    line_read: &IndexLine,
) -> Option<(&'t Entry, StepResult)> {
    let result = match event {
        GlobalEvent::Resumes => return table.entry_at(line_read.index).zip(Some(StepResult::Runs)),
        _ if is_global_root(event, line_read) => StepResult::Begins,
        GlobalEvent::Fails => StepResult::Fails,
        GlobalEvent::Ends => StepResult::Completes,
        _ => StepResult::Runs,
    };
    table.entry_around(line_read.index.checked_sub(1)?).zip(Some(result))
}

fn step(file: &TableFile, table: &Table, entry: &Entry, result: StepResult) -> TableStep {
    let operation = table.operation(entry);
    let is_dead_end = operation == "GIM_Reject" || operation.is_empty() && entry.jump.is_none();
    let only_leads_on = is_dead_end || operation == "OPC_Scope";
    TableStep {
        table: file.name.clone(),
        entry: table.line(entry).to_owned(),
        result,
        all_patterns: table.patterns.clone(),
        tried: if is_dead_end { 0..0 } else { table.patterns_at(entry) },
        checks_passed: (!only_leads_on).then_some(entry.checks_passed),
    }
}
