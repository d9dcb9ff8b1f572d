//! `catalog/lineage.txt`: the lines between rewrites that carry a value from one stage to the next.

use crate::analysis::rows::{named, rows, wordings};
use crate::analysis::wording::{Wording, Wordings};
use serde::Deserialize;
use std::sync::LazyLock;

pub static MARKS: LazyLock<Marks> = LazyLock::new(Marks::load);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mark {
    /// InstCombine starts on a function.
    Round,
    IrListing,
    /// GlobalISel made a machine instruction of an IR instruction.
    Translated,
    /// The DAG's selector starts on a function.
    Selection,
    /// The next DAG is a new one, for a block.
    FirstDag,
    /// The next DAG is the selected one.
    LastDag,
    Dag,
    /// Its nodes follow in the order in which they are emitted.
    Schedule,
    Scheduled,
    /// A machine pass starts on a function.
    Function,
    Listing,
    Block,
    Predecessors,
    /// Where each register went follows, and then the last listing that has them.
    RegisterMap,
    Ends,
}

/// A part that a printed value may hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Detail {
    IrOrder,
    DebugLocation,
    LastConstant,
    /// The stack slot that it writes, or reads.
    Stores,
    Loads,
    /// The instruction that the allocator has just given its physical registers.
    Rewritten,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum OpcodeClass {
    Branches,
    Copies,
    Extracts,
    DebugOnly,
    Plumbing,
    Uncounted,
}

#[derive(Default)]
pub struct Marks {
    /// Each with the pass that prints it, if the file gives one.
    pub lines: Wordings<(Mark, Option<&'static str>)>,
    details: Vec<(Detail, Wording)>,
    classes: Vec<(OpcodeClass, Vec<&'static str>)>,
    builds: Vec<(&'static str, &'static str)>,
}

impl OpcodeClass {
    pub fn has(self, opcode: &str) -> bool {
        MARKS.classes.iter().any(|(class, opcodes)| *class == self && opcodes.contains(&opcode))
    }
}

impl Detail {
    pub fn of<N: std::str::FromStr>(self, text: &str) -> Option<N> {
        let (_, wording) = MARKS.details.iter().find(|(detail, _)| *detail == self)?;
        let (_, number) = wording.find(text.as_bytes())?.iter().next()?;
        str::from_utf8(number).ok()?.parse().ok()
    }
}

impl Marks {
    /// The opcode of the DAG node that is built for an IR instruction.
    pub fn built_for(&self, opcode: &str) -> Option<&'static str> {
        self.builds.iter().find(|(ir, _)| *ir == opcode).map(|(_, dag)| *dag)
    }

    fn load() -> Marks {
        let file = include_str!("../../../catalog/lineage.txt");
        let mut marks = Marks { lines: wordings(file), ..Marks::default() };
        for row in rows(file) {
            let mut words = row.words();
            match row.keyword {
                "words" => {
                    marks.classes.extend(words.next().and_then(named).zip(Some(words.collect())))
                }
                "builds" => marks.builds.extend(words.filter_map(|pair| pair.split_once('='))),
                other => marks.details.extend(named(other).map(|detail| (detail, row.wording()))),
            }
        }
        marks
    }
}

pub fn leading_number(text: &str) -> Option<u32> {
    text.trim_start_matches('%').split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}
