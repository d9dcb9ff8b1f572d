//! One rewrite for people, as before and after.

use super::{short, tally::title};
use crate::analysis::rewrites::{Notation, Rewrite, Value};
use crate::render::page::Block;

/// A heading, and a line for each value.
pub fn blocks(rewrite: &Rewrite) -> Vec<Block> {
    let shown = |text: &str| match rewrite.kind.notation() {
        Notation::Mlir => short::types(text),
        _ => text.to_owned(),
    };
    let mut aside = format!("  {}, line {}", rewrite.pass, rewrite.line);
    aside.extend(rewrite.ir_function.iter().map(|name| format!(", in {name}")));
    aside.extend(rewrite.rule_at.iter().map(|place| format!(", from {place}")));
    let heading = title(rewrite.rule.as_deref(), &rewrite.shape, rewrite.action);
    let mut blocks = vec![Block::Heading(heading, aside)];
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
