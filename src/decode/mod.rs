//! Turns the bytes of a log into attributed lines.
//!
//! A line waits in the `backlog` while it goes through three stages, each some way behind the last:
//! it is matched and put on the `trellis`; its site is settled and shown to the `tracker`; and when
//! its IR function and release are known too, it is handed on. Each stage is set off by a count of
//! lines or bytes, never by the end of a read.

mod backlog;
mod beam;
mod classes;
mod functions;
mod line;
mod matching;

mod prefix;
mod setting;
mod shape_cache;
mod spans;
mod successors;
#[cfg(test)]
mod tests;
mod tracker;
mod trellis;

pub use line::{Line, PrintedBy, Sink};
pub use trellis::Scored;

use crate::catalog::Error;
use crate::catalog::tables::{MessageId, SiteId, UNKNOWN_SITE};
use crate::model::{Circumstances, Model, Passes, Placement, Release, Step, TextKind};
use backlog::{Backlog, Content, Held};
use matching::Matching;
use tracker::Tracker;

/// A site is settled when between one and four times this many lines have followed.
const LOOK_AHEAD_LINES: usize = 1024;
/// How long a line waits for its function to be named, or its release to be told.
const MAX_WAITING_LINES: u64 = 40_000;
const MAX_WAITING_BYTES: u64 = 6 << 20;

/// What the decoder has found out about a log as a whole.
#[derive(Debug, Clone, Default)]
pub struct Findings {
    /// The release whose line numbers were given; `None` without the built-in catalogs.
    pub release: Option<Release>,
    /// Lines with visible text that a message of some site matches well.
    pub recognised_lines: u64,
    /// Lines with visible text that neither a message, a dump nor a rule accounts for.
    pub unknown_lines: u64,
    /// Those of the line that `Decoder::watch` asked for.
    pub candidates: Vec<Scored>,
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
    speaker: Speaker,
    /// The runs that have been handed on in full.
    runs_done: u32,
    /// By site, with the release for which that was last asked: every line asks.
    placements: Vec<Option<(Option<Release>, Placement)>>,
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
            speaker: Speaker::NOBODY,
            runs_done: 0,
            placements: vec![None; model.site_count()],
            findings: Findings::default(),
        }
    }

    /// Asks for the candidates of one line.
    pub fn watch(&mut self, line: Option<u64>) {
        self.matching.watched.0 = line.unwrap_or(0);
    }

    /// Takes the next bytes, and hands on the lines that are settled. Refuses a line past the
    /// limit; `finish` then still gives the lines before it.
    pub fn feed(&mut self, bytes: &[u8], sink: &mut dyn Sink) -> Result<(), Error> {
        self.backlog.append(bytes);
        while self.backlog.cut_batch(self.matching.unmatched)? {
            self.advance(sink)?;
        }
        Ok(())
    }

    /// Hands on every whole line now, the unsettled ones as uncertain. For a pipe gone quiet.
    pub fn flush(&mut self, sink: &mut dyn Sink) -> Result<(), Error> {
        self.matching.match_lines(&mut self.backlog);
        self.settle(self.matching.trellis.undecided());
        let undecided = self.unsettled..self.backlog.numbers().end;
        self.settle_all();
        self.backlog.lines_mut(undecided).0.iter_mut().for_each(|line| line.is_sure = false);
        self.hand_on(self.unsettled, sink)
    }

    /// Ends the log, and hands on the rest.
    pub fn finish(mut self, sink: &mut dyn Sink) -> Result<Findings, Error> {
        self.backlog.cut_last_line();
        self.matching.match_lines(&mut self.backlog);
        self.settle_all();
        self.hand_on(self.unsettled, sink)?;
        let release = self.matching.current_run().verdict.release;
        Ok(Findings {
            release,
            recognised_lines: self.matching.recognised_lines,
            candidates: self.matching.watched.1,
            ..self.findings
        })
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
        if self.matching.is_full() {
            self.settle(0);
            self.matching.forget();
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
        if !run.verdict.is_clear
            && run.first_line >= self.backlog.numbers().start
            && !has_waited(&self.backlog, run.first_line)
        {
            ready = ready.min(run.first_line);
        }
        self.hand_on(ready, sink)
    }

    /// Settles the sites of all but the last `keep` lines with text.
    fn settle(&mut self, keep: usize) {
        let mut choices = self.matching.trellis.settle(keep);
        let first = self.unsettled;
        let (lines, bytes) = self.backlog.lines_mut(first..self.backlog.numbers().end);
        let mut settled = 0;
        for index in 0..lines.len() {
            let Content::Text(class) = lines[index].content else { continue };
            let Some(choice) = choices.next() else { break };
            let step = self.matching.trellis.step(choice);
            // Of the blank lines between two sites, the second has as many as it begins with.
            let leading = if step.begins { step.newlines_before.into() } else { 0 };
            let from = index.saturating_sub(leading).max(settled);
            self.speaker.claim(&mut lines[settled..from]);
            self.speaker.take(step, choice.is_doubted);
            self.speaker.claim(&mut lines[from..=index]);
            settled = index + 1;
            lines[index].begins = step.begins;
            self.findings.unknown_lines += u64::from(step.is_guess);
            let (text, cue) = (lines[index].text(bytes), self.matching.cue(class));
            self.tracker.observe(first + from as u64, text, step, cue);
        }
        self.unsettled += settled as u64;
    }

    fn settle_all(&mut self) {
        self.settle(0);
        let end = self.backlog.numbers().end;
        self.speaker.claim(self.backlog.lines_mut(self.unsettled..end).0);
        self.unsettled = end;
        self.tracker.functions.give_up_waiting();
    }

    fn hand_on(&mut self, end: u64, sink: &mut dyn Sink) -> Result<(), Error> {
        let numbers = self.backlog.numbers().start..end;
        let (lines, bytes) = self.backlog.release(numbers.clone());
        for (held, number) in lines.iter().zip(numbers) {
            let runs = &mut self.matching.runs;
            if runs.get(1).is_some_and(|next| next.first_line <= number) {
                runs.pop_front();
                self.runs_done += 1;
                self.passes.begin_run();
            }
            let run = &runs[0];
            let (known, release) =
                (&mut self.placements[held.site.0 as usize], run.verdict.release);
            let place = match *known {
                Some((asked, place)) if asked == release => place,
                _ => known.insert((release, self.model.placement(held.site, release))).1,
            };
            let running_pass = self.tracker.running_pass.advance_to(number).as_ref();
            let now = Circumstances {
                line: number,
                first_line: run.first_line,
                target: run.target,
                command: &run.command,
                running_pass,
                begun: held.message.filter(|_| held.begins),
            };
            let chosen =
                place.origin.map(|origin| self.passes.choose(origin, place.only_pass, &now));
            let printed_by = match place.origin.zip(chosen) {
                Some((origin, (pass, _))) => PrintedBy::Site {
                    site: held.site,
                    origin,
                    message: held.message,
                    pass: Some(pass),
                },
                None if held.content == Content::Binary => PrintedBy::NoPass(TextKind::Bitcode),
                None => {
                    self.model.text_kind(held.site).map_or(PrintedBy::Unknown, PrintedBy::NoPass)
                }
            };
            sink.line(&Line {
                number,
                raw: held.raw(bytes),
                text: held.text(bytes),
                stated_length: 0,
                printed_by,
                begins_message: held.begins && place.origin.is_some(),
                opens_block: held.begins && place.opens_block,
                ir_function: self.tracker.functions.spans.advance_to(number).as_ref(),
                running_pass,
                run: self.runs_done,
                certain: held.is_sure && chosen.is_none_or(|(_, is_sure)| is_sure),
            })?;
        }
        Ok(())
    }
}

/// The site of the last settled line.
struct Speaker {
    site: SiteId,
    /// The one that it began with.
    message: Option<MessageId>,
    is_sure: bool,
    /// The path has not rested on guesses since the last line that was well explained.
    is_supported: bool,
}

impl Speaker {
    const NOBODY: Speaker =
        Speaker { site: UNKNOWN_SITE, message: None, is_sure: false, is_supported: false };

    fn take(&mut self, step: &Step, is_doubted: bool) {
        if step.begins || step.site != self.site {
            (self.site, self.message) = (step.site, step.message);
        }
        self.is_supported = step.supports_path.unwrap_or(self.is_supported);
        self.is_sure = self.is_supported && !is_doubted && !step.is_guess;
    }

    fn claim(&self, lines: &mut [Held]) {
        for line in lines {
            (line.site, line.message, line.is_sure) = match line.content {
                Content::Binary => (UNKNOWN_SITE, None, true),
                _ => (self.site, self.message, self.is_sure),
            };
        }
    }
}
