//! The summary: counts of lines by pass, message or function, after any alarms.

mod holes;
mod rows;
mod tally;

pub use holes::Filling;
pub use rows::{Row, Subject, has_words};
pub use tally::{Counts, Totals};

use crate::analysis::alarm::{Alarm, AlarmKind};
use crate::analysis::{Event, View, Wants};
use crate::ir::demangle;
use crate::model::Model;
use std::io;
use tally::Tally;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Grouping {
    Pass,
    Message,
    Function,
    SourceFunction,
    RunningPass,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Lines,
    Appearance,
}

pub struct Summary<'m> {
    model: &'m Model,
    demangle: bool,
    log_name: Option<String>,
    pub lines: u64,
    pub tally: Tally,
    pub alarms: Vec<Alarm>,
}

impl<'m> Summary<'m> {
    /// If `expand`, it also collects what fills the holes of messages.
    pub fn new(model: &'m Model, grouping: Grouping, expand: bool, demangle: bool) -> Self {
        let tally = Tally::new(grouping, expand);
        Summary { model, demangle, log_name: None, lines: 0, tally, alarms: Vec::new() }
    }

    /// With `sets_unknown_apart`, unknown lines do not share the row of those of no pass.
    pub fn rows(&self, order: Order, sets_unknown_apart: bool) -> Vec<Row<'_>> {
        rows::of(&self.tally, self.model, order, self.demangle, sets_unknown_apart)
    }
}

impl View for Summary<'_> {
    fn wants(&self) -> Wants {
        Wants::ALARMS
    }

    fn take(&mut self, event: Event<'_>) -> io::Result<()> {
        match event {
            Event::LogBegins(name) => self.log_name = name.map(str::to_owned),
            Event::Line(line) => {
                self.lines += 1;
                if line.is_selected() {
                    self.tally.add(line, self.model);
                }
            }
            Event::Alarm(alarm) => {
                self.alarms.push(displayed(*alarm, self.log_name.clone(), self.demangle))
            }
            _ => {}
        }
        Ok(())
    }
}

/// `alarm` with the name of its log, and its function as the user asked to see it.
pub fn displayed(mut alarm: Alarm, log: Option<String>, demangle: bool) -> Alarm {
    if let AlarmKind::Crash { ir_function: Some(name), .. }
    | AlarmKind::Cycle { ir_function: Some(name), .. } = &mut alarm.kind
    {
        *name = demangle::displayed(name, demangle).into_owned();
    }
    Alarm { log, ..alarm }
}
