//! What each run of a pass did to each function, from the dumps in a log.
//!
//! `header` and `dump` read a dump. `reader` compares each function in it with that function's last
//! dump, which is all that it keeps, and says whose work the difference is.

mod dump;
mod function;
mod header;
mod hunks;
mod loops;
mod reader;

pub use header::Pass;
pub use hunks::{Hunk, HunkLine, Sign};
pub use reader::{ChangeReader, Found};

use crate::ir::Notation;
use crate::ir::listing::{Comparison, Side, Statement};
use serde::Serialize;
use std::ops::Range;
use std::sync::Arc;

/// One run of a pass that changed one function. Serialised, it is an item of `changes`.
#[derive(Debug, Clone, Serialize)]
pub struct Change {
    /// `None` if the change came between two passes that have dumps.
    pub running_pass: Option<Pass>,
    /// `None` for MLIR that has no function.
    pub ir_function: Option<String>,
    /// The loop or the DAG's block that the pass ran on: `loop %for.body`, `%bb.3`.
    pub part: Option<String>,
    pub notation: Notation,
    pub added: usize,
    pub removed: usize,
    /// The header of the dump that shows the change.
    pub line: u64,
    /// Other passes that may have done some or all of it, since no dump shows their work apart.
    pub other_passes: Vec<Pass>,
    /// Only a loop was compared.
    #[serde(skip)]
    pub is_on_loop: bool,
    /// How many passes with a header had run on the function by then.
    #[serde(skip)]
    pub ordinal: u64,
    /// The log lines that were printed while the pass ran.
    #[serde(skip)]
    pub run_lines: Range<u64>,
    /// One of those lines meets `--site`, `--source-function`, `--under` and `--rule`.
    #[serde(skip)]
    pub has_chosen_line: bool,
}

/// A change, with the IR on both sides of it.
///
/// A loop's dump may not show all that a pass did. The rest comes later, with the same `line`.
pub struct Difference<'a> {
    pub change: Change,
    /// What was compared, before and after: a function, a loop or a DAG.
    pub sides: [Side<'a>; 2],
    /// The function's statements outside that loop.
    pub surroundings: Vec<&'a Statement>,
    pub comparison: &'a Comparison,
}

impl Change {
    pub fn is_empty(&self) -> bool {
        self.added + self.removed == 0
    }
}

impl<'a> Difference<'a> {
    /// The statements that were removed (side 0) or added (side 1).
    pub fn edited(&self, side: usize) -> impl Iterator<Item = &'a Statement> {
        let statements = self.sides[side].statements;
        self.comparison.edits.iter().flat_map(move |edit| &statements[edit[side].clone()])
    }
}

/// One dump, whether or not it shows a change.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DumpSeen {
    /// From its header to its last line.
    pub lines: Range<u64>,
    pub pass: Option<Pass>,
    pub is_after: bool,
    /// It begins as the dump of a whole module does.
    pub is_module: bool,
    /// It has a function that could be read.
    pub has_function: bool,
    /// No pass without a dump can have run since the dump before it.
    pub isolates_pass: bool,
    pub is_dag: bool,
    /// The names of its functions.
    pub functions: Vec<Option<Arc<str>>>,
}
