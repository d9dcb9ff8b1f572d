//! Decisions for people: a heading for each function, and a row for each decision.

use crate::analysis::decisions::Decision;
use crate::ir::{demangle, without_numbers};
use crate::render::page::{self, Block};
use crate::render::table::{Cell, Column, Table};
use crate::text::NO_FUNCTION;
use crate::views::why::{Listed, subject_label};
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

/// The subject, position, verdict and reason are aligned up to these widths.
const ALIGNED_WIDTHS: [usize; 4] = [48, 48, 36, 64];
const REASON: usize = 3;
pub const NO_REASON: &str = "the log gives no reason";

/// The decisions, in the order of the logs. It is also the JSON format.
#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub decisions: Vec<Listed>,
    #[serde(skip)]
    pub demangle: bool,
    #[serde(skip)]
    pub is_markdown: bool,
}

struct Row<'r> {
    first: &'r Decision,
    count: usize,
    /// The distinct causes and hints of the row's decisions.
    notes: IndexSet<String>,
}

impl page::Report for Report {
    fn page(&self) -> Vec<Block> {
        let mut functions = IndexMap::<_, IndexMap<_, Row<'_>>>::new();
        for Listed { log, decision: first } in &self.decisions {
            let rows = functions.entry((log, &first.ir_function)).or_default();
            let mut key = self.cells(first, 1);
            // Where the column tells instructions apart, a value's changing number does not.
            if first.column.is_some() {
                key = key.map(|cell| without_numbers(&cell));
            }
            let row = rows.entry((key, &first.tried));
            let row = row.or_insert(Row { first, count: 0, notes: IndexSet::new() });
            row.count += 1;
            row.notes.extend(first.further_cause().map(|cause| format!("cause: {cause}")));
            row.notes.extend(first.hint.as_ref().map(|hint| format!("hint: {hint}")));
        }
        let mut page = Vec::new();
        for ((log, function), rows) in functions {
            if !page.is_empty() {
                page.push(Block::Blank);
            }
            let name =
                demangle::in_table(function.as_deref().unwrap_or(NO_FUNCTION), self.demangle);
            let aside = log.as_ref().map(|log| format!("  in {log}"));
            page.push(Block::Heading(name.into_owned(), aside.unwrap_or_default()));
            let rows: Vec<_> = rows.into_values().collect();
            let table = if self.is_markdown { self.table(&rows) } else { self.list(&rows) };
            page.push(Block::Table(table));
        }
        page
    }
}

impl Report {
    fn cells(&self, first: &Decision, count: usize) -> [String; 4] {
        let times = if count > 1 { format!(" ×{count}") } else { String::new() };
        let no_reason = if first.done == Some(false) { NO_REASON } else { "" };
        let place = first.place().map(|it| it.shortened().to_string());
        [
            subject_label(first, self.demangle) + &times,
            place.or(first.position.clone()).unwrap_or_default(),
            first.verdict.clone(),
            first.reason.as_deref().unwrap_or(no_reason).to_owned(),
        ]
    }

    fn table(&self, rows: &[Row<'_>]) -> Table {
        let [subject, position, verdict] = ["subject", "position", "verdict"].map(Column::whole);
        let [line, last] = ["line", "last line"].map(Column::number);
        let mut table =
            Table::new([subject, position, verdict, Column::text("reason"), line, last]);
        for row in rows {
            let mut cells = self.cells(row.first, row.count);
            cells[REASON].extend(row.first.tried.iter().map(|tried| format!("; tried {tried}")));
            cells[REASON].extend(row.notes.iter().map(|note| format!("; {note}")));
            let lines = [row.first.line, row.first.last_line].map(|line| line.to_string());
            table.push(cells.iter().chain(&lines).map(Cell::from));
        }
        table
    }

    fn list(&self, rows: &[Row<'_>]) -> Table {
        let [subject, position, verdict, reason] =
            ALIGNED_WIDTHS.map(|width| Column::whole("").aligned_up_to(width));
        let (reason, lines) = (reason.beneath_if_narrow(), Column::whole(""));
        let mut list = Table::list([subject, position, verdict, reason, lines]);
        for row in rows {
            let Decision { line, last_line, tried, remarks_file, .. } = row.first;
            let lines = if line == last_line {
                format!("line {line}")
            } else {
                format!("lines {line}-{last_line}")
            };
            let lines = remarks_file.iter().fold(lines, |lines, file| format!("{lines} of {file}"));
            list.push(self.cells(row.first, row.count).iter().chain([&lines]).map(Cell::from));
            tried.iter().for_each(|tried| list.push_note(format!("tried {tried}")));
            row.notes.iter().for_each(|note| list.push_note(note.clone()));
        }
        list
    }
}
