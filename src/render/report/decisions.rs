//! The decisions of `why` in one table, which can be sorted and leads to their lines.

use super::readable;
use crate::analysis::decisions::{Decision, NO_SUBJECT};
use crate::ir::without_numbers;
use crate::render::pages::why::NO_REASON;
use crate::render::table::{Cell, Column, LogLines, Table};
use crate::text::NO_FUNCTION;
use crate::views::why::Listed;
use indexmap::{IndexMap, IndexSet};

/// What was not done comes first. Of `all` decisions, those that `why` has not `listed` come last.
/// Names are whole, since the page shortens them.
pub fn table(all: &[Decision], listed: &[Listed]) -> Table {
    let mut rows = IndexMap::<_, (&Decision, usize)>::new();
    for decision in all {
        rows.entry(key(decision)).or_insert((decision, 0)).1 += 1;
    }
    let order: IndexSet<_> = listed.iter().map(|it| key(&it.decision)).collect();
    rows.sort_by_cached_key(|key, (first, _)| {
        let place = order.get_index_of(key);
        (place.is_none(), first.done != Some(false), place)
    });
    let [subject, function, verdict] = ["subject", "function", "verdict"].map(Column::name);
    let mut table =
        Table::new([subject, function, verdict, Column::text("reason"), Column::number("lines")]);
    for &(first, count) in rows.values() {
        let times = if count > 1 { format!(" ×{count}") } else { String::new() };
        let range = match (first.line, first.last_line) {
            _ if first.remarks_file.is_some() => String::new(),
            (line, last) if line == last => line.to_string(),
            (line, last) => format!("{line}–{last}"),
        };
        let linked =
            |text| evidence(first).into_iter().fold(Cell::from(text), Cell::leading_to_lines);
        table.push([
            linked(subject_and_position(first) + &times),
            readable(first.ir_function.as_deref().unwrap_or(NO_FUNCTION)).into(),
            Cell::from(&first.verdict),
            reasons(first).into(),
            linked(range),
        ]);
    }
    table
}

/// The decision's lines, unless they are those of a file of remarks, which the report does not hold.
pub fn evidence(decision: &Decision) -> Option<LogLines> {
    decision.remarks_file.is_none().then(|| LogLines::new(decision.line, decision.last_line))
}

pub fn notes(decision: &Decision) -> impl Iterator<Item = String> {
    let cause = decision.further_cause().map(|cause| format!("cause: {cause}"));
    cause.into_iter().chain(decision.hint.as_ref().map(|hint| format!("hint: {hint}")))
}

/// Decisions with the same key share a row.
fn key(decision: &Decision) -> (Option<&str>, [String; 3]) {
    let cells = [subject_and_position(decision), decision.verdict.clone(), reasons(decision)];
    // Where the column tells instructions apart, a value's changing number does not.
    let cells = cells.map(|it| if decision.column.is_some() { without_numbers(&it) } else { it });
    (decision.ir_function.as_deref(), cells)
}

fn subject_and_position(decision: &Decision) -> String {
    let variable = decision.variable.as_deref().filter(|_| decision.kind == "spill");
    let subject = readable(variable.unwrap_or(&decision.subject));
    let position = decision.place().map(|it| it.to_string()).or(decision.position.clone());
    let position = position.map_or(String::new(), |at| format!(" at {at}"));
    // A remark gives a loop no name, and its position says which it is.
    let is_nameless = subject == NO_SUBJECT && !position.is_empty() && !decision.noun.is_empty();
    let subject = if is_nameless { String::new() } else { format!(" {subject}") };
    format!("{}{subject}{position}", decision.noun).trim_start().to_owned()
}

fn reasons(decision: &Decision) -> String {
    let no_reason = (decision.done == Some(false)).then_some(NO_REASON);
    let reason = decision.reason.as_deref().or(no_reason).map(str::to_owned);
    let tried = decision.tried.iter().map(|tried| format!("tried {tried}"));
    reason.into_iter().chain(tried).chain(notes(decision)).collect::<Vec<_>>().join("; ")
}
