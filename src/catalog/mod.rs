//! What is known of compilers' output: catalogs, their file format, and the tables merged from them.
//!
//! The build script compiles this folder too, so it uses nothing else of the crate.

mod error;
pub(crate) mod fields;
pub(crate) mod read;
pub(crate) mod tables;
mod template;
#[cfg(feature = "cli")]
mod write;

pub use error::Error;
pub(crate) use template::{FUNCTION_HOLE, Piece, Template};

use std::borrow::Cow;

/// An LLVM major version.
pub type Release = u32;

/// The version of the file format that this build writes, and the latest that it reads.
const FORMAT_VERSION: u32 = 2;
const FORMAT_NAME: &str = "passtrace-catalog";

/// The pass of a site whose debug type is known only at run time.
pub(crate) const RUN_TIME_PASS: &str = "?";

/// The debug sites of one source tree or listing, as `passtrace catalog` writes them.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Catalog {
    pub(crate) project: Option<String>,
    pub(crate) release: Option<Release>,
    pub(crate) files: Vec<SourceFile>,
    /// The text of each `decision` row, which `why` reads.
    pub(crate) decisions: Vec<String>,
}

impl Catalog {
    #[cfg(feature = "cli")]
    pub(crate) fn site_count(&self) -> usize {
        self.files.iter().map(|file| file.sites.len()).sum()
    }
}

/// The last component of a catalog's path.
pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// What one file of C++ prints.
#[derive(Debug, Default, Clone, PartialEq)]
pub(crate) struct SourceFile {
    pub path: String,
    pub sites: Vec<Site>,
    pub helpers: Vec<Helper>,
    pub words: Vec<Words>,
}

/// One use of a debug macro, or a print that only builds with assertions have.
#[derive(Debug, Default, Clone, PartialEq)]
pub(crate) struct Site {
    /// Sites in TableGen's output have none.
    pub line: Option<u32>,
    pub function: Option<String>,
    /// Empty for a print outside any debug macro. A site in a header may have several.
    pub passes: Vec<SitePass>,
    pub output: Output,
}

/// A pass under which a site prints.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SitePass {
    pub name: String,
    /// The including file that gives the site this pass.
    pub includer: Option<String>,
}

/// A function that prints for sites, such as `MachineFunction::print`.
#[derive(Debug, Default, Clone, PartialEq)]
pub(crate) struct Helper {
    pub name: String,
    pub output: Output,
}

/// Text that a call hands to a function whose site prints it.
#[derive(Debug, Default, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Words {
    pub line: u32,
    pub function: Option<String>,
    pub text: String,
}

/// The lines that a site or a helper may print.
#[derive(Debug, Default, Clone, PartialEq)]
pub(crate) struct Output {
    pub messages: Vec<Message>,
    pub calls: Vec<Call>,
}

impl Output {
    /// A site that hands a phrase to a helper has the helper's messages with that phrase in them, and
    /// so cannot print them with any other. Such calls to `helpers` are left out.
    pub fn without_calls_spelt_out(&self, helpers: &[Helper]) -> Cow<'_, Output> {
        let is_filled = |open: &Message| {
            self.messages.iter().any(|it| it.template.fills_first_hole_of(&open.template))
        };
        let is_spelt_out = |call: &Call| {
            let called = helpers.iter().find(|it| it.name == call.helper).map(|it| &it.output);
            called.is_some_and(|it| {
                it.calls.is_empty() && !it.messages.is_empty() && it.messages.iter().all(is_filled)
            })
        };
        if !self.calls.iter().any(is_spelt_out) {
            return Cow::Borrowed(self);
        }
        let calls = self.calls.iter().filter(|call| !is_spelt_out(call)).cloned().collect();
        // A message that is one hole stands for what the helper prints, so it cannot come first either.
        let mut messages = self.messages.clone();
        for message in messages.iter_mut().filter(|it| it.template.pieces() == [Piece::Hole]) {
            (message.role.first, message.role.later) = (false, true);
        }
        Cow::Owned(Output { messages, calls })
    }
}

/// One line of output.
#[derive(Debug, Default, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Message {
    pub template: Template,
    pub role: LineRole,
}

/// Where a message stands among the lines of its site or helper.
#[derive(
    Debug, Default, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize,
)]
pub(crate) struct LineRole {
    /// The message may be the first line with visible text.
    pub first: bool,
    /// The message may come after another line.
    pub later: bool,
    /// The output may end after the message.
    pub last: bool,
    /// The message may have no line end, so that the next site's text is glued on.
    pub open: bool,
    /// One of its holes may run on for more lines.
    pub dumps: bool,
    /// The compiler adds a prefix that states its pass, as `LDBG` does.
    pub stated: bool,
    /// The line ends that are written before it when it is first.
    pub newlines_before: u8,
}

impl LineRole {
    /// Widens this role to allow whatever `other` does.
    pub fn absorb(&mut self, other: LineRole) {
        self.first |= other.first;
        self.later |= other.later;
        self.last |= other.last;
        self.open |= other.open;
        self.dumps |= other.dumps;
        self.stated |= other.stated;
        self.newlines_before = self.newlines_before.max(other.newlines_before);
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Call {
    pub helper: String,
    pub position: CallPosition,
}

/// How much has been printed when a helper is called.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub(crate) enum CallPosition {
    /// Nothing visible.
    First,
    /// Whole lines.
    LineStart,
    /// Part of a line, so the helper's first line only fills a hole.
    MidLine,
}

impl CallPosition {
    const ALL: [CallPosition; 3] = [Self::First, Self::LineStart, Self::MidLine];

    fn keyword(self) -> &'static str {
        match self {
            Self::First => "first",
            Self::LineStart => "later",
            Self::MidLine => "within",
        }
    }
}
