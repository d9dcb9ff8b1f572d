//! Two logs, aligned by function.

use super::order;
use super::renames::Renames;
use super::transcript::{Entry, SIDES, Transcript};
use crate::analysis::decisions::Decision;
use crate::analysis::{Event, View, Wants};
use crate::model::{Model, PassId};
use crate::views::changes::{IrParting, IrPartings};
use indexmap::IndexMap;
use std::{io, sync::Arc};

/// The view that keeps the selected lines and the decisions of two logs.
#[derive(Default)]
pub struct Sides {
    logs: [Transcript; 2],
    decisions: [Vec<Decision>; 2],
    ir: IrPartings,
    ended_logs: usize,
    pub has_selected: bool,
}

impl View for Sides {
    fn wants(&self) -> Wants {
        Wants::DECISIONS | IrPartings::WANTS
    }

    fn take(&mut self, event: Event<'_>) -> io::Result<()> {
        self.ir.take(&event);
        match event {
            Event::Line(line) if line.is_selected() => {
                self.logs[self.ended_logs].push(line);
                self.has_selected = true;
            }
            Event::Decision(decision) => self.decisions[self.ended_logs].push(*decision),
            Event::LogEnds => {
                self.decisions[self.ended_logs].sort_by_key(|decision| decision.line);
                self.logs[self.ended_logs].end();
                self.ended_logs += 1;
            }
            _ => {}
        }
        Ok(())
    }
}

/// Two logs, with mere order and mere names set aside.
pub struct Comparison<'m> {
    pub model: &'m Model,
    pub names: [String; 2],
    pub demangle: bool,
    pub logs: [Transcript; 2],
    pub decisions: [Vec<Decision>; 2],
    pub ir: Vec<IrParting>,
    pub(super) renames: Renames,
    /// The number of lines that each pass printed in another order.
    reordered: IndexMap<PassId, u64>,
}

/// The lines that the two logs have for one function. One side may have none.
pub struct Pair<'a> {
    pub ir_function: Option<Arc<str>>,
    pub lines: [Vec<&'a Entry>; 2],
}

impl<'m> Comparison<'m> {
    pub fn new(model: &'m Model, names: [String; 2], sides: Sides, demangle: bool) -> Self {
        let Sides { mut logs, decisions, ir, .. } = sides;
        let mut ir = ir.finish();
        for name in ir.iter_mut().flat_map(|it| &mut it.ir_function) {
            *name = crate::ir::demangle::displayed(name, demangle).into();
        }
        let renames = Renames::between(&logs);
        renames.apply(&mut logs);
        let reordered = order::remove_reordered(&mut logs);
        Comparison { model, names, demangle, logs, decisions, ir, renames, reordered }
    }

    /// The passes that printed the same lines in another order, each with the number of those lines.
    pub fn reordered(&self) -> impl Iterator<Item = (&'m str, u64)> {
        self.reordered.iter().map(|(&pass, &lines)| (self.model.pass_name(pass), lines))
    }

    /// Whether the pass managers ran other passes, or only one log has their markers.
    pub fn has_other_markers(&self) -> bool {
        self.logs[0].markers != self.logs[1].markers
    }

    pub fn changed_functions(&self) -> Vec<Pair<'_>> {
        let [a, b] = &self.logs;
        if a.fingerprints(a.entries()).eq(b.fingerprints(b.entries())) {
            return Vec::new();
        }
        let mut aligned = IndexMap::<_, [Vec<&Entry>; 2]>::new();
        for side in SIDES {
            for (compilation, lines) in self.logs[side].by_function() {
                aligned.entry(compilation).or_default()[side] = lines;
            }
        }
        let mut pairs: Vec<_> = aligned
            .into_iter()
            .map(|((ir_function, _), lines)| Pair { ir_function, lines })
            .filter(|Pair { lines: [of_a, of_b], .. }| {
                a.fingerprints(of_a.iter().copied()).ne(b.fingerprints(of_b.iter().copied()))
            })
            .collect();
        pairs.sort_by_key(|pair| pair.lines.iter().find_map(|lines| Some(lines.first()?.number)));
        pairs
    }

    pub fn pass_name(&self, pass: Option<PassId>) -> Option<&'m str> {
        pass.map(|pass| self.model.pass_name(pass))
    }

    pub fn function_name(&self, name: Option<&Arc<str>>) -> Option<String> {
        name.map(|name| crate::ir::demangle::displayed(name, self.demangle).into_owned())
    }
}
