//! The outline: the runs, their IR functions, and the passes that spoke about each.

use crate::analysis::tags;
use crate::catalog::file_name;
use crate::decode::Line;
use crate::ir::demangle;
use crate::model::{Model, PassId};
use crate::text::{NO_FUNCTION, NO_PASS, safe};
use bstr::ByteSlice;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::Arc;

/// The runs, functions and passes of a log, each in the order of its first line.
#[derive(Default)]
pub struct Outline {
    runs: Vec<Run>,
    sections: Vec<Section>,
    /// The sections of the last run.
    by_function: FxHashMap<Option<Arc<str>>, u32>,
    current: u32,
}

struct Run {
    number: u32,
    /// The compiler's name, from the line with its command.
    tool: Option<String>,
    sections: Range<usize>,
}

/// The lines of one IR function in one run. They need not be together, since a pass manager comes
/// back to a function.
pub struct Section {
    pub run: u32,
    pub function: Option<Arc<str>>,
    pub shares: Vec<Share>,
}

/// The lines of one pass in one section.
pub struct Share {
    pub pass: Option<PassId>,
    /// The position of the first of these lines.
    pub first: usize,
    pub lines: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Node {
    Run(usize),
    Function { section: usize },
    Pass { section: usize, share: usize },
}

impl Node {
    pub fn section(self) -> Option<usize> {
        match self {
            Node::Run(_) => None,
            Node::Function { section } | Node::Pass { section, .. } => Some(section),
        }
    }
}

impl Outline {
    /// The section to which the next line belongs, which may be a new one.
    pub fn section_of(&mut self, line: &Line<'_>) -> u32 {
        if self.runs.last().is_none_or(|run| run.number != line.run) {
            let words = tags::COMMAND.part(line.body());
            let program = words.and_then(|words| words.fields().next());
            let tool = program.map(|program| file_name(&safe(program)).to_owned());
            let next = self.sections.len();
            self.runs.push(Run { number: line.run, tool, sections: next..next });
            self.by_function.clear();
        } else if self.sections[self.current as usize].function.as_ref() == line.ir_function {
            return self.current;
        }
        self.current = *self.by_function.entry(line.ir_function.cloned()).or_insert_with(|| {
            self.runs.last_mut().expect("there is a run").sections.end += 1;
            self.sections.push(Section {
                run: line.run,
                function: line.ir_function.cloned(),
                shares: Vec::new(),
            });
            self.sections.len() as u32 - 1
        });
        self.current
    }

    pub fn count(&mut self, section: u32, pass: Option<PassId>, position: usize) {
        let shares = &mut self.sections[section as usize].shares;
        match shares.iter_mut().rfind(|share| share.pass == pass) {
            Some(share) => share.lines += 1,
            None => shares.push(Share { pass, first: position, lines: 1 }),
        }
    }

    pub fn section(&self, section: usize) -> &Section {
        &self.sections[section]
    }

    pub fn node_of(&self, section: usize, pass: Option<PassId>) -> Node {
        let share = self.sections[section].shares.iter().position(|share| share.pass == pass);
        share.map_or(Node::Function { section }, |share| Node::Pass { section, share })
    }

    pub fn rows(&self, opened: Option<usize>) -> Vec<Node> {
        let mut rows = Vec::new();
        for (number, run) in self.runs.iter().enumerate() {
            rows.push(Node::Run(number));
            for section in run.sections.clone() {
                rows.push(Node::Function { section });
                if opened == Some(section) {
                    let shares = 0..self.sections[section].shares.len();
                    rows.extend(shares.map(|share| Node::Pass { section, share }));
                }
            }
        }
        rows
    }

    pub fn shares(&self, node: Node) -> impl Iterator<Item = &Share> {
        let (sections, only) = match node {
            Node::Run(run) => (self.runs[run].sections.clone(), None),
            Node::Function { section } => (section..section + 1, None),
            Node::Pass { section, share } => (section..section + 1, Some(share..share + 1)),
        };
        let sections = self.sections[sections].iter();
        sections.flat_map(move |each| &each.shares[only.clone().unwrap_or(0..each.shares.len())])
    }

    /// The text of a row, safe to show.
    pub fn label(&self, node: Node, model: &Model, demangle: bool) -> String {
        match node {
            Node::Run(run) => {
                let Run { number, tool, .. } = &self.runs[run];
                let tool = tool.as_ref().map(|tool| format!(": {tool}")).unwrap_or_default();
                format!("run {}{tool}", number + 1)
            }
            Node::Function { section } => match &self.sections[section].function {
                Some(name) => safe(demangle::in_table(name, demangle).as_bytes()).into_owned(),
                None => NO_FUNCTION.to_owned(),
            },
            Node::Pass { section, share } => {
                pass_label(model, self.sections[section].shares[share].pass)
            }
        }
    }
}

/// The name of a pass, safe to show.
pub fn pass_label(model: &Model, pass: Option<PassId>) -> String {
    safe(pass.map_or(NO_PASS, |pass| model.pass_name(pass)).as_bytes()).into_owned()
}
