//! Takes the debug values of machine IR apart.

use super::listings::{Block, Instruction, number};
use crate::ir::Position;
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::LazyLock;

/// A debug value's variable, the expression that gives it, its place and the line that declares it.
static DEBUG_VALUE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"!"([^"]+)", !DIExpression\(([^)]*)\).*; (.*?)(?: line no:(\d+))?( indirect)?$"#)
});
/// An expression that leaves its one operand as it is, but for its width.
static SAME_VALUE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(DW_OP_LLVM_arg, 0|DW_OP_stack_value|DW_OP_LLVM_(fragment|convert), \d+, \w+|, )*$")
});
/// The instruction and the operand that a debug value refers to, since LLVM 16 and before.
static REFERENCE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:dbg-instr-ref\(|^DBG_INSTR_REF )(\d+), (\d+)"));
/// A value is narrowed or widened at most this often between its instruction and its debug value.
const MAX_PARTS: u32 = 3;

/// A variable, as one debug value names it. The order of the fields is that of preference.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Variable {
    /// The calls that the variable's function was inlined through.
    inline_depth: usize,
    /// The first variable that gets a value is its owner, and later ones are copies.
    named_at: usize,
    pub name: String,
    pub declared: Option<Position>,
}

/// The variables that refer to each numbered instruction, with the operand that they mean.
pub struct References {
    by_target: FxHashMap<u32, Vec<(usize, Variable)>>,
    /// The instructions that are meant by numbers which stand for a part of their result.
    wholes: FxHashMap<u32, u32>,
}

impl Variable {
    /// The variable that a debug value describes, if its operand is that variable's very value, or
    /// with `is_in_memory` its address.
    pub fn of(value: &Instruction<'_>, is_in_memory: bool) -> Option<Variable> {
        let found = DEBUG_VALUE.captures(value.text)?;
        let expression = found[2].strip_prefix("DW_OP_deref");
        let is_indirect = expression.is_some() || found.get(5).is_some();
        if is_indirect != is_in_memory || !SAME_VALUE.is_match(expression.unwrap_or(&found[2])) {
            return None;
        }
        // The place of a debug value is often on line 0, but it is always in the variable's file.
        let innermost = found[3].split(" @[").next()?;
        let file = innermost.trim_end_matches(|it: char| it.is_ascii_digit() || it == ':');
        let line = found.get(4).and_then(|line| number(line.as_str())).filter(|&line| line > 0);
        Some(Variable {
            inline_depth: found[3].matches("@[").count(),
            named_at: value.at,
            name: found[1].to_owned(),
            declared: line.map(|line| Position { file: file.to_owned(), line, column: None }),
        })
    }
}

impl References {
    pub fn new(blocks: &[Block<'_>], in_ssa_form: &[Block<'_>]) -> References {
        let mut references =
            References { by_target: Default::default(), wholes: wholes(in_ssa_form) };
        for instruction in instructions(blocks) {
            if let Some((target, operand)) = references.made_by(instruction)
                && let Some(variable) = Variable::of(instruction, false)
            {
                references.by_target.entry(target).or_default().push((operand, variable));
            }
        }
        references
    }

    /// The number of the instruction that a `DBG_INSTR_REF` refers to, and the index of its operand.
    pub fn made_by(&self, instruction: &Instruction<'_>) -> Option<(u32, usize)> {
        let (target, operand) = stated_references(instruction).next()?;
        Some((self.wholes.get(&target).copied().unwrap_or(target), operand))
    }

    /// The variables that an operand of an instruction or of a `DBG_PHI` holds.
    pub fn to(&self, instruction: &Instruction<'_>, operand: usize) -> Vec<Variable> {
        let all = instruction.debug_number().and_then(|it| self.by_target.get(&it));
        let meaning = all.into_iter().flatten().filter(|(meant, _)| *meant == operand);
        meaning.map(|(_, variable)| variable.clone()).collect()
    }
}

/// For a variable in a subregister, `MachineFunction::salvageCopySSA` numbers the instruction and then
/// takes the next numbers for the parts, in a table that no listing prints. So a number that labels
/// nothing means the instruction just below it, if nothing else explains why that one has a number.
fn wholes(in_ssa_form: &[Block<'_>]) -> FxHashMap<u32, u32> {
    let labels: FxHashSet<_> =
        instructions(in_ssa_form).filter_map(Instruction::debug_number).collect();
    let targets = instructions(in_ssa_form).flat_map(stated_references).map(|(target, _)| target);
    let targets: FxHashSet<_> = targets.collect();
    let parts = targets.iter().filter(|target| !labels.contains(target));
    let wholes = parts.filter_map(|&part| {
        let below = (part.saturating_sub(MAX_PARTS)..part).rev();
        let whole = below.take_while(|it| !targets.contains(it)).find(|it| labels.contains(it));
        Some((part, whole?))
    });
    wholes.collect()
}

fn stated_references(instruction: &Instruction<'_>) -> impl Iterator<Item = (u32, usize)> {
    let text = if instruction.parts.opcode == "DBG_INSTR_REF" { instruction.text } else { "" };
    let all = REFERENCE.captures_iter(text);
    all.filter_map(|found| Some((found[1].parse().ok()?, found[2].parse().ok()?)))
}

pub fn instructions<'l>(blocks: &'l [Block<'l>]) -> impl Iterator<Item = &'l Instruction<'l>> {
    blocks.iter().flat_map(|block| &block.instructions)
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect(text)
}
