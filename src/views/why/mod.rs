//! The compiler's decisions, function by function.

mod report;
mod selection;

pub use report::{Layout, Listed, Report, subject_label};
pub use selection::Selection;

use crate::analysis::filter::{Criteria, did_you_mean};
use crate::decode::{Line, Sink};
use crate::model::Model;
use crate::views::View;
use anyhow::bail;
use std::io;

/// Which decisions to list.
#[derive(Debug, Default, Clone, clap::Args)]
#[group(id = "why-options")]
pub struct Options {
    /// Only these kinds, such as inline, vectorize, unroll, slp, spill or legalize
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    pub kind: Vec<String>,
    /// Only what was not done
    #[arg(long)]
    pub missed: bool,
}

/// Collects the decisions of some logs.
pub struct Why<'m> {
    selection: Selection<'m>,
    options: Options,
    log: Option<String>,
    /// Decisions that `options` leave out.
    left_out: usize,
    pub report: Report,
}

impl<'m> Why<'m> {
    /// Fails on a bad filter or rule, and on a kind that no rule has.
    pub fn new(model: &'m Model, criteria: &Criteria, options: &Options) -> anyhow::Result<Self> {
        let selection = Selection::new(model, criteria)?;
        let known = selection.reader.kind_names();
        if let Some(kind) = options.kind.iter().find(|kind| !known.contains(&kind.as_str())) {
            let advice = did_you_mean(kind, known.iter().copied());
            let advice = advice.unwrap_or_else(|| format!("; there are {}", known.join(", ")));
            bail!("--kind: no kind of decision is named '{kind}'{advice}");
        }
        let options = options.clone();
        Ok(Why { selection, options, log: None, left_out: 0, report: Report::default() })
    }

    /// One line for the user, once the logs have gone by without a decision to list.
    pub fn why_there_is_none(&self) -> String {
        if let Some(complaint) = self.selection.complaint() {
            return complaint;
        }
        match &self.options.kind[..] {
            _ if self.options.missed && self.left_out > 0 => "nothing was missed".to_owned(),
            [] => "the log has no decision that passtrace can read".to_owned(),
            kinds => format!(
                "the log has no such decision; -debug-only={} prints them",
                self.selection.reader.passes(kinds).join(",")
            ),
        }
    }
}

impl Sink for Why<'_> {
    fn line(&mut self, line: &Line<'_>) -> io::Result<()> {
        self.selection.line(line);
        Ok(())
    }
}

impl View for Why<'_> {
    fn begin_log(&mut self, name: Option<&str>) -> io::Result<()> {
        self.log = name.map(str::to_owned);
        Ok(())
    }

    fn end_log(&mut self) -> io::Result<()> {
        let Options { kind: kinds, missed } = &self.options;
        for decision in self.selection.finish() {
            if !kinds.is_empty() && !kinds.contains(&decision.kind) {
                continue;
            }
            if *missed && decision.done != Some(false) {
                self.left_out += 1;
            } else {
                self.report.decisions.push(Listed { log: self.log.clone(), decision });
            }
        }
        Ok(())
    }
}
