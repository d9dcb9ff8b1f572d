//! Writes the decisions of `why`: at the end or, if there are many, as their functions end.

use super::Format;
use crate::analysis::{Event, View, Wants};
use crate::input::user_source::UserSource;
use crate::ir::demangle;
use crate::render::diagnostics::{self, quickfix, sarif, source};
use crate::render::{json, output::Output, page, pages::why::Report, table::TableFormat};
use crate::text::counted;
use crate::views::why::{Listed, Why};
use rustc_hash::FxHashSet;
use std::io::{self, Write};

const JSON_START: &str = r#"{"decisions":["#;
const JSON_END: &str = "]}";

pub struct Listing<'o> {
    pub why: Why,
    pub written_kinds: FxHashSet<String>,
    output: &'o mut Output,
    format: Format,
    demangle: bool,
}

impl<'o> Listing<'o> {
    pub fn new(why: Why, output: &'o mut Output, format: Format, demangle: bool) -> Self {
        Listing { why, written_kinds: FxHashSet::default(), output, format, demangle }
    }

    /// Writes the rest, and gives a note on what the format could not show.
    pub fn finish(&mut self, user_source: &UserSource) -> io::Result<Option<String>> {
        let decisions = std::mem::take(&mut self.why.decisions);
        if !self.has_rows() {
            self.written_kinds.extend(decisions.iter().map(|it| it.decision.kind.clone()));
            return self.write_at_positions(decisions, user_source);
        }
        self.write_rows(decisions)?;
        if self.format == Format::Json {
            let start = if self.written_kinds.is_empty() { JSON_START } else { "" };
            writeln!(self.output, "{start}{JSON_END}")?;
        }
        Ok(None)
    }

    /// After an error, leaves no half of a JSON value.
    pub fn abandon(self) -> io::Result<()> {
        let is_open = self.format == Format::Json && !self.written_kinds.is_empty();
        if is_open { writeln!(self.output, "{JSON_END}") } else { Ok(()) }
    }

    /// The other formats go by the source's order, and so need all the decisions at once.
    fn has_rows(&self) -> bool {
        matches!(self.format, Format::Table | Format::Json | Format::Markdown)
    }

    fn write_rows(&mut self, decisions: Vec<Listed>) -> io::Result<()> {
        let is_continued = !self.written_kinds.is_empty();
        self.written_kinds.extend(decisions.iter().map(|it| it.decision.kind.clone()));
        if self.format == Format::Json {
            return self.write_items(decisions, is_continued);
        }
        if is_continued && !decisions.is_empty() {
            writeln!(self.output)?;
        }
        let is_markdown = self.format == Format::Markdown;
        let format = if is_markdown { TableFormat::Markdown } else { TableFormat::Table };
        page::write(
            self.output,
            format,
            &Report { decisions, demangle: self.demangle, is_markdown },
        )
    }

    fn write_items(&mut self, decisions: Vec<Listed>, is_continued: bool) -> io::Result<()> {
        for (index, mut listed) in decisions.into_iter().enumerate() {
            if let Some(name) = listed.decision.ir_function.as_mut().filter(|_| self.demangle) {
                *name = demangle::demangled(name).into();
            }
            let mut item = Vec::from(if is_continued || index > 0 { "," } else { JSON_START });
            json::push(&mut item, &listed);
            self.output.write_all(&item)?;
        }
        Ok(())
    }

    fn write_at_positions(
        &mut self,
        mut decisions: Vec<Listed>,
        user_source: &UserSource,
    ) -> io::Result<Option<String>> {
        let diagnostics = diagnostics::gather(&decisions, self.demangle);
        if self.format == Format::Sarif {
            return sarif::write(self.output, &diagnostics, user_source).map(|()| None);
        }
        if self.format == Format::Quickfix {
            quickfix::write(self.output, &diagnostics)?;
            let unplaced = decisions.iter().filter(|it| it.decision.place().is_none()).count();
            let note =
                format!("left out {} with no position", counted(unplaced as u64, "decision"));
            return Ok((unplaced > 0).then_some(note));
        }
        let unquoted = source::write(self.output, &diagnostics, user_source)?;
        decisions.retain(|it| it.decision.place().is_none_or(|it| unquoted.contains_key(&it.file)));
        let rest = Report { decisions, demangle: self.demangle, is_markdown: false };
        page::write(self.output, TableFormat::Table, &rest)?;
        let others = match unquoted.len() {
            0 | 1 => String::new(),
            all => format!(", as are those of {}", counted(all as u64 - 1, "other file")),
        };
        let note = |(file, fault)| {
            format!("{file} {fault}, so its decisions are listed without it{others}")
        };
        Ok(unquoted.first().map(note))
    }
}

impl View for Listing<'_> {
    fn wants(&self) -> Wants {
        self.why.wants()
    }

    fn take(&mut self, event: Event<'_>) -> io::Result<()> {
        if matches!(event, Event::Pause { .. }) && self.has_rows() {
            let finished = self.why.take_finished();
            self.write_rows(finished)?;
        }
        self.why.take(event)
    }
}
