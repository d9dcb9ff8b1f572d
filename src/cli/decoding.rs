//! Turns a file or a pipe into batches of attributed lines.
//!
//! A file is decoded on a thread of its own, so that matching, the trellis and the analysis of the
//! batches run side by side. The batches are the same with and without that thread.

use super::chunks::{Arrival, Chunks};
use super::progress::Progress;
use crate::analysis::batch::Batch;
use crate::analysis::batcher::Batcher;
use crate::catalog::Error;
use crate::decode::{Decoder, Findings};
use crate::input::{Input, LineStacks, LogStacks};
use crate::model::Model;
use crate::sys::Interrupt;
use std::sync::mpsc;
use std::thread::{self, Scope};
use std::time::{Duration, Instant};
use std::{io, mem, panic};

/// How often a waiting reader looks for Ctrl-C.
const TICK: Duration = Duration::from_millis(100);
/// A pipe that is silent for this long has gone quiet.
const QUIET: Duration = Duration::from_millis(500);
/// After Ctrl-C, how long a pipe is still read, for what the compiler wrote before it died.
const GRACE: Duration = Duration::from_millis(300);
/// How many batches and pauses the decoder may be ahead of the analysis.
const MAX_AHEAD: usize = 16;

#[derive(Debug)]
pub enum Ending {
    Whole,
    Interrupted,
    /// It is damaged, unreadable or past a limit. The error names it.
    Fault(anyhow::Error),
}

pub enum Decoded<B> {
    Lines(B),
    /// The bytes that have arrived are used up. If `is_quiet`, none has come for a while.
    Pause {
        is_quiet: bool,
    },
}

type DecodedSink<'s> = dyn FnMut(Decoded<&mut Batch<LineStacks>>) -> io::Result<()> + 's;

/// How one log is to be decoded.
pub struct Decoding<'a> {
    pub model: &'a Model,
    pub strip_prefix: Option<regex::bytes::Regex>,
    pub scored_line: Option<u64>,
    pub shows_progress: bool,
    pub interrupt: Option<&'a Interrupt>,
    /// A quiet pipe's unsettled lines are handed on as they are.
    pub is_live: bool,
}

impl<'a> Decoding<'a> {
    /// Fails if `take` does. A fault of the log is an `Ending`.
    pub fn run(
        self,
        input: Input,
        stacks: Option<LogStacks>,
        take: &mut DecodedSink<'_>,
    ) -> io::Result<(Findings, Ending)> {
        // A pipe's writer is slower than the decoder, and needs the other core. The reader of stacks
        // cannot go to another thread.
        let is_alone = thread::available_parallelism().is_ok_and(|cores| cores.get() == 1);
        if is_alone || input.size().is_none() || stacks.is_some() {
            return self.decode(input, Batcher::new(stacks), None, take);
        }
        thread::scope(|scope| {
            let (send, received) = mpsc::sync_channel(MAX_AHEAD);
            let (give_back, used) = mpsc::channel();
            let decoder = thread::Builder::new().spawn_scoped(scope, move || {
                self.decode(input, Batcher::default(), Some(scope), &mut |decoded| {
                    let owned = match decoded {
                        Decoded::Lines(batch) => {
                            Decoded::Lines(mem::replace(batch, used.try_recv().unwrap_or_default()))
                        }
                        Decoded::Pause { is_quiet } => Decoded::Pause { is_quiet },
                    };
                    send.send(owned).map_err(|_| io::ErrorKind::BrokenPipe.into())
                })
            })?;
            // An error drops the receiver, which ends the decoder.
            for decoded in received {
                match decoded {
                    Decoded::Lines(mut batch) => {
                        take(Decoded::Lines(&mut batch))?;
                        // The decoder is gone once it has sent its last batch.
                        let _ = give_back.send(batch);
                    }
                    Decoded::Pause { is_quiet } => take(Decoded::Pause { is_quiet })?,
                }
            }
            decoder.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
        })
    }

    /// With `threads`, lines are matched ahead on one of them.
    fn decode<'s>(
        self,
        input: Input,
        mut batcher: Batcher,
        threads: Option<&'s Scope<'s, '_>>,
        take: &mut DecodedSink<'_>,
    ) -> io::Result<(Findings, Ending)>
    where
        'a: 's,
    {
        let name = input.name().to_owned();
        let mut decoder = Decoder::new(self.model, self.strip_prefix);
        decoder.watch(self.scored_line);
        threads.into_iter().for_each(|scope| decoder.match_ahead(scope));
        let fed = feed(input, self.shows_progress, self.interrupt, |bytes| {
            batcher.gather(&mut |batch| take(Decoded::Lines(batch)), |lines| match bytes {
                Some(bytes) => decoder.feed(bytes, lines),
                None if self.is_live => decoder.flush(lines),
                None => Ok(()),
            })?;
            Ok(take(Decoded::Pause { is_quiet: bytes.is_none() })?)
        });
        let ending = match fed {
            Err(Error::Io(error)) => return Err(error),
            fed => fed.unwrap_or_else(|refusal| Ending::Fault(refusal.into())),
        };
        let finished =
            batcher.gather(&mut |batch| take(Decoded::Lines(batch)), |it| decoder.finish(it));
        Ok(match (finished, ending) {
            (Err(Error::Io(error)), _) => return Err(error),
            (Err(refusal), _) => {
                (Findings::default(), Ending::Fault(anyhow::Error::from(refusal).context(name)))
            }
            (Ok(findings), Ending::Fault(fault)) => (findings, Ending::Fault(fault.context(name))),
            (Ok(findings), ending) => (findings, ending),
        })
    }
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
