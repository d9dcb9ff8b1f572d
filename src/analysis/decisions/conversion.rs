//! The operations that an MLIR conversion gave up on, from the rewrites that it tried on them.

use super::decision::{Attempt, Decision};
use crate::analysis::rewrites::{Driver, Rewrite, Rewrites, is_conversion_aftermath};
use crate::decode::Line;
use crate::ir::Notation;
use crate::model::{Model, PassId};
use indexmap::IndexSet;

/// These passes print during a conversion, but never say why it fails.
const BYSTANDERS: [&str; 9] = [
    "dialect-conversion",
    "pattern-application",
    "pattern-logging-listener",
    "Builders.cpp",
    "mlir-asm-printer",
    "mlircontext",
    "dialect",
    "typeid",
    "greedy-rewriter",
];
/// Each level of a cause quotes the levels below it, so its length needs a limit.
const MAX_CAUSE_CHARACTERS: usize = 2000;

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

/// The failure that the log has not gone past. If the log ends there, its error may have been cut off.
pub struct LastFailure {
    pub operation: String,
    pub last_line: u64,
}

impl LastFailure {
    /// Whether `line` shows that the compiler went on.
    pub fn is_passed_by(&self, line: &Line<'_>) -> bool {
        let is_message = line.pass().is_some() && line.certain && line.begins_message;
        line.number > self.last_line && is_message && !is_conversion_aftermath(line.body())
    }
}

/// Each failure in the order of their ends, and whether the filters select it.
pub fn failures(rewrites: &[Rewrite], model: &Model) -> Vec<(Decision, bool)> {
    let mut failures: Vec<(Decision, bool)> = Vec::new();
    // An operation's visit comes before all that is inside it, so going backwards finds causes first.
    for (index, visit) in rewrites.iter().enumerate().rev() {
        let Some(last_line) = visit.given_up_at else { continue };
        let inside = rewrites[index + 1..].iter().take_while(|it| it.line < last_line);
        let attempts =
            inside.clone().filter(|it| it.before.line == visit.line && !it.took_effect());
        let tried = attempts.clone().map(|attempt| {
            let before_its_end = failures.iter().rev().map(|(failure, _)| failure);
            let within = before_its_end.take_while(|it| it.line < attempt.last_line);
            let fatal = within.filter(|it| it.line > attempt.line).max_by_key(|it| it.last_line);
            described(attempt, fatal, model)
        });
        let none = attempts.clone().all(|it| it.action.is_some()).then_some("none was tried");
        let details: Vec<_> = none.into_iter().chain(quotes(visit, model)).collect();
        let failure = Decision {
            subject: Notation::Mlir.parts(&visit.before).opcode.to_owned(),
            reason: Some(with_details("no matched legalization pattern", &details)),
            ir_function: visit.ir_function.clone(),
            running_pass: visit.running_pass.clone(),
            line: visit.line,
            last_line,
            tried: tried.collect(),
            ..Decision::default()
        };
        failures.push((failure, inside.chain([visit]).any(|it| it.is_selected)));
    }
    failures.sort_by_key(|(failure, _)| failure.last_line);
    failures
}

/// `made` is the last failure inside the attempt. It is the cause if the attempt's reason names it.
fn described(attempt: &Rewrite, made: Option<&Decision>, model: &Model) -> Attempt {
    let pattern = attempt.rule.as_deref().or(attempt.signature.as_deref()).or(attempt.action);
    let reason = attempt.reason.as_deref().unwrap_or("pattern failed to match");
    // The address of the operation differs from run to run.
    let reason = reason.split_once("'(0x").map_or(reason, |(start, _)| &reason[..=start.len()]);
    let is_fold = |attempt: &Attempt| attempt.pattern == "fold";
    let details: Vec<String> = match made.filter(|made| reason.contains(&made.subject)) {
        Some(made) => {
            let patterns = made.tried.iter().filter(|it| !is_fold(it));
            made.reason.iter().cloned().chain(patterns.map(|it| format!("tried {it}"))).collect()
        }
        None if attempt.action.is_some() => Vec::new(),
        None => quotes(attempt, model).map(str::to_owned).collect(),
    };
    let mut reason = with_details(reason, &details);
    if let Some((end, _)) = reason.char_indices().nth(MAX_CAUSE_CHARACTERS) {
        reason.replace_range(end.., "…");
    }
    Attempt { pattern: pattern.unwrap_or_default().to_owned(), reason: Some(reason) }
}

/// What other passes printed in the block, such as a target's test of legality.
fn quotes<'r>(block: &'r Rewrite, model: &Model) -> impl Iterator<Item = &'r str> + use<'r> {
    let telling = block.asides.iter().filter(|it| !BYSTANDERS.contains(&model.pass_name(it.pass)));
    telling.map(|it| it.text.as_str()).collect::<IndexSet<_>>().into_iter()
}

fn with_details<S: std::borrow::Borrow<str>>(text: &str, details: &[S]) -> String {
    if details.is_empty() { text.to_owned() } else { format!("{text}: {}", details.join("; ")) }
}
