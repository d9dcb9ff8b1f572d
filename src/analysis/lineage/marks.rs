//! `catalog/lineage.txt`: the lines between rewrites that carry a value from one stage to the next.

use crate::analysis::rewrites::cues::{named, rows, wording};
use crate::analysis::wording::{Wording, Wordings};
use serde::Deserialize;
use std::sync::LazyLock;

/// The built-in marks.
pub static MARKS: LazyLock<Marks> =
    LazyLock::new(|| Marks::parse(include_str!("../../../catalog/lineage.txt")));

/// What a line says.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mark {
    /// InstCombine starts on a function.
    Round,
    /// A function's IR follows.
    IrListing,
    /// GlobalISel made a machine instruction of an IR instruction.
    Translated,
    /// The DAG's selector starts on a function.
    Selection,
    /// The next DAG is a new one, for a block.
    FirstDag,
    /// The next DAG is the selected one.
    LastDag,
    /// A DAG's nodes follow.
    Dag,
    /// Its nodes follow in the order in which they are emitted.
    Schedule,
    Scheduled,
    /// A machine pass starts on a function.
    Function,
    /// A function's machine instructions follow.
    Listing,
    Block,
    Predecessors,
    /// Two virtual registers become one.
    Merged,
    Allocating,
    /// A register is a piece of the one that is being allocated.
    Split,
    Spilling,
    /// The register of which the spilled one is a piece.
    Original,
    /// A line about the spill in hand.
    SpillCode,
    /// Where each register went follows, and then the last listing that has them.
    RegisterMap,
    InSlot,
    InRegister,
    /// A listing is over.
    Ends,
}

/// A number that a printed value may hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Detail {
    IrOrder,
    LastConstant,
    /// The stack slot that it writes, or reads.
    Stores,
    Loads,
}

/// A class of opcodes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Class {
    Copies,
    Extracts,
    DebugOnly,
    Plumbing,
    Uncounted,
}

/// The whole file.
#[derive(Default)]
pub struct Marks {
    /// Each with the pass that prints it, if the file gives one.
    pub lines: Wordings<(Mark, Option<&'static str>)>,
    details: Vec<(Detail, Wording)>,
    classes: Vec<(Class, Vec<&'static str>)>,
    builds: Vec<(&'static str, &'static str)>,
}

impl Class {
    /// Whether `opcode` is of this class.
    pub fn has(self, opcode: &str) -> bool {
        MARKS.classes.iter().any(|(class, opcodes)| *class == self && opcodes.contains(&opcode))
    }
}

impl Detail {
    /// The number, if `text` has it.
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

    fn parse(text: &'static str) -> Marks {
        let mut marks = Marks::default();
        for (keyword, rest) in rows(text) {
            let (first, others) = rest.split_once(' ').unwrap_or((rest, ""));
            match keyword {
                "words" => marks.classes.push((named(first), others.split(' ').collect())),
                "builds" => marks.builds.push((first, others)),
                "ir-order" | "last-constant" | "stores" | "loads" => {
                    marks.details.push((named(keyword), wording(rest)))
                }
                _ => {
                    let (mark, pass) = keyword.split_once('=').unzip();
                    marks.lines.push(wording(rest), (named(mark.unwrap_or(keyword)), pass))
                }
            }
        }
        marks
    }
}

/// The number that begins `text`, after any `%`.
pub fn leading_number(text: &str) -> Option<u32> {
    text.trim_start_matches('%').split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}
