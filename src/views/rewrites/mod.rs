//! `rewrites`: which rules were tried, which fired, and what each made of what.

mod choice;
pub mod list;
pub mod short;
mod tally;

pub use choice::{RuleChoice, RuleGate};
pub use tally::{Rules, Tally, title};

use super::View;
use crate::analysis::filter::Filter;
use crate::analysis::rewrites::{Rewrite, Rewrites};
use crate::decode::{Line, Sink};
use crate::model::Model;
use std::io;

/// Hands the rewrites that the filters select to `take`, each with its log's name if there are several.
pub struct Selected<'m, T> {
    model: &'m Model,
    pub filter: Filter<'m>,
    rules: RuleChoice,
    rewrites: Rewrites,
    log: Option<String>,
    done: Vec<Rewrite>,
    /// Whether the filters select each pass that has come up.
    passes: Vec<(&'static str, bool)>,
    take: T,
    /// The logs have a rewrite, selected or not.
    pub has_seen_any: bool,
    /// Several threads seem to have written at once.
    pub has_seen_overlaps: bool,
}

impl<'m, T: FnMut(Rewrite, Option<&str>) -> io::Result<()>> Selected<'m, T> {
    /// `--pass` and `--rule` judge the rewrite. The other filters must select one of its lines.
    pub fn new(model: &'m Model, filter: Filter<'m>, rules: RuleChoice, take: T) -> Self {
        let (rewrites, log, done, passes, has_seen_any, has_seen_overlaps) = Default::default();
        Selected {
            model,
            filter,
            rules,
            rewrites,
            log,
            done,
            passes,
            take,
            has_seen_any,
            has_seen_overlaps,
        }
    }

    fn hand_on(&mut self) -> io::Result<()> {
        for rewrite in std::mem::take(&mut self.done) {
            self.has_seen_any = true;
            if rewrite.is_marked
                && self.selects_pass(rewrite.pass)
                && (self.rules.is_empty() || self.rules.matches(&rewrite))
            {
                (self.take)(rewrite, self.log.as_deref())?;
            }
        }
        Ok(())
    }

    fn selects_pass(&mut self, name: &'static str) -> bool {
        if let Some(&(_, verdict)) = self.passes.iter().find(|(known, _)| *known == name) {
            return verdict;
        }
        let pass = Some(self.model.log_pass(name));
        let verdict = self.filter.includes(pass) && !self.filter.excludes(pass);
        self.passes.push((name, verdict));
        verdict
    }
}

impl<T: FnMut(Rewrite, Option<&str>) -> io::Result<()>> Sink for Selected<'_, T> {
    fn line(&mut self, line: &Line<'_>) -> io::Result<()> {
        let is_selected = self.filter.matches_but_for_pass(line);
        self.rewrites.marked_line(line, is_selected, &mut |rewrite| self.done.push(rewrite));
        if self.done.is_empty() { Ok(()) } else { self.hand_on() }
    }
}

impl<T: FnMut(Rewrite, Option<&str>) -> io::Result<()>> View for Selected<'_, T> {
    fn begin_log(&mut self, name: Option<&str>) -> io::Result<()> {
        self.log = name.map(str::to_owned);
        Ok(())
    }

    fn end_log(&mut self) -> io::Result<()> {
        let mut rewrites = std::mem::take(&mut self.rewrites);
        rewrites.finish(&mut |rewrite| self.done.push(rewrite));
        self.has_seen_overlaps |= rewrites.has_seen_overlaps();
        self.hand_on()
    }
}
