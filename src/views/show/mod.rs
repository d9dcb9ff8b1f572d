//! The lines themselves.
//!
//! The filter gives each line a role. Stages, one for each option in use, then change roles, and
//! may hold lines back to do so. Every line reaches the printer, in order, so that it can count
//! the hidden ones.

mod block;
mod callers;
mod context;
mod gap;
mod heading;
mod margin;
mod nested;
mod options;
mod printer;
mod record;
mod stage;
mod value;

pub use callers::{Caller, callers_in};
pub use options::{LineFormat, Options};

use crate::analysis::alarm::Errors;
use crate::analysis::filter::Filter;
use crate::decode::{Line, Sink};
use crate::model::Model;
use crate::render::output::Output;
use crate::views::View;
use printer::{Printer, Rows};
use stage::{Next, Role, Stage};
use std::io::{self, Write};

/// The view that prints lines.
pub struct Show<'a> {
    /// Once it has seen a log, it can say why it selected nothing.
    pub filter: Filter<'a>,
    /// Then `--pass` is the first stage's business, not the filter's.
    is_nested: bool,
    stages: Vec<Box<dyn Stage + 'a>>,
    pub printer: Printer<'a>,
    /// Watches a log of which a filter may swallow an error.
    errors: Option<Errors>,
    /// Those errors, for stderr.
    pub error_reports: Vec<String>,
}

impl<'a> Show<'a> {
    /// A view that writes to `output`.
    pub fn new(
        model: &'a Model,
        filter: Filter<'a>,
        options: &'a Options,
        format: LineFormat,
        demangle: bool,
        output: Output,
    ) -> Self {
        let before = options.before_context.or(options.context).unwrap_or(0);
        let after = options.after_context.or(options.context).unwrap_or(0);
        let chosen = filter.chosen_passes();
        let is_filtered = !filter.selects_everything() || !options.value.is_empty();
        let is_nested = options.nested && !chosen.is_empty();
        let mut stages: Vec<Box<dyn Stage>> = Vec::new();
        if is_nested {
            stages.push(Box::new(nested::Nested::new(model, &chosen)));
        }
        if !options.value.is_empty() {
            stages.push(Box::new(value::Values::new(&options.value)));
        }
        if options.block {
            stages.push(Box::new(block::Blocks::new(model, filter.clone())));
        }
        if before > 0 || after > 0 {
            stages.push(Box::new(context::Context::new(before, after)));
        }
        let only_passes = if stages.is_empty() { &chosen[..] } else { &[] };
        let rows = Rows::new(model, format, options, only_passes, demangle, output.screen());
        let has_headings = is_filtered && format == LineFormat::Text;
        let headings = has_headings.then(|| heading::Headings::new(&options.value, demangle));
        let mut printer = Printer::new(model, rows, headings, output);
        printer.callers = options.stack.then(Default::default);
        let errors = is_filtered.then(Errors::default);
        Show { filter, is_nested, stages, printer, errors, error_reports: Vec::new() }
    }

    /// Lets each stage in turn hand on what it holds.
    fn drain(
        &mut self,
        release: fn(&mut dyn Stage, &mut Next<'_>) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut stages = &mut self.stages[..];
        while let [stage, later @ ..] = stages {
            release(stage.as_mut(), &mut |line, role| {
                pass_on(later, &mut self.printer, line, role)
            })?;
            stages = later;
        }
        Ok(())
    }
}

fn pass_on(
    stages: &mut [Box<dyn Stage + '_>],
    printer: &mut Printer<'_>,
    line: &Line<'_>,
    role: Role,
) -> io::Result<()> {
    match stages {
        [] => printer.line(line, role),
        [stage, later @ ..] => {
            stage.push(line, role, &mut |line, role| pass_on(later, printer, line, role))
        }
    }
}

impl Sink for Show<'_> {
    fn line(&mut self, line: &Line<'_>) -> io::Result<()> {
        if let Some(errors) = &mut self.errors {
            errors.observe(line);
        }
        let is_selected = match self.is_nested {
            true => self.filter.matches_but_for_pass(line),
            false => self.filter.matches(line),
        };
        let role = if is_selected { Role::Selected } else { Role::Hidden };
        pass_on(&mut self.stages, &mut self.printer, line, role)
    }
}

impl View for Show<'_> {
    fn begin_log(&mut self, name: Option<&str>) -> io::Result<()> {
        self.printer.begin_log(name);
        Ok(())
    }

    fn end_log(&mut self) -> io::Result<()> {
        if let Some(errors) = &mut self.errors {
            self.error_reports.extend(std::mem::take(errors).finish().reports());
        }
        self.drain(|stage, next| stage.finish(next))?;
        self.printer.end_log()
    }

    fn is_live(&self) -> bool {
        self.printer.is_terminal
    }

    fn pause(&mut self, quiet: bool) -> io::Result<()> {
        if quiet && self.is_live() {
            self.drain(|stage, next| stage.hurry(next))?;
        }
        if quiet || self.is_live() { self.printer.output.flush() } else { Ok(()) }
    }
}
