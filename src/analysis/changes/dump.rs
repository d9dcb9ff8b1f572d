//! Gathers the lines of one dump, finds where it ends, and cuts it into functions.
//!
//! Nothing marks the end of most dumps, and `-debug` output may follow at once. So a dump ends at the
//! first line that its printer could not have written there.

use super::header::{Header, Unit};
use crate::decode::function_name;
use crate::ir::Notation;
use crate::ir::listing::blocks::{ends_block, label};
use crate::ir::listing::{self, Aliases, Locations, Statement, closes_region, opens_region};
use regex::Regex;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

/// What a module of LLVM's has outside its functions begins with one of these.
#[rustfmt::skip]
const MODULE_LINES: [&str; 10] = [
    "source_filename", "target ", "module asm", "@", "%", "$", "declare ", "uselistorder", ";", "^",
];
/// The parts of a DAG node that change while the node stays the same.
static NODE_STATE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"\s(?:\[(?:ORD|ID|NoOfDbgValues)[=>][^\]]*\]|# D:\d|DbgVal\S*)";
    Regex::new(pattern).expect(pattern)
});

pub struct Dump {
    pub header: Header,
    pub notation: Notation,
    pub functions: Vec<Printed>,
    /// The name of the module, if the dump begins as that of a whole module does.
    pub module: Option<String>,
    pub aliases: Arc<Aliases>,
    /// The last line that belongs to the dump.
    pub last_line: u64,
    state: State,
    text: String,
    /// The lines that are kept: each one's number, and its place in `text`.
    lines: Vec<(u64, Range<usize>)>,
    /// The metadata and the aliases of locations, as indexes into `lines`.
    locations: Vec<usize>,
    /// MLIR's operations that are in no function, as indexes into `lines`.
    loose: Vec<usize>,
    aliases_so_far: Aliases,
    /// How many of MLIR's regions are open.
    depth: usize,
    /// The lines that end a module have come, so none of its functions is missing.
    has_trailer: bool,
}

/// A function, a loop or a DAG in a dump.
pub struct Printed {
    /// `None` for a loop, and for MLIR that has no function.
    pub name: Option<Arc<str>>,
    lines: Vec<usize>,
    /// For a loop: how many of its lines are the preheader, and how many come before the exits.
    pub loop_bounds: Option<[usize; 2]>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum State {
    Outside,
    /// In a function, which in MLIR began at this depth.
    Function(usize),
    Loop {
        is_in_block: bool,
    },
    Ended,
}

impl Dump {
    pub fn new(header: Header) -> Dump {
        Dump {
            notation: header.notation.unwrap_or(Notation::Ir),
            last_line: header.line,
            header,
            functions: Vec::new(),
            module: None,
            aliases: Arc::default(),
            state: State::Outside,
            text: String::new(),
            lines: Vec::new(),
            locations: Vec::new(),
            loose: Vec::new(),
            aliases_so_far: Aliases::default(),
            depth: 0,
            has_trailer: false,
        }
    }

    pub fn size(&self) -> usize {
        self.text.len()
    }

    /// Returns whether the line is part of the dump.
    pub fn take(&mut self, number: u64, text: &str) -> bool {
        let text = text.trim_end();
        let is_taken = match self.notation {
            _ if self.state == State::Ended => false,
            Notation::Dag => self.take_node(number, text.trim_start()),
            _ if text.is_empty() => return true,
            Notation::Ir => self.take_ir(number, text),
            Notation::Machine => self.take_machine(number, text),
            Notation::Mlir => self.take_mlir(number, text),
        };
        if is_taken {
            self.last_line = number;
        }
        is_taken
    }

    /// Drops what was cut off. `is_followed` says that another header came next.
    pub fn close(&mut self, is_followed: bool) {
        let is_cut = matches!(self.state, State::Function(_) | State::Loop { is_in_block: true });
        if is_cut {
            self.functions.pop();
        }
        if is_cut || self.depth > 0 || !(self.has_trailer || is_followed) {
            self.module = None;
        } else if self.functions.is_empty() && !self.loose.is_empty() {
            let lines = std::mem::take(&mut self.loose);
            self.functions.push(Printed { name: None, lines, loop_bounds: None });
        }
        self.aliases = Arc::new(std::mem::take(&mut self.aliases_so_far));
    }

    /// Equal for two prints of a function only if they are the same to the letter.
    pub fn text_hash(&self, printed: &Printed) -> u64 {
        let add = |hash, (_, text): (u64, &str)| {
            xxhash_rust::xxh3::xxh3_64_with_seed(text.as_bytes(), hash)
        };
        self.lines_at(&printed.lines).fold(self.aliases.fingerprint(), add)
    }

    pub fn first_line(&self, printed: &Printed) -> &str {
        self.lines_at(&printed.lines).next().map_or("", |(_, text)| text)
    }

    pub fn locations(&self) -> Locations<'_> {
        let lines = self.lines_at(&self.locations);
        lines.filter_map(|(_, text)| text.trim_start().split_once(" = ")).collect()
    }

    pub fn statements(&self, printed: &Printed, locations: &Locations<'_>) -> Vec<Statement> {
        let mut lines: Vec<_> = self.lines_at(&printed.lines).collect();
        if self.notation == Notation::Dag {
            // A node's place in the dump depends on how many users it has.
            lines.sort_by_key(|(_, text)| text.split_once(':').map(|(name, _)| (name.len(), name)));
        }
        let mut statements = listing::statements(self.notation, lines.into_iter(), &self.aliases);
        locations.place(self.notation, &mut statements);
        statements
    }

    fn lines_at<'d>(&'d self, indexes: &[usize]) -> impl Iterator<Item = (u64, &'d str)> {
        let lines = indexes.iter().map(|&index| &self.lines[index]);
        lines.map(|(number, range)| (*number, &self.text[range.clone()]))
    }

    fn keep(&mut self, number: u64, text: &str) -> usize {
        self.lines.push((number, self.text.len()..self.text.len() + text.len()));
        self.text += text;
        self.lines.len() - 1
    }

    fn keep_in_function(&mut self, number: u64, text: &str) {
        let index = self.keep(number, text);
        if let Some(function) = self.functions.last_mut() {
            function.lines.push(index);
        }
    }

    fn begin_function(&mut self, name: Option<Arc<str>>) {
        self.functions.push(Printed { name, lines: Vec::new(), loop_bounds: None });
        self.state = State::Function(self.depth);
    }

    fn take_ir(&mut self, number: u64, text: &str) -> bool {
        let trimmed = text.trim_start();
        match self.state {
            State::Function(_) => self.keep_in_function(number, text),
            State::Loop { is_in_block } => return self.take_loop(number, text, is_in_block),
            _ => return self.take_outside_ir(number, trimmed),
        }
        if trimmed == "}" {
            let is_all = self.module.is_none() && matches!(self.header.unit, Unit::Function(_));
            self.state = if is_all { State::Ended } else { State::Outside };
        }
        true
    }

    fn take_outside_ir(&mut self, number: u64, text: &str) -> bool {
        let is_first = self.lines.is_empty() && self.module.is_none();
        if text.starts_with("define ") {
            let attributes = self.lines.len().checked_sub(1);
            let attributes = attributes.filter(|&index| self.lines[index].0 + 1 == number);
            let is_comment =
                |&index: &usize| self.text[self.lines[index].1.clone()].starts_with(';');
            let attributes = attributes.filter(is_comment);
            self.begin_function(symbol(text));
            self.functions.last_mut().expect("it has just begun").lines.extend(attributes);
            self.keep_in_function(number, text);
        } else if text.starts_with("; Function Attrs:") {
            self.keep(number, text);
        } else if !is_first {
            if text.starts_with('!') && self.module.is_some() {
                let index = self.keep(number, text);
                self.locations.push(index);
            }
            let is_trailer = text.starts_with('!') || text.starts_with("attributes #");
            self.has_trailer |= is_trailer;
            return is_trailer || MODULE_LINES.iter().any(|start| text.starts_with(start));
        } else if let Some(name) = text.strip_prefix("; ModuleID = ") {
            self.module = Some(name.to_owned());
        } else if let Some(rest) = text.strip_prefix("# Machine code for function ") {
            self.notation = Notation::Machine;
            let name = rest.rsplit_once(": ").map_or(rest.trim_end_matches(':'), |it| it.0);
            self.begin_function(Some(name.into()));
            self.keep_in_function(number, text);
        } else if text == "; Preheader:" || (label(text).is_some() && text.contains("; preds")) {
            let loop_bounds = Some([0, usize::MAX]);
            self.functions.push(Printed { name: None, lines: Vec::new(), loop_bounds });
            return self.take_loop(number, text, false);
        } else {
            return text.starts_with("(loop: ")
                || text.starts_with("declare ")
                || text.starts_with(';');
        }
        true
    }

    fn take_loop(&mut self, number: u64, text: &str, is_in_block: bool) -> bool {
        let Some(Printed { lines, loop_bounds: Some(bounds), .. }) = self.functions.last_mut()
        else {
            return false;
        };
        // An entry block that has no name has no label either.
        let mut is_in_block = is_in_block;
        match text.trim_start() {
            "; Preheader:" => is_in_block = true,
            "; Loop:" => (bounds[0], is_in_block) = (lines.len(), false),
            "; Exit blocks" => (bounds[1], is_in_block) = (lines.len(), false),
            _ if is_in_block || (label(text).is_some() && text.contains("; preds")) => {
                self.keep_in_function(number, text);
                is_in_block = !ends_block(text);
            }
            _ => return false,
        }
        self.state = State::Loop { is_in_block };
        true
    }

    fn take_machine(&mut self, number: u64, text: &str) -> bool {
        // After `slotindexes`, lines begin with an index such as `16B`.
        let after_digits = text.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_indexed = after_digits.len() < text.len() && after_digits.starts_with('B');
        let text = if is_indexed { &after_digits[1..] } else { text };
        let text = text.strip_prefix('\t').unwrap_or(text);
        match text.trim_start() {
            // `-print-changed=diff` prints no whole function.
            _ if text.starts_with(['+', '-']) => return false,
            it if it.starts_with("# End machine code") => self.state = State::Ended,
            it if it.starts_with("; predecessors:") => {}
            _ => self.keep_in_function(number, text),
        }
        true
    }

    fn take_node(&mut self, number: u64, text: &str) -> bool {
        if self.state == State::Outside {
            self.begin_function(self.header.unit.functions().first().cloned());
            return text.starts_with("SelectionDAG has ");
        }
        if text.is_empty() {
            self.state = State::Ended;
        } else if Notation::Dag.parse(text).is_some() {
            self.keep_in_function(number, &NODE_STATE.replace_all(text, ""));
        }
        true
    }

    fn take_mlir(&mut self, number: u64, text: &str) -> bool {
        let trimmed = text.trim_start();
        if self.depth == 0 {
            match trimmed.split_once(" = ").filter(|_| trimmed.starts_with(['#', '!'])) {
                Some((_, value)) if value.starts_with("loc(") => {
                    let index = self.keep(number, trimmed);
                    self.locations.push(index);
                    return true;
                }
                Some((name, value)) => {
                    self.aliases_so_far.define(name, value);
                    return true;
                }
                None if self.has_trailer || !opens_region(text) => return false,
                None => {}
            }
        }
        if self.state == State::Outside && opens_region(text) {
            match operation_function(trimmed) {
                Some(name) => self.begin_function(Some(name)),
                None if self.depth == 0 => {
                    self.module = Some(symbol(text).as_deref().unwrap_or("").into())
                }
                None => {}
            }
        }
        self.depth = self.depth.saturating_sub(closes_region(text).into());
        self.depth += usize::from(opens_region(text));
        self.has_trailer = self.depth == 0;
        if let State::Function(depth) = self.state {
            self.keep_in_function(number, text);
            if self.depth <= depth {
                self.state = State::Outside;
            }
        } else if self.functions.is_empty() {
            let index = self.keep(number, text);
            self.loose.push(index);
        }
        true
    }
}

/// The first `@name` or `@"name"` of a line.
fn symbol(text: &str) -> Option<Arc<str>> {
    let rest = text.split_once('@')?.1;
    let length = match rest.strip_prefix('"') {
        Some(quoted) => quoted.find('"')? + 2,
        None => rest.find(['(', ' ', '<']).unwrap_or(rest.len()),
    };
    Some(String::from_utf8_lossy(&function_name(&rest.as_bytes()[..length], true)?).into())
}

/// The name of the function that a line of MLIR begins, in its custom or its generic form.
fn operation_function(text: &str) -> Option<Arc<str>> {
    if text.starts_with('"') {
        let name = text.split_once("sym_name = \"").filter(|_| text.contains("function_type"))?.1;
        return name.split('"').next().map(Arc::from);
    }
    let (before_arguments, _) = text.split_once('(')?;
    symbol(before_arguments).filter(|_| !before_arguments.contains(['{', '%']))
}
