//! Counts the weights in labelled logs: which site follows which, and what each one's lines look like.

use crate::catalog::fields::quoted;
use crate::catalog::read_text;
use crate::error::Error;
use crate::model::{Fitter, Model, Reading, Release, WEAK};
use crate::tables::{CatalogSet, Feature, Printer, SiteId, Tally, Transition, UNKNOWN_SITE};
use bstr::ByteSlice;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};

const MAX_LABELS_MIB: u64 = 1024;
/// A feature that has less than this share of a site's lines, and was seen once, is chance.
const MIN_SHARE_OF_RARE: u32 = 100;

#[derive(Default)]
struct Counts {
    lines: Tally,
    in_module: u32,
    features: BTreeMap<Feature, Tally>,
    next: BTreeMap<SiteId, Transition>,
}

/// One row of a labels file. `tests/oracle/README.md` describes them.
struct Label<'t> {
    lines: usize,
    file: &'t str,
    span: (u32, u32),
    function: &'t str,
}

/// A line that has been counted.
#[derive(Clone)]
struct Counted<'t> {
    site: SiteId,
    features: Vec<Feature>,
    function: &'t str,
}

pub(crate) struct Learner<'m> {
    model: &'m Model,
    fitter: Fitter<'m>,
    release: Release,
    catalog: CatalogSet,
    /// The sites of each file, by line. Those of all generated files have no path.
    sites: FxHashMap<&'m str, Vec<(u32, SiteId)>>,
    counts: BTreeMap<SiteId, Counts>,
}

impl<'m> Learner<'m> {
    pub fn new(model: &'m Model, release: Release) -> Result<Self, Error> {
        let tables = &model.tables;
        let catalog = tables
            .catalog_of(release)
            .ok_or_else(|| Error::Invalid(format!("LLVM {release} is not built in")))?;
        let mut sites: FxHashMap<&str, Vec<(u32, SiteId)>> = FxHashMap::default();
        for origin in tables.origins.iter().filter(|origin| origin.place.catalog == catalog) {
            let path = origin.place.line.map_or("", |_| &tables[origin.place.path]);
            sites.entry(path).or_default().push((origin.place.line.unwrap_or(0), origin.site));
        }
        Ok(Learner {
            model,
            fitter: Fitter::new(model),
            release,
            catalog,
            sites,
            counts: BTreeMap::new(),
        })
    }

    /// Adds one log.
    pub fn count(&mut self, log: impl Read, labels: impl Read) -> Result<(), Error> {
        let labels = read_text(labels, "labels", MAX_LABELS_MIB)?;
        let mut lines = BufReader::new(log).split(b'\n');
        let (mut previous, mut previous_of_a_pass): (Option<Counted>, Option<Counted>) =
            (None, None);
        for (row, number) in labels.lines().zip(1..) {
            let label = Label::parse(row)
                .ok_or_else(|| Error::Invalid(format!("row {number} of the labels is damaged")))?;
            for _ in 0..label.lines {
                let text = lines
                    .next()
                    .ok_or_else(|| Error::Invalid("the labels are for a longer log".into()))??;
                if text.trim().is_empty() {
                    continue;
                }
                let reading = self.model.read(&text);
                let site = self.site_of(&label, &reading, previous.as_ref().map(|line| line.site));
                let (line, begins) = self.count_line(site, &reading, &label, previous.as_ref());
                if begins && let Some(before) = &previous {
                    self.count_transition(before, &line);
                    // The order of passes is the same with markers between them.
                    if !self.has_pass(before.site)
                        && self.has_pass(site)
                        && let Some(before) = &previous_of_a_pass
                    {
                        self.count_transition(before, &line);
                    }
                }
                if self.has_pass(site) {
                    previous_of_a_pass = Some(line.clone());
                }
                previous = Some(line);
            }
        }
        Ok(())
    }

    fn has_pass(&self, site: SiteId) -> bool {
        !self.model.tables[site].origins.is_empty()
    }

    fn site_of(&mut self, label: &Label, reading: &Reading, previous: Option<SiteId>) -> SiteId {
        let tables = &self.model.tables;
        if label.file.is_empty() {
            let printers = reading.telling().flat_map(|(pattern, _)| &tables[pattern].printers);
            let ruled = printers
                .filter_map(
                    |printer| if let Printer::Site(site) = printer { Some(*site) } else { None },
                )
                .find(|&site| !self.has_pass(site));
            let dumps = |site: &SiteId| {
                !self.has_pass(*site) && tables[*site].speech.says.iter().any(|say| say.role.dumps)
            };
            return previous
                .filter(dumps)
                .filter(|_| ruled.is_none())
                .or(ruled)
                .unwrap_or(UNKNOWN_SITE);
        }
        let path = if label.span.0 == 0 { "" } else { label.file };
        let in_span = self
            .sites
            .get(path)
            .into_iter()
            .flatten()
            .filter(|(line, _)| (label.span.0..=label.span.1).contains(line));
        let mut fit = |site| {
            [true, false]
                .map(|first| {
                    self.fitter.by_source(site, reading, first).map_or(0.0, |fit| fit.score)
                })
                .into_iter()
                .fold(0.0, f32::max)
        };
        in_span
            .map(|&(_, site)| (fit(site), site))
            .rev()
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map_or(UNKNOWN_SITE, |(_, site)| site)
    }

    /// Labels do not say where one use of a site ends and the next begins, so its messages decide.
    fn count_line<'t>(
        &mut self,
        site: SiteId,
        reading: &Reading,
        label: &Label<'t>,
        previous: Option<&Counted>,
    ) -> (Counted<'t>, bool) {
        let [as_first, as_later] =
            [true, false].map(|first| self.fitter.by_source(site, reading, first));
        let dumps = self.model.tables[site].speech.says.iter().any(|say| say.role.dumps);
        let later_score = as_later.map(|fit| fit.score).or(dumps.then_some(1.0));
        let begins = previous
            .is_none_or(|before| before.site != site || before.function != label.function)
            || as_first.is_some_and(|first| later_score.is_none_or(|later| first.score > later));
        let is_worded =
            (if begins { as_first } else { as_later }).is_some_and(|fit| fit.evidence >= WEAK);
        let mut features: Vec<Feature> =
            reading.best().map(|(pattern, _)| Feature::Pattern(pattern)).into_iter().collect();
        features.extend((!is_worded).then_some(Feature::Look(reading.look)));

        if begins && let Some(before) = previous {
            self.tally(before, |tally| tally.last += 1);
        }
        let line = Counted { site, features, function: label.function };
        self.tally(&line, |tally| *(if begins { &mut tally.first } else { &mut tally.later }) += 1);
        self.counts.entry(site).or_default().in_module +=
            u32::from(begins && label.function.is_empty());
        (line, begins)
    }

    fn tally(&mut self, line: &Counted, add: impl Fn(&mut Tally)) {
        let counts = self.counts.entry(line.site).or_default();
        add(&mut counts.lines);
        line.features.iter().for_each(|&feature| add(counts.features.entry(feature).or_default()));
    }

    fn count_transition(&mut self, from: &Counted, to: &Counted) {
        let transition = self.counts.entry(from.site).or_default().next.entry(to.site).or_default();
        transition.count += 1;
        transition.function_changes += u32::from(from.function != to.function);
    }

    /// Writes the weights, in an order that depends on names alone.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let tables = &self.model.tables;
        let keys = tables.site_keys(self.catalog);
        let key = |site: &SiteId| {
            keys[site.0 as usize].as_deref().filter(|_| *site != UNKNOWN_SITE).map(quoted)
        };
        let numbers = |tally: &Tally| format!("{} {} {}", tally.first, tally.later, tally.last);
        writeln!(
            out,
            "# Made by `passtrace catalog learn`; docs/catalogs.md has the format.\nrelease {}",
            self.release
        )?;
        let sites: BTreeMap<String, &Counts> =
            self.counts.iter().filter_map(|(site, counts)| Some((key(site)?, counts))).collect();
        for (name, counts) in sites {
            writeln!(out, "site {name} {} {}", numbers(&counts.lines), counts.in_module)?;
            let is_chance = |tally: &Tally| {
                tally.first + tally.later == 1
                    && counts.lines.first + counts.lines.later > MIN_SHARE_OF_RARE
            };
            let features = counts.features.iter().filter(|(_, tally)| !is_chance(tally)).map(
                |(feature, tally)| match feature {
                    Feature::Look(look) => {
                        format!("  look {} {}", quoted(&look.to_string()), numbers(tally))
                    }
                    Feature::Pattern(pattern) => format!(
                        "  message {} {}",
                        quoted(&tables[tables[*pattern].message]),
                        numbers(tally)
                    ),
                },
            );
            let next = counts.next.iter().filter_map(|(site, seen)| {
                Some(format!("  next {} {} {}", key(site)?, seen.count, seen.function_changes))
            });
            let mut rows: Vec<String> = features.chain(next).collect();
            rows.sort();
            rows.iter().try_for_each(|row| writeln!(out, "{row}"))?;
        }
        Ok(())
    }
}

impl<'t> Label<'t> {
    fn parse(row: &'t str) -> Option<Self> {
        let [lines, _pass, file, first, last, _source_function, function, ..] =
            row.split('\t').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        Some(Label {
            lines: lines.parse().ok()?,
            file,
            span: (first.parse().unwrap_or(0), last.parse().unwrap_or(0)),
            function,
        })
    }
}
