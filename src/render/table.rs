//! Tables that fit the screen, and the same tables as Markdown.

use super::columns::{GAP, Kind, Layout};
use super::screen::{Screen, pass_colour};
use super::text::{NO_PASS, fit, markdown_text, safe};
use anstyle::Style;
use comfy_table::{
    Attribute, CellAlignment, Color, ColumnConstraint, LineStyle, TableStyle, Width,
};
use rustc_hash::FxHashMap;
use serde::ser::{Serialize, SerializeStruct, Serializer};
use std::io::{self, Write};
use std::ops::Range;
use unicode_width::UnicodeWidthStr;

pub use super::columns::Column;

/// comfy-table takes two kilobytes a row, so it is given a long table in parts.
const ROWS_AT_ONCE: usize = 1024;

/// The values of `--format` for a table.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum TableFormat {
    #[default]
    Table,
    Json,
    Markdown,
}

/// The index of a log, and the number of a line in it.
type LogLine = (usize, u64);

/// One line of safe text.
#[derive(Debug, Clone, Default, serde::Serialize)]
pub struct Cell {
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    colour: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<LogLine>,
}

impl Cell {
    /// The name of a pass, in its colour.
    pub fn pass(name: &str) -> Cell {
        Cell::from(name).coloured_as(Some(name))
    }
    /// The same, or the words for no pass.
    pub fn pass_or_none(name: Option<&str>) -> Cell {
        name.map_or_else(|| NO_PASS.into(), Cell::pass)
    }
    /// In the HTML report, the cell is a link to this line of the log with this index.
    pub fn leading_to(self, log: usize, line: u64) -> Cell {
        Cell { at: Some((log, line)), ..self }
    }
    /// The cell in the colour of `pass`.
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
#[derive(Debug)]
pub struct Table {
    columns: Vec<Column>,
    text: String,
    /// Row after row: where each cell's text ends, and its colour.
    cells: Vec<(u32, Option<u8>)>,
    /// By row and column.
    links: FxHashMap<(usize, usize), LogLine>,
    has_total: bool,
}

impl Table {
    /// A table with no rows.
    pub fn new(columns: impl IntoIterator<Item = Column>) -> Table {
        let columns = columns.into_iter().collect();
        Table {
            columns,
            text: String::new(),
            cells: Vec::new(),
            links: FxHashMap::default(),
            has_total: false,
        }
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

    /// Adds the last row, which is set apart.
    pub fn push_total(&mut self, cells: impl IntoIterator<Item = Cell>) {
        self.push(cells);
        self.has_total = true;
    }

    /// The columns that are not left out.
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
        shown.retain(|&at| self.columns[at].kind != Kind::Bar);
        let mut write_row = |cell: &dyn Fn(usize) -> String| {
            let cells: Vec<_> = shown.iter().map(|&at| cell(at)).collect();
            writeln!(out, "| {} |", cells.join(" | "))
        };
        write_row(&|at| self.columns[at].title.to_owned())?;
        write_row(&|at| {
            if self.columns[at].kind == Kind::Number { "---:" } else { "---" }.to_owned()
        })?;
        self.rows().try_for_each(|row| write_row(&|at| markdown_text(self.text(row, at))))
    }

    pub(super) fn write_fitted(&self, out: &mut impl Write, screen: Screen) -> io::Result<()> {
        let natural = (0..self.columns.len()).map(|at| self.natural_width(at)).collect();
        let total = self.rows().last().filter(|_| self.has_total);
        let text_column = self.columns.iter().position(|column| column.kind == Kind::Text);
        let least_text = total.zip(text_column).map_or(0, |(row, at)| self.text(row, at).width());
        let layout = Layout::new(&self.columns, &self.shown(), natural, screen.width, least_text);
        let head = self.draw(0..0, &layout, screen);
        let [titles, rule, ..] = &head[..] else {
            return Ok(());
        };
        let rule = format!("{rule:─<0$}", layout.second_line_end);
        writeln!(out, "{}\n{rule}", titles.trim_end())?;
        for start in self.rows().step_by(ROWS_AT_ONCE) {
            let rows = start..self.rows().end.min(start + ROWS_AT_ONCE);
            for (row, line) in rows.clone().zip(&self.draw(rows, &layout, screen)[2..]) {
                if row > 0 && Some(row) == total {
                    writeln!(out, "{rule}")?;
                }
                writeln!(out, "{}", line.trim_end())?;
                let cells = layout.beneath.iter().map(|&at| self.text(row, at));
                let second = cells.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("  ");
                if !second.is_empty() {
                    let second = fit(&second, layout.second_line_end - layout.indent);
                    let second = screen.paint(Style::new().dimmed(), &second);
                    writeln!(out, "{}{second}", " ".repeat(layout.indent))?;
                }
            }
        }
        Ok(())
    }

    /// The titles, a rule, and the first line of each of `rows`.
    fn draw(&self, rows: Range<usize>, layout: &Layout, screen: Screen) -> Vec<String> {
        let Layout { beside, widths, .. } = layout;
        let mut table = comfy_table::Table::new();
        table
            .force_no_tty()
            .load_style(TableStyle::new().header_separator(LineStyle::none().fill('─')));
        if screen.colour {
            table.enforce_styling();
        }
        let title = |&at: &usize| comfy_table::Cell::new(fit(self.columns[at].title, widths[at]));
        table.set_header(beside.iter().map(|at| title(at).add_attribute(Attribute::Bold)));
        for row in rows {
            table.add_row(beside.iter().map(|&at| {
                let cell = comfy_table::Cell::new(fit(self.text(row, at), widths[at]));
                match self.colour(row, at) {
                    Some(colour) => cell.fg(Color::AnsiValue(colour)),
                    None => cell,
                }
            }));
        }
        for (column, &at) in table.column_iter_mut().zip(beside) {
            let gap = if at == beside[0] { 0 } else { GAP };
            let width = u16::try_from(gap + widths[at]).unwrap_or(u16::MAX);
            column.set_padding((gap as u16, 0));
            column.set_constraint(ColumnConstraint::LowerBoundary(Width::Fixed(width)));
            if self.columns[at].kind == Kind::Number {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        table.lines().collect()
    }

    fn natural_width(&self, column: usize) -> usize {
        let cells = self.rows().map(|row| self.text(row, column).width());
        cells.fold(self.columns[column].title.width(), usize::max)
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
