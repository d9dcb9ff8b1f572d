//! The pane that says who printed the line under the cursor.

use super::text::{self, pass_style};
use crate::browse::index::{Index, Kept};
use crate::browse::outline::{Node, pass_label};
use crate::browse::state::State;
use crate::catalog::file_name;
use crate::input::source_tree::SourceTree;
use crate::model::Origin;
use crate::text::{fit, place, safe};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::Paragraph;
use unicode_width::UnicodeWidthStr;

const ORIGIN_ROWS: u16 = 3;
/// A lower window needs all its rows for the lines.
const MIN_HEIGHT_FOR_ORIGIN: u16 = 8;
const MIN_HEIGHT_FOR_SOURCE: u16 = 16;

pub fn height(state: &State<'_>, available: u16) -> u16 {
    let has_source = state.setting.tree.is_some() && state.shows_source;
    match available {
        ..MIN_HEIGHT_FOR_ORIGIN => 0,
        MIN_HEIGHT_FOR_SOURCE.. if has_source => ORIGIN_ROWS + available / 4,
        _ => ORIGIN_ROWS,
    }
}

pub fn draw(frame: &mut Frame<'_>, area: Rect, state: &State<'_>, index: &Index, current: &Kept) {
    let (model, attribution, width) = (state.setting.model, current.attribution, area.width.into());
    let section = current.entry.section as usize;
    let mut title = Line::from("─ ".dim());
    title.push_span(Span::styled(
        pass_label(model, attribution.pass),
        pass_style(state, attribution.pass),
    ));
    title.extend((!current.entry.certain).then(|| " (uncertain)".into()));
    if index.outline.section(section).function.is_some() {
        let name = index.outline.label(Node::Function { section }, model, state.setting.demangle);
        title.push_span(format!(" in {}", fit(&name, width)));
    }
    title.push_span(" ");

    let mut rows = Vec::new();
    if let Some(site) = attribution.origin {
        let origin = model.origin(site);
        let release = model.release_of(site).map(|release| format!(" (LLVM {release})"));
        let describe = |file| {
            let place = place(file, origin.line) + release.as_deref().unwrap_or_default();
            format!("{place}  {}", origin.function.unwrap_or_default())
        };
        let whole = Some(describe(origin.file)).filter(|whole| whole.width() <= width);
        let message = attribution.message.map(|message| model.message(message)).unwrap_or_default();
        let plain = |text: &str| fit(&safe(text.as_bytes()).replace('\t', " "), width).into_owned();
        rows.push(plain(&whole.unwrap_or_else(|| describe(file_name(origin.file)))).into());
        rows.push(plain(message.trim()).dim().into());
        if let Some(tree) = state.setting.tree.as_ref().filter(|_| area.height > ORIGIN_ROWS) {
            let warning = tree.mismatch(model.release_of(site));
            let room = (area.height - ORIGIN_ROWS - u16::from(warning.is_some())).max(1);
            rows.extend(warning.map(|warning| plain(&warning).yellow().into()));
            rows.extend(source(tree, origin, room.into(), width));
        }
    } else {
        rows.push("No debug macro is known to print this line.".dim().into());
    }
    let rule = "─".repeat(width.saturating_sub(title.width()));
    title.push_span(rule.dim());
    rows.insert(0, title);
    frame.render_widget(Paragraph::new(rows), area);
}

/// The condition that led to a site stands above it, so the site is in the middle.
fn source(tree: &SourceTree, origin: Origin<'_>, rows: u32, width: usize) -> Vec<Line<'static>> {
    let excerpt = match tree.around(origin, rows / 2, rows - rows / 2 - 1) {
        Ok(excerpt) => excerpt,
        Err(error) => return vec![safe(format!("{error:#}").as_bytes()).into_owned().into()],
    };
    let row = |(number, code): (u32, &str)| {
        let is_site = Some(number) == origin.line;
        let mut row = Line::from(format!("{number:>5}{} ", if is_site { '>' } else { ' ' }).dim());
        let style = if is_site { Style::new().bold() } else { Style::new() };
        row.extend(text::spans(&text::cells(code.as_bytes(), None, width), style));
        row
    };
    excerpt.numbered().map(row).collect()
}
