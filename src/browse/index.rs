//! The selected lines of a log, in a form that can be walked both ways while it grows.

use super::outline::Outline;
use super::pages::{Entry, Page, Pages};
use crate::analysis::decisions::Decision;
use crate::analysis::{AnalysedLine, batch::Batch};
use crate::decode::{Line, PrintedBy};
use crate::input::{LineStacks, StackId};
use crate::model::{MessageId, Model, OriginId, PassId};
use crate::views::{dumps::Dumps, runs::Runs};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use std::io;
use std::ops::Range;
use std::sync::Arc;

/// Who printed a line, and what the line begins. A log has a few thousand of these.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Attribution {
    printed_by: PrintedBy,
    pub pass: Option<PassId>,
    pub origin: Option<OriginId>,
    pub message: Option<MessageId>,
    pub begins_message: bool,
    pub opens_block: bool,
    pub stated_length: u32,
    /// Its pass takes over here, and not on behalf of the one before.
    pub takes_over: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Down,
    Up,
}

pub struct Kept {
    pub entry: Entry,
    pub attribution: Attribution,
    page: Arc<Page>,
    offset: usize,
}

/// The running pass of a line, and the stacks that printed it and created an instruction before it.
type ContextKey = (Option<Arc<str>>, [Option<StackId>; 2]);

/// The index holds no text in memory but that of two pages.
pub struct Index {
    pub outline: Outline,
    pub dumps: Dumps,
    /// The decisions, sorted by their first lines.
    pub decisions: Vec<Decision>,
    pub runs: Runs,
    pages: Pages,
    attributions: IndexSet<Attribution, FxBuildHasher>,
    contexts: IndexMap<ContextKey, LineStacks, FxBuildHasher>,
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
            attributions: IndexSet::default(),
            contexts: IndexMap::default(),
            leader: None,
        })
    }

    pub fn line_count(&self) -> usize {
        self.pages.line_count()
    }

    /// Adds a selected line. A line of one of the compiler's errors is never folded.
    pub fn push(&mut self, line: &AnalysedLine<'_>, model: &Model) -> io::Result<()> {
        let position = self.line_count();
        let section = self.outline.section_of(line);
        let follows_leader = |pass: &PassId| {
            self.leader.is_some_and(|(leader, led)| {
                led == section && (leader == *pass || model.nested_passes(leader).contains(pass))
            })
        };
        let new_leader = line.pass().filter(|pass| line.begins_message && !follows_leader(pass));
        self.leader = new_leader.map(|pass| (pass, section)).or(self.leader);
        let (attribution, _) = self.attributions.insert_full(Attribution {
            printed_by: line.printed_by,
            pass: line.pass(),
            origin: line.origin(),
            message: line.message(),
            begins_message: line.begins_message,
            opens_block: line.opens_block,
            stated_length: line.stated_length,
            takes_over: new_leader.is_some(),
        });
        let stacks = &line.annotations.stacks;
        let ids = [&stacks.printed, &stacks.created].map(|stack| stack.as_ref().map(|it| it.id));
        let (context, _) =
            self.contexts.insert_full((line.running_pass.cloned(), ids), stacks.clone());
        let (attribution, context) = (attribution as u32, context as u32);
        let entry =
            Entry { number: line.number, attribution, context, section, certain: line.certain };
        self.pages.push(entry, line.text)?;
        self.outline.count(section, line.pass(), position);
        self.dumps.observe(line, position);
        Ok(())
    }

    pub fn add_decision(&mut self, decision: Decision) {
        let place = self.decisions.partition_point(|other| other.line <= decision.line);
        self.decisions.insert(place, decision);
    }

    /// The lines at `positions` as the decoder gave them, with their stacks.
    pub fn batch(&self, positions: Range<usize>) -> io::Result<Batch<LineStacks>> {
        let mut batch = Batch::default();
        for position in positions {
            let kept = self.line(position)?;
            let (Kept { entry, attribution, .. }, text) = (&kept, kept.text());
            let section = self.outline.section(entry.section as usize);
            let ((running_pass, _), stacks) =
                self.contexts.get_index(entry.context as usize).expect("`push` added it");
            let line = Line {
                number: entry.number,
                raw: text,
                text,
                stated_length: attribution.stated_length,
                printed_by: attribution.printed_by,
                begins_message: attribution.begins_message,
                opens_block: attribution.opens_block,
                ir_function: section.function.as_ref(),
                running_pass: running_pass.as_ref(),
                run: section.run,
                certain: entry.certain,
            };
            batch.push(&line, stacks.clone());
        }
        Ok(batch)
    }

    pub fn line(&self, position: usize) -> io::Result<Kept> {
        let number = self.pages.holding(position);
        let page = self.pages.read(number)?;
        let offset = position - self.pages.summaries()[number].positions.start;
        let entry = *page.lines()[offset];
        Ok(Kept { entry, attribution: self.attributions[entry.attribution as usize], page, offset })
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

    /// The first line met in `range` whose attribution and text are both wanted.
    pub fn find(
        &self,
        range: Range<usize>,
        direction: Direction,
        wants_attribution: impl Fn(&Attribution) -> bool,
        wants_text: impl Fn(&[u8]) -> bool,
    ) -> io::Result<Option<usize>> {
        if range.is_empty() {
            return Ok(None);
        }
        let is_wanted =
            |&attribution: &u32| wants_attribution(&self.attributions[attribution as usize]);
        let numbers = self.pages.holding(range.start)..self.pages.holding(range.end - 1) + 1;
        for number in direction.walk(numbers) {
            let summary = &self.pages.summaries()[number];
            if !summary.attributions.iter().any(is_wanted) {
                continue;
            }
            let (page, held) = (self.pages.read(number)?, &summary.positions);
            for position in direction.walk(held.start.max(range.start)..held.end.min(range.end)) {
                let entry = &page.lines()[position - held.start];
                if is_wanted(&entry.attribution) && wants_text(page.text(entry)) {
                    return Ok(Some(position));
                }
            }
        }
        Ok(None)
    }
}
