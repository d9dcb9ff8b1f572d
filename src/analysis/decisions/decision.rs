//! One decision, as every view gets it.

use crate::ir::Position;
use serde::{Serialize, Serializer};
use std::{collections::BTreeMap, fmt, sync::Arc};

pub const NO_OUTCOME: &str = "outcome not in the log";
pub const NO_SUBJECT: &str = "(unnamed)";

/// What the compiler decided about one thing, and why.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Decision {
    pub kind: String,
    /// What a subject of this kind is, such as `loop`. It may be empty.
    #[serde(skip)]
    pub noun: String,
    pub subject: String,
    /// `None` if the log does not have the outcome.
    pub done: Option<bool>,
    pub verdict: String,
    /// `None` if the log gives none.
    pub reason: Option<String>,
    /// Where the subject is in the user's source, as `file:line`.
    pub position: Option<String>,
    /// The column of `position`, counted from 1.
    pub column: Option<u32>,
    pub cause: Option<Cause>,
    /// The variable of the user's source that the subject holds.
    pub variable: Option<String>,
    /// A change to the source or the flags that is known to turn this refusal.
    pub hint: Option<String>,
    #[serde(serialize_with = "as_text")]
    pub ir_function: Option<Arc<str>>,
    pub pass: String,
    #[serde(serialize_with = "as_text")]
    pub running_pass: Option<Arc<str>>,
    /// The first log line that tells of the decision.
    pub line: u64,
    pub last_line: u64,
    /// The YAML file beside the log, if `line` and `last_line` are lines of that file.
    #[serde(serialize_with = "as_text", skip_serializing_if = "Option::is_none")]
    pub remarks_file: Option<Arc<str>>,
    /// The values that the kind lists for JSON, such as `cost`.
    pub values: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tried: Vec<Attempt>,
    #[serde(skip)]
    pub pairing: Pairing,
}

/// What lies behind a decision's reason, such as the store that may overwrite a load.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Cause {
    pub text: String,
    /// Where the cause is in the user's source, as `file:line`.
    pub position: Option<String>,
    pub column: Option<u32>,
}

/// How `diff` matches a decision with its counterpart in another log.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Pairing {
    #[default]
    Subject,
    /// By subject, or else by position, or else by order among the unmatched decisions.
    Order,
    /// Subjects such as register numbers do not last, so a function's verdicts are only counted.
    Count,
}

/// A pattern or action that the compiler tried, and that failed.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Attempt {
    pub pattern: String,
    pub reason: Option<String>,
}

impl Decision {
    pub fn place(&self) -> Option<Position> {
        Position::of_fields(self.position.as_deref(), self.column)
    }

    /// The cause's text, unless the reason says as much.
    #[cfg(feature = "cli")]
    pub fn further_cause(&self) -> Option<&str> {
        let cause = self.cause.as_ref().map(|cause| cause.text.as_str());
        cause.filter(|cause| !self.reason.as_ref().is_some_and(|reason| reason.contains(cause)))
    }
}

impl Cause {
    pub fn at(text: String, position: &Position) -> Cause {
        Cause { text, position: Some(position.file_and_line()), column: position.column }
    }

    pub fn place(&self) -> Option<Position> {
        Position::of_fields(self.position.as_deref(), self.column)
    }
}

impl fmt::Display for Attempt {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.pattern)?;
        self.reason.iter().try_for_each(|reason| write!(out, ": {reason}"))
    }
}

fn as_text<S: Serializer>(name: &Option<Arc<str>>, serializer: S) -> Result<S::Ok, S::Error> {
    name.as_deref().serialize(serializer)
}
