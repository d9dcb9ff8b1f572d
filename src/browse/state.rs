//! Where the user is and what they have asked to see.

use super::index::{Direction, Index};
use super::keys::{Action, Stride};
use super::outline::{Node, pass_label};
use super::rows::Sight;
use crate::analysis::lineage::{self, Tracer};
use crate::analysis::stage::Stage;
use crate::input::source_tree::SourceTree;
use crate::match_tables::MatchTables;
use crate::model::{Model, PassId};
use crate::render::pages::follow::Row;
use crate::views::changes::Changes;
use regex::bytes::Regex;
use std::{io, sync::Arc};

pub struct Setting<'a> {
    pub model: &'a Model,
    pub match_tables: Option<Arc<MatchTables>>,
    pub tree: Option<SourceTree>,
    pub demangle: bool,
    pub colour: bool,
}

pub enum Prompt {
    Pattern(String),
    Line(String),
    File(String),
}

#[derive(Debug, Clone, Copy)]
pub struct Search {
    pub direction: Direction,
    /// The boundary between the lines that have been searched and those that have not.
    pub reached: usize,
}

pub enum Following<'a> {
    /// `reached` is the position of the next line to read.
    Reading {
        readers: Box<(Stage<'a>, Tracer<'a>)>,
        direction: lineage::Direction,
        reached: usize,
    },
    /// The same, for the change that a pass made.
    Comparing {
        readers: Box<(Stage<'a>, Changes)>,
        reached: usize,
    },
    Shown {
        rows: Vec<Row>,
        selected: usize,
    },
}

pub struct State<'a> {
    pub setting: &'a Setting<'a>,
    pub sight: Sight,
    /// The start of a row that is shown.
    pub cursor: usize,
    /// The start of the first row on the screen. Drawing keeps it in step with the cursor.
    pub top: usize,
    /// The cursor has jumped, so it should not end up at an edge of the screen.
    pub has_jumped: bool,
    pub screen_rows: usize,
    pub left: usize,
    pub wraps: bool,
    pub shows_outline: bool,
    pub shows_source: bool,
    /// The first row of the list of keys, while that is shown.
    pub help: Option<usize>,
    /// The selected row of the list of decisions, while that is shown.
    pub decision: Option<usize>,
    /// The selected row of the outline, while the keys go there.
    pub selection: Option<Node>,
    pub prompt: Option<Prompt>,
    pub pattern: Option<Regex>,
    pub search: Option<Search>,
    pub following: Option<Following<'a>>,
    /// Said in the last row, until the next key.
    pub note: Option<String>,
    pub is_reading: bool,
    /// The position at which a marked range begins. It ends at the cursor.
    pub mark: Option<usize>,
    pub before_jump: usize,
}

impl<'a> State<'a> {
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
            decision: None,
            selection: None,
            prompt: None,
            pattern: None,
            search: None,
            following: None,
            note: None,
            is_reading: true,
            mark: None,
            before_jump: 0,
        }
    }

    /// Moves the cursor to `position`, or to the nearest row that is shown.
    pub fn jump(&mut self, position: usize, index: &Index) -> io::Result<()> {
        self.sight.reveal(index, position);
        self.before_jump = self.cursor;
        self.cursor = self.sight.nearest_row(index, position)?.unwrap_or(self.cursor);
        self.has_jumped = true;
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

    pub(super) fn rows_in(&self, stride: Stride) -> usize {
        match stride {
            Stride::Row => 1,
            Stride::HalfScreen => self.screen_rows.div_ceil(2),
            Stride::Screen => self.screen_rows,
            Stride::End => usize::MAX,
        }
    }
}
