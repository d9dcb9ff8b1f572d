//! Keeps the prints of a machine function that say what its spills hold and what they cost.
//!
//! Most functions spill nothing, so the text is only stored, and is taken apart on demand.

use crate::analysis::rows::wordings;
use crate::analysis::wording::Wordings;
use crate::ir::{Notation, Parts};
use memchr::memmem;
use regex::Regex;
use serde::Deserialize;
use std::mem::take;
use std::sync::LazyLock;

/// A longer listing is dropped, and its function's spills have neither names nor costs.
const MAX_BYTES: usize = 64 << 20;
/// A branch's probability is printed as a fraction of this.
const CERTAIN: f64 = (1_u64 << 31) as f64;

static MARKS: LazyLock<Wordings<(Mark, Option<&str>)>> =
    LazyLock::new(|| wordings(include_str!("../../../../catalog/lineage.txt")));
static SUCCESSOR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"%bb\.(\d+)(?:\(0x([0-9a-f]+)\))?").expect("it is valid"));

/// The rows of `catalog/lineage.txt` that bound a listing.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Mark {
    Listing,
    RegisterMap,
    Ends,
}

#[derive(Default)]
pub struct Listings {
    function: String,
    reading: Option<Stage>,
    text: Vec<u8>,
    /// The last listing in SSA form, which alone has the PHIs.
    pub in_ssa_form: Vec<u8>,
    /// The last listing before allocation. One with debug values is not given up for one without.
    pub before: Vec<u8>,
    /// The blocks as the allocator prints them when it has finished, with all their spill code.
    pub after: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    InSsaForm,
    Before,
    After,
}

/// What a line means to the spills that wait for their listings.
#[derive(PartialEq)]
pub enum News {
    Nothing,
    /// No more will be printed of the function in hand. `Listings::forget` must follow.
    FunctionEnds,
}

pub struct Block<'t> {
    pub number: u32,
    /// The successors' numbers, each with the probability of going there.
    pub successors: Vec<(u32, f64)>,
    pub instructions: Vec<Instruction<'t>>,
}

pub struct Instruction<'t> {
    /// The index of its line in the listing.
    pub at: usize,
    pub text: &'t str,
    pub parts: Parts<'t>,
}

impl Listings {
    #[inline]
    pub fn line(&mut self, text: &[u8]) -> News {
        let Some(((mark, _), holes)) = MARKS.matches(text).next() else {
            if self.reading.is_some() && self.text.len() <= MAX_BYTES {
                self.text.extend_from_slice(text);
                self.text.push(b'\n');
            }
            return News::Nothing;
        };
        let mut is_over = self.end_listing();
        match mark {
            Mark::Listing => {
                let function = holes.get("function").unwrap_or_default();
                is_over |= function != self.function;
                self.function = function.into_owned();
                let is_ssa = memmem::find(text, b"IsSSA").is_some();
                self.reading = Some(if is_ssa { Stage::InSsaForm } else { Stage::Before });
            }
            Mark::RegisterMap => self.reading = Some(Stage::After),
            Mark::Ends => {}
        }
        if is_over { News::FunctionEnds } else { News::Nothing }
    }

    /// Stores the listing that was being read, and says whether it was the function's last.
    pub fn end_listing(&mut self) -> bool {
        let Some(stage) = self.reading.take() else { return false };
        let mut text = take(&mut self.text);
        if text.len() > MAX_BYTES {
            text = Vec::new();
        }
        let has_variables = |text: &[u8]| memmem::find(text, b"!DIExpression(").is_some();
        match stage {
            Stage::InSsaForm => (self.in_ssa_form, self.before) = (text, Vec::new()),
            Stage::Before if has_variables(&self.before) && !has_variables(&text) => {}
            Stage::Before => self.before = text,
            Stage::After => self.after = text,
        }
        stage == Stage::After
    }

    pub fn forget(&mut self) {
        (self.in_ssa_form, self.before, self.after) = Default::default();
    }
}

/// Takes a listing apart. With `needs_index`, an instruction counts only if it has an index such as
/// `96B`, since the allocator prints each one again, without its index, as it rewrites it.
pub fn blocks(listing: &str, needs_index: bool) -> Vec<Block<'_>> {
    let mut blocks: Vec<Block<'_>> = Vec::new();
    for (at, line) in listing.lines().map(str::trim).enumerate() {
        let is_index = |word: &str| word.strip_suffix('B').and_then(number).is_some();
        let indexed = line.split_once(char::is_whitespace).filter(|(word, _)| is_index(word));
        let text = indexed.map_or(line, |(_, text)| text.trim_start());
        if let Some(number) = text.strip_prefix("bb.").and_then(number) {
            blocks.push(Block { number, successors: Vec::new(), instructions: Vec::new() });
        } else if let Some(block) = blocks.last_mut() {
            if let Some(list) = text.strip_prefix("successors:") {
                block.successors = successors(list);
            } else if indexed.is_some() || !needs_index {
                let parts = Notation::Machine.parse(text).filter(Parts::is_instruction);
                block.instructions.extend(parts.map(|parts| Instruction { at, text, parts }));
            }
        }
    }
    blocks
}

fn successors(list: &str) -> Vec<(u32, f64)> {
    let found: Vec<_> = SUCCESSOR.captures_iter(list.split(';').next().unwrap_or(list)).collect();
    let successors = found.iter().filter_map(|successor| {
        let stated = successor.get(2).and_then(|it| u32::from_str_radix(it.as_str(), 16).ok());
        let even = 1.0 / found.len() as f64;
        Some((number(&successor[1])?, stated.map_or(even, |it| f64::from(it) / CERTAIN)))
    });
    successors.collect()
}

/// The number that `text` begins with, after any `%`.
pub fn number(text: &str) -> Option<u32> {
    text.trim_start_matches('%').split(|it: char| !it.is_ascii_digit()).next()?.parse().ok()
}

/// The virtual registers that `text` names.
pub fn registers(text: &str) -> impl Iterator<Item = u32> {
    Notation::Machine.names(text).filter_map(number)
}

impl Instruction<'_> {
    /// The number by which a `DBG_INSTR_REF` may refer to the instruction.
    pub fn debug_number(&self) -> Option<u32> {
        let before = if self.parts.opcode == "DBG_PHI" { ", " } else { "debug-instr-number " };
        number(self.text.split_once(before)?.1)
    }

    /// The virtual register that the instruction copies. x86 widens one by moving its low half.
    pub fn copied(&self) -> Option<u32> {
        registers(self.parts.operands)
            .next()
            .filter(|_| ["COPY", "MOV32rr"].contains(&self.parts.opcode))
    }

    /// The stack slots after `into` or `from`, as in `(store (s32) into %stack.3)`.
    pub fn slots(&self, preposition: &str) -> impl Iterator<Item = u32> {
        let accesses = self.text.split_once(" :: ").map_or("", |(_, accesses)| accesses);
        let slots = accesses.match_indices(" %stack.");
        slots
            .filter(move |(at, _)| accesses[..*at].ends_with(preposition))
            .filter_map(|(at, prefix)| number(&accesses[at + prefix.len()..]))
    }
}
