//! Alarms for people.

use crate::events::alarm::{Alarm, Kind, Quote};
use crate::render::page::Block;
use crate::render::table::{Cell, Column, Table};
use crate::render::{counted, grouped};
use anstyle::Style;

/// Of a cycle's last round.
const MAX_QUOTED_MESSAGES: usize = 24;

/// One alarm, with a blank line after it.
pub fn page(alarm: &Alarm<'_>) -> Vec<Block> {
    let log = alarm.log.as_ref().map_or(String::new(), |name| format!(" of {name}"));
    let at = format!("line {}{log}", alarm.line);
    let (title, parts) = match &alarm.kind {
        Kind::Crash { error, stack, ir_function, last_lines } => (
            format!("The compiler crashed, at {at}:"),
            vec![
                verbatim(error, stack),
                facts(ir_function.as_deref(), last_lines.last()),
                quotes("last lines", last_lines),
            ],
        ),
        Kind::Cycle { rounds, ir_function, last_round } => {
            let (messages, rounds) =
                (counted(last_round.len() as u64, "message"), grouped(*rounds));
            let quoted = &last_round[..last_round.len().min(MAX_QUOTED_MESSAGES)];
            (
                format!("The log ends in a cycle: {messages}, {rounds} times round since {at}."),
                vec![facts(ir_function.as_deref(), None), quotes("last round", quoted)],
            )
        }
        Kind::Error { error, stack } => {
            (format!("The compiler reported an error, at {at}:"), vec![verbatim(error, stack)])
        }
        Kind::MoreErrors { count } => {
            let errors = counted(*count, "more error");
            (format!("{errors} from {at} on; `show --exclude-pass '*'` has them."), Vec::new())
        }
    };
    [Block::Warning(title)].into_iter().chain(parts.into_iter().flatten()).collect()
}

fn verbatim(error: &[String], stack: &[String]) -> Vec<Block> {
    let lines = error.iter().chain(stack).map(|line| Block::Code(line.clone(), Style::new()));
    lines.chain([Block::Blank]).collect()
}

fn facts(ir_function: Option<&str>, last: Option<&Quote<'_>>) -> Vec<Block> {
    let mut facts = vec![Block::Fact("IR function:", ir_function.unwrap_or("unknown").into())];
    if let Some(last) = last {
        let doubt = if last.certain { "" } else { " (uncertain)" };
        facts.push(Block::Fact("Last pass:", format!("{}{doubt}", last.pass)));
        facts.push(Block::Fact("Last site:", last.source.site_and_function()));
    }
    facts.push(Block::Blank);
    facts
}

fn quotes(title: &'static str, quotes: &[Quote<'_>]) -> Vec<Block> {
    let mut table = Table::new([Column::name("pass"), Column::name("site"), Column::text(title)]);
    for quote in quotes {
        let pass = format!("{}{}", quote.pass, if quote.certain { "" } else { "?" });
        let pass = Cell::from(pass).coloured_as(Some(quote.pass));
        table.push([pass, quote.source.site().into(), quote.text.trim().into()]);
    }
    if quotes.is_empty() { Vec::new() } else { vec![Block::Table(table), Block::Blank] }
}
