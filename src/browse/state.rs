//! Where the user is and what they have asked to see, and how a key changes that.

use super::Setting;
use super::index::{Direction, Index, Speaker};
use super::keys::{self, Action, Stride};
use super::outline::{Node, pass_label};
use super::rows::Sight;
use super::search::{Prompt, Search};
use crate::model::{OriginId, PassId};
use ratatui::crossterm::event::KeyEvent;
use regex::bytes::Regex;
use std::io;

const SIDEWAYS_COLUMNS: usize = 24;

/// The browser without its terminal and its log.
pub struct State<'a> {
    pub setting: &'a Setting<'a>,
    pub sight: Sight,
    /// The start of a row that is shown.
    pub cursor: usize,
    /// The start of the first row on the screen. Drawing keeps it in step with the cursor.
    pub top: usize,
    /// The cursor has jumped, so it should not end up at an edge of the screen.
    pub has_jumped: bool,
    /// How many rows the last screen had.
    pub screen_rows: usize,
    /// How many columns are scrolled off to the left.
    pub left: usize,
    pub wraps: bool,
    pub shows_outline: bool,
    pub shows_source: bool,
    /// The first row of the list of keys, while that is shown.
    pub help: Option<usize>,
    /// The selected row of the outline, while the keys go there.
    pub selection: Option<Node>,
    pub prompt: Option<Prompt>,
    pub pattern: Option<Regex>,
    pub search: Option<Search>,
    /// Said in the last row, until the next key.
    pub note: Option<String>,
    pub is_reading: bool,
    before_jump: usize,
}

/// What only the owner of the terminal can do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Request {
    Edit(OriginId),
    StopReading,
    Suspend,
    Redraw,
    Quit,
}

impl<'a> State<'a> {
    /// At the first line, with every dump folded.
    pub fn new(setting: &'a Setting<'a>) -> Self {
        State {
            setting,
            sight: Sight::default(),
            cursor: 0,
            top: 0,
            has_jumped: false,
            screen_rows: 1,
            left: 0,
            wraps: false,
            shows_outline: true,
            shows_source: true,
            help: None,
            selection: None,
            prompt: None,
            pattern: None,
            search: None,
            note: None,
            is_reading: true,
            before_jump: 0,
        }
    }

    /// Takes a key. Any key ends a search that is still going on.
    pub fn press(&mut self, key: KeyEvent, index: &Index) -> io::Result<Option<Request>> {
        self.note = None;
        let was_searching = self.search.take().is_some();
        if let Some(prompt) = self.prompt.take() {
            return self.type_into(prompt, key, index).map(|()| None);
        }
        let action = keys::action(key);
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

    /// Moves the cursor to `position`, or to the nearest row that is shown.
    pub fn jump(&mut self, position: usize, index: &Index) -> io::Result<()> {
        self.sight.reveal(index, position);
        self.before_jump = self.cursor;
        self.cursor = self.sight.nearest_row(index, position)?.unwrap_or(self.cursor);
        self.has_jumped = true;
        Ok(())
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
            Action::Escape => self.pattern = None,
            Action::AskPattern => self.prompt = Some(Prompt::Pattern(String::new())),
            Action::AskLine(digit) => self.prompt = Some(Prompt::Line(digit.into_iter().collect())),
            Action::Match(direction) => self.begin_search(direction, index)?,
            Action::Pass(direction) => self.seek(direction, "pass", index, |it| it.takes_over)?,
            Action::Block(direction) => {
                self.seek(direction, "block", index, |it| it.opens_block)?
            }
            Action::SameSite(direction) => {
                if let Some(site) = self.site_at_cursor(index)? {
                    let is_same = |it: &Speaker| it.begins_message && it.origin == Some(site);
                    self.seek(direction, "message from this site", index, is_same)?;
                }
            }
            Action::Back => self.jump(self.before_jump, index)?,
            Action::HidePass | Action::OnlyPass | Action::AllPasses => {
                self.choose_passes(action, index.line(self.cursor)?.speaker.pass, index)?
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

    /// Hides or shows passes as `action` says, with `pass` as "this pass".
    pub(super) fn choose_passes(
        &mut self,
        action: Action,
        pass: Option<PassId>,
        index: &Index,
    ) -> io::Result<()> {
        let sight = &mut self.sight;
        let before = (sight.only, sight.hidden.clone());
        match action {
            Action::AllPasses => (sight.only, sight.hidden) = Default::default(),
            Action::OnlyPass => sight.only = Some(pass).filter(|_| sight.only != Some(pass)),
            _ if sight.shows(pass) => {
                sight.only = None;
                sight.hidden.insert(pass);
            }
            _ => {
                sight.only = None;
                sight.hidden.remove(&pass);
            }
        }
        match sight.nearest_row(index, self.cursor)? {
            Some(row) => self.cursor = row,
            None => {
                (sight.only, sight.hidden) = before;
                let name = pass_label(self.setting.model, pass);
                self.note = Some(format!("without {name}, nothing would be left"));
            }
        }
        Ok(())
    }

    /// How many rows `stride` is.
    pub(super) fn rows_in(&self, stride: Stride) -> usize {
        match stride {
            Stride::Row => 1,
            Stride::HalfScreen => self.screen_rows.div_ceil(2),
            Stride::Screen => self.screen_rows,
            Stride::End => usize::MAX,
        }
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
        is_wanted: impl Fn(&Speaker) -> bool,
    ) -> io::Result<()> {
        self.selection = None;
        match self.sight.next_row_of(index, self.cursor, direction, is_wanted)? {
            Some(row) => self.jump(row, index)?,
            None => self.note = Some(format!("no {noun} {}", direction.word())),
        }
        Ok(())
    }

    fn site_at_cursor(&mut self, index: &Index) -> io::Result<Option<OriginId>> {
        let site = index.line(self.cursor)?.speaker.origin;
        if site.is_none() {
            self.note = Some("no debug macro printed this line".to_owned());
        }
        Ok(site)
    }
}
