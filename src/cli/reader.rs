//! Gets the bytes of a log to the decoder, from a file or a pipe.

use super::annotate::{Annotated, stacks_of};
use super::chunks::{Arrival, Chunks};
use super::progress::Progress;
use crate::analysis::filter::Criteria;
use crate::catalog::Error;
use crate::decode::{Decoder, Findings};
use crate::input::Input;
use crate::match_tables::MatchTables;
use crate::model::Model;
use crate::sys::Interrupt;
use crate::views::View;
use crate::views::rewrites::{RuleChoice, RuleGate};
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// How often a waiting reader looks for Ctrl-C.
const TICK: Duration = Duration::from_millis(100);
/// A pipe that is silent for this long has gone quiet.
const QUIET: Duration = Duration::from_millis(500);
/// After Ctrl-C, how long a pipe is still read, for what the compiler wrote before it died.
const GRACE: Duration = Duration::from_millis(300);

/// Why a log ended.
#[derive(Debug)]
pub enum Ending {
    /// It was read to its end.
    Whole,
    /// By Ctrl-C.
    Interrupted,
    /// It is damaged, unreadable or past a limit. The error names it.
    Fault(anyhow::Error),
}

/// Decodes logs, each with a decoder of its own.
#[derive(Clone)]
pub struct LogReader<'m> {
    /// What to decode with.
    pub model: &'m Model,
    /// As for `Decoder::new`.
    pub strip_prefix: Option<regex::bytes::Regex>,
    /// Shows a bar or a count on stderr, if that is a terminal and the log takes a while.
    pub progress: bool,
    /// Ends the log on Ctrl-C.
    pub interrupt: Option<Interrupt>,
    /// The filters, whose names are checked once the logs are read.
    pub criteria: Criteria,
    /// Those of the compiler that wrote the logs.
    pub match_tables: Option<Arc<MatchTables>>,
    /// If any are named, the lines of no such rewrite are ruled out.
    pub rules: RuleChoice,
}

impl LogReader<'_> {
    /// Hands every line of `input` to `sink`. After a fault, `sink` has had the lines before it.
    pub fn decode(&self, input: Input, sink: &mut dyn View) -> anyhow::Result<Findings> {
        match self.watch(input, sink)? {
            (_, Ending::Fault(fault)) => Err(fault),
            (findings, _) => Ok(findings),
        }
    }

    /// Like `decode`, but keeps `view` up to date with a slow pipe, and fails only if `view` does.
    pub fn watch(&self, input: Input, view: &mut dyn View) -> io::Result<(Findings, Ending)> {
        if self.rules.is_empty() {
            return self.read(input, view);
        }
        let mut gate = RuleGate::new(&self.rules, view);
        let result = self.read(input, &mut gate)?;
        gate.finish().map(|()| result)
    }

    fn read(&self, mut input: Input, view: &mut dyn View) -> io::Result<(Findings, Ending)> {
        let name = input.name().to_owned();
        let stacks =
            stacks_of(&mut input).map_err(|error| io::Error::other(format!("{error:#}")))?;
        let mut annotated;
        let view: &mut dyn View = match (stacks, self.match_tables.as_deref()) {
            (None, None) => view,
            (stacks, tables) => {
                annotated = Annotated::new(view, self.model, stacks, tables);
                &mut annotated
            }
        };
        let mut decoder = Decoder::new(self.model, self.strip_prefix.clone());
        decoder.watch(view.watched_line());
        let ending = match self.feed(input, &mut decoder, view) {
            Err(Error::Io(error)) => return Err(error),
            fed => fed.unwrap_or_else(|refusal| Ending::Fault(refusal.into())),
        };
        let (findings, fault) = match (decoder.finish(view), ending) {
            (Err(Error::Io(error)), _) => return Err(error),
            (Err(refusal), _) => (Findings::default(), refusal.into()),
            (Ok(findings), Ending::Fault(fault)) => (findings, fault),
            (Ok(findings), ending) => return Ok((findings, ending)),
        };
        Ok((findings, Ending::Fault(fault.context(name))))
    }

    fn feed(
        &self,
        input: Input,
        decoder: &mut Decoder<'_>,
        view: &mut dyn View,
    ) -> Result<Ending, Error> {
        let is_pipe = input.size().is_none();
        let mut progress = Progress::new(input.size(), self.progress && !input.is_typed());
        let mut chunks = Chunks::spawn(input)?;
        let mut silence = Duration::ZERO;
        let mut interrupted_at = None;
        loop {
            let arrival = chunks.next(TICK);
            if self.interrupt.as_ref().is_some_and(Interrupt::happened) {
                let since = *interrupted_at.get_or_insert_with(Instant::now);
                let has_more = matches!(arrival, Arrival::Bytes { .. } | Arrival::Nothing);
                if !(is_pipe && has_more && since.elapsed() < GRACE) {
                    return Ok(Ending::Interrupted);
                }
            }
            match arrival {
                Arrival::Bytes { bytes, position } => {
                    silence = Duration::ZERO;
                    decoder.feed(bytes, view)?;
                    view.pause(false)?;
                    progress.advance(bytes, position);
                }
                Arrival::Nothing => {
                    silence += TICK;
                    if is_pipe && silence == QUIET {
                        if view.is_live() {
                            decoder.flush(view)?;
                        }
                        view.pause(true)?;
                    }
                    progress.draw();
                }
                Arrival::End => return Ok(Ending::Whole),
                Arrival::Fault(fault) => return Ok(Ending::Fault(fault.into())),
            }
        }
    }
}
