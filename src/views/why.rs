//! The compiler's decisions, in the order of the logs.

mod left_out;

use crate::analysis::decisions::Decision;
use crate::analysis::{Event, View, Wants};
use crate::ir::demangle;
use crate::text::fit;
use left_out::{LeftOut, put_costliest_spills_first};
use serde::Serialize;
use std::io;

const MAX_SUBJECT_WIDTH: usize = 72;

#[derive(Default)]
pub struct Why {
    /// If there are none, every kind is wanted.
    pub kinds: Vec<String>,
    /// One of `kinds` is read only on request.
    pub has_request: bool,
    pub only_missed: bool,
    pub decisions: Vec<Listed>,
    pub has_left_out: bool,
    /// Leaves out what is of no use to a Python programmer, and counts it.
    pub left_out: Option<LeftOut>,
    /// People read the list, so the costliest spills come first.
    pub is_for_people: bool,
    log: Option<String>,
    of_this_log: Vec<Decision>,
}

#[derive(Debug, Serialize)]
pub struct Listed {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
    #[serde(flatten)]
    pub decision: Decision,
}

impl Why {
    pub fn new(kinds: Vec<String>, only_missed: bool) -> Why {
        Why { kinds, only_missed, ..Why::default() }
    }
}

impl View for Why {
    fn wants(&self) -> Wants {
        if self.has_request { Wants::DECISIONS | Wants::KINDS_ON_REQUEST } else { Wants::DECISIONS }
    }

    fn take(&mut self, event: Event<'_>) -> io::Result<()> {
        match event {
            Event::LogBegins(name) => self.log = name.map(str::to_owned),
            Event::Decision(it) if !self.kinds.is_empty() && !self.kinds.contains(&it.kind) => {}
            Event::Decision(it) if self.only_missed && it.done != Some(false) => {
                self.has_left_out = true
            }
            Event::Decision(decision) => self.of_this_log.push(*decision),
            Event::Line(line) => self.left_out.iter_mut().for_each(|it| it.line(line.body())),
            Event::LogEnds => {
                self.of_this_log.sort_by_key(|decision| decision.line);
                self.left_out.iter_mut().for_each(|it| it.remove_from(&mut self.of_this_log));
                if self.is_for_people {
                    put_costliest_spills_first(&mut self.of_this_log);
                }
                let listed = |decision| Listed { log: self.log.clone(), decision };
                self.decisions.extend(self.of_this_log.drain(..).map(listed));
            }
            _ => {}
        }
        Ok(())
    }
}

/// `call helper`, `loop for.body`, or the variable that a spill holds.
pub fn subject_label(decision: &Decision, demangles: bool) -> String {
    let variable = decision.variable.as_deref().filter(|_| decision.kind == "spill");
    let subject = demangle::in_table(variable.unwrap_or(&decision.subject), demangles);
    format!("{} {}", decision.noun, fit(&subject, MAX_SUBJECT_WIDTH)).trim_start().to_owned()
}
