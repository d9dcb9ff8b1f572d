//! The rules that stacks and match tables have named lately. A cycle is found in the text alone.

use crate::analysis::rewrites::{Rewrite, Rewrites};
use crate::decode::Line;
use std::collections::VecDeque;

/// More than the last rounds of the longest cycle have.
const MAX_RULES: usize = 20_000;

/// Does nothing until a line has a stack or a step in a table.
#[derive(Default)]
pub struct NamedRules {
    reader: Option<Rewrites>,
    /// The first line of a rewrite, its `rule` and its `rule_at`.
    recent: VecDeque<(u64, String, Option<String>)>,
}

impl NamedRules {
    /// Takes the next line.
    #[inline]
    pub fn observe(&mut self, line: &Line<'_>) {
        if line.stacks.printed.is_some() || line.table_step.is_some() {
            self.reader.get_or_insert_default();
        }
        let Some(reader) = &mut self.reader else { return };
        reader.line(line, &mut |rewrite| {
            let Some(rule) = rewrite.rule.filter(|_| rewrite.fired) else { return };
            if self.recent.len() == MAX_RULES {
                self.recent.pop_front();
            }
            self.recent.push_back((rewrite.line, rule, rewrite.rule_at));
        });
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
