//! Tables that fit the screen, and the same tables as Markdown.

mod column;
mod fitted;

use super::markdown::markdown_text;
use super::screen::pass_colour;
use crate::text::{NO_PASS, safe};
use column::Sizing;
use rustc_hash::FxHashMap;
use serde::ser::{Serialize, SerializeStruct, Serializer};
use std::io::{self, Write};
use std::ops::Range;

pub use column::Column;

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum TableFormat {
    #[default]
    Table,
    Json,
    Markdown,
}

/// Lines of a log, to which the HTML report links.
#[derive(Debug, Clone, Copy, serde::Serialize)]
pub struct LogLines {
    /// The log's index. A page about one log needs none.
    log: Option<usize>,
    first: u64,
    last: u64,
}

impl LogLines {
    pub fn new(first: u64, last: u64) -> LogLines {
        LogLines { log: None, first, last }
    }
    pub fn one(line: u64) -> LogLines {
        LogLines::new(line, line)
    }
    pub fn in_log(self, index: usize) -> LogLines {
        LogLines { log: Some(index), ..self }
    }
}

/// One line of safe text.
#[derive(Debug, Clone, Default, serde::Serialize)]
pub struct Cell {
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    colour: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<LogLines>,
}

impl Cell {
    pub fn pass(name: &str) -> Cell {
        Cell::from(name).coloured_as(Some(name))
    }
    pub fn pass_or_none(name: Option<&str>) -> Cell {
        name.map_or_else(|| NO_PASS.into(), Cell::pass)
    }
    /// In the HTML report, the cell is a link to this line of the log with this index.
    pub fn leading_to(self, log: usize, line: u64) -> Cell {
        self.leading_to_lines(LogLines::one(line).in_log(log))
    }
    pub fn leading_to_lines(self, lines: LogLines) -> Cell {
        Cell { at: Some(lines), ..self }
    }
    pub fn coloured_as(mut self, pass: Option<&str>) -> Cell {
        self.colour = pass.map(pass_colour);
        self
    }
}

impl<T: AsRef<str>> From<T> for Cell {
    fn from(text: T) -> Cell {
        Cell { text: safe(text.as_ref().as_bytes()).replace('\t', " "), ..Cell::default() }
    }
}

/// Rows of cells under titles. A summary may have a row for each of 200,000 functions, so the text
/// of all the cells shares one buffer.
#[derive(Debug, Default)]
pub struct Table {
    columns: Vec<Column>,
    text: String,
    /// Row after row: where each cell's text ends, and its colour.
    cells: Vec<(u32, Option<u8>)>,
    /// The lines that a cell leads to, by its row and column.
    links: FxHashMap<(usize, usize), LogLines>,
    notes: FxHashMap<usize, Vec<String>>,
    has_total: bool,
    is_list: bool,
}

impl Table {
    pub fn new(columns: impl IntoIterator<Item = Column>) -> Table {
        Table { columns: columns.into_iter().collect(), ..Table::default() }
    }

    /// A table that stands under a heading, with no titles. Nothing in it is cut, and a program
    /// that reads it gets each row on one line.
    pub fn list(columns: impl IntoIterator<Item = Column>) -> Table {
        Table { is_list: true, ..Table::new(columns) }
    }

    pub fn push_note(&mut self, note: String) {
        self.notes.entry(self.rows().end - 1).or_default().push(note);
    }

    /// Adds a row. Missing cells are empty.
    pub fn push(&mut self, cells: impl IntoIterator<Item = Cell>) {
        let cells = cells.into_iter().chain(std::iter::repeat_with(Cell::default));
        let row = self.rows().end;
        for (column, cell) in cells.take(self.columns.len()).enumerate() {
            self.links.extend(cell.at.map(|at| ((row, column), at)));
            self.text += &cell.text;
            self.cells.push((self.text.len() as u32, cell.colour));
        }
    }

    pub fn push_total(&mut self, cells: impl IntoIterator<Item = Cell>) {
        self.push(cells);
        self.has_total = true;
    }

    fn shown(&self) -> Vec<usize> {
        let is_shown = |&at: &usize| !(self.columns[at].unless_constant && self.is_constant(at));
        (0..self.columns.len()).filter(is_shown).collect()
    }

    fn rows(&self) -> Range<usize> {
        0..self.cells.len().checked_div(self.columns.len()).unwrap_or(0)
    }

    fn text(&self, row: usize, column: usize) -> &str {
        let cell = row * self.columns.len() + column;
        let start = cell.checked_sub(1).map_or(0, |before| self.cells[before].0);
        &self.text[start as usize..self.cells[cell].0 as usize]
    }

    fn colour(&self, row: usize, column: usize) -> Option<u8> {
        self.cells[row * self.columns.len() + column].1
    }

    fn is_constant(&self, column: usize) -> bool {
        let mut texts =
            self.rows().map(|row| self.text(row, column)).filter(|text| !text.is_empty());
        let first = texts.next();
        texts.all(|text| Some(text) == first)
    }

    pub(super) fn write_markdown(&self, out: &mut impl Write) -> io::Result<()> {
        let mut shown = self.shown();
        shown.retain(|&at| self.columns[at].kind != Sizing::Bar);
        let mut write_row = |cell: &dyn Fn(usize) -> String| {
            let cells: Vec<_> = shown.iter().map(|&at| cell(at)).collect();
            writeln!(out, "| {} |", cells.join(" | "))
        };
        write_row(&|at| self.columns[at].title.to_owned())?;
        write_row(&|at| {
            if self.columns[at].kind == Sizing::Number { "---:" } else { "---" }.to_owned()
        })?;
        self.rows().try_for_each(|row| write_row(&|at| markdown_text(self.text(row, at))))
    }
}

impl Serialize for Table {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let shown = self.shown();
        let cell = |row, column| Cell {
            text: self.text(row, column).to_owned(),
            colour: self.colour(row, column),
            at: self.links.get(&(row, column)).copied(),
        };
        let columns: Vec<_> = shown.iter().map(|&at| self.columns[at]).collect();
        let rows: Vec<Vec<_>> =
            self.rows().map(|row| shown.iter().map(|&at| cell(row, at)).collect()).collect();
        let mut table = serializer.serialize_struct("Table", 2)?;
        table.serialize_field("columns", &columns)?;
        table.serialize_field("rows", &rows)?;
        table.end()
    }
}
