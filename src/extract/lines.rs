//! Cuts what a site or helper may print into messages, by running through all its branches.

use super::effect::Effect;
use super::print::Print;
use crate::catalog::{Call, CallPosition, LineRole, Message, Output, Piece, Template};
use indexmap::IndexMap;
use std::collections::BTreeSet;

/// Past this many wordings of one line, further branches become a hole.
const MAX_WORDINGS: usize = 8;
/// Past this many, the wordings are cut back to their common start.
const MAX_UNFINISHED: usize = 64;
/// A loop's body is run twice, but only up to this depth of nested loops.
const MAX_REPEATED_LOOPS: usize = 3;

/// The messages and calls of `print`. `effect` says what its calls and objects do.
pub fn output(print: &Print, effect: &dyn Fn(&Print) -> Effect) -> Output {
    let mut cutter = Cutter { effect, messages: IndexMap::new(), calls: BTreeSet::new(), loops: 0 };
    let start = Unfinished {
        role: LineRole { first: true, ..LineRole::default() },
        ..Unfinished::default()
    };
    let lines = cutter.run(print, vec![start]);
    cutter.end(lines);
    let messages =
        cutter.messages.into_iter().map(|(template, role)| Message { template, role }).collect();
    Output { messages, calls: cutter.calls.into_iter().collect() }
}

/// A line as far as one path through the branches has printed it.
#[derive(Default, Clone)]
struct Unfinished {
    template: Template,
    role: LineRole,
    /// The messages that may have come just before.
    previous: BTreeSet<usize>,
}

struct Cutter<'e> {
    effect: &'e dyn Fn(&Print) -> Effect,
    messages: IndexMap<Template, LineRole>,
    calls: BTreeSet<Call>,
    loops: usize,
}

impl Cutter<'_> {
    fn run(&mut self, print: &Print, mut lines: Vec<Unfinished>) -> Vec<Unfinished> {
        match print {
            Print::Text(text) => {
                for (index, part) in text.split('\n').enumerate() {
                    for line in &mut lines {
                        if index > 0 {
                            *line = self.end_line(std::mem::take(line));
                        }
                        line.template.push_text(part);
                    }
                }
            }
            Print::Indent => lines.iter_mut().for_each(|line| line.template.push_any_indent()),
            Print::Stated => lines.iter_mut().for_each(|line| line.role.stated = true),
            Print::Value => push_hole(&mut lines, Piece::Hole),
            Print::FunctionName => push_hole(&mut lines, Piece::FunctionHole),
            Print::Call(_) | Print::Object { .. } | Print::Unknown => self.call(print, &mut lines),
            Print::Sequence(parts) => {
                lines = parts.iter().fold(lines, |lines, part| self.run(part, lines))
            }
            Print::Choice(branches)
                if lines.len() * branches.len() > MAX_WORDINGS && self.stays_in_line(print) =>
            {
                push_hole(&mut lines, Piece::Hole)
            }
            Print::Choice(branches) => {
                lines = branches.iter().flat_map(|branch| self.run(branch, lines.clone())).collect()
            }
            Print::Loop(body) => lines = self.repeat(body, lines),
            Print::Return => self.end(std::mem::take(&mut lines)),
        }
        merged(lines)
    }

    fn repeat(&mut self, body: &Print, mut lines: Vec<Unfinished>) -> Vec<Unfinished> {
        if self.stays_in_line(body) {
            // Only at the start of a line is the body's wording worth keeping.
            let fresh = lines.iter().filter(|line| line.template.is_blank()).cloned().collect();
            lines.extend(self.run(body, fresh));
            let begun = lines.iter_mut().filter(|line| !line.template.is_blank());
            begun.for_each(|line| line.template.push_hole(Piece::Hole));
            return lines;
        }
        self.loops += 1;
        let once = self.run(body, lines.clone());
        if self.loops <= MAX_REPEATED_LOOPS {
            let fresh = once.iter().filter(|line| line.template.is_blank()).cloned().collect();
            lines.extend(self.run(body, fresh));
        }
        self.loops -= 1;
        [lines, once].concat()
    }

    fn call(&mut self, leaf: &Print, lines: &mut Vec<Unfinished>) {
        let Effect::Prints { helpers, may_end_line, dumps } = (self.effect)(leaf) else { return };
        for line in lines.iter_mut() {
            let position = match (line.template.is_blank(), line.role.first) {
                (true, true) => CallPosition::First,
                (true, false) => CallPosition::LineStart,
                (false, _) => CallPosition::MidLine,
            };
            self.calls
                .extend(helpers.iter().map(|helper| Call { helper: helper.clone(), position }));
            line.template.push_hole(Piece::Hole);
            line.role.dumps |= dumps;
        }
        if may_end_line {
            let ended: Vec<Unfinished> =
                lines.iter().map(|line| self.end_line(line.clone())).collect();
            lines.extend(ended);
        }
    }

    fn stays_in_line(&self, print: &Print) -> bool {
        !print.any(&mut |leaf| match leaf {
            Print::Text(text) => text.contains('\n'),
            Print::Value | Print::FunctionName | Print::Indent | Print::Stated => false,
            Print::Return => true,
            leaf => matches!((self.effect)(leaf), Effect::Prints { may_end_line: true, .. }),
        })
    }

    /// Records the line, and returns the one after it.
    fn end_line(&mut self, mut line: Unfinished) -> Unfinished {
        if line.template.is_blank() {
            line.role.newlines_before =
                line.role.newlines_before.saturating_add(line.role.first.into());
            return Unfinished { template: Template::default(), ..line };
        }
        let entry = self.messages.entry(line.template);
        let previous = BTreeSet::from([entry.index()]);
        entry.or_default().absorb(line.role);
        Unfinished {
            template: Template::default(),
            role: LineRole { later: true, stated: line.role.stated, ..LineRole::default() },
            previous,
        }
    }

    fn end(&mut self, lines: Vec<Unfinished>) {
        for mut line in lines {
            line.role.open = true;
            for message in self.end_line(line).previous {
                self.messages[message].last = true;
            }
        }
    }
}

fn push_hole(lines: &mut [Unfinished], hole: Piece) {
    lines.iter_mut().for_each(|line| line.template.push_hole(hole.clone()));
}

fn merged(lines: Vec<Unfinished>) -> Vec<Unfinished> {
    let crowded = lines.len() > MAX_UNFINISHED;
    let mut distinct: Vec<Unfinished> = Vec::new();
    for mut line in lines {
        if crowded && !line.template.is_blank() {
            line.template = line.template.first_literal_and_hole();
        }
        match distinct
            .iter_mut()
            .find(|other| other.template == line.template && other.role.first == line.role.first)
        {
            Some(other) => {
                other.role.absorb(line.role);
                other.previous.extend(line.previous);
            }
            None => distinct.push(line),
        }
    }
    distinct
}
