//! What a summary must not leave to be found: compiler errors, a crash, an endless cycle.

mod cycle;
mod errors;
mod illegal;
mod named_rules;
mod recent;
mod rewriting;

pub use errors::{CompilerError, Errors, is_error};
pub use illegal::IllegalOperation;

use crate::analysis::decisions::reader::DecisionReader;
use crate::analysis::rewrites::Rewrite;
use crate::decode::Line;
use crate::model::Model;
use crate::render::{Source, demangle};
use named_rules::NamedRules;
use recent::{Recent, Step};
use serde::Serialize;

const LINES_BEFORE_CRASH: usize = 6;

/// Something that is wrong with the compiler's run.
#[derive(Debug, Serialize)]
pub struct Alarm<'m> {
    /// The log's name, if it is one of several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
    /// Where in the log it begins.
    pub line: u64,
    #[serde(flatten)]
    pub kind: Kind<'m>,
}

/// What is wrong.
#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Kind<'m> {
    /// The log ends in an assertion, an `LLVM ERROR` or a stack dump.
    Crash {
        error: Vec<String>,
        stack: Vec<String>,
        ir_function: Option<String>,
        last_lines: Vec<Quote<'m>>,
    },
    /// The log ends by going round.
    Cycle {
        rounds: u64,
        /// It may have begun earlier, and gone round more often.
        at_least: bool,
        ir_function: Option<String>,
        /// The first line of each message of the last round.
        last_round: Vec<Quote<'m>>,
        /// Those that fire in one round.
        rewrites: Vec<Rewrite>,
    },
    /// Any other error of the compiler.
    Error {
        error: Vec<String>,
        stack: Vec<String>,
        #[serde(flatten)]
        illegal: Option<IllegalOperation>,
    },
    /// The errors that there was no room for.
    MoreErrors { count: u64 },
}

/// A line of the log, with its origin.
#[derive(Debug, Serialize)]
pub struct Quote<'m> {
    pub line: u64,
    pub text: String,
    pub pass: &'m str,
    #[serde(flatten)]
    pub source: Source<'m>,
    pub certain: bool,
}

/// Watches one log, whatever the filters.
pub struct Watch<'m> {
    recent: Recent,
    errors: Errors,
    failures: DecisionReader<'m>,
    rules: NamedRules,
}

impl<'m> Watch<'m> {
    pub fn new(model: &'m Model) -> Self {
        let failures = DecisionReader::for_alarms(model);
        Watch {
            recent: Recent::default(),
            errors: Errors::default(),
            failures,
            rules: NamedRules::default(),
        }
    }

    /// Takes the next line, and says whether it is part of an error.
    #[inline]
    pub fn observe(&mut self, line: &Line<'_>) -> bool {
        if self.recent.is_full() {
            self.recent.lead = cycle::lead(&self.recent, recent::KEPT_LINES);
            self.recent.forget_older_half();
        }
        self.rules.observe(line);
        let is_error = self.errors.observe(line);
        if !is_error {
            self.recent.push(line);
        }
        if is_error || line.pass().is_some() {
            self.failures.line(line);
        }
        is_error
    }

    /// The alarms, gravest first.
    pub fn finish(self, model: &'m Model, log: Option<&str>, demangle: bool) -> Vec<Alarm<'m>> {
        let Watch { recent, errors, mut failures, rules } = self;
        let mut failures = failures.finish();
        let quote = |step: &Step| Quote {
            line: step.number,
            text: String::from_utf8_lossy(recent.text(step)).into_owned(),
            pass: model.pass_name(step.pass),
            source: Source::of(model, step.origin),
            certain: step.certain,
        };
        let displayed = |name: &str| demangle::displayed(name, demangle).into_owned();
        let mut alarms = Vec::new();
        let found = errors.finish();
        if let Some(crash) = found.crash {
            let end = crash.line + u64::from(crash.is_glued);
            let before = recent.steps().iter().filter(|step| step.number < end);
            let mut last_lines: Vec<_> = before.rev().take(LINES_BEFORE_CRASH).map(quote).collect();
            last_lines.reverse();
            let last_function =
                last_lines.last().and_then(|last| recent.ir_function_since(last.line));
            let kind = Kind::Crash {
                ir_function: crash.ir_function().or(last_function).map(displayed),
                error: crash.text,
                stack: crash.stack,
                last_lines,
            };
            alarms.push((crash.line, kind));
        }
        if let Some(cycle) = cycle::at_end(&recent) {
            let kind = Kind::Cycle {
                rounds: cycle.rounds,
                at_least: cycle.is_longer,
                rewrites: rules.name(cycle.rewrites),
                ir_function: recent.ir_function_since(cycle.first_line).map(displayed),
                last_round: cycle.last_round.into_iter().map(quote).collect(),
            };
            alarms.push((cycle.first_line, kind));
        }
        for CompilerError { line, text, stack, .. } in found.others {
            let illegal = IllegalOperation::take(&mut failures, line);
            alarms.push((line, Kind::Error { error: text, stack, illegal }));
        }
        if let Some((line, count)) = found.omitted {
            alarms.push((line, Kind::MoreErrors { count }));
        }
        let log = log.map(str::to_owned);
        alarms.into_iter().map(|(line, kind)| Alarm { log: log.clone(), line, kind }).collect()
    }
}
