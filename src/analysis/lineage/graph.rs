//! The versions that values take, and the links from each version to the next.

use super::step::Ending;
use crate::analysis::rewrites::{Rewrite, Value};
use crate::ir::Notation;
use crate::model::PassId;
use serde::Serialize;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

/// The rest of a longer text is not kept.
const MAX_TEXT_BYTES: usize = 2000;
/// What a version or a link takes besides its text, with its entries in the tables of names.
const OVERHEAD_BYTES: usize = 400;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VersionId(u32);

/// A value at one point of its life.
#[derive(Debug)]
pub struct Version {
    pub notation: Notation,
    /// What a user would ask for: `%div`, `t8`, or an address.
    pub name: String,
    pub text: String,
    pub position: String,
    pub line: u64,
    pub pass: Option<PassId>,
    /// The register or stack slot that it was given.
    pub place: Option<String>,
    pub purpose: Purpose,
    pub end: Option<Ending>,
    pub has_successor: bool,
    pub is_selected: bool,
}

/// What a version is there for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Plain,
    /// The version before it, printed again. It is no step of its own.
    Again,
    /// A repeat too, but only the evidence says so.
    PerhapsAgain,
    /// Made in passing, and not seen since.
    Unused,
    /// From the last listing that has virtual registers.
    Allocated,
    Spill,
}

/// The pass of a line or a rewrite, and whether the filters select that.
#[derive(Debug, Clone, Copy, Default)]
pub struct Printer {
    pub pass: Option<PassId>,
    pub is_selected: bool,
}

/// What a later version is to an earlier one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    /// The later version is the same value, printed again.
    Same,
    /// The later version takes the earlier one's place.
    Became,
    /// The rewrite of the earlier version made the later one.
    Made,
    /// The later version does the earlier one's work too.
    FoldedInto,
    /// The later version stands for the earlier one at the next stage.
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
    /// The later version appeared while the earlier one was being rewritten.
    Timing,
}

#[derive(Debug, Clone)]
pub struct How {
    pub relation: Relation,
    pub pass: Option<PassId>,
    pub rule: Option<Arc<str>>,
    pub shape: Option<Arc<str>>,
    /// `None` if the log states it.
    pub evidence: Option<Evidence>,
}

#[derive(Debug)]
pub struct Link {
    pub from: VersionId,
    pub to: VersionId,
    pub line: u64,
    pub how: How,
}

/// The versions of one function, or of one run of MLIR.
#[derive(Default)]
pub struct Graph {
    versions: Vec<Version>,
    pub links: Vec<Link>,
    /// A value that is printed again on this line gets a version of its own.
    pub wanted_line: Option<u64>,
    /// What the wanted line is about, in case it prints no value.
    pub subject_of_line: Option<VersionId>,
    /// The line in hand, which gives new versions their pass and selects them.
    pub printer: Printer,
    pub bytes: usize,
    pub has_ir_listing: bool,
    pub has_schedule: bool,
}

impl How {
    pub fn plain(relation: Relation, pass: Option<PassId>) -> How {
        How { relation, pass, rule: None, shape: None, evidence: None }
    }

    pub fn of(rewrite: &Rewrite, graph: &Graph) -> How {
        How {
            rule: rewrite.rule.as_deref().map(Arc::from),
            shape: rewrite.fired.then(|| rewrite.shape.as_str().into()),
            ..How::plain(Relation::Became, graph.printer.pass)
        }
    }

    pub fn related(&self, relation: Relation) -> How {
        How { relation, ..self.clone() }
    }

    /// This link, now resting on `evidence` if there is any.
    pub fn on(mut self, evidence: impl Into<Option<Evidence>>) -> How {
        self.evidence = evidence.into().or(self.evidence);
        self
    }
}

impl Graph {
    pub fn add(&mut self, notation: Notation, value: &Value) -> VersionId {
        let parts = notation.parts(value);
        self.push(Version {
            notation,
            name: value.address.map_or_else(|| parts.name.to_owned(), |it| format!("{it:#x}")),
            text: kept_text(value),
            position: parts.position.replace('"', ""),
            line: value.line,
            pass: self.printer.pass,
            place: None,
            purpose: Purpose::Plain,
            end: None,
            has_successor: false,
            is_selected: self.printer.is_selected,
        })
    }

    pub fn derive(
        &mut self,
        from: VersionId,
        notation: Notation,
        value: &Value,
        how: How,
    ) -> VersionId {
        let to = self.add(notation, value);
        self.link(from, to, value.line, how);
        to
    }

    pub fn link(&mut self, from: VersionId, to: VersionId, line: u64, how: How) {
        if from != to {
            // What was made in passing takes nothing's place.
            let is_in_passing =
                (how.relation, how.evidence) == (Relation::Made, Some(Evidence::Timing));
            self[from].has_successor |= how.relation != Relation::Copied && !is_in_passing;
            self.bytes += OVERHEAD_BYTES / 2;
            self.links.push(Link { from, to, line, how });
        }
    }

    /// The version to go on with, now that `value` prints `id` again: for certain, or on `evidence`.
    pub fn again(&mut self, id: VersionId, value: &Value, evidence: Option<Evidence>) -> VersionId {
        let (wanted, subject_of_line, pass, is_selecting) =
            (self.wanted_line, self.subject_of_line, self.printer.pass, self.printer.is_selected);
        let version = &mut self[id];
        if version.purpose == Purpose::Unused {
            version.purpose = Purpose::Plain;
        }
        // One doubt stands for a row of them, unless the lineage starts among them.
        let has_doubt = version.purpose == Purpose::PerhapsAgain
            && !version.has_successor
            && wanted != Some(version.line)
            && subject_of_line != Some(id);
        let is_news = wanted == Some(value.line) || (evidence.is_some() && !has_doubt);
        if !is_news || version.line == value.line {
            version.is_selected |= is_selecting;
            if has_doubt && evidence.is_some() {
                (version.text, version.line, version.pass) = (kept_text(value), value.line, pass);
            }
            return id;
        }
        let (notation, how) =
            (version.notation, How::plain(Relation::Same, self.printer.pass).on(evidence));
        let again = self.derive(id, notation, value, how);
        self[again].purpose =
            if evidence.is_some() { Purpose::PerhapsAgain } else { Purpose::Again };
        again
    }

    /// Says that the lines of `rewrite` are about `id`.
    pub fn note_subject(&mut self, rewrite: &Rewrite, id: VersionId) {
        self[id].is_selected |= rewrite.is_selected;
        if self.wanted_line.is_some_and(|line| (rewrite.line..=rewrite.last_line).contains(&line)) {
            self.subject_of_line = Some(id);
        }
    }

    pub fn ids(&self) -> impl Iterator<Item = VersionId> + Clone + use<> {
        (0..self.versions.len() as u32).map(VersionId)
    }

    fn push(&mut self, version: Version) -> VersionId {
        self.bytes += OVERHEAD_BYTES + 2 * version.text.len();
        self.versions.push(version);
        VersionId(self.versions.len() as u32 - 1)
    }
}

fn kept_text(text: &str) -> String {
    let end = (0..=text.len().min(MAX_TEXT_BYTES)).rfind(|&at| text.is_char_boundary(at));
    text[..end.unwrap_or_default()].to_owned()
}

impl Version {
    pub fn opcode(&self) -> &str {
        self.notation.parts(&self.text).opcode
    }

    pub fn is_repeat(&self) -> bool {
        matches!(self.purpose, Purpose::Again | Purpose::PerhapsAgain)
    }
}

impl Index<VersionId> for Graph {
    type Output = Version;
    fn index(&self, id: VersionId) -> &Version {
        &self.versions[id.0 as usize]
    }
}

impl IndexMut<VersionId> for Graph {
    fn index_mut(&mut self, id: VersionId) -> &mut Version {
        &mut self.versions[id.0 as usize]
    }
}
