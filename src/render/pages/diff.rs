//! The differences for people.

use super::ir_parting;
use crate::ir::demangle;
use crate::render::page::{self, Block, SIGNS};
use crate::render::table::{Cell, Column, LogLines, Table};
use crate::text::{NO_FUNCTION, counted, grouped};
use crate::views::diff::SIDES;
use crate::views::diff::report::{Change, FirstDifference, Point, QuotedLine, Report};

/// A longer line is cut down to its start and the part that differs.
const MAX_WHOLE_BYTES: usize = 120;
/// What is kept of a long line's start, and on each side of the part that differs.
const CONTEXT_BYTES: usize = 24;
/// A table's cell is narrow, so it keeps less before the part that differs.
const CELL_CONTEXT_BYTES: usize = 12;

impl page::Report for Report<'_> {
    fn page(&self) -> Vec<Block> {
        let mut page = Vec::new();
        self.decisions(&mut page);
        page.extend(self.ir.first().into_iter().flat_map(ir_parting::first));
        match &self.first {
            None => page.push(Block::Sentence("The logs do not differ.".into())),
            Some(first) => self.first_difference(&mut page, first),
        }
        let (title, rows) =
            ("Where the IR of other functions first differs:", self.ir.iter().skip(1));
        self.table(&mut page, title, &ir_parting::columns(), rows.map(ir_parting::row));
        self.functions(&mut page);
        self.counts(&mut page);
        let title = "The same lines in another order, which is no difference:";
        let rows =
            self.reordered.iter().map(|row| vec![Cell::pass(row.pass), grouped(row.lines).into()]);
        self.table(&mut page, title, &[Column::name("pass"), Column::number("lines")], rows);
        self.renames(&mut page);
        page
    }
}

impl Report<'_> {
    fn decisions(&self, page: &mut Vec<Block>) {
        if self.decisions.is_empty() {
            return;
        }
        page.extend([Block::Sentence("Decisions that changed:".into()), Block::Blank]);
        for changed in self.decisions.iter().take(self.top) {
            page.push(Block::Heading(changed.sentence(self.demangle), String::new()));
            for side in SIDES {
                for example in changed.examples(side) {
                    let reason = example.reason.as_deref().unwrap_or(&example.verdict);
                    let lines = format!("{}-{}", example.line, example.last_line);
                    let evidence = LogLines::new(example.line, example.last_line).in_log(side);
                    let row = Block::Compared(Some(side), format!("{lines}  {reason}"));
                    let is_in_log = example.remarks_file.is_none();
                    page.push(if is_in_log { row.linking(lines, evidence) } else { row });
                }
            }
        }
        page.extend(self.more(self.decisions.len(), "more decision"));
        page.push(Block::Blank);
    }

    fn renames(&self, page: &mut Vec<Block>) {
        if !self.renamed.is_empty() {
            let title = Block::Sentence("Renamed, which is no difference:".into());
            page.extend([Block::Blank, title, Block::Blank]);
        }
        for names in self.renamed.iter().take(self.top) {
            page.extend(
                SIDES.map(|side| {
                    Block::Compared(Some(side), demangle::shortened(&names[side]).into())
                }),
            );
        }
        page.extend(self.more(self.renamed.len(), "more function"));
    }

    fn more(&self, count: usize, noun: &str) -> Option<Block> {
        let more = count.checked_sub(self.top).filter(|&more| more > 0)?;
        Some(left_out(more as u64, noun))
    }

    fn first_difference(&self, page: &mut Vec<Block>, first: &FirstDifference<'_>) {
        let at = &first.at;
        let function = at
            .ir_function
            .as_ref()
            .map(|name| format!(", on function {}", demangle::shortened(name)));
        let pass = at.quoted.pass.unwrap_or("lines of no pass");
        let function = function.unwrap_or_default();
        page.push(Block::Sentence(format!("The logs first differ in {pass}{function}")));
        if at.source.file.is_some() {
            page.push(Block::Sentence(format!("at {}", at.source.site_and_function())));
        }
        page.push(Block::Blank);

        let quoted = || first.common.iter().chain(first.next.iter().flatten());
        let number_width = quoted().map(|quoted| quoted.line.to_string().len()).max().unwrap_or(0);
        let pass_width = quoted().map(|quoted| quoted.pass.unwrap_or("").len()).max().unwrap_or(0);
        // The lines that both logs have carry the numbers of the first.
        let row = |side: Option<usize>, quoted: &QuotedLine<'_>| {
            let (line, pass, text) = (quoted.line, quoted.pass, around_difference(quoted));
            let row = format!("{line:>number_width$}  {:pass_width$}  {text}", pass.unwrap_or(""));
            Block::Compared(side, row).linking(line, LogLines::one(line).in_log(side.unwrap_or(0)))
        };
        page.extend(SIDES.map(|side| Block::Compared(Some(side), self.logs[side].clone())));
        page.extend(first.common.iter().map(|quoted| row(None, quoted)));
        for (side, next) in first.next.iter().enumerate() {
            page.extend(next.iter().map(|quoted| row(Some(side), quoted)));
            if next.is_empty() {
                page.push(Block::Compared(Some(side), "(the log ends)".into()));
            }
        }
    }

    fn functions(&self, page: &mut Vec<Block>) {
        let name = |at: &Point<'_>| {
            Cell::from(demangle::shortened(at.ir_function.as_deref().unwrap_or(NO_FUNCTION)))
        };
        let with =
            |change| self.functions.iter().filter(move |it| it.change == change).map(|it| &it.at);
        let row = |at: &Point<'_>| {
            vec![
                name(at),
                Cell::from(format!("{}{}", SIGNS[at.log], at.quoted.line))
                    .leading_to(at.log, at.quoted.line),
                Cell::pass_or_none(at.quoted.pass),
                from_difference(&at.quoted).into(),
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
        let path = with(Change::Path).map(row);
        self.table(page, "Where the compiler first took another path:", &columns, path);
        for (change, log) in [(Change::Removed, "first"), (Change::Added, "second")] {
            let rows = with(change).map(|at| {
                vec![
                    name(at),
                    Cell::from(at.quoted.line.to_string()).leading_to(at.log, at.quoted.line),
                ]
            });
            let columns = [Column::text("function"), Column::number("line")];
            self.table(page, &format!("Only in the {log} log:"), &columns, rows);
        }
        let values = with(Change::Values).map(row);
        self.table(page, "The same path, with other values:", &columns, values);
    }

    fn counts(&self, page: &mut Vec<Block>) {
        let [first, second, change] = ["first", "second", "change"].map(Column::number);
        let columns = [Column::name("pass"), first, second, change, Column::text("message")];
        let row = |pass, [a, b]: [u64; 2], message: &str| {
            let change = format!("{}{}", SIGNS[usize::from(b > a)], grouped(a.abs_diff(b)));
            let [a, b, change] = [grouped(a), grouped(b), change].map(Cell::from);
            vec![Cell::pass_or_none(pass), a, b, change, message.trim().into()]
        };
        let passes = self.passes.iter().map(|it| row(it.pass, it.lines, ""));
        self.table(page, "Lines of each pass:", &columns[..4], passes);
        let messages = self.messages.iter().map(|it| row(Some(it.pass), it.count, &it.message));
        self.table(page, "Messages:", &columns, messages);
    }

    fn table(
        &self,
        page: &mut Vec<Block>,
        title: &str,
        columns: &[Column],
        rows: impl Iterator<Item = Vec<Cell>>,
    ) {
        let mut rows = rows.peekable();
        if rows.peek().is_none() {
            return;
        }
        let mut table = Table::new(columns.iter().copied());
        rows.by_ref().take(self.top).for_each(|row| table.push(row));
        page.extend([
            Block::Blank,
            Block::Sentence(title.into()),
            Block::Blank,
            Block::Table(table),
        ]);
        if let more @ 1.. = rows.count() as u64 {
            page.push(left_out(more, "more row"));
        }
    }
}

fn left_out(count: u64, noun: &str) -> Block {
    let more = format!("and {}", counted(count, noun));
    Block::Sentence(format!("{more} (see --top)")).or_in_report(Block::Sentence(more))
}

/// A long line as its start and the part that differs, with `…` for the rest.
fn around_difference(QuotedLine { text, differing, .. }: &QuotedLine<'_>) -> String {
    if text.len() <= MAX_WHOLE_BYTES {
        return text.clone();
    }
    let head = character_start(text, text.len() - text.trim_start().len() + CONTEXT_BYTES);
    // A line with no difference is shown by its start.
    let is_same = differing.start >= text.len();
    let (start, end) = match is_same {
        true => (0, head),
        false => (differing.start.saturating_sub(CONTEXT_BYTES), differing.end),
    };
    let (start, end) = (character_start(text, start), character_start(text, end + CONTEXT_BYTES));
    let tail = if end < text.len() { "…" } else { "" };
    match start > head {
        true => format!("{}…{}{tail}", &text[..head], &text[start..end]),
        false => format!("{}{tail}", &text[..end]),
    }
}

/// A line from just before its difference, where a cell might end before that.
fn from_difference(QuotedLine { text, differing, .. }: &QuotedLine<'_>) -> String {
    let start = character_start(text, differing.start.saturating_sub(CELL_CONTEXT_BYTES));
    match text[..start].trim_start().len() > CONTEXT_BYTES && differing.start < text.len() {
        true => format!("…{}", text[start..].trim_end()),
        false => text.trim().to_owned(),
    }
}

/// The start of the character that has the byte `at`, or the end of `text`.
fn character_start(text: &str, at: usize) -> usize {
    (0..=at.min(text.len())).rfind(|&at| text.is_char_boundary(at)).unwrap_or_default()
}
