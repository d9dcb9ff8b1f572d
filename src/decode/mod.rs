//! Turns the bytes of a log into attributed lines.
//!
//! A line waits in the `backlog` while it goes through three stages, each some way behind the last:
//! it is matched and put on the `trellis`; its site is settled and shown to the `tracker`; and when
//! its IR function and release are known too, it is handed on. Each stage is set off by a count of
//! lines or bytes, never by the end of a read.

mod ahead;
mod attribution;
mod backlog;
mod beam;
mod classes;
mod current_author;
mod functions;
mod line;
mod matching;
mod names;
mod pipelines;
mod prefix;
mod reasons;
mod setting;
mod shape_cache;
mod spans;
mod stated;
mod successors;
#[cfg(test)]
mod tests;
mod tracker;
mod trellis;

pub use line::{Line, PrintedBy, Sink, is_same_name};
#[cfg(feature = "cli")]
pub use names::function_name;
pub use setting::ReleaseFit;
pub use trellis::Scored;

use crate::catalog::{Error, tables::Cue};
use crate::input::MAX_LINE_BYTES;
use crate::model::{Model, Release};
use ahead::{Ahead, Chunk};
use attribution::Attributor;
use backlog::{Backlog, Content};
use current_author::CurrentAuthor;
use matching::Matching;
use reasons::{claim_complaints, claim_reason};
use tracker::Tracker;

/// A site is settled when between one and four times this many lines have followed.
const LOOK_AHEAD_LINES: usize = 1024;
/// How long a line waits for its function to be named, or its release to be told.
const MAX_WAITING_LINES: u64 = 40_000;
const MAX_WAITING_BYTES: u64 = 6 << 20;

/// What the decoder has found out about a log as a whole.
#[derive(Debug, Clone, Default)]
#[cfg_attr(not(feature = "cli"), expect(dead_code))]
pub struct Findings {
    /// The releases that fit the runs, without repeats.
    pub fits: Vec<ReleaseFit>,
    /// The release whose line numbers were given last; `None` without the built-in catalogs.
    pub release: Option<Release>,
    /// Lines with visible text that a message of some site matches well.
    pub recognised_lines: u64,
    /// Lines with visible text that neither a message, a dump nor a rule accounts for.
    pub unknown_lines: u64,
    /// Lines that are uncertain only in what their release calls their pass.
    pub renamed_lines: u64,
    /// The candidates of the line that `Decoder::watch` asked for.
    pub candidates: Vec<Scored>,
}

impl Findings {
    /// Runs that are taken for the same release share one entry.
    fn add(&mut self, fit: Option<ReleaseFit>) {
        let Some(fit) = fit else { return };
        match self.fits.iter_mut().find(|known| known.assumed == fit.assumed) {
            Some(known) => {
                (known.oldest, known.newest) =
                    (known.oldest.max(fit.oldest), known.newest.min(fit.newest));
                known.is_between_releases |= fit.is_between_releases;
                known.is_up_to_date &= fit.is_up_to_date;
            }
            None => self.fits.push(fit),
        }
    }
}

/// Decodes one log. It does no I/O, and the result does not depend on how the bytes are cut.
pub struct Decoder<'m> {
    ahead: Option<Ahead>,
    backlog: Backlog,
    matching: Matching<'m>,
    tracker: Tracker<'m>,
    attributor: Attributor<'m>,
    /// The first line whose site is not settled.
    unsettled: u64,
    author: CurrentAuthor,
    runs_done: u32,
    /// The lines that sites have printed in the run that is being handed on.
    site_lines: u64,
    findings: Findings,
}

impl<'m> Decoder<'m> {
    /// `strip_prefix` is removed where it matches at the start of a line; with `None` the decoder
    /// finds a prefix by itself. It also removes colour codes, CR and a UTF-8 byte-order mark.
    pub fn new(model: &'m Model, strip_prefix: Option<regex::bytes::Regex>) -> Self {
        Decoder {
            ahead: None,
            backlog: Backlog::new(),
            matching: Matching::new(model, strip_prefix),
            tracker: Tracker::new(model),
            attributor: Attributor::new(model),
            unsettled: 1,
            author: CurrentAuthor::START,
            runs_done: 0,
            site_lines: 0,
            findings: Findings::default(),
        }
    }

    /// Matches lines on a second thread, which changes no result. Call it before `feed`. The
    /// decoder then lags some reads behind, until `flush` or `finish`.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub fn match_ahead<'s>(&mut self, scope: &'s std::thread::Scope<'s, '_>)
    where
        'm: 's,
    {
        self.ahead = Ahead::spawn(scope, self.matching.model);
    }

    /// Asks for the candidates of one line.
    #[cfg(feature = "cli")]
    pub fn watch(&mut self, line: Option<u64>) {
        self.matching.watched.0 = line.unwrap_or(0);
    }

    /// Takes the next bytes, and hands on the lines that are settled. Refuses a line past the
    /// limit; `finish` then still gives the lines before it.
    pub fn feed(&mut self, bytes: &[u8], sink: &mut dyn Sink) -> Result<(), Error> {
        let Some(ahead) = &mut self.ahead else { return self.take(bytes, sink) };
        if let Some(chunk) = ahead.push(bytes) {
            self.take_chunk(chunk, sink)?;
        }
        // A line past the limit must be refused here, and not as late as in `finish`.
        if self.backlog.unfinished_bytes() > MAX_LINE_BYTES / 2 {
            self.catch_up(sink)?;
        }
        Ok(())
    }

    /// Hands on every whole line now, the unsettled ones as uncertain. For a pipe gone quiet.
    #[cfg(feature = "cli")]
    pub fn flush(&mut self, sink: &mut dyn Sink) -> Result<(), Error> {
        self.catch_up(sink)?;
        self.matching.match_lines(&mut self.backlog);
        self.settle(self.matching.trellis.undecided());
        let undecided = self.unsettled..self.backlog.numbers().end;
        self.settle_all();
        let inferred = self.backlog.lines_mut(undecided).0.iter_mut();
        inferred
            .filter(|line| !matches!(line.content, Content::Stated(_)))
            .for_each(|line| line.is_sure = false);
        self.hand_on(self.unsettled, sink)
    }

    /// Ends the log, and hands on the rest.
    pub fn finish(mut self, sink: &mut dyn Sink) -> Result<Findings, Error> {
        self.catch_up(sink)?;
        self.backlog.cut_last_line();
        self.matching.match_lines(&mut self.backlog);
        self.settle_all();
        self.hand_on(self.unsettled, sink)?;
        let verdict = self.matching.current_run().verdict;
        self.findings
            .add(verdict.fit.filter(|_| self.site_lines > 1 || self.findings.fits.is_empty()));
        let release = verdict.release();
        Ok(Findings {
            release,
            recognised_lines: self.matching.recognised_lines,
            renamed_lines: self.attributor.renamed_lines,
            candidates: self.matching.watched.1,
            ..self.findings
        })
    }

    fn catch_up(&mut self, sink: &mut dyn Sink) -> Result<(), Error> {
        while let Some(chunk) = self.ahead.as_mut().and_then(Ahead::pop) {
            self.take_chunk(chunk, sink)?;
        }
        Ok(())
    }

    fn take_chunk(&mut self, chunk: Chunk, sink: &mut dyn Sink) -> Result<(), Error> {
        let bytes = self.matching.hints.add(chunk);
        // After a refusal, the reads that follow are no part of the log.
        self.take(&bytes, sink).inspect_err(|_| self.ahead = None)
    }

    fn take(&mut self, bytes: &[u8], sink: &mut dyn Sink) -> Result<(), Error> {
        self.backlog.append(bytes);
        while self.backlog.cut_batch(self.matching.unmatched)? {
            self.advance(sink)?;
        }
        Ok(())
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
            self.forget(self.matching.has_too_many_classes());
        }
        let functions = &mut self.tracker.functions;
        if functions.first_waiting().is_some_and(|number| has_waited(&self.backlog, number)) {
            functions.end_long_wait();
        }
        let mut ready = functions.first_waiting().unwrap_or(self.unsettled);
        let run = self.matching.current_run();
        if !run.verdict.is_clear
            && run.first_line >= self.backlog.numbers().start
            && !has_waited(&self.backlog, run.first_line)
        {
            ready = ready.min(run.first_line);
        }
        self.hand_on(ready, sink)
    }

    fn forget(&mut self, with_classes: bool) {
        let unsettled = self.backlog.lines_mut(self.unsettled..self.matching.unmatched).0;
        self.matching.forget(unsettled, with_classes);
    }

    /// Settles the sites of all but the last `keep` lines with text.
    fn settle(&mut self, keep: usize) {
        let mut choices = self.matching.trellis.settle(keep).peekable();
        let first = self.unsettled;
        let (lines, bytes) = self.backlog.lines_mut(first..self.backlog.numbers().end);
        let mut settled = 0;
        for index in 0..lines.len() {
            let class = match lines[index].content {
                Content::Text(class) => Some(class),
                Content::Stated(class) => class,
                Content::Blank | Content::Binary => continue,
            };
            let Some(choice) = choices.next() else { break };
            let step = self.matching.trellis.step(choice);
            // A site that begins with line ends owns that many of the blank lines before it.
            let leading = if step.begins { step.newlines_before.into() } else { 0 };
            let from = index.saturating_sub(leading).max(settled);
            self.author.claim(&mut lines[settled..from]);
            settled = index + 1;
            let (line, number) = (&lines[index], first + from as u64);
            let mut is_unexplained = false;
            let (text, cue) = (line.text(bytes), class.and_then(|class| self.matching.cue(class)));
            if let Some(id) = line.author.statement {
                let statement = &self.matching.statements.seen(id).statement;
                let begun = line.author.message.filter(|_| line.begins);
                let said = (statement.pass, begun);
                self.tracker.observe_stated(number, statement.matched(text), step, said, cue);
                self.author.state(line.author, statement);
            } else {
                self.tracker.observe(number, text, step, cue);
                self.author.take(step, choice.is_doubted);
                is_unexplained = step.is_guess || self.author.is_unknown();
                lines[index].begins = step.begins;
            }
            self.author.claim(&mut lines[from..=index]);
            let next = choices.peek().map(|&choice| self.matching.trellis.step(choice));
            let is_reason = (is_unexplained || !lines[index].begins)
                && claim_reason(&mut lines[index..], next, &self.matching.statements);
            lines[index].is_unexplained = is_unexplained && !is_reason;
            self.findings.unknown_lines += u64::from(lines[index].is_unexplained);
            if cue == Some(Cue::FollowsReasons) {
                self.findings.unknown_lines -=
                    claim_complaints(&mut lines[..=index], self.matching.model);
            }
        }
        self.unsettled += settled as u64;
    }

    fn settle_all(&mut self) {
        self.settle(0);
        let end = self.backlog.numbers().end;
        self.author.claim(self.backlog.lines_mut(self.unsettled..end).0);
        self.unsettled = end;
        self.tracker.functions.give_up_waiting();
    }

    fn hand_on(&mut self, end: u64, sink: &mut dyn Sink) -> Result<(), Error> {
        let numbers = self.backlog.numbers().start..end;
        let (lines, bytes) = self.backlog.release(numbers.clone());
        for (held, number) in lines.iter().zip(numbers) {
            let runs = &mut self.matching.runs;
            if runs.get(1).is_some_and(|next| next.first_line <= number) {
                // A command line alone tells no release.
                let fit = runs.pop_front().and_then(|run| run.verdict.fit);
                self.findings.add(fit.filter(|_| self.site_lines > 1));
                (self.runs_done, self.site_lines) = (self.runs_done + 1, 0);
                self.attributor.begin_run();
            }
            let (run, text) = (&runs[0], held.text(bytes));
            let running_pass = self.tracker.running_pass.advance_to(number).as_ref();
            let seen = held.author.statement.map(|id| self.matching.statements.seen(id));
            let found = match seen {
                Some(seen) => self.attributor.stated(held, seen, run),
                None => self.attributor.inferred(held, number, run, running_pass),
            };
            let is_site =
                matches!(found.printed_by, PrintedBy::Site { .. } | PrintedBy::Stated { .. });
            self.site_lines += u64::from(is_site);
            let stating = seen.filter(|_| matches!(held.content, Content::Stated(_)));
            sink.line(&Line {
                number,
                raw: held.raw(bytes),
                text,
                stated_length: stating
                    .map_or(0, |seen| seen.statement.length.min(text.len()) as u32),
                printed_by: found.printed_by,
                begins_message: held.begins && is_site,
                opens_block: held.begins && found.opens_block,
                ir_function: self.tracker.functions.spans.advance_to(number).as_ref(),
                running_pass,
                run: self.runs_done,
                certain: held.is_sure && found.is_sure,
            })?;
        }
        Ok(())
    }
}
