//! `--introduced` and `--removed`: for each function, the one change that made or ended some text.

use super::{Listed, SourceLines, is_among};
use crate::analysis::changes::{Difference, Hunk, HunkLine, Sign};
use crate::ir::listing::Statement;
use indexmap::IndexMap;
use regex::bytes::Regex;
use serde::Serialize;

/// A longer hunk is cut down to the lines that match, and `NEARBY_LINES` on each side of them.
const MAX_HUNK_LINES: usize = 40;
const NEARBY_LINES: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Sought {
    Introduced,
    Removed,
}

pub struct Search {
    pub sought: Sought,
    pub pattern: Regex,
    /// The functions that had a match before any change, or still have one after the last.
    pub functions_at_edge: Vec<Option<String>>,
    functions: IndexMap<Option<String>, Progress>,
}

#[derive(Default)]
struct Progress {
    answer: Option<Listed>,
    had_match_at_first: bool,
    has_match: bool,
}

impl Search {
    pub fn new(sought: Sought, pattern: Regex) -> Search {
        Search { sought, pattern, functions_at_edge: Vec::new(), functions: IndexMap::new() }
    }

    pub(super) fn observe(&mut self, difference: &Difference<'_>, at: &[SourceLines]) {
        let matches = |text: &str, position: Option<&str>| {
            self.pattern.is_match(text.as_bytes()) && is_among(at, position)
        };
        let is_match = |it: &Statement| matches(&it.text, it.position.as_deref());
        let [removed, added] =
            [0, 1].map(|it| difference.edited(it).filter(|it| is_match(it)).count());
        let remains = difference.sides[1].statements.iter().any(is_match)
            || difference.surroundings.iter().any(|it| is_match(it));
        let (change, had_match) = (&difference.change, || {
            difference.sides[0].statements.iter().any(is_match)
                || difference.surroundings.iter().any(|it| is_match(it))
        });
        let first = || Progress { had_match_at_first: had_match(), ..Progress::default() };
        let progress = self.functions.entry(change.ir_function.clone()).or_insert_with(first);
        let (is_answer, sign) = match self.sought {
            Sought::Introduced => (progress.answer.is_none() && added > removed, Sign::Added),
            Sought::Removed => (removed > 0 && !remains, Sign::Removed),
        };
        if is_answer {
            let is_sought =
                |it: &HunkLine| it.sign == sign && matches(&it.text, it.position.as_deref());
            let hunks = around(difference.hunks(), is_sought);
            let found = Some(self.sought);
            progress.answer = Some(Listed { found, ..Listed::new(change.clone(), Some(hunks)) });
        } else if self.sought == Sought::Removed && remains {
            progress.answer = None;
        }
        // A dump of another block's DAG, or of machine IR, says nothing of a match in the IR.
        if remains || is_answer {
            progress.has_match = remains;
        }
    }

    /// The answers for the log that has ended.
    pub(super) fn end_log(&mut self) -> Vec<Listed> {
        let mut answers = Vec::new();
        for (function, progress) in self.functions.drain(..) {
            let is_at_edge = match self.sought {
                Sought::Introduced => progress.had_match_at_first,
                Sought::Removed => progress.has_match,
            };
            if is_at_edge {
                self.functions_at_edge.push(function);
            }
            answers.extend(progress.answer);
        }
        answers
    }
}

/// The hunks that have a sought line.
pub(super) fn around(hunks: Vec<Hunk>, is_sought: impl Fn(&HunkLine) -> bool) -> Vec<Hunk> {
    let mut kept = Vec::new();
    for hunk in hunks {
        let sought: Vec<_> =
            (0..hunk.lines.len()).filter(|&at| is_sought(&hunk.lines[at])).collect();
        if !sought.is_empty() && hunk.lines.len() <= MAX_HUNK_LINES {
            kept.push(hunk);
            continue;
        }
        for close in sought.chunk_by(|one, next| next - one <= 2 * NEARBY_LINES + 1) {
            let start = close[0].saturating_sub(NEARBY_LINES);
            let end = hunk.lines.len().min(close[close.len() - 1] + NEARBY_LINES + 1);
            kept.push(Hunk { lines: hunk.lines[start..end].to_vec() });
        }
    }
    kept
}
