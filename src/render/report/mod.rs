//! One HTML file with all that the other views say about a log, or about two.

mod changes;
mod decisions;
mod lines;
mod log;
mod rewrites;
mod source;

use crate::analysis::{AnalysedLine, Event, View, Wants};
use crate::input::user_source::UserSource;
use crate::ir::demangle;
use crate::model::Model;
use crate::render::html::{self, Packer};
use crate::render::page::{Block, Report};
use crate::text::{counted, grouped};
use crate::views::changes::Changes;
use crate::views::diff::{self, Comparison, Sides};
use crate::views::why::Why;
use changes::HunkPages;
use indexmap::IndexSet;
use lines::{Attribution, Dictionary, Scope};
use log::{Log, LogHead};
use serde::Serialize;
use std::borrow::Cow;
use std::io::{self, Write};

/// What GitHub takes as an attachment.
const MAX_FILE_BYTES: usize = 25_000_000;
/// With more than these, a browser takes too long and too much memory.
const MAX_LINES: usize = 5_000_000;
const MAX_TEXT_BYTES: usize = 200_000_000;
/// Each table of the diff has at most so many rows.
const DIFF_ROWS: usize = 1000;

const NO_POSITIONS: &str = "no decision has a position, so the report holds no source; \
                            `passtrace run --why --save x.log` asks the compiler for positions";

pub struct Reporter<'m> {
    model: &'m Model,
    /// The page always shows names demangled. This says how addresses and excerpts spell them.
    demangle: bool,
    dictionary: Dictionary,
    logs: Vec<Log>,
    ended: usize,
    sides: Option<Sides>,
    /// These two views are emptied at the end of each log.
    why: Why,
    changes: Changes,
    hunks: HunkPages,
}

/// All but the lines.
#[derive(Serialize)]
struct Head<'a> {
    logs: Vec<LogHead>,
    diff: Option<Vec<Block>>,
    attributions: Vec<&'a Attribution>,
    scopes: Vec<&'a Scope>,
}

impl<'m> Reporter<'m> {
    pub fn new(model: &'m Model, names: Vec<String>, demangle: bool) -> Self {
        let sides = (names.len() == 2).then(Sides::default);
        let logs = names.into_iter().map(|name| Log { name, ..Log::default() }).collect();
        let mut why = Why::default();
        (why.left_out, why.is_for_people) = (Some(Default::default()), true);
        Reporter {
            model,
            demangle,
            dictionary: Dictionary::default(),
            logs,
            ended: 0,
            sides,
            why,
            changes: Changes::new(true, Vec::new()),
            hunks: HunkPages::default(),
        }
    }

    pub fn selected_lines(&self) -> usize {
        self.logs.iter().map(|log| log.lines.count).sum()
    }

    pub fn omission(&self) -> Option<String> {
        let all = self.logs.iter().map(|log| log.all_lines).sum::<u64>();
        let left_out = all - self.selected_lines() as u64;
        (left_out > 0).then(|| {
            format!(
                "the filters left out {} of {}; the command and any alarm are in the report all the same",
                grouped(left_out),
                counted(all, "line")
            )
        })
    }

    /// Puts in the source files that each log's decisions name, and says which those were.
    pub fn add_sources(&mut self, sources: &[UserSource]) -> Vec<String> {
        for (log, source) in self.logs.iter_mut().zip(sources) {
            log.sources = source::files(&log.listed, source);
        }
        let files = || self.logs.iter().flat_map(|log| &log.sources);
        let held: IndexSet<_> =
            files().filter(|file| file.fault.is_none()).map(|file| file.name.as_str()).collect();
        let faults = files().filter_map(|file| {
            Some(format!("{} {}, so the report goes without it", file.name, file.fault.as_ref()?))
        });
        let mut notes: IndexSet<_> = faults.collect();
        if !held.is_empty() {
            notes.insert(format!("the report holds all of {}", Vec::from_iter(held).join(", ")));
        } else if notes.is_empty() {
            notes.insert(NO_POSITIONS.to_owned());
        }
        notes.into_iter().collect()
    }

    /// The file. It names the `filters`, and gives `command` for a log that has none of its own.
    pub fn finish(self, filters: &str, command: Option<&str>) -> io::Result<String> {
        let Reporter { model, dictionary, logs, sides, hunks, .. } = self;
        let diff = sides.map(|sides| {
            let names = [0, 1].map(|side| logs[side].name.clone());
            let comparison = Comparison::new(model, names, sides, true);
            diff::Report::new(&comparison, DIFF_ROWS).page()
        });
        let (mut head, mut columns) = (Packer::default(), Packer::default());
        for column in logs.iter().flat_map(|log| &log.lines.columns) {
            columns.write_all(column)?;
        }
        let is_one_of_two = diff.is_some();
        let logs =
            logs.into_iter().map(|log| log.finish(is_one_of_two, filters, command)).collect();
        let (attributions, scopes) =
            (dictionary.attributions.values().collect(), dictionary.scopes.values().collect());
        serde_json::to_writer(&mut head, &Head { logs, diff, attributions, scopes })?;
        let page = html::page([
            ("head", head),
            ("columns", columns),
            ("changes", hunks.packed),
            ("texts", dictionary.packed_texts),
        ])?;
        if page.len() > MAX_FILE_BYTES { Err(too_large()) } else { Ok(page) }
    }

    fn end_log(&mut self) -> io::Result<()> {
        self.why.take(Event::LogEnds)?;
        self.logs[self.ended].listed = std::mem::take(&mut self.why.decisions);
        self.changes.take(Event::LogEnds)?;
        let changes = std::mem::take(&mut self.changes.changes);
        self.logs[self.ended].changes = self.hunks.add(&changes, self.logs.len(), self.demangle)?;
        self.ended += 1;
        Ok(())
    }

    fn line(&mut self, line: &AnalysedLine<'_>) -> io::Result<()> {
        let log = &mut self.logs[self.ended];
        log.all_lines += 1;
        log.runs.observe(line, self.model);
        if line.is_selected() {
            log.dumps.observe(line, log.lines.count);
            log.lines.push(line.number, self.dictionary.codes(line, self.model, self.demangle)?);
        }
        let Dictionary { text_bytes, packed_texts, .. } = &self.dictionary;
        let fits = self.selected_lines() <= MAX_LINES
            && *text_bytes <= MAX_TEXT_BYTES
            && packed_texts.size() <= MAX_FILE_BYTES;
        if fits { Ok(()) } else { Err(too_large()) }
    }
}

impl View for Reporter<'_> {
    fn wants(&self) -> Wants {
        Wants::DECISIONS | Wants::REWRITES | Wants::ALARMS | Wants::CHANGES | Wants::DAG_CHANGES
    }

    fn take(&mut self, event: Event<'_>) -> io::Result<()> {
        match &event {
            Event::Line(line) => self.line(line)?,
            Event::Rewrite(rewrite) => {
                self.logs[self.ended].rewrites.add(rewrite);
                self.changes.take(Event::Rewrite(rewrite))?;
            }
            Event::Decision(decision) => {
                self.logs[self.ended].decisions.push((**decision).clone());
                self.why.take(Event::Decision(decision.clone()))?;
                // A change finds its reasons by their lines in the log.
                if decision.remarks_file.is_none() {
                    self.changes.take(Event::Decision(decision.clone()))?;
                }
            }
            Event::Change(difference) => self.changes.take(Event::Change(difference))?,
            Event::Alarm(alarm) => self.logs[self.ended].alarms.push((**alarm).clone()),
            Event::LogEnds => self.end_log()?,
            _ => {}
        }
        self.sides.as_mut().map_or(Ok(()), |sides| sides.take(event))
    }
}

/// A function's name for people: Python's for one of Numba's, and else demangled.
fn readable(name: &str) -> Cow<'_, str> {
    demangle::numba::symbol(name).map_or_else(|| demangle::demangled(name), |(_, name)| name.into())
}

fn too_large() -> io::Error {
    io::Error::other(format!(
        "too much for a report, which holds {} lines with {} MB of distinct text in a file of {} MB: \
         select a part with --function or --pass (`passtrace --by function` lists the functions)",
        grouped(MAX_LINES as u64),
        MAX_TEXT_BYTES / 1_000_000,
        MAX_FILE_BYTES / 1_000_000,
    ))
}
