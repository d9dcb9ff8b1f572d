//! Gives a rewrite a rule that the log's text does not name: from a match table, or from a stack.

use super::driver::Driver;
use super::rewrite::Rewrite;
use crate::analysis::stacks::roles;
use crate::analysis::wording::Wordings;
use crate::analysis::{AnalysedLine, rows::wordings, table_step::StepResult};
use crate::input::{Frame, Stack};
use crate::ir::Notation;
use serde::Deserialize;
use std::sync::{Arc, LazyLock};

/// A rewrite keeps no more, so that memory does not grow with the log.
const MAX_TRACES: usize = 10_000;

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Sign {
    Makes,
    Changes,
    ReplacedByNew,
    ReplacesUses,
    Allocates,
}

static SIGNS: LazyLock<Wordings<(Sign, Option<&str>)>> = LazyLock::new(|| wordings(roles::FILE));

/// A moment at which the rule may have been on the stack.
#[derive(Debug)]
struct Trace {
    line: u64,
    sign: Sign,
    node: Option<String>,
    stack: Arc<Stack>,
}

/// What is known of one open rewrite's rule, beyond its text.
#[derive(Debug, Default)]
pub struct Naming {
    pattern: Option<String>,
    traces: Vec<Trace>,
}

impl Naming {
    /// Takes each line from the rewrite's first until it is known to be over.
    #[inline]
    pub fn line(&mut self, driver: Driver, line: &AnalysedLine<'_>) {
        match line.table_step().map(|step| (step.result, step.patterns())) {
            Some((StepResult::Completes, [pattern])) => self.pattern = Some(pattern.text.clone()),
            Some((StepResult::Fails, _)) => self.pattern = None,
            _ => {}
        }
        if let Some(stack) = line.stack()
            && driver.notation() != Notation::Mlir
            && self.traces.len() < MAX_TRACES
        {
            self.take_traces(line, stack);
        }
    }

    /// May set `rule` and `rule_at`. All else of `rewrite` is final.
    pub fn name(mut self, rewrite: &mut Rewrite) {
        if !rewrite.fired || rewrite.rule.is_some() {
            return;
        }
        if self.pattern.is_some() {
            rewrite.rule = self.pattern;
            return;
        }
        // What was allocated before its first line belongs to the rewrite before.
        self.traces.retain(|trace| rewrite.line < trace.line && trace.line <= rewrite.last_line);
        if let Some(frame) = self.rule(rewrite) {
            rewrite.rule = Some(frame.function.to_string());
            rewrite.rule_at = frame.position();
        } else if self.traces.iter().any(|trace| trace.sign == Sign::ReplacesUses) {
            rewrite.rule = roles::visitor_of(Notation::Ir.parts(&rewrite.before).opcode);
        }
    }

    fn take_traces(&mut self, line: &AnalysedLine<'_>, stack: &Arc<Stack>) {
        let mut push =
            |sign, node, stack| self.traces.push(Trace { line: line.number, sign, node, stack });
        if let Some(created) = line.annotations.stacks.created.clone() {
            push(Sign::Allocates, None, created);
        }
        if let Some((&(sign, _), holes)) = SIGNS.matches(line.body()).next() {
            push(sign, holes.get("node").map(Into::into), stack.clone());
        }
    }

    /// Folds that fail make values too. So a value's maker counts only if that value is the result.
    fn rule(&self, rewrite: &Rewrite) -> Option<&Frame> {
        let with = |sign| self.traces.iter().filter(move |trace| trace.sign == sign);
        let is_result = |trace: &&Trace| {
            let result = rewrite.after.first().and_then(|value| value.split(':').next());
            trace.node.as_deref() == result
        };
        if with(Sign::ReplacedByNew).next().is_some() {
            return with(Sign::Allocates).next_back().and_then(rule_of);
        }
        let maker = with(Sign::Makes).rfind(is_result).and_then(rule_of);
        maker.or_else(|| match rewrite.driver {
            // There is one way to legalise a type, and it does not fail.
            Driver::TypeLegalize => with(Sign::Makes).next_back().and_then(rule_of),
            // The later changes tidy up.
            Driver::GlobalCombine | Driver::GlobalLegalize | Driver::GlobalSelect => {
                with(Sign::Changes).next().and_then(rule_of)
            }
            _ if with(Sign::ReplacesUses).next().is_some() => {
                with(Sign::ReplacesUses).next_back().and_then(rule_of)
            }
            _ => with(Sign::Changes).rev().find_map(rule_of),
        })
    }
}

fn rule_of(trace: &Trace) -> Option<&Frame> {
    roles::rule_in(&trace.stack)
}
