//! Rewrites for people: the table of rules, and one rewrite as before and after.

use crate::analysis::rewrites::{Rewrite, Value};
use crate::ir::{Notation, short};
use crate::render::page::{Block, Report};
use crate::render::table::{Cell, Column, LogLines, Table};
use crate::text::{counted, fit, grouped};
use crate::views::rewrites::Row;
use serde::Serialize;

/// One long name must not take the room of every shape.
const MAX_RULE_WIDTH: usize = 60;

#[derive(Debug, Serialize)]
pub struct Rules {
    pub rules: Vec<Row>,
    /// The page too has the rows with no rule that never fired.
    #[serde(skip)]
    pub shows_all: bool,
}

impl Report for Rules {
    fn page(&self) -> Vec<Block> {
        let is_telling = |row: &&Row| self.shows_all || row.fired > 0 || row.rule.is_some();
        let (shown, hidden): (Vec<_>, Vec<_>) = self.rules.iter().partition(is_telling);
        let mut page = Vec::from_iter((!shown.is_empty()).then(|| Block::Table(table(&shown))));
        if !hidden.is_empty() {
            let attempts = counted(hidden.iter().map(|row| row.tried).sum(), "attempt");
            page.push(Block::Note(format!(
                "Left out: {attempts} with no rule and no effect; --failed adds them."
            )));
        }
        page
    }
}

fn table(rows: &[&Row]) -> Table {
    let has_rules = rows.iter().any(|row| row.rule.is_some());
    let has_reasons = rows.iter().any(|row| row.reason.is_some());
    let has_rollbacks = rows.iter().any(|row| row.rolled_back > 0);
    let columns = [
        has_rules.then(|| Column::name("rule")),
        Some(Column::name("pass")),
        Some(Column::number("tried")),
        Some(Column::number("fired")),
        has_rollbacks.then(|| Column::number("rolled back")),
        Some(Column::text("shape")),
        has_reasons.then(|| Column::name("why not").beneath_if_narrow()),
    ];
    let mut table = Table::new(columns.into_iter().flatten());
    for row in rows {
        let rule = row.rule.as_deref().map(short::rule).unwrap_or_default();
        let reason = short::types(row.reason.as_deref().unwrap_or_default());
        let cells = [
            has_rules.then(|| fit(&rule, MAX_RULE_WIDTH).into()),
            Some(Cell::pass(row.pass)),
            Some(grouped(row.tried).into()),
            Some(grouped(row.fired).into()),
            has_rollbacks.then(|| grouped(row.rolled_back).into()),
            Some(title(None, &row.shape, row.action).into()),
            has_reasons.then(|| reason.into()),
        ];
        table.push(cells.into_iter().flatten());
    }
    table
}

/// What people call a rewrite: its rule, shortened, or else its shape and action.
pub fn title(rule: Option<&str>, shape: &str, action: Option<&str>) -> String {
    match (rule, action.filter(|action| !shape.contains(action))) {
        (Some(rule), _) => short::rule(rule),
        (None, Some(action)) => format!("{shape} [{action}]"),
        (None, None) => shape.to_owned(),
    }
}

pub fn blocks(rewrite: &Rewrite) -> Vec<Block> {
    let shown = |text: &str| match rewrite.driver.notation() {
        Notation::Mlir => short::types(text),
        _ => text.to_owned(),
    };
    let mut aside = format!("  {}, line {}", rewrite.pass, rewrite.line);
    aside.extend(rewrite.ir_function.iter().map(|name| format!(", in {name}")));
    aside.extend(rewrite.rule_at.iter().map(|place| format!(", from {place}")));
    let heading = title(rewrite.rule.as_deref(), &rewrite.shape, rewrite.action);
    let lines = LogLines::new(rewrite.line, rewrite.last_line);
    let mut blocks =
        vec![Block::Heading(heading, aside).linking(format!("line {}", rewrite.line), lines)];
    if !rewrite.before.is_empty() {
        blocks.push(Block::Compared(rewrite.fired.then_some(0), shown(&rewrite.before)));
    }
    let made = |value: &Value| Block::Compared(Some(1), shown(value));
    let is_result =
        |value: &&Value| rewrite.after.iter().any(|it| Notation::Dag.is_same(it, value));
    blocks.extend(
        rewrite.created.iter().filter(|value| !is_result(value)).chain(&rewrite.after).map(made),
    );
    if !rewrite.took_effect() {
        let verdict = if rewrite.rolled_back { "rolled back" } else { "did not fire" };
        let reason = rewrite.reason.as_ref().map_or(String::new(), |it| format!(": {}", shown(it)));
        blocks.extend([Block::Note(format!("  {verdict}{reason}"))]);
    }
    blocks.push(Block::Blank);
    blocks
}
