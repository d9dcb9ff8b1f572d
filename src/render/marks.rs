//! Marks the words that changed in a line of a hunk.

use super::Screen;
use super::page::{SIDE_STYLES, SIGNS};
use crate::text::safe;
use std::ops::Range;
use unicode_width::UnicodeWidthStr;

/// A removed (side 0) or added line. Without colour, its marks are carets on a second line.
pub fn marked(side: usize, text: &str, marks: &[Range<usize>], screen: Screen) -> String {
    let style = SIDE_STYLES[side];
    let (mut line, mut carets) =
        (screen.paint(style, &format!("{} ", SIGNS[side])), "  ".to_owned());
    let mut push = |range: Range<usize>, is_marked: bool| {
        let piece = safe(text.as_bytes().get(range).unwrap_or_default()).replace('\t', "  ");
        line += &screen.paint(if is_marked { style.invert() } else { style }, &piece);
        carets += &if is_marked { "^" } else { " " }.repeat(piece.width());
    };
    let mut done = 0;
    for mark in marks {
        push(done..mark.start, false);
        push(mark.clone(), true);
        done = mark.end;
    }
    push(done..text.len(), false);
    // A wrapped line would have its carets under other words.
    if screen.colour || marks.is_empty() || (screen.is_terminal && carets.len() > screen.width) {
        return line;
    }
    format!("{line}\n{}", carets.trim_end())
}
