//! Shows the change that the pass under the cursor made.

use super::index::Index;
use super::lineage::LINES_AT_A_TIME;
use super::state::{Following, State};
use crate::analysis::{Event, View, stage::Stage};
use crate::render::page::plain_lines;
use crate::render::pages::{changes::page_of, follow::Row};
use crate::views::changes::Changes;
use std::io;

impl State<'_> {
    pub(super) fn find_change(&mut self, index: &Index) -> io::Result<()> {
        let changes = Changes::around(index.line(self.cursor)?.entry.number);
        let stage = Stage::new(self.setting.model, changes.wants(), None, None);
        self.following =
            Some(Following::Comparing { readers: Box::new((stage, changes)), reached: 0 });
        Ok(())
    }

    /// Reads some more lines, and says whether there are still more to read.
    pub(super) fn go_on_comparing(&mut self, index: &Index, width: usize) -> io::Result<bool> {
        let Some(Following::Comparing { mut readers, reached }) = self.following.take() else {
            return Ok(false);
        };
        let ((stage, changes), end) =
            (&mut *readers, index.line_count().min(reached + LINES_AT_A_TIME));
        let had_any = changes.has_any();
        stage.feed(&index.batch(reached..end)?, &mut |event| changes.take(event))?;
        // One more stretch is read, for what a loop pass did outside its loop.
        if end < index.line_count() && !had_any {
            self.following = Some(Following::Comparing { readers, reached: end });
            return Ok(true);
        }
        let (stage, mut changes) = *readers;
        stage.finish(&mut |event| changes.take(event))?;
        changes.take(Event::LogEnds)?;
        let mut rows = Vec::new();
        for listed in &changes.changes {
            let lines = plain_lines(&page_of(listed, self.setting.demangle), width);
            rows.extend(lines.into_iter().map(|text| Row { line: listed.change.line, text }));
        }
        self.note = match (rows.is_empty(), changes.read_dumps) {
            (false, _) => None,
            (true, 0) => Some("the log has no dumps: add -print-changed".into()),
            (true, _) => Some("no dump shows a change by the pass that ran here".into()),
        };
        self.following = (!rows.is_empty()).then_some(Following::Shown { rows, selected: 0 });
        Ok(false)
    }
}
