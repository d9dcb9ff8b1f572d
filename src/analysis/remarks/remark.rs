//! One optimisation remark, from a line of a log or from YAML.

use crate::ir::Position;
use std::sync::Arc;

#[derive(Debug, Default)]
pub struct Remark {
    /// `None` where the remark does not say, as in `opt`'s log.
    pub outcome: Option<Outcome>,
    pub pass: Option<String>,
    pub function: Option<Arc<str>>,
    pub running_pass: Option<Arc<str>>,
    pub position: Option<Position>,
    pub message: String,
    /// The place of the last argument, such as the store that clobbers a load. Only YAML has it.
    pub blamed: Option<Position>,
    pub line: u64,
    pub last_line: u64,
    pub is_selected: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Passed,
    Missed,
    Analysis,
}

impl Outcome {
    /// Reads the word of YAML, clang, rustc or MLIR.
    pub fn named(word: &str) -> Option<Outcome> {
        match word {
            "Passed" | "success" | "pass" => Some(Outcome::Passed),
            "Missed" | "missed" | "pass-missed" | "Failure" | "failure" => Some(Outcome::Missed),
            "analysis" | "pass-analysis" => Some(Outcome::Analysis),
            _ => word.starts_with("Analysis").then_some(Outcome::Analysis),
        }
    }
}
