//! Two logs, aligned by function.

use super::order;
use super::renames::Renames;
use super::transcript::{Entry, SIDES, Transcript};
use crate::analysis::decisions::Decision;
use crate::model::{Model, PassId};
use indexmap::IndexMap;
use std::sync::Arc;

/// Two logs, with mere order and mere names set aside.
pub struct Comparison<'m> {
    pub model: &'m Model,
    pub names: [String; 2],
    pub demangle: bool,
    pub logs: [Transcript; 2],
    pub decisions: [Vec<Decision>; 2],
    pub(super) renames: Renames,
    /// Lines by pass.
    reordered: IndexMap<PassId, u64>,
}

/// The lines that the two logs have for one function. One side may have none.
pub struct Pair<'a> {
    pub ir_function: Option<Arc<str>>,
    pub lines: [Vec<&'a Entry>; 2],
}

impl<'m> Comparison<'m> {
    /// Both logs must have been decoded with `model`.
    pub fn new(
        model: &'m Model,
        names: [String; 2],
        mut logs: [Transcript; 2],
        decisions: [Vec<Decision>; 2],
        demangle: bool,
    ) -> Self {
        let renames = Renames::between(&logs);
        renames.apply(&mut logs);
        let reordered = order::remove_reordered(&mut logs);
        Comparison { model, names, demangle, logs, decisions, renames, reordered }
    }

    /// The passes that printed the same lines in another order, each with the number of those lines.
    pub fn reordered(&self) -> impl Iterator<Item = (&'m str, u64)> {
        self.reordered.iter().map(|(&pass, &lines)| (self.model.pass_name(pass), lines))
    }

    /// The functions whose lines differ, by where they start in a log.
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
        name.map(|name| crate::render::demangle::displayed(name, self.demangle).into_owned())
    }
}
