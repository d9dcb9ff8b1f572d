//! The decoder's first stage: finds each line's text and class, and puts it on the trellis.

use super::answers::Answers;
use super::backlog::{Backlog, Content};
use super::classes::Classes;
use super::prefix::Prefix;
use super::setting::{Run, Votes};
use super::trellis::Trellis;
use crate::model::{Model, STRONG};
use crate::tables::Cue;
use regex::bytes::Regex;
use std::collections::VecDeque;

/// A prefix is looked for until this many lines have been recognised, since a CI page may have
/// much else before the log.
const RECOGNISED_BEFORE_PREFIX_IS_FIXED: u64 = 50;
/// How bitcode, wrapped bitcode, ELF and Mach-O begin.
const MAGIC_NUMBERS: [&[u8]; 4] =
    [b"BC\xc0\xde", b"\xde\xc0\x17\x0b", b"\x7fELF", b"\xcf\xfa\xed\xfe"];

pub struct Matching<'m> {
    model: &'m Model,
    prefix: Prefix,
    classes: Classes<'m>,
    answers: Answers<'m>,
    votes: Votes<'m>,
    in_binary: bool,
    pub trellis: Trellis<'m>,
    /// The runs that have lines in the backlog. Never empty.
    pub runs: VecDeque<Run>,
    /// The first line that has not been through this stage.
    pub unmatched: u64,
    pub recognised_lines: u64,
}

impl<'m> Matching<'m> {
    pub fn new(model: &'m Model, strip_prefix: Option<Regex>) -> Self {
        let mut votes = Votes::new(model);
        Matching {
            model,
            prefix: strip_prefix.map_or(Prefix::NONE, Prefix::Given),
            classes: Classes::new(model),
            answers: Answers::new(model, votes.setting),
            runs: VecDeque::from([votes.begin_run(1, b"")]),
            votes,
            in_binary: false,
            trellis: Trellis::new(model),
            unmatched: 1,
            recognised_lines: 0,
        }
    }

    pub fn current_run(&self) -> &Run {
        self.runs.back().expect("never empty")
    }

    /// Takes the backlog's new lines.
    pub fn match_lines(&mut self, backlog: &mut Backlog) {
        let numbers = self.unmatched..backlog.numbers().end;
        if self.recognised_lines < RECOGNISED_BEFORE_PREFIX_IS_FIXED
            && !matches!(self.prefix, Prefix::Given(_))
        {
            let lines: Vec<&[u8]> =
                numbers.clone().map(|number| backlog.text(backlog.get(number))).collect();
            if let Some(prefix) = Prefix::find(self.model, &lines) {
                self.prefix = prefix;
            }
        }
        if self.classes.is_full() || self.answers.is_full() {
            self.classes = Classes::new(self.model);
            self.answers = Answers::new(self.model, self.votes.setting);
        }
        self.unmatched = numbers.end;
        for number in numbers {
            let text = backlog.text(backlog.get(number));
            let prefix = self.prefix.length(text);
            let (content, cue) = self.match_line(number, &text[prefix..]);
            let line = backlog.get_mut(number);
            line.strip_prefix(prefix);
            (line.content, line.cue) = (content, cue);
        }
    }

    fn match_line(&mut self, number: u64, text: &[u8]) -> (Content, Option<Cue>) {
        let id = self.classes.classify(text);
        let class = id.map(|id| self.classes.get(id));
        let is_recognised = class.is_some_and(|class| class.reading.evidence() >= STRONG);
        self.in_binary |= MAGIC_NUMBERS
            .iter()
            .any(|magic| text.first_chunk::<4>().is_some_and(|start| start == magic));
        if self.in_binary {
            self.in_binary =
                !is_recognised || text.iter().any(|&byte| byte < b'\t' || !byte.is_ascii());
            if self.in_binary {
                return (Content::Binary, None);
            }
        }
        let Some((id, class)) = id.zip(class) else { return (Content::Blank, None) };
        self.recognised_lines += u64::from(is_recognised);
        if matches!(class.cue, Some(Cue::Run)) {
            if number == 1 {
                self.runs.clear();
            }
            self.runs.push_back(self.votes.begin_run(number, text));
        }
        self.votes.count(class, self.runs.back_mut().expect("never empty"));
        self.answers.set_setting(self.votes.setting);
        self.trellis.push(&mut self.answers, id, &class.reading);
        (Content::Text, class.cue)
    }
}
