//! The answers for people.

use crate::catalog::file_name;
use crate::render::page::{self, Block};
use crate::render::pass_style;
use crate::render::table::{Cell, Column, Table};
use crate::text::{counted, place};
use crate::views::explain::one_line::{self, TableEntry};
use crate::views::explain::report::{Answer, Basis, Candidate, Place, Report};
use anstyle::Style;

/// A line of a dump may have hundreds of candidates. JSON has them all.
const MAX_OTHER_CANDIDATES: usize = 8;
/// An early check is shared by thousands of patterns. JSON has them all.
const MAX_PATTERNS: usize = 8;

impl page::Report for Report<'_> {
    fn page(&self) -> Vec<Block> {
        let mut page = Vec::new();
        for answer in &self.answers {
            if !page.is_empty() {
                page.push(Block::Blank);
            }
            fields(&mut page, answer);
            let sites = answer.candidates.iter().map(|candidate| &candidate.place);
            let calls = answer.callers.iter().map(|caller| &caller.place);
            sites.chain(calls).for_each(|place| source(&mut page, place));
            others(&mut page, answer.candidates.get(1..).unwrap_or_default());
        }
        page
    }
}

fn fields(page: &mut Vec<Block>, answer: &Answer<'_>) {
    let position = match (answer.basis, answer.lines) {
        (Basis::Neighbours, 1) => format!("  (line {})", answer.line),
        (Basis::Neighbours, lines) => format!("  (line {} and {} more)", answer.line, lines - 1),
        _ => String::new(),
    };
    page.push(Block::Heading(answer.text.trim().to_owned(), position));
    let field = |label, value: &str| Block::Field(label, value.to_owned(), Style::new());
    let path = |at: &Place<'_>| place(at.source_file, at.source_line);
    if let Some(best) = answer.candidates.first() {
        let passes = best.passes.join(" or ") + if answer.certain { "" } else { " (uncertain)" };
        let style = best.passes.first().map_or(Style::new(), |pass| pass_style(pass));
        let release = best.llvm.map(|release| format!(" (LLVM {release})")).unwrap_or_default();
        page.push(Block::Field("pass", passes, style));
        page.extend(best.place.source_function.map(|name| field("source function", name)));
        page.push(field("site", &(path(&best.place) + &release)));
        page.extend(best.message.as_ref().map(|message| field("message", message.trim())));
        page.extend(best.helper.as_ref().map(|helper| field("  through", helper)));
        page.push(field("flag", &best.flag));
        if answer.basis == Basis::Fragment {
            page.push(field("match", "only part of the message"));
        }
    } else {
        page.push(field("pass", "none: no debug macro is known to print this"));
    }
    page.extend(answer.ir_function.as_ref().map(|name| field("IR function", name)));
    for caller in &answer.callers {
        page.push(field("words", caller.words));
        page.push(field("  held by", caller.place.source_function.unwrap_or("unknown")));
        page.push(field("  at", &path(&caller.place)));
    }
}

fn source(page: &mut Vec<Block>, place: &Place<'_>) {
    let Some(excerpt) = &place.source else { return };
    page.push(Block::Caption(format!("{}:", file_name(place.source_file))));
    for (number, text) in excerpt.numbered() {
        let is_origin = Some(number) == place.source_line;
        let (mark, style) =
            if is_origin { ('>', Style::new().bold()) } else { ('│', Style::new()) };
        page.push(Block::Code(format!("{number:>5} {mark} {text}").trim_end().into(), style));
    }
}

fn others(page: &mut Vec<Block>, others: &[Candidate<'_>]) {
    if others.is_empty() {
        return;
    }
    let mut table = Table::new([
        Column::name("pass"),
        Column::whole("site"),
        Column::text("message"),
        Column::name("source function").beneath_if_narrow(),
    ]);
    for other in others.iter().take(MAX_OTHER_CANDIDATES) {
        table.push([
            Cell::from(other.passes.join(",")).coloured_as(other.passes.first().copied()),
            place(file_name(other.place.source_file), other.place.source_line).into(),
            other.message.as_deref().unwrap_or_default().trim().into(),
            other.place.source_function.unwrap_or_default().into(),
        ]);
    }
    page.push(Block::Caption("Other candidates, the likeliest first:".into()));
    page.push(Block::Table(table));
    if let rest @ 1.. = others.len().saturating_sub(MAX_OTHER_CANDIDATES) {
        let more = counted(rest as u64, "more site");
        let advice = format!("and {more}; more of the lines around it would decide");
        page.extend([Block::Blank, Block::Sentence(advice)]);
    }
}

impl page::Report for one_line::Report<'_> {
    fn page(&self) -> Vec<Block> {
        let mut page = self.site.page();
        let captioned = page.iter().position(|block| matches!(block, Block::Caption(_)));
        let source_and_rivals = page.split_off(captioned.unwrap_or(page.len()));
        page.extend(
            self.rule.map(|rule| Block::Field("rule at work", rule.to_owned(), Style::new())),
        );
        self.match_table.iter().for_each(|entry| entry.push_blocks(&mut page));
        if let Some(callers) = &self.stack {
            page.push(Block::Caption("Its stack:".to_owned()));
            page.extend(callers.iter().map(|caller| {
                let place =
                    caller.file.zip(caller.line).map(|(file, line)| format!("  {file}:{line}"));
                Block::Code(caller.function.to_owned() + &place.unwrap_or_default(), Style::new())
            }));
        }
        page.extend(source_and_rivals);
        page
    }
}

impl TableEntry {
    fn push_blocks(&self, page: &mut Vec<Block>) {
        let field = |label, value: &str| Block::Field(label, value.to_owned(), Style::new());
        page.push(field("match table", &self.table));
        page.push(field(if self.failed { "failed check" } else { "table entry" }, &self.check));
        let patterns = counted(self.patterns.len() as u64, "pattern");
        page.push(Block::Caption(match (self.patterns.len(), self.failed, self.matched) {
            (0, ..) => "No alternative is left here.".to_owned(),
            (_, true, _) => format!("This ruled out {patterns}:"),
            (_, _, true) => "The pattern that passed the table's checks:".to_owned(),
            _ => format!("It was trying {patterns}:"),
        }));
        let shown = self.patterns.iter().take(MAX_PATTERNS);
        page.extend(shown.map(|pattern| Block::Code(pattern.clone(), Style::new())));
        if let rest @ 1.. = self.patterns.len().saturating_sub(MAX_PATTERNS) {
            page.push(Block::Code(
                format!("and {rest} more, which --format json lists"),
                Style::new(),
            ));
        }
    }
}
