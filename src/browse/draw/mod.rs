//! Lays out the screen, and draws its last row and the list of keys.

mod decisions;
mod lineage;
mod lines;
mod origin;
mod outline;
mod text;

use super::index::Index;
use super::keys::HELP;
use super::outline::pass_label;
use super::state::{Following, Prompt, State};
use crate::text::{counted, fit, grouped, safe};
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Borders, Paragraph};
use std::io;
use unicode_width::UnicodeWidthStr;

/// A narrower window shows the outline only while the keys go there, and then alone.
const MIN_WIDTH_FOR_BOTH_PANES: u16 = 60;
const MAX_OUTLINE_WIDTH: u16 = 40;

/// Draws everything, after scrolling so that the cursor is on the screen.
pub fn screen(frame: &mut Frame<'_>, state: &mut State<'_>, index: &Index) -> io::Result<()> {
    let status_rows = u16::from(frame.area().height > 1);
    let [body, status] = Layout::vertical([Fill(1), Length(status_rows)]).areas(frame.area());
    if let Some(first) = &mut state.help {
        *first = HELP.len().saturating_sub(body.height.into()).min(*first);
        help(frame, body, *first);
    } else if let Some(selected) = state.decision {
        decisions::draw(frame, body, state, index, selected);
    } else if let Some(Following::Shown { rows, selected }) = &state.following {
        lineage::draw(frame, body, rows, *selected);
    } else if index.line_count() > 0 {
        panes(frame, body, state, index)?;
    }
    last_row(frame, status, state, index)
}

fn panes(
    frame: &mut Frame<'_>,
    area: Rect,
    state: &mut State<'_>,
    index: &Index,
) -> io::Result<()> {
    // A message may have grown into a dump since the cursor came to it.
    state.cursor = state.sight.row(index, state.cursor).start;
    let current = index.line(state.cursor)?;
    let origin_rows = origin::height(state, area.height);
    let [upper, lower] = Layout::vertical([Fill(1), Length(origin_rows)]).areas(area);
    let outline_width = match (area.width >= MIN_WIDTH_FOR_BOTH_PANES, state.selection) {
        (true, None) if !state.shows_outline => 0,
        (true, _) => (area.width / 3).min(MAX_OUTLINE_WIDTH),
        (false, Some(_)) => area.width,
        (false, None) => 0,
    };
    let [left, right] = Layout::horizontal([Length(outline_width), Fill(1)]).areas(upper);
    let borders = if right.is_empty() { Borders::NONE } else { Borders::RIGHT };
    let rule = Block::new().borders(borders).border_style(Style::new().dim());
    outline::draw(frame, rule.inner(left), state, index, &current);
    frame.render_widget(rule, left);
    origin::draw(frame, lower, state, index, &current);
    state.screen_rows = usize::from(upper.height).max(1);
    lines::draw(frame, right, state, index)
}

fn help(frame: &mut Frame<'_>, area: Rect, first: usize) {
    let row = |(keys, meaning): &(&str, &'static str)| {
        Line::from(vec![format!(" {keys:9}").bold(), Span::raw(*meaning)])
    };
    frame.render_widget(Paragraph::new(HELP[first..].iter().map(row).collect::<Vec<_>>()), area);
}

fn last_row(frame: &mut Frame<'_>, area: Rect, state: &State<'_>, index: &Index) -> io::Result<()> {
    let width = usize::from(area.width);
    if let Some(prompt) = &state.prompt {
        let typed = match prompt {
            Prompt::Pattern(text) => format!("/{}", safe(text.as_bytes())),
            Prompt::File(name) => format!("save as Markdown in: {}", safe(name.as_bytes())),
            Prompt::Line(digits) => format!(":{digits}"),
        };
        let overflow = (typed.width() + 1).saturating_sub(width);
        frame.set_cursor_position(((typed.width().saturating_sub(overflow)) as u16, area.y));
        frame.render_widget(Paragraph::new(typed).scroll((0, overflow as u16)), area);
        return Ok(());
    }
    let words = match &state.note {
        Some(note) => safe(note.as_bytes()).into_owned(),
        None if state.help.is_some() => "any other key goes back".to_owned(),
        None if state.decision.is_some() => {
            "Enter: to the decision  /: search  Esc: back".to_owned()
        }
        None if matches!(state.following, Some(Following::Shown { .. })) => {
            "Enter: to this row's line  any other key goes back".to_owned()
        }
        None if state.following.is_some() => "reading on; any key stops it".to_owned(),
        None if state.search.is_some() => "searching; any key stops it".to_owned(),
        None if state.mark.is_some() => "marking  M: save as Markdown  m: cancel".to_owned(),
        None => standing_words(state),
    };
    let mut place = match index.line_count().checked_sub(1) {
        None => "no line yet".to_owned(),
        Some(_) if state.decision.is_some() => {
            let [row, all] = [state.decision.unwrap_or(0) + 1, index.decisions.len()];
            format!("decision {} of {}", grouped(row as u64), grouped(all as u64))
        }
        Some(last) => {
            let number = |position| index.line(position).map(|line| grouped(line.entry.number));
            format!("line {} of {}", number(state.cursor)?, number(last)?)
        }
    };
    if state.is_reading {
        place += ", reading";
    }
    // A note matters more than the place.
    let row = match state.note.is_some() && words.width() + place.len() >= width {
        true => fit(&words, width).into_owned(),
        false => text::pair(&words, &place, width),
    };
    frame.render_widget(Line::raw(row).reversed(), area);
    Ok(())
}

fn standing_words(state: &State<'_>) -> String {
    let (sight, model) = (&state.sight, state.setting.model);
    let passes = match (sight.only, sight.hidden.len()) {
        (Some(only), _) => format!("only {} (a: all)  ", pass_label(model, only)),
        (None, 0) => String::new(),
        (None, hidden) => format!("{} hidden (a: all)  ", counted(hidden as u64, "pass")),
    };
    let other_pane = if state.selection.is_some() { "lines" } else { "outline" };
    format!("{passes}?: keys  Tab: {other_pane}  q: quit")
}
