//! What `catalog/stacks.txt` says of a compiler's functions and lines.

use crate::catalog::fields::{Fields, entries};
use crate::input::{Frame, Stack};
use globset::{Glob, GlobSet};
use std::sync::LazyLock;

const RULES: &str = include_str!("../../../catalog/stacks.txt");

/// A kind of function. The file explains each.
#[derive(Debug, Clone, Copy)]
pub enum Role {
    Stream,
    Printer,
    Manager,
    Entry,
    Driver,
    Tool,
    CreatesValue,
    CreatesConstant,
}

const KEYWORDS: [&str; 8] = [
    "stream",
    "printer",
    "manager",
    "entry",
    "driver",
    "tool",
    "creates-value",
    "creates-constant",
];

static GLOBS: LazyLock<[GlobSet; KEYWORDS.len()]> = LazyLock::new(|| {
    KEYWORDS.map(|keyword| {
        let globs = rows(keyword).flat_map(|row| row.0.split_whitespace()).map(Glob::new);
        let globs: Result<Vec<_>, _> = globs.collect();
        globs.and_then(GlobSet::new).expect("the built-in globs are valid")
    })
});

impl Role {
    pub fn is_of(self, frame: &Frame) -> bool {
        GLOBS[self as usize].is_match(&*frame.function)
    }
}

/// The quoted texts of the rows that begin with `keyword`.
pub fn texts(keyword: &str) -> impl Iterator<Item = String> {
    rows(keyword).map(|mut row| row.string().expect("the built-in texts are quoted"))
}

fn rows(keyword: &str) -> impl Iterator<Item = Fields<'static>> {
    entries(RULES).filter_map(move |(row, _)| {
        let mut fields = Fields(row);
        (fields.word() == keyword).then_some(fields)
    })
}

/// Whether an allocation from `stack` is that of an instruction.
pub fn creates_instruction(stack: &Stack) -> bool {
    let has = |role: Role| stack.frames().any(|frame| role.is_of(frame));
    has(Role::CreatesValue) && !has(Role::CreatesConstant)
}

/// The rewriting function at work in `stack`. `None` if a tail call or inlining has hidden it.
pub fn rule_in(stack: &Stack) -> Option<&Frame> {
    let is_aid = |frame: &Frame| Role::Printer.is_of(frame) || Role::Tool.is_of(frame);
    let mut frames = stack.frames().skip_while(|frame| is_aid(frame));
    let rule = frames.next()?;
    let is_named = &*rule.function != Frame::UNNAMED && !Role::Driver.is_of(rule);
    (is_named && frames.any(|frame| Role::Driver.is_of(frame))).then_some(rule)
}

/// The function that InstCombine's driver calls for an instruction with this opcode.
pub fn visitor_of(opcode: &str) -> Option<String> {
    rows("visitor").find_map(|mut row| {
        let prefix = row.word();
        let ending =
            row.0.split(' ').find_map(|pair| pair.strip_prefix(opcode)?.strip_prefix('='))?;
        Some(format!("{prefix}{ending}"))
    })
}

/// A stack of these functions, innermost first.
#[cfg(test)]
pub fn stack_of(functions: &str) -> &'static Stack {
    let push = |caller, function: &str| {
        Some(Stack::new(Frame { function: function.into(), place: None }, caller))
    };
    functions.rsplit(" < ").fold(None, push).unwrap()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rule(functions: &str) -> Option<String> {
        rule_in(stack_of(functions)).map(|frame| frame.function.to_string())
    }

    #[test]
    fn the_rule_is_the_innermost_function_that_is_no_tool() {
        let division = "NewSDValueDbgMsg < SelectionDAG::getNode < TargetLowering::BuildSDIV \
                        < DAGCombiner::visitSDIV < DAGCombiner::combine";
        assert_eq!(rule(division).unwrap(), "TargetLowering::BuildSDIV");
    }

    #[test]
    fn a_hidden_rule_stays_unnamed() {
        assert_eq!(rule("InstCombiner::replaceInstUsesWith < InstCombinerImpl::run < main"), None);
        assert_eq!(rule("SelectionDAG::getNode < ?? < DAGCombiner::combine"), None);
        assert_eq!(rule("SelectionDAG::getNode < SelectionDAGBuilder::visitAdd < main"), None);
    }

    #[test]
    fn an_opcode_has_its_visitor() {
        assert_eq!(visitor_of("phi").unwrap(), "InstCombinerImpl::visitPHINode");
        assert_eq!(visitor_of("ph"), None);
    }

    #[test]
    fn a_constant_is_no_instruction() {
        let creates = |functions| creates_instruction(stack_of(functions));
        assert!(creates("operator new < User::operator new < BinaryOperator::Create < f"));
        assert!(!creates("operator new < User::operator new < ConstantInt::get < f"));
        assert!(!creates("SmallVectorBase::grow_pod < f"));
    }
}
