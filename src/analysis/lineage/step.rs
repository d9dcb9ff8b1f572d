//! One step of a lineage. Serialised, it is an item of `follow --format json`.

use super::graph::{Evidence, Relation};
use crate::ir::Notation;
use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Step {
    pub parent: Option<usize>,
    pub notation: Notation,
    pub value: Option<String>,
    pub text: String,
    pub position: Option<String>,
    pub register: Option<String>,
    pub line: u64,
    pub pass: Option<String>,
    /// This field and the next four describe the link to the parent.
    pub relation: Option<Relation>,
    pub rule: Option<String>,
    pub shape: Option<String>,
    pub inferred: bool,
    pub evidence: Option<Evidence>,
    /// An earlier step has the same form, and what follows from it.
    pub repeated: bool,
    pub end: Option<Ending>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Ending {
    pub how: Fate,
    pub line: u64,
    pub rule: Option<String>,
    pub inferred: bool,
}

/// What the log says of a value's end.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    Erased,
    /// A value that the log does not name replaced it.
    Replaced,
    /// The next listing has no value that is known to be this one.
    Lost,
}

impl Fate {
    pub fn at(self, line: u64, rule: Option<&str>) -> Ending {
        Ending { how: self, line, rule: rule.map(str::to_owned), inferred: false }
    }
}
