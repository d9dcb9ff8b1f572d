//! A line's origin, as the JSON formats and the tables give it.

use super::text::place;
use crate::catalog::file_name;
use crate::model::{Model, OriginId};
use serde::Serialize;

/// Where a site stands. Every field is `None` for a line of no pass.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Source<'m> {
    #[serde(rename = "source_file")]
    pub file: Option<&'m str>,
    #[serde(rename = "source_line")]
    pub line: Option<u32>,
    #[serde(rename = "source_function")]
    pub function: Option<&'m str>,
}

impl<'m> Source<'m> {
    /// Looks `origin` up.
    pub fn of(model: &'m Model, origin: Option<OriginId>) -> Self {
        let origin = origin.map(|origin| model.origin(origin));
        Source {
            file: origin.map(|origin| origin.file),
            line: origin.and_then(|origin| origin.line),
            function: origin.and_then(|origin| origin.function),
        }
    }

    /// `InlineSpiller.cpp:1317`, or nothing.
    pub fn site(&self) -> String {
        place(self.file.map_or("", file_name), self.line)
    }

    /// `InlineSpiller.cpp:1317, in InlineSpiller::spill`.
    pub fn site_and_function(&self) -> String {
        match self.function {
            Some(function) => format!("{}, in {function}", self.site()),
            None => self.site(),
        }
    }
}
