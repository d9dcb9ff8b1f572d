//! The pane of the outline. It marks the cursor's function and pass, or else the selection.

use super::text::{pair, pass_style};
use crate::browse::index::{Index, Kept};
use crate::browse::outline::Node;
use crate::browse::state::State;
use crate::text::grouped;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;
use ratatui::widgets::Paragraph;

pub fn draw(frame: &mut Frame<'_>, area: Rect, state: &State<'_>, index: &Index, current: &Kept) {
    let outline = &index.outline;
    let at_cursor = || outline.node_of(current.entry.section as usize, current.attribution.pass);
    let marked = state.selection.unwrap_or_else(at_cursor);
    let rows = State::outline_rows(marked, index);
    let height = usize::from(area.height);
    let place = rows.iter().position(|&row| row == marked).unwrap_or_default();
    let first = place.saturating_sub(height / 2).min(rows.len().saturating_sub(height));
    let mut visible: Vec<Node> = rows.into_iter().skip(first).take(height).collect();
    // A long list of passes keeps its function in sight.
    if let [top @ Node::Pass { .. }, _, ..] = &mut visible[..]
        && let Some(section) = top.section()
    {
        *top = Node::Function { section };
    }

    let draw_row = |node: Node| {
        let (indent, mut style) = match node {
            Node::Run(_) => ("", Style::new()),
            Node::Function { .. } => (" ", Style::new().bold()),
            Node::Pass { section, share } => {
                let pass = outline.section(section).shares[share].pass;
                match state.sight.shows(pass) {
                    true => ("  ", pass_style(state, pass)),
                    false => (" -", Style::new().dim()),
                }
            }
        };
        if state.selection == Some(node) {
            style = style.reversed();
        }
        let mark = if node == marked { '>' } else { ' ' };
        let label = outline.label(node, state.setting.model, state.setting.demangle);
        let lines = grouped(outline.shares(node).map(|share| share.lines).sum());
        Line::styled(pair(&format!("{mark}{indent}{label}"), &lines, area.width.into()), style)
    };
    frame
        .render_widget(Paragraph::new(visible.into_iter().map(draw_row).collect::<Vec<_>>()), area);
}
