//! Decisions as diagnostics about the user's source: under the source itself, for an editor, or as SARIF.

pub mod quickfix;
pub mod sarif;
pub mod source;

use crate::analysis::decisions::{Cause, Decision};
use crate::ir::{Position, demangle, without_numbers};
use crate::views::why::{Listed, subject_named_by};
use indexmap::{IndexMap, IndexSet};

/// One verdict at one place. It stands for its repeats, also in functions that the place was inlined into.
pub struct Diagnostic<'d> {
    pub decision: &'d Decision,
    pub position: Option<Position>,
    /// Such as `loop not vectorised: cannot identify array bounds`.
    pub label: String,
    pub functions: IndexSet<String>,
}

/// The diagnostics in the order of the source. Those without a position come last.
pub fn gather<'d>(
    decisions: impl IntoIterator<Item = &'d Listed>,
    demangles: bool,
) -> Vec<Diagnostic<'d>> {
    let mut distinct = IndexMap::new();
    for Listed { decision, .. } in decisions {
        let reason = decision.reason.as_ref().map_or(String::new(), |reason| format!(": {reason}"));
        let subject = subject_named_by(decision, |name| demangle::in_source(name, demangles));
        let label = format!("{subject} {}{reason}", decision.verdict);
        let (position, label) = (decision.place(), label.trim_start().to_owned());
        let key = (position.clone(), without_numbers(&label), decision.cause.as_ref());
        let functions = IndexSet::new();
        let known =
            distinct.entry(key).or_insert(Diagnostic { decision, position, label, functions });
        let function = decision.ir_function.as_deref();
        known.functions.extend(function.map(|it| demangle::in_source(it, demangles).into_owned()));
    }
    let mut diagnostics: Vec<_> = distinct.into_values().collect();
    diagnostics.sort_by_cached_key(|it| (it.position.is_none(), it.position.clone()));
    diagnostics
}

impl Diagnostic<'_> {
    pub fn is_missed(&self) -> bool {
        self.decision.done == Some(false)
    }

    /// The cause, and its place if it has one.
    pub fn cause(&self) -> Option<(&Cause, Option<Position>)> {
        self.decision.cause.as_ref().map(|cause| (cause, cause.place()))
    }

    /// All that there is to say, in one line.
    pub fn message(&self) -> String {
        let cause = self.decision.further_cause().map(|cause| format!("; {cause}"));
        let hint = self.decision.hint.as_ref().map(|hint| format!("; hint: {hint}"));
        let functions = list(&self.functions).map(|functions| format!(" (in {functions})"));
        [Some(self.label.clone()), cause, hint, functions].into_iter().flatten().collect()
    }
}

/// `f, g, h and 4 more`.
pub fn list(functions: &IndexSet<String>) -> Option<String> {
    const MAX_NAMED: usize = 3;
    let named: Vec<_> = functions.iter().take(MAX_NAMED).map(String::as_str).collect();
    match functions.len() - named.len() {
        _ if named.is_empty() => None,
        0 => Some(named.join(", ")),
        more => Some(format!("{} and {more} more", named.join(", "))),
    }
}

/// How many bytes of `line` come before the position's column, if the line is that long. rustc counts
/// characters, and other compilers count bytes.
fn offset_in(line: &[u8], position: &Position) -> Option<usize> {
    let Some(column) = position.column else {
        return Some(line.len() - line.trim_ascii_start().len());
    };
    let before = column as usize - 1;
    match position.file.ends_with(".rs") {
        true => {
            let starts = bstr::ByteSlice::char_indices(line).map(|(start, ..)| start);
            starts.chain([line.len()]).nth(before)
        }
        false => (before <= line.len()).then_some(before),
    }
}
