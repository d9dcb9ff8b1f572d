//! The margin of `--format text`: line number, pass, origin, and a mark for an uncertain line.

use crate::analysis::AnalysedLine;
use crate::catalog::file_name;
use crate::model::{Model, PassId};
use crate::render::Screen;
use crate::text::{fit, safe};
use crate::views::Source;
use crate::views::show::Visibility;
use anstyle::Style;
use unicode_width::UnicodeWidthStr;

/// The margin has room for the numbers of ten million lines.
pub const NUMBER_WIDTH: usize = 7;
/// The number and its space, and the mark, the rule and its space.
const FRAME_WIDTH: usize = NUMBER_WIDTH + 4;
/// The margin ends at a tab stop, so that the text lines up as it does in the log.
const TAB_WIDTH: usize = 8;
const USUAL_WIDTH: usize = 56;
const GREATEST_WIDTH: usize = 72;
/// A file's name keeps so many columns, however long the pass's name is.
const LEAST_FILE_WIDTH: usize = 8;

pub struct Margin {
    screen: Screen,
    /// The width of the pass on the left and the origin on the right, together.
    label_width: usize,
}

impl Margin {
    /// If it is known that `only_passes` will be shown, the margin is as wide as their sites need.
    pub fn new(model: &Model, only_passes: &[PassId], screen: Screen) -> Margin {
        let needed = widest_label(model, only_passes)
            .map(|label| (FRAME_WIDTH + label).next_multiple_of(TAB_WIDTH))
            .filter(|&needed| needed <= GREATEST_WIDTH);
        Margin { screen, label_width: needed.unwrap_or(USUAL_WIDTH) - FRAME_WIDTH }
    }

    /// The part of the margin that is the same for all the lines of one site.
    pub fn label(&self, pass: Option<&str>, source: Source<'_>) -> Vec<u8> {
        let Some(name) = pass else {
            return format!(" {:1$}", "-", self.label_width).into_bytes();
        };
        let number = source.line.map_or(String::new(), |line| format!(":{line}"));
        let file = safe(source.file.map_or("", file_name).as_bytes());
        let pass = safe(name.as_bytes());
        // The pass is what filters take, so the file's name gives way first.
        let room = self.label_width.saturating_sub(1 + number.len());
        let pass = fit(&pass, room.saturating_sub(file.width().min(LEAST_FILE_WIDTH)));
        let site = format!("{}{number}", fit(&file, room - pass.width()));
        let gap = " ".repeat(self.label_width.saturating_sub(pass.width() + site.width()));
        let pass = self.screen.paint(crate::render::pass_style(name), &pass);
        format!(" {pass}{gap}{}", self.screen.paint(Style::new().dimmed(), &site)).into_bytes()
    }

    /// Appends the margin, with the `label` of the line's site, and the text.
    #[inline]
    pub fn push_row(
        row: &mut Vec<u8>,
        line: &AnalysedLine<'_>,
        visibility: Visibility,
        label: &[u8],
    ) {
        crate::text::push_number(row, line.number, NUMBER_WIDTH);
        row.extend_from_slice(label);
        row.push(if line.certain { b' ' } else { b'?' });
        row.extend_from_slice(
            if visibility == Visibility::Selected { "│" } else { "┆" }.as_bytes(),
        );
        if !line.text.is_empty() {
            row.push(b' ');
            crate::text::push_safe(row, line.text);
        }
    }
}

/// The width of the widest label of any site of `passes`, which are sorted.
fn widest_label(model: &Model, passes: &[PassId]) -> Option<usize> {
    let pass = passes.iter().map(|&pass| model.pass_name(pass).width()).max()?;
    let mut sites = model.listed_sites();
    sites.retain(|site| site.passes.iter().any(|pass| passes.binary_search(pass).is_ok()));
    let site =
        sites.iter().map(|site| Source::of(model, Some(site.origin)).site().width()).max()?;
    Some(pass + 1 + site)
}
