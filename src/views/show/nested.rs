//! `--nested`.

use super::widener::{Backlog, Next, Visibility, Widener};
use crate::analysis::AnalysedLine as Line;
use crate::model::{Model, PassId};
use std::{io, sync::Arc};

/// Keeps the chosen passes, and the lines of their helpers that stand next to theirs. An analysis
/// serves several passes, so its name alone does not say on whose behalf it prints.
pub struct Nested {
    /// What each pass is to the chosen ones, by `PassId`.
    relations: Vec<PassRelation>,
    /// The run and the running pass of the last line.
    place: (u32, Option<Arc<str>>),
    /// No unrelated pass has printed since a chosen pass did.
    follows_chosen: bool,
    /// Helpers' lines, which a chosen pass may yet follow.
    held: Backlog,
}

#[derive(Clone, Copy)]
enum PassRelation {
    Chosen,
    Helper,
    Unrelated,
}

impl Nested {
    pub fn new(model: &Model, chosen: &[PassId]) -> Nested {
        let mut relations = vec![PassRelation::Unrelated; model.pass_count()];
        for helper in chosen.iter().flat_map(|&pass| model.nested_passes(pass)) {
            relations[helper.0 as usize] = PassRelation::Helper;
        }
        for pass in chosen {
            relations[pass.0 as usize] = PassRelation::Chosen;
        }
        Nested { relations, place: (0, None), follows_chosen: false, held: Backlog::default() }
    }
}

impl Widener for Nested {
    fn push(&mut self, line: &Line<'_>, shown: Visibility, next: &mut Next<'_>) -> io::Result<()> {
        if (line.run, line.running_pass) != (self.place.0, self.place.1.as_ref()) {
            self.finish(next)?;
            self.place = (line.run, line.running_pass.cloned());
        }
        let relation = |pass: PassId| self.relations.get(pass.0 as usize).copied();
        match line.pass().map(|pass| relation(pass).unwrap_or(PassRelation::Unrelated)) {
            Some(PassRelation::Chosen) => {
                self.follows_chosen = true;
                self.held.release(next)?;
                next(line, shown)
            }
            Some(PassRelation::Helper) if self.follows_chosen => next(line, shown),
            Some(PassRelation::Helper) => {
                self.held.hold(line, shown, &mut |line, _| next(line, Visibility::Hidden))
            }
            Some(PassRelation::Unrelated) => {
                self.finish(next)?;
                next(line, Visibility::Hidden)
            }
            // Markers and remarks come in the middle of a pass's work.
            None if self.held.is_empty() => next(line, Visibility::Hidden),
            None => self
                .held
                .hold(line, Visibility::Hidden, &mut |line, _| next(line, Visibility::Hidden)),
        }
    }

    fn finish(&mut self, next: &mut Next<'_>) -> io::Result<()> {
        self.follows_chosen = false;
        self.held.release_if(false, next)
    }
}
