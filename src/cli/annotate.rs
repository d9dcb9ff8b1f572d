//! Adds to each decoded line what its stack and the build's match tables say.

use super::status::tell;
use crate::analysis::stacks::Overruler;
use crate::decode::{Line, Sink};
use crate::input::stacks_file;
use crate::input::{Input, LogStacks};
use crate::match_tables::{MatchTables, Tracker, Use};
use crate::model::Model;
use crate::views::View;
use std::io;

/// Stands between the decoder and a view.
pub struct Annotated<'a> {
    view: &'a mut dyn View,
    stacks: Option<(LogStacks, Overruler<'a>)>,
    /// The lines whose stacks have been taken.
    lines_taken: u64,
    tables: Option<(&'a MatchTables, Tracker<'a>)>,
}

/// Those that `input` brings along, or that lie beside its file.
pub fn stacks_of(input: &mut Input) -> anyhow::Result<Option<LogStacks>> {
    match (input.stacks.take(), input.file()) {
        (None, Some(log)) => stacks_file::open_beside(&log),
        (Some(stacks), _) => Ok(Some(stacks)),
        (None, None) => Ok(None),
    }
}

impl<'a> Annotated<'a> {
    pub fn new(
        view: &'a mut dyn View,
        model: &'a Model,
        stacks: Option<LogStacks>,
        tables: Option<&'a MatchTables>,
    ) -> Annotated<'a> {
        Annotated {
            view,
            stacks: stacks.map(|stacks| (stacks, Overruler::new(model))),
            lines_taken: 0,
            tables: tables.map(|tables| (tables, Tracker::new(tables))),
        }
    }
}

impl Sink for Annotated<'_> {
    fn line(&mut self, line: &Line<'_>) -> io::Result<()> {
        let mut step = None;
        if let Some((tables, tracker)) = &mut self.tables {
            match tracker.step(line) {
                Ok(found) => step = found,
                Err(error) if tables.usage == Use::Required => return Err(io::Error::other(error)),
                Err(error) => {
                    tell(format!("{error:#}; no pattern is named from here on"));
                    self.tables = None;
                }
            }
        }
        let mut line = Line { table_step: step.as_ref(), ..*line };
        let Some((stacks, overruler)) = &mut self.stacks else { return self.view.line(&line) };
        let skipped = line.number.saturating_sub(self.lines_taken + 1);
        line.stacks = stacks.nth(skipped as usize).unwrap_or_default();
        self.lines_taken = line.number;
        overruler.hand_on(&line, self.view)
    }
}

impl View for Annotated<'_> {
    fn watched_line(&self) -> Option<u64> {
        self.view.watched_line()
    }

    fn is_live(&self) -> bool {
        self.view.is_live()
    }

    fn pause(&mut self, quiet: bool) -> io::Result<()> {
        self.view.pause(quiet)
    }
}
