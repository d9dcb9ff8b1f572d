//! Follows a table's interpreter through a log.
//!
//! A build has many tables and the log names none. So each attempt to match starts with all of
//! them, and each index rules out those in which it makes no sense.

use super::folder::{Family, MatchTables, TableFile};
use super::table::{Entry, Table};
use super::wording::{self, DagEvent, Event, GlobalEvent, Said};
use crate::decode::{Line, TableStep, Verdict};
use anyhow::ensure;

/// GlobalISel's first entry ends no later.
const GLOBAL_ROOT_END: u32 = 10;

/// Reads the lines of one log.
pub struct Tracker<'t> {
    tables: &'t MatchTables,
    dag: Candidates<'t>,
    global: Candidates<'t>,
    /// From here the DAG selector has gone straight on.
    position: Option<u32>,
}

/// The tables that fit the attempt so far.
#[derive(Default)]
struct Candidates<'t> {
    /// `None` before the attempt's first index.
    fitting: Option<Vec<&'t TableFile>>,
    /// The last one that was left alone.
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

impl<'t> Tracker<'t> {
    pub fn new(tables: &'t MatchTables) -> Tracker<'t> {
        Tracker {
            tables,
            dag: Candidates::default(),
            global: Candidates::default(),
            position: None,
        }
    }

    /// What `line` stands for, if it has an index. Fails if no table fits it.
    pub fn step(&mut self, line: &Line<'_>) -> anyhow::Result<Option<TableStep<'t>>> {
        let Some(said) = wording::read(line.body()) else { return Ok(None) };
        let family = match said.event {
            Event::Dag(_) => Family::Dag,
            Event::Global(_) => Family::Global,
        };
        let Some(all) = self.tables.of(family)? else { return Ok(None) };
        let file = match said.event {
            Event::Dag(event) => self.dag_table(all, event, &said),
            Event::Global(event) => self.global_table(all, event, &said),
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
        let found = match said.event {
            Event::Dag(event) => dag_step(table, event, &said, self.position),
            Event::Global(event) => global_step(table, event, &said),
        };
        Ok(found.map(|(entry, verdict)| step(&file.name, table, entry, verdict)))
    }

    fn dag_table(
        &mut self,
        all: &'t [TableFile],
        event: DagEvent,
        said: &Said,
    ) -> Result<Option<&'t TableFile>, Misfit> {
        // The first selection of a run does not say where it enters the table.
        self.position = match event {
            DagEvent::Begins | DagEvent::Fails => None,
            DagEvent::Enters | DagEvent::Resumes => Some(said.index),
            DagEvent::Switches | DagEvent::Skips => Some(said.next),
            DagEvent::Makes | DagEvent::Ends => self.position,
        };
        if event == DagEvent::Begins {
            self.dag.fitting = None;
            return Ok(None);
        }
        self.dag.narrow(all, |table| fits_dag(table, event, said, self.position))
    }

    fn global_table(
        &mut self,
        all: &'t [TableFile],
        event: GlobalEvent,
        said: &Said,
    ) -> Result<Option<&'t TableFile>, Misfit> {
        if is_global_root(event, said) {
            self.global.fitting = None;
        }
        self.global.narrow(all, |table| {
            let Some((entry, _)) = global_step(table, event, said) else { return false };
            let operation = table.operation(entry);
            match event {
                GlobalEvent::Tries => operation.starts_with("GIM_Try"),
                GlobalEvent::Switches => entry.jump == Some(said.next),
                GlobalEvent::Ends => operation.contains("Done"),
                GlobalEvent::Fails | GlobalEvent::Resumes | GlobalEvent::Runs => true,
            }
        })
    }
}

fn fits_dag(table: &Table, event: DagEvent, said: &Said, position: Option<u32>) -> bool {
    let operation = |index| table.entry_at(index).map(|entry| table.operation(entry));
    let is = |index, part| operation(index).is_some_and(|operation| operation.contains(part));
    match event {
        DagEvent::Enters | DagEvent::Fails => is(said.index, "OPC_"),
        DagEvent::Switches => is(said.index, "Switch") && is(said.next, "OPC_"),
        DagEvent::Skips => is(said.index, "Check") && operation(said.next) == Some(""),
        DagEvent::Resumes => operation(said.index) == Some(""),
        DagEvent::Makes => position.is_none_or(|position| {
            let name = format!("::{})", said.instruction.as_deref().unwrap_or_default());
            last_entry(table, position).is_some_and(|last| table.line(last).contains(&name))
        }),
        DagEvent::Begins | DagEvent::Ends => true,
    }
}

/// Where the DAG selector ends if nothing fails after `position`.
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
    said: &Said,
    position: Option<u32>,
) -> Option<(&'t Entry, Verdict)> {
    match event {
        DagEvent::Begins => None,
        DagEvent::Enters => table.entry_at(said.index).zip(Some(Verdict::Begins)),
        DagEvent::Switches => table.entry_at(said.next).zip(Some(Verdict::Runs)),
        DagEvent::Resumes => table.entry_at(said.index).zip(Some(Verdict::Runs)),
        DagEvent::Skips | DagEvent::Fails => table.entry_at(said.index).zip(Some(Verdict::Fails)),
        DagEvent::Makes | DagEvent::Ends => {
            last_entry(table, position?).zip(Some(Verdict::Completes))
        }
    }
}

fn is_global_root(event: GlobalEvent, said: &Said) -> bool {
    match event {
        GlobalEvent::Switches => said.index <= GLOBAL_ROOT_END,
        GlobalEvent::Tries => said.index == 1,
        _ => false,
    }
}

fn global_step<'t>(
    table: &'t Table,
    event: GlobalEvent,
    said: &Said,
) -> Option<(&'t Entry, Verdict)> {
    let verdict = match event {
        GlobalEvent::Resumes => return table.entry_at(said.index).zip(Some(Verdict::Runs)),
        _ if is_global_root(event, said) => Verdict::Begins,
        GlobalEvent::Fails => Verdict::Fails,
        GlobalEvent::Ends => Verdict::Completes,
        _ => Verdict::Runs,
    };
    table.entry_around(said.index.checked_sub(1)?).zip(Some(verdict))
}

fn step<'t>(name: &'t str, table: &'t Table, entry: &'t Entry, verdict: Verdict) -> TableStep<'t> {
    let operation = table.operation(entry);
    let is_dead_end = operation == "GIM_Reject" || operation.is_empty() && entry.jump.is_none();
    let only_leads_on = is_dead_end || operation == "OPC_Scope";
    TableStep {
        table: name,
        entry: table.line(entry),
        verdict,
        patterns: if is_dead_end { &[] } else { table.patterns_at(entry) },
        checks_passed: (!only_leads_on).then_some(entry.checks_passed),
    }
}
