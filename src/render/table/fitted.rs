//! Writes a table for a screen. comfy-table shares the width out, and cuts what does not fit.

use super::{Column, Table, column::Sizing};
use crate::render::Screen;
use crate::text::{fit, safe};
use anstyle::Style;
use comfy_table::{
    Attribute, CellAlignment, Color, ColumnConstraint, ContentArrangement, TableStyle, Width,
};
use std::borrow::Cow;
use std::io::{self, Write};
use unicode_width::UnicodeWidthStr;

/// comfy-table takes two kilobytes a row, so it is given a long table in parts.
const ROWS_AT_ONCE: usize = 1024;
/// With less room for its text than this, a row takes a second line.
const ROOMY_TEXT_WIDTH: usize = 36;
/// Names are cut only to leave this much for the other columns.
const WIDTH_BESIDE_NAMES: usize = 52;
const SECOND_LINE_INDENT: &str = "      ";

impl Table {
    pub fn write_fitted(&self, out: &mut impl Write, screen: Screen) -> io::Result<()> {
        let widest: Vec<_> = (0..self.columns.len()).map(|at| self.widest_text(at)).collect();
        let mut shown = self.shown();
        shown.retain(|&at| !self.is_list || !widest[at].is_empty());
        let room = |&at: &usize| match self.columns[at].kind {
            Sizing::Text => widest[at].width().min(ROOMY_TEXT_WIDTH) + self.gap(),
            _ => widest[at].width() + self.gap(),
        };
        let is_narrow = shown.iter().map(room).sum::<usize>()
            > screen.width + usize::from(!self.is_list) * self.gap()
            && (screen.is_terminal || !self.is_list);
        let (beneath, beside): (Vec<_>, Vec<_>) =
            shown.iter().partition(|&&at| is_narrow && self.columns[at].beneath_if_narrow);
        let draw = |rows: &[usize]| self.draw(rows, &beside, &widest, screen);
        let mut rule = String::new();
        if !self.is_list {
            let [titles, full_row] = &draw(&[])[..] else { return Ok(()) };
            rule = "─".repeat(full_row.width());
            writeln!(out, "{}\n{rule}", titles.trim_end())?;
        }
        let is_aligned = |row| {
            beside.iter().all(|&at| self.text(row, at).width() <= self.columns[at].aligned_width)
        };
        let rows = Vec::from_iter(self.rows());
        let parts = rows.chunk_by(|&a, &b| is_aligned(a) && is_aligned(b));
        for rows in parts.flat_map(|rows| rows.chunks(ROWS_AT_ONCE)) {
            for (&row, line) in rows.iter().zip(&draw(rows)[2..]) {
                if self.has_total && row > 0 && row + 1 == self.rows().end {
                    writeln!(out, "{rule}")?;
                }
                writeln!(out, "{}", line.trim_end())?;
                self.write_beneath(out, row, &beneath, screen)?;
            }
        }
        Ok(())
    }

    fn write_beneath(
        &self,
        out: &mut impl Write,
        row: usize,
        columns: &[usize],
        screen: Screen,
    ) -> io::Result<()> {
        let cells = columns.iter().map(|&at| self.text(row, at)).filter(|text| !text.is_empty());
        let second = Some(cells.collect::<Vec<_>>().join("  ")).filter(|text| !text.is_empty());
        for text in second.iter().chain(self.notes.get(&row).into_iter().flatten()) {
            let text = format!("{SECOND_LINE_INDENT}{}", safe(text.as_bytes()));
            match self.is_list {
                true => writeln!(out, "{text}")?,
                false => writeln!(
                    out,
                    "{}",
                    screen.paint(Style::new().dimmed(), &fit(&text, screen.width))
                )?,
            }
        }
        Ok(())
    }

    /// A line for the titles, one for the `widest` cells, and one for each of `rows`. With the widest
    /// cells in every part of a table, comfy-table lays all the parts out alike.
    fn draw(
        &self,
        rows: &[usize],
        columns: &[usize],
        widest: &[Cow<'_, str>],
        screen: Screen,
    ) -> Vec<String> {
        let mut table = comfy_table::Table::new();
        // With a delimiter that no cell has, a cell is cut at any character, and not after a word.
        table.force_no_tty().load_style(TableStyle::new()).set_delimiter('\n');
        if screen.colour {
            table.enforce_styling();
        }
        if !self.is_list {
            table.set_content_arrangement(ContentArrangement::Dynamic);
            table.set_width(u16::try_from(screen.width).unwrap_or(u16::MAX));
        }
        let mut add_row = |cell: &dyn Fn(usize) -> comfy_table::Cell| {
            let mut row = comfy_table::Row::from(columns.iter().map(|&at| cell(at)));
            row.max_height(1);
            table.add_row(row);
        };
        add_row(&|at| {
            comfy_table::Cell::new(self.columns[at].title).add_attribute(Attribute::Bold)
        });
        add_row(&|at| comfy_table::Cell::new(&widest[at]));
        for &row in rows {
            add_row(&|at| {
                let cell = comfy_table::Cell::new(self.text(row, at));
                self.colour(row, at)
                    .into_iter()
                    .fold(cell, |cell, it| cell.fg(Color::AnsiValue(it)))
            });
        }
        let names = columns.iter().filter(|&&at| self.columns[at].kind == Sizing::Name).count();
        let name_width = screen.width.saturating_sub(WIDTH_BESIDE_NAMES) / names.max(1);
        let total = self.rows().last().filter(|_| self.has_total);
        for (column, &at) in table.column_iter_mut().zip(columns) {
            let gap = if at != columns[0] { self.gap() } else { 2 * usize::from(self.is_list) };
            column.set_padding((gap as u16, 0));
            let at_least =
                |width: usize| ColumnConstraint::LowerBoundary(Width::Fixed((gap + width) as u16));
            column.set_constraint(match self.columns[at].kind {
                Sizing::Text => at_least(total.map_or(0, |row| self.text(row, at).width())),
                Sizing::Name => at_least(widest[at].width().min(name_width)),
                _ => ColumnConstraint::ContentWidth,
            });
            if self.columns[at].kind == Sizing::Number {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        table.lines().collect()
    }

    fn gap(&self) -> usize {
        if self.is_list { 3 } else { 2 }
    }

    fn widest_text(&self, column: usize) -> Cow<'_, str> {
        let Column { title, aligned_width, .. } = self.columns[column];
        let cells = self.rows().map(|row| self.text(row, column)).chain([title]);
        fit(cells.max_by_key(|text| text.width()).unwrap_or_default(), aligned_width)
    }
}
