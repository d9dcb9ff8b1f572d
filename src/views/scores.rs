//! The candidates for one line of a log, with the terms of each one's score.

use super::View;
use crate::decode::{Line, Scored, Sink};
use crate::model::{Model, Release, SiteId};
use crate::render::Source;
use crate::render::page::{Block, Report};
use crate::render::table::{Cell, Column, Table};
use serde::Serialize;
use std::io;

const LEGEND: &str =
    "In nats; the total is their sum. Later lines may make a lower one the choice.";

/// Keeps what the decoder chose for one line.
pub struct Scores {
    line: u64,
    text: Option<String>,
    chosen: Option<SiteId>,
}

#[derive(Serialize)]
pub struct ScoreReport {
    line: u64,
    text: String,
    candidates: Vec<Candidate>,
}

#[derive(Serialize)]
struct Candidate {
    chosen: bool,
    pass: Option<String>,
    site: String,
    /// The site of the line before, unless this one goes on.
    after: Option<String>,
    history: f32,
    transition: f32,
    prior: f32,
    emission: f32,
}

impl Scores {
    pub fn new(line: u64) -> Scores {
        Scores { line, text: None, chosen: None }
    }

    /// `None` if the log ended before the line.
    pub fn report(
        self,
        model: &Model,
        candidates: &[Scored],
        release: Option<Release>,
    ) -> Option<ScoreReport> {
        let name = |site| match model.placement(site, release).origin {
            None => format!("({})", model.name_of_no_pass(site)),
            origin => Source::of(model, origin).site(),
        };
        let candidate = |&Scored { step, after, history, transition, emission, prior }| Candidate {
            chosen: self.chosen == Some(step.site),
            pass: step.pass.map(|pass| model.pass_name(pass).to_owned()),
            site: name(step.site),
            after: step.begins.then(|| name(after)),
            history,
            transition,
            prior,
            emission,
        };
        let candidates = candidates.iter().map(candidate).collect();
        Some(ScoreReport { line: self.line, text: self.text?, candidates })
    }
}

impl View for Scores {
    fn watched_line(&self) -> Option<u64> {
        Some(self.line)
    }
}

impl Sink for Scores {
    fn line(&mut self, line: &Line<'_>) -> io::Result<()> {
        if line.number == self.line {
            (self.text, self.chosen) =
                (Some(String::from_utf8_lossy(line.text).into()), line.site());
        }
        Ok(())
    }
}

impl Report for ScoreReport {
    fn page(&self) -> Vec<Block> {
        let names = ["", "pass", "site", "after"].map(Column::whole);
        let terms = ["history", "transition", "prior", "emission", "total"].map(Column::number);
        let mut table = Table::new(names.into_iter().chain(terms));
        for row in &self.candidates {
            let names = [
                Cell::from(if row.chosen { "chosen" } else { "" }.to_owned()),
                Cell::pass_or_none(row.pass.as_deref()),
                row.site.clone().into(),
                row.after.as_deref().unwrap_or("(goes on)").to_owned().into(),
            ];
            let terms = [row.history, row.transition, row.prior, row.emission];
            let terms = terms.into_iter().chain([terms.iter().sum()]);
            table.push(names.into_iter().chain(terms.map(|nats| format!("{nats:.1}").into())));
        }
        let line = Block::Heading(format!("line {}: ", self.line), self.text.clone());
        match self.candidates[..] {
            [] => vec![line, Block::Note("It is blank or binary, so it is not scored.".into())],
            _ => vec![line, Block::Table(table), Block::Note(LEGEND.into())],
        }
    }
}
