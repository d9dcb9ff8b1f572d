//! The rows of a summary as a table.

use super::holes::Filling;
use super::options::Grouping;
use super::rows::{Row, Subject, has_words};
use super::tally::{Counts, Totals};
use crate::catalog::file_name;
use crate::render::table::{Cell, Column, Table};
use crate::render::{NO_PASS, grouped};

const BAR_WIDTH: usize = 6;
const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
const UNKNOWN: &str = "(unknown)";

/// The rows that are `shown`, one for the `rest`, and the total.
pub fn of(grouping: Grouping, shown: &[Row<'_>], rest: &[Row<'_>], totals: &Totals) -> Table {
    let layout = Layout {
        is_by_message: grouping == Grouping::Message,
        total: totals.all.lines,
        largest: shown.iter().map(|row| row.counts.lines).max().unwrap_or(0),
    };
    let mut table = Table::new(columns(grouping));
    for row in shown {
        layout.push_row(&mut table, row);
    }
    if !rest.is_empty() {
        let mut counts = Counts::default();
        rest.iter().for_each(|row| counts += row.counts);
        table.push(layout.sum(&format!("({} more)", grouped(rest.len() as u64)), counts, ""));
    }
    let of_no_pass = match totals.lines_of_no_pass {
        0 => String::new(),
        lines => format!("{} of no pass", grouped(lines)),
    };
    table.push_total(layout.sum("total", totals.all, &of_no_pass));
    table
}

/// `12.3%`, and never `0.0%` for something.
pub fn percent(part: u64, whole: u64) -> String {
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

struct Layout {
    is_by_message: bool,
    total: u64,
    /// The row whose bar is full.
    largest: u64,
}

impl Layout {
    fn push_row(&self, table: &mut Table, Row { subject, counts }: &Row<'_>) {
        let named = |name: Option<&str>| Cell::from(name.unwrap_or(UNKNOWN));
        let pass_cell = |pass: Option<&str>| pass.map(Cell::pass).unwrap_or_default();
        let (subject, pass, detail) = match subject {
            Subject::Pass { pass, commonest_message } => {
                let message = commonest_message.as_deref().unwrap_or_default();
                (Cell::pass_or_none(*pass), pass, message.trim().into())
            }
            Subject::Function { ir_function, largest_pass: pass } => {
                (named(ir_function.as_deref()), pass, pass_cell(*pass))
            }
            Subject::RunningPass { running_pass, largest_pass: pass } => {
                (named(*running_pass), pass, pass_cell(*pass))
            }
            Subject::SourceFunction { source_function, source_file, largest_pass: pass } => {
                let subject = if pass.is_some() { named(*source_function) } else { NO_PASS.into() };
                (subject, pass, source_file.map_or("", file_name).into())
            }
            Subject::Message { pass, message, example, source, holes } => {
                let message = match (message, example) {
                    (Some(message), Some(example)) if !has_words(message) => {
                        format!("e.g. {}", example.trim())
                    }
                    (Some(message), _) => message.trim().to_owned(),
                    (None, _) => if pass.is_some() { UNKNOWN } else { NO_PASS }.to_owned(),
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
        let bar = Cell::from(self.bar(counts.lines)).coloured_as(*pass);
        table.push(self.cells(subject, *counts, bar, detail));
    }

    fn sum(&self, title: &str, counts: Counts, remark: &str) -> Vec<Cell> {
        if !self.is_by_message {
            return self.cells(title.into(), counts, Cell::default(), remark.into());
        }
        let title = if remark.is_empty() { title.to_owned() } else { format!("{title}, {remark}") };
        [grouped(counts.lines), grouped(counts.messages), title].map(Cell::from).into()
    }

    fn cells(&self, subject: Cell, counts: Counts, bar: Cell, detail: Cell) -> Vec<Cell> {
        let share = percent(counts.lines, self.total);
        vec![
            subject,
            grouped(counts.lines).into(),
            share.into(),
            bar,
            grouped(counts.messages).into(),
            detail,
        ]
    }

    fn bar(&self, lines: u64) -> String {
        let eighths =
            (lines as f64 / self.largest as f64 * (8 * BAR_WIDTH) as f64).round() as usize;
        "█".repeat(eighths / 8) + EIGHTHS[eighths % 8]
    }
}
