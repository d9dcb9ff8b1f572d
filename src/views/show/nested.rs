//! `--nested`.

use super::stage::{Backlog, Next, Role, Stage};
use crate::decode::Line;
use crate::model::{Model, PassId};
use std::{io, sync::Arc};

/// Keeps the chosen passes, and the lines of their helpers that stand next to theirs. An analysis
/// serves several passes, so its name alone does not say on whose behalf it prints.
pub struct Nested {
    /// By `PassId`.
    standing: Vec<Standing>,
    /// The run and the running pass of the last line.
    place: (u32, Option<Arc<str>>),
    /// No stranger has printed since a chosen pass did.
    follows_chosen: bool,
    /// Helpers' lines, which a chosen pass may yet follow.
    held: Backlog,
}

#[derive(Clone, Copy)]
enum Standing {
    Chosen,
    Helper,
    Stranger,
}

impl Nested {
    /// For the passes of `--pass`.
    pub fn new(model: &Model, chosen: &[PassId]) -> Nested {
        let mut standing = vec![Standing::Stranger; model.pass_count()];
        for helper in chosen.iter().flat_map(|&pass| model.nested_passes(pass)) {
            standing[helper.0 as usize] = Standing::Helper;
        }
        for pass in chosen {
            standing[pass.0 as usize] = Standing::Chosen;
        }
        Nested { standing, place: (0, None), follows_chosen: false, held: Backlog::default() }
    }
}

impl Stage for Nested {
    fn push(&mut self, line: &Line<'_>, role: Role, next: &mut Next<'_>) -> io::Result<()> {
        if (line.run, line.running_pass) != (self.place.0, self.place.1.as_ref()) {
            self.finish(next)?;
            self.place = (line.run, line.running_pass.cloned());
        }
        let standing = |pass: PassId| self.standing.get(pass.0 as usize).copied();
        match line.pass().map(|pass| standing(pass).unwrap_or(Standing::Stranger)) {
            Some(Standing::Chosen) => {
                self.follows_chosen = true;
                self.held.release(next)?;
                next(line, role)
            }
            Some(Standing::Helper) if self.follows_chosen => next(line, role),
            Some(Standing::Helper) => {
                self.held.hold(line, role, &mut |line, _| next(line, Role::Hidden))
            }
            Some(Standing::Stranger) => {
                self.finish(next)?;
                next(line, Role::Hidden)
            }
            // Markers and remarks come in the middle of a pass's work.
            None if self.held.is_empty() => next(line, Role::Hidden),
            None => self.held.hold(line, Role::Hidden, &mut |line, _| next(line, Role::Hidden)),
        }
    }

    fn finish(&mut self, next: &mut Next<'_>) -> io::Result<()> {
        self.follows_chosen = false;
        self.held.release_if(false, next)
    }
}
