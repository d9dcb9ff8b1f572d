//! A rewrite whose end has not been read yet.

use super::driver::Driver;
use super::naming::Naming;
use super::rewrite::{ARROW, ERASE, Effect, Rewrite, Value};
use crate::analysis::AnalysedLine;
use std::sync::Arc;

/// A rewrite keeps no more, so that memory does not grow with the log.
pub const MAX_EFFECTS: usize = 10_000;
const MAX_OPCODES_IN_SHAPE: usize = 3;
const ERASED: &str = "(erased)";
/// Stands for a result that the log does not print.
const UNSTATED: &str = "…";

#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub number: u64,
    pub body: &'a [u8],
    /// The filters select the line, and so any rewrite that it is part of.
    pub is_selected: bool,
    pub line: Option<&'a AnalysedLine<'a>>,
}

impl Text<'_> {
    pub fn value(&self, text: impl Into<String>) -> Value {
        Value { text: text.into(), line: self.number, address: None }
    }

    pub fn whole(&self) -> String {
        String::from_utf8_lossy(self.body).trim().to_owned()
    }
}

pub struct Draft {
    pub rewrite: Rewrite,
    naming: Naming,
    first_selected_line: Option<u64>,
}

impl Draft {
    pub fn new(driver: Driver, text: &Text<'_>, before: Value) -> Draft {
        let rewrite = Rewrite {
            line: text.number,
            last_line: text.number,
            driver,
            pass: driver.pass(),
            rule: None,
            rule_at: None,
            action: None,
            shape: String::new(),
            tried: false,
            fired: false,
            rolled_back: false,
            reason: None,
            before,
            after: Vec::new(),
            created: Vec::new(),
            effects: Vec::new(),
            ir_function: text.line.and_then(|line| line.ir_function).map(Arc::clone),
            running_pass: text.line.and_then(|line| line.running_pass).map(Arc::clone),
            overwriter: None,
            signature: None,
            given_up_at: None,
            asides: Vec::new(),
            is_selected: false,
        };
        let mut draft = Draft { rewrite, naming: Naming::default(), first_selected_line: None };
        draft.watch(text);
        draft
    }

    pub fn erasure(driver: Driver, text: &Text<'_>, value: Value) -> Rewrite {
        let mut draft = Draft::new(driver, text, value.clone());
        draft.record(Effect::Erased(value));
        (draft.rewrite.action, draft.rewrite.fired) = (Some(ERASE), true);
        draft.finish(&[])
    }

    /// Takes a line that comes while it is open, and may be past its end.
    #[inline]
    pub fn watch(&mut self, text: &Text<'_>) {
        if text.is_selected {
            self.first_selected_line.get_or_insert(text.number);
        }
        if let Some(line) = text.line {
            self.naming.line(self.rewrite.driver, line);
        }
    }

    pub fn is_selected(&self) -> bool {
        self.first_selected_line.is_some_and(|line| line <= self.rewrite.last_line)
    }

    pub fn record(&mut self, effect: Effect) {
        if self.rewrite.effects.len() < MAX_EFFECTS {
            self.rewrite.effects.push(effect);
        }
    }

    /// `made` has the opcodes for its shape.
    pub fn finish(self, made: &[&str]) -> Rewrite {
        let is_selected = self.is_selected();
        let Draft { mut rewrite, naming, .. } = self;
        rewrite.is_selected |= is_selected;
        rewrite.tried |= rewrite.fired;
        if rewrite.tried {
            if rewrite.took_effect() {
                rewrite.reason = None;
            }
            rewrite.shape = shape(&rewrite, made);
            naming.name(&mut rewrite);
        }
        rewrite
    }
}

fn shape(rewrite: &Rewrite, made: &[&str]) -> String {
    let mut shape = rewrite.driver.notation().parts(&rewrite.before).opcode.to_owned();
    if shape.is_empty() {
        shape.push_str(UNSTATED);
    }
    if rewrite.fired {
        shape.push_str(ARROW);
        shape.push_str(&made[..made.len().min(MAX_OPCODES_IN_SHAPE)].join(", "));
        match made.len() {
            0 if rewrite.action == Some(ERASE) => shape.push_str(ERASED),
            0 => shape.push_str(UNSTATED),
            1..=MAX_OPCODES_IN_SHAPE => {}
            _ => shape.push_str(", …"),
        }
    }
    shape
}
