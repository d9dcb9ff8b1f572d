//! The list of decisions, which covers the panes.

use super::text;
use crate::browse::decisions::{cells_of, position_of};
use crate::browse::index::Index;
use crate::browse::state::State;
use crate::text::fit;
use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::{Row, Table};
use unicode_width::UnicodeWidthStr;

const MAX_FUNCTION_WIDTH: u16 = 32;

pub fn draw(frame: &mut Frame<'_>, area: Rect, state: &State<'_>, index: &Index, selected: usize) {
    let (decisions, height) = (&index.decisions, usize::from(area.height));
    let first = selected.saturating_sub(height / 2).min(decisions.len().saturating_sub(height));
    let number_width = decisions.last().map_or(0, |last| last.line.to_string().len());
    let function_width = (area.width / 5).min(MAX_FUNCTION_WIDTH);
    let longest_position = decisions.iter().map(|it| position_of(it).width()).max().unwrap_or(0);
    let position_width = longest_position.min(usize::from(area.width / 4));
    let with_matches = |words: &str| {
        let cells = text::cells(words.as_bytes(), state.pattern.as_ref(), area.width.into());
        Line::from_iter(text::spans(&cells, Style::new()))
    };
    let rows = decisions.iter().enumerate().skip(first).take(height).map(|(at, decision)| {
        let (mark, style) =
            if at == selected { ('>', Style::new().reversed()) } else { (' ', Style::new()) };
        let [function, position, words] = cells_of(decision, state.setting.demangle);
        let cells = [
            Line::raw(format!("{mark}{:>number_width$}", decision.line)),
            with_matches(&fit(&function, function_width.into())),
            with_matches(&fit_position(&position, position_width)),
            with_matches(&words),
        ];
        Row::new(cells).style(style)
    });
    let widths = [number_width as u16 + 1, function_width, position_width as u16];
    let widths = widths.map(Constraint::Length).into_iter().chain([Constraint::Fill(1)]);
    frame.render_widget(Table::new(rows, widths), area);
}

/// The file's name gives way, since the line is what tells the rows apart.
fn fit_position(position: &str, width: usize) -> String {
    let (file, line) = position.split_at(position.rfind(':').unwrap_or(position.len()));
    format!("{}{line}", fit(file, width.saturating_sub(line.len())))
}
