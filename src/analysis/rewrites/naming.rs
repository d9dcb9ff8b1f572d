//! Gives a rewrite a rule that the log's text does not name: from a match table, or from a stack.

use super::kind::{Kind, Notation};
use super::rewrite::Rewrite;
use crate::analysis::stacks::roles;
use crate::analysis::wording::{Wording, Wordings};
use crate::decode::{Line, Verdict};
use crate::input::{Frame, Stack};
use std::sync::LazyLock;

/// A rewrite keeps no more, so that memory does not grow with the log.
const MAX_TRACES: usize = 10_000;

/// What `catalog/stacks.txt` says of a line.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Sign {
    Makes,
    Changes,
    ReplacedByNew,
    ReplacesUses,
    /// An instruction was allocated before the line.
    Allocates,
}

static SIGNS: LazyLock<Wordings<Sign>> = LazyLock::new(|| {
    let mut wordings = Wordings::default();
    let keywords = [
        ("makes", Sign::Makes),
        ("changes", Sign::Changes),
        ("replaced-by-new", Sign::ReplacedByNew),
        ("replaces-uses", Sign::ReplacesUses),
    ];
    for (keyword, sign) in keywords {
        for text in roles::texts(keyword) {
            wordings.push(Wording::parse(&text).expect("the built-in wordings are valid"), sign);
        }
    }
    wordings
});

/// A moment at which the rule may have been on the stack.
#[derive(Debug)]
struct Trace {
    line: u64,
    sign: Sign,
    /// The DAG node that was made.
    node: Option<String>,
    stack: &'static Stack,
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
    pub fn line(&mut self, kind: Kind, line: &Line<'_>) {
        match line.table_step.map(|step| (step.verdict, step.patterns)) {
            Some((Verdict::Completes, [pattern])) => self.pattern = Some(pattern.text.clone()),
            Some((Verdict::Fails, _)) => self.pattern = None,
            _ => {}
        }
        if let Some(stack) = line.stacks.printed
            && kind.notation() != Notation::Mlir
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

    fn take_traces(&mut self, line: &Line<'_>, stack: &'static Stack) {
        let mut push =
            |sign, node, stack| self.traces.push(Trace { line: line.number, sign, node, stack });
        if let Some(created) = line.stacks.created {
            push(Sign::Allocates, None, created);
        }
        if let Some((&sign, holes)) = SIGNS.matches(line.body()).next() {
            push(sign, holes.get("node").map(Into::into), stack);
        }
    }

    /// Folds that fail make values too. So a value's maker counts only if that value is the result.
    fn rule(&self, rewrite: &Rewrite) -> Option<&'static Frame> {
        let with = |sign| self.traces.iter().filter(move |trace| trace.sign == sign);
        let rule_of = |trace: &Trace| roles::rule_in(trace.stack);
        let is_result = |trace: &&Trace| {
            let result = rewrite.after.first().and_then(|value| value.split(':').next());
            trace.node.as_deref() == result
        };
        if with(Sign::ReplacedByNew).next().is_some() {
            return with(Sign::Allocates).next_back().and_then(rule_of);
        }
        let maker = with(Sign::Makes).rfind(is_result).and_then(rule_of);
        maker.or_else(|| match rewrite.kind {
            // There is one way to legalise a type, and it does not fail.
            Kind::TypeLegalize => with(Sign::Makes).next_back().and_then(rule_of),
            // The later changes tidy up.
            Kind::GlobalCombine | Kind::GlobalLegalize | Kind::GlobalSelect => {
                with(Sign::Changes).next().and_then(rule_of)
            }
            _ if with(Sign::ReplacesUses).next().is_some() => {
                with(Sign::ReplacesUses).next_back().and_then(rule_of)
            }
            _ => with(Sign::Changes).rev().find_map(rule_of),
        })
    }
}
