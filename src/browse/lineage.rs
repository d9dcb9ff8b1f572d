//! Follows the value under the cursor, and lets the user jump to a step.

use super::index::{self, Index};
use super::keys::Action;
use super::state::{Following, State};
use crate::analysis::lineage::{Direction, Start, Tracer};
use crate::analysis::{View, stage::Stage};
use crate::match_tables::MatchTables;
use crate::views::follow::Followed;
use std::io;

/// So many lines are read between two looks at the keyboard.
pub(super) const LINES_AT_A_TIME: usize = 50_000;

impl<'a> State<'a> {
    pub(super) fn follow(&mut self, direction: Direction, index: &Index) -> io::Result<()> {
        let start = Start::Line(index.line(self.cursor)?.entry.number);
        let tracer = Tracer::new(self.setting.model, start, direction);
        let tables = self.setting.match_tables.as_deref().map(MatchTables::reader);
        let stage = Stage::new(self.setting.model, tracer.wants(), None, tables);
        self.following =
            Some(Following::Reading { readers: Box::new((stage, tracer)), direction, reached: 0 });
        Ok(())
    }

    /// Reads some more lines, and says whether there are still more to read.
    pub fn go_on_following(&mut self, index: &Index, width: usize) -> io::Result<bool> {
        if matches!(self.following, Some(Following::Comparing { .. })) {
            return self.go_on_comparing(index, width);
        }
        let Some(Following::Reading { readers, reached, .. }) = &mut self.following else {
            return Ok(false);
        };
        let ((stage, tracer), end) =
            (&mut **readers, index.line_count().min(*reached + LINES_AT_A_TIME));
        stage
            .feed(&index.batch(std::mem::replace(reached, end)..end)?, &mut |it| tracer.take(it))?;
        if end < index.line_count() && !tracer.is_done() {
            return Ok(true);
        }
        if let Some(Following::Reading { readers, direction, .. }) = self.following.take() {
            let (stage, mut tracer) = *readers;
            stage.finish(&mut |event| tracer.take(event))?;
            let followed = Followed::new(tracer.finish(), direction, self.setting.demangle);
            let rows: Vec<_> = followed.lineages.iter().flat_map(|it| it.rows(width)).collect();
            self.note =
                rows.is_empty().then(|| "this line prints no value that can be followed".into());
            self.following = (!rows.is_empty()).then_some(Following::Shown { rows, selected: 0 });
        }
        Ok(false)
    }

    /// Takes a key while a lineage is shown or worked on. One that means nothing here ends that.
    pub(super) fn press_in_lineage(
        &mut self,
        following: Following<'a>,
        action: Option<Action>,
        index: &Index,
    ) -> io::Result<()> {
        let Following::Shown { rows, selected } = following else { return Ok(()) };
        match action {
            Some(Action::Move(direction, stride)) => {
                let selected = match direction {
                    index::Direction::Down => {
                        selected.saturating_add(self.rows_in(stride)).min(rows.len() - 1)
                    }
                    index::Direction::Up => selected.saturating_sub(self.rows_in(stride)),
                };
                self.following = Some(Following::Shown { rows, selected });
            }
            Some(Action::Enter) => self.jump(index.position_of(rows[selected].line)?, index)?,
            _ => {}
        }
        Ok(())
    }
}
