//! `catalog/rewrites.txt`: what each line of a driver means.

use super::kind::{Kind, Notation};
use crate::analysis::wording::{Wording, Wordings};
use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};
use std::sync::LazyLock;

const TEXT: &str = include_str!("../../../catalog/rewrites.txt");

/// The built-in rules.
pub static RULES: LazyLock<Rules> = LazyLock::new(|| Rules::parse(TEXT));

/// What a line says.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cue {
    /// The driver looks at a value, and may find nothing to try.
    Enters,
    /// It has done with an MLIR operation: by itself, if there is an action.
    Leaves,
    /// An attempt begins.
    Attempts,
    /// A rewrite begins that cannot fail.
    Applies,
    /// A dead value is erased, outside any rewrite.
    Drops,
    /// Something is tried on the value that was entered.
    Tries,
    /// The name of the pattern that is tried.
    Names,
    /// The pattern says that it applied.
    Matches,
    /// The pattern says that it did not.
    Misses,
    Succeeds,
    Fails,
    /// The innermost block, a fold's or an operation's, ends well.
    Closes,
    /// What the pattern did is undone.
    RollsBack,
    /// Why the attempt fails: the hole `reason`, or the whole line.
    Explains,
    Creates,
    /// A constant is made, which matters only if it is the result.
    Constant,
    /// A value is replaced; in LLVM, by that of the next `With` or `Concludes`.
    Replaces,
    With,
    /// The result, which ends the rewrite.
    Becomes,
    /// The result of a `Replaces` or `Changing`. Only an erasure can follow.
    Concludes,
    /// A value before it is changed in place, and after.
    Changing,
    Changed,
    Erases,
    /// The erasures that follow are of dead code.
    Sweeps,
    /// The results follow, one to a line.
    Lists,
    /// Nothing was created: the value stays, or was changed in place.
    Keeps,
    /// Whatever was open is over.
    Ends,
    /// A message with no line end, so that the next one is on the same line.
    Unended,
}

/// The meaning of one wording.
#[derive(Debug, Clone)]
pub struct Meaning {
    pub cue: Cue,
    /// The drivers that print it.
    pub kinds: Vec<Kind>,
    pub action: Option<&'static str>,
}

/// The whole file.
#[derive(Default)]
pub struct Rules {
    pub cues: Wordings<Meaning>,
    /// Lines of loops that are sure to end.
    pub bounded: Wordings<()>,
    pub words: Words,
    /// Regexes of what a short form leaves out, but for their first group.
    pub clutter: Vec<(Notation, &'static str)>,
    passes: Vec<(Kind, &'static str)>,
}

/// The words that matter in printed values.
#[derive(Default)]
pub struct Words {
    /// These come before an IR opcode.
    pub ir_flags: Vec<&'static str>,
    pub ir_without_result: Vec<&'static str>,
    /// Stands for the name of an instruction that is in no function yet.
    pub ir_unnamed: Vec<&'static str>,
    /// Begins the name of an intrinsic.
    pub intrinsic: Vec<&'static str>,
    /// Begins an opcode that is yet to be selected.
    pub generic_opcode: Vec<&'static str>,
    /// Nodes that only carry a result, and so make a poor shape.
    pub carriers: Vec<&'static str>,
    /// These follow a machine instruction's operands.
    pub machine_trailers: Vec<&'static str>,
}

impl Rules {
    /// The pass of a driver.
    pub fn pass(&self, kind: Kind) -> &'static str {
        self.passes.iter().find(|(known, _)| *known == kind).map_or("", |(_, pass)| pass)
    }

    fn parse(text: &'static str) -> Rules {
        let mut rules = Rules::default();
        let mut kinds = Vec::new();
        for (keyword, rest) in rows(text) {
            let mut words = rest.split(' ');
            match keyword {
                "driver" => {
                    kinds = Vec::from_iter(words.next().map(named));
                    rules.passes.extend(kinds.iter().copied().zip(words));
                }
                "drivers" => kinds = words.map(named).collect(),
                "words" => rules.words.list(words.next()).extend(words),
                "clutter" => rules.clutter.extend(
                    rest.split_once(' ').map(|(notation, pattern)| (named(notation), pattern)),
                ),
                "bounded" => rules.bounded.push(wording(rest), ()),
                _ => {
                    let (cue, action) = keyword.split_once('=').unzip();
                    let cue = named(cue.unwrap_or(keyword));
                    rules.cues.push(wording(rest), Meaning { cue, kinds: kinds.clone(), action });
                }
            }
        }
        rules
    }
}

impl Words {
    fn list(&mut self, name: Option<&str>) -> &mut Vec<&'static str> {
        match name.unwrap_or_default() {
            "ir-flags" => &mut self.ir_flags,
            "ir-without-result" => &mut self.ir_without_result,
            "ir-unnamed" => &mut self.ir_unnamed,
            "carriers" => &mut self.carriers,
            "intrinsic" => &mut self.intrinsic,
            "generic-opcode" => &mut self.generic_opcode,
            "machine-trailers" => &mut self.machine_trailers,
            other => panic!("no list of words is named {other}"),
        }
    }
}

/// The keyword and the rest of each row of a built-in file.
pub fn rows(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.lines().filter_map(|row| row.trim().split_once(' ')).filter(|(first, _)| *first != "#")
}

/// The case of an enum that a built-in file names.
pub fn named<T: for<'a> Deserialize<'a>>(word: &str) -> T {
    T::deserialize(StrDeserializer::<Error>::new(word)).expect("a built-in keyword is known")
}

/// A wording of a built-in file.
pub fn wording(written: &str) -> Wording {
    Wording::parse(written).expect("a built-in wording is valid")
}
