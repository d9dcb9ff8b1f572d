//! The result of a summary, and its table.

use super::alarms;
use crate::analysis::alarm::Alarm;
use crate::catalog::file_name;
use crate::ir::demangle;
use crate::model::Release;
use crate::render::page::{self, Block};
use crate::render::table::{Cell, Column, Table};
use crate::text::{NO_PASS, UNKNOWN, counted, grouped};
use crate::views::summary::{Counts, Filling, Grouping, Row, Subject, Totals, has_words};
use serde::Serialize;

const BAR_WIDTH: usize = 6;
const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];

#[derive(Serialize)]
pub struct Report<'a> {
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub alarms: &'a [Alarm],
    pub lines: u64,
    pub llvm: Option<Release>,
    pub rows: Vec<Row<'a>>,
    #[serde(skip)]
    pub rest: Vec<Row<'a>>,
    #[serde(skip)]
    pub totals: Totals,
    #[serde(skip)]
    pub grouping: Grouping,
    #[serde(skip)]
    pub release_note: Option<String>,
}

impl page::Report for Report<'_> {
    fn page(&self) -> Vec<Block> {
        let mut page: Vec<_> = self.alarms.iter().flat_map(alarms::page).collect();
        let Counts { lines, uncertain, .. } = self.totals.all;
        if lines == 0 {
            return page;
        }
        page.push(Block::Table(self.table()));
        let mut notes = Vec::new();
        if lines < self.lines {
            notes.push(format!("{} of {} selected.", grouped(lines), counted(self.lines, "line")));
        }
        if uncertain > 0 {
            let (count, share) = (counted(uncertain, "line"), percent(uncertain, lines));
            notes.push(format!("The pass of {count} ({share}) is uncertain."));
        }
        notes.extend(self.release_note.clone());
        if !notes.is_empty() {
            page.push(Block::Blank);
        }
        page.extend(notes.into_iter().map(Block::Note));
        page
    }
}

/// `12.3%`, and never `0.0%` for something.
fn percent(part: u64, whole: u64) -> String {
    match 100.0 * part as f64 / whole as f64 {
        share if share < 0.05 => "<0.1%".to_owned(),
        share if share >= 99.95 && part < whole => ">99.9%".to_owned(),
        _ if part == whole => "100%".to_owned(),
        share => format!("{share:.1}%"),
    }
}

fn columns(grouping: Grouping) -> Vec<Column> {
    let (subject, detail) = match grouping {
        Grouping::Pass => ("pass", "commonest message"),
        Grouping::Function => ("IR function", "largest pass"),
        Grouping::SourceFunction => ("source function", "file"),
        Grouping::RunningPass => ("running pass", "largest pass"),
        Grouping::Message => {
            return vec![
                Column::number("lines"),
                Column::number("count"),
                Column::text("message"),
                Column::name("pass").unless_constant().beneath_if_narrow(),
                Column::whole("site").beneath_if_narrow(),
                Column::name("source function").beneath_if_narrow(),
            ];
        }
    };
    vec![
        Column::name(subject),
        Column::number("lines"),
        Column::number("share"),
        Column::bar(),
        Column::number("messages"),
        Column::text(detail),
    ]
}

fn filling_cells(filling: &Filling<'_>) -> [Cell; 3] {
    let values = filling.values.map_or("(others)".to_owned(), |values| values.join(" · "));
    [Cell::default(), grouped(filling.count).into(), format!("  ↳ {values}").into()]
}

impl Report<'_> {
    fn table(&self) -> Table {
        let largest = self.rows.iter().map(|row| row.counts.lines).max().unwrap_or(0);
        let mut table = Table::new(columns(self.grouping));
        for row in &self.rows {
            self.push_row(&mut table, row, largest);
        }
        if !self.rest.is_empty() {
            let title = format!("({} more)", grouped(self.rest.len() as u64));
            table.push(self.sum(&title, self.rest.iter().map(|row| row.counts).sum(), ""));
        }
        let of_no_pass = match self.totals.lines_of_no_pass {
            0 => String::new(),
            lines => format!("{} of no pass", grouped(lines)),
        };
        table.push_total(self.sum("total", self.totals.all, &of_no_pass));
        table
    }

    /// The bar of a row with the `largest` count is full.
    fn push_row(&self, table: &mut Table, row: &Row<'_>, largest: u64) {
        let Row { subject, counts, is_unknown } = row;
        let no_pass = if *is_unknown { UNKNOWN } else { NO_PASS };
        let named = |name: Option<&str>| Cell::from(name.unwrap_or(UNKNOWN));
        let pass_cell = |pass: Option<&str>| pass.map(Cell::pass).unwrap_or_default();
        let (subject, pass, detail) = match subject {
            Subject::Pass { pass, commonest_message } => {
                let message = commonest_message.as_deref().unwrap_or_default();
                (pass.map_or(no_pass.into(), Cell::pass), pass, message.trim().into())
            }
            Subject::Function { ir_function, largest_pass: pass } => (
                named(ir_function.as_deref().map(demangle::shortened).as_deref()),
                pass,
                pass_cell(*pass),
            ),
            Subject::RunningPass { running_pass, largest_pass: pass } => {
                (named(*running_pass), pass, pass_cell(*pass))
            }
            Subject::SourceFunction { source_function, source_file, largest_pass: pass } => {
                let subject = if pass.is_some() { named(*source_function) } else { no_pass.into() };
                (subject, pass, source_file.map_or("", file_name).into())
            }
            Subject::Message { pass, message, example, stand_in, source, holes } => {
                let message = match (message, example) {
                    (Some(message), Some(example)) if !has_words(message) => {
                        format!("e.g. {}", example.trim())
                    }
                    (Some(message), _) => message.trim().to_owned(),
                    (None, _) if pass.is_none() => no_pass.to_owned(),
                    (None, _) => {
                        stand_in.map_or(UNKNOWN.into(), |it| format!("e.g. {}", it.trim()))
                    }
                };
                table.push([
                    grouped(counts.lines).into(),
                    grouped(counts.messages).into(),
                    message.into(),
                    pass_cell(*pass),
                    source.site().into(),
                    source.function.unwrap_or_default().into(),
                ]);
                holes.iter().flatten().for_each(|filling| table.push(filling_cells(filling)));
                return;
            }
        };
        let eighths =
            (counts.lines as f64 / largest as f64 * (8 * BAR_WIDTH) as f64).round() as usize;
        let bar = Cell::from("█".repeat(eighths / 8) + EIGHTHS[eighths % 8]).coloured_as(*pass);
        table.push(self.cells(subject, *counts, bar, detail));
    }

    fn sum(&self, title: &str, counts: Counts, remark: &str) -> Vec<Cell> {
        if self.grouping != Grouping::Message {
            return self.cells(title.into(), counts, Cell::default(), remark.into());
        }
        let title = if remark.is_empty() { title.to_owned() } else { format!("{title}, {remark}") };
        [grouped(counts.lines), grouped(counts.messages), title].map(Cell::from).into()
    }

    fn cells(&self, subject: Cell, counts: Counts, bar: Cell, detail: Cell) -> Vec<Cell> {
        let [lines, messages] = [counts.lines, counts.messages].map(|count| grouped(count).into());
        let share = percent(counts.lines, self.totals.all.lines);
        vec![subject, lines, share.into(), bar, messages, detail]
    }
}
