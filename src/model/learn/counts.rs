//! Counts which site follows which, and what each one's lines look like.

use super::labels::{LabelledLine, LabelledLogs};
use crate::catalog::fields::quoted;
use crate::catalog::tables::{
    CUT_SITE, Feature, SiteId, Tables, Tally, Transition, constants::evidence::WEAK,
};
use crate::catalog::{Error, Release};
use crate::model::{compiled::Model, emission::Emitter};
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::rc::Rc;

/// A feature that a site had only once in more lines than this is dropped as chance.
const MAX_LINES_FOR_ONCE: u32 = 100;

#[derive(Default)]
pub struct Counts(BTreeMap<SiteId, OfSite>);

#[derive(Default)]
struct OfSite {
    lines: Tally,
    in_module: u32,
    features: BTreeMap<Feature, Tally>,
    next: BTreeMap<SiteId, Transition>,
}

struct Counted {
    site: SiteId,
    features: Vec<Feature>,
    ir_function: String,
    begins: bool,
}

impl Counts {
    pub fn count(model: &Model, logs: &LabelledLogs) -> Result<Counts, Error> {
        let (mut counts, mut emitter) = (Counts::default(), Emitter::new(model));
        let has_pass = |line: &Counted| model.tables[line.site].is_in_source();
        let (mut previous, mut previous_of_a_pass): (Option<Rc<Counted>>, Option<Rc<Counted>>) =
            (None, None);
        logs.for_each(model, |line| {
            if line.begins_log {
                (previous, previous_of_a_pass) = (None, None);
            }
            let line =
                Rc::new(Counted::new(&model.tables, &mut emitter, line, previous.as_deref()));
            counts.add_line(&line);
            if let Some(before) = previous.as_ref().filter(|_| line.begins) {
                counts.tally(before, |tally| tally.last += 1);
                counts.add_transition(before, &line);
                // Markers between two passes do not change which follows which.
                if let Some(earlier) =
                    previous_of_a_pass.as_ref().filter(|_| !has_pass(before) && has_pass(&line))
                {
                    counts.add_transition(earlier, &line);
                }
            }
            if has_pass(&line) {
                previous_of_a_pass = Some(line.clone());
            }
            previous = Some(line);
        })?;
        Ok(counts)
    }

    /// Writes in an order that depends on names alone.
    pub fn write(&self, tables: &Tables, release: Release, out: &mut dyn Write) -> io::Result<()> {
        let keys = tables.site_keys(release);
        let key = |site: &SiteId| {
            keys[site.0 as usize].as_deref().filter(|_| *site > CUT_SITE).map(quoted)
        };
        let numbers = |tally: &Tally| format!("{} {} {}", tally.first, tally.later, tally.last);
        let named = self.0.iter().filter_map(|(site, counts)| Some((key(site)?, counts)));
        for (name, counts) in named.collect::<BTreeMap<_, _>>() {
            writeln!(out, "site {name} {} {}", numbers(&counts.lines), counts.in_module)?;
            let is_chance =
                |tally: &Tally| tally.total() == 1 && counts.lines.total() > MAX_LINES_FOR_ONCE;
            let features = counts.features.iter().filter(|(_, tally)| !is_chance(tally));
            let features = features.map(|(feature, tally)| {
                let (keyword, text) = match *feature {
                    Feature::Signature(signature) => ("look", signature.to_string()),
                    Feature::Pattern(pattern) => {
                        ("message", tables[tables[pattern].message].to_string())
                    }
                };
                format!("  {keyword} {} {}", quoted(&text), numbers(tally))
            });
            let next = counts.next.iter().filter_map(|(site, seen)| {
                Some(format!("  next {} {} {}", key(site)?, seen.count, seen.function_changes))
            });
            let mut rows: Vec<String> = features.chain(next).collect();
            rows.sort();
            rows.iter().try_for_each(|row| writeln!(out, "{row}"))?;
        }
        Ok(())
    }

    fn add_line(&mut self, line: &Counted) {
        self.tally(line, |tally| {
            *(if line.begins { &mut tally.first } else { &mut tally.later }) += 1
        });
        self.0.entry(line.site).or_default().in_module +=
            u32::from(line.begins && line.ir_function.is_empty());
    }

    fn tally(&mut self, line: &Counted, add: impl Fn(&mut Tally)) {
        let counts = self.0.entry(line.site).or_default();
        add(&mut counts.lines);
        line.features.iter().for_each(|&feature| add(counts.features.entry(feature).or_default()));
    }

    fn add_transition(&mut self, from: &Counted, to: &Counted) {
        let transition = self.0.entry(from.site).or_default().next.entry(to.site).or_default();
        transition.count += 1;
        transition.function_changes += u32::from(from.ir_function != to.ir_function);
    }
}

impl Counted {
    /// Labels do not say where one use of a site ends and the next begins, so its messages decide.
    fn new(
        tables: &Tables,
        emitter: &mut Emitter,
        line: &LabelledLine,
        previous: Option<&Counted>,
    ) -> Counted {
        let LabelledLine { site, ref observation, ir_function, .. } = *line;
        let [as_first, as_later] =
            [true, false].map(|is_first| emitter.by_source(site, observation, is_first));
        let later_score = as_later.map(|fit| fit.score).or(tables[site].dumps.then_some(WEAK));
        let begins = previous
            .is_none_or(|before| before.site != site || before.ir_function != ir_function)
            || as_first.is_some_and(|first| later_score.is_none_or(|later| first.score > later));
        let is_worded =
            (if begins { as_first } else { as_later }).is_some_and(|fit| fit.evidence >= WEAK);
        let pattern = observation.best().map(|(pattern, _)| Feature::Pattern(pattern));
        let features = pattern
            .into_iter()
            .chain((!is_worded).then_some(Feature::Signature(observation.signature)))
            .collect();
        Counted { site, features, ir_function: ir_function.to_owned(), begins }
    }
}
