//! The selected lines of a log, in a form that can be walked both ways while it grows.

use super::outline::Outline;
use super::pages::{Entry, Page, Pages};
use crate::analysis::decisions::Decision;
use crate::decode::Line;
use crate::model::{MessageId, Model, OriginId, PassId};
use crate::views::{dumps::Dumps, runs::Runs};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use std::io;
use std::ops::Range;
use std::sync::Arc;

/// Who printed a line, and what the line begins. A log has a few thousand of these.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Speaker {
    pub pass: Option<PassId>,
    pub origin: Option<OriginId>,
    pub message: Option<MessageId>,
    pub begins_message: bool,
    pub opens_block: bool,
    pub stated_length: u32,
    /// Its pass takes over here, and not on behalf of the one before.
    pub takes_over: bool,
}

/// Towards the end of the log, or its start.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Down,
    Up,
}

/// A line that has been read back.
pub struct Kept {
    pub entry: Entry,
    pub speaker: Speaker,
    page: Arc<Page>,
    offset: usize,
}

/// Holds no text in memory but that of two pages.
pub struct Index {
    pub outline: Outline,
    pub dumps: Dumps,
    /// By their first lines.
    pub decisions: Vec<Decision>,
    pub runs: Runs,
    pages: Pages,
    speakers: IndexSet<Speaker, FxBuildHasher>,
    /// The pass that took over last, and the section in which it did.
    leader: Option<(PassId, u32)>,
}

impl Kept {
    pub fn text(&self) -> &[u8] {
        self.page.text(&self.page.lines()[self.offset])
    }
}

impl Direction {
    pub fn reversed(self) -> Direction {
        if self == Direction::Down { Direction::Up } else { Direction::Down }
    }

    /// The numbers of `range` in this order.
    pub fn walk(self, mut range: Range<usize>) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || match self {
            Direction::Down => range.next(),
            Direction::Up => range.next_back(),
        })
    }

    /// The numbers below `end` that lie this way from `here`.
    pub fn beyond(self, here: Range<usize>, end: usize) -> Range<usize> {
        if self == Direction::Down { here.end..end } else { 0..here.start }
    }

    /// For a sentence.
    pub fn word(self) -> &'static str {
        if self == Direction::Down { "below" } else { "above" }
    }
}

impl Index {
    pub fn new() -> io::Result<Index> {
        Ok(Index {
            outline: Outline::default(),
            dumps: Dumps::default(),
            decisions: Vec::new(),
            runs: Runs::default(),
            pages: Pages::new()?,
            speakers: IndexSet::default(),
            leader: None,
        })
    }

    pub fn line_count(&self) -> usize {
        self.pages.line_count()
    }

    /// Adds a selected line. A line of one of the compiler's errors is never folded.
    pub fn push(&mut self, line: &Line<'_>, is_error: bool, model: &Model) -> io::Result<()> {
        let position = self.line_count();
        let section = self.outline.section_of(line);
        let follows_leader = |pass: &PassId| {
            self.leader.is_some_and(|(leader, led)| {
                led == section && (leader == *pass || model.nested_passes(leader).contains(pass))
            })
        };
        let new_leader = line.pass().filter(|pass| line.begins_message && !follows_leader(pass));
        self.leader = new_leader.map(|pass| (pass, section)).or(self.leader);
        let (speaker, _) = self.speakers.insert_full(Speaker {
            pass: line.pass(),
            origin: line.origin(),
            message: line.message(),
            begins_message: line.begins_message,
            opens_block: line.opens_block,
            stated_length: line.stated_length,
            takes_over: new_leader.is_some(),
        });
        let entry =
            Entry { number: line.number, speaker: speaker as u32, section, certain: line.certain };
        self.pages.push(entry, line.text)?;
        self.outline.count(section, line.pass(), position);
        self.dumps.observe(line, is_error, position);
        Ok(())
    }

    pub fn add_decisions(&mut self, decisions: Vec<Decision>) {
        for decision in decisions {
            let place = self.decisions.partition_point(|other| other.line <= decision.line);
            self.decisions.insert(place, decision);
        }
    }

    /// The line at `position`, which is less than `line_count`.
    pub fn line(&self, position: usize) -> io::Result<Kept> {
        let number = self.pages.holding(position);
        let page = self.pages.read(number)?;
        let offset = position - self.pages.summaries()[number].positions.start;
        let entry = *page.lines()[offset];
        Ok(Kept { entry, speaker: self.speakers[entry.speaker as usize], page, offset })
    }

    /// The position of the last line whose number in the log is at most `number`, or else 0.
    pub fn position_of(&self, number: u64) -> io::Result<usize> {
        let (mut low, mut high) = (0, self.line_count());
        while high - low > 1 {
            let middle = low.midpoint(high);
            match self.line(middle)?.entry.number <= number {
                true => low = middle,
                false => high = middle,
            }
        }
        Ok(low)
    }

    /// The first line met in `range` whose speaker and text are both wanted.
    pub fn find(
        &self,
        range: Range<usize>,
        direction: Direction,
        wants_speaker: impl Fn(&Speaker) -> bool,
        wants_text: impl Fn(&[u8]) -> bool,
    ) -> io::Result<Option<usize>> {
        if range.is_empty() {
            return Ok(None);
        }
        let is_wanted = |&speaker: &u32| wants_speaker(&self.speakers[speaker as usize]);
        let numbers = self.pages.holding(range.start)..self.pages.holding(range.end - 1) + 1;
        for number in direction.walk(numbers) {
            let summary = &self.pages.summaries()[number];
            if !summary.speakers.iter().any(is_wanted) {
                continue;
            }
            let (page, held) = (self.pages.read(number)?, &summary.positions);
            for position in direction.walk(held.start.max(range.start)..held.end.min(range.end)) {
                let entry = &page.lines()[position - held.start];
                if is_wanted(&entry.speaker) && wants_text(page.text(entry)) {
                    return Ok(Some(position));
                }
            }
        }
        Ok(None)
    }
}
