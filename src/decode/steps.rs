//! The likely ways to get from one site to a line of some class.

use super::classes::ClassId;
use super::setting::Setting;
use crate::catalog::FUNCTION_HOLE;
use crate::catalog::tables::{FileId, MessageId, Printer, RULES, SiteId, UNKNOWN_SITE, USER, WEAK};
use crate::model::{Emission, Fitter, Model, Reading, STRONG};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// Steps this far behind the best are dropped.
pub const BEAM: f32 = 13.0;
const MAX_BEGINNINGS: usize = 5;

const OTHER_RELEASE: f32 = -7.0;
const OTHER_TARGET: f32 = -8.0;
const USERS_SITE: f32 = 1.5;
/// With no neighbour to go by, the user's site wins even over the loudest built-in one.
const USERS_SITE_AT_START: f32 = 5.0;
/// No site scores more for a line that holds none of its words.
const BEST_WITHOUT_WORDS: f32 = 1.0;
/// For a site whose output is entered in the middle, as when its first line was glued to another.
const MIDWAY: f32 = -7.0;
const MIDWAY_AT_START: f32 = -1.5;
/// Few logs have `-print-after-all`, so a dump with no heading is more often a pass's.
const MIDWAY_IN_NO_PASS: f32 = -4.0;
/// Of the sites that could print a line midway, only the commonest are tried.
const MAX_MIDWAY: usize = 8;
/// A site that speaks outside any one function this often belongs to a module pass.
const MODULE_SHARE: f32 = 0.8;

/// After a beginning that scores less than the first, no line is certain until one scores the second.
const SURPRISING: f32 = -6.0;
const FIRM: f32 = 0.5;

/// One site printing one line.
#[derive(Debug, Clone, Copy)]
pub struct Step {
    pub site: SiteId,
    /// The message that the line matches, or with which the site is known to begin.
    pub message: Option<MessageId>,
    /// The chance that the IR function changed just before, if `begins`.
    pub function_change: f32,
    pub newlines_before: u8,
    /// The site's output begins here.
    pub begins: bool,
    /// `message` has a hole for the IR function, and matches well enough for that to be read.
    pub names_function: bool,
    /// Nothing says that the site prints such a line.
    pub is_guess: bool,
    /// Whether the step gives the path a footing, takes it away, or leaves it as it is.
    pub footing: Option<bool>,
    /// `function_change` rests on enough counts.
    pub is_change_known: bool,
    pub in_module: bool,
}

#[derive(Clone, Copy)]
pub struct ScoredStep {
    pub step: Step,
    pub score: f32,
    /// What it then scores for the site to end, and to go on.
    pub end: f32,
    pub go_on: f32,
    /// The site's file, unless it is of no pass.
    pub file: Option<FileId>,
}

/// A site that a line names by its text, however it is reached.
struct Named {
    site: SiteId,
    emission: Emission,
    is_midway: bool,
}

pub struct Steps<'m> {
    model: &'m Model,
    fitter: Fitter<'m>,
    named: FxHashMap<ClassId, Rc<[Named]>>,
    /// For each site, those with no words of their own that may well follow it.
    wordless_neighbours: FxHashMap<SiteId, Rc<[SiteId]>>,
    /// The beginnings under consideration, with their scores.
    found: Vec<(SiteId, Emission, f32)>,
}

impl<'m> Steps<'m> {
    pub fn new(model: &'m Model) -> Self {
        let (named, wordless_neighbours, found) = Default::default();
        Steps { model, fitter: Fitter::new(model), named, wordless_neighbours, found }
    }

    pub fn forget_classes(&mut self) {
        self.named.clear();
    }

    /// The step in which `site` goes on with the line, and how far it falls short of a dump's.
    pub fn going_on(&mut self, site: SiteId, reading: &Reading) -> (ScoredStep, f32) {
        let emission =
            self.fitter.fit(site, reading, false).expect("any line may go on with a site");
        let shortfall = if emission.is_guess {
            0.0
        } else {
            self.fitter.best_in_a_dump(reading) - emission.score
        };
        (self.scored(None, site, reading, &emission, emission.score), shortfall.max(0.0))
    }

    /// Adds the steps in which a site begins with the line after `from`, best first.
    pub fn add_beginnings(
        &mut self,
        from: SiteId,
        class: ClassId,
        reading: &Reading,
        setting: Setting,
        steps: &mut Vec<ScoredStep>,
    ) {
        self.found.clear();
        let mut best = f32::MIN;
        let tables = &self.model.tables;
        let midway = |site: SiteId| match from {
            UNKNOWN_SITE if tables[site].has_pass() => MIDWAY_AT_START,
            UNKNOWN_SITE => MIDWAY_AT_START + MIDWAY_IN_NO_PASS,
            _ => MIDWAY,
        };
        for named in self.named(class, reading).iter() {
            let cost = match from {
                _ if named.is_midway => midway(named.site),
                UNKNOWN_SITE if tables[named.site].catalogs & USER != 0 => USERS_SITE_AT_START,
                _ => 0.0,
            };
            self.consider(
                from,
                named.site,
                named.emission,
                cost + self.in_setting(named.site, named.emission.message, setting),
                &mut best,
            );
        }
        if best - BEAM < BEST_WITHOUT_WORDS {
            let look =
                self.model.priors.looks.get(&reading.look).filter(|_| reading.evidence() < STRONG);
            let beginners = look.iter().flat_map(|look| look.beginners.iter().take(MAX_MIDWAY));
            let neighbours = self.wordless_neighbours(from);
            for &site in neighbours.iter().chain(beginners).chain(&[UNKNOWN_SITE]) {
                if let Some(emission) = self.fitter.fit(site, reading, true) {
                    self.consider(
                        from,
                        site,
                        emission,
                        self.in_setting(site, None, setting),
                        &mut best,
                    );
                }
            }
            for &site in look.iter().filter(|_| from == UNKNOWN_SITE).flat_map(|look| &look.dumps) {
                if let Some(emission) = self.fitter.fit(site, reading, false) {
                    let guess = Emission { is_guess: true, ..emission };
                    self.consider(
                        from,
                        site,
                        guess,
                        midway(site) + self.in_setting(site, None, setting),
                        &mut best,
                    );
                }
            }
        }
        self.found.retain(|found| found.2 > best - BEAM);
        self.found.sort_by(|a, b| b.2.total_cmp(&a.2));
        let first = steps.len();
        for (site, emission, score) in &self.found {
            let taken = &steps[first..];
            if taken.len() < MAX_BEGINNINGS && taken.iter().all(|other| other.step.site != *site) {
                steps.push(self.scored(Some(from), *site, reading, emission, *score));
            }
        }
    }

    fn consider(
        &mut self,
        from: SiteId,
        site: SiteId,
        emission: Emission,
        cost: f32,
        best: &mut f32,
    ) {
        let Model { tables, priors, catalogs, .. } = self.model;
        if emission.score + cost > *best - BEAM && tables[site].catalogs & catalogs != 0 {
            let score = emission.score + cost + priors.follows(tables, from, site);
            *best = best.max(score);
            self.found.push((site, emission, score));
        }
    }

    /// `after` is the site before, if the step begins `site`'s output.
    fn scored(
        &self,
        after: Option<SiteId>,
        site: SiteId,
        reading: &Reading,
        emission: &Emission,
        score: f32,
    ) -> ScoredStep {
        let Model { tables, priors, .. } = self.model;
        let (function_change, times_seen) =
            after.map_or((0.0, 0), |from| priors.function_change(tables, from, site));
        let counts = tables[site].counts.as_deref();
        // A line that any dump may hold does not say whose dump it is.
        let is_firm = score >= FIRM
            && self.fitter.best_in_a_dump(reading) == 0.0
            && (after.is_none() || emission.role.first);
        let step = Step {
            site,
            message: emission.message,
            function_change,
            newlines_before: emission.role.newlines_before,
            begins: after.is_some(),
            names_function: emission.evidence >= WEAK
                && emission.message.is_some_and(|message| tables[message].contains(FUNCTION_HOLE)),
            is_guess: emission.is_guess,
            footing: match score {
                _ if site == UNKNOWN_SITE => Some(false),
                _ if is_firm => Some(true),
                ..SURPRISING if after.is_some() => Some(false),
                _ => None,
            },
            is_change_known: times_seen >= 3,
            in_module: counts.is_some_and(|counts| {
                counts.in_module as f32 > MODULE_SHARE * counts.lines.first as f32
            }),
        };
        let end = self.fitter.chance_of_end(site, reading, emission, after.is_some());
        // A dump goes on for nothing, or its length would count against sites that were never seen.
        let go_on = if after.is_none() && end < 0.5 { 0.0 } else { (1.0 - end).ln() };
        let file = tables[site].has_pass().then_some(tables[site].file);
        ScoredStep { step, score, end: end.ln(), go_on, file }
    }

    fn in_setting(&self, site: SiteId, message: Option<MessageId>, setting: Setting) -> f32 {
        let tables = &self.model.tables;
        let entry = &tables[site];
        let is_other_target = tables[entry.file]
            .target
            .zip(setting.target)
            .is_some_and(|(own, current)| own != current);
        // A site that was reworded has its old messages too.
        let say = message.and_then(|message| entry.speech.say(message));
        let by_catalog = match say.map_or(entry.catalogs, |say| say.catalogs) {
            catalogs if catalogs & USER != 0 => USERS_SITE,
            catalogs if catalogs & (setting.releases | RULES) != 0 => 0.0,
            _ => OTHER_RELEASE,
        };
        by_catalog + if is_other_target { OTHER_TARGET } else { 0.0 }
    }

    fn named(&mut self, class: ClassId, reading: &Reading) -> Rc<[Named]> {
        if let Some(named) = self.named.get(&class) {
            return named.clone();
        }
        let Model { tables, priors, .. } = self.model;
        let (mut first, mut midway) = (Vec::new(), Vec::new());
        for (pattern, _) in reading.telling() {
            let own = tables[pattern].printers.iter().filter_map(Printer::site);
            first.extend(
                own.chain(tables[pattern].seen_from.iter().copied())
                    .inspect(|&site| midway.push(site)),
            );
            for reach in self.fitter.reaches(pattern) {
                if reach.role.first { &mut first } else { &mut midway }.push(reach.site);
            }
        }
        let mut named = Vec::new();
        for (mut sites, is_midway) in [(first, false), (midway, true)] {
            sites.sort_unstable();
            sites.dedup();
            if is_midway {
                sites.sort_by_cached_key(|&site| {
                    std::cmp::Reverse(priors.anywhere(tables, site).to_bits())
                });
            }
            let fitting = sites.into_iter().filter_map(|site| {
                Some(Named {
                    site,
                    emission: self.fitter.fit(site, reading, !is_midway)?,
                    is_midway,
                })
            });
            named.extend(fitting.filter(|named| named.emission.score > 0.0).take(if is_midway {
                MAX_MIDWAY
            } else {
                usize::MAX
            }));
        }
        self.named.entry(class).or_insert(named.into()).clone()
    }

    fn wordless_neighbours(&mut self, from: SiteId) -> Rc<[SiteId]> {
        let tables = &self.model.tables;
        let list = self.wordless_neighbours.entry(from).or_insert_with(|| {
            let seen =
                tables[from].counts.iter().flat_map(|counts| &counts.next).map(|(site, _)| site);
            let is_wordless = |site: &SiteId| {
                let mut says = tables[*site].speech.says.iter().filter(|say| say.role.first);
                says.any(|say| {
                    tables[say.pattern].evidence(false).min(tables[say.pattern].evidence(true))
                        < WEAK
                })
            };
            let mut sites: Vec<SiteId> = tables[tables[from].file]
                .sites
                .iter()
                .chain(seen)
                .copied()
                .filter(is_wordless)
                .collect();
            sites.sort_unstable();
            sites.dedup();
            sites.into()
        });
        list.clone()
    }
}
