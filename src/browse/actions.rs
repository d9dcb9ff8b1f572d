//! How a key changes the state.

use super::index::{Attribution, Direction, Index};
use super::keys::{self, Action, Stride};
use super::outline::Node;
use super::state::{Prompt, State};
use crate::model::OriginId;
use ratatui::crossterm::event::KeyEvent;
use std::io;

const SIDEWAYS_COLUMNS: usize = 24;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Request {
    Edit(OriginId),
    StopReading,
    Suspend,
    Redraw,
    Quit,
}

impl State<'_> {
    /// Takes a key. Any key ends a search that is still going on.
    pub fn press(&mut self, key: KeyEvent, index: &Index) -> io::Result<Option<Request>> {
        self.note = None;
        let was_searching = self.search.take().is_some();
        if let Some(prompt) = self.prompt.take() {
            return self.type_into(prompt, key, index).map(|()| None);
        }
        let action = keys::action(key);
        if let Some(row) = self.decision {
            return self.act_in_decisions(action, row, index).map(|()| None);
        }
        if let Some(following) = self.following.take() {
            return self.press_in_lineage(following, action, index).map(|()| None);
        }
        if let Some(first) = self.help.take() {
            if let Some(Action::Move(direction, _)) = action {
                let step = if direction == Direction::Down { 1 } else { -1 };
                self.help = Some(first.saturating_add_signed(step));
            }
            return Ok(None);
        }
        match action {
            Some(Action::Interrupt) if was_searching => {}
            Some(Action::Interrupt) if self.is_reading => return Ok(Some(Request::StopReading)),
            Some(Action::Quit | Action::Interrupt) => return Ok(Some(Request::Quit)),
            Some(Action::Suspend) => return Ok(Some(Request::Suspend)),
            Some(Action::Redraw) => return Ok(Some(Request::Redraw)),
            Some(Action::Help) => self.help = Some(0),
            _ if index.line_count() == 0 => {}
            Some(Action::Edit) => {
                return Ok(self.site_at_cursor(index)?.map(Request::Edit));
            }
            Some(action) => self.act(action, index)?,
            None => {}
        }
        Ok(None)
    }

    fn act(&mut self, action: Action, index: &Index) -> io::Result<()> {
        if let Some(node) = self.selection
            && self.act_in_outline(action, node, index)?
        {
            return Ok(());
        }
        match action {
            Action::Move(Direction::Up, Stride::End) => self.jump(0, index)?,
            Action::Move(Direction::Down, Stride::End) => {
                self.jump(self.sight.row(index, index.line_count() - 1).start, index)?
            }
            Action::Move(direction, stride) => self.scroll(direction, stride, index)?,
            Action::Left => self.left = self.left.saturating_sub(SIDEWAYS_COLUMNS),
            Action::Right if !self.wraps => self.left += SIDEWAYS_COLUMNS,
            Action::Wrap => (self.wraps, self.left) = (!self.wraps, 0),
            Action::Follow(direction) => self.follow(direction, index)?,
            Action::ShowChange => self.find_change(index)?,
            Action::Escape => (self.pattern, self.mark) = (None, None),
            Action::Mark => self.mark = self.mark.xor(Some(self.cursor)),
            Action::Save => self.prompt = Some(Prompt::File("excerpt.md".to_owned())),
            Action::AskPattern => self.prompt = Some(Prompt::Pattern(String::new())),
            Action::AskLine(digit) => self.prompt = Some(Prompt::Line(digit.into_iter().collect())),
            Action::Match(direction) => self.begin_search(direction, index)?,
            Action::Pass(direction) => self.seek(direction, "pass", index, |it| it.takes_over)?,
            Action::Block(direction) => {
                self.seek(direction, "block", index, |it| it.opens_block)?
            }
            Action::SameSite(direction) => {
                if let Some(site) = self.site_at_cursor(index)? {
                    let is_same = |it: &Attribution| it.begins_message && it.origin == Some(site);
                    self.seek(direction, "message from this site", index, is_same)?;
                }
            }
            Action::Decision(direction) => self.seek_decision(direction, index)?,
            Action::ListDecisions => self.list_decisions(index)?,
            Action::Back => self.jump(self.before_jump, index)?,
            Action::HidePass | Action::OnlyPass | Action::AllPasses => {
                self.choose_passes(action, index.line(self.cursor)?.attribution.pass, index)?
            }
            Action::Fold | Action::Enter => match index.dumps.holding(self.cursor) {
                Some(dump) => {
                    self.sight.toggle_fold(dump.start);
                    self.cursor = dump.start;
                }
                None => self.note = Some("this line is in no dump".to_owned()),
            },
            Action::FoldAll => {
                let now = if self.sight.toggle_all_folds() { "unfolded" } else { "folded" };
                self.note = Some(format!("all dumps are {now}"));
            }
            Action::SwitchPane => {
                let section = index.line(self.cursor)?.entry.section as usize;
                self.selection = Some(Node::Function { section });
                self.before_jump = self.cursor;
            }
            Action::ToggleOutline => {
                (self.shows_outline, self.selection) = (!self.shows_outline, None)
            }
            Action::ToggleSource if self.setting.tree.is_none() => {
                self.note = Some("the C++ needs --source-root DIR".to_owned())
            }
            Action::ToggleSource => self.shows_source ^= true,
            _ => {}
        }
        Ok(())
    }

    fn scroll(&mut self, direction: Direction, stride: Stride, index: &Index) -> io::Result<()> {
        // One after the other, since they are often on different pages.
        let walk = |mut row: usize, count: usize| -> io::Result<_> {
            for done in 0..count {
                match self.sight.next_row(index, row, direction)? {
                    Some(next) => row = next,
                    None => return Ok((row, done)),
                }
            }
            Ok((row, count))
        };
        let (cursor, done) = walk(self.cursor, self.rows_in(stride))?;
        let (top, _) = walk(self.top, if stride == Stride::Row { 0 } else { done })?;
        (self.cursor, self.top) = (cursor, top);
        Ok(())
    }

    fn seek(
        &mut self,
        direction: Direction,
        noun: &str,
        index: &Index,
        is_wanted: impl Fn(&Attribution) -> bool,
    ) -> io::Result<()> {
        self.selection = None;
        match self.sight.next_row_of(index, self.cursor, direction, is_wanted)? {
            Some(row) => self.jump(row, index)?,
            None => self.note = Some(format!("no {noun} {}", direction.word())),
        }
        Ok(())
    }

    fn site_at_cursor(&mut self, index: &Index) -> io::Result<Option<OriginId>> {
        let site = index.line(self.cursor)?.attribution.origin;
        if site.is_none() {
            self.note = Some("no debug macro printed this line".to_owned());
        }
        Ok(site)
    }
}
