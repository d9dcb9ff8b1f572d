//! Whole printed functions, and how two of them differ once renumbering is set aside.

mod aliases;
pub mod blocks;
mod compare;
mod locations;
#[cfg(test)]
mod tests;
mod tokens;
mod words;

pub use aliases::Aliases;
pub use compare::{Comparison, compare};
pub use locations::Locations;
pub use tokens::without_locations;
pub use words::{Side, changed_words};

use super::Notation;
use aliases::TextHash;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::hash::BuildHasher;
use std::sync::Arc;
use tokens::{Kind, tokens};

/// One line of a printed function.
#[derive(Debug, Clone)]
pub struct Statement {
    pub text: Box<str>,
    /// The log line that printed it.
    pub line: u64,
    /// Where it is in the user's source, as in `a.h:1:2 @[ b.c:3:4 ]`.
    pub position: Option<Arc<str>>,
    /// A hash of the text, without its numbered names, comments and positions.
    pub shape: u64,
    names: Box<[Name]>,
}

/// A value or block whose name the printer chose, so that the next dump may call it otherwise.
#[derive(Debug, Clone, Copy)]
struct Name {
    id: NameId,
    is_defined: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum NameId {
    /// A hash of the name as it is printed, and of its region in MLIR.
    Printed(u64),
    /// A name from the dump of a loop that has no counterpart in the last dump of its function.
    Spliced(u64),
}

impl Statement {
    fn first_defined(&self) -> Option<NameId> {
        self.names.iter().find(|name| name.is_defined).map(|name| name.id)
    }
}

/// Takes the lines of one function apart. Each comes with its number in the log.
pub fn statements<'t>(
    notation: Notation,
    lines: impl Iterator<Item = (u64, &'t str)>,
    aliases: &Aliases,
) -> Vec<Statement> {
    let (mut regions, mut names) = (Regions::default(), Vec::new());
    let statement = |(line, text): (u64, &'t str)| {
        let results_end = results_end(notation, text);
        let mut shape = TextHash::default();
        if notation == Notation::Mlir && closes_region(text) {
            regions.close();
        }
        for (kind, range) in tokens(notation, text) {
            let (word, is_result) = (&text[range.clone()], range.start < results_end);
            match kind {
                Kind::Word => shape.push(word),
                Kind::Alias => aliases.expand(word, &mut shape),
                Kind::Serial => shape.push(&word[..1]),
                Kind::Name => {
                    shape.push("%");
                    names.push(match notation {
                        Notation::Mlir => regions.name(word, is_result),
                        // The label `7:` is used as `%7`.
                        _ => Name {
                            id: printed(word.trim_start_matches('%')),
                            is_defined: is_result,
                        },
                    });
                }
                Kind::Location | Kind::Comment => {}
            }
        }
        if notation == Notation::Mlir {
            regions.end_line(opens_region(text));
        }
        let names = names.drain(..).collect();
        Statement { text: text.into(), line, position: None, shape: shape.finish(), names }
    };
    lines.map(statement).collect()
}

/// A hash of a function that does not depend on how it is numbered.
pub fn fingerprint(statements: &[Statement]) -> u64 {
    let mut order = FxHashMap::default();
    statements.iter().fold(0, |hash, statement| {
        statement.names.iter().fold(mix(hash, statement.shape), |hash, name| {
            let next = order.len() as u64;
            mix(hash, *order.entry(name.id).or_insert(next))
        })
    })
}

/// Whether a line of MLIR ends by opening a region.
pub fn opens_region(text: &str) -> bool {
    text.trim_end().ends_with('{')
}

pub fn closes_region(text: &str) -> bool {
    text.trim_start().starts_with('}')
}

/// The names before this offset are those that the line defines.
fn results_end(notation: Notation, text: &str) -> usize {
    let trimmed = text.trim_start();
    let is_label = match notation {
        Notation::Ir if trimmed.starts_with("define ") => return text.len(),
        Notation::Ir => trimmed.starts_with(|c: char| c.is_ascii_digit()),
        Notation::Machine => trimmed.starts_with("bb."),
        Notation::Mlir if trimmed.starts_with('^') => true,
        Notation::Mlir if !trimmed.starts_with('%') => return 0,
        Notation::Mlir | Notation::Dag => false,
    };
    if is_label { text.len() - trimmed.len() + 1 } else { text.find(" = ").unwrap_or(0) }
}

fn printed(name: impl std::hash::Hash) -> NameId {
    NameId::Printed(FxBuildHasher.hash_one(name))
}

fn mix(first: u64, second: u64) -> u64 {
    xxhash_rust::xxh3::xxh3_64_with_seed(&second.to_le_bytes(), first)
}

/// The names that are in scope in MLIR, whose sibling regions use the same names for other values.
#[derive(Default)]
struct Regions<'t> {
    visible: FxHashSet<&'t str>,
    /// How many values have had each name.
    uses: FxHashMap<&'t str, u32>,
    /// The names that each open region has introduced.
    open: Vec<Vec<&'t str>>,
    /// The new names of this line that are no results. They are arguments if it opens a region.
    arguments: Vec<&'t str>,
}

impl<'t> Regions<'t> {
    fn name(&mut self, word: &'t str, is_result: bool) -> Name {
        let is_new = self.visible.insert(word);
        let uses = self.uses.entry(word).or_default();
        *uses += u32::from(is_new);
        match self.open.last_mut() {
            _ if !is_new => {}
            Some(region) if is_result => region.push(word),
            _ => self.arguments.push(word),
        }
        // A branch may name a block before its label does.
        let is_defined = is_result || (is_new && word.starts_with('%'));
        Name { id: printed((word, *uses)), is_defined }
    }

    fn end_line(&mut self, opens_region: bool) {
        if opens_region {
            self.open.push(Vec::new());
        }
        match self.open.last_mut() {
            Some(region) => region.append(&mut self.arguments),
            None => self.arguments.clear(),
        }
    }

    fn close(&mut self) {
        for word in self.open.pop().unwrap_or_default() {
            self.visible.remove(word);
        }
    }
}
