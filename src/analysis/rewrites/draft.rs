//! A rewrite whose end has not been read yet.

use super::cues::RULES;
use super::kind::Kind;
use super::naming::Naming;
use super::rewrite::{ARROW, ERASE, Effect, Rewrite, Value};
use crate::decode::Line;
use std::sync::Arc;

/// A rewrite keeps no more, so that memory does not grow with the log.
pub const MAX_EFFECTS: usize = 10_000;
const MAX_OPCODES_IN_SHAPE: usize = 3;
const ERASED: &str = "(erased)";
/// The log does not print the result.
const UNSTATED: &str = "…";

/// What the readers need of a line.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub number: u64,
    pub body: &'a [u8],
    /// The rewrite that has this line is to be marked.
    pub is_marked: bool,
    /// `None` for a line that was kept as text alone.
    pub line: Option<&'a Line<'a>>,
}

impl Text<'_> {
    /// `text`, as printed on this line.
    pub fn value(&self, text: impl Into<String>) -> Value {
        Value { text: text.into(), line: self.number, address: None }
    }

    /// The whole line, trimmed.
    pub fn whole(&self) -> String {
        String::from_utf8_lossy(self.body).trim().to_owned()
    }
}

/// An open rewrite.
pub struct Draft {
    pub rewrite: Rewrite,
    naming: Naming,
    first_mark: Option<u64>,
}

impl Draft {
    /// Begins at `text`, with nothing tried yet.
    pub fn new(kind: Kind, text: &Text<'_>, before: Value) -> Draft {
        let rewrite = Rewrite {
            line: text.number,
            last_line: text.number,
            kind,
            pass: RULES.pass(kind),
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
            is_marked: false,
        };
        let mut draft = Draft { rewrite, naming: Naming::default(), first_mark: None };
        draft.watch(text);
        draft
    }

    /// The erasure of dead code, all on one line.
    pub fn erasure(kind: Kind, text: &Text<'_>, value: Value) -> Rewrite {
        let mut draft = Draft::new(kind, text, value.clone());
        draft.record(Effect::Erased(value));
        (draft.rewrite.action, draft.rewrite.fired) = (Some(ERASE), true);
        draft.finish(&[])
    }

    /// Takes a line that comes while it is open, and may be past its end.
    #[inline]
    pub fn watch(&mut self, text: &Text<'_>) {
        if text.is_marked {
            self.first_mark.get_or_insert(text.number);
        }
        if let Some(line) = text.line {
            self.naming.line(self.rewrite.kind, line);
        }
    }

    /// Whether any of its lines so far was marked.
    pub fn is_marked(&self) -> bool {
        self.first_mark.is_some_and(|line| line <= self.rewrite.last_line)
    }

    /// Adds to its effects.
    pub fn record(&mut self, effect: Effect) {
        if self.rewrite.effects.len() < MAX_EFFECTS {
            self.rewrite.effects.push(effect);
        }
    }

    /// `made` has the opcodes for its shape.
    pub fn finish(self, made: &[&str]) -> Rewrite {
        let is_marked = self.is_marked();
        let Draft { mut rewrite, naming, .. } = self;
        rewrite.is_marked |= is_marked;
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
    let mut shape = rewrite.kind.notation().parts(&rewrite.before).opcode.to_owned();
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
