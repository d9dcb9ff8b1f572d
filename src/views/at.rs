//! The source lines that `why --at` asks about, and the rewrites that fired on them.

use crate::analysis::decisions::{Decision, Pairing};
use crate::analysis::rewrites::Rewrite;
use crate::ir::{Position, short};
use rustc_hash::FxHashMap;
use std::ops::RangeInclusive;
use std::str::FromStr;

/// The kind under which a rewrite is listed among decisions.
pub const REWRITE: &str = "rewrite";

/// `FILE`, `FILE:LINE` or `FILE:LINE-LINE`.
#[derive(Debug, Clone)]
pub struct SourceLines {
    file: String,
    lines: RangeInclusive<u32>,
}

impl FromStr for SourceLines {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<SourceLines, Self::Err> {
        // A column is accepted and ignored, so that a position can be pasted.
        let (file, lines) = match (Position::parse(text), text.rsplit_once(':')) {
            (Some(position), _) => (position.file, position.line..=position.line),
            (None, Some((file, lines))) if !lines.contains(['/', '\\']) => {
                let numbers = lines.split_once('-').map(|(a, b)| (a.parse(), b.parse()));
                let Some((Ok(first @ 1..), Ok(last))) = numbers else {
                    return Err("expected FILE, FILE:LINE or FILE:LINE-LINE; lines count from 1");
                };
                (file.to_owned(), first..=last)
            }
            (None, _) => (text.to_owned(), 1..=u32::MAX),
        };
        match () {
            _ if file.is_empty() => Err("the file is missing"),
            _ if lines.is_empty() => Err("the first line comes after the last"),
            _ => Ok(SourceLines { file, lines }),
        }
    }
}

impl SourceLines {
    pub fn contains(&self, position: &Position) -> bool {
        self.lines.contains(&position.line) && position.is_in_file(&self.file)
    }

    /// Where on these lines the decision is, if it is. A loop that a library's iterator has made has a
    /// position in that library, and so goes by its cause, which is in its body.
    pub fn place_of(&self, decision: &Decision) -> Option<Position> {
        let place = decision.place()?;
        if decision.kind == "vectorize" && !place.is_in_file(&self.file) {
            return decision.cause.as_ref()?.place().filter(|it| self.contains(it));
        }
        self.contains(&place).then_some(place)
    }
}

/// A rewrite that took effect on a value with a position, in the shape of a decision.
pub fn as_decision(rewrite: &Rewrite) -> Option<Decision> {
    let before = Some(&rewrite.before).filter(|_| rewrite.took_effect())?;
    let parts = rewrite.driver.notation().parse(before)?;
    let position = Position::parse(parts.position).or_else(|| Position::in_comment(before))?;
    let rule = rewrite.rule.as_deref().map(|rule| format!(", by {}", short::rule(rule)));
    let (verb, reason) = match &rewrite.overwriter {
        Some(later) => {
            let there = Position::in_comment(later).map(|it| it.seen_from(&position.file));
            let store = there.map_or("a later store".to_owned(), |it| format!("the store at {it}"));
            ("deleted", Some(format!("{store} overwrites it")))
        }
        None if rewrite.is_erasure() => ("deleted", None),
        None => ("rewritten", Some(rewrite.shape.clone() + &rule.unwrap_or_default())),
    };
    Some(Decision {
        kind: REWRITE.to_owned(),
        subject: parts.opcode.to_owned(),
        done: Some(true),
        verdict: format!("{verb} by {}", rewrite.pass),
        reason,
        position: Some(position.file_and_line()),
        column: position.column,
        ir_function: rewrite.ir_function.clone(),
        pass: rewrite.pass.to_owned(),
        running_pass: rewrite.running_pass.clone(),
        line: rewrite.line,
        last_line: rewrite.last_line,
        pairing: Pairing::Count,
        ..Decision::default()
    })
}

/// A pass such as DSE gives both a decision and a rewrite for one step, and the decision says more.
pub fn drop_rewrites_told_twice(decisions: &mut Vec<Decision>) {
    let mut told = FxHashMap::<_, Vec<_>>::default();
    for it in decisions.iter().filter(|it| it.kind != REWRITE && it.done == Some(true)) {
        told.entry((it.pass.clone(), it.position.clone()))
            .or_default()
            .push(it.line..=it.last_line);
    }
    decisions.retain(|it| {
        let overlaps =
            |lines: &RangeInclusive<u64>| *lines.start() <= it.last_line && it.line <= *lines.end();
        it.kind != REWRITE
            || !told
                .get(&(it.pass.clone(), it.position.clone()))
                .is_some_and(|all| all.iter().any(overlaps))
    });
}
