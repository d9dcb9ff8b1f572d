//! The candidates for a line: the likely steps to it from one state, with their scores.

use super::class::ClassId;
use super::compiled::Model;
use super::emission::{Emission, Emitter};
use super::observation::Observation;
use crate::catalog::tables::constants::evidence::{LEAST_AT_START, STRONG, WEAK};
use crate::catalog::tables::constants::transition::{
    INTO_USERS_MESSAGE, MIDWAY, MIDWAY_AT_START, MIDWAY_IN_NO_PASS,
};
use crate::catalog::tables::constants::{
    emission::END_TOO_EARLY, function::MODULE_SHARE, prior::*, search::*,
};
use crate::catalog::tables::rules::{Interruption, PassScope};
use crate::catalog::tables::*;
use crate::catalog::{FUNCTION_HOLE, LineRole};
use rustc_hash::FxHashMap;
use std::rc::Rc;

const MAX_BEGINNINGS: usize = 5;
/// Of the sites that could print a line midway, only the commonest are tried.
const MAX_MIDWAY: usize = 8;

/// What makes some sites likelier than others, apart from the path.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Setting {
    /// The catalogs of the releases that may have written the log.
    pub releases: CatalogSet,
    pub target: Option<TargetId>,
    /// The site that the line before stated, since the path knows only `STATED_SITE`.
    pub stated_before: Option<SiteId>,
}

/// One site printing one line.
#[derive(Debug, Clone, Copy)]
pub struct Step {
    pub site: SiteId,
    /// The site's file and its likeliest pass, unless it is of no pass.
    pub file: Option<FileId>,
    pub pass: Option<PassId>,
    pub interruption: Option<Interruption>,
    /// The site prints on behalf of other passes, and no count says what follows it.
    pub is_nested: bool,
    /// The site prints a report of no pass, which debug output may interrupt.
    pub resumes: bool,
    /// The pass prints a reason, in any words, on the line before.
    pub has_reason_before: bool,
    /// The message that the line matches, or with which the site is known to begin.
    pub message: Option<MessageId>,
    /// The chance that the IR function changed just before, if `begins`.
    pub function_change: f32,
    pub newlines_before: u8,
    pub begins: bool,
    /// `message` has a hole for the IR function, and matches well enough for that to be read.
    pub names_function: bool,
    pub is_guess: bool,
    /// Whether the step is evidence for its path, or against it.
    pub supports_path: Option<bool>,
    /// `function_change` rests on enough counts.
    pub is_change_known: bool,
    pub in_module: bool,
    pub scope: PassScope,
}

#[derive(Clone, Copy)]
pub struct ScoredStep {
    pub step: Step,
    pub score: f32,
    /// The score is the sum of these two and the transition's.
    pub emission: f32,
    pub prior: f32,
    /// The scores that are added if the site's output then ends, and if it goes on.
    pub end: f32,
    pub go_on: f32,
}

/// A site whose message the line matches, whatever came before it.
struct Named {
    site: SiteId,
    emission: Emission,
    is_midway: bool,
}

pub struct Steps<'m> {
    model: &'m Model,
    emitter: Emitter<'m>,
    named: FxHashMap<ClassId, Rc<[Named]>>,
    /// For each site, those with no words of their own that may well follow it.
    wordless_neighbours: FxHashMap<SiteId, Rc<[SiteId]>>,
    /// The beginnings under consideration, with their scores.
    found: Vec<(SiteId, Emission, f32)>,
}

impl<'m> Steps<'m> {
    pub fn new(model: &'m Model) -> Self {
        let (named, wordless_neighbours, found) = Default::default();
        Steps { model, emitter: Emitter::new(model), named, wordless_neighbours, found }
    }

    pub fn forget_classes(&mut self) {
        self.named.clear();
    }

    /// The step in which `site` continues its output, and how much less it scores than in a dump.
    pub fn going_on(&mut self, site: SiteId, observation: &Observation) -> (ScoredStep, f32) {
        let emission =
            self.emitter.best(site, observation, false).expect("any line may go on with a site");
        if observation.forced.is_some() {
            return (self.scored(None, site, observation, &emission, -2.0 * BEAM), 0.0);
        }
        let shortfall = if emission.is_guess {
            0.0
        } else {
            self.emitter.best_in_a_dump(observation) - emission.score
        };
        (self.scored(None, site, observation, &emission, emission.score), shortfall.max(0.0))
    }

    /// Adds the steps in which a site begins with the line after `from`, best first.
    pub fn add_beginnings(
        &mut self,
        from: SiteId,
        class: ClassId,
        observation: &Observation,
        setting: Setting,
        steps: &mut Vec<ScoredStep>,
    ) {
        if let Some(site) = observation.forced {
            let role = LineRole { first: true, last: true, dumps: true, ..LineRole::default() };
            let emission =
                Emission { score: 0.0, evidence: 0.0, message: None, role, is_guess: false };
            return steps.push(self.scored(Some(from), site, observation, &emission, FIRM));
        }
        self.found.clear();
        let mut best = f32::MIN;
        let tables = &self.model.tables;
        let priors = &self.model.priors;
        let midway = |site: SiteId| match from {
            UNKNOWN_SITE if tables[site].is_in_source() => {
                MIDWAY_AT_START + priors.by_pass_of_dump(tables, observation.signature, site)
            }
            UNKNOWN_SITE => MIDWAY_AT_START + MIDWAY_IN_NO_PASS,
            _ => MIDWAY,
        };
        let stated_before = setting.stated_before.filter(|_| from == STATED_SITE);
        for named in self.named(class, observation).iter() {
            let cost = match from {
                _ if named.is_midway => midway(named.site),
                UNKNOWN_SITE if tables[named.site].catalogs.contains(CatalogId::USER) => {
                    USERS_SITE_AT_START
                }
                _ => 0.0,
            };
            let cost = cost + self.in_setting(named.site, named.emission.message, setting);
            for from in [from].into_iter().chain(stated_before) {
                self.consider(from, named.site, named.emission, cost, &mut best);
            }
        }
        if best - BEAM < BEST_WITHOUT_WORDS {
            let signature = priors.signatures.get(&observation.signature);
            let signature = signature.filter(|_| observation.evidence() < STRONG);
            // Prose with none of a site's words is no sign of a site in another file.
            let is_likely = |site: &&SiteId| {
                !observation.signature.is_prose() || tables[**site].file == tables[from].file
            };
            let beginners = signature.iter().flat_map(|signature| {
                signature.beginners.iter().filter(is_likely).take(MAX_MIDWAY)
            });
            let neighbours = self.wordless_neighbours(from);
            for &site in neighbours.iter().chain(beginners).chain(&[UNKNOWN_SITE]) {
                if let Some(emission) = self.emitter.best(site, observation, true) {
                    let cost = self.in_setting(site, None, setting);
                    self.consider(from, site, emission, cost, &mut best);
                }
            }
            let at_start = signature.iter().filter(|_| from == UNKNOWN_SITE);
            for &site in at_start.flat_map(|signature| &signature.dumps).filter(is_likely) {
                if let Some(emission) = self.emitter.best(site, observation, false) {
                    let guess = Emission { is_guess: true, ..emission };
                    let cost = midway(site) + self.in_setting(site, None, setting);
                    self.consider(from, site, guess, cost, &mut best);
                }
            }
        }
        self.found.retain(|found| found.2 > best - BEAM);
        self.found.sort_by(|a, b| b.2.total_cmp(&a.2));
        let first = steps.len();
        for (site, emission, score) in &self.found {
            let taken = &steps[first..];
            if taken.len() < MAX_BEGINNINGS && taken.iter().all(|other| other.step.site != *site) {
                let scored = self.scored(Some(from), *site, observation, emission, *score);
                let prior = self.in_setting(*site, emission.message, setting);
                steps.push(ScoredStep { prior, ..scored });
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
        if emission.score + cost > *best - BEAM && tables[site].catalogs.overlaps(*catalogs) {
            let is_new = |say: &Say| say.catalogs == CatalogSet::from_iter([CatalogId::USER]);
            let say = emission.message.and_then(|message| tables[site].emits.say(message));
            let is_users = emission.evidence >= LEAST_AT_START && say.is_some_and(is_new);
            let least = if is_users { INTO_USERS_MESSAGE } else { f32::MIN };
            let score = emission.score + cost + priors.follows(tables, from, site).max(least);
            *best = best.max(score);
            self.found.push((site, emission, score));
        }
    }

    /// `after` is the site before, if the step begins `site`'s output.
    fn scored(
        &self,
        after: Option<SiteId>,
        site: SiteId,
        observation: &Observation,
        emission: &Emission,
        score: f32,
    ) -> ScoredStep {
        let Model { tables, priors, .. } = self.model;
        let (function_change, times_seen) =
            after.map_or((0.0, 0), |from| priors.function_change(tables, from, site));
        let counts = tables[site].counts.as_deref();
        // A line that any dump may hold does not say whose dump it is.
        let is_firm = score >= FIRM
            && self.emitter.best_in_a_dump(observation) == 0.0
            && (after.is_none() || emission.role.first);

        let pass = tables.likeliest_pass(site);
        let interruption = pass.and_then(|pass| tables.rules.interruption(pass));

        let scope = pass.map(|pass| tables.rules.scope(pass)).unwrap_or_default();
        let step = Step {
            site,
            file: tables[site].is_in_source().then_some(tables[site].file),
            pass,
            interruption,
            resumes: tables.rules.resuming.contains(&site),
            has_reason_before: pass.is_some_and(|pass| tables.rules.reason_before.contains(&pass)),
            is_nested: !tables[site].catalogs.overlaps(tables.counted_catalogs)
                && pass.is_some_and(|pass| tables.rules.is_nested(pass)),
            message: emission.message,
            function_change,
            newlines_before: emission.role.newlines_before,
            begins: after.is_some(),
            names_function: emission.evidence >= WEAK
                && emission.message.is_some_and(|message| tables[message].contains(FUNCTION_HOLE)),
            is_guess: emission.is_guess,
            supports_path: match score {
                _ if site == UNKNOWN_SITE => Some(false),
                _ if emission.is_guess
                    && counts.is_none()
                    && !(tables[site].dumps && after.is_none()) =>
                {
                    Some(false)
                }
                _ if is_firm => Some(true),
                ..SURPRISING if after.is_some() => Some(false),
                _ => None,
            },
            is_change_known: times_seen >= 3,
            scope,
            in_module: scope != PassScope::Function
                && counts.is_some_and(|counts| {
                    counts.in_module as f32 > MODULE_SHARE * counts.lines.first as f32
                }),
        };
        let end = match interruption {
            Some(Interruption::Always) if emission.evidence >= WEAK => END_TOO_EARLY,
            _ => self.emitter.chance_of_end(site, observation, emission, after.is_some()),
        };
        // Continuing a dump costs nothing, or its length would count against uncounted sites.
        let go_on = if after.is_none() && end < 0.5 { 0.0 } else { (1.0 - end).ln() };
        ScoredStep { step, score, emission: emission.score, prior: 0.0, end: end.ln(), go_on }
    }

    fn in_setting(&self, site: SiteId, message: Option<MessageId>, setting: Setting) -> f32 {
        let tables = &self.model.tables;
        let entry = &tables[site];
        let is_other_target = tables[entry.file]
            .target
            .zip(setting.target)
            .is_some_and(|(own, current)| own != current);
        // A site that was reworded has its old messages too.
        let say = message.and_then(|message| entry.emits.say(message));
        let by_catalog = match say.map_or(entry.catalogs, |say| say.catalogs) {
            catalogs if catalogs.contains(CatalogId::USER) => USERS_SITE,
            catalogs if catalogs.overlaps(setting.releases.with(CatalogId::RULES)) => 0.0,
            _ => OTHER_RELEASE,
        };
        by_catalog + if is_other_target { OTHER_TARGET } else { 0.0 }
    }

    fn named(&mut self, class: ClassId, observation: &Observation) -> Rc<[Named]> {
        if let Some(named) = self.named.get(&class) {
            return named.clone();
        }
        let Model { tables, priors, .. } = self.model;
        let (mut first, mut midway) = (Vec::new(), Vec::new());
        for (pattern, _) in observation.telling() {
            let own = tables[pattern].printers.iter().filter_map(Printer::site);
            first.extend(
                own.chain(tables[pattern].seen_from.iter().copied())
                    .inspect(|&site| midway.push(site)),
            );
            for reach in self.emitter.reaches(pattern) {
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
                let emission = self.emitter.best(site, observation, !is_midway)?;
                Some(Named { site, emission, is_midway })
            });
            let most = if is_midway { MAX_MIDWAY } else { usize::MAX };
            named.extend(fitting.filter(|named| named.emission.score > 0.0).take(most));
        }
        self.named.entry(class).or_insert(named.into()).clone()
    }

    fn wordless_neighbours(&mut self, from: SiteId) -> Rc<[SiteId]> {
        let tables = &self.model.tables;
        let list = self.wordless_neighbours.entry(from).or_insert_with(|| {
            let seen =
                tables[from].counts.iter().flat_map(|counts| &counts.next).map(|(site, _)| site);
            let is_wordless = |site: &SiteId| {
                let mut says = tables[*site].emits.says.iter().filter(|say| say.role.first);
                says.any(|say| {
                    tables[say.pattern].evidence(false).min(tables[say.pattern].evidence(true))
                        < WEAK
                })
            };
            let neighbours = tables[tables[from].file].sites.iter().chain(seen);
            let mut sites: Vec<SiteId> = neighbours.copied().filter(is_wordless).collect();
            sites.sort_unstable();
            sites.dedup();
            sites.into()
        });
        list.clone()
    }
}
