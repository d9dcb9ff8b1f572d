//! Reads logs together with their labels, which `tests/oracle/README.md` describes.

use crate::catalog::tables::{Printer, STATED_SITE, SiteId, UNKNOWN_SITE, rules::Form};
use crate::catalog::{Error, Release, read::read_text};
use crate::model::{
    compiled::Model, emission::Emitter, observation::Observation, statement::Prefixes,
};
use bstr::ByteSlice;
use rustc_hash::FxHashMap;
use std::io::{BufRead, BufReader, Read};

const MAX_LABELS_MIB: u64 = 1024;

/// Opens a log and its labels, anew each time.
pub(crate) type OpenLog<'a> = Box<dyn Fn() -> Result<[Box<dyn Read>; 2], Error> + 'a>;

pub struct LabelledLogs<'a> {
    pub logs: &'a [OpenLog<'a>],
    pub release: Release,
}

/// A line with visible text.
pub struct LabelledLine<'a> {
    pub observation: Observation,
    pub site: SiteId,
    pub ir_function: &'a str,
    pub begins_log: bool,
}

struct Label<'t> {
    lines: usize,
    file: &'t str,
    span: (u32, u32),
    ir_function: &'t str,
}

/// Finds the site that a label means.
struct Sites<'m> {
    model: &'m Model,
    emitter: Emitter<'m>,
    /// The sites of each file, with their lines. Those of all generated files have no path.
    by_path: FxHashMap<&'m str, Vec<(u32, SiteId)>>,
    /// The report of no pass that this run has begun, and that debug output may interrupt.
    report: Option<SiteId>,
}

impl LabelledLogs<'_> {
    pub fn for_each(
        &self,
        model: &Model,
        mut visit: impl FnMut(&LabelledLine),
    ) -> Result<(), Error> {
        let invalid = |cause: &str| Error::Invalid(cause.to_owned());
        let prefixes = Prefixes::new(model);
        let mut sites = Sites::new(model, self.release);
        for open in self.logs {
            let [log, labels] = open()?;
            let mut lines = BufReader::new(log).split(b'\n');
            let mut previous = None;
            for row in read_text(labels, "labels", MAX_LABELS_MIB)?.lines() {
                let label =
                    Label::parse(row).ok_or_else(|| invalid("a row of labels is damaged"))?;
                for _ in 0..label.lines {
                    let text = lines
                        .next()
                        .ok_or_else(|| invalid("a log is shorter than its labels"))??;
                    if !text.trim().is_empty() {
                        let observation = model.observe(&text);
                        let site = match prefixes.form_of(&text) {
                            Some(Form::EveryLine) => STATED_SITE,
                            _ => sites.find(&label, &observation, previous),
                        };
                        let begins_log = previous.replace(site).is_none();
                        visit(&LabelledLine {
                            observation,
                            site,
                            ir_function: label.ir_function,
                            begins_log,
                        });
                    }
                }
            }
        }
        Ok(())
    }
}

impl<'t> Label<'t> {
    fn parse(row: &'t str) -> Option<Self> {
        let fields: Vec<&str> = row.split('\t').collect();
        let [lines, _pass, file, first, last, _source_function, ir_function, ..] = fields[..]
        else {
            return None;
        };
        let span = (first.parse().unwrap_or(0), last.parse().unwrap_or(0));
        Some(Label { lines: lines.parse().ok()?, file, span, ir_function })
    }
}

impl<'m> Sites<'m> {
    fn new(model: &'m Model, release: Release) -> Self {
        let tables = &model.tables;
        let mut by_path: FxHashMap<&str, Vec<(u32, SiteId)>> = FxHashMap::default();
        let origins = tables.origins.iter();
        for origin in origins.filter(|one| tables[one.place.catalog].release() == Some(release)) {
            let path = origin.place.line.map_or("", |_| &tables[origin.place.path]);
            by_path.entry(path).or_default().push((origin.place.line.unwrap_or(0), origin.site));
        }
        Sites { model, emitter: Emitter::new(model), by_path, report: None }
    }

    fn find(
        &mut self,
        label: &Label,
        observation: &Observation,
        previous: Option<SiteId>,
    ) -> SiteId {
        self.report.take_if(|_| observation.opens_run);
        if label.file.is_empty() {
            let site = self.of_no_pass(observation, previous);
            if self.model.tables.rules.resuming.contains(&site) {
                self.report = Some(site);
            }
            return site;
        }
        let path = if label.span.0 == 0 { "" } else { label.file };
        let sites = self.by_path.get(path).into_iter().flatten();
        let in_span = sites.filter(|(line, _)| (label.span.0..=label.span.1).contains(line));
        let mut score = |site| {
            let fits =
                [true, false].map(|is_first| self.emitter.by_source(site, observation, is_first));
            fits.into_iter().flatten().map(|fit| fit.score).fold(0.0, f32::max)
        };
        let scored = in_span.rev().map(|&(_, site)| (score(site), site));
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(UNKNOWN_SITE, |(_, site)| site)
    }

    /// Labels do not tell apart the kinds of text that no debug macro printed, so the rules do.
    fn of_no_pass(&self, observation: &Observation, previous: Option<SiteId>) -> SiteId {
        let tables = &self.model.tables;
        let printers = observation.telling().flat_map(|(pattern, _)| &tables[pattern].printers);
        let ruled = printers.filter_map(Printer::site).find(|&site| !tables[site].is_in_source());
        let dumping = previous.filter(|&site| !tables[site].is_in_source() && tables[site].dumps);
        ruled.or(dumping).or(self.report).unwrap_or(UNKNOWN_SITE)
    }
}
