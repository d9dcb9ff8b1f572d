//! What the rows of `catalog/triton.txt` mean.

use crate::analysis::rows::{named, rows, wordings};
use crate::analysis::wording::Wordings;
use serde::Deserialize;
use std::sync::LazyLock;

const ROWS: &str = include_str!("../../../../catalog/triton.txt");

/// Each cue with its row's value.
pub static CUES: LazyLock<Wordings<(Cue, Option<&str>)>> = LazyLock::new(|| wordings(ROWS));
static DUMPS: LazyLock<Vec<(Pass, &str)>> = LazyLock::new(|| words("dump"));
static OPCODES: LazyLock<Vec<(Class, &str)>> = LazyLock::new(|| words("opcodes"));

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cue {
    /// `MLIR_ENABLE_DUMP` prints the module before the pass `text`.
    Heading,
    Kernel,
    /// The coalescer is at work, which it is early in each kernel.
    Coalesces,
    /// The lowering turns to an operation of the row's class or, without one, to something else.
    Lowers,
    /// These five answer a question about an access's width. The first opens the answer.
    Alignment,
    Axes,
    PerThread,
    VectorSize,
    Mask,
    /// The load `text` has a stage in its loop's schedule.
    Scheduled,
    LoadWidth,
    RefusesLoad,
    /// The removal of layout conversions begins, and ends with a print of the module.
    Propagates,
    Cleaned,
    /// It tries to compute the value `text` in the layout `encoding`, in place of converting it.
    Checks,
    CheckEnds,
    Keeps,
}

/// A pass whose dump is read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Pass {
    Coalescing,
    Latencies,
    Pipelining,
    /// This pass turns loops into branches, so its dump is the last that has loops.
    Branching,
    Lowering,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Class {
    Load,
    Store,
    Atomic,
    RareAtomic,
    Loop,
    CountedLoop,
    /// A load that the pipeliner may move ahead.
    Fetch,
    /// What the pipeliner makes of such a load.
    Asynchronous,
    Dot,
    Conversion,
    Addressing,
}

impl Pass {
    pub fn named(name: &str) -> Option<Pass> {
        DUMPS.iter().find(|(_, known)| *known == name).map(|(pass, _)| *pass)
    }
}

impl Class {
    pub fn has(self, opcode: &str) -> bool {
        OPCODES.iter().any(|&(class, known)| class == self && known == opcode)
    }
}

/// The words for the refusal that a cue's value names.
pub fn reason(name: Option<&str>) -> String {
    let row = rows(ROWS).find(|row| row.keyword == "reason" && row.value == name);
    row.expect("each refusal has a reason").text()
}

fn words<T: Copy + for<'a> Deserialize<'a>>(keyword: &str) -> Vec<(T, &'static str)> {
    let rows = rows(ROWS).filter(|row| row.keyword == keyword);
    rows.flat_map(|row| {
        let meaning: T = row.value.and_then(named).expect(row.rest);
        row.words().map(move |word| (meaning, word))
    })
    .collect()
}
