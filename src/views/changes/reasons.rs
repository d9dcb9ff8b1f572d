//! Gives each change the decisions and rewrites of its run, each with the line that it explains.

use super::{Details, Listed};
use crate::analysis::changes::{Change, HunkLine, Sign};
use crate::analysis::decisions::Decision;
use crate::analysis::rewrites::Rewrite;
use crate::ir::Notation;
use serde::Serialize;

/// A decision or a rewrite under a change.
#[derive(Debug, Clone, Serialize)]
pub struct Reason<T> {
    /// The `line` of the changed line that it explains, if that can be told.
    pub explains: Option<u64>,
    #[serde(flatten)]
    pub what: T,
}

/// All the decisions of one log, and the rewrites that took effect.
#[derive(Default)]
pub struct Reasons {
    pub decisions: Vec<Decision>,
    pub rewrites: Vec<Rewrite>,
}

impl Reasons {
    pub fn attach(mut self, changes: &mut [Listed]) {
        self.decisions.sort_by_key(|it| it.line);
        self.rewrites.sort_by_key(|it| it.line);
        for Listed { change, details, .. } in changes {
            let Some(Details { hunks, decisions, rewrites }) = details else { continue };
            let lines = hunks.iter().flat_map(|hunk| &hunk.lines);
            let edited: Vec<_> = lines.filter(|it| it.sign != Sign::Kept).collect();
            let is_here = |function: Option<&str>| {
                function.zip(change.ir_function.as_deref()).is_none_or(|(a, b)| a == b)
            };
            for it in in_run(&self.decisions, change, |it| it.line) {
                if is_here(it.ir_function.as_deref()) {
                    let explains = line_of_decision(it, &edited);
                    decisions.push(Reason { explains, what: it.clone() });
                }
            }
            for it in in_run(&self.rewrites, change, |it| it.line) {
                if is_here(it.ir_function.as_deref()) && it.driver.notation() == change.notation {
                    let explains = line_of_rewrite(it, change.notation, &edited);
                    rewrites.push(Reason { explains, what: it.clone() });
                }
            }
        }
    }
}

fn in_run<'t, T>(sorted: &'t [T], change: &Change, line: impl Fn(&T) -> u64) -> &'t [T] {
    let [start, end] = [change.run_lines.start, change.run_lines.end]
        .map(|bound| sorted.partition_point(|it| line(it) < bound));
    &sorted[start..end.max(start)]
}

/// The only line that has the decision's subject or, if none has, the first at its position, and a
/// removed one before an added one.
fn line_of_decision(decision: &Decision, edited: &[&HunkLine]) -> Option<u64> {
    let subject = decision.subject.trim_start_matches(['%', '@']);
    let names_subject = |line: &&&HunkLine| {
        let mut words = line.text.split(|c: char| !c.is_alphanumeric() && !"%@._$-".contains(c));
        words.any(|word| word.strip_prefix(['%', '@']) == Some(subject))
    };
    let is_there =
        |line: &&&HunkLine| is_at(line, decision.position.as_deref().unwrap_or_default());
    // What was refused has no changed line.
    let edited = if decision.done == Some(false) { &[] } else { edited };
    let mut named: Vec<_> = edited.iter().filter(names_subject).collect();
    if named.is_empty() {
        return edited
            .iter()
            .filter(is_there)
            .min_by_key(|it| it.sign != Sign::Removed)
            .map(|it| it.line);
    }
    if named.iter().any(|it| it.sign == Sign::Removed) {
        named.retain(|it| it.sign == Sign::Removed);
    }
    if named.len() > 1 {
        named.retain(is_there);
    }
    named.first().filter(|_| named.len() == 1).map(|it| it.line)
}

/// The only removed line that the rewrite began with, or else the only added line that it made.
fn line_of_rewrite(rewrite: &Rewrite, notation: Notation, edited: &[&HunkLine]) -> Option<u64> {
    let only = |sign: Sign, value: &str| {
        let parts = notation.parts(value);
        let is_same = |line: &&&HunkLine| match notation {
            // A driver prints an operation in its generic form, and a dump in its own.
            Notation::Mlir => {
                let position = parts.position.replace('"', "");
                line.text.split([' ', '"', '(']).any(|word| word == parts.opcode)
                    && (position.is_empty() || line.position.is_none() || is_at(line, &position))
            }
            _ => parts.is_instruction() && notation.is_same(value, &line.text),
        };
        let mut same = edited.iter().filter(|it| it.sign == sign).filter(is_same);
        same.next().filter(|_| same.next().is_none()).map(|it| it.line)
    };
    only(Sign::Removed, &rewrite.before)
        .or_else(|| rewrite.after.iter().find_map(|value| only(Sign::Added, value)))
}

/// Whether the line is at `file:line` or `file:line:column`, or was inlined there.
fn is_at(line: &HunkLine, position: &str) -> bool {
    let position = position.rsplit(['/', '\\']).next().unwrap_or(position);
    let places = line.position.iter().flat_map(|it| it.split(' '));
    let mut places = places.filter_map(|it| it.rsplit(['/', '\\']).next()?.strip_prefix(position));
    !position.is_empty() && places.any(|rest| rest.is_empty() || rest.starts_with(':'))
}
