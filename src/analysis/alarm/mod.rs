//! What a summary must not leave to be found: compiler errors, a crash, an endless cycle.

mod cycle;
mod errors;
mod illegal;
mod named_rules;
mod recent;
mod rewriting;

#[cfg(feature = "cli")]
pub use errors::is_error;
pub use illegal::IllegalOperation;

use crate::analysis::decisions::Decision;
use crate::analysis::rewrites::Rewrite;
use crate::decode::Line;
use crate::model::Model;
use errors::{CompilerError, Errors};
use named_rules::NamedRules;
use recent::{Recent, RecentLine};
use serde::Serialize;
use std::collections::BTreeMap;

const LINES_BEFORE_CRASH: usize = 6;

/// Something that is wrong with the compiler's run.
#[derive(Debug, Clone, Serialize)]
pub struct Alarm {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
    pub line: u64,
    #[serde(flatten)]
    pub kind: AlarmKind,
}

#[derive(Debug, Clone, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum AlarmKind {
    /// The log ends in an assertion, an `LLVM ERROR` or a stack dump.
    Crash {
        error: Vec<String>,
        stack: Vec<String>,
        ir_function: Option<String>,
        last_lines: Vec<Quote>,
    },
    Cycle {
        rounds: u64,
        /// The cycle may have begun earlier, and gone round more often.
        at_least: bool,
        ir_function: Option<String>,
        /// The first line of each message of the last round.
        last_round: Vec<Quote>,
        rewrites: Vec<Rewrite>,
    },
    Error {
        error: Vec<String>,
        stack: Vec<String>,
        #[serde(flatten)]
        illegal: Option<IllegalOperation>,
    },
    /// The errors that there was no room for.
    MoreErrors { count: u64 },
}

#[derive(Debug, Clone, Serialize)]
pub struct Quote {
    pub line: u64,
    pub text: String,
    pub pass: String,
    pub source_file: Option<String>,
    pub source_line: Option<u32>,
    pub source_function: Option<String>,
    pub certain: bool,
}

#[derive(Default)]
pub struct Watch {
    /// Without the last lines, there is no cycle, and a crash has nothing to quote.
    keeps_lines: bool,
    recent: Recent,
    errors: Errors,
    failures: BTreeMap<u64, Decision>,
    rules: NamedRules,
}

impl Watch {
    pub fn new(keeps_lines: bool) -> Self {
        Watch { keeps_lines, ..Watch::default() }
    }

    /// Takes the next line, and says whether it is part of an error.
    #[inline]
    pub fn line(&mut self, line: &Line<'_>) -> bool {
        if self.recent.is_full() {
            self.recent.forgotten_rounds =
                cycle::forgotten_rounds(&self.recent, recent::KEPT_LINES);
            self.recent.forget_older_half();
        }
        let is_error = self.errors.observe(line);
        if self.keeps_lines && !is_error {
            self.recent.push(line);
        }
        is_error
    }

    pub fn rewrite(&mut self, rewrite: &Rewrite) {
        self.rules.remember(rewrite);
    }

    pub fn failure(&mut self, decision: &Decision) {
        self.failures.insert(decision.last_line, decision.clone());
    }

    /// The alarms, gravest first.
    pub fn finish(self, model: &Model) -> Vec<Alarm> {
        let Watch { recent, errors, mut failures, rules, .. } = self;
        let quote = |step: &RecentLine| {
            let origin = step.origin.map(|origin| model.origin(origin));
            Quote {
                line: step.number,
                text: String::from_utf8_lossy(recent.text(step)).into_owned(),
                pass: model.pass_name(step.pass).to_owned(),
                source_file: origin.map(|origin| origin.file.to_owned()),
                source_line: origin.and_then(|origin| origin.line),
                source_function: origin.and_then(|origin| origin.function).map(str::to_owned),
                certain: step.certain,
            }
        };
        let mut alarms = Vec::new();
        let found = errors.finish();
        if let Some(crash) = found.crash {
            let end = crash.line + u64::from(crash.is_glued);
            let before = recent.steps().iter().filter(|step| step.number < end);
            let mut last_lines: Vec<_> = before.rev().take(LINES_BEFORE_CRASH).map(quote).collect();
            last_lines.reverse();
            let last_function =
                last_lines.last().and_then(|last| recent.ir_function_since(last.line));
            let kind = AlarmKind::Crash {
                ir_function: crash.ir_function().or(last_function).map(str::to_owned),
                error: crash.text,
                stack: crash.stack,
                last_lines,
            };
            alarms.push((crash.line, kind));
        }
        if let Some(cycle) = cycle::at_end(&recent) {
            let kind = AlarmKind::Cycle {
                rounds: cycle.rounds,
                at_least: cycle.is_longer,
                rewrites: rules.name(cycle.rewrites),
                ir_function: recent.ir_function_since(cycle.first_line).map(str::to_owned),
                last_round: cycle.last_round.into_iter().map(quote).collect(),
            };
            alarms.push((cycle.first_line, kind));
        }
        for CompilerError { line, text, stack, .. } in found.others {
            let illegal = IllegalOperation::take(&mut failures, line);
            alarms.push((line, AlarmKind::Error { error: text, stack, illegal }));
        }
        if let Some((line, count)) = found.omitted {
            alarms.push((line, AlarmKind::MoreErrors { count }));
        }
        alarms.into_iter().map(|(line, kind)| Alarm { log: None, line, kind }).collect()
    }
}
