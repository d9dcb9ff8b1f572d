//! Alarms for people.

use super::rewrites;
use crate::analysis::alarm::{Alarm, AlarmKind, IllegalOperation, Quote};
use crate::analysis::rewrites::Rewrite;
use crate::ir::demangle;
use crate::ir::short;
use crate::render::page::Block;
use crate::render::table::{Cell, Column, LogLines, Table};
use crate::text::{counted, fit, grouped};
use crate::views::Source;
use anstyle::Style;
use indexmap::IndexSet;

/// So many messages of a cycle's last round are quoted.
const MAX_QUOTED_MESSAGES: usize = 24;
/// Of an error that goes on with its reproducer, a whole module.
const MAX_QUOTED_LINES: usize = 4;
const MAX_QUOTED_WIDTH: usize = 200;
const MAX_QUOTED_REWRITES: usize = 8;

pub fn page(alarm: &Alarm) -> Vec<Block> {
    let log = alarm.log.as_ref().map_or(String::new(), |name| format!(" of {name}"));
    let at = format!("line {}{log}", alarm.line);
    let (title, parts) = match &alarm.kind {
        AlarmKind::Crash { error, stack, ir_function, last_lines } => (
            format!("The compiler crashed, at {at}:"),
            vec![
                verbatim(error, stack),
                facts(ir_function.as_deref(), last_lines.last()),
                quotes("last lines", last_lines),
            ],
        ),
        AlarmKind::Cycle { rounds, at_least, ir_function, last_round, rewrites } => {
            let (messages, rounds) =
                (counted(last_round.len() as u64, "message"), grouped(*rounds));
            let rounds = if *at_least { format!("at least {rounds}") } else { rounds };
            let quoted = &last_round[..last_round.len().min(MAX_QUOTED_MESSAGES)];
            (
                format!("The log ends in a cycle: {messages}, {rounds} times round since {at}."),
                vec![
                    facts(ir_function.as_deref(), None),
                    rules(rewrites),
                    quotes("last round", quoted),
                ],
            )
        }
        AlarmKind::Error { error, illegal: Some(illegal), .. } => (
            // With no trace of the conversion in the log, the error is all that is known.
            match illegal.first_line < alarm.line {
                true => format!("The compiler could not legalise {}, at {at}:", illegal.operation),
                false => format!("The compiler reported an error, at {at}:"),
            },
            vec![beginning(error, alarm.line), attempts(illegal, alarm.line)],
        ),
        AlarmKind::Error { error, stack, illegal: None } => {
            (format!("The compiler reported an error, at {at}:"), vec![verbatim(error, stack)])
        }
        AlarmKind::MoreErrors { count } => {
            let errors = format!("{} from {at} on", counted(*count, "more error"));
            let in_report = warning(format!("{errors}."), alarm.line);
            let title = Block::Warning(format!("{errors}; `show --exclude-pass '*'` has them."));
            return vec![title.or_in_report(in_report)];
        }
    };
    [warning(title, alarm.line)].into_iter().chain(parts.into_iter().flatten()).collect()
}

/// A title that names its line, as `line 12`.
pub fn warning(title: String, line: u64) -> Block {
    Block::Warning(title).linking(format!("line {line}"), LogLines::one(line))
}

fn rules(round: &[Rewrite]) -> Vec<Block> {
    let names: IndexSet<_> = round
        .iter()
        .map(|it| it.rule.as_deref().map_or(format!("({})", it.shape), short::rule))
        .collect();
    let sentence = match Vec::from_iter(names).split_last() {
        None => return Vec::new(),
        Some((only, [])) => format!("This fires again and again: {only}."),
        Some((last, others)) => format!("These undo each other: {} and {last}.", others.join(", ")),
    };
    let shown = round.iter().take(MAX_QUOTED_REWRITES).flat_map(rewrites::blocks);
    [Block::Sentence(sentence), Block::Blank].into_iter().chain(shown).collect()
}

fn verbatim(error: &[String], stack: &[String]) -> Vec<Block> {
    let lines = error.iter().chain(stack).map(|line| Block::Code(line.clone(), Style::new()));
    lines.chain([Block::Blank]).collect()
}

fn beginning(error: &[String], line: u64) -> Vec<Block> {
    let quoted = error.iter().take(MAX_QUOTED_LINES);
    let code = |text: String| Block::Code(text, Style::new());
    let mut blocks: Vec<_> = quoted.map(|text| code(fit(text, MAX_QUOTED_WIDTH).into())).collect();
    if let more @ 1.. = (error.len() - blocks.len()) as u64 {
        let (more, last) = (counted(more, "more line"), line + error.len() as u64 - 1);
        let in_report = code(format!("[{more}]")).linking(&more, LogLines::new(line, last));
        let printed = code(format!("[{more}; `show --range {line}-{last}` has them]"));
        blocks.push(printed.or_in_report(in_report));
    }
    blocks.push(Block::Blank);
    blocks
}

fn attempts(illegal: &IllegalOperation, line: u64) -> Vec<Block> {
    let known = [
        ("Operation:", Some(illegal.operation.as_str())),
        ("IR function:", illegal.ir_function.as_deref()),
        ("Pass:", illegal.running_pass.as_deref()),
        ("Reason:", illegal.reason.as_deref()),
    ];
    let known = known.into_iter().filter_map(|(label, it)| Some(Block::Fact(label, it?.into())));
    let tried = illegal.patterns.iter().map(|it| Block::Fact("Tried:", it.to_string()));
    let range = format!("{}-{line}", illegal.first_line);
    let in_report = Block::Fact("Evidence:", format!("lines {range}"))
        .linking(format!("lines {range}"), LogLines::new(illegal.first_line, line));
    let evidence =
        Block::Fact("Evidence:", format!("show --range {range}")).or_in_report(in_report);
    known.chain(tried).chain([evidence, Block::Blank]).collect()
}

fn facts(ir_function: Option<&str>, last: Option<&Quote>) -> Vec<Block> {
    let mut facts = vec![Block::Fact(
        "IR function:",
        demangle::shortened(ir_function.unwrap_or("unknown")).into(),
    )];
    if let Some(last) = last {
        let doubt = if last.certain { "" } else { " (uncertain)" };
        facts.push(Block::Fact("Last pass:", format!("{}{doubt}", last.pass)));
        facts.push(Block::Fact("Last site:", source(last).site_and_function()));
    }
    facts.push(Block::Blank);
    facts
}

fn quotes(title: &'static str, quotes: &[Quote]) -> Vec<Block> {
    let mut table = Table::new([Column::name("pass"), Column::name("site"), Column::text(title)]);
    for quote in quotes {
        let pass = format!("{}{}", quote.pass, if quote.certain { "" } else { "?" });
        let pass = Cell::from(pass).coloured_as(Some(&quote.pass));
        let text = Cell::from(quote.text.trim()).leading_to_lines(LogLines::one(quote.line));
        table.push([pass, source(quote).site().into(), text]);
    }
    if quotes.is_empty() { Vec::new() } else { vec![Block::Table(table), Block::Blank] }
}

fn source(quote: &Quote) -> Source<'_> {
    let (file, function) = (quote.source_file.as_deref(), quote.source_function.as_deref());
    Source { file, line: quote.source_line, function }
}

/// The lines with which stderr repeats the errors among `alarms`, in the order of the log.
pub fn error_reports(mut alarms: Vec<Alarm>) -> Vec<String> {
    alarms.sort_by_key(|alarm| (matches!(alarm.kind, AlarmKind::MoreErrors { .. }), alarm.line));
    let lines = alarms.into_iter().flat_map(|Alarm { line, kind, .. }| match kind {
        AlarmKind::Crash { error, stack, .. } | AlarmKind::Error { error, stack, .. } => {
            let heading = format!("the compiler reported an error, at line {line}:");
            [heading]
                .into_iter()
                .chain(error.iter().chain(&stack).map(|it| format!("  {it}")))
                .collect()
        }
        AlarmKind::MoreErrors { count } => vec![format!("and {count} more errors")],
        AlarmKind::Cycle { .. } => Vec::new(),
    });
    lines.collect()
}
