//! Turns the bytes of a log into attributed lines.

mod line;

pub use line::{Line, Sink};

use crate::error::Error;
use crate::model::{Model, Release};

/// The longest line that a log may hold.
pub const MAX_LINE_BYTES: usize = 64 << 20;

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
    _model: &'m Model,
}

#[allow(unused_variables)]
impl<'m> Decoder<'m> {
    /// `strip_prefix` is removed where it matches at the start of a line; with `None` the decoder
    /// finds a prefix by itself. It also removes colour codes, CR and a UTF-8 byte-order mark.
    pub fn new(model: &'m Model, strip_prefix: Option<regex::bytes::Regex>) -> Self {
        unimplemented!()
    }
    /// Takes the next bytes, and hands on the lines that are settled. Refuses a line longer than
    /// `MAX_LINE_BYTES`; `finish` then still gives the lines before it.
    pub fn feed(&mut self, bytes: &[u8], sink: &mut dyn Sink) -> Result<(), Error> {
        unimplemented!()
    }
    /// Hands on every whole line now, the unsettled ones as uncertain. For a pipe gone quiet.
    pub fn flush(&mut self, sink: &mut dyn Sink) -> Result<(), Error> {
        unimplemented!()
    }
    /// Ends the log, and hands on the rest.
    pub fn finish(self, sink: &mut dyn Sink) -> Result<Findings, Error> {
        unimplemented!()
    }
}
