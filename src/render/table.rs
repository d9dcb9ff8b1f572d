//! Tables that fit the screen, and the same tables as Markdown.

use super::columns::{GAP, Kind, Layout};
use super::screen::{Screen, pass_colour};
use super::text::{NO_PASS, fit, markdown_text, safe};
use anstyle::Style;
use comfy_table::{Attribute, CellAlignment, Color, LineStyle, TableStyle};
use std::io::{self, Write};
use unicode_width::UnicodeWidthStr;

pub use super::columns::Column;

/// The values of `--format` for a table.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum TableFormat {
    #[default]
    Table,
    Json,
    Markdown,
}

/// One line of safe text.
#[derive(Debug, Clone, Default)]
pub struct Cell {
    text: String,
    colour: Option<u8>,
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
    /// The cell in the colour of `pass`.
    pub fn coloured_as(mut self, pass: Option<&str>) -> Cell {
        self.colour = pass.map(pass_colour);
        self
    }
}

impl<T: AsRef<str>> From<T> for Cell {
    fn from(text: T) -> Cell {
        Cell { text: safe(text.as_ref().as_bytes()).replace('\t', " "), colour: None }
    }
}

/// Rows of cells under titles.
#[derive(Debug)]
pub struct Table {
    columns: Vec<Column>,
    rows: Vec<Vec<Cell>>,
    has_total: bool,
}

impl Table {
    /// A table with no rows.
    pub fn new(columns: impl IntoIterator<Item = Column>) -> Table {
        Table { columns: columns.into_iter().collect(), rows: Vec::new(), has_total: false }
    }

    /// Adds a row. Missing cells are empty.
    pub fn push(&mut self, cells: impl IntoIterator<Item = Cell>) {
        let mut row: Vec<_> = cells.into_iter().collect();
        row.resize(self.columns.len(), Cell::default());
        self.rows.push(row);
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

    fn is_constant(&self, column: usize) -> bool {
        let mut texts =
            self.rows.iter().map(|row| &row[column].text).filter(|text| !text.is_empty());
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
        self.rows.iter().try_for_each(|row| write_row(&|at| markdown_text(&row[at].text)))
    }

    pub(super) fn write_fitted(&self, out: &mut impl Write, screen: Screen) -> io::Result<()> {
        let natural = (0..self.columns.len()).map(|at| self.natural_width(at)).collect();
        let total = self.rows.last().filter(|_| self.has_total);
        let of_total = total.into_iter().flatten().zip(&self.columns);
        let remark = of_total.filter(|(_, column)| column.kind == Kind::Text);
        let least_text = remark.map(|(cell, _)| cell.text.width()).sum();
        let layout = Layout::new(&self.columns, &self.shown(), natural, screen.width, least_text);
        let lines = self.draw(&layout, screen);
        let [titles, rule, first_lines @ ..] = &lines[..] else {
            return Ok(());
        };
        let rule = format!("{rule:─<0$}", layout.second_line_end);
        writeln!(out, "{}\n{rule}", titles.trim_end())?;
        for (index, (row, line)) in self.rows.iter().zip(first_lines).enumerate() {
            if self.has_total && index > 0 && index + 1 == self.rows.len() {
                writeln!(out, "{rule}")?;
            }
            writeln!(out, "{}", line.trim_end())?;
            let cells = layout.beneath.iter().map(|&at| row[at].text.as_str());
            let second = cells.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("  ");
            if !second.is_empty() {
                let second = fit(&second, layout.second_line_end - layout.indent);
                let second = screen.paint(Style::new().dimmed(), &second);
                writeln!(out, "{}{second}", " ".repeat(layout.indent))?;
            }
        }
        Ok(())
    }

    /// The titles, a rule, and the first line of each row.
    fn draw(&self, Layout { beside, widths, .. }: &Layout, screen: Screen) -> Vec<String> {
        let mut table = comfy_table::Table::new();
        table
            .force_no_tty()
            .load_style(TableStyle::new().header_separator(LineStyle::none().fill('─')));
        if screen.colour {
            table.enforce_styling();
        }
        let title = |&at: &usize| comfy_table::Cell::new(fit(self.columns[at].title, widths[at]));
        table.set_header(beside.iter().map(|at| title(at).add_attribute(Attribute::Bold)));
        for row in &self.rows {
            table.add_row(beside.iter().map(|&at| {
                let cell = comfy_table::Cell::new(fit(&row[at].text, widths[at]));
                match row[at].colour {
                    Some(colour) => cell.fg(Color::AnsiValue(colour)),
                    None => cell,
                }
            }));
        }
        for (column, &at) in table.column_iter_mut().zip(beside) {
            column.set_padding((if at == beside[0] { 0 } else { GAP as u16 }, 0));
            if self.columns[at].kind == Kind::Number {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        table.lines().collect()
    }

    fn natural_width(&self, column: usize) -> usize {
        let cells = self.rows.iter().map(|row| row[column].text.width());
        cells.fold(self.columns[column].title.width(), usize::max)
    }
}
