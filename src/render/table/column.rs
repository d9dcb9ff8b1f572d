//! The columns of a table.

use serde::Serialize;

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Column {
    pub(super) title: &'static str,
    pub(super) kind: Sizing,
    #[serde(skip)]
    pub(super) unless_constant: bool,
    #[serde(skip)]
    pub(super) beneath_if_narrow: bool,
    #[serde(skip)]
    pub(super) aligned_width: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Sizing {
    Number,
    Whole,
    Bar,
    Name,
    Text,
}

impl Column {
    /// Aligned to the right, and never cut.
    pub fn number(title: &'static str) -> Column {
        Column::new(title, Sizing::Number)
    }
    /// Never cut.
    pub fn whole(title: &'static str) -> Column {
        Column::new(title, Sizing::Whole)
    }
    /// A picture of the column before it, which Markdown goes without.
    pub fn bar() -> Column {
        Column::new("", Sizing::Bar)
    }
    /// Cut later than a column of text.
    pub fn name(title: &'static str) -> Column {
        Column::new(title, Sizing::Name)
    }
    /// Takes the room that is left. A table has at most one.
    pub fn text(title: &'static str) -> Column {
        Column::new(title, Sizing::Text)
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
    /// A cell wider than this pushes the rest of its own row aside, and no other.
    pub fn aligned_up_to(self, aligned_width: usize) -> Column {
        Column { aligned_width, ..self }
    }

    fn new(title: &'static str, kind: Sizing) -> Column {
        Column {
            title,
            kind,
            unless_constant: false,
            beneath_if_narrow: false,
            aligned_width: usize::MAX,
        }
    }
}
