//! The lineage of a value: the versions that it takes from stage to stage, and what links them.
//!
//! Each function's values go into a graph while the log is read. Once the function is done, the graph
//! is searched for the start and dropped, so memory is that of the functions in hand.

mod dag;
#[cfg(feature = "cli")]
mod dumps;
mod function;
mod generic;
mod graph;
mod ir;
mod listing;
mod lowering;
mod machine;
mod marks;
mod operations;
mod pairing;
mod printed;
mod search;
mod start;
mod step;
#[cfg(test)]
mod tests;
mod walk;

pub use graph::{Evidence, Relation};
pub use printed::Printed;
pub use search::{Found, Lineage};
pub use start::Start;
pub use step::{Fate, Step};
pub use walk::Direction;

use crate::analysis::rewrites::{Driver, Rewrite, Value};
use crate::analysis::wording::Captures;
use crate::analysis::{AnalysedLine, Event, View, Wants, tags};
use crate::ir::Notation;
use crate::model::Model;
use function::Function;
use graph::{Graph, Printer};
use indexmap::IndexMap;
use marks::{MARKS, Mark};
use operations::Operations;
use search::Search;
use std::mem::take;
use std::sync::Arc;

/// Past this, the oldest graphs are searched and dropped early.
const MAX_BYTES: usize = 160 << 20;
const LINES_BETWEEN_WEIGHINGS: u64 = 1 << 15;
const FUNCTION_BYTES: usize = 2 * size_of::<Function>();
/// GlobalISel names a function only after it has translated it.
const MAX_TRANSLATED: usize = 200_000;

/// Reads one log, and finds the lineages that start at one place.
pub struct Tracer<'m> {
    search: Search<'m>,
    /// The functions whose IR has been seen, and that have not reached the back end.
    waiting: IndexMap<String, Function>,
    /// The name of the waiting function that the log is about just now.
    current: String,
    is_in_ir_listing: bool,
    back_end: Option<Function>,
    translated: Vec<(Value, String, Printer)>,
    mlir: (Graph, Operations),
    running_pass: Option<Arc<str>>,
    run: u32,
}

impl View for Tracer<'_> {
    fn wants(&self) -> Wants {
        Wants::VISITS | Wants::ALLOCATOR | Wants::EVERY_DUMP
    }

    fn take(&mut self, event: Event<'_>) -> std::io::Result<()> {
        match event {
            _ if self.is_done() => {}
            Event::Rewrite(rewrite) => self.rewrite(rewrite),
            Event::Line(line) => self.line(line),
            #[cfg(feature = "cli")]
            Event::Dumped(difference, is_selected) => self.dumped(difference, is_selected),
            _ => {}
        }
        Ok(())
    }
}

impl<'m> Tracer<'m> {
    pub fn new(model: &'m Model, start: Start, direction: Direction) -> Self {
        Tracer {
            search: Search::new(model, start, direction),
            waiting: IndexMap::new(),
            current: String::new(),
            is_in_ir_listing: false,
            back_end: None,
            translated: Vec::new(),
            mlir: Default::default(),
            running_pass: None,
            run: 0,
        }
    }

    pub fn is_done(&self) -> bool {
        self.search.is_over()
    }

    pub fn finish(mut self) -> Found {
        self.end_run();
        self.search.finish()
    }

    /// A lineage starts only from a value that has a selected line.
    fn line(&mut self, line: &AnalysedLine<'_>) {
        if line.run != self.run {
            self.run = line.run;
            self.end_run();
        }
        if let Some(command) = tags::COMMAND.part(line.body()) {
            self.search.note_command(&String::from_utf8_lossy(command));
        }
        let is_wanted = self.search.wanted_line() == Some(line.number);
        let (mark, step) = (MARKS.lines.matches(line.body()).next(), &line.annotations.allocator);
        // The IR in a dump comes again as an event, with what has changed.
        let mark =
            mark.filter(|it| it.0.0 != Mark::IrListing || line.annotations.dump_header.is_none());
        let is_reading =
            self.is_in_ir_listing || self.back_end.as_ref().is_some_and(Function::is_reading);
        if mark.is_some() || step.is_some() || is_reading || is_wanted {
            let text = String::from_utf8_lossy(line.body()).trim().to_owned();
            let value = Value { text, line: line.number, address: None };
            let pass = line.pass().filter(|_| line.certain);
            let printer = Printer { pass, is_selected: line.is_selected() };
            match (mark, step) {
                (Some((&(mark, driver), holes)), _) => {
                    let pass = driver.map(|name| self.search.model.log_pass(name)).or(pass);
                    self.mark(mark, &holes, &value, Printer { pass, ..printer })
                }
                (None, Some(step)) => {
                    self.is_in_ir_listing = false;
                    self.in_back_end(self.of_listing(printer)).allocator_step(step, &value)
                }
                (None, None) => self.other(&value, printer),
            }
            if let Some(function) = self.back_end.as_mut().filter(|_| is_wanted && !is_reading) {
                function.guess_subject(&value);
            }
        }
        if line.number.is_multiple_of(LINES_BETWEEN_WEIGHINGS) {
            self.keep_within_bounds(line.number);
        }
        if line.running_pass != self.running_pass.as_ref() {
            self.running_pass = line.running_pass.cloned();
            self.mlir.1.note_other_pass();
        }
    }

    fn rewrite(&mut self, rewrite: &Rewrite) {
        let pass = Some(self.search.model.log_pass(rewrite.pass));
        let printer = Printer { pass, is_selected: rewrite.is_selected };
        match rewrite.driver.notation() {
            Notation::Mlir => {
                let (graph, operations) = &mut self.mlir;
                graph.printer = printer;
                graph.wanted_line = self.search.wanted_line();
                operations.rewrite(graph, rewrite);
            }
            Notation::Ir => {
                // Only InstCombine says when it turns to a function.
                if rewrite.driver != Driver::InstCombine {
                    self.current = rewrite.ir_function.as_deref().unwrap_or_default().to_owned();
                    self.in_ir(printer).ir.end_round();
                }
                self.in_ir(printer).rewrite(rewrite)
            }
            _ => self.in_back_end(printer).rewrite(rewrite),
        }
    }

    #[cfg(feature = "cli")]
    fn dumped(&mut self, difference: &super::changes::Difference<'_>, is_selected: bool) {
        let change = &difference.change;
        if change.notation == Notation::Ir {
            self.current = change.ir_function.clone().unwrap_or_default();
            let pass = change.running_pass.as_ref().map(|it| self.search.model.log_pass(&it.name));
            let Function { ir, graph, .. } = self.in_ir(Printer { pass, is_selected });
            dumps::carry(graph, ir, difference);
        }
    }

    fn mark(&mut self, mark: Mark, holes: &Captures<'_, '_>, line: &Value, printer: Printer) {
        let hole = |name| holes.get(name).unwrap_or_default();
        let name = hole("function").trim_matches('"').to_owned();
        self.is_in_ir_listing = mark == Mark::IrListing;
        match mark {
            Mark::Round | Mark::IrListing => {
                self.current = name;
                return self.in_ir(printer).ir.begin_round();
            }
            Mark::Translated if self.translated.len() < MAX_TRANSLATED => {
                let value = Value { text: hole("value").into(), ..line.clone() };
                return self.translated.push((value, hole("opcode").into(), printer));
            }
            Mark::Selection => self.begin_back_end(name),
            Mark::Function | Mark::Listing => {
                let is_in_hand =
                    self.back_end.as_ref().is_some_and(|it| it.name.as_ref() == Some(&name));
                if !is_in_hand || !self.translated.is_empty() {
                    self.begin_back_end(name);
                }
            }
            _ => {}
        }
        let function = self.in_back_end(self.of_listing(printer));
        function.mark(mark, holes, line);
        if matches!(mark, Mark::Dag | Mark::Listing | Mark::RegisterMap) {
            function.graph.printer = printer;
        }
    }

    /// A listing keeps the pass of its first line.
    fn of_listing(&self, printer: Printer) -> Printer {
        let reading = self.back_end.as_ref().filter(|it| it.is_reading());
        Printer { pass: reading.map_or(printer.pass, |it| it.graph.printer.pass), ..printer }
    }

    fn other(&mut self, line: &Value, printer: Printer) {
        if self.is_in_ir_listing {
            self.is_in_ir_listing = line.text != "}";
            let Function { ir, graph, .. } = self.in_ir(printer);
            ir.list(graph, line);
        } else if let Some(function) = &mut self.back_end {
            function.graph.printer.is_selected = printer.is_selected;
            function.other(line);
        }
    }

    fn in_ir(&mut self, printer: Printer) -> &mut Function {
        if !self.waiting.contains_key(&self.current) {
            let function = self.new_function(&self.current);
            self.waiting.insert(self.current.clone(), function);
        }
        let function = &mut self.waiting[&self.current];
        function.graph.printer = printer;
        function
    }

    fn in_back_end(&mut self, printer: Printer) -> &mut Function {
        let function = self.back_end.take().unwrap_or_else(|| self.new_function(""));
        let function = self.back_end.insert(function);
        function.graph.printer = printer;
        function
    }

    fn new_function(&self, name: &str) -> Function {
        let mut function = Function::default();
        function.name = (!name.is_empty()).then(|| name.to_owned());
        function.graph.wanted_line = self.search.wanted_line();
        function
    }

    fn begin_back_end(&mut self, name: String) {
        self.end_back_end(None);
        self.end_mlir();
        let mut function =
            self.waiting.swap_remove(&name).unwrap_or_else(|| self.new_function(&name));
        if !self.translated.is_empty() {
            function.ir.begin_round();
        }
        for (value, opcode, printer) in self.translated.drain(..) {
            function.graph.printer = printer;
            function.translate(&value, opcode);
        }
        self.back_end = Some(function);
    }

    fn end_back_end(&mut self, cut_at: Option<u64>) {
        if let Some(mut function) = self.back_end.take() {
            function.finish();
            self.search.look_in(&function.graph, function.name, cut_at);
        }
    }

    fn end_mlir(&mut self) {
        if self.mlir.0.bytes > 0 {
            self.search.look_before_llvm(&take(&mut self.mlir).0);
        }
    }

    fn end_run(&mut self) {
        self.end_mlir();
        for (_, function) in self.waiting.drain(..) {
            self.search.look_in(&function.graph, function.name, None);
        }
        self.end_back_end(None);
        self.translated.clear();
        self.is_in_ir_listing = false;
    }

    fn keep_within_bounds(&mut self, line: u64) {
        let size = |function: &Function| FUNCTION_BYTES + function.bytes();
        let mut waiting: usize = self.waiting.values().map(size).sum();
        let back_end = self.back_end.as_ref().map_or(0, size);
        if waiting + back_end + self.mlir.0.bytes <= MAX_BYTES {
            return;
        }
        if self.mlir.0.bytes > MAX_BYTES / 3 {
            self.search.look_in(&take(&mut self.mlir).0, None, Some(line));
        }
        if back_end > MAX_BYTES / 3 {
            self.end_back_end(Some(line));
        }
        let is_too_much = |function: &&Function| {
            let is_too_much = waiting > MAX_BYTES / 3;
            waiting -= size(function);
            is_too_much
        };
        let oldest = self.waiting.values().take_while(is_too_much).count();
        for (_, function) in self.waiting.drain(..oldest) {
            self.search.look_in(&function.graph, function.name, Some(line));
        }
    }
}
