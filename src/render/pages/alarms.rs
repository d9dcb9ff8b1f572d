//! Alarms for people.

use super::rewrites;
use crate::analysis::alarm::{Alarm, AlarmKind, IllegalOperation, Quote};
use crate::analysis::rewrites::Rewrite;
use crate::ir::demangle;
use crate::ir::short;
use crate::render::page::Block;
use crate::render::table::{Cell, Column, Table};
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
            format!("The compiler could not legalise {}, at {at}:", illegal.operation),
            vec![beginning(error, alarm.line), attempts(illegal, alarm.line)],
        ),
        AlarmKind::Error { error, stack, illegal: None } => {
            (format!("The compiler reported an error, at {at}:"), vec![verbatim(error, stack)])
        }
        AlarmKind::MoreErrors { count } => {
            let errors = counted(*count, "more error");
            (format!("{errors} from {at} on; `show --exclude-pass '*'` has them."), Vec::new())
        }
    };
    [Block::Warning(title)].into_iter().chain(parts.into_iter().flatten()).collect()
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
    let mut lines: Vec<_> = quoted.map(|text| fit(text, MAX_QUOTED_WIDTH).into_owned()).collect();
    if let more @ 1.. = (error.len() - lines.len()) as u64 {
        let (more, last) = (counted(more, "more line"), line + error.len() as u64 - 1);
        lines.push(format!("[{more}; `show --range {line}-{last}` has them]"));
    }
    verbatim(&lines, &[])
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
    let evidence = Block::Fact("Evidence:", format!("show --range {}-{line}", illegal.first_line));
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
        table.push([pass, source(quote).site().into(), quote.text.trim().into()]);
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
