//! The pane of the lines.

use super::text::{self, pass_style};
use crate::browse::index::{Direction, Index, Kept};
use crate::browse::outline::pass_label;
use crate::browse::state::State;
use crate::text::{counted, fit};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;
use std::io;
use unicode_width::UnicodeWidthStr;

/// A pane this wide has room for each line's number and pass.
const MIN_WIDTH_FOR_MARGIN: usize = 110;
const NUMBER_WIDTH: usize = 8;
const PASS_WIDTH: usize = 18;
/// The cursor, and the mark of an uncertain line.
const MARKS_WIDTH: usize = 2;

struct Pane<'p, 'a> {
    state: &'p State<'a>,
    index: &'p Index,
    width: usize,
    height: usize,
}

pub fn draw(
    frame: &mut Frame<'_>,
    area: Rect,
    state: &mut State<'_>,
    index: &Index,
) -> io::Result<()> {
    if area.is_empty() {
        return Ok(());
    }
    let pane = Pane { state, index, width: area.width.into(), height: area.height.into() };
    let top = pane.top()?;
    let (mut shown, mut rows, mut next) = (Vec::new(), 0, Some(top));
    while let Some(row) = next.filter(|_| shown.len() < pane.height) {
        shown.extend(pane.row(row)?);
        rows += usize::from(shown.len() <= pane.height);
        next = state.sight.next_row(index, row, Direction::Down)?;
    }
    if state.wraps && state.selection.is_none() && shown.len() >= pane.height {
        state.screen_rows = rows.max(1);
    }
    (state.top, state.has_jumped) = (top, false);
    frame.render_widget(Paragraph::new(shown), area);
    Ok(())
}

impl Pane<'_, '_> {
    /// The old top, if the cursor can be seen from there.
    fn top(&self) -> io::Result<usize> {
        let State { sight, cursor, top, has_jumped, .. } = self.state;
        let top = sight.nearest_row(self.index, *top)?.unwrap_or(*cursor);
        if !has_jumped {
            return Ok(top.clamp(self.highest_top(self.height)?, *cursor));
        }
        // What follows a match or a block's first line is what the user came for.
        let is_in_sight = (self.highest_top(self.height * 2 / 3)?..=*cursor).contains(&top);
        let is_last = sight.next_row(self.index, *cursor, Direction::Down)?.is_none();
        match is_last {
            true => self.highest_top(self.height),
            false if is_in_sight => Ok(top),
            false => self.highest_top(self.height / 3),
        }
    }

    /// The first row from which the cursor's row ends within `height`.
    fn highest_top(&self, height: usize) -> io::Result<usize> {
        let mut top = self.state.cursor;
        let mut used = self.row(top)?.len();
        while let Some(above) = self.state.sight.next_row(self.index, top, Direction::Up)? {
            used += self.row(above)?.len();
            if used > height {
                break;
            }
            top = above;
        }
        Ok(top)
    }

    /// The row that starts at `position`: several lines of the screen, if it is wrapped.
    fn row(&self, position: usize) -> io::Result<Vec<Line<'static>>> {
        let State { sight, pattern, left, wraps, cursor, .. } = self.state;
        let line = self.index.line(position)?;
        let mut first = self.margin(&line, position);
        let indent = first.width();
        let folded = sight.row(self.index, position).len();
        let tag = (folded > 1).then(|| format!(" [{}]", counted(folded as u64, "line")));
        let room = self.width.saturating_sub(indent + tag.as_ref().map_or(0, String::len)).max(2);
        let height = if *wraps && tag.is_none() { self.height } else { 1 };

        let cells = text::cells(line.text(), pattern.as_ref(), left + room * height);
        let (_, mut rest) = text::split(&cells, *left);
        let style = pass_style(self.state, line.attribution.pass);
        let style = if position == *cursor { style.bold() } else { style };
        let mut shown = Vec::new();
        loop {
            let is_cut = shown.len() + 1 == height && !text::split(rest, room).1.is_empty();
            let piece;
            (piece, rest) = match is_cut {
                true => text::split(rest, room - 1),
                false => text::split_at_word(rest, room),
            };
            first.extend(text::spans(piece, style).chain(is_cut.then(|| "…".dim())));
            if is_cut || rest.is_empty() {
                first.extend(tag.map(Stylize::bold));
                shown.push(first);
                return Ok(shown);
            }
            let next = Line::from(Span::raw(format!("{:>indent$}", "↪")).dim());
            shown.push(std::mem::replace(&mut first, next));
        }
    }

    fn margin(&self, line: &Kept, position: usize) -> Line<'static> {
        let is_current = position == self.state.cursor;
        let is_marked =
            self.state.mark.is_some() && self.state.marked(self.index).contains(&position);
        let mut margin = Line::default();
        if self.width >= MIN_WIDTH_FOR_MARGIN {
            let pass = line.attribution.pass;
            let name = pass.map_or("-".to_owned(), |_| pass_label(self.state.setting.model, pass));
            let name = fit(&name, PASS_WIDTH);
            let padding = " ".repeat(PASS_WIDTH.saturating_sub(name.width()));
            margin.push_span(format!("{:>NUMBER_WIDTH$} ", line.entry.number).dim());
            margin
                .push_span(Span::styled(format!("{name}{padding}"), pass_style(self.state, pass)));
        }
        let doubt = if line.entry.certain { "" } else { "?" };
        let marks = format!(
            "{}{doubt}",
            if is_current {
                ">"
            } else if is_marked {
                "┃"
            } else {
                " "
            }
        );
        margin.push_span(format!("{marks:MARKS_WIDTH$}"));
        if is_current && self.state.selection.is_none() {
            margin.spans.iter_mut().for_each(|span| span.style = span.style.reversed());
        }
        margin
    }
}
