//! The summary: counts of lines by pass, message or function, after any alarms.

mod holes;
mod options;
mod rows;
mod tables;
mod tally;

pub use options::Options;

use crate::decode::{Line, Sink};
use crate::events::alarm::{self, Alarm, Watch};
use crate::model::{Model, Release};
use crate::render::table::{TableFormat, markdown_text};
use crate::render::{self, Screen, counted, grouped};
use crate::views::View;
use crate::views::filter::{ADD_MARKERS, Filter};
use options::Grouping;
use serde::Serialize;
use std::io::{self, Write};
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
    watch: Watch,
    alarms: Vec<Alarm<'a>>,
}

/// The summary as JSON.
#[derive(Serialize)]
struct Document<'a> {
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    alarms: &'a [Alarm<'a>],
    lines: u64,
    llvm: Option<Release>,
    rows: &'a [rows::Row<'a>],
}

impl<'a> Summary<'a> {
    /// An empty summary. Fails if the options do not go together.
    pub fn new(
        model: &'a Model,
        filter: Filter<'a>,
        options: &'a Options,
        demangle: bool,
    ) -> anyhow::Result<Self> {
        let grouping = options.grouping(!filter.chosen_passes().is_empty())?;
        Ok(Summary {
            model,
            filter,
            options,
            grouping,
            demangle,
            lines: 0,
            tally: Tally::new(grouping, options.expand),
            log_name: None,
            watch: Watch::default(),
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

    /// Writes the summary. A table ends with `release_note`, which says what `release` is.
    pub fn write(
        &self,
        out: &mut impl Write,
        format: TableFormat,
        screen: Screen,
        release: Option<Release>,
        release_note: Option<String>,
    ) -> io::Result<()> {
        let rows =
            rows::of(&self.tally, self.model, self.grouping, self.options.sort, self.demangle);
        let (shown, rest) = rows.split_at(self.options.top.unwrap_or(usize::MAX).min(rows.len()));
        if format == TableFormat::Json {
            let document =
                Document { alarms: &self.alarms, lines: self.lines, llvm: release, rows: shown };
            return render::json::write_line(out, &document);
        }
        alarm::write(out, &self.alarms, format, screen)?;
        if rows.is_empty() {
            return Ok(());
        }
        let totals = self.tally.totals();
        tables::of(self.grouping, shown, rest, &totals).write(out, format, screen)?;

        let all = totals.all;
        let selected = (all.lines < self.lines).then(|| {
            format!("{} of {} selected.", grouped(all.lines), counted(self.lines, "line"))
        });
        let uncertain = (all.uncertain > 0).then(|| {
            let share = tables::percent(all.uncertain, all.lines);
            format!("The pass of {} ({share}) is uncertain.", counted(all.uncertain, "line"))
        });
        let notes: Vec<_> = [selected, uncertain, release_note].into_iter().flatten().collect();
        if !notes.is_empty() {
            writeln!(out)?;
        }
        notes.iter().try_for_each(|note| match format {
            TableFormat::Markdown => writeln!(out, "{}", markdown_text(note)),
            _ => writeln!(out, "{}", screen.paint(anstyle::Style::new().dimmed(), note)),
        })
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
        let watch = std::mem::take(&mut self.watch);
        self.alarms.extend(watch.finish(self.model, self.log_name.as_deref(), self.demangle));
        Ok(())
    }
}
