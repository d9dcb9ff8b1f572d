//! What the analysis of a log finds, as the library hands it out.

use crate::analysis::alarm::{self, AlarmKind};
use crate::analysis::{Event, decisions, rewrites};
use std::ops::RangeInclusive;

/// One thing that a log says has happened.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Finding {
    /// The compiler did something, or refused to.
    Decision(Decision),
    /// A rule was tried on a value.
    Rewrite(Rewrite),
    /// Something is wrong with the compiler's run.
    Alarm(Alarm),
}

impl Finding {
    pub(super) fn of(event: Event<'_>) -> Option<Finding> {
        match event {
            Event::Decision(decision) => Some(Finding::Decision(Decision(decision))),
            Event::Rewrite(rewrite) => Some(Finding::Rewrite(Rewrite(Box::new(rewrite.clone())))),
            Event::Alarm(alarm) => Some(Finding::Alarm(Alarm(alarm))),
            _ => None,
        }
    }
}

/// What the compiler decided about one thing, and why: an item of `passtrace why`.
#[derive(Debug, Clone)]
pub struct Decision(Box<decisions::Decision>);

impl Decision {
    /// The kind of decision, such as `vectorize` or `inline`.
    pub fn kind(&self) -> &str {
        &self.0.kind
    }

    /// What it is about, such as a loop's header or a callee.
    pub fn subject(&self) -> &str {
        &self.0.subject
    }

    /// Whether it was done. `None` if the log does not have the outcome.
    pub fn is_done(&self) -> Option<bool> {
        self.0.done
    }

    /// The outcome in words, such as `vectorised, width 4`.
    pub fn verdict(&self) -> &str {
        &self.0.verdict
    }

    /// The reason, if the log gives one.
    pub fn reason(&self) -> Option<&str> {
        self.0.reason.as_deref()
    }

    /// `file:line` in the user's source, if the log has it.
    pub fn position(&self) -> Option<&str> {
        self.0.position.as_deref()
    }

    /// The function that was being compiled, mangled as in the IR.
    pub fn ir_function(&self) -> Option<&str> {
        self.0.ir_function.as_deref()
    }

    /// The lines of the log that tell it.
    pub fn lines(&self) -> RangeInclusive<u64> {
        self.0.line..=self.0.last_line
    }
}

/// One attempt of one rule on one value: an item of `passtrace rewrites --list --failed`.
#[derive(Debug, Clone)]
pub struct Rewrite(Box<rewrites::Rewrite>);

impl Rewrite {
    /// The pass whose driver tried it.
    pub fn pass(&self) -> &str {
        self.0.pass
    }

    /// The rule's name, if the log or its stacks have it.
    pub fn rule(&self) -> Option<&str> {
        self.0.rule.as_deref()
    }

    /// Whether it fired, and was not rolled back.
    pub fn took_effect(&self) -> bool {
        self.0.took_effect()
    }

    /// The value as it was printed before.
    pub fn before(&self) -> &str {
        &self.0.before
    }

    /// The values that took the old one's place.
    pub fn after(&self) -> impl Iterator<Item = &str> {
        self.0.after.iter().map(|value| &**value)
    }

    /// The function that was being compiled, mangled as in the IR.
    pub fn ir_function(&self) -> Option<&str> {
        self.0.ir_function.as_deref()
    }

    /// The lines of the log that tell it.
    pub fn lines(&self) -> RangeInclusive<u64> {
        self.0.line..=self.0.last_line
    }
}

/// A crash, another error of the compiler, or a cycle in which the log ends.
#[derive(Debug, Clone)]
pub struct Alarm(Box<alarm::Alarm>);

impl Alarm {
    /// `crash`, `cycle`, `error` or `more_errors`, as in the summary's JSON.
    pub fn kind(&self) -> &str {
        match self.0.kind {
            AlarmKind::Crash { .. } => "crash",
            AlarmKind::Cycle { .. } => "cycle",
            AlarmKind::Error { .. } => "error",
            AlarmKind::MoreErrors { .. } => "more_errors",
        }
    }

    /// The line of the log at which it begins.
    pub fn line(&self) -> u64 {
        self.0.line
    }

    /// The lines of the compiler's error. A cycle has none.
    pub fn error(&self) -> impl Iterator<Item = &str> {
        let lines = match &self.0.kind {
            AlarmKind::Crash { error, .. } | AlarmKind::Error { error, .. } => &error[..],
            _ => &[],
        };
        lines.iter().map(String::as_str)
    }
}
