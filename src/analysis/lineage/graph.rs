//! The forms that values take, and the links from each form to the next.

use crate::analysis::rewrites::{Notation, Rewrite, Value};
use crate::model::PassId;
use serde::Serialize;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

/// The rest of a value's text is not kept.
const MAX_TEXT_BYTES: usize = 2000;
/// What a form or a link takes besides its text, with its entries in the tables of names.
const OVERHEAD_BYTES: usize = 400;

/// A form's place in its graph.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FormId(u32);

/// A value at one point of its life.
#[derive(Debug)]
pub struct Form {
    pub notation: Notation,
    /// What a user would ask for: `%div`, `t8`, or an address.
    pub name: String,
    pub text: String,
    pub position: String,
    pub line: u64,
    pub pass: Pass,
    /// The register or stack slot that it was given.
    pub place: Option<String>,
    pub role: Role,
    pub end: Option<End>,
    /// Some form follows from it.
    pub has_heir: bool,
    /// The filters select one of its lines.
    pub is_marked: bool,
}

/// What a form is there for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Plain,
    /// The form before it, printed again. It is no step of its own.
    Again,
    /// The same, but only the evidence says so.
    PerhapsAgain,
    /// Made in passing, and not seen since.
    Unused,
    /// From the last listing that has virtual registers.
    Allocated,
    /// The decision to spill a register.
    Spill,
}

/// Who printed a line.
#[derive(Debug, Clone, Copy, Default)]
pub enum Pass {
    #[default]
    None,
    Driver(&'static str),
    Decoded(PassId),
}

/// How a form's life ends.
#[derive(Debug, Clone)]
pub enum End {
    Erased {
        line: u64,
        rule: Option<Arc<str>>,
    },
    /// By something that the log does not name.
    Replaced {
        line: u64,
        rule: Option<Arc<str>>,
    },
    /// The listing at this line lacks it.
    Missing {
        line: u64,
    },
}

/// What a later form is to an earlier one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    /// It is the same value, printed again.
    Same,
    /// It takes its place.
    Became,
    /// The rewrite of the earlier one made it.
    Made,
    /// It does the earlier one's work too.
    FoldedInto,
    /// It stands for it at the next stage.
    Lowered,
    Allocated,
    /// These three move a value. A copy is followed only backwards.
    Copied,
    Spilled,
    Reloaded,
}

/// Why a link that the log does not state is thought to hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    Operands,
    IrOrder,
    /// The same opcode, at the same place among its like.
    Order,
    Position,
    Register,
    StackSlot,
    /// The same name and much the same text.
    Text,
    /// It appeared while the other was being rewritten.
    Timing,
}

/// How a link came about.
#[derive(Debug, Clone)]
pub struct How {
    pub relation: Relation,
    pub pass: Pass,
    pub rule: Option<Arc<str>>,
    pub shape: Option<Arc<str>>,
    /// `None` if the log states it.
    pub evidence: Option<Evidence>,
}

/// `to` follows from `from`, as `line` shows.
#[derive(Debug)]
pub struct Link {
    pub from: FormId,
    pub to: FormId,
    pub line: u64,
    pub how: How,
}

/// The forms of one function, or of one run of MLIR.
#[derive(Default)]
pub struct Graph {
    forms: Vec<Form>,
    pub links: Vec<Link>,
    /// A value that is printed again on this line gets a form of its own.
    pub wanted_line: Option<u64>,
    /// What the wanted line is about, in case it prints no value.
    pub topic: Option<FormId>,
    /// What new forms are given.
    pub pass: Pass,
    pub is_marking: bool,
    pub bytes: usize,
}

impl How {
    /// By no rule.
    pub fn plain(relation: Relation, pass: Pass) -> How {
        How { relation, pass, rule: None, shape: None, evidence: None }
    }

    /// By `rewrite`.
    pub fn of(rewrite: &Rewrite) -> How {
        How {
            rule: rewrite.rule.as_deref().map(Arc::from),
            shape: rewrite.fired.then(|| rewrite.shape.as_str().into()),
            ..How::plain(Relation::Became, Pass::Driver(rewrite.pass))
        }
    }

    /// The same with another relation.
    pub fn related(&self, relation: Relation) -> How {
        How { relation, ..self.clone() }
    }

    /// The same, on `evidence` if there is any.
    pub fn on(mut self, evidence: impl Into<Option<Evidence>>) -> How {
        self.evidence = evidence.into().or(self.evidence);
        self
    }
}

impl Graph {
    /// A form with no links.
    pub fn add(&mut self, notation: Notation, value: &Value) -> FormId {
        let parts = notation.parts(value);
        self.push(Form {
            notation,
            name: value.address.map_or_else(|| parts.name.to_owned(), |it| format!("{it:#x}")),
            text: kept_text(value),
            position: parts.position.replace('"', ""),
            line: value.line,
            pass: self.pass,
            place: None,
            role: Role::Plain,
            end: None,
            has_heir: false,
            is_marked: self.is_marking,
        })
    }

    /// A form that follows from `from`.
    pub fn derive(&mut self, from: FormId, notation: Notation, value: &Value, how: How) -> FormId {
        let to = self.add(notation, value);
        self.link(from, to, value.line, how);
        to
    }

    /// Says that `to` follows from `from`.
    pub fn link(&mut self, from: FormId, to: FormId, line: u64, how: How) {
        if from != to {
            // What was made in passing takes nothing's place.
            let is_in_passing =
                (how.relation, how.evidence) == (Relation::Made, Some(Evidence::Timing));
            self[from].has_heir |= how.relation != Relation::Copied && !is_in_passing;
            self.bytes += OVERHEAD_BYTES / 2;
            self.links.push(Link { from, to, line, how });
        }
    }

    /// The form to go on with, now that `value` prints `id` again: for certain, or on `evidence`.
    pub fn again(&mut self, id: FormId, value: &Value, evidence: Option<Evidence>) -> FormId {
        let (wanted, topic, pass, is_marking) =
            (self.wanted_line, self.topic, self.pass, self.is_marking);
        let form = &mut self[id];
        if form.role == Role::Unused {
            form.role = Role::Plain;
        }
        // One doubt stands for a row of them, unless the lineage starts among them.
        let has_doubt = form.role == Role::PerhapsAgain
            && !form.has_heir
            && wanted != Some(form.line)
            && topic != Some(id);
        let is_news = wanted == Some(value.line) || (evidence.is_some() && !has_doubt);
        if !is_news || form.line == value.line {
            form.is_marked |= is_marking;
            if has_doubt && evidence.is_some() {
                (form.text, form.line, form.pass) = (kept_text(value), value.line, pass);
            }
            return id;
        }
        let (notation, how) = (form.notation, How::plain(Relation::Same, self.pass).on(evidence));
        let again = self.derive(id, notation, value, how);
        self[again].role = if evidence.is_some() { Role::PerhapsAgain } else { Role::Again };
        again
    }

    /// Says that the lines of `rewrite` are about `id`.
    pub fn note_topic(&mut self, rewrite: &Rewrite, id: FormId) {
        self[id].is_marked |= rewrite.is_marked;
        if self.wanted_line.is_some_and(|line| (rewrite.line..=rewrite.last_line).contains(&line)) {
            self.topic = Some(id);
        }
    }

    /// Oldest first.
    pub fn ids(&self) -> impl Iterator<Item = FormId> + Clone + use<> {
        (0..self.forms.len() as u32).map(FormId)
    }

    fn push(&mut self, form: Form) -> FormId {
        self.bytes += OVERHEAD_BYTES + 2 * form.text.len();
        self.forms.push(form);
        FormId(self.forms.len() as u32 - 1)
    }
}

fn kept_text(text: &str) -> String {
    let end = (0..=text.len().min(MAX_TEXT_BYTES)).rfind(|&at| text.is_char_boundary(at));
    text[..end.unwrap_or_default()].to_owned()
}

impl Form {
    /// Empty if it has none.
    pub fn opcode(&self) -> &str {
        self.notation.parts(&self.text).opcode
    }

    /// Whether it only repeats the form before it.
    pub fn is_repeat(&self) -> bool {
        matches!(self.role, Role::Again | Role::PerhapsAgain)
    }
}

impl Index<FormId> for Graph {
    type Output = Form;
    fn index(&self, id: FormId) -> &Form {
        &self.forms[id.0 as usize]
    }
}

impl IndexMut<FormId> for Graph {
    fn index_mut(&mut self, id: FormId) -> &mut Form {
        &mut self.forms[id.0 as usize]
    }
}
