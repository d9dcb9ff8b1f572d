//! The operations that an MLIR conversion gave up on, from the rewrites that it tried on them.

use super::decision::{Attempt, Decision};
use crate::analysis::rewrites::{Driver, Rewrite, Rewrites};
use crate::decode::Line;
use crate::ir::Notation;
use crate::model::{Model, PassId};

/// Tells the lines that the reader of rewrites needs, if only conversions matter.
pub struct ConversionLines(PassId);

impl ConversionLines {
    pub fn new(model: &Model) -> Self {
        ConversionLines(model.log_pass(Driver::Conversion.pass()))
    }

    #[inline]
    pub fn has(&self, line: &Line<'_>, reader: &Rewrites) -> bool {
        line.pass() == Some(self.0) || reader.is_in_conversion()
    }
}

/// Each failure, and whether the filters select it. An operation's visit comes before its attempts.
pub fn failures(rewrites: &[Rewrite]) -> impl Iterator<Item = (Decision, bool)> {
    let mut failures = Vec::new();
    for (index, visit) in rewrites.iter().enumerate() {
        let Some(last_line) = visit.given_up_at else { continue };
        let inside = rewrites[index + 1..].iter().take_while(|it| it.line < last_line);
        let attempts =
            inside.clone().filter(|it| it.before.line == visit.line && !it.took_effect());
        let has_patterns = attempts.clone().any(|it| it.action.is_none());
        let none = if has_patterns { "" } else { ": none was tried" };
        let failure = Decision {
            subject: Notation::Mlir.parts(&visit.before).opcode.to_owned(),
            reason: Some(format!("no matched legalization pattern{none}")),
            ir_function: visit.ir_function.clone(),
            running_pass: visit.running_pass.clone(),
            line: visit.line,
            last_line,
            tried: attempts.map(attempt).collect(),
            ..Decision::default()
        };
        failures.push((failure, inside.chain([visit]).any(|it| it.is_selected)));
    }
    failures.sort_by_key(|(failure, _)| failure.last_line);
    failures.into_iter()
}

fn attempt(rewrite: &Rewrite) -> Attempt {
    let pattern = rewrite.rule.as_deref().or(rewrite.signature.as_deref()).or(rewrite.action);
    let reason = rewrite.reason.as_deref().unwrap_or("pattern failed to match");
    Attempt { pattern: pattern.unwrap_or_default().to_owned(), reason: Some(reason.to_owned()) }
}
