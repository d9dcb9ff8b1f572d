//! `catalog/rewrites.txt`: what each line of a driver means.

use super::driver::Driver;
use crate::analysis::rows::{named, rows};
use crate::analysis::wording::Wordings;
use serde::Deserialize;
use std::sync::LazyLock;

pub static RULES: LazyLock<Rules> = LazyLock::new(Rules::load);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cue {
    /// The driver looks at a value, and may find nothing to try.
    Enters,
    /// The driver is done with an MLIR operation. An action says that it rewrote that itself.
    Leaves,
    /// A conversion has found no way to legalise the operation.
    GivesUp,
    Attempts,
    /// A rewrite begins that cannot fail. In IR, it replaces the value, even if no result is printed.
    Applies,
    /// A dead value is erased, outside any rewrite. The hole `overwriter` says what has made a store dead.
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
    /// An operation that already exists is put in another place.
    Moves,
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
    Ends,
    /// A message with no line end, so that the next one is on the same line.
    Unended,
}

#[derive(Debug, Clone)]
pub struct Meaning {
    pub cue: Cue,
    pub drivers: Vec<Driver>,
    pub action: Option<&'static str>,
}

#[derive(Default)]
pub struct Rules {
    pub cues: Wordings<Meaning>,
    /// Lines of loops that are sure to end.
    pub bounded: Wordings<()>,
    /// Lines that follow a conversion's last failure before its error does.
    pub aftermath: Wordings<()>,
    passes: Vec<(Driver, &'static str)>,
}

impl Driver {
    pub fn pass(self) -> &'static str {
        RULES.passes.iter().find(|(known, _)| *known == self).map_or("", |(_, pass)| pass)
    }
}

impl Rules {
    fn load() -> Rules {
        let (mut rules, mut drivers) = (Rules::default(), Vec::new());
        for row in rows(include_str!("../../../catalog/rewrites.txt")) {
            let mut words = row.words();
            match row.keyword {
                "driver" => {
                    drivers = Vec::from_iter(words.next().and_then(named));
                    rules.passes.extend(drivers.iter().copied().zip(words));
                }
                "drivers" => drivers = words.map(|word| named(word).expect(word)).collect(),
                "aftermath" => rules.aftermath.push(row.wording(), ()),
                "bounded" => rules.bounded.push(row.wording(), ()),
                cue => {
                    let (cue, drivers) = (named(cue).expect(cue), drivers.clone());
                    rules.cues.push(row.wording(), Meaning { cue, drivers, action: row.value });
                }
            }
        }
        rules
    }
}
