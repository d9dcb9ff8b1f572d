//! A dump of a Triton kernel, and the decisions that are about its operations.

use super::cues::Class;
use super::module::Module;
use crate::analysis::AnalysedLine;
use crate::analysis::decisions::{Decision, Pairing};
use crate::ir::Position;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Triton's own Python, such as `tl.sum`, is in this folder. The user's line is that of its caller.
const LIBRARY: &str = "/triton/language/";

/// An operation's place and those of the calls that it was inlined through. It lasts from dump to
/// dump, as no name of a value does.
pub type Origin = Vec<Position>;

#[derive(Default)]
pub struct Dump {
    pub module: Module,
    /// Whether the filters select each operation's line.
    selected: Vec<bool>,
}

/// A decision in the making, with the lines that it was read from.
#[derive(Default, Clone)]
pub struct Draft {
    pub decision: Decision,
    pub is_selected: bool,
    pub origin: Origin,
}

impl Dump {
    /// Takes the next line, and says whether more may follow.
    pub fn push(&mut self, line: &AnalysedLine<'_>) -> bool {
        let goes_on = self.module.push(line.number, &String::from_utf8_lossy(line.text));
        let is_selected = line.annotations.filters.select_decision();
        self.selected.resize(self.module.operations.len(), is_selected);
        goes_on
    }

    /// A decision about an operation, so far read from that operation's line alone.
    pub fn draft(&self, index: usize) -> Draft {
        let (line, origin) = (self.module[index].line, self.module.places(index));
        let place = users_place(&origin);
        let decision = Decision {
            position: place.map(Position::file_and_line),
            column: place.and_then(|place| place.column),
            ir_function: self.module.function(index).map(Arc::from),
            line,
            last_line: line,
            ..Decision::default()
        };
        Draft { decision, is_selected: self.selected[index], origin }
    }

    /// For each load and store, the kernel's argument that it goes through.
    pub fn pointer_arguments(&self) -> FxHashMap<Origin, String> {
        let (mut by_value, mut by_origin) = (FxHashMap::default(), FxHashMap::default());
        for (index, operation) in self.module.operations.iter().enumerate() {
            let opcode = operation.opcode();
            let argument = operation.operands().next().and_then(|it| by_value.get(it).copied());
            if opcode.ends_with(".func") {
                by_value = operation.operands().map(|name| (name, name)).collect();
            } else if Class::Loop.has(opcode) {
                // A loop carries values as `%inside = %initial`.
                let pairs = operation.text.split(['(', ',', ')']).skip(1);
                for (inside, initial) in pairs.filter_map(|pair| pair.trim().split_once(" = ")) {
                    match by_value.get(initial).copied() {
                        Some(argument) => by_value.insert(inside, argument),
                        None => by_value.remove(inside),
                    };
                }
            } else if Class::Load.has(opcode) || Class::Store.has(opcode) {
                let name = argument.map(|name: &str| name.trim_start_matches('%').to_owned());
                by_origin.entry(self.module.places(index)).or_insert(name);
            }
            // Regions that do not hold one another may use the same names.
            for result in operation.results() {
                match argument.filter(|_| Class::Addressing.has(opcode)) {
                    Some(argument) => by_value.insert(result, argument),
                    None => by_value.remove(result),
                };
            }
        }
        let placed = by_origin.into_iter().filter(|(origin, _)| !origin.is_empty());
        placed.filter_map(|(origin, name)| Some((origin, name?))).collect()
    }
}

impl Draft {
    /// A decision that begins at a debug line.
    pub fn at(line: &AnalysedLine<'_>, kernel: Option<&Arc<str>>) -> Draft {
        let decision = Decision {
            ir_function: line.ir_function.or(kernel).cloned(),
            running_pass: line.running_pass.cloned(),
            line: line.number,
            ..Decision::default()
        };
        let mut draft = Draft { decision, ..Draft::default() };
        draft.add_line(line);
        draft
    }

    pub fn add_line(&mut self, line: &AnalysedLine<'_>) {
        self.decision.last_line = line.number;
        self.is_selected |= line.annotations.filters.select_decision();
    }

    /// Takes the debug lines of `other`, which say more than a line of a dump.
    pub fn take_lines_of(&mut self, other: &Draft) {
        self.decision.line = other.decision.line;
        self.decision.last_line = other.decision.last_line;
        self.decision.running_pass.clone_from(&other.decision.running_pass);
        self.is_selected |= other.is_selected;
    }

    pub fn set_kind(&mut self, kind: &str, pass: &str, noun: &str) {
        let decision = &mut self.decision;
        (decision.kind, decision.pass, decision.noun) = (kind.into(), pass.into(), noun.into());
        decision.pairing = Pairing::Order;
    }

    pub fn conclude(&mut self, done: bool, verdict: &str, reason: Option<String>) {
        let decision = &mut self.decision;
        (decision.done, decision.verdict, decision.reason) = (Some(done), verdict.into(), reason);
    }

    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.decision.values.insert(name.to_owned(), value.to_string());
    }
}

pub fn users_place(origin: &[Position]) -> Option<&Position> {
    origin.iter().find(|place| !place.file.replace('\\', "/").contains(LIBRARY)).or(origin.last())
}

/// `16x16x!tt.ptr<f16>`: the shape and element type of the first tensor in `text`.
pub fn tensor_type(text: &str) -> Option<&str> {
    text.split_once("tensor<")?.1.split([',', ' ']).next()
}
