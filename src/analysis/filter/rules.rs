//! `--rule`: the rewrites of some rules or shapes.

use super::names::Pattern;
use crate::analysis::rewrites::{ARROW, Rewrite};
use crate::ir::short;

#[derive(Debug, Clone)]
pub struct RuleFilter {
    patterns: Vec<Pattern>,
}

impl RuleFilter {
    /// `None` without globs. `->` stands for the arrow of a shape.
    pub fn new(globs: &[String]) -> Option<RuleFilter> {
        let with_arrow = |glob: &String| {
            glob.replace('→', "->").split("->").map(str::trim).collect::<Vec<_>>().join(ARROW)
        };
        let spellings = globs.iter().flat_map(|glob| [glob.clone(), with_arrow(glob)]);
        let patterns = spellings.map(|glob| Pattern::new(&glob)).collect();
        (!globs.is_empty()).then_some(RuleFilter { patterns })
    }

    /// A rule may be named as tables have it, or without its namespaces or template arguments.
    pub fn matches(&self, rewrite: &Rewrite) -> bool {
        self.patterns.iter().any(|pattern| match &rewrite.rule {
            Some(rule) => {
                pattern.matches(rule)
                    || pattern.matches(&short::rule(rule))
                    || pattern.matches_tail(rule.split('<').next().unwrap_or(rule), "::")
            }
            None => {
                pattern.matches(&rewrite.shape)
                    || rewrite.action.is_some_and(|it| pattern.matches(it))
            }
        })
    }
}
