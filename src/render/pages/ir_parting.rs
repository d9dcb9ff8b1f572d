//! The part of `diff`'s page that says after which pass the IR first differs.

use super::changes::hunk_line;
use crate::ir::demangle;
use crate::render::page::Block;
use crate::render::table::{Cell, Column};
use crate::text::{NO_FUNCTION, counted};
use crate::views::changes::IrParting;

const MAX_SHOWN_LINES: usize = 40;

/// The function that differs first, with its hunks.
pub fn first(parting: &IrParting) -> Vec<Block> {
    let function = function_name(parting);
    let sentence = match (parting.is_input, parting.lines) {
        (true, _) => format!("The IR of {function} already differs in its first dump"),
        (_, [Some(first), Some(second)]) => format!(
            "The IR of {function} first differs after {}, at lines {first} and {second}",
            pass_name(parting)
        ),
        (_, [first, second]) => format!(
            "The IR of {function} first differs after {}, which changed it only in the {} log, at line {}",
            pass_name(parting),
            if first.is_some() { "first" } else { "second" },
            first.or(second).unwrap_or_default()
        ),
    };
    let mut lines = Vec::new();
    for hunk in &parting.hunks {
        if !lines.is_empty() {
            lines.push(Block::Compared(None, "…".into()));
        }
        lines.extend(hunk.lines.iter().map(|line| hunk_line(line, parting.notation)));
    }
    let more = lines.len().saturating_sub(MAX_SHOWN_LINES) as u64;
    lines.truncate(MAX_SHOWN_LINES);
    let mut page = vec![Block::Sentence(sentence), Block::Blank];
    page.extend(lines);
    if more > 0 {
        let note = format!("and {} (see --format json)", counted(more, "more line"));
        page.extend([Block::Blank, Block::Sentence(note)]);
    }
    page.push(Block::Blank);
    page
}

pub fn columns() -> [Column; 4] {
    let [first, second] = ["first", "second"].map(Column::number);
    [Column::name("function"), Column::name("running pass"), first, second]
}

pub fn row(parting: &IrParting) -> Vec<Cell> {
    let lines = parting.lines.into_iter().zip(0..).map(|(line, log)| match line {
        Some(line) => Cell::from(line.to_string()).leading_to(log, line),
        None => Cell::default(),
    });
    [function_name(parting).into(), pass_name(parting).into()].into_iter().chain(lines).collect()
}

fn function_name(parting: &IrParting) -> String {
    demangle::shortened(parting.ir_function.as_deref().unwrap_or(NO_FUNCTION)).into_owned()
}

fn pass_name(parting: &IrParting) -> &str {
    match &parting.running_pass {
        Some(pass) => &pass.name,
        None if parting.is_input => "(the first dump)",
        None => super::changes::PASSES_WITHOUT_DUMPS,
    }
}
