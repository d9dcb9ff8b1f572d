//! Turns the bytes of a line into cells: safe, with tabs expanded and matches marked.

use crate::browse::state::State;
use crate::model::PassId;
use crate::render::pass_colour;
use crate::text::{fit, safe};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::Span;
use regex::bytes::Regex;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

const TAB_WIDTH: usize = 8;
const MAX_CHARACTER_BYTES: usize = 4;

#[derive(Clone, Copy)]
pub struct Cell {
    character: char,
    is_match: bool,
}

impl Cell {
    fn width(self) -> usize {
        self.character.width().unwrap_or(0)
    }
}

/// The cells of `bytes`. Of a long line, only a little more than the first `columns`.
pub fn cells(bytes: &[u8], pattern: Option<&Regex>, columns: usize) -> Vec<Cell> {
    let text = safe(&bytes[..bytes.len().min((columns + 2) * MAX_CHARACTER_BYTES)]);
    let matches = pattern.into_iter().flat_map(|pattern| pattern.find_iter(text.as_bytes()));
    let mut matches = matches.peekable();
    let (mut cells, mut column) = (Vec::new(), 0);
    for (at, character) in text.char_indices() {
        while matches.next_if(|found| found.end() <= at).is_some() {}
        let is_match = matches.peek().is_some_and(|found| found.start() <= at);
        let (character, count) = match character {
            '\t' => (' ', TAB_WIDTH - column % TAB_WIDTH),
            _ => (character, 1),
        };
        let cell = Cell { character, is_match };
        cells.extend(std::iter::repeat_n(cell, count));
        column += cell.width() * count;
    }
    cells
}

pub fn split(cells: &[Cell], columns: usize) -> (&[Cell], &[Cell]) {
    let mut used = 0;
    let fitting = cells.iter().take_while(|cell| {
        used += cell.width();
        used <= columns
    });
    cells.split_at(fitting.count())
}

/// As `split`, but after a space if one is near the end, so that a number stays whole.
pub fn split_at_word(cells: &[Cell], columns: usize) -> (&[Cell], &[Cell]) {
    let (fitting, rest) = split(cells, columns);
    match fitting.iter().rposition(|cell| cell.character == ' ') {
        Some(space) if !rest.is_empty() && space >= fitting.len() / 2 => cells.split_at(space + 1),
        _ => (fitting, rest),
    }
}

/// The cells in `style`, with the matches standing out.
pub fn spans(cells: &[Cell], style: Style) -> impl Iterator<Item = Span<'static>> {
    cells.chunk_by(|a, b| a.is_match == b.is_match).map(move |run| {
        let span = Span::styled(run.iter().map(|cell| cell.character).collect::<String>(), style);
        if run[0].is_match { span.reversed() } else { span }
    })
}

/// `left` and `right` at the two ends of `width` columns. `left` gives way.
pub fn pair(left: &str, right: &str, width: usize) -> String {
    let left = fit(left, width.saturating_sub(right.width() + 1));
    let gap = width.saturating_sub(left.width() + right.width());
    format!("{left}{:gap$}{right}", "")
}

pub fn pass_style(state: &State<'_>, pass: Option<PassId>) -> Style {
    let name = pass.filter(|_| state.setting.colour).map(|it| state.setting.model.pass_name(it));
    name.map_or(Style::new(), |name| Style::new().fg(Color::Indexed(pass_colour(name))))
}
