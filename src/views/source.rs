//! A line's origin and its callers, as the JSON formats and the tables give it.

use crate::catalog::file_name;
use crate::input::Stack;
use crate::model::{Model, OriginId};
use crate::text::place;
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

#[derive(Serialize)]
pub struct Caller<'a> {
    pub function: &'a str,
    pub file: Option<&'a str>,
    pub line: Option<u32>,
}

pub fn callers_in(stack: &Stack) -> Vec<Caller<'_>> {
    let callers = stack.frames().map(|frame| {
        let (file, line) = frame.place.as_ref().map(|(file, line)| (&**file, *line)).unzip();
        Caller { function: &frame.function, file, line }
    });
    callers.collect()
}
