//! Takes a log from a file or a pipe through the decoder and the analysis stage.

pub use super::decoding::Ending;

use super::decoding::{Decoded, Decoding};
use super::status::tell;
use crate::analysis::filter::Filter;
use crate::analysis::rewrites::Rewrite;
use crate::analysis::stage::{EventSink, RewriteFindings, Stage};
use crate::analysis::{Event, View, Wants};
use crate::checkout::Patterns;
use crate::decode::Findings;
use crate::input::{Input, remarks_file};
use crate::ir::Notation;
use crate::match_tables::MatchTables;
use crate::model::Model;
use crate::sys::Interrupt;
use std::io;
use std::sync::Arc;

pub struct LogReader<'m> {
    pub model: &'m Model,
    /// The prefix to remove from each line, as for `Decoder::new`.
    pub strip_prefix: Option<regex::bytes::Regex>,
    /// Shows a bar or a count on stderr, if that is a terminal and the log takes a while.
    pub progress: bool,
    pub interrupt: Option<Interrupt>,
    pub filter: Filter<'m>,
    pub match_tables: Option<Arc<MatchTables>>,
    pub scored_line: Option<u64>,
    pub patterns: Patterns,
}

impl LogReader<'_> {
    /// Hands the events of `input` to `view`. After a fault, that has had the lines before it.
    pub fn decode(&mut self, input: Input, view: &mut dyn View) -> anyhow::Result<Findings> {
        match self.read(input, view.wants(), &mut |event| view.take(event))? {
            (.., Ending::Fault(fault)) => Err(fault),
            (findings, ..) => Ok(findings),
        }
    }

    /// Like `decode`, but a fault of the log is an `Ending`, and no error.
    pub fn read(
        &mut self,
        mut input: Input,
        wants: Wants,
        sink: &mut EventSink<'_>,
    ) -> io::Result<(Findings, RewriteFindings, Ending)> {
        let stacks = input.take_stacks().unwrap_or_else(|fault| {
            tell(format!("warning: {fault:#}; the log is read without stacks"));
            None
        });
        let filter = Some(&mut self.filter).filter(|filter| !filter.selects_everything());
        let tables = self.match_tables.as_deref().map(MatchTables::reader);
        let mut stage = Stage::new(self.model, wants, filter.map(|filter| filter as _), tables);
        if let Some(path) = &input.remarks {
            let name = path.display().to_string();
            let read = remarks_file::open(path).and_then(|file| stage.read_remarks(&name, file));
            read.map_err(|error| io::Error::other(format!("{name}: {error}")))?;
        }

        let sink = &mut |event: Event<'_>| match event {
            Event::Rewrite(rewrite) => {
                sink(Event::Rewrite(placed(rewrite, &self.patterns).as_ref().unwrap_or(rewrite)))
            }
            event => sink(event),
        };
        let decoding = Decoding {
            model: self.model,
            strip_prefix: self.strip_prefix.clone(),
            scored_line: self.scored_line,
            shows_progress: self.progress,
            interrupt: self.interrupt.as_ref(),
            is_live: wants.contains(Wants::LIVE),
        };
        let (findings, ending) = decoding.run(input, stacks, &mut |decoded| match decoded {
            Decoded::Lines(batch) => stage.feed(batch, sink),
            Decoded::Pause { is_quiet } => sink(Event::Pause { is_quiet }),
        })?;
        Ok((findings, stage.finish(sink)?, ending))
    }
}

/// An MLIR rewrite with the place of its pattern, if a checkout has that.
fn placed(rewrite: &Rewrite, patterns: &Patterns) -> Option<Rewrite> {
    let lacks_place = rewrite.rule_at.is_none() && rewrite.driver.notation() == Notation::Mlir;
    let place = patterns.place_of(rewrite.rule.as_deref().filter(|_| lacks_place)?)?;
    Some(Rewrite { rule_at: Some(place.to_owned()), ..rewrite.clone() })
}
