//! Decisions for people: a heading for each function, and a row for each decision.

use crate::analysis::decisions::Decision;
use crate::render::page::{self, Block};
use crate::render::table::{Cell, Column, Table};
use crate::render::{NO_FUNCTION, demangle, fit};
use indexmap::IndexMap;
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

const MAX_SUBJECT_WIDTH: usize = 72;
/// A longer cell pushes the rest of its own row aside, and no other.
const MAX_ALIGNED_WIDTHS: [usize; 4] = [48, 48, 36, 64];
const REASON: usize = 3;
const INDENT: &str = "  ";
const GAP: &str = "   ";
const NO_REASON: &str = "the log gives no reason";

/// The decisions, in the order of the logs. It is also the JSON format.
#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub decisions: Vec<Listed>,
    #[serde(skip)]
    pub demangle: bool,
    #[serde(skip)]
    pub layout: Layout,
}

#[derive(Debug, Serialize)]
pub struct Listed {
    /// The log's name, if it is one of several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
    #[serde(flatten)]
    pub decision: Decision,
}

/// How the rows are set. A reason is never cut, since it is what was asked for.
#[derive(Debug, Default, Clone, Copy)]
pub enum Layout {
    #[default]
    Tables,
    /// Plain rows. In one wider than this, the reason gets a line of its own.
    Rows { width: usize },
}

/// Decisions of one function that read the same.
struct Row<'r> {
    first: &'r Decision,
    count: usize,
}

/// `call helper`, `loop for.body`.
pub fn subject_label(decision: &Decision, demangles: bool) -> String {
    let subject = demangle::in_table(&decision.subject, demangles);
    format!("{} {}", decision.noun, fit(&subject, MAX_SUBJECT_WIDTH)).trim_start().to_owned()
}

impl page::Report for Report {
    fn page(&self) -> Vec<Block> {
        let mut functions = IndexMap::<_, IndexMap<_, Row<'_>>>::new();
        for Listed { log, decision: first } in &self.decisions {
            let Decision { kind, subject, position, verdict, reason, tried, .. } = first;
            let rows = functions.entry((log, &first.ir_function)).or_default();
            let row = rows.entry((kind, subject, position, verdict, reason, tried));
            row.or_insert(Row { first, count: 0 }).count += 1;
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
            match self.layout {
                Layout::Tables => page.push(self.table(&rows)),
                Layout::Rows { width } => self.plain_rows(&mut page, &rows, width),
            }
        }
        page
    }
}

impl Report {
    /// The subject, position, verdict and reason.
    fn cells(&self, &Row { first, count }: &Row<'_>) -> [String; 4] {
        let times = if count > 1 { format!(" ×{count}") } else { String::new() };
        let no_reason = if first.done == Some(false) { NO_REASON } else { "" };
        [
            subject_label(first, self.demangle) + &times,
            first.position.clone().unwrap_or_default(),
            first.verdict.clone(),
            first.reason.as_deref().unwrap_or(no_reason).to_owned(),
        ]
    }

    fn table(&self, rows: &[Row<'_>]) -> Block {
        let [subject, position, verdict] = ["subject", "position", "verdict"].map(Column::whole);
        let [line, last] = ["line", "last line"].map(Column::number);
        let mut table =
            Table::new([subject, position, verdict, Column::text("reason"), line, last]);
        for row in rows {
            let mut cells = self.cells(row);
            cells[REASON].extend(row.first.tried.iter().map(|tried| format!("; tried {tried}")));
            let lines = [row.first.line, row.first.last_line].map(|line| line.to_string());
            table.push(cells.iter().chain(&lines).map(Cell::from));
        }
        Block::Table(table)
    }

    fn plain_rows(&self, page: &mut Vec<Block>, rows: &[Row<'_>], width: usize) {
        let cells: Vec<_> = rows.iter().map(|row| self.cells(row)).collect();
        let widths: [usize; 4] = std::array::from_fn(|column| {
            let widest = cells.iter().map(|row| row[column].width()).max();
            widest.unwrap_or(0).min(MAX_ALIGNED_WIDTHS[column])
        });
        let set = |cells: &[String], Decision { line, last_line, .. }: &Decision| {
            let mut text = INDENT.to_owned();
            for (cell, &width) in cells.iter().zip(&widths).filter(|(_, width)| **width > 0) {
                text.extend([cell, &" ".repeat(width.saturating_sub(cell.width())), GAP]);
            }
            match line == last_line {
                true => format!("{text}line {line}"),
                false => format!("{text}lines {line}-{last_line}"),
            }
        };
        for (cells, Row { first, .. }) in cells.iter().zip(rows) {
            let beneath = |text: &str| Block::Sentence(format!("{}{text}", INDENT.repeat(3)));
            let whole = set(cells, first);
            if whole.width() <= width {
                page.push(Block::Sentence(whole));
            } else {
                page.push(Block::Sentence(set(&cells[..REASON], first)));
                page.extend((!cells[REASON].is_empty()).then(|| beneath(&cells[REASON])));
            }
            page.extend(first.tried.iter().map(|tried| beneath(&format!("tried {tried}"))));
        }
    }
}
