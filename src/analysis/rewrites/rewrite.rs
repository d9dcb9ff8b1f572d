//! A rewrite as a plain value.

use super::driver::Driver;
use crate::model::PassId;
use serde::{Serialize, Serializer};
use std::ops::Deref;
use std::sync::Arc;

/// Stands between what a shape replaces and what it makes.
pub const ARROW: &str = " → ";
/// The action of a rewrite that only removes dead code.
pub const ERASE: &str = "erase";

/// One attempt of one rule on one value. Serialised, it is a record of `rewrites --list`.
#[derive(Debug, Clone, Serialize)]
pub struct Rewrite {
    pub line: u64,
    pub last_line: u64,
    #[serde(skip)]
    pub driver: Driver,
    pub pass: &'static str,
    /// The name of the rule as it was printed, if it is known.
    pub rule: Option<String>,
    pub rule_at: Option<String>,
    /// What the driver calls this way of rewriting: `fold`, `widen-scalar`.
    pub action: Option<&'static str>,
    /// The opcodes: `mul → shl`, or `mul` alone if it did not fire.
    pub shape: String,
    /// Unset if the driver only looked at the value.
    #[serde(skip)]
    pub tried: bool,
    pub fired: bool,
    pub rolled_back: bool,
    pub reason: Option<String>,
    pub before: Value,
    pub after: Vec<Value>,
    /// The new DAG nodes beneath `after`.
    pub created: Vec<Value>,
    #[serde(skip)]
    pub effects: Vec<Effect>,
    #[serde(serialize_with = "name")]
    pub ir_function: Option<Arc<str>>,
    #[serde(serialize_with = "name")]
    pub running_pass: Option<Arc<str>>,
    /// The later store, if a store was erased because of it.
    #[serde(skip)]
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub overwriter: Option<String>,
    /// What an MLIR pattern takes and makes, as in `a.b -> (c.d)`.
    #[serde(skip)]
    pub signature: Option<String>,
    /// The line at which a conversion gave up on the operation that this visit is of.
    #[serde(skip)]
    pub given_up_at: Option<u64>,
    /// The last messages with no cue that were printed straight inside this block of a conversion.
    #[serde(skip)]
    pub asides: Vec<Aside>,
    #[serde(skip)]
    pub is_selected: bool,
}

/// A message that some pass printed during a rewrite, and that may say why the rewrite failed.
#[derive(Debug, Clone)]
pub struct Aside {
    pub pass: PassId,
    pub text: String,
}

/// A value as one line prints it. It reads as its text.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct Value {
    pub text: String,
    #[serde(skip)]
    pub line: u64,
    /// Only an MLIR operation has one.
    #[serde(skip)]
    pub address: Option<u64>,
}

#[derive(Debug, Clone)]
pub enum Effect {
    Created(Value),
    /// MLIR does not name the new value.
    Replaced {
        old: Value,
        new: Option<Value>,
    },
    Changed {
        old: Value,
        new: Value,
    },
    Erased(Value),
}

impl Rewrite {
    /// Whether it only removes dead code. An MLIR pattern that erases is a rule like any other.
    pub fn is_erasure(&self) -> bool {
        self.action == Some(ERASE) && self.rule.is_none()
    }

    pub fn took_effect(&self) -> bool {
        self.fired && !self.rolled_back
    }
}

impl Deref for Value {
    type Target = str;
    fn deref(&self) -> &str {
        &self.text
    }
}

fn name<S: Serializer>(name: &Option<Arc<str>>, serializer: S) -> Result<S::Ok, S::Error> {
    name.as_deref().serialize(serializer)
}
