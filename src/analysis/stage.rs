//! The one stage between the decoder and the views.
//!
//! A line first gets its stack, its step in a match table and the filters' results, and goes to the
//! reader of rewrites. With `--rule` it then waits until its rewrite is over, since a rule may be
//! known only at the end. Then the other readers and the view get it.

use super::alarm::Watch;
use super::allocator::Allocator;
use super::batch::Batch;
#[cfg(feature = "cli")]
use super::changes::{ChangeReader, Found};
use super::decisions::conversion::ConversionLines;
use super::decisions::reader::{DecisionReader, Ended};
use super::event::{AnalysedLine, Annotations, Event, Wants};
use super::remarks::Remarks;
use super::rewrites::{Rewrite, Rewrites};
use super::selection::{FilterResults, Selection};
use super::stacks::Overruler;
use super::table_step::TableStep;
use crate::decode::Line;
use crate::input::LineStacks;
use crate::model::Model;
use std::collections::VecDeque;
use std::io;
use std::ops::RangeInclusive;

/// Lines wait no longer. Those of a rewrite that is still open then are taken to be of no rule.
const MAX_WAITING_BYTES: usize = 32 << 20;

/// Takes the events.
pub type EventSink<'s> = dyn FnMut(Event<'_>) -> io::Result<()> + 's;
/// Says what a line with an index into a match table stands for.
pub type TableReader<'t> = Box<dyn FnMut(&Line<'_>) -> io::Result<Option<TableStep>> + 't>;

/// Analyses one log.
pub struct Stage<'a> {
    model: &'a Model,
    tables: Option<TableReader<'a>>,
    /// Made at the first line that has a stack.
    overruler: Option<Overruler<'a>>,
    rewrites: Rewrites,
    reads_all_rewrites: bool,
    /// Decisions and alarms need only the rewrites of MLIR's conversions.
    conversions: Option<ConversionLines>,
    /// Lines that wait for `--rule`, each with the rewrites that it ended.
    waiting: Option<Batch<(Annotations, Vec<Rewrite>)>>,
    /// The lines of the rewrites that `--rule` names, as far as they reach those that wait.
    lines_of_rules: VecDeque<RangeInclusive<u64>>,
    readers: Readers<'a>,
}

/// What the stage has seen of a log's rewrites, selected or not.
#[derive(Debug, Default, Clone, Copy)]
#[cfg_attr(not(feature = "cli"), expect(dead_code))]
pub struct RewriteFindings {
    pub has_any: bool,
    /// MLIR's blocks overlap, as they do when several threads write.
    pub has_overlaps: bool,
}

/// The half of the stage that comes after any wait.
struct Readers<'a> {
    wants: Wants,
    selection: Option<&'a mut dyn Selection>,
    allocator: Option<Allocator>,
    decisions: Option<DecisionReader<'a>>,
    #[cfg(feature = "cli")]
    changes: Option<ChangeReader>,
    remarks: Option<Remarks>,
    watch: Option<Watch>,
    has_rewrites: bool,
}

impl<'a> Stage<'a> {
    pub fn new(
        model: &'a Model,
        wants: Wants,
        selection: Option<&'a mut dyn Selection>,
        tables: Option<TableReader<'a>>,
    ) -> Self {
        let has_rules = selection.as_ref().is_some_and(|selection| selection.has_rules());
        let decisions = match wants.contains(Wants::DECISIONS) {
            true if wants.contains(Wants::KINDS_ON_REQUEST) => Some(DecisionReader::new(model)),
            true => Some(DecisionReader::new(model).without_kinds_on_request()),
            false => wants.contains(Wants::ALARMS).then(|| DecisionReader::for_alarms(model)),
        };
        let allocates = wants.intersects(Wants::ALLOCATOR | Wants::DECISIONS);
        let watches = wants.intersects(Wants::ALARMS | Wants::ERRORS);
        Stage {
            model,
            tables,
            overruler: None,
            rewrites: Rewrites::default(),
            reads_all_rewrites: has_rules || wants.intersects(Wants::REWRITES | Wants::VISITS),
            conversions: decisions.is_some().then(|| ConversionLines::new(model)),
            waiting: has_rules.then(Batch::default),
            lines_of_rules: VecDeque::new(),
            readers: Readers {
                wants,
                selection,
                allocator: allocates.then(Allocator::default),
                decisions,
                remarks: wants
                    .contains(Wants::DECISIONS)
                    .then(|| Remarks::new(wants.contains(Wants::KINDS_ON_REQUEST))),
                #[cfg(feature = "cli")]
                changes: ChangeReader::for_wants(wants),
                watch: watches.then(|| Watch::new(wants.contains(Wants::ALARMS))),
                has_rewrites: false,
            },
        }
    }

    /// Reads the YAML remarks that lie beside the log. It must come before the first batch.
    #[cfg(feature = "cli")]
    pub fn read_remarks(&mut self, name: &str, file: impl io::BufRead) -> io::Result<()> {
        let Readers { remarks: Some(remarks), selection, .. } = &mut self.readers else {
            return Ok(());
        };
        remarks.read_file(name, file, |line| {
            selection.as_mut().is_none_or(|it| it.judge(line, None).select_decision())
        })
    }

    pub fn feed(&mut self, batch: &Batch<LineStacks>, sink: &mut EventSink<'_>) -> io::Result<()> {
        let mut overruler = self.overruler.take();
        let result = batch.iter().try_for_each(|(line, stacks)| {
            let table_step = self.tables.as_mut().map_or(Ok(None), |step_of| step_of(&line))?;
            let line = match &stacks.printed {
                Some(stack) => overruler
                    .get_or_insert_with(|| Overruler::new(self.model))
                    .corrected(&line, stack),
                None => line,
            };
            let (stacks, table_step) = (stacks.clone(), table_step.map(Box::new));
            self.line(&line, Annotations { stacks, table_step, ..Annotations::default() }, sink)
        });
        self.overruler = overruler;
        result
    }

    /// Ends the log, and hands on what was still open.
    pub fn finish(mut self, sink: &mut EventSink<'_>) -> io::Result<RewriteFindings> {
        self.rewrites.finish();
        self.judge_rewrites();
        self.release(sink)?;
        let mut readers = self.readers;
        readers.rewrites(&self.rewrites.done, sink)?;
        #[cfg(feature = "cli")]
        if let Some(changes) = &mut readers.changes {
            changes.finish(&mut |found| {
                hand_on_change(found, readers.wants, &mut readers.selection, sink)
            })?;
        }
        readers.decisions.iter_mut().for_each(DecisionReader::end_run);
        readers.hand_on_decisions(sink)?;
        if let Some(remarks) = readers.remarks.take() {
            readers.hand_on(remarks.finish(), sink)?;
        }
        for alarm in readers.watch.into_iter().flat_map(|watch| watch.finish(self.model)) {
            sink(Event::Alarm(Box::new(alarm)))?;
        }
        let has_overlaps = self.rewrites.has_seen_overlaps();
        Ok(RewriteFindings { has_any: readers.has_rewrites, has_overlaps })
    }

    #[inline]
    fn line(
        &mut self,
        line: &Line<'_>,
        mut annotations: Annotations,
        sink: &mut EventSink<'_>,
    ) -> io::Result<()> {
        let stack = annotations.stacks.printed.as_deref();
        if let Some(selection) = &mut self.readers.selection {
            annotations.filters = selection.judge(line, stack);
        }
        // Stacks and match tables name the rules of a cycle.
        if stack.is_some() || annotations.table_step.is_some() {
            self.reads_all_rewrites |= self.readers.wants.contains(Wants::ALARMS);
        }
        if self.reads_all_rewrites
            || self.conversions.as_ref().is_some_and(|it| it.has(line, &self.rewrites))
        {
            self.rewrites.line(&AnalysedLine { decoded: line, annotations: &annotations });
            self.judge_rewrites();
        }
        if let Some(waiting) = &mut self.waiting {
            waiting.push(line, (annotations, std::mem::take(&mut self.rewrites.done)));
            return self.release(sink);
        }
        if !self.rewrites.done.is_empty() {
            self.readers.rewrites(&self.rewrites.done, sink)?;
            self.rewrites.done.clear();
        }
        self.readers.line(line, annotations, sink)
    }

    /// Applies the filters to the rewrites that have just ended.
    #[inline]
    fn judge_rewrites(&mut self) {
        let Some(selection) = &mut self.readers.selection else { return };
        for rewrite in &mut self.rewrites.done {
            rewrite.is_selected &= selection.selects_pass_of(rewrite);
            match selection.has_rules() {
                true if rewrite.tried && selection.names_rule_of(rewrite) => {
                    self.lines_of_rules.push_back(rewrite.line..=rewrite.last_line)
                }
                true => rewrite.is_selected = false,
                false => {}
            }
        }
    }

    /// Hands on the waiting lines that no open rewrite has.
    fn release(&mut self, sink: &mut EventSink<'_>) -> io::Result<()> {
        let Some(waiting) = &mut self.waiting else { return Ok(()) };
        let first_open = self.rewrites.first_open_line().unwrap_or(u64::MAX);
        while let Some((line, (annotations, ended))) = { waiting.iter().next() }
            && (line.number < first_open || waiting.size() > MAX_WAITING_BYTES)
        {
            while self.lines_of_rules.front().is_some_and(|lines| *lines.end() < line.number) {
                self.lines_of_rules.pop_front();
            }
            let is_of_rule =
                self.lines_of_rules.front().is_some_and(|it| it.contains(&line.number));
            let mut annotations = annotations.clone();
            annotations.filters.set(FilterResults::OTHER_RULE, !is_of_rule);
            self.readers.rewrites(ended, sink)?;
            self.readers.line(&line, annotations, sink)?;
            waiting.forget(1);
        }
        Ok(())
    }
}

#[cfg(feature = "cli")]
fn hand_on_change(
    found: Found<'_>,
    wants: Wants,
    selection: &mut Option<&mut dyn Selection>,
    sink: &mut EventSink<'_>,
) -> io::Result<()> {
    let difference = match found {
        Found::Dump(dump) => return sink(Event::Dump(&dump)),
        Found::Change(difference) => difference,
    };
    let is_change = wants.contains(Wants::CHANGES) && !difference.change.is_empty();
    let wants_all = wants.contains(Wants::EVERY_DUMP);
    let is_selected = (is_change || wants_all)
        && selection.as_mut().is_none_or(|it| it.selects_change(&difference));
    if wants_all {
        sink(Event::Dumped(&difference, is_selected))?;
    }
    if is_change && is_selected { sink(Event::Change(&difference)) } else { Ok(()) }
}

impl Readers<'_> {
    fn rewrites(&mut self, ended: &[Rewrite], sink: &mut EventSink<'_>) -> io::Result<()> {
        if let Some(decisions) = &mut self.decisions {
            decisions.rewrites(ended);
        }
        for rewrite in ended {
            self.has_rewrites |= rewrite.tried;
            if let Some(watch) = &mut self.watch {
                watch.rewrite(rewrite);
            }
            let is_wanted =
                self.wants.contains(Wants::REWRITES) && rewrite.tried && rewrite.is_selected;
            if is_wanted || self.wants.contains(Wants::VISITS) {
                sink(Event::Rewrite(rewrite))?;
            }
        }
        Ok(())
    }

    #[inline]
    fn line(
        &mut self,
        line: &Line<'_>,
        mut annotations: Annotations,
        sink: &mut EventSink<'_>,
    ) -> io::Result<()> {
        annotations.is_error = self.watch.as_mut().is_some_and(|watch| watch.line(line));
        annotations.allocator = self.allocator.as_mut().and_then(|allocator| allocator.step(line));
        #[cfg(feature = "cli")]
        if let Some(changes) = &mut self.changes {
            let line = AnalysedLine { decoded: line, annotations: &annotations };
            changes.line(&line, &mut |found| {
                hand_on_change(found, self.wants, &mut self.selection, sink)
            })?;
            annotations.dump_header = changes.open_dump();
        }
        let line = AnalysedLine { decoded: line, annotations: &annotations };
        if self.remarks.as_mut().is_some_and(|remarks| remarks.line(&line)) {
            return sink(Event::Line(&line));
        }
        // Alarms need no decision that is told only by lines of no pass.
        let may_decide = self.wants.contains(Wants::DECISIONS)
            || annotations.is_error
            || line.pass().is_some()
            || self.decisions.as_ref().is_some_and(DecisionReader::has_open_alarm);
        if may_decide && self.decisions.as_mut().is_some_and(|decisions| decisions.line(&line)) {
            self.hand_on_decisions(sink)?;
        }
        sink(Event::Line(&line))
    }

    fn hand_on_decisions(&mut self, sink: &mut EventSink<'_>) -> io::Result<()> {
        let ended = self.decisions.as_mut().map(DecisionReader::take_ended).unwrap_or_default();
        if let Some(watch) = &mut self.watch {
            ended.iter().filter(|it| it.is_alarm).for_each(|it| watch.failure(&it.decision));
        }
        let due = self.remarks.as_mut().map(|remarks| remarks.pass_on(ended));
        self.hand_on(due.unwrap_or_default(), sink)
    }

    fn hand_on(&mut self, decisions: Vec<Ended>, sink: &mut EventSink<'_>) -> io::Result<()> {
        for Ended { decision, is_selected, .. } in decisions {
            let is_selected =
                self.selection.as_mut().is_none_or(|it| it.selects(&decision)) && is_selected;
            if is_selected || self.wants.contains(Wants::ALL_DECISIONS) {
                sink(Event::Decision(Box::new(decision)))?;
            }
        }
        Ok(())
    }
}
