//! One HTML file with all that the other views say about a log, or about two.

mod decisions;
mod lines;
mod log;
mod rewrites;

use super::View;
use super::diff::{self, Comparison, Transcript};
use crate::analysis::filter::{Criteria, Filter};
use crate::decode::{Line, Sink};
use crate::model::Model;
use crate::render::html::{self, Packer};
use crate::render::page::{Block, Report};
use crate::render::{counted, grouped};
use lines::{Dictionary, Scope, Speaker};
use log::{Log, LogHead};
use serde::Serialize;
use std::io::{self, Write};

/// What GitHub takes as an attachment.
const MAX_FILE_BYTES: usize = 25_000_000;
/// With more than these, a browser takes too long and too much memory.
const MAX_LINES: usize = 5_000_000;
const MAX_TEXT_BYTES: usize = 200_000_000;
/// Of each table of the diff.
const DIFF_ROWS: usize = 1000;

/// The view that makes a report.
pub struct Reporter<'m> {
    model: &'m Model,
    /// Once it has seen the logs, it can say why it selected nothing.
    pub filter: Filter<'m>,
    demangle: bool,
    dictionary: Dictionary,
    logs: Vec<Log<'m>>,
    /// How many logs have been read to their end.
    ended: usize,
    /// For the diff, if there are two logs.
    transcripts: Option<[Transcript; 2]>,
}

/// All but the lines.
#[derive(Serialize)]
struct Head<'a> {
    logs: Vec<LogHead>,
    diff: Option<Vec<Block>>,
    speakers: Vec<&'a Speaker>,
    scopes: Vec<&'a Scope>,
}

impl<'m> Reporter<'m> {
    /// For the one or two logs with these `names`.
    pub fn new(
        model: &'m Model,
        criteria: &Criteria,
        names: Vec<String>,
        demangle: bool,
    ) -> anyhow::Result<Self> {
        let transcripts = (names.len() == 2).then(Default::default);
        let logs = names.into_iter().map(|name| Log::new(model, criteria, name, demangle));
        let (logs, filter) = (logs.collect::<Result<_, _>>()?, Filter::new(criteria, model)?);
        let dictionary = Dictionary::default();
        Ok(Reporter { model, filter, demangle, dictionary, logs, ended: 0, transcripts })
    }

    /// How many lines the report holds.
    pub fn selected_lines(&self) -> usize {
        self.logs.iter().map(|log| log.lines.count).sum()
    }

    /// What the filters left out, if anything.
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

    /// The file. It names the `filters`, and gives `command` for a log that has none of its own.
    pub fn finish(self, filters: &str, command: Option<&str>) -> io::Result<String> {
        let Reporter { model, demangle, dictionary, logs, transcripts, .. } = self;
        let diff = transcripts.map(|transcripts| {
            let names = [0, 1].map(|side| logs[side].name.clone());
            let decisions = [0, 1].map(|side| logs[side].decisions.clone());
            let comparison = Comparison::new(model, names, transcripts, decisions, demangle);
            diff::Report::new(&comparison, DIFF_ROWS).page()
        });
        let (mut head, mut columns) = (Packer::default(), Packer::default());
        for column in logs.iter().flat_map(|log| &log.lines.columns) {
            columns.write_all(column)?;
        }
        let is_one_of_two = diff.is_some();
        let logs = logs.into_iter().enumerate();
        let logs = logs.map(|(at, log)| log.finish(at, is_one_of_two, filters, command)).collect();
        let (speakers, scopes) =
            (dictionary.speakers.values().collect(), dictionary.scopes.values().collect());
        serde_json::to_writer(&mut head, &Head { logs, diff, speakers, scopes })?;
        let page =
            html::page([("head", head), ("columns", columns), ("texts", dictionary.packed_texts)])?;
        if page.len() > MAX_FILE_BYTES { Err(too_large()) } else { Ok(page) }
    }
}

impl Sink for Reporter<'_> {
    fn line(&mut self, line: &Line<'_>) -> io::Result<()> {
        let is_selected = self.filter.matches(line);
        self.logs[self.ended].line(line, is_selected, &mut self.dictionary)?;
        if let Some(transcripts) = self.transcripts.as_mut().filter(|_| is_selected) {
            transcripts[self.ended].push(line);
        }
        let Dictionary { text_bytes, packed_texts, .. } = &self.dictionary;
        let fits = self.selected_lines() <= MAX_LINES
            && *text_bytes <= MAX_TEXT_BYTES
            && packed_texts.size() <= MAX_FILE_BYTES;
        if fits { Ok(()) } else { Err(too_large()) }
    }
}

impl View for Reporter<'_> {
    fn end_log(&mut self) -> io::Result<()> {
        self.logs[self.ended].end();
        self.transcripts.iter_mut().for_each(|transcripts| transcripts[self.ended].end());
        self.ended += 1;
        Ok(())
    }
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
