//! The candidates for one line of a log, with the terms of each one's score.

use super::Source;
use crate::analysis::{Event, View};
use crate::decode::Scored;
use crate::model::{Model, Release, SiteId};
use serde::Serialize;
use std::io;

pub struct Scores {
    line: u64,
    text: Option<String>,
    chosen: Option<SiteId>,
}

#[derive(Serialize)]
pub struct ScoreReport {
    pub line: u64,
    pub text: String,
    pub candidates: Vec<Candidate>,
}

#[derive(Serialize)]
pub struct Candidate {
    pub chosen: bool,
    pub pass: Option<String>,
    pub site: String,
    /// The site of the line before, unless this one goes on.
    pub after: Option<String>,
    pub history: f32,
    pub transition: f32,
    pub prior: f32,
    pub emission: f32,
}

impl Scores {
    pub fn new(line: u64) -> Scores {
        Scores { line, text: None, chosen: None }
    }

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
    fn take(&mut self, event: Event<'_>) -> io::Result<()> {
        if let Event::Line(line) = event
            && line.number == self.line
        {
            (self.text, self.chosen) =
                (Some(String::from_utf8_lossy(line.text).into()), line.site());
        }
        Ok(())
    }
}
