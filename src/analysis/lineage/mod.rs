//! The lineage of a value: the forms that it takes from stage to stage, and what links them.
//!
//! Each function's values go into a graph while the log is read. Once the function is done, the graph
//! is searched for the start and dropped, so memory is that of the functions in hand.

mod dag;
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
mod search;
mod start;
mod walk;

pub use graph::{End, Evidence, Pass, Relation};
pub use search::{Found, Lineage};
pub use start::{Position, Start};
pub use walk::{Direction, Step};

use crate::analysis::rewrites::{Notation, Rewrite, Rewrites, Value};
use crate::analysis::wording::Captures;
use crate::decode::Line;
use crate::model::PassId;
use function::Function;
use graph::Graph;
use indexmap::IndexMap;
use marks::{MARKS, Mark};
use operations::Operations;
use search::Search;
use std::mem::take;
use std::sync::Arc;

/// Past this, the oldest graphs are searched and dropped early.
const MAX_BYTES: usize = 160 << 20;
const LINES_BETWEEN_WEIGHINGS: u64 = 1 << 15;
/// What a function with no forms takes.
const FUNCTION_BYTES: usize = 2 * size_of::<Function>();
/// GlobalISel names a function only after it has translated it.
const MAX_TRANSLATED: usize = 200_000;

/// Reads one log, and finds the lineages that start at one place.
pub struct Tracer {
    search: Search,
    rewrites: Rewrites,
    /// Those whose IR has been seen, and that have not reached the back end.
    waiting: IndexMap<String, Function>,
    /// The one of them that the log is about.
    current: String,
    is_in_ir_listing: bool,
    back_end: Option<Function>,
    translated: Vec<(Value, String, Pass, bool)>,
    mlir: (Graph, Operations),
    running_pass: Option<Arc<str>>,
    run: u32,
}

/// What a tracer needs of a line.
pub struct KeptLine<'a> {
    pub number: u64,
    pub body: &'a [u8],
    /// If it is certain.
    pub pass: Option<PassId>,
    pub run: u32,
}

impl Tracer {
    /// Looks for `start`.
    pub fn new(start: Start, direction: Direction) -> Tracer {
        Tracer {
            search: Search::new(start, direction),
            rewrites: Rewrites::with_visits(),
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

    /// Takes the next line. A lineage starts only from a value that has a line which `is_selected`.
    pub fn line(&mut self, line: &Line<'_>, is_selected: bool) {
        if self.is_done() {
            return;
        }
        let mut done = Vec::new();
        self.rewrites.marked_line(line, is_selected, &mut |rewrite| done.push(rewrite));
        let kept = KeptLine {
            number: line.number,
            body: line.body(),
            pass: line.pass().filter(|_| line.certain),
            run: line.run,
        };
        self.take(&done, &kept, is_selected);
        if line.running_pass != self.running_pass.as_ref() {
            self.running_pass = line.running_pass.cloned();
            self.mlir.1.note_other_pass();
        }
    }

    /// The same for a line of which less is known.
    pub fn kept_line(&mut self, line: &KeptLine<'_>) {
        let mut done = Vec::new();
        if line.run != self.run {
            self.rewrites.finish(&mut |rewrite| done.push(rewrite));
        }
        self.rewrites.text(line.number, line.body, &mut |rewrite| done.push(rewrite));
        self.take(&done, line, true);
    }

    /// Whether the rest of the log can add nothing.
    pub fn is_done(&self) -> bool {
        self.search.is_over()
    }

    /// Takes a line, after the rewrites that it ends.
    fn take(&mut self, done: &[Rewrite], line: &KeptLine<'_>, is_selected: bool) {
        done.iter().for_each(|rewrite| self.rewrite(rewrite));
        if line.run != self.run {
            self.run = line.run;
            self.end_run();
        }
        let is_wanted = self.search.wanted_line() == Some(line.number);
        let mark = MARKS.lines.matches(line.body).next();
        let is_reading =
            self.is_in_ir_listing || self.back_end.as_ref().is_some_and(Function::is_reading);
        if mark.is_some() || is_reading || is_wanted {
            let text = String::from_utf8_lossy(line.body).trim().to_owned();
            let value = Value { text, line: line.number, address: None };
            let pass = line.pass.map_or(Pass::None, Pass::Decoded);
            match mark {
                Some((&(mark, driver), holes)) => self.mark(
                    mark,
                    &holes,
                    &value,
                    (driver.map_or(pass, Pass::Driver), is_selected),
                ),
                None => self.other(&value, (pass, is_selected)),
            }
            if is_wanted
                && !is_reading
                && let Some(function) = &mut self.back_end
            {
                function.guess_topic(&value);
            }
        }
        if line.number.is_multiple_of(LINES_BETWEEN_WEIGHINGS) {
            self.keep_within_bounds(line.number);
        }
    }

    /// What was found.
    pub fn finish(mut self) -> Found {
        let mut done = Vec::new();
        self.rewrites.finish(&mut |rewrite| done.push(rewrite));
        done.iter().for_each(|rewrite| self.rewrite(rewrite));
        self.end_run();
        self.search.finish()
    }

    fn rewrite(&mut self, rewrite: &Rewrite) {
        let printer = (Pass::Driver(rewrite.pass), rewrite.is_marked);
        match rewrite.kind.notation() {
            Notation::Mlir => {
                let (graph, operations) = &mut self.mlir;
                (graph.pass, graph.is_marking) = printer;
                graph.wanted_line = self.search.wanted_line();
                operations.rewrite(graph, rewrite);
            }
            Notation::Ir => self.in_ir(printer).rewrite(rewrite),
            _ => self.in_back_end(printer).rewrite(rewrite),
        }
    }

    fn mark(&mut self, mark: Mark, holes: &Captures<'_, '_>, line: &Value, printer: (Pass, bool)) {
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
                return self.translated.push((value, hole("opcode").into(), printer.0, printer.1));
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
        // A listing keeps the pass of its first line.
        let reading = self.back_end.as_ref().filter(|it| it.is_reading()).map(|it| it.graph.pass);
        let function = self.in_back_end((reading.unwrap_or(printer.0), printer.1));
        function.mark(mark, holes, line);
        if reading.is_none() || matches!(mark, Mark::Dag | Mark::Listing | Mark::RegisterMap) {
            function.graph.pass = printer.0;
        }
    }

    fn other(&mut self, line: &Value, printer: (Pass, bool)) {
        if self.is_in_ir_listing {
            self.is_in_ir_listing = line.text != "}";
            let Function { ir, graph, .. } = self.in_ir(printer);
            ir.list(graph, line);
        } else if let Some(function) = &mut self.back_end {
            function.graph.is_marking = printer.1;
            function.other(line);
        }
    }

    fn in_ir(&mut self, printer: (Pass, bool)) -> &mut Function {
        if !self.waiting.contains_key(&self.current) {
            let function = self.new_function(&self.current);
            self.waiting.insert(self.current.clone(), function);
        }
        let function = &mut self.waiting[&self.current];
        (function.graph.pass, function.graph.is_marking) = printer;
        function
    }

    fn in_back_end(&mut self, printer: (Pass, bool)) -> &mut Function {
        let function = self.back_end.take().unwrap_or_else(|| self.new_function(""));
        let function = self.back_end.insert(function);
        (function.graph.pass, function.graph.is_marking) = printer;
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
        let mut function =
            self.waiting.swap_remove(&name).unwrap_or_else(|| self.new_function(&name));
        if !self.translated.is_empty() {
            function.ir.begin_round();
        }
        for (value, opcode, pass, is_selected) in self.translated.drain(..) {
            (function.graph.pass, function.graph.is_marking) = (pass, is_selected);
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

    fn end_run(&mut self) {
        self.search.look_in(&take(&mut self.mlir).0, None, None);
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
