//! An attributed line: what the decoder hands on.

use crate::model::{MessageId, OriginId, PassId, SiteId, TextKind};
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
    /// How much of `text` states who printed it, as `[greedy-rewriter:1] ` does.
    pub stated_length: u32,
    pub printed_by: PrintedBy,
    /// This is the first line with visible text of one execution of the site. Blank lines before
    /// it may belong to the same site.
    pub begins_message: bool,
    /// This line begins a message that opens a block.
    pub opens_block: bool,
    /// Mangled, as in the IR. Neighbouring lines of one function share the allocation.
    pub ir_function: Option<&'a Arc<str>>,
    /// Only a marker of the pass manager names it.
    pub running_pass: Option<&'a Arc<str>>,
    /// Counts the compiler processes of the log from 0.
    pub run: u32,
    /// The pass can be relied on.
    pub certain: bool,
}

/// Who printed a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum PrintedBy {
    /// A site of the catalogs. One that prints outside every debug macro has no pass.
    Site { site: SiteId, origin: OriginId, message: Option<MessageId>, pass: Option<PassId> },
    /// The line says so itself, or goes on from one that does. A catalog may have its site too.
    Stated {
        pass: Option<PassId>,
        origin: Option<OriginId>,
        site: Option<SiteId>,
        message: Option<MessageId>,
    },
    /// No debug macro.
    NoPass(TextKind),
    /// Nothing accounts for the line.
    Unknown,
}

impl<'a> Line<'a> {
    pub fn pass(&self) -> Option<PassId> {
        match self.printed_by {
            PrintedBy::Site { pass, .. } | PrintedBy::Stated { pass, .. } => pass,
            _ => None,
        }
    }

    pub fn site(&self) -> Option<SiteId> {
        match self.printed_by {
            PrintedBy::Site { site, .. } => Some(site),
            PrintedBy::Stated { site, .. } => site,
            _ => None,
        }
    }

    /// Where the site stands in the release in use.
    pub fn origin(&self) -> Option<OriginId> {
        match self.printed_by {
            PrintedBy::Site { origin, .. } => Some(origin),
            PrintedBy::Stated { origin, .. } => origin,
            _ => None,
        }
    }

    /// The message with which the site began printing. The later lines of a dump repeat it.
    #[cfg(feature = "cli")]
    pub fn message(&self) -> Option<MessageId> {
        match self.printed_by {
            PrintedBy::Site { message, .. } | PrintedBy::Stated { message, .. } => message,
            _ => None,
        }
    }

    /// Whether the line lacks a pass only because none could be told.
    #[cfg(feature = "cli")]
    pub fn is_unknown(&self) -> bool {
        matches!(self.printed_by, PrintedBy::Unknown) || (self.pass().is_none() && !self.certain)
    }

    pub fn is_binary(&self) -> bool {
        matches!(self.printed_by, PrintedBy::NoPass(TextKind::Bitcode))
    }

    /// The text without the prefix that states who printed it.
    pub fn body(&self) -> &'a [u8] {
        &self.text[self.stated_length as usize..]
    }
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

/// Compares two lines' IR functions or running passes. Neighbours mostly share one allocation, and
/// `==` on `Arc<str>` would compare the text all the same.
#[inline]
pub fn is_same_name(one: Option<&Arc<str>>, other: Option<&Arc<str>>) -> bool {
    one.map(Arc::as_ptr) == other.map(Arc::as_ptr) || one == other
}
