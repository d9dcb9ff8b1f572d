//! The operation that an error is about, when a conversion could not legalise it.

use crate::analysis::decisions::{Attempt, Decision};
use serde::Serialize;
use std::collections::BTreeMap;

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
    /// Takes the failure that the error at `line` ends. `failures` has each under its last line.
    pub fn take(failures: &mut BTreeMap<u64, Decision>, line: u64) -> Option<IllegalOperation> {
        let (&last_line, _) = failures.range(line..).next().filter(|(_, it)| it.line <= line)?;
        let failure = failures.remove(&last_line)?;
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
