//! `--under`: the lines that were printed beneath a C++ function.

use super::names::{Pattern, did_you_mean};
use crate::input::Stack;
use rustc_hash::{FxHashMap, FxHashSet};

/// Each stack is judged once.
#[derive(Clone)]
pub struct Under {
    names: Vec<String>,
    patterns: Vec<Pattern>,
    /// By `Stack::id`.
    verdicts: FxHashMap<usize, bool>,
    seen: FxHashSet<&'static str>,
}

impl Under {
    /// `None` without names.
    pub fn new(names: &[String]) -> Option<Under> {
        let bare = |name: &String| Pattern::new(name.strip_prefix("llvm::").unwrap_or(name));
        let (patterns, (verdicts, seen)) = (names.iter().map(bare).collect(), Default::default());
        (!names.is_empty()).then(|| Under { names: names.to_vec(), patterns, verdicts, seen })
    }

    pub fn matches(&mut self, stack: Option<&'static Stack>) -> bool {
        let Some(stack) = stack else { return false };
        if let Some(&verdict) = self.verdicts.get(&stack.id()) {
            return verdict;
        }
        let function = &*stack.frame.function;
        self.seen.insert(function);
        let verdict = self.patterns.iter().any(|pattern| pattern.matches_tail(function, "::"))
            || self.matches(stack.caller);
        self.verdicts.insert(stack.id(), verdict);
        verdict
    }

    /// What is wrong, if no stack has matched.
    pub fn complaint(&self) -> Option<String> {
        if self.verdicts.is_empty() {
            return Some(format!(
                "--under needs stacks: {}",
                crate::analysis::stacks::HOW_TO_RECORD
            ));
        }
        let name = &self.names[0];
        let advice = did_you_mean(name, self.seen.iter().copied()).unwrap_or_default();
        (!self.verdicts.values().any(|&verdict| verdict))
            .then(|| format!("no stack has a function named '{name}' (it may be inlined){advice}"))
    }
}
