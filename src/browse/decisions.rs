//! The list of decisions, and the jumps from one to the next.

use super::index::{Direction, Index};
use super::keys::Action;
use super::state::{Prompt, State};
use crate::analysis::decisions::Decision;
use crate::catalog::file_name;
use crate::ir::demangle;
use crate::text::NO_FUNCTION;
use crate::views::why::subject_label;
use std::io;

impl State<'_> {
    /// Opens the list at the decision that the cursor is in, or else at the next.
    pub(super) fn list_decisions(&mut self, index: &Index) -> io::Result<()> {
        let here = index.line(self.cursor)?.entry.number;
        let next = index.decisions.iter().position(|decision| decision.last_line >= here);
        self.decision = next.or(index.decisions.len().checked_sub(1));
        if self.decision.is_none() {
            self.note = Some("no decision has been read".to_owned());
        }
        Ok(())
    }

    /// Takes a key while the list is open at the row `at`. Other keys do nothing there.
    pub(super) fn act_in_decisions(
        &mut self,
        action: Option<Action>,
        at: usize,
        index: &Index,
    ) -> io::Result<()> {
        match action {
            Some(Action::Move(direction, stride)) => {
                let row = match direction {
                    Direction::Down => at.saturating_add(self.rows_in(stride)),
                    Direction::Up => at.saturating_sub(self.rows_in(stride)),
                };
                self.decision = Some(row.min(index.decisions.len() - 1));
            }
            Some(Action::Enter) => {
                self.decision = None;
                self.go_to_decision(&index.decisions[at], index)?;
            }
            Some(Action::AskPattern) => self.prompt = Some(Prompt::Pattern(String::new())),
            Some(Action::Match(direction)) => self.begin_search(direction, index)?,
            Some(Action::Escape | Action::Quit | Action::Interrupt | Action::ListDecisions) => {
                self.decision = None;
            }
            _ => {}
        }
        Ok(())
    }

    /// Selects the next row after `at` that matches. The list opens in its middle, so the search
    /// goes round its end.
    pub(super) fn search_decisions(&mut self, at: usize, direction: Direction, index: &Index) {
        let Some(pattern) = &self.pattern else { return };
        let count = index.decisions.len();
        let mut rows = (1..=count).map(|step| match direction {
            Direction::Down => (at + step) % count,
            Direction::Up => (at + count - step) % count,
        });
        let matches = |&row: &usize| {
            let cells = cells_of(&index.decisions[row], self.setting.demangle);
            cells.iter().any(|cell| pattern.is_match(cell.as_bytes()))
        };
        match rows.find(matches) {
            Some(row) => self.decision = Some(row),
            None => self.note = Some("no decision matches".to_owned()),
        }
    }

    pub(super) fn seek_decision(&mut self, direction: Direction, index: &Index) -> io::Result<()> {
        // A decision's first line may be filtered out, hidden or folded, so rows are compared.
        for place in direction.walk(self.decisions_beyond(direction, index)?) {
            let decision = &index.decisions[place];
            let row = self.sight.nearest_row(index, index.position_of(decision.line)?)?;
            if row.is_some_and(|row| row != self.cursor) {
                return self.go_to_decision(decision, index);
            }
        }
        self.note = Some(format!("no decision {}", direction.word()));
        Ok(())
    }

    fn decisions_beyond(
        &self,
        direction: Direction,
        index: &Index,
    ) -> io::Result<std::ops::Range<usize>> {
        let here = index.line(self.cursor)?.entry.number;
        let before = |line: u64| index.decisions.partition_point(|it| it.line < line);
        Ok(direction.beyond(before(here)..before(here + 1), index.decisions.len()))
    }

    fn go_to_decision(&mut self, decision: &Decision, index: &Index) -> io::Result<()> {
        self.selection = None;
        self.jump(index.position_of(decision.line)?, index)?;
        self.note = Some(in_words(decision, self.setting.demangle));
        Ok(())
    }
}

/// `loop for.body: not vectorised: memory conflicts`.
fn in_words(decision: &Decision, demangles: bool) -> String {
    let reason = decision.reason.as_ref().map(|reason| format!(": {reason}"));
    let subject = subject_label(decision, demangles);
    format!("{subject}: {}{}", decision.verdict, reason.unwrap_or_default())
}

/// A row of the list: the function, the position in the source, and the decision in words.
pub fn cells_of(decision: &Decision, demangles: bool) -> [String; 3] {
    let function = decision.ir_function.as_deref().unwrap_or(NO_FUNCTION);
    let function = demangle::in_table(function, demangles).into_owned();
    [function, position_of(decision).to_owned(), in_words(decision, demangles)]
}

/// `loops.c:12`, without the folders, which would push the verdict off the screen.
pub fn position_of(decision: &Decision) -> &str {
    decision.position.as_deref().map_or("", file_name)
}
