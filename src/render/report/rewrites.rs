//! The table of `rewrites`, with the lines that each of its rows stands for.

use crate::analysis::rewrites::Rewrite;
use crate::ir::short;
use crate::render::pages::rewrites::title;
use crate::render::table::{Cell, Column, Table};
use crate::text::grouped;
use crate::views::rewrites::Tally;
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::cmp::Reverse;

#[derive(Default)]
pub struct RewriteIndex {
    tally: Tally,
    /// By `key`, the first and last line of each attempt that did not fire, and of each that did.
    lines: FxHashMap<String, [Vec<[u64; 2]>; 2]>,
}

/// `Rewrite` of `render/html/data.js`.
#[derive(Serialize)]
pub struct Spans {
    key: String,
    spans: Vec<u64>,
}

impl RewriteIndex {
    pub fn add(&mut self, it: &Rewrite) {
        self.tally.add(it);
        let lines = self.lines.entry(key(it.pass, it.rule.as_deref(), &it.shape, it.action));
        lines.or_default()[usize::from(it.fired)].push([it.line, it.last_line]);
    }

    /// The table, and for each row where its rule fired or, if it never did, was tried.
    pub fn finish(mut self) -> (Table, Vec<Spans>) {
        let mut rows = self.tally.rows();
        rows.retain(|row| row.fired > 0 || row.rule.is_some());
        rows.sort_by_key(|row| Reverse((row.fired, row.tried)));
        let [rule, pass] = ["rule or shape", "pass"].map(Column::name);
        let [tried, fired] = ["tried", "fired"].map(Column::number);
        let has_rules = rows.iter().any(|row| row.rule.is_some());
        let detail = Column::text(if has_rules { "commonest shape, and why not" } else { "" });
        let (mut table, mut all) = (Table::new([rule, pass, tried, fired, detail]), Vec::new());
        for row in rows {
            let shape = row.rule.as_ref().map(|_| row.shape.clone());
            let detail: Vec<_> =
                shape.into_iter().chain(row.reason.as_deref().map(short::types)).collect();
            table.push([
                title(row.rule.as_deref(), &row.shape, row.action).into(),
                Cell::pass(row.pass),
                grouped(row.tried).into(),
                grouped(row.fired).into(),
                detail.join("; ").into(),
            ]);
            let key = key(row.pass, row.rule.as_deref(), &row.shape, row.action);
            let mut lines = self.lines.remove(&key).unwrap_or_default();
            let lines = &mut lines[usize::from(row.fired > 0)];
            lines.sort_unstable();
            let mut previous = 0;
            let span = |&[first, last]: &[u64; 2]| {
                [first - std::mem::replace(&mut previous, first), last.saturating_sub(first)]
            };
            all.push(Spans { key, spans: lines.iter().flat_map(span).collect() });
        }
        (table, all)
    }
}

fn key(pass: &str, rule: Option<&str>, shape: &str, action: Option<&str>) -> String {
    format!("{pass}: {}", rule.map_or_else(|| title(None, shape, action), str::to_owned))
}
