//! One decision, as every view gets it.

use serde::{Serialize, Serializer};
use std::{collections::BTreeMap, fmt, sync::Arc};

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
    /// In the user's source.
    pub position: Option<String>,
    #[serde(serialize_with = "as_text")]
    pub ir_function: Option<Arc<str>>,
    pub pass: String,
    #[serde(serialize_with = "as_text")]
    pub running_pass: Option<Arc<str>>,
    /// The first line of its evidence.
    pub line: u64,
    pub last_line: u64,
    /// The figures and names that its kind sets apart, such as `cost`.
    pub values: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tried: Vec<Attempt>,
    #[serde(skip)]
    pub pairing: Pairing,
}

/// How a decision finds its like in the log of another compilation.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Pairing {
    #[default]
    Subject,
    /// By its subject, or else its position, or else its place among those that are left.
    Order,
    /// Not at all, as with a register's number: a function's verdicts are only counted.
    Count,
}

/// A way that the compiler tried, to no avail.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Attempt {
    pub pattern: String,
    pub reason: Option<String>,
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
