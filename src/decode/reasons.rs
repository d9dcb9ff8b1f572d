//! Lines in no known words, whose author only the line after them shows.

use super::backlog::{Author, Content, HeldLine};
use super::stated::Statements;
use crate::catalog::tables::STATED_SITE;
use crate::model::{Model, Step, TextKind};

/// A verifier's complaint quotes at most this many values.
const MAX_QUOTED_LINES: usize = 4;

/// Gives the first of `lines` to the pass of the second, if that prints a reason before its own
/// line. `next` is the second line's step, if it is settled.
#[inline]
pub fn claim_reason(lines: &mut [HeldLine], next: Option<&Step>, statements: &Statements) -> bool {
    let [reason, line, ..] = lines else { return false };
    let (site, statement) = match (line.content, line.author.statement, next) {
        (_, Some(id), _) if line.begins && statements.seen(id).statement.has_reason_before => {
            (STATED_SITE, Some(id))
        }
        (Content::Text(_), None, Some(step)) if step.begins && step.has_reason_before => {
            (step.site, None)
        }
        _ => return false,
    };
    if !matches!(reason.content, Content::Text(_)) {
        return false;
    }
    reason.author = Author { site, message: None, statement };
    (reason.begins, reason.is_sure) = (true, false);
    true
}

/// Gives the uncertain lines just before the last of `lines`, a verifier's error, to that error.
/// Returns how many of them were unexplained.
#[cold]
pub fn claim_complaints(lines: &mut [HeldLine], model: &Model) -> u64 {
    let [earlier @ .., error] = lines else { return 0 };
    let is_diagnostic =
        |line: &HeldLine| model.text_kind(line.author.site) == Some(TextKind::Diagnostic);
    if !is_diagnostic(error) {
        return 0;
    }
    error.is_sure = true;
    // The instructions that a complaint quotes look like a dump of the message before it.
    let (mut first, mut quoted) = (earlier.len(), 0);
    for (at, line) in earlier.iter().enumerate().rev() {
        if !line.is_sure || is_diagnostic(line) {
            (first, quoted) = (at, 0);
        } else if line.begins || quoted == MAX_QUOTED_LINES {
            break;
        } else {
            quoted += 1;
        }
    }
    let mut count = 0;
    for line in &mut earlier[first..] {
        (line.author, line.is_sure) = (error.author, true);
        count += u64::from(std::mem::take(&mut line.is_unexplained));
    }
    count
}
