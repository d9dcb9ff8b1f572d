//! The decisions of `why` in one table, which can be sorted and leads to their lines.

use crate::analysis::decisions::Decision;
use crate::ir::demangle;
use crate::render::page::Block;
use crate::render::table::{Cell, Column, Table};
use crate::text::NO_FUNCTION;
use crate::views::why::subject_label;
use indexmap::IndexMap;

/// What was not done comes first. `log` is the index of the log that tells of them.
pub fn page(decisions: &[Decision], log: usize, demangles: bool) -> Vec<Block> {
    let mut rows = IndexMap::<_, (&Decision, usize)>::new();
    for it in decisions {
        let key = (&it.ir_function, &it.kind, &it.subject, &it.position, &it.verdict, &it.reason);
        rows.entry(key).or_insert((it, 0)).1 += 1;
    }
    rows.sort_by_key(|_, (first, _)| first.done != Some(false));
    let [subject, function, verdict] = ["subject", "function", "verdict"].map(Column::name);
    let mut table = Table::new([subject, function, verdict, Column::text("reason")]);
    for &(first, count) in rows.values() {
        let position = first.position.as_ref().map_or(String::new(), |at| format!(" at {at}"));
        let times = if count > 1 { format!(" ×{count}") } else { String::new() };
        let tried = first.tried.iter().map(|tried| format!("tried {tried}"));
        let reasons: Vec<_> = first.reason.iter().cloned().chain(tried).collect();
        let subject = Cell::from(subject_label(first, demangles) + &position + &times);
        let function = first.ir_function.as_deref().unwrap_or(NO_FUNCTION);
        let cells =
            [&*demangle::in_table(function, demangles), &first.verdict, &reasons.join("; ")]
                .map(Cell::from);
        table.push([subject.leading_to(log, first.line)].into_iter().chain(cells));
    }
    if rows.is_empty() { Vec::new() } else { vec![Block::Table(table)] }
}
