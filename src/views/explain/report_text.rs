//! The report for people: on a terminal, or as Markdown.

use super::Basis;
use super::report::{AnswerRecord, CandidateRecord, PlaceRecord, Report};
use crate::catalog::file_name;
use crate::render::table::{Cell, Column, Table, TableFormat, markdown_text};
use crate::render::{self, Screen, counted, safe};
use anstyle::Style;
use std::io::{self, Write};

/// A line of a dump may have hundreds of candidates. JSON has them all.
const MAX_OTHER_CANDIDATES: usize = 8;
const LABEL_WIDTH: usize = "source function".len();
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

impl Report<'_> {
    /// Writes Markdown if that is the `format`, and otherwise for the `screen`.
    pub fn write(
        &self,
        out: &mut impl Write,
        format: TableFormat,
        screen: Screen,
    ) -> io::Result<()> {
        let mut page = Page { out, format, screen };
        for (index, answer) in self.answers.iter().enumerate() {
            if index > 0 {
                writeln!(page.out)?;
            }
            page.answer(answer)?;
        }
        Ok(())
    }
}

struct Page<'o, W> {
    out: &'o mut W,
    format: TableFormat,
    screen: Screen,
}

impl<W: Write> Page<'_, W> {
    fn answer(&mut self, answer: &AnswerRecord<'_>) -> io::Result<()> {
        self.heading(answer)?;
        match answer.candidates.first() {
            Some(best) => self.candidate(best, answer.certain)?,
            None => self.field("pass", "none: no debug macro is known to print this")?,
        }
        if answer.basis == Basis::Fragment && !answer.candidates.is_empty() {
            self.field("match", "only part of the message")?;
        }
        if let Some(function) = &answer.ir_function {
            self.field("IR function", function)?;
        }
        for caller in &answer.callers {
            self.field("words", caller.words)?;
            self.field("  held by", caller.place.source_function.unwrap_or("unknown"))?;
            self.field("  at", &caller.place.path_and_line())?;
        }
        let sites = answer.candidates.iter().map(|candidate| &candidate.place);
        let calls = answer.callers.iter().map(|caller| &caller.place);
        sites.chain(calls).try_for_each(|place| self.source(place))?;
        self.others(answer.candidates.get(1..).unwrap_or_default())
    }

    fn heading(&mut self, answer: &AnswerRecord<'_>) -> io::Result<()> {
        let text = safe(answer.text.trim().as_bytes());
        let position = match (answer.basis, answer.lines) {
            (Basis::Neighbours, 1) => format!("  (line {})", answer.line),
            (Basis::Neighbours, lines) => {
                format!("  (line {} and {} more)", answer.line, lines - 1)
            }
            _ => String::new(),
        };
        match self.format {
            TableFormat::Markdown => writeln!(self.out, "### {}{position}\n", markdown_text(&text)),
            _ => {
                let (text, position) =
                    (self.screen.paint(BOLD, &text), self.screen.paint(DIM, &position));
                writeln!(self.out, "{text}{position}")
            }
        }
    }

    fn candidate(&mut self, best: &CandidateRecord<'_>, certain: bool) -> io::Result<()> {
        let passes = best.passes.join(" or ") + if certain { "" } else { " (uncertain)" };
        let style = best.passes.first().map_or(Style::new(), |pass| render::pass_style(pass));
        self.styled_field("pass", &passes, style)?;
        if let Some(function) = best.place.source_function {
            self.field("source function", function)?;
        }
        let release = best.llvm.map(|release| format!(" (LLVM {release})")).unwrap_or_default();
        self.field("site", &(best.place.path_and_line() + &release))?;
        if let Some(message) = &best.message {
            self.field("message", message.trim())?;
        }
        if let Some(helper) = &best.helper {
            self.field("  through", helper)?;
        }
        self.field("flag", &best.flag)
    }

    fn field(&mut self, label: &str, value: &str) -> io::Result<()> {
        self.styled_field(label, value, Style::new())
    }

    /// Never cuts the value, which is there to be copied.
    fn styled_field(&mut self, label: &str, value: &str, style: Style) -> io::Result<()> {
        let value = safe(value.as_bytes());
        if self.format == TableFormat::Markdown {
            let name = label.trim_start();
            let indent = &label[..label.len() - name.len()];
            return writeln!(self.out, "{indent}- {name}: {}", markdown_text(&value));
        }
        let label = self.screen.paint(DIM, &format!("{label:LABEL_WIDTH$}"));
        writeln!(self.out, "  {label}  {}", self.screen.paint(style, &value))
    }

    /// Indented by four, the lines are a code block in Markdown too.
    fn source(&mut self, place: &PlaceRecord<'_>) -> io::Result<()> {
        let Some(excerpt) = &place.source else { return Ok(()) };
        self.caption(&format!("{}:", file_name(place.source_file)))?;
        for (number, text) in excerpt.numbered() {
            let is_origin = Some(number) == place.source_line;
            let row = format!("{number:>9} {} {text}", if is_origin { '>' } else { '│' });
            let is_bold = is_origin && self.format != TableFormat::Markdown;
            let style = if is_bold { BOLD } else { Style::new() };
            writeln!(self.out, "{}", self.screen.paint(style, row.trim_end()))?;
        }
        Ok(())
    }

    fn others(&mut self, others: &[CandidateRecord<'_>]) -> io::Result<()> {
        if others.is_empty() {
            return Ok(());
        }
        self.caption("Other candidates, the likeliest first:")?;
        let mut table = Table::new([
            Column::name("pass"),
            Column::whole("site"),
            Column::text("message"),
            Column::name("source function").beneath_if_narrow(),
        ]);
        for other in others.iter().take(MAX_OTHER_CANDIDATES) {
            let place = &other.place;
            table.push([
                Cell::from(other.passes.join(",")).coloured_as(other.passes.first().copied()),
                render::place(file_name(place.source_file), place.source_line).into(),
                other.message.as_deref().unwrap_or_default().trim().into(),
                place.source_function.unwrap_or_default().into(),
            ]);
        }
        table.write(self.out, self.format, self.screen)?;
        match others.len().saturating_sub(MAX_OTHER_CANDIDATES) {
            0 => Ok(()),
            rest => writeln!(
                self.out,
                "\nand {}; more of the lines around it would decide",
                counted(rest as u64, "more site")
            ),
        }
    }

    fn caption(&mut self, text: &str) -> io::Result<()> {
        let text = safe(text.as_bytes());
        match self.format {
            TableFormat::Markdown => writeln!(self.out, "\n{}\n", markdown_text(&text)),
            _ => writeln!(self.out, "\n{text}"),
        }
    }
}

impl PlaceRecord<'_> {
    fn path_and_line(&self) -> String {
        render::place(self.source_file, self.source_line)
    }
}
