//! Writes a report for a terminal, or as Markdown.

use super::report::{Change, ChangedFunction, FirstDifference, Point, QuotedLine, Report};
use super::unified::side_style;
use super::{SIDES, SIGNS};
use crate::render::table::{Cell, Column, Table, TableFormat, markdown_text};
use crate::render::{NO_FUNCTION, Screen, counted, fit, grouped, safe};
use std::io::{self, Write};

impl Report<'_> {
    /// Writes the report with at most `rows` in each table.
    pub fn write(
        &self,
        out: &mut impl Write,
        format: TableFormat,
        screen: Screen,
        rows: usize,
    ) -> io::Result<()> {
        let mut page = Page { out, format, screen, rows };
        match &self.first {
            None => page.sentence("The logs do not differ.")?,
            Some(first) => {
                page.first_difference(first, self.logs)?;
                page.functions(&self.functions)?;
                page.counts(self)?;
            }
        }
        let columns = [Column::name("pass"), Column::number("lines")];
        let reordered =
            self.reordered.iter().map(|row| vec![Cell::pass(row.pass), grouped(row.lines).into()]);
        page.table("The same lines in another order, which is no difference:", columns, reordered)
    }
}

struct Page<'w, W> {
    out: &'w mut W,
    format: TableFormat,
    screen: Screen,
    rows: usize,
}

impl<W: Write> Page<'_, W> {
    fn first_difference(
        &mut self,
        first: &FirstDifference<'_>,
        logs: &[String; 2],
    ) -> io::Result<()> {
        let at = &first.at;
        let function = at.ir_function.as_ref().map(|name| format!(", on function {name}"));
        let pass = at.quoted.pass.unwrap_or("lines of no pass");
        self.sentence(&format!("The logs first differ in {pass}{}", function.unwrap_or_default()))?;
        if at.source.file.is_some() {
            self.sentence(&format!("at {}", at.source.site_and_function()))?;
        }
        writeln!(self.out)?;

        let quoted = || first.common.iter().chain(first.next.iter().flatten());
        let number_width = quoted().map(|quoted| quoted.line.to_string().len()).max().unwrap_or(0);
        let pass_width = quoted().map(|quoted| quoted.pass.unwrap_or("").len()).max().unwrap_or(0);
        let row = |QuotedLine { line, text, pass }: &QuotedLine<'_>| {
            format!("{line:>number_width$}  {:pass_width$}  {text}", pass.unwrap_or(""))
        };
        for side in SIDES {
            self.excerpt_line(Some(side), &logs[side])?;
        }
        for quoted in &first.common {
            self.excerpt_line(None, &row(quoted))?;
        }
        for side in SIDES {
            for quoted in &first.next[side] {
                self.excerpt_line(Some(side), &row(quoted))?;
            }
            if first.next[side].is_empty() {
                self.excerpt_line(Some(side), "(the log ends)")?;
            }
        }
        Ok(())
    }

    fn functions(&mut self, functions: &[ChangedFunction<'_>]) -> io::Result<()> {
        let name = |at: &Point<'_>| Cell::from(at.ir_function.as_deref().unwrap_or(NO_FUNCTION));
        let with = |change| {
            functions
                .iter()
                .filter(move |function| function.change == change)
                .map(|function| &function.at)
        };
        let row = |at: &Point<'_>| {
            vec![
                name(at),
                format!("{}{}", SIGNS[at.log], at.quoted.line).into(),
                Cell::pass_or_none(at.quoted.pass),
                at.quoted.text.trim().into(),
                at.source.site().into(),
            ]
        };
        let columns = [
            Column::name("function"),
            Column::number("line"),
            Column::name("pass"),
            Column::text("text"),
            Column::whole("site").beneath_if_narrow(),
        ];
        self.table(
            "Where the compiler first took another path:",
            columns,
            with(Change::Path).map(row),
        )?;
        for (change, title) in [
            (Change::Removed, "Only in the first log:"),
            (Change::Added, "Only in the second log:"),
        ] {
            let rows = with(change).map(|at| vec![name(at), at.quoted.line.to_string().into()]);
            self.table(title, [Column::text("function"), Column::number("line")], rows)?;
        }
        self.table("The same path, with other values:", columns, with(Change::Values).map(row))
    }

    fn counts(&mut self, report: &Report<'_>) -> io::Result<()> {
        let [pass, first, second, change] = [
            Column::name("pass"),
            Column::number("first"),
            Column::number("second"),
            Column::number("change"),
        ];
        let row = |pass, [a, b]: [u64; 2]| {
            let change = format!("{}{}", SIGNS[usize::from(b > a)], grouped(a.abs_diff(b)));
            vec![Cell::pass_or_none(pass), grouped(a).into(), grouped(b).into(), change.into()]
        };
        let passes = report.passes.iter().map(|changed| row(changed.pass, changed.lines));
        self.table("Lines of each pass:", [pass, first, second, change], passes)?;
        let messages = report.messages.iter().map(|changed| {
            let mut cells = row(Some(changed.pass), changed.count);
            cells.push(changed.message.trim().into());
            cells
        });
        self.table("Messages:", [pass, first, second, change, Column::text("message")], messages)
    }

    /// A table with no rows is left out, title and all.
    fn table(
        &mut self,
        title: &str,
        columns: impl IntoIterator<Item = Column>,
        rows: impl Iterator<Item = Vec<Cell>>,
    ) -> io::Result<()> {
        let mut rows = rows.peekable();
        if rows.peek().is_none() {
            return Ok(());
        }
        let mut table = Table::new(columns);
        rows.by_ref().take(self.rows).for_each(|row| table.push(row));
        writeln!(self.out, "\n{title}\n")?;
        table.write(self.out, self.format, self.screen)?;
        let gap = if self.format == TableFormat::Markdown { "\n" } else { "" };
        match rows.count() as u64 {
            0 => Ok(()),
            more => writeln!(self.out, "{gap}and {} (see --top)", counted(more, "more row")),
        }
    }

    fn sentence(&mut self, text: &str) -> io::Result<()> {
        let text = safe(text.as_bytes());
        match self.format {
            TableFormat::Markdown => writeln!(self.out, "{}", markdown_text(&text)),
            _ => writeln!(self.out, "{text}"),
        }
    }

    /// In Markdown an indented block, which no text can end as it could end a fence.
    fn excerpt_line(&mut self, side: Option<usize>, text: &str) -> io::Result<()> {
        let sign = side.map_or(' ', |side| SIGNS[side]);
        let line = format!("{sign} {}", safe(text.as_bytes()).replace('\t', "  "));
        let line = line.trim_end();
        match (self.format, side) {
            (TableFormat::Markdown, _) => writeln!(self.out, "    {line}"),
            // The lines that differ stay whole, since they may differ only at the end.
            (_, Some(side)) => writeln!(self.out, "{}", self.screen.paint(side_style(side), line)),
            (_, None) => writeln!(self.out, "{}", fit(line, self.screen.width)),
        }
    }
}
