//! What `bisect` has found, as a plain value.

use crate::analysis::changes::Hunk;
use crate::analysis::rewrites::Rewrite;
use crate::ir::Notation;
use crate::text::grouped;
use serde::Serialize;
use std::fmt;

/// Serialised, it is the JSON of `bisect`. `docs/json.md` describes each field.
#[derive(Debug, Default, Serialize)]
pub struct Bisection {
    pub outcome: Outcome,
    /// The number of the first pass after which the test fails.
    pub index: Option<u64>,
    pub passes: u64,
    pub last_good: Option<u64>,
    pub first_bad: Option<u64>,
    /// The passes between those two, where the test could not tell them apart.
    pub suspects: Vec<String>,
    pub running_pass: Option<String>,
    pub ir_function: Option<String>,
    pub position: Option<String>,
    /// How it fails: `the test exits with status 1`.
    pub failure: Option<String>,
    pub counter: Option<CounterStep>,
    pub rewrite: Option<Rewrite>,
    /// The place of `rewrite` among those of this run of the pass, from 1, and their number.
    pub rewrite_number: Option<u64>,
    pub rewrites: Option<u64>,
    /// What the step of `counter` changed or, without one, the whole run of the pass.
    pub hunks: Vec<Hunk>,
    pub assumptions: Vec<Assumption>,
    pub reproducer: Option<Reproduction>,
    pub steps: Vec<Step>,
    /// What the compiler says of its version.
    pub version: Option<String>,
    #[serde(skip)]
    pub notation: Option<Notation>,
    /// The program is in Rust, where clang's flags are of no use.
    #[serde(skip)]
    pub is_rust: bool,
    /// The pass has this counter, but it does not count in this build.
    #[serde(skip)]
    pub idle_counter: Option<String>,
    /// The failure may be the compiled program's, and is not known to be the compiler's own.
    #[serde(skip)]
    pub tests_program: bool,
    /// The last output of a test that fails even with no optional pass.
    #[serde(skip)]
    pub last_lines: Vec<String>,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Found,
    /// The test cannot tell at the passes next to the first that fails.
    Undecided,
    /// The test passes with the full pipeline.
    NeverFails,
    /// The test fails with no optional pass too.
    AlwaysFails,
    #[default]
    Interrupted,
}

/// The step of a debug counter with which the test first fails.
#[derive(Debug, Serialize)]
pub struct CounterStep {
    pub name: String,
    /// The steps of the whole compilation, up to and with this one.
    pub count: u64,
    /// Its place among the steps of the guilty pass, from 1, and their number.
    pub number: u64,
    pub of: u64,
}

/// A promise of the program's that the change may rest on.
#[derive(Debug, Serialize)]
pub struct Assumption {
    pub what: String,
    /// The flags of clang's that would tell whether the program breaks it.
    pub check: String,
}

#[derive(Debug, Serialize)]
pub struct Reproduction {
    pub command: String,
    /// Whether the command made the same change. `None` if its tool is not installed.
    pub repeats: Option<bool>,
}

/// One compilation, and the test's answer.
#[derive(Debug, Serialize)]
pub struct Step {
    #[serde(flatten)]
    pub limit: Limit,
    pub answer: Answer,
}

/// How much of the compiler's work is allowed. The default allows all.
#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize)]
pub struct Limit {
    pub passes: Option<u64>,
    /// This counter allows only its first `count` steps.
    pub counter: Option<String>,
    pub count: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Good,
    Bad,
    CannotTell,
}

impl fmt::Display for Limit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.passes {
            None => write!(out, "all passes")?,
            Some(0) => write!(out, "no optional pass")?,
            Some(count) => write!(out, "passes up to {}", grouped(count))?,
        }
        let counter = self.counter.as_ref().zip(self.count);
        counter.map_or(Ok(()), |(name, count)| write!(out, " and {name} up to {}", grouped(count)))
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Answer::Good => "good",
            Answer::Bad => "bad",
            Answer::CannotTell => "undecided",
        })
    }
}
