//! Tables that fit the screen, and the same tables as Markdown.

use super::{Screen, fit, pass_colour, safe};
use comfy_table::{Attribute, CellAlignment, Color, LineStyle, TableStyle};
use std::io::{self, Write};
use unicode_width::UnicodeWidthStr;

const GAP: usize = 2;
/// Text is given this much before names are given more than `MIN_NAME_WIDTH`.
const MIN_TEXT_WIDTH: usize = 20;
const MIN_NAME_WIDTH: usize = 12;
/// With less room for its text than this, a row takes a second line.
const ROOMY_TEXT_WIDTH: usize = 36;

/// The values of `--format` for a table.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum TableFormat {
    #[default]
    Table,
    Json,
    Markdown,
}

/// A column's title and behaviour.
#[derive(Debug, Clone, Copy)]
pub struct Column {
    title: &'static str,
    kind: Kind,
    unless_constant: bool,
    beneath_if_narrow: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    Number,
    Whole,
    Bar,
    Name,
    Text,
}

impl Column {
    /// Aligned to the right, and never cut.
    pub fn number(title: &'static str) -> Column {
        Column::new(title, Kind::Number)
    }
    /// Never cut.
    pub fn whole(title: &'static str) -> Column {
        Column::new(title, Kind::Whole)
    }
    /// A picture of the column before it, which Markdown goes without.
    pub fn bar() -> Column {
        Column::new("", Kind::Bar)
    }
    /// Cut only when cutting the text is not enough.
    pub fn name(title: &'static str) -> Column {
        Column::new(title, Kind::Name)
    }
    /// Takes the room that is left. A table has at most one.
    pub fn text(title: &'static str) -> Column {
        Column::new(title, Kind::Text)
    }
    /// Left out if all its cells that are not empty say the same.
    pub fn unless_constant(mut self) -> Column {
        self.unless_constant = true;
        self
    }
    /// On a narrow screen, moves to a line of its own under the text.
    pub fn beneath_if_narrow(mut self) -> Column {
        self.beneath_if_narrow = true;
        self
    }

    fn new(title: &'static str, kind: Kind) -> Column {
        Column { title, kind, unless_constant: false, beneath_if_narrow: false }
    }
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

    /// Writes Markdown if that is the `format`, and otherwise for the `screen`.
    pub fn write(
        &self,
        out: &mut impl Write,
        format: TableFormat,
        screen: Screen,
    ) -> io::Result<()> {
        let shown = (0..self.columns.len())
            .filter(|&at| !(self.columns[at].unless_constant && self.is_constant(at)));
        match format {
            TableFormat::Markdown => {
                let shown: Vec<_> =
                    shown.filter(|&at| self.columns[at].kind != Kind::Bar).collect();
                self.write_markdown(out, &shown)
            }
            _ => self.write_fitted(out, shown.collect(), screen),
        }
    }

    fn is_constant(&self, column: usize) -> bool {
        let mut texts =
            self.rows.iter().map(|row| &row[column].text).filter(|text| !text.is_empty());
        let first = texts.next();
        texts.all(|text| Some(text) == first)
    }

    fn write_markdown(&self, out: &mut impl Write, shown: &[usize]) -> io::Result<()> {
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

    fn write_fitted(
        &self,
        out: &mut impl Write,
        mut shown: Vec<usize>,
        screen: Screen,
    ) -> io::Result<()> {
        let mut widths: Vec<_> = (0..self.columns.len()).map(|at| self.natural_width(at)).collect();
        let text = shown.iter().copied().find(|&at| self.columns[at].kind == Kind::Text);
        let mut beneath = Vec::new();
        if let Some(text) = text {
            let room = |shown: &[usize]| {
                (screen.width + widths[text]).saturating_sub(span(shown, &widths))
            };
            if room(&shown) < widths[text].min(ROOMY_TEXT_WIDTH) {
                (beneath, shown) =
                    shown.iter().partition(|&&at| self.columns[at].beneath_if_narrow);
            }
            if !beneath.is_empty() {
                widths[text] = widths[text].max(span(&beneath, &widths));
            }
        }
        self.shrink(&shown, &mut widths, screen.width);

        let mut table = comfy_table::Table::new();
        table
            .force_no_tty()
            .load_style(TableStyle::new().header_separator(LineStyle::none().fill('─')));
        if screen.colour {
            table.enforce_styling();
        }
        let title = |&at: &usize| comfy_table::Cell::new(fit(self.columns[at].title, widths[at]));
        table.set_header(shown.iter().map(|at| title(at).add_attribute(Attribute::Bold)));
        for row in &self.rows {
            table.add_row(shown.iter().map(|&at| {
                let cell = comfy_table::Cell::new(fit(&row[at].text, widths[at]));
                row[at]
                    .colour
                    .into_iter()
                    .fold(cell, |cell, colour| cell.fg(Color::AnsiValue(colour)))
            }));
            let rest =
                beneath.iter().map(|&at| row[at].text.as_str()).filter(|text| !text.is_empty());
            let rest = rest.collect::<Vec<_>>().join("  ");
            if !rest.is_empty() {
                table.add_row(shown.iter().map(|&at| {
                    match Some(at) == text {
                        true => comfy_table::Cell::new(fit(&format!("  {rest}"), widths[at]))
                            .add_attribute(Attribute::Dim),
                        false => comfy_table::Cell::new(""),
                    }
                }));
            }
        }
        for (column, &at) in table.column_iter_mut().zip(&shown) {
            column.set_padding((if at == shown[0] { 0 } else { GAP as u16 }, 0));
            if self.columns[at].kind == Kind::Number {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        let mut lines: Vec<_> = table.lines().collect();
        if self.has_total && self.rows.len() > 1 {
            lines.insert(lines.len() - 1, lines[1].clone());
        }
        lines.iter().try_for_each(|line| writeln!(out, "{}", line.trim_end()))
    }

    fn natural_width(&self, column: usize) -> usize {
        let cells = self.rows.iter().map(|row| row[column].text.width());
        cells.fold(self.columns[column].title.width(), usize::max)
    }

    /// Takes what is too much from the text, then from the names, and then from the text again.
    fn shrink(&self, shown: &[usize], widths: &mut [usize], available: usize) {
        for (kind, least) in
            [(Kind::Text, MIN_TEXT_WIDTH), (Kind::Name, MIN_NAME_WIDTH), (Kind::Text, 1)]
        {
            for &at in shown.iter().filter(|&&at| self.columns[at].kind == kind) {
                let excess = span(shown, widths).saturating_sub(available);
                widths[at] -= excess.min(widths[at].saturating_sub(least));
            }
        }
    }
}

/// The width of `columns` side by side.
fn span(columns: &[usize], widths: &[usize]) -> usize {
    columns.iter().map(|&at| widths[at] + GAP).sum::<usize>().saturating_sub(GAP)
}

/// Safe `text` as Markdown that shows just that text, in a cell or a paragraph.
pub fn markdown_text(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '|' | '`' | '*' | '_' | '[' | ']' | '~' | '$' => {
                escaped.extend(['\\', character])
            }
            _ => escaped.push(character),
        }
    }
    escaped
}
