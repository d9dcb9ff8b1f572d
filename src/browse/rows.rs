//! The lines as rows: without the hidden passes, and with one row for a folded dump.

use super::index::{Attribution, Direction, Index};
use crate::model::PassId;
use rustc_hash::FxHashSet;
use std::io;
use std::ops::Range;

/// What the user has hidden, folded and unfolded.
#[derive(Default)]
pub struct Sight {
    pub hidden: FxHashSet<Option<PassId>>,
    /// Overrides `hidden`, and holds for passes that have not spoken yet too.
    pub only: Option<Option<PassId>>,
    is_unfolded: bool,
    /// The starts of the dumps that are the exception to `is_unfolded`.
    toggled: FxHashSet<usize>,
    /// The start of the dump that is open only because a jump ended inside it.
    revealed: Option<usize>,
}

impl Sight {
    pub fn shows(&self, pass: Option<PassId>) -> bool {
        self.only.map_or_else(|| !self.hidden.contains(&pass), |only| only == pass)
    }

    pub fn row(&self, index: &Index, position: usize) -> Range<usize> {
        let folded = index.dumps.holding(position).filter(|dump| self.is_folded(dump.start));
        folded.unwrap_or(position..position + 1)
    }

    /// The start of the nearest row beyond that of `position`.
    pub fn next_row(
        &self,
        index: &Index,
        position: usize,
        direction: Direction,
    ) -> io::Result<Option<usize>> {
        self.next_row_of(index, position, direction, |_| true)
    }

    /// Like `next_row`, among the rows whose attribution is wanted.
    pub fn next_row_of(
        &self,
        index: &Index,
        position: usize,
        direction: Direction,
        is_wanted: impl Fn(&Attribution) -> bool,
    ) -> io::Result<Option<usize>> {
        let range = direction.beyond(self.row(index, position), index.line_count());
        let is_shown =
            |attribution: &Attribution| is_wanted(attribution) && self.shows(attribution.pass);
        let found = index.find(range, direction, is_shown, |_| true)?;
        Ok(found.map(|found| self.row(index, found).start))
    }

    /// The start of the row of `position` if it is shown, or else of the next, or else the last.
    pub fn nearest_row(&self, index: &Index, position: usize) -> io::Result<Option<usize>> {
        if self.shows(index.line(position)?.attribution.pass) {
            return Ok(Some(self.row(index, position).start));
        }
        match self.next_row(index, position, Direction::Down)? {
            None => self.next_row(index, position, Direction::Up),
            found => Ok(found),
        }
    }

    pub fn toggle_fold(&mut self, start: usize) {
        let was_folded = self.is_folded(start);
        self.revealed.take_if(|revealed| *revealed == start);
        if was_folded == self.is_unfolded {
            self.toggled.remove(&start);
        } else {
            self.toggled.insert(start);
        }
    }

    /// Folds or unfolds every dump, and says whether they are now unfolded.
    pub fn toggle_all_folds(&mut self) -> bool {
        self.toggled.clear();
        self.revealed = None;
        self.is_unfolded ^= true;
        self.is_unfolded
    }

    /// Gives `position` a row of its own, until the next one is revealed.
    pub fn reveal(&mut self, index: &Index, position: usize) {
        let start = index.dumps.holding(position).map(|dump| dump.start);
        self.revealed = start.filter(|&start| start != position);
    }

    fn is_folded(&self, start: usize) -> bool {
        self.revealed != Some(start) && self.is_unfolded == self.toggled.contains(&start)
    }
}
