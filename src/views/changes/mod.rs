//! The runs of passes that changed a function, in the order of the logs.

mod parting;
mod reasons;
mod search;

pub use parting::{IrParting, IrPartings};
pub use reasons::Reason;
pub use search::{Search, Sought};

use super::at::SourceLines;
use crate::analysis::changes::{Change, Difference, Hunk, HunkLine, Sign};
use crate::analysis::decisions::Decision;
use crate::analysis::rewrites::Rewrite;
use crate::analysis::{Event, View, Wants};
use crate::ir::{Notation, Position};
use reasons::Reasons;
use rustc_hash::FxHashSet;
use serde::Serialize;
use std::io;
use std::ops::Range;

/// A log with the dumps of no more passes than this was made with `-print-after=PASS` or the like.
const FEW_PASSES: usize = 3;

#[derive(Default)]
pub struct Changes {
    /// Each change is to come with its hunks, and with the decisions and rewrites of its run.
    pub has_details: bool,
    pub searches: Vec<Search>,
    /// If there are any, only the hunks that change these lines of the source are wanted.
    pub at: Vec<SourceLines>,
    /// Some changed line has a position. This is known only if `at` has any.
    pub has_positions: bool,
    pub changes: Vec<Listed>,
    /// How many dumps had a function that could be read, and how many had none.
    pub read_dumps: u64,
    pub unread_dumps: u64,
    dumped_passes: FxHashSet<String>,
    has_isolated_dumps: bool,
    /// Only the runs in which this line of the log lies are wanted.
    around: Option<u64>,
    last_dump: Range<u64>,
    log: Option<String>,
    of_this_log: Vec<Listed>,
    reasons: Reasons,
}

#[derive(Debug, Clone, Serialize)]
pub struct Listed {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
    #[serde(flatten)]
    pub change: Change,
    /// The search that this change answers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub found: Option<Sought>,
    #[serde(flatten)]
    pub details: Option<Details>,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Details {
    pub hunks: Vec<Hunk>,
    pub decisions: Vec<Reason<Decision>>,
    pub rewrites: Vec<Reason<Rewrite>>,
}

impl Listed {
    pub fn new(change: Change, hunks: Option<Vec<Hunk>>) -> Listed {
        let details = hunks.map(|hunks| Details { hunks, ..Details::default() });
        Listed { log: None, change, found: None, details }
    }
}

impl Changes {
    pub fn new(has_details: bool, searches: Vec<Search>) -> Changes {
        Changes { has_details: has_details || !searches.is_empty(), searches, ..Changes::default() }
    }

    /// The changes of the run that printed this line, or whose dump has it.
    pub fn around(line: u64) -> Changes {
        Changes { around: Some(line), ..Changes::new(true, Vec::new()) }
    }

    pub fn has_any(&self) -> bool {
        !self.changes.is_empty() || !self.of_this_log.is_empty()
    }

    fn is_wanted(&self, change: &Change) -> bool {
        let Some(line) = self.around else { return true };
        // A stage of the DAG lies within the run that selects instructions, and says more.
        let has_dag = self.of_this_log.iter().any(|it| it.change.notation == Notation::Dag);
        let is_after_run = change.run_lines.end == self.last_dump.start;
        let is_continued = self.of_this_log.iter().any(|it| it.change.line == change.line);
        !has_dag
            && (change.run_lines.contains(&line)
                || is_continued
                || (is_after_run && self.last_dump.contains(&line)))
    }

    /// Whether passes may have run that have no dumps, and whose work is given to those that do.
    pub fn may_lack_passes(&self) -> bool {
        !self.has_isolated_dumps && (1..=FEW_PASSES).contains(&self.dumped_passes.len())
    }

    fn add(&mut self, difference: &Difference<'_>) {
        let edited = || difference.edited(0).chain(difference.edited(1));
        self.has_positions |= !self.at.is_empty() && edited().any(|it| it.position.is_some());
        if !self.searches.is_empty() {
            return self
                .searches
                .iter_mut()
                .for_each(|search| search.observe(difference, &self.at));
        }
        if !edited().any(|it| is_among(&self.at, it.position.as_deref())) && !self.at.is_empty() {
            return;
        }
        let is_asked =
            |it: &HunkLine| it.sign != Sign::Kept && is_among(&self.at, it.position.as_deref());
        let hunks = self.has_details.then(|| match self.at.is_empty() {
            true => difference.hunks(),
            false => search::around(difference.hunks(), is_asked),
        });
        let change = &difference.change;
        let later = self.of_this_log.iter_mut().rev();
        let mut not_earlier = later.take_while(|it| it.change.line >= change.line);
        let is_same_run = |it: &&mut Listed| {
            it.change.line == change.line
                && it.change.ir_function == change.ir_function
                && it.change.running_pass == change.running_pass
        };
        // What a loop pass did outside its loop comes later, and joins the rest of that run.
        let Some(known) = not_earlier.find(is_same_run) else {
            return self.of_this_log.push(Listed::new(change.clone(), hunks));
        };
        known.change.added += change.added;
        known.change.removed += change.removed;
        known.change.other_passes.clone_from(&change.other_passes);
        if let Some((details, hunks)) = known.details.as_mut().zip(hunks) {
            details.hunks.extend(hunks);
        }
    }

    fn end_log(&mut self) {
        self.of_this_log.extend(self.searches.iter_mut().flat_map(Search::end_log));
        self.of_this_log.sort_by_key(|it| it.change.line);
        std::mem::take(&mut self.reasons).attach(&mut self.of_this_log);
        // A reason that explains no line of the hunks is about other lines of the source.
        let details = self.of_this_log.iter_mut().flat_map(|it| &mut it.details);
        for Details { decisions, rewrites, .. } in details.filter(|_| !self.at.is_empty()) {
            decisions.retain(|it| {
                is_among(&self.at, it.what.position.as_deref()) || it.explains.is_some()
            });
            rewrites.retain(|it| it.explains.is_some());
        }
        for listed in self.of_this_log.drain(..) {
            self.changes.push(Listed { log: self.log.clone(), ..listed });
        }
    }
}

impl View for Changes {
    fn wants(&self) -> Wants {
        let reasons = Wants::DECISIONS | Wants::ALL_DECISIONS | Wants::VISITS;
        Wants::CHANGES
            | Wants::DAG_CHANGES
            | if self.has_details { reasons } else { Wants::empty() }
    }

    fn take(&mut self, event: Event<'_>) -> io::Result<()> {
        match event {
            Event::LogBegins(name) => self.log = name.map(str::to_owned),
            Event::Change(difference) if self.is_wanted(&difference.change) => self.add(difference),
            Event::Dump(dump) if dump.has_function => {
                self.read_dumps += 1;
                self.last_dump = dump.lines.clone();
                self.has_isolated_dumps |= dump.isolates_pass;
                self.dumped_passes.extend(dump.pass.iter().map(|it| it.name.clone()));
            }
            Event::Dump(_) => self.unread_dumps += 1,
            Event::Decision(decision) if self.has_details => self.reasons.decisions.push(*decision),
            Event::Rewrite(rewrite) if self.has_details && rewrite.took_effect() => {
                self.reasons.rewrites.push(rewrite.clone())
            }
            Event::LogEnds => self.end_log(),
            _ => {}
        }
        Ok(())
    }
}

/// Whether `position` is on one of `lines`. If there are none, any position is, and so is none.
fn is_among(lines: &[SourceLines], position: Option<&str>) -> bool {
    let is_asked = |it: Position| lines.iter().any(|lines| lines.contains(&it));
    lines.is_empty() || position.and_then(Position::parse).is_some_and(is_asked)
}
