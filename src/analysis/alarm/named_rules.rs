//! The rules that stacks and match tables have named lately. A cycle is found in the text alone.

use crate::analysis::rewrites::Rewrite;
use crate::ir::Notation;
use std::collections::VecDeque;

/// The last rounds of the longest cycle have fewer rewrites than this.
const MAX_RULES: usize = 20_000;

#[derive(Default)]
pub struct NamedRules {
    /// The first line of a rewrite, its `rule` and its `rule_at`.
    recent: VecDeque<(u64, String, Option<String>)>,
}

impl NamedRules {
    pub fn remember(&mut self, rewrite: &Rewrite) {
        // MLIR names its rules in the text.
        let is_wanted = rewrite.fired && rewrite.driver.notation() != Notation::Mlir;
        let Some(rule) = rewrite.rule.as_ref().filter(|_| is_wanted) else { return };
        if self.recent.len() == MAX_RULES {
            self.recent.pop_front();
        }
        self.recent.push_back((rewrite.line, rule.clone(), rewrite.rule_at.clone()));
    }

    /// Gives their rules to rewrites that were read from the text.
    pub fn name(&self, mut rewrites: Vec<Rewrite>) -> Vec<Rewrite> {
        for rewrite in rewrites.iter_mut().filter(|rewrite| rewrite.rule.is_none()) {
            if let Some((_, rule, at)) = self.recent.iter().rfind(|named| named.0 == rewrite.line) {
                (rewrite.rule, rewrite.rule_at) = (Some(rule.clone()), at.clone());
            }
        }
        rewrites
    }
}
