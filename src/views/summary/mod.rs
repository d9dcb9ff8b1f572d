//! The summary: counts of lines by pass, message or function, after any alarms.

mod holes;
mod options;
mod report;
mod rows;
mod tally;

pub use options::Options;

use crate::analysis::alarm::{Alarm, Watch};
use crate::analysis::filter::{ADD_MARKERS, Filter};
use crate::decode::{Line, Sink};
use crate::model::{Model, Release};
use crate::render::table::TableFormat;
use crate::views::View;
use options::Grouping;
use report::Report;
use std::io;
use tally::Tally;

/// The view that counts lines.
pub struct Summary<'a> {
    model: &'a Model,
    filter: Filter<'a>,
    options: &'a Options,
    grouping: Grouping,
    demangle: bool,
    /// Selected or not.
    lines: u64,
    tally: Tally,
    log_name: Option<String>,
    watch: Watch<'a>,
    alarms: Vec<Alarm<'a>>,
}

impl<'a> Summary<'a> {
    /// An empty summary. Fails if the options do not go together.
    pub fn new(
        model: &'a Model,
        filter: Filter<'a>,
        options: &'a Options,
        demangle: bool,
    ) -> anyhow::Result<Self> {
        let grouping = options.grouping(filter.has_chosen_passes())?;
        Ok(Summary {
            model,
            filter,
            options,
            grouping,
            demangle,
            lines: 0,
            tally: Tally::new(grouping, options.expand),
            log_name: None,
            watch: Watch::new(model),
            alarms: Vec::new(),
        })
    }

    /// Whether any line has been selected.
    pub fn has_selected(&self) -> bool {
        self.tally.cells().next().is_some()
    }

    /// The filter, which has seen the logs.
    pub fn filter(&self) -> &Filter<'a> {
        &self.filter
    }

    /// Why the rows say so little, if the logs lack what they are grouped by.
    pub fn hint(&self) -> Option<String> {
        let lacks_markers = self.grouping == Grouping::RunningPass
            && self.has_selected()
            && !self.tally.has_names();
        lacks_markers.then(|| format!("the log names no running pass: {ADD_MARKERS}"))
    }

    /// The result. Its page ends with `release_note`, which says what release `llvm` is.
    pub fn report(
        &self,
        llvm: Option<Release>,
        release_note: Option<String>,
        format: TableFormat,
    ) -> Report<'_> {
        let Summary { model, grouping, demangle, lines, .. } = *self;
        // Programs expect one row whose pass is null.
        let apart = format != TableFormat::Json;
        let mut rows = rows::of(&self.tally, model, grouping, self.options.sort, demangle, apart);
        let rest = rows.split_off(self.options.top.unwrap_or(usize::MAX).min(rows.len()));
        let totals = self.tally.totals();
        Report { alarms: &self.alarms, lines, llvm, rows, rest, totals, grouping, release_note }
    }
}

impl Sink for Summary<'_> {
    fn line(&mut self, line: &Line<'_>) -> io::Result<()> {
        self.lines += 1;
        self.watch.observe(line);
        if self.filter.matches(line) {
            self.tally.add(line, self.model);
        }
        Ok(())
    }
}

impl View for Summary<'_> {
    fn begin_log(&mut self, name: Option<&str>) -> io::Result<()> {
        self.log_name = name.map(str::to_owned);
        Ok(())
    }

    fn end_log(&mut self) -> io::Result<()> {
        let watch = std::mem::replace(&mut self.watch, Watch::new(self.model));
        self.alarms.extend(watch.finish(self.model, self.log_name.as_deref(), self.demangle));
        Ok(())
    }
}
