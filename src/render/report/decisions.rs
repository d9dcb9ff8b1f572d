//! The decisions of `why` in one table, which can be sorted and leads to their lines.

use crate::analysis::decisions::Decision;
use crate::ir::demangle;
use crate::render::pages::why::NO_REASON;
use crate::render::table::{Cell, Column, LogLines, Table};
use crate::text::NO_FUNCTION;
use indexmap::IndexMap;

/// What was not done comes first. Names are whole and demangled, since the page shortens them.
pub fn table(decisions: &[Decision]) -> Table {
    let mut rows = IndexMap::<_, (&Decision, usize)>::new();
    for it in decisions {
        let key = (&it.ir_function, &it.kind, &it.subject, &it.position, &it.verdict, &it.reason);
        rows.entry(key).or_insert((it, 0)).1 += 1;
    }
    rows.sort_by_key(|_, (first, _)| first.done != Some(false));
    let [subject, function, verdict] = ["subject", "function", "verdict"].map(Column::name);
    let mut table =
        Table::new([subject, function, verdict, Column::text("reason"), Column::number("lines")]);
    for &(first, count) in rows.values() {
        let position = first.position.as_ref().map_or(String::new(), |at| format!(" at {at}"));
        let times = if count > 1 { format!(" ×{count}") } else { String::new() };
        let subject = demangle::demangled(&first.subject);
        let subject = format!("{} {subject}{position}{times}", first.noun);
        let function = demangle::demangled(first.ir_function.as_deref().unwrap_or(NO_FUNCTION));
        let range = match (first.line, first.last_line) {
            (line, last) if line == last => line.to_string(),
            (line, last) => format!("{line}–{last}"),
        };
        let lines = LogLines::new(first.line, first.last_line);
        table.push([
            Cell::from(subject.trim_start()).leading_to_lines(lines),
            function.into(),
            Cell::from(&first.verdict),
            reasons(first).into(),
            Cell::from(range).leading_to_lines(lines),
        ]);
    }
    table
}

fn reasons(decision: &Decision) -> String {
    let no_reason = (decision.done == Some(false)).then_some(NO_REASON);
    let reason = decision.reason.as_deref().or(no_reason).map(str::to_owned);
    let tried = decision.tried.iter().map(|tried| format!("tried {tried}"));
    reason.into_iter().chain(tried).collect::<Vec<_>>().join("; ")
}
