//! Writes the lines that are shown, in any format, and marks what is not.

mod callers;
mod gap;
mod heading;
mod margin;
mod record;

pub use heading::Headings;

use crate::analysis::AnalysedLine;
use crate::model::{Model, OriginId, PassId};
use crate::render::Screen;
use crate::render::excerpt::{self, Excerpt};
use crate::render::output::Output;
use crate::text::safe;
use crate::views::Source;
use crate::views::runs::Runs;
use crate::views::show::Visibility;
use anstyle::Style;
use margin::{Margin, NUMBER_WIDTH};
use rustc_hash::FxHashMap;
use std::io::{self, Write};
use std::mem::take;
use std::path::Path;
use {callers::Callers, gap::Gap, record::Records};

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum LineFormat {
    #[default]
    Text,
    Raw,
    Jsonl,
    Quickfix,
    Markdown,
}

/// What each format needs to write a line.
pub enum Rows<'a> {
    Text(Margin),
    Raw,
    Jsonl(Records),
    Quickfix {
        source_root: &'a Path,
    },
    /// Its head names what is known only at the end, so the lines wait.
    Markdown {
        excerpt: Excerpt,
        runs: Runs,
        demangle: bool,
    },
}

pub struct Printer<'a> {
    model: &'a Model,
    pub output: Output,
    screen: Screen,
    hides_binary: bool,
    rows: Rows<'a>,
    /// What the format writes about a site, made when the site is first shown.
    labels: FxHashMap<(Option<PassId>, Option<OriginId>, bool), Vec<u8>>,
    row: Vec<u8>,
    gap: Gap,
    headings: Option<Headings>,
    /// The name that is still to be written before the log's first shown line.
    log_name: Option<String>,
    log_is_shown: bool,
    is_mid_line: bool,
    pub has_selected: bool,
    pub callers: Option<Callers>,
    pub excerpt_characters: usize,
}

impl<'a> Printer<'a> {
    pub fn new(
        model: &'a Model,
        rows: Rows<'a>,
        headings: Option<Headings>,
        output: Output,
    ) -> Self {
        let (screen, is_terminal) = (output.screen(), output.is_terminal());
        Printer {
            model,
            output,
            screen,
            hides_binary: is_terminal
                || matches!(rows, Rows::Text(_) | Rows::Quickfix { .. } | Rows::Markdown { .. }),
            rows,
            labels: FxHashMap::default(),
            row: Vec::new(),
            gap: Gap::new(model),
            headings,
            log_name: None,
            log_is_shown: false,
            is_mid_line: false,
            has_selected: false,
            callers: None,
            excerpt_characters: 0,
        }
    }

    /// A log begins, with a name if it is one of several.
    pub fn begin_log(&mut self, name: Option<&str>) {
        self.log_name = name.map(str::to_owned);
        self.log_is_shown = false;
        if let Rows::Jsonl(records) = &mut self.rows {
            records.begin_log(name);
        }
        self.headings.iter_mut().for_each(Headings::restart);
    }

    pub fn line(&mut self, line: &AnalysedLine<'_>, visibility: Visibility) -> io::Result<()> {
        self.has_selected |= visibility == Visibility::Selected;
        if let Some(headings) = &mut self.headings {
            headings.observe(line);
        }
        if let Rows::Markdown { runs, .. } = &mut self.rows {
            runs.observe(line, self.model);
        }
        if visibility == Visibility::Hidden || (line.is_binary() && self.hides_binary) {
            self.gap.add(line);
            return Ok(());
        }
        match &mut self.rows {
            Rows::Markdown { excerpt, .. } => return excerpt.push(line),
            Rows::Raw => return self.write_raw(line),
            Rows::Text(_) => self.write_notes(line, visibility)?,
            _ => {}
        }
        let is_unknown = line.is_unknown() && matches!(self.rows, Rows::Text(_));
        let label =
            self.labels.entry((line.pass(), line.origin(), is_unknown)).or_insert_with(|| {
                let pass = line.pass().map(|pass| self.model.pass_name(pass));
                self.rows.label(
                    pass.or(is_unknown.then_some(crate::text::UNKNOWN)),
                    Source::of(self.model, line.origin()),
                )
            });
        let row = &mut self.row;
        row.clear();
        match &mut self.rows {
            Rows::Text(_) => Margin::push_row(row, line, visibility, label),
            Rows::Jsonl(records) => records.push_row(row, line, label),
            _ => {
                row.extend_from_slice(label);
                crate::text::push_safe(row, line.text);
            }
        }
        if let Some(callers) = &mut self.callers {
            callers.take(
                line,
                (visibility == Visibility::Selected && matches!(self.rows, Rows::Text(_)))
                    .then_some(row),
            );
        }
        row.push(b'\n');
        self.output.write_all(row)
    }

    pub fn end_log(&mut self) -> io::Result<()> {
        if let Rows::Markdown { excerpt, runs, demangle } = &mut self.rows {
            let log = self.log_name.as_deref();
            let text = take(excerpt).markdown(self.model, &take(runs), log, *demangle);
            if self.excerpt_characters > 0 && !text.is_empty() {
                self.output.write_all(excerpt::RULE.as_bytes())?;
            }
            self.excerpt_characters += text.chars().count();
            self.output.write_all(text.as_bytes())?;
        }
        match self.gap.take(self.model) {
            Some(gap) if self.log_is_shown => self.write_gap(&gap),
            _ => Ok(()),
        }
    }

    fn write_raw(&mut self, line: &AnalysedLine<'_>) -> io::Result<()> {
        if self.is_mid_line {
            self.output.write_all(b"\n")?;
        }
        self.is_mid_line = line.raw.last() != Some(&b'\n');
        self.output.write_all(line.raw)
    }

    /// Writes the log's name, the gap and the heading that are due before `line`.
    fn write_notes(&mut self, line: &AnalysedLine<'_>, visibility: Visibility) -> io::Result<()> {
        self.log_is_shown = true;
        if let Some(name) = self.log_name.take() {
            self.write_note(Style::new().bold(), &format!("==> {name} <=="))?;
        }
        if let Some(gap) = self.gap.take(self.model) {
            self.write_gap(&gap)?;
        }
        let headings = self.headings.as_mut();
        match headings.and_then(|headings| {
            headings.before(line, visibility == Visibility::Selected, self.model)
        }) {
            Some(heading) => {
                self.write_note(Style::new().bold(), &format!("{:─<NUMBER_WIDTH$} {heading}", ""))
            }
            None => Ok(()),
        }
    }

    fn write_gap(&mut self, gap: &str) -> io::Result<()> {
        self.write_note(Style::new().dimmed(), &format!("{:>NUMBER_WIDTH$} {gap}", "⋯"))
    }

    fn write_note(&mut self, style: Style, text: &str) -> io::Result<()> {
        writeln!(self.output, "{}", self.screen.paint(style, &safe(text.as_bytes())))
    }
}

impl<'a> Rows<'a> {
    /// `only_passes` are those that will be shown, in order; none if any may be.
    pub fn new(
        model: &Model,
        format: LineFormat,
        source_root: &'a Path,
        only_passes: &[PassId],
        demangle: bool,
        screen: Screen,
    ) -> Self {
        match format {
            LineFormat::Text => Rows::Text(Margin::new(model, only_passes, screen)),
            LineFormat::Raw => Rows::Raw,
            LineFormat::Jsonl => Rows::Jsonl(Records::new(demangle)),
            LineFormat::Markdown => {
                Rows::Markdown { excerpt: Excerpt::default(), runs: Runs::default(), demangle }
            }
            LineFormat::Quickfix => Rows::Quickfix { source_root },
        }
    }

    fn label(&self, pass: Option<&str>, source: Source<'_>) -> Vec<u8> {
        match (self, source) {
            (Rows::Text(margin), _) => margin.label(pass, source),
            (Rows::Jsonl(_), _) => Records::label(pass, source),
            (Rows::Quickfix { source_root }, Source { file: Some(file), line: Some(line), .. }) => {
                // Without a column, vim takes a `:12:` in the text for the line.
                let place = format!("{}:{line}:1: ", source_root.join(file).display());
                safe(place.as_bytes()).into_owned().into_bytes()
            }
            _ => Vec::new(),
        }
    }
}
