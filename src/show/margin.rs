//! The margin of `--format text`: line number, pass, origin, and a mark for an uncertain line.

use super::Role;
use crate::decode::Line;
use crate::model::{Model, Origin, PassId};
use crate::render::{self, Screen, file_name, fit, place, safe};
use anstyle::Style;
use unicode_width::UnicodeWidthStr;

/// Enough for ten million lines.
pub const NUMBER_WIDTH: usize = 7;
/// The number and its space, and the mark, the rule and its space.
const FRAME_WIDTH: usize = NUMBER_WIDTH + 4;
/// The margin ends at a tab stop, so that the text lines up as it does in the log.
const TAB_WIDTH: usize = 8;
const USUAL_WIDTH: usize = 56;
const GREATEST_WIDTH: usize = 72;
const USUAL_PASS_WIDTH: usize = 17;

/// Lays out the margin.
pub struct Margin {
    screen: Screen,
    /// A longer name pushes the origin to the right.
    pass_width: usize,
    /// Of the pass and the origin together.
    label_width: usize,
}

impl Margin {
    /// If it is known that `only_passes` will be shown, the margin is as wide as their sites need.
    pub fn new(model: &Model, only_passes: &[PassId], screen: Screen) -> Margin {
        let (mut pass_width, mut width) = (USUAL_PASS_WIDTH, USUAL_WIDTH);
        if let Some(longest) = only_passes.iter().map(|&pass| model.pass_name(pass).width()).max() {
            let mut sites = model.listed_sites();
            sites.retain(|site| {
                site.passes.iter().any(|pass| only_passes.binary_search(pass).is_ok())
            });
            let origins = sites.iter().map(|site| model.origin(site.origin));
            if let Some(origin) =
                origins.map(|origin| place(file_name(origin.file), origin.line).width()).max()
            {
                let needed = (FRAME_WIDTH + longest + 1 + origin + 1).next_multiple_of(TAB_WIDTH);
                if needed <= GREATEST_WIDTH {
                    (pass_width, width) = (longest, needed);
                }
            }
        }
        Margin { screen, pass_width, label_width: width - FRAME_WIDTH }
    }

    /// The part of the margin that is the same for all the lines of one site.
    pub fn label(&self, pass: Option<&str>, origin: Option<Origin<'_>>) -> Vec<u8> {
        let Some(name) = pass else {
            return format!(" {:1$}", "-", self.label_width).into_bytes();
        };
        let number =
            origin.and_then(|origin| origin.line).map_or(String::new(), |line| format!(":{line}"));
        let file = safe(origin.map_or("", |origin| file_name(origin.file)).as_bytes());
        let pass = safe(name.as_bytes());
        // The pass is what filters take, so the file's name gives way first.
        let pass =
            fit(&pass, self.label_width.saturating_sub(1 + file.width().min(8) + number.len()));
        let room = self.label_width.saturating_sub(pass.width() + 1);
        let origin = format!("{}{number}", fit(&file, room.saturating_sub(number.len())));
        let spare = room.saturating_sub(origin.width());
        let indent = self.pass_width.saturating_sub(pass.width()).min(spare);
        let pass = self.screen.paint(render::pass_style(name), &pass);
        let origin = self.screen.paint(Style::new().dimmed(), &origin);
        format!(" {pass} {:indent$}{origin}{:1$}", "", spare - indent).into_bytes()
    }

    /// Appends the margin, with the `label` of the line's site, and the text.
    #[inline]
    pub fn push_row(row: &mut Vec<u8>, line: &Line<'_>, role: Role, label: &[u8]) {
        render::push_number(row, line.number, NUMBER_WIDTH);
        row.extend_from_slice(label);
        row.push(if line.certain { b' ' } else { b'?' });
        row.extend_from_slice(if role == Role::Selected { "│" } else { "┆" }.as_bytes());
        if !line.text.is_empty() {
            row.push(b' ');
            render::push_safe(row, line.text);
        }
    }
}
