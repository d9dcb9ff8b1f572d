//! The operation that an error is about, when a conversion could not legalise it.

use crate::analysis::decisions::{Attempt, Decision};
use serde::Serialize;

#[derive(Debug, Clone, Serialize)]
pub struct IllegalOperation {
    pub operation: String,
    pub reason: Option<String>,
    pub patterns: Vec<Attempt>,
    pub position: Option<String>,
    pub running_pass: Option<String>,
    pub ir_function: Option<String>,
    pub first_line: u64,
}

impl IllegalOperation {
    /// Takes from `failures` the one that the error at `line` ends.
    pub fn take(failures: &mut Vec<Decision>, line: u64) -> Option<IllegalOperation> {
        let place = failures.iter().position(|it| (it.line..=it.last_line).contains(&line))?;
        let failure = failures.remove(place);
        Some(IllegalOperation {
            operation: failure.subject,
            reason: failure.reason,
            patterns: failure.tried,
            position: failure.position,
            running_pass: failure.running_pass.as_deref().map(String::from),
            ir_function: failure.ir_function.as_deref().map(String::from),
            first_line: failure.line,
        })
    }
}
