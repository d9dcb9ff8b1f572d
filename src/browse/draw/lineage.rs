//! A value's lineage, in place of the panes.

use crate::render::pages::follow::Row;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::widgets::{List, ListState};

pub fn draw(frame: &mut Frame<'_>, area: Rect, rows: &[Row], selected: usize) {
    let list = List::new(rows.iter().map(|row| row.text.as_str()))
        .highlight_style(Style::new().reversed());
    frame.render_stateful_widget(
        list,
        area,
        &mut ListState::default().with_selected(Some(selected)),
    );
}
