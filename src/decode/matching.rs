//! The decoder's first stage: finds each line's text and class, and puts it on the trellis.

use super::ahead::Hints;
use super::backlog::{Backlog, Content, HeldLine, StatementId};
use super::classes::{Classes, STATED};
use super::prefix::Prefix;
use super::setting::{Run, Votes};
use super::shape_cache::Key;
use super::stated::Statements;
use super::trellis::{Scored, Trellis};
use crate::catalog::tables::{Cue, Printer};
use crate::model::{ClassId, Command, Model};
use regex::bytes::Regex;
use std::collections::VecDeque;

/// A prefix is looked for until this many lines have been recognised, since a CI page may have
/// much else before the log.
const RECOGNISED_BEFORE_PREFIX_IS_FIXED: u64 = 50;
/// How bitcode, wrapped bitcode, ELF and Mach-O begin.
const MAGIC_NUMBERS: [&[u8]; 4] =
    [b"BC\xc0\xde", b"\xde\xc0\x17\x0b", b"\x7fELF", b"\xcf\xfa\xed\xfe"];

pub struct Matching<'m> {
    pub model: &'m Model,
    prefix: Prefix,
    classes: Classes<'m>,
    votes: Votes<'m>,
    pub statements: Statements<'m>,
    pub hints: Hints,
    /// For each line of the batch, its class from a hint, or else its key.
    keys: Vec<Result<ClassId, Key>>,
    /// The classes that are remembered for those keys.
    guesses: Vec<Option<ClassId>>,
    in_binary: bool,
    pub trellis: Trellis<'m>,
    /// The runs that have lines in the backlog. Never empty.
    pub runs: VecDeque<Run>,
    /// The first line that has not been through this stage.
    pub unmatched: u64,
    pub recognised_lines: u64,
    /// The number of the line whose candidates were asked for, and those candidates.
    pub watched: (u64, Vec<Scored>),
}

impl<'m> Matching<'m> {
    pub fn new(model: &'m Model, strip_prefix: Option<Regex>) -> Self {
        let mut votes = Votes::new(model);
        Matching {
            model,
            prefix: strip_prefix.map_or(Prefix::NONE, Prefix::Given),
            classes: Classes::new(model),
            statements: Statements::new(model),
            trellis: Trellis::new(model, votes.setting),
            runs: VecDeque::from([votes.begin_run(1, Command::default())]),
            votes,
            hints: Hints::default(),
            keys: Vec::new(),
            guesses: Vec::new(),
            in_binary: false,
            unmatched: 1,
            recognised_lines: 0,
            watched: (0, Vec::new()),
        }
    }

    pub fn current_run(&self) -> &Run {
        self.runs.back().expect("never empty")
    }

    pub fn is_full(&self) -> bool {
        self.classes.is_full() || self.trellis.is_full()
    }

    /// Empties the caches, which changes no answer. `unsettled` are the lines on the trellis.
    pub fn forget(&mut self, unsettled: &mut [HeldLine], with_classes: bool) {
        let held = unsettled.iter_mut().filter_map(|line| match &mut line.content {
            Content::Text(class) | Content::Stated(Some(class)) => Some(class),
            _ => None,
        });
        let held: Vec<&mut ClassId> = held.collect();
        let live = held.iter().map(|class| **class);
        let numbers = with_classes.then(|| self.classes.keep_only(live));
        if with_classes {
            self.hints.forget_numbers();
        }
        let renumber = |id: ClassId| numbers.as_ref().map_or(id, |numbers| numbers[&id]);
        held.into_iter().for_each(|class| *class = renumber(*class));
        self.trellis.forget(|id| (renumber(id), &self.classes.get(renumber(id)).observation));
    }

    pub fn has_too_many_classes(&self) -> bool {
        self.classes.is_full()
    }

    pub fn match_lines(&mut self, backlog: &mut Backlog) {
        let numbers = self.unmatched..backlog.numbers().end;
        let (lines, bytes) = backlog.lines_mut(numbers.clone());
        if self.recognised_lines < RECOGNISED_BEFORE_PREFIX_IS_FIXED
            && !matches!(self.prefix, Prefix::Given(_))
        {
            let lines: Vec<&[u8]> = lines.iter().map(|line| line.text(bytes)).collect();
            if let Some(prefix) = Prefix::find(self.model, self.statements.prefixes(), &lines) {
                self.prefix = prefix;
            }
        }

        self.unmatched = numbers.end;
        self.keys.clear();
        for line in &mut *lines {
            line.strip_prefix(self.prefix.length(self.model, line.text(bytes)));
            line.author.statement = self.statements.identify(line.text(bytes));
            let is_stated = line.author.statement.is_some();
            let hint = self.hints.next(!is_stated && line.is_as_it_came(), &mut self.classes);
            let (text, length) = line.text_and_rest(bytes);
            self.keys.push(
                hint.ok_or_else(|| Key::of_layout((text, if is_stated { 0 } else { length }))),
            );
        }
        // With the look-ups in a loop of their own, the processor's cache misses overlap.
        self.guesses.clear();
        self.guesses.extend(self.keys.iter().map(|key| self.classes.remembered(key.err()?)));
        for (index, line) in lines.iter_mut().enumerate() {
            if let Some(id) = line.author.statement {
                self.match_stated(numbers.start + index as u64, id, line, bytes);
                continue;
            }
            let text = line.text(bytes);
            let class = match self.keys[index] {
                Ok(class) => Some(class),
                Err(key) => self.classes.classify(key, self.guesses[index], text),
            };
            line.content = self.match_line(numbers.start + index as u64, text, class);
        }
    }

    #[inline]
    pub fn cue(&self, class: ClassId) -> Option<Cue> {
        self.classes.get(class).cue
    }

    fn match_line(&mut self, number: u64, text: &[u8], id: Option<ClassId>) -> Content {
        let class = id.map(|id| self.classes.get(id));
        let is_recognised = class.is_some_and(|class| class.is_recognised);
        self.in_binary |= MAGIC_NUMBERS
            .iter()
            .any(|magic| text.first_chunk::<4>().is_some_and(|start| start == magic));
        if self.in_binary {
            self.in_binary =
                !is_recognised || text.iter().any(|&byte| byte < b'\t' || !byte.is_ascii());
            if self.in_binary {
                return Content::Binary;
            }
        }
        let Some((id, class)) = id.zip(class) else { return Content::Blank };
        self.recognised_lines += u64::from(is_recognised);
        if matches!(class.cue, Some(Cue::Run)) {
            let command = Command::read(self.model, text);
            // A process prints each option that it sets later as a command line of its own.
            if command.turns_debug_on || !self.current_run().command.turns_debug_on {
                if number == 1 {
                    self.runs.clear();
                }
                self.runs.push_back(self.votes.begin_run(number, command));
            }
        }
        self.votes.count(class, self.runs.back_mut().expect("never empty"));
        self.votes.setting.stated_before = self.statements.note_unstated();
        self.push(number, id);
        Content::Text(id)
    }

    fn match_stated(&mut self, number: u64, id: StatementId, line: &mut HeldLine, bytes: &[u8]) {
        let text = line.text(bytes);
        let (author, begins) = self.statements.read(id, text);
        let (seen, run) =
            (self.statements.seen_mut(id), self.runs.back_mut().expect("never empty"));
        let mut class = None;
        if begins && seen.statement.place.is_some() && seen.has_cues != Some(false) {
            let body = seen.statement.body(text);
            class = self.classes.classify(Key::of_layout((body, body.len())), None, body);
            seen.has_cues.get_or_insert(class.is_some_and(|id| self.classes.get(id).cue.is_some()));
        }
        if let Some((site, catalogs)) = seen.vote(self.model, run.first_line) {
            self.votes.count_place(Printer::Site(site), catalogs, run);
        }
        self.recognised_lines += u64::from(seen.statement.is_beyond_doubt());
        (line.author, line.begins, line.content) = (author, begins, Content::Stated(class));
        (self.in_binary, self.votes.setting.stated_before) = (false, None);
        self.push(number, STATED);
    }

    #[inline]
    fn push(&mut self, number: u64, id: ClassId) {
        let (setting, observation) = (&self.votes.setting, &self.classes.get(id).observation);
        if number == self.watched.0 {
            self.watched.1 = self.trellis.push_scored(setting, id, observation);
        } else {
            self.trellis.push(setting, id, observation);
        }
    }
}
