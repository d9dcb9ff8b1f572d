//! What the stage hands to a view.

use super::alarm::Alarm;
use super::allocator::AllocatorStep;
#[cfg(feature = "cli")]
use super::changes::{Difference, DumpSeen};
use super::decisions::Decision;
use super::rewrites::Rewrite;
use super::selection::FilterResults;
use super::table_step::TableStep;
use crate::decode::Line;
use crate::input::{LineStacks, Stack};
use std::ops::Deref;
use std::sync::Arc;

/// A fold over the events of some logs.
#[cfg(feature = "cli")]
pub trait View {
    fn wants(&self) -> Wants {
        Wants::empty()
    }
    /// An error ends the reading.
    fn take(&mut self, event: Event<'_>) -> std::io::Result<()>;
}

bitflags::bitflags! {
    /// What a view needs besides lines. The stage runs no reader that nobody needs.
    #[derive(Debug, Clone, Copy)]
    pub struct Wants: u16 {
        const DECISIONS = 1;
        /// The rewrites that were tried, and that the filters select.
        const REWRITES = 1 << 1;
        /// Every rewrite, selected or not, and every value that a driver only looked at.
        const VISITS = 1 << 2;
        const ALARMS = 1 << 3;
        /// The alarms that are errors of the compiler, without the lines that led to a crash.
        const ERRORS = 1 << 4;
        /// `Annotations::allocator`.
        const ALLOCATOR = 1 << 5;
        /// Someone is watching, and would rather have uncertain lines than wait for a quiet pipe.
        const LIVE = 1 << 6;
        /// Every dump, and the changes that the filters select.
        const CHANGES = 1 << 8;
        /// With `CHANGES`: also those of the SelectionDAG, from one stage to the next.
        const DAG_CHANGES = 1 << 13;
        /// `Event::Dumped`.
        const EVERY_DUMP = 1 << 14;
        /// `Annotations::dump_header`.
        const DUMP_BOUNDS = 1 << 15;
        /// With `DECISIONS`: also those that the filters leave out.
        const ALL_DECISIONS = 1 << 9;
        /// With `DECISIONS`, the kinds that are read only on request too.
        const KINDS_ON_REQUEST = 1 << 7;
    }
}

#[cfg_attr(not(feature = "cli"), expect(dead_code))]
pub enum Event<'a> {
    /// A log is named only if it is one of several.
    LogBegins(Option<&'a str>),
    /// Every line comes, selected or not, after the rewrites that it ends.
    Line(&'a AnalysedLine<'a>),
    Rewrite(&'a Rewrite),
    /// Decisions come as they end, so a later one may have begun earlier.
    Decision(Box<Decision>),
    /// A dump has ended. The changes that it shows come next, and then the line after it.
    #[cfg(feature = "cli")]
    Dump(&'a DumpSeen),
    #[cfg(feature = "cli")]
    Change(&'a Difference<'a>),
    /// Each function or loop of each dump, changed or not, and whether the filters select it.
    #[cfg(feature = "cli")]
    Dumped(&'a Difference<'a>, bool),
    /// Alarms come at the log's end, gravest first, whatever the filters.
    Alarm(Box<Alarm>),
    /// The bytes that have arrived are used up. If `is_quiet`, none has come for a while.
    Pause {
        is_quiet: bool,
    },
    /// The log has ended, whole or not.
    LogEnds,
}

/// An attributed line, with what the stage has found out about it. It reads as that line.
#[derive(Clone, Copy)]
pub struct AnalysedLine<'a> {
    pub decoded: &'a Line<'a>,
    pub annotations: &'a Annotations,
}

#[derive(Clone, Default)]
pub struct Annotations {
    pub stacks: LineStacks,
    pub table_step: Option<Box<TableStep>>,
    pub allocator: Option<Box<AllocatorStep>>,
    pub filters: FilterResults,
    /// The line is part of an error of the compiler. This needs `Wants::ALARMS` or `ERRORS`.
    pub is_error: bool,
    /// The line that heads the dump of which this one is a part.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub dump_header: Option<u64>,
}

impl<'a> AnalysedLine<'a> {
    #[cfg(feature = "cli")]
    pub fn is_selected(&self) -> bool {
        self.annotations.filters.select_line()
    }

    /// The stack that printed the line.
    pub fn stack(&self) -> Option<&'a Arc<Stack>> {
        self.annotations.stacks.printed.as_ref()
    }

    pub fn table_step(&self) -> Option<&'a TableStep> {
        self.annotations.table_step.as_deref()
    }
}

impl<'a> Deref for AnalysedLine<'a> {
    type Target = Line<'a>;
    fn deref(&self) -> &Line<'a> {
        self.decoded
    }
}
