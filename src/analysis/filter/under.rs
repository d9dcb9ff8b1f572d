//! `--under`: the lines that were printed beneath a C++ function.

use super::names::{Pattern, did_you_mean};
use crate::input::{Stack, StackId};
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// The filter, which remembers its verdict on each stack.
#[derive(Clone)]
pub struct Under {
    names: Vec<String>,
    patterns: Vec<Pattern>,
    verdicts: FxHashMap<StackId, bool>,
    seen: FxHashSet<Arc<str>>,
}

impl Under {
    pub fn new(names: &[String]) -> Option<Under> {
        let bare = |name: &String| Pattern::new(name.strip_prefix("llvm::").unwrap_or(name));
        let (patterns, (verdicts, seen)) = (names.iter().map(bare).collect(), Default::default());
        (!names.is_empty()).then(|| Under { names: names.to_vec(), patterns, verdicts, seen })
    }

    pub fn matches(&mut self, stack: Option<&Stack>) -> bool {
        let Some(stack) = stack else { return false };
        if let Some(&verdict) = self.verdicts.get(&stack.id) {
            return verdict;
        }
        let function = &stack.frame.function;
        self.seen.insert(function.clone());
        let verdict = self.patterns.iter().any(|pattern| pattern.matches_tail(function, "::"))
            || self.matches(stack.caller.as_deref());
        self.verdicts.insert(stack.id, verdict);
        verdict
    }

    pub fn complaint(&self) -> Option<String> {
        if self.verdicts.is_empty() {
            return Some(format!(
                "--under needs stacks: {}",
                crate::analysis::stacks::HOW_TO_RECORD
            ));
        }
        let name = &self.names[0];
        let advice = did_you_mean(name, self.seen.iter().map(|name| &**name)).unwrap_or_default();
        (!self.verdicts.values().any(|&verdict| verdict))
            .then(|| format!("no stack has a function named '{name}' (it may be inlined){advice}"))
    }
}
