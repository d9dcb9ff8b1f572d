//! What a user can ask of a log. Each view is a fold over attributed lines.

pub mod alarms;
pub mod diff;
pub mod dumps;
pub mod excerpt;
pub mod explain;
pub mod follow;
mod held;
pub mod report;
pub mod rewrites;
pub mod runs;
pub mod scores;
pub mod show;
pub mod source_tree;
pub mod summary;
pub mod why;

use crate::decode::Sink;
use std::io;

/// A sink that shows logs to someone.
pub trait View: Sink {
    /// A log begins. It is named only if it is one of several.
    fn begin_log(&mut self, _name: Option<&str>) -> io::Result<()> {
        Ok(())
    }
    /// The log has ended, whole or not.
    fn end_log(&mut self) -> io::Result<()> {
        Ok(())
    }
    /// The line whose candidates it wants among the findings.
    fn watched_line(&self) -> Option<u64> {
        None
    }
    /// Someone is watching, and would rather have uncertain lines than wait for a quiet pipe.
    fn is_live(&self) -> bool {
        false
    }
    /// The bytes that have arrived are used up; if `quiet`, none has come for a while.
    fn pause(&mut self, _quiet: bool) -> io::Result<()> {
        Ok(())
    }
}
