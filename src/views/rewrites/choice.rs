//! `--rule`: finds the lines of the rewrites that it names.
//!
//! A rule or shape may be known only at a rewrite's end, so its lines wait until then.

use super::short;
use crate::analysis::filter::Pattern;
use crate::analysis::rewrites::{ARROW, Rewrite, Rewrites};
use crate::decode::{Line, Sink};
use crate::views::View;
use crate::views::held::HeldLines;
use std::collections::VecDeque;
use std::io;
use std::ops::RangeInclusive;

/// Lines wait no longer. Those of a rewrite that is still open then are taken to be of no rule.
const MAX_HELD_BYTES: usize = 32 << 20;

/// The rules that the user named.
#[derive(Debug, Clone, Default)]
pub struct RuleChoice {
    patterns: Vec<Pattern>,
}

/// Hands lines on to a view, and says of each whether it `is_ruled_out`.
pub struct RuleGate<'v> {
    choice: &'v RuleChoice,
    view: &'v mut dyn View,
    rewrites: Rewrites,
    held: HeldLines<()>,
    /// The lines of the chosen rewrites that reach those held.
    chosen: VecDeque<RangeInclusive<u64>>,
}

impl RuleChoice {
    /// `->` stands for the arrow of a shape.
    pub fn new(globs: &[String]) -> RuleChoice {
        let with_arrow = |glob: &String| {
            glob.replace('→', "->").split("->").map(str::trim).collect::<Vec<_>>().join(ARROW)
        };
        let spellings = globs.iter().flat_map(|glob| [glob.clone(), with_arrow(glob)]);
        RuleChoice { patterns: spellings.map(|glob| Pattern::new(&glob)).collect() }
    }

    /// Whether no rule was named.
    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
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

impl<'v> RuleGate<'v> {
    /// For one log.
    pub fn new(choice: &'v RuleChoice, view: &'v mut dyn View) -> Self {
        let (rewrites, held, chosen) = Default::default();
        RuleGate { choice, view, rewrites, held, chosen }
    }

    /// Hands on the lines that still wait.
    pub fn finish(&mut self) -> io::Result<()> {
        let mut done = Vec::new();
        self.rewrites.finish(&mut |rewrite| done.push(rewrite));
        self.release(&done, None)
    }

    fn release(&mut self, done: &[Rewrite], first_open: Option<u64>) -> io::Result<()> {
        let chosen = done.iter().filter(|rewrite| self.choice.matches(rewrite));
        self.chosen.extend(chosen.map(|rewrite| rewrite.line..=rewrite.last_line));
        while let Some((line, ())) = self.held.oldest() {
            let number = line.number;
            if first_open.is_some_and(|open| open <= number) && self.held.size() <= MAX_HELD_BYTES {
                break;
            }
            while self.chosen.front().is_some_and(|lines| *lines.end() < number) {
                self.chosen.pop_front();
            }
            let is_ruled_out = self.chosen.front().is_none_or(|lines| !lines.contains(&number));
            self.view.line(&Line { is_ruled_out, ..line })?;
            self.held.forget_oldest();
        }
        Ok(())
    }
}

impl Sink for RuleGate<'_> {
    fn line(&mut self, line: &Line<'_>) -> io::Result<()> {
        self.held.push(line, ());
        let mut done = Vec::new();
        self.rewrites.line(line, &mut |rewrite| done.push(rewrite));
        self.release(&done, self.rewrites.first_open_line())
    }
}

impl View for RuleGate<'_> {
    fn is_live(&self) -> bool {
        self.view.is_live()
    }

    fn pause(&mut self, quiet: bool) -> io::Result<()> {
        self.view.pause(quiet)
    }
}
