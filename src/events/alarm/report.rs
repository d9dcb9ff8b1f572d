//! Alarms as text, and as Markdown.

use super::{Alarm, Kind, Quote};
use crate::render::table::{Cell, Column, Table, TableFormat, markdown_text};
use crate::render::{Screen, counted, grouped, safe};
use anstyle::{AnsiColor, Style};
use std::io::{self, Write};

/// Of a cycle's last round.
const MAX_QUOTED_MESSAGES: usize = 24;

/// Writes each alarm, with a blank line after it.
pub fn write(
    out: &mut impl Write,
    alarms: &[Alarm<'_>],
    format: TableFormat,
    screen: Screen,
) -> io::Result<()> {
    let mut page = Page { out, format, screen };
    alarms.iter().try_for_each(|alarm| page.alarm(alarm))
}

struct Page<'o, W> {
    out: &'o mut W,
    format: TableFormat,
    screen: Screen,
}

impl<W: Write> Page<'_, W> {
    fn alarm(&mut self, alarm: &Alarm<'_>) -> io::Result<()> {
        let log = alarm.log.as_ref().map_or(String::new(), |name| format!(" of {name}"));
        let at = format!("line {}{log}", alarm.line);
        match &alarm.kind {
            Kind::Crash { error, stack, ir_function, last_lines } => {
                self.title(&format!("The compiler crashed, at {at}:"))?;
                self.verbatim(error.iter().chain(stack))?;
                self.facts(ir_function.as_deref(), last_lines.last())?;
                self.quotes("last lines", last_lines)
            }
            Kind::Cycle { rounds, ir_function, last_round } => {
                let messages = counted(last_round.len() as u64, "message");
                let rounds = grouped(*rounds);
                self.title(&format!(
                    "The log ends in a cycle: {messages}, {rounds} times round since {at}."
                ))?;
                self.facts(ir_function.as_deref(), None)?;
                self.quotes("last round", &last_round[..last_round.len().min(MAX_QUOTED_MESSAGES)])
            }
            Kind::Error { error, stack } => {
                self.title(&format!("The compiler reported an error, at {at}:"))?;
                self.verbatim(error.iter().chain(stack))
            }
            Kind::MoreErrors { count } => {
                let errors = counted(*count, "more error");
                self.title(&format!("{errors} from {at} on; `show --exclude-pass '*'` has them."))
            }
        }
    }

    fn is_markdown(&self) -> bool {
        self.format == TableFormat::Markdown
    }

    fn title(&mut self, text: &str) -> io::Result<()> {
        let text = safe(text.as_bytes());
        let title = match self.is_markdown() {
            true => format!("**{}**", markdown_text(&text)),
            false => {
                self.screen.paint(Style::new().bold().fg_color(Some(AnsiColor::Red.into())), &text)
            }
        };
        writeln!(self.out, "{title}\n")
    }

    /// In Markdown the indent makes a code block, which no text can break out of.
    fn verbatim<'l>(&mut self, lines: impl Iterator<Item = &'l String>) -> io::Result<()> {
        for line in lines {
            writeln!(self.out, "    {}", safe(line.as_bytes()))?;
        }
        writeln!(self.out)
    }

    fn facts(&mut self, ir_function: Option<&str>, last: Option<&Quote<'_>>) -> io::Result<()> {
        let site = last.map(|quote| quote.source.site_and_function());
        let doubt = |quote: &Quote<'_>| if quote.certain { "" } else { " (uncertain)" };
        let pass = last.map(|quote| format!("{}{}", quote.pass, doubt(quote)));
        let facts = [
            ("IR function:", Some(ir_function.unwrap_or("unknown"))),
            ("Last pass:", pass.as_deref()),
            ("Last site:", site.as_deref()),
        ];
        for (name, value) in facts {
            match value.map(|value| safe(value.as_bytes())) {
                Some(value) if self.is_markdown() => {
                    writeln!(self.out, "- {name} {}", markdown_text(&value))?
                }
                Some(value) => writeln!(self.out, "{name:12} {value}")?,
                None => {}
            }
        }
        writeln!(self.out)
    }

    fn quotes(&mut self, title: &'static str, quotes: &[Quote<'_>]) -> io::Result<()> {
        if quotes.is_empty() {
            return Ok(());
        }
        let mut table =
            Table::new([Column::name("pass"), Column::name("site"), Column::text(title)]);
        for quote in quotes {
            let pass = format!("{}{}", quote.pass, if quote.certain { "" } else { "?" });
            table.push([
                Cell::from(pass).coloured_as(Some(quote.pass)),
                quote.source.site().into(),
                quote.text.trim().into(),
            ]);
        }
        table.write(self.out, self.format, self.screen)?;
        writeln!(self.out)
    }
}
