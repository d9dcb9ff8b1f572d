//! Gathers the decoder's lines, each with its stacks, into batches for the stage.

use super::batch::Batch;
use crate::decode::{Line, Sink};
use crate::input::{LineStacks, LogStacks};
use std::io;

/// A batch of this size stays in the processor's cache.
const BATCH_BYTES: usize = 128 << 10;

#[derive(Default)]
pub struct Batcher {
    batch: Batch<LineStacks>,
    stacks: Option<LogStacks>,
}

/// Takes a batch. It may leave another in its place, whose room is then used again.
pub type BatchSink<'s> = dyn FnMut(&mut Batch<LineStacks>) -> io::Result<()> + 's;

impl Batcher {
    pub fn new(stacks: Option<LogStacks>) -> Batcher {
        Batcher { stacks, ..Batcher::default() }
    }

    /// Hands to `take` all the lines that `decode` gives its sink, also if it fails.
    pub fn gather<T, E: From<io::Error>>(
        &mut self,
        take: &mut BatchSink<'_>,
        decode: impl FnOnce(&mut dyn Sink) -> Result<T, E>,
    ) -> Result<T, E> {
        let result = decode(&mut |line: &Line<'_>| {
            self.batch
                .push(line, self.stacks.as_mut().and_then(Iterator::next).unwrap_or_default());
            if self.batch.size() < BATCH_BYTES { Ok(()) } else { self.hand_on(take) }
        });
        self.hand_on(take)?;
        result
    }

    fn hand_on(&mut self, take: &mut BatchSink<'_>) -> io::Result<()> {
        let result = if self.batch.len() > 0 { take(&mut self.batch) } else { Ok(()) };
        self.batch.forget(self.batch.len());
        result
    }
}
