//! Takes a log from a file or a pipe through the decoder and the analysis stage.

use super::chunks::{Arrival, Chunks};
use super::progress::Progress;
use super::status::tell;
use crate::analysis::batcher::Batcher;
use crate::analysis::filter::Filter;
use crate::analysis::rewrites::Rewrite;
use crate::analysis::stage::{EventSink, RewriteFindings, Stage};
use crate::analysis::{Event, View, Wants};
use crate::catalog::Error;
use crate::checkout::Patterns;
use crate::decode::{Decoder, Findings};
use crate::input::{Input, remarks_file};
use crate::ir::Notation;
use crate::match_tables::MatchTables;
use crate::model::Model;
use crate::sys::Interrupt;
use std::io;
use std::sync::Arc;
use std::thread::{self, Scope};
use std::time::{Duration, Instant};

/// How often a waiting reader looks for Ctrl-C.
const TICK: Duration = Duration::from_millis(100);
/// A pipe that is silent for this long has gone quiet.
const QUIET: Duration = Duration::from_millis(500);
/// After Ctrl-C, how long a pipe is still read, for what the compiler wrote before it died.
const GRACE: Duration = Duration::from_millis(300);

#[derive(Debug)]
pub enum Ending {
    Whole,
    Interrupted,
    /// It is damaged, unreadable or past a limit. The error names it.
    Fault(anyhow::Error),
}

pub struct LogReader<'m> {
    pub model: &'m Model,
    /// The prefix to remove from each line, as for `Decoder::new`.
    pub strip_prefix: Option<regex::bytes::Regex>,
    /// Shows a bar or a count on stderr, if that is a terminal and the log takes a while.
    pub progress: bool,
    pub interrupt: Option<Interrupt>,
    pub filter: Filter<'m>,
    pub match_tables: Option<Arc<MatchTables>>,
    pub scored_line: Option<u64>,
    pub patterns: Patterns,
}

impl LogReader<'_> {
    /// Hands the events of `input` to `view`. After a fault, that has had the lines before it.
    pub fn decode(&mut self, input: Input, view: &mut dyn View) -> anyhow::Result<Findings> {
        match self.read(input, view.wants(), &mut |event| view.take(event))? {
            (.., Ending::Fault(fault)) => Err(fault),
            (findings, ..) => Ok(findings),
        }
    }

    /// Like `decode`, but a fault of the log is an `Ending`, and no error.
    pub fn read(
        &mut self,
        input: Input,
        wants: Wants,
        sink: &mut EventSink<'_>,
    ) -> io::Result<(Findings, RewriteFindings, Ending)> {
        thread::scope(|scope| self.read_in(scope, input, wants, sink))
    }

    fn read_in<'s>(
        &'s mut self,
        scope: &'s Scope<'s, '_>,
        mut input: Input,
        wants: Wants,
        sink: &mut EventSink<'_>,
    ) -> io::Result<(Findings, RewriteFindings, Ending)> {
        let name = input.name().to_owned();
        let stacks = input.take_stacks().unwrap_or_else(|fault| {
            tell(format!("warning: {fault:#}; the log is read without stacks"));
            None
        });
        let mut batcher = Batcher::new(stacks);
        let mut decoder = Decoder::new(self.model, self.strip_prefix.clone());
        decoder.watch(self.scored_line);
        // A pipe's writer is slower than the decoder, and needs the other core.
        if input.size().is_some() && thread::available_parallelism().is_ok_and(|n| n.get() > 1) {
            decoder.match_ahead(scope);
        }
        let filter = Some(&mut self.filter).filter(|filter| !filter.selects_everything());
        let tables = self.match_tables.as_deref().map(MatchTables::reader);
        let mut stage = Stage::new(self.model, wants, filter.map(|filter| filter as _), tables);
        if let Some(path) = &input.remarks {
            let name = path.display().to_string();
            let read = remarks_file::open(path).and_then(|file| stage.read_remarks(&name, file));
            read.map_err(|error| io::Error::other(format!("{name}: {error}")))?;
        }

        let sink = &mut |event: Event<'_>| match event {
            Event::Rewrite(rewrite) => {
                sink(Event::Rewrite(placed(rewrite, &self.patterns).as_ref().unwrap_or(rewrite)))
            }
            event => sink(event),
        };

        let fed = feed(input, self.progress, self.interrupt.as_ref(), |bytes| {
            batcher.gather(&mut |batch| stage.feed(batch, sink), |lines| match bytes {
                Some(bytes) => decoder.feed(bytes, lines),
                None if wants.contains(Wants::LIVE) => decoder.flush(lines),
                None => Ok(()),
            })?;
            Ok(sink(Event::Pause { is_quiet: bytes.is_none() })?)
        });
        let ending = match fed {
            Err(Error::Io(error)) => return Err(error),
            fed => fed.unwrap_or_else(|refusal| Ending::Fault(refusal.into())),
        };
        let finished =
            batcher.gather(&mut |batch| stage.feed(batch, sink), |it| decoder.finish(it));
        let (findings, ending) = match (finished, ending) {
            (Err(Error::Io(error)), _) => return Err(error),
            (Err(refusal), _) => {
                (Findings::default(), Ending::Fault(anyhow::Error::from(refusal).context(name)))
            }
            (Ok(findings), Ending::Fault(fault)) => (findings, Ending::Fault(fault.context(name))),
            (Ok(findings), ending) => (findings, ending),
        };
        Ok((findings, stage.finish(sink)?, ending))
    }
}

/// An MLIR rewrite with the place of its pattern, if a checkout has that.
fn placed(rewrite: &Rewrite, patterns: &Patterns) -> Option<Rewrite> {
    let lacks_place = rewrite.rule_at.is_none() && rewrite.driver.notation() == Notation::Mlir;
    let place = patterns.place_of(rewrite.rule.as_deref().filter(|_| lacks_place)?)?;
    Some(Rewrite { rule_at: Some(place.to_owned()), ..rewrite.clone() })
}

/// Hands the bytes of `input` to `take` as they arrive, and `None` when a pipe has gone quiet.
fn feed(
    input: Input,
    shows_progress: bool,
    interrupt: Option<&Interrupt>,
    mut take: impl FnMut(Option<&[u8]>) -> Result<(), Error>,
) -> Result<Ending, Error> {
    let is_pipe = input.size().is_none();
    let mut progress = Progress::new(input.size(), shows_progress && !input.is_typed());
    let mut chunks = Chunks::spawn(input)?;
    let mut silence = Duration::ZERO;
    let mut interrupted_at = None;
    loop {
        let arrival = chunks.next(TICK);
        if interrupt.is_some_and(Interrupt::happened) {
            let since = *interrupted_at.get_or_insert_with(Instant::now);
            let has_more = matches!(arrival, Arrival::Bytes { .. } | Arrival::Nothing);
            if !(is_pipe && has_more && since.elapsed() < GRACE) {
                return Ok(Ending::Interrupted);
            }
        }
        match arrival {
            Arrival::Bytes { bytes, position } => {
                silence = Duration::ZERO;
                take(Some(bytes))?;
                progress.advance(bytes, position);
            }
            Arrival::Nothing => {
                silence += TICK;
                if is_pipe && silence == QUIET {
                    take(None)?;
                }
                progress.draw();
            }
            Arrival::End => return Ok(Ending::Whole),
            Arrival::Fault(fault) => return Ok(Ending::Fault(fault.into())),
        }
    }
}
