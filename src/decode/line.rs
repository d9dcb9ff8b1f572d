//! An attributed line: what the decoder hands to every view.

use crate::model::{MessageId, OriginId, PassId, SiteId};
use std::{io, sync::Arc};

/// One line of a log, and who printed it.
#[derive(Debug, Clone, Copy)]
pub struct Line<'a> {
    /// Counts from 1.
    pub number: u64,
    /// The bytes as they were fed, with the line end if there was one.
    pub raw: &'a [u8],
    /// The line as the compiler wrote it: no line end, colour codes or added prefix.
    pub text: &'a [u8],
    /// `None` for what no debug macro printed.
    pub pass: Option<PassId>,
    /// `None` whenever `pass` is.
    pub site: Option<SiteId>,
    /// Where `site` stands in the release in use.
    pub origin: Option<OriginId>,
    /// The message with which the site began printing. The later lines of a dump repeat it.
    pub message: Option<MessageId>,
    /// This is the first line with visible text of one execution of the site. Blank lines before
    /// it may belong to the same site.
    pub begins_message: bool,
    /// This line begins a message that opens a block.
    pub opens_block: bool,
    /// Mangled, as in the IR. Neighbouring lines of one function share the allocation.
    pub ir_function: Option<&'a Arc<str>>,
    /// Known from markers only.
    pub running_pass: Option<&'a Arc<str>>,
    /// Counts the compiler processes of the log from 0.
    pub run: u32,
    /// The pass can be relied on.
    pub certain: bool,
    /// Bitcode or an object file, not text. Of no pass.
    pub binary: bool,
}

/// Takes the attributed lines in order.
pub trait Sink {
    /// An error stops the decoder, which returns it as `Error::Io`.
    fn line(&mut self, line: &Line<'_>) -> io::Result<()>;
}

impl<F: FnMut(&Line<'_>) -> io::Result<()>> Sink for F {
    fn line(&mut self, line: &Line<'_>) -> io::Result<()> {
        self(line)
    }
}
