//! The patterns that came nearest to selecting an operation, for the kind `select`.

use super::decision::{Attempt, Decision};
use crate::analysis::{AnalysedLine, table_step::StepResult};

/// The kind of decision that gets them.
pub const KIND: &str = "select";
const MAX_PATTERNS: usize = 5;

/// Follows the last attempt of a match table.
#[derive(Default)]
pub struct NearMisses {
    /// The line of its first step; 0 without tables.
    first_line: u64,
    /// Each pattern with the number of checks that it had left, and that it had passed.
    nearest: Vec<(u32, u32, Attempt)>,
}

impl NearMisses {
    #[inline]
    pub fn line(&mut self, line: &AnalysedLine<'_>) {
        let Some(step) = line.table_step() else { return };
        if step.result == StepResult::Begins || !self.has_tables() {
            self.first_line = line.number;
            self.nearest.clear();
        }
        // A failure of the whole table has no pattern to blame.
        if step.result != StepResult::Fails || step.checks_passed == Some(0) {
            return;
        }
        let Some((pattern, left)) = step.nearest_pattern() else { return };
        let passed = pattern.checks - left;
        let is_nearer = |known: &(u32, u32, Attempt)| (known.0, passed) <= (left, known.1);
        let place = self.nearest.partition_point(is_nearer);
        if place < MAX_PATTERNS {
            let attempt = Attempt { pattern: pattern.text.clone(), reason: Some(step.check()) };
            self.nearest.insert(place, (left, passed, attempt));
            self.nearest.truncate(MAX_PATTERNS);
        }
    }

    /// Whether a line has come with its step.
    pub fn has_tables(&self) -> bool {
        self.first_line > 0
    }

    /// Adds them to a decision that has just ended, if the attempt was made for it.
    pub fn explain(&self, decision: &mut Decision) {
        if self.first_line < decision.line {
            return;
        }
        decision.tried = self.nearest.iter().map(|(_, _, attempt)| attempt.clone()).collect();
        decision.reason = Some(match decision.tried.is_empty() {
            true => "no pattern begins with this operation".to_owned(),
            false => "no pattern matches".to_owned(),
        });
    }
}
