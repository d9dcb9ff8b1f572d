//! The columns of a table, and how they share the screen's width.

use serde::Serialize;

/// Between two columns.
pub const GAP: usize = 2;
/// Text is given this much before names are given more than `MIN_NAME_WIDTH`.
const MIN_TEXT_WIDTH: usize = 12;
const MIN_NAME_WIDTH: usize = 12;
/// With less room for its text than this, a row takes a second line.
const ROOMY_TEXT_WIDTH: usize = 36;
/// A second line starts further left than the text, if it needs that to get this much room.
const SECOND_LINE_WIDTH: usize = 64;

/// A column's title and behaviour.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Column {
    pub(super) title: &'static str,
    pub(super) kind: Kind,
    #[serde(skip)]
    pub(super) unless_constant: bool,
    #[serde(skip)]
    beneath_if_narrow: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Number,
    Whole,
    Bar,
    Name,
    Text,
}

impl Column {
    /// Aligned to the right, and never cut.
    pub fn number(title: &'static str) -> Column {
        Column::new(title, Kind::Number)
    }
    /// Never cut.
    pub fn whole(title: &'static str) -> Column {
        Column::new(title, Kind::Whole)
    }
    /// A picture of the column before it, which Markdown goes without.
    pub fn bar() -> Column {
        Column::new("", Kind::Bar)
    }
    /// Cut only when cutting the text is not enough.
    pub fn name(title: &'static str) -> Column {
        Column::new(title, Kind::Name)
    }
    /// Takes the room that is left. A table has at most one.
    pub fn text(title: &'static str) -> Column {
        Column::new(title, Kind::Text)
    }
    /// Left out if all its cells that are not empty say the same.
    pub fn unless_constant(mut self) -> Column {
        self.unless_constant = true;
        self
    }
    /// On a narrow screen, moves to a line of its own under the text.
    pub fn beneath_if_narrow(mut self) -> Column {
        self.beneath_if_narrow = true;
        self
    }

    fn new(title: &'static str, kind: Kind) -> Column {
        Column { title, kind, unless_constant: false, beneath_if_narrow: false }
    }
}

/// Where each column goes. Columns are named by their index in the table.
pub struct Layout {
    /// The columns of a row's first line.
    pub beside: Vec<usize>,
    /// Those of its second line, if it has one.
    pub beneath: Vec<usize>,
    /// Where the second line starts, and where it ends at the latest.
    pub indent: usize,
    pub second_line_end: usize,
    /// Of every column, shown or not.
    pub widths: Vec<usize>,
}

impl Layout {
    /// Fits the `shown` columns, which would like `widths`, into what is `available`. Names give way
    /// before the text gets less than `least_text`.
    pub fn new(
        columns: &[Column],
        shown: &[usize],
        widths: Vec<usize>,
        available: usize,
        least_text: usize,
    ) -> Self {
        let mut layout = Layout {
            beside: shown.to_vec(),
            beneath: Vec::new(),
            indent: 0,
            second_line_end: 0,
            widths,
        };
        let is_text = |&at: &usize| columns[at].kind == Kind::Text;
        if let Some(text) = shown.iter().copied().find(is_text) {
            let wanted = layout.widths[text];
            if layout.span(shown) - wanted + wanted.min(ROOMY_TEXT_WIDTH) > available {
                (layout.beneath, layout.beside) =
                    shown.iter().partition(|&&at| columns[at].beneath_if_narrow);
            }
        }
        layout.shrink(columns, available, least_text.max(MIN_TEXT_WIDTH));
        let before_text = layout.beside.iter().take_while(|at| !is_text(at));
        let text_start: usize = before_text.map(|&at| layout.widths[at] + GAP).sum();
        let needed = layout.span(&layout.beneath);
        if needed > 0 {
            let latest_start = available.saturating_sub(needed.min(SECOND_LINE_WIDTH));
            layout.indent = (text_start + GAP).min(latest_start);
            layout.second_line_end = (layout.indent + needed).min(available);
        }
        layout
    }

    /// Takes what is too much from the text, then from the names, and then from the text again.
    fn shrink(&mut self, columns: &[Column], available: usize, least_text: usize) {
        for (kind, least) in
            [(Kind::Text, least_text), (Kind::Name, MIN_NAME_WIDTH), (Kind::Text, 1)]
        {
            for &at in self.beside.iter().filter(|&&at| columns[at].kind == kind) {
                let excess = self.span(&self.beside).saturating_sub(available);
                self.widths[at] -= excess.min(self.widths[at].saturating_sub(least));
            }
        }
    }

    /// The width of `columns` side by side.
    fn span(&self, columns: &[usize]) -> usize {
        columns.iter().map(|&at| self.widths[at] + GAP).sum::<usize>().saturating_sub(GAP)
    }
}
