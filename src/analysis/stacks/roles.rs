//! What `catalog/stacks.txt` says of a compiler's functions and lines.

use crate::analysis::rows::{Row, named, rows};
use crate::input::{Frame, Stack};
use globset::{Glob, GlobSet};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use std::sync::LazyLock;

pub const FILE: &str = include_str!("../../../catalog/stacks.txt");

/// A kind of function. The file explains each.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FrameRole {
    Stream,
    Printer,
    Manager,
    Entry,
    Driver,
    Tool,
    CreatesValue,
    CreatesConstant,
}

static GLOBS: LazyLock<FxHashMap<FrameRole, GlobSet>> = LazyLock::new(|| {
    let mut globs = FxHashMap::<_, Vec<_>>::default();
    for (role, row) in rows(FILE).filter_map(|row| Some((named(row.keyword)?, row))) {
        globs.entry(role).or_default().extend(row.words().map(|glob| Glob::new(glob).expect(glob)));
    }
    globs.into_iter().map(|(role, globs)| (role, GlobSet::new(globs).expect("valid"))).collect()
});

impl FrameRole {
    pub fn is_of(self, frame: &Frame) -> bool {
        GLOBS[&self].is_match(&*frame.function)
    }
}

/// The words after which the recorder looks at a thread's allocations.
#[cfg(feature = "cli")]
pub fn watched_words() -> impl Iterator<Item = String> {
    rows_of("watch").map(|row| row.text())
}

fn rows_of(keyword: &str) -> impl Iterator<Item = Row> {
    rows(FILE).filter(move |row| row.keyword == keyword)
}

#[cfg(feature = "cli")]
pub fn creates_instruction(stack: &Stack) -> bool {
    let has = |role: FrameRole| stack.frames().any(|frame| role.is_of(frame));
    has(FrameRole::CreatesValue) && !has(FrameRole::CreatesConstant)
}

/// The rewriting function at work in `stack`. `None` if a tail call or inlining has hidden it.
pub fn rule_in(stack: &Stack) -> Option<&Frame> {
    let is_aid = |frame: &Frame| FrameRole::Printer.is_of(frame) || FrameRole::Tool.is_of(frame);
    let mut frames = stack.frames().skip_while(|frame| is_aid(frame));
    let rule = frames.next()?;
    let is_named = &*rule.function != Frame::UNNAMED && !FrameRole::Driver.is_of(rule);
    (is_named && frames.any(|frame| FrameRole::Driver.is_of(frame))).then_some(rule)
}

/// The function that InstCombine's driver calls for an instruction with this opcode.
pub fn visitor_of(opcode: &str) -> Option<String> {
    rows_of("visitor").find_map(|row| {
        let mut words = row.words();
        let prefix = words.next()?;
        let ending = words.find_map(|pair| pair.strip_prefix(opcode)?.strip_prefix('='))?;
        Some(format!("{prefix}{ending}"))
    })
}

#[cfg(test)]
pub fn stack_of(functions: &str) -> std::sync::Arc<Stack> {
    let push = |caller, function: &str| {
        Some(Stack::new(Frame { function: function.into(), place: None }, caller))
    };
    functions.rsplit(" < ").fold(None, push).unwrap()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rule(functions: &str) -> Option<String> {
        rule_in(&stack_of(functions)).map(|frame| frame.function.to_string())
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
        let creates = |functions| creates_instruction(&stack_of(functions));
        assert!(creates("operator new < User::operator new < BinaryOperator::Create < f"));
        assert!(!creates("operator new < User::operator new < ConstantInt::get < f"));
        assert!(!creates("SmallVectorBase::grow_pod < f"));
    }
}
