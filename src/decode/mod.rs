//! Turns the bytes of a log into attributed lines.
//!
//! A line waits in the `backlog` while it goes through three stages, each some way behind the last:
//! it is matched and put on the `trellis`; its site is settled and shown to the `tracker`; and when
//! its IR function and release are known too, it is handed on. Each stage is set off by a count of
//! lines or bytes, never by the end of a read.

mod answers;
mod backlog;
mod classes;
mod functions;
mod line;
mod matching;
mod passes;
mod prefix;
mod setting;
mod shape_cache;
mod spans;
mod steps;
#[cfg(test)]
mod tests;
mod tracker;
mod trellis;

pub use line::{Line, Sink};

use crate::error::Error;
use crate::model::{Model, Release};
use crate::tables::{CatalogSet, MessageId, OriginId, SiteId, UNKNOWN_SITE};
use backlog::{Backlog, Content};
use matching::Matching;
use passes::{Circumstances, Passes};
use tracker::Tracker;
use trellis::Choice;

/// The longest line that a log may hold.
pub const MAX_LINE_BYTES: usize = 64 << 20;

/// Lines are matched in batches, from the first of which a prefix can be told.
const BATCH_LINES: u64 = 256;
const BATCH_BYTES: u64 = 1 << 20;
/// A site is settled when between one and four times this many lines have followed.
const LOOK_AHEAD_LINES: usize = 1024;
/// How long a line waits for its function to be named, or its release to be told.
const MAX_WAITING_LINES: u64 = 40_000;
const MAX_WAITING_BYTES: u64 = 6 << 20;

/// What the decoder has found out about a log as a whole.
#[derive(Debug, Clone, Copy, Default)]
pub struct Findings {
    /// The release whose line numbers were given; `None` without the built-in catalogs.
    pub release: Option<Release>,
    /// Lines with visible text that a message of some site matches well.
    pub recognised_lines: u64,
    /// Lines with visible text that neither a message, a dump nor a rule accounts for.
    pub unknown_lines: u64,
}

/// Decodes one log. It does no I/O, and the result does not depend on how the bytes are cut.
pub struct Decoder<'m> {
    model: &'m Model,
    backlog: Backlog,
    matching: Matching<'m>,
    tracker: Tracker<'m>,
    passes: Passes<'m>,
    /// The first line whose site is not settled.
    unsettled: u64,
    /// The site of the last settled line, the message that it began with, and whether it is sure.
    speaking: (SiteId, Option<MessageId>, bool),
    /// The path has not rested on guesses since the last line that was well explained.
    has_footing: bool,
    /// The runs that have been handed on in full.
    runs_done: u32,
    /// For each site, its origin in the release for which that was last asked.
    origins: Vec<(CatalogSet, Option<OriginId>)>,
    findings: Findings,
}

impl<'m> Decoder<'m> {
    /// `strip_prefix` is removed where it matches at the start of a line; with `None` the decoder
    /// finds a prefix by itself. It also removes colour codes, CR and a UTF-8 byte-order mark.
    pub fn new(model: &'m Model, strip_prefix: Option<regex::bytes::Regex>) -> Self {
        Decoder {
            model,
            backlog: Backlog::new(),
            matching: Matching::new(model, strip_prefix),
            tracker: Tracker::new(model),
            passes: Passes::new(model),
            unsettled: 1,
            speaking: (UNKNOWN_SITE, None, false),
            has_footing: false,
            runs_done: 0,
            origins: vec![(CatalogSet::MAX, None); model.site_count()],
            findings: Findings::default(),
        }
    }

    /// Takes the next bytes, and hands on the lines that are settled. Refuses a line longer than
    /// `MAX_LINE_BYTES`; `finish` then still gives the lines before it.
    pub fn feed(&mut self, bytes: &[u8], sink: &mut dyn Sink) -> Result<(), Error> {
        self.backlog.append(bytes);
        while self.backlog.cut_line()? {
            let unmatched = self.matching.unmatched;
            if self.backlog.numbers().end - unmatched >= BATCH_LINES
                || self.backlog.bytes_from(unmatched) >= BATCH_BYTES
            {
                self.advance(sink)?;
            }
        }
        Ok(())
    }

    /// Hands on every whole line now, the unsettled ones as uncertain. For a pipe gone quiet.
    pub fn flush(&mut self, sink: &mut dyn Sink) -> Result<(), Error> {
        self.matching.match_lines(&mut self.backlog);
        self.settle(self.matching.trellis.undecided());
        let undecided = self.unsettled..self.backlog.numbers().end;
        self.settle_all();
        undecided.for_each(|number| self.backlog.get_mut(number).is_sure = false);
        self.hand_on(self.unsettled, sink)
    }

    /// Ends the log, and hands on the rest.
    pub fn finish(mut self, sink: &mut dyn Sink) -> Result<Findings, Error> {
        self.backlog.cut_last_line();
        self.matching.match_lines(&mut self.backlog);
        self.settle_all();
        self.hand_on(self.unsettled, sink)?;
        let release = self.matching.current_run().release().trailing_zeros();
        let release = self.model.releases().get(release as usize).copied();
        Ok(Findings { release, recognised_lines: self.matching.recognised_lines, ..self.findings })
    }

    fn advance(&mut self, sink: &mut dyn Sink) -> Result<(), Error> {
        self.matching.match_lines(&mut self.backlog);
        let has_waited = |backlog: &Backlog, number: u64| {
            backlog.numbers().end - number > MAX_WAITING_LINES
                || backlog.bytes_from(number) > MAX_WAITING_BYTES
        };
        if has_waited(&self.backlog, self.unsettled) {
            self.settle_all();
        } else if self.matching.trellis.len() >= 4 * LOOK_AHEAD_LINES {
            self.settle(LOOK_AHEAD_LINES);
        }
        if self
            .tracker
            .functions
            .first_waiting()
            .is_some_and(|number| has_waited(&self.backlog, number))
        {
            self.tracker.functions.give_up_waiting();
        }
        let mut ready = self.tracker.functions.first_waiting().unwrap_or(self.unsettled);
        let run = self.matching.current_run();
        if run.likeliest.count_ones() > 1
            && run.first_line >= self.backlog.numbers().start
            && !has_waited(&self.backlog, run.first_line)
        {
            ready = ready.min(run.first_line);
        }
        self.hand_on(ready, sink)
    }

    /// Settles the sites of all but the last `keep` lines with text.
    fn settle(&mut self, keep: usize) {
        for choice in self.matching.trellis.settle(keep) {
            let number = (self.unsettled..)
                .find(|&number| self.backlog.get(number).content == Content::Text)
                .expect("each choice has its line");
            self.settle_line(number, &choice);
        }
    }

    fn settle_all(&mut self) {
        self.settle(0);
        self.attribute_up_to(self.backlog.numbers().end);
        self.tracker.functions.give_up_waiting();
    }

    fn settle_line(&mut self, number: u64, Choice { step, is_doubted }: &Choice) {
        // Of the blank lines between two sites, the second has as many as it begins with.
        let leading = if step.begins { step.newlines_before.into() } else { 0 };
        let from = number.saturating_sub(leading).max(self.unsettled);
        self.attribute_up_to(from);
        let message = if step.begins || step.site != self.speaking.0 {
            step.message
        } else {
            self.speaking.1
        };
        self.has_footing = step.footing.unwrap_or(self.has_footing);
        self.speaking = (step.site, message, self.has_footing && !is_doubted && !step.is_guess);
        self.findings.unknown_lines += u64::from(step.is_guess);
        self.attribute_up_to(number + 1);
        self.backlog.get_mut(number).begins = step.begins;
        let line = self.backlog.get(number);
        self.tracker.observe(from, self.backlog.text(line), step, line.cue);
    }

    /// Gives the unsettled lines before `end` to the site that is speaking.
    fn attribute_up_to(&mut self, end: u64) {
        for number in self.unsettled..end {
            let line = self.backlog.get_mut(number);
            (line.site, line.message, line.is_sure) = if line.content == Content::Binary {
                (UNKNOWN_SITE, None, true)
            } else {
                self.speaking
            };
        }
        self.unsettled = end;
    }

    fn hand_on(&mut self, end: u64, sink: &mut dyn Sink) -> Result<(), Error> {
        let tables = &self.model.tables;
        for number in self.backlog.numbers().start..end {
            let runs = &mut self.matching.runs;
            if runs.get(1).is_some_and(|next| next.first_line <= number) {
                runs.pop_front();
                self.runs_done += 1;
                self.passes.begin_run();
            }
            let (run, held) = (&runs[0], self.backlog.get(number));
            let known = &mut self.origins[held.site.0 as usize];
            if known.0 != run.release() {
                *known = (run.release(), self.model.origin_in(held.site, run.release()));
            }
            let (origin, running_pass) =
                (known.1, self.tracker.running_pass.advance_to(number).as_ref());
            let now = Circumstances {
                line: number,
                run,
                running_pass: running_pass.map(|pass| &**pass),
                begun: held.message.filter(|_| held.begins),
            };
            let chosen = origin.map(|origin| self.passes.choose(&tables[origin], &now));
            let result = sink.line(&Line {
                number,
                raw: self.backlog.raw(held),
                text: self.backlog.text(held),
                pass: chosen.map(|(pass, _)| pass),
                site: origin.and(Some(held.site)),
                origin,
                message: origin.and(held.message),
                begins_message: held.begins && origin.is_some(),
                opens_block: held.begins && tables[held.site].opens_block,
                ir_function: self.tracker.functions.spans.advance_to(number).as_ref(),
                running_pass,
                run: self.runs_done,
                certain: held.is_sure && chosen.is_none_or(|(_, is_sure)| is_sure),
                binary: held.content == Content::Binary,
            });
            self.backlog.drop_first();
            result?;
        }
        Ok(())
    }
}
