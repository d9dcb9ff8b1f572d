//! Which lines `show` shows.
//!
//! The filters give each line its visibility. Wideners, one for each option in use, then change
//! that, and may hold lines back to do so. Every line comes out, in order, so that the hidden ones
//! can be counted.

mod block;
mod context;
mod nested;
mod value;
mod widener;

pub use widener::{Next, Visibility};

use crate::analysis::{AnalysedLine as Line, selection::FilterResults};
use crate::model::{Model, PassId};
use std::io;
use widener::Widener;

/// What to show besides the selected lines, or in their place.
pub struct Widening<'a> {
    /// The passes of `--nested`, for whose sake other passes' lines are kept.
    pub nested_in: &'a [PassId],
    pub values: &'a [String],
    pub to_blocks: bool,
    pub lines_before: usize,
    pub lines_after: usize,
}

pub struct Show<'a> {
    /// The filters that a widener applies in its own way.
    waived: FilterResults,
    wideners: Vec<Box<dyn Widener + 'a>>,
}

impl<'a> Show<'a> {
    pub fn new(model: &'a Model, widening: Widening<'a>) -> Self {
        let Widening { nested_in, values, to_blocks, lines_before, lines_after } = widening;
        let mut show = Show { waived: FilterResults::empty(), wideners: Vec::new() };
        if !nested_in.is_empty() {
            show.waived = FilterResults::OTHER_PASS;
            show.wideners.push(Box::new(nested::Nested::new(model, nested_in)));
        }
        if !values.is_empty() {
            show.wideners.push(Box::new(value::Values::new(values)));
        }
        if to_blocks {
            show.wideners.push(Box::new(block::Blocks::new(model)));
        }
        if lines_before > 0 || lines_after > 0 {
            show.wideners.push(Box::new(context::Context::new(lines_before, lines_after)));
        }
        show
    }

    pub fn is_plain(&self) -> bool {
        self.wideners.is_empty()
    }

    pub fn line(&mut self, line: &Line<'_>, output: &mut Next<'_>) -> io::Result<()> {
        let is_selected = (line.annotations.filters - self.waived).select_line();
        let shown = if is_selected { Visibility::Selected } else { Visibility::Hidden };
        pass_on(&mut self.wideners, output, line, shown)
    }

    /// Hands on what would be shown if the log ended here. Unless it `has_ended`, it may go on.
    pub fn drain(&mut self, has_ended: bool, output: &mut Next<'_>) -> io::Result<()> {
        let mut wideners = &mut self.wideners[..];
        while let [widener, later @ ..] = wideners {
            let next: &mut Next<'_> = &mut |line, shown| pass_on(later, output, line, shown);
            if has_ended { widener.finish(next) } else { widener.hurry(next) }?;
            wideners = later;
        }
        Ok(())
    }
}

fn pass_on(
    wideners: &mut [Box<dyn Widener + '_>],
    output: &mut Next<'_>,
    line: &Line<'_>,
    shown: Visibility,
) -> io::Result<()> {
    let [widener, later @ ..] = wideners else { return output(line, shown) };
    widener.push(line, shown, &mut |line, shown| pass_on(later, output, line, shown))
}
