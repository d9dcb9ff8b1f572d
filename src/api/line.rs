//! A line, as the library hands it out.

use crate::decode::Line;
use crate::model::{Model, Origin};
use std::fmt;

/// One line of a log, and who printed it. `None` is unknown.
#[derive(Clone, Copy)]
pub struct AttributedLine<'a> {
    pub(super) model: &'a Model,
    pub(super) line: &'a Line<'a>,
}

impl<'a> AttributedLine<'a> {
    /// Its number in the log, from 1.
    pub fn number(&self) -> u64 {
        self.line.number
    }

    /// The line as the compiler wrote it: with no line end, colour codes or prefix added later.
    pub fn text(&self) -> &'a [u8] {
        self.line.text
    }

    /// The name that `-debug-only=` takes. `None` if no debug macro printed the line.
    pub fn pass(&self) -> Option<&'a str> {
        self.line.pass().map(|pass| self.model.pass_name(pass))
    }

    /// Whether [`pass`](Self::pass) can be relied on.
    pub fn is_certain(&self) -> bool {
        self.line.certain
    }

    /// The site's file, from the root of the source tree.
    pub fn source_file(&self) -> Option<&'a str> {
        Some(self.origin()?.file)
    }

    /// The site's line. Sites in TableGen's output have none.
    pub fn source_line(&self) -> Option<u32> {
        self.origin()?.line
    }

    /// The C++ function that holds the site, with its class.
    pub fn source_function(&self) -> Option<&'a str> {
        self.origin()?.function
    }

    /// The function that was being compiled, mangled as in the IR.
    pub fn ir_function(&self) -> Option<&'a str> {
        self.line.ir_function.map(AsRef::as_ref)
    }

    /// What the pass manager was running, if the log has markers.
    pub fn running_pass(&self) -> Option<&'a str> {
        self.line.running_pass.map(AsRef::as_ref)
    }

    fn origin(&self) -> Option<Origin<'a>> {
        self.line.origin().map(|origin| self.model.origin(origin))
    }
}

impl fmt::Debug for AttributedLine<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("AttributedLine")
            .field("number", &self.number())
            .field("text", &bstr::BStr::new(self.text()))
            .field("pass", &self.pass())
            .finish_non_exhaustive()
    }
}
