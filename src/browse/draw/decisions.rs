//! The list of decisions, which covers the panes.

use crate::browse::decisions::{function_of, in_words};
use crate::browse::index::Index;
use crate::browse::state::State;
use crate::text::{fit, safe};
use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::Style;
use ratatui::widgets::{Row, Table};

const MAX_FUNCTION_WIDTH: u16 = 32;

pub fn draw(frame: &mut Frame<'_>, area: Rect, state: &State<'_>, index: &Index, selected: usize) {
    let (decisions, height) = (&index.decisions, usize::from(area.height));
    let first = selected.saturating_sub(height / 2).min(decisions.len().saturating_sub(height));
    let number_width = decisions.last().map_or(0, |last| last.line.to_string().len());
    let function_width = (area.width / 5).min(MAX_FUNCTION_WIDTH);
    let demangles = state.setting.demangle;
    let rows = decisions.iter().enumerate().skip(first).take(height).map(|(at, decision)| {
        let (mark, style) =
            if at == selected { ('>', Style::new().reversed()) } else { (' ', Style::new()) };
        let function = function_of(decision, demangles);
        let cells = [
            format!("{mark}{:>number_width$}", decision.line),
            fit(&safe(function.as_bytes()), function_width.into()).into_owned(),
            safe(in_words(decision, demangles).as_bytes()).into_owned(),
        ];
        Row::new(cells).style(style)
    });
    let [number, function] = [number_width as u16 + 1, function_width].map(Constraint::Length);
    frame.render_widget(Table::new(rows, [number, function, Constraint::Fill(1)]), area);
}
