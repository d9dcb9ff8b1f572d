//! Attributed lines that a view holds back, until later ones say what to do with them.

use crate::analysis::history::{History, Kept};
use crate::decode::Line;
use std::sync::Arc;

/// Lines in order, each with a note.
pub struct HeldLines<T>(History<Held<T>>);

/// Its text is the raw line, and then the line's own.
struct Held<T> {
    /// Without what it borrows.
    line: Line<'static>,
    note: T,
    raw_length: usize,
    ir_function: Option<Arc<str>>,
    running_pass: Option<Arc<str>>,
}

impl<T: Copy> HeldLines<T> {
    pub fn len(&self) -> usize {
        self.0.lines().len()
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        self.0.size()
    }

    /// The size once `line` is added.
    pub fn size_with(&self, line: &Line<'_>) -> usize {
        self.size() + line.raw.len() + line.text.len() + size_of::<Kept<Held<T>>>()
    }

    pub fn push(&mut self, line: &Line<'_>, note: T) {
        let held = Held {
            line: Line {
                raw: &[],
                text: &[],
                ir_function: None,
                running_pass: None,
                table_step: None,
                ..*line
            },
            note,
            raw_length: line.raw.len(),
            ir_function: line.ir_function.cloned(),
            running_pass: line.running_pass.cloned(),
        };
        self.0.push(held, &[line.raw, line.text]);
    }

    pub fn oldest(&self) -> Option<(Line<'_>, T)> {
        let held = self.0.lines().first()?;
        let (raw, text) = self.0.text(held).split_at(held.raw_length);
        let (ir_function, running_pass) = (held.ir_function.as_ref(), held.running_pass.as_ref());
        Some((Line { raw, text, ir_function, running_pass, ..held.line }, (**held).note))
    }

    pub fn forget_oldest(&mut self) {
        self.0.forget(1);
    }
}

impl<T> Default for HeldLines<T> {
    fn default() -> Self {
        HeldLines(History::default())
    }
}
