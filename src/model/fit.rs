//! How well a line fits a site, as its first line or as a later one.
//!
//! Scores are in nats, against a line about which nothing is known.

use super::priors::{LookCounts, PatternCounts};
use super::{Match, Model};
use crate::catalog::tables::{
    Cue, Feature, HelperId, Look, MessageId, PatternId, Printer, SiteCounts, SiteId, Tables, Tally,
    UNKNOWN_SITE, WEAK,
};
use crate::catalog::{CallPosition, Role};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

/// A match with this much is hardly ever chance.
pub const STRONG: f32 = 14.0;
/// A pattern this far behind the best is not considered.
const HOPELESS: f32 = 20.0;

const THROUGH_HELPER: f32 = -1.0;
/// For a helper's line that a site was never seen to print in this many lines.
const UNSEEN_HELPER: f32 = -3.0;
const WELL_KNOWN_LINES: u32 = 30;
const MAX_CALL_DEPTH: usize = 6;
/// For a line that goes on with a site which has nothing more to print.
const GUESS: f32 = -4.5;
/// How likely that is for a line that looks like a dump's.
const RUNNING_ON: f32 = 0.9;
/// The chance that a dump ends after a line of which nothing is known.
const END_OF_DUMP: f32 = 0.04;
/// How often a site that sometimes goes on does so depends on the program. If it counted, the small
/// difference between two sites with the same words would add up over a long stretch.
const SOMETIMES: Range<f32> = 0.15..0.96;
/// The same for a loop of the site's own, which may be of any length.
const AFTER_ANY_ROUND: Range<f32> = 0.01..SOMETIMES.end;
const EITHER_WAY: f32 = 0.49;
const UNKNOWN_TEXT: f32 = -2.6;
/// A look only ever takes away from a score. If it could add, the dumps of well-known sites would
/// take those of all others.
const MAX_LOOK_LOSS: f32 = 2.2;
/// How much of a weak match's evidence counts.
const WEAK_SHARE: f32 = 0.2;

/// All that matters about a line's text.
#[derive(Debug, Clone, PartialEq)]
pub struct Reading {
    pub look: Look,
    /// The patterns that it matches with their evidence, best first.
    pub matches: Vec<(PatternId, f32)>,
}

impl Reading {
    pub fn new(tables: &Tables, look: Look, is_indented: bool, found: &[Match]) -> Reading {
        let printed = found.iter().filter(|found| !tables[found.pattern].printers.is_empty());
        let mut matches: Vec<_> =
            printed.map(|found| (found.pattern, found.evidence(tables, is_indented))).collect();
        matches.sort_by(|a, b| b.1.total_cmp(&a.1));
        let best = matches.first().map_or(0.0, |best| best.1);
        matches.retain(|&(_, evidence)| evidence > best - HOPELESS);
        Reading { look, matches }
    }

    /// The best match, unless it is weak.
    pub fn best(&self) -> Option<(PatternId, f32)> {
        self.matches.first().copied().filter(|best| best.1 >= WEAK)
    }

    pub fn evidence(&self) -> f32 {
        self.matches.first().map_or(0.0, |best| best.1)
    }

    /// The matches that can name a site.
    pub fn telling(&self) -> impl Iterator<Item = (PatternId, f32)> {
        self.matches.iter().copied().take_while(|found| found.1 >= WEAK)
    }
}

/// One way for a site to have printed a line.
#[derive(Debug, Clone, Copy)]
pub struct Emission {
    pub score: f32,
    /// The evidence of the message's text alone.
    pub evidence: f32,
    pub message: Option<MessageId>,
    pub role: Role,
    /// Nothing says that the site prints such a line.
    pub is_guess: bool,
}

/// A helper's message as a site prints it.
#[derive(Clone, Copy)]
pub struct Reach {
    pub site: SiteId,
    pub helper: HelperId,
    pub message: MessageId,
    pub role: Role,
}

pub struct Fitter<'m> {
    model: &'m Model,
    /// Sorted by site.
    reaches: FxHashMap<PatternId, Vec<Reach>>,
}

impl<'m> Fitter<'m> {
    pub fn new(model: &'m Model) -> Self {
        Fitter { model, reaches: FxHashMap::default() }
    }

    /// The sites that print a pattern through helpers.
    pub fn reaches(&mut self, pattern: PatternId) -> &[Reach] {
        self.reaches.entry(pattern).or_insert_with(|| follow_callers(&self.model.tables, pattern))
    }

    /// Whether the site's source shows how it prints the pattern.
    pub fn prints(&mut self, site: SiteId, pattern: PatternId) -> bool {
        self.model.tables[site].speech.says.iter().any(|say| say.pattern == pattern)
            || self.reaches(pattern).binary_search_by_key(&site, |reach| reach.site).is_ok()
    }

    /// The best message of the site's source for the line.
    pub fn by_source(
        &mut self,
        site: SiteId,
        reading: &Reading,
        is_first: bool,
    ) -> Option<Emission> {
        let entry = &self.model.tables[site];
        let fits = |role: Role| if is_first { role.first } else { role.later };
        let mut best: Option<Emission> = None;
        for &(pattern, evidence) in &reading.matches {
            if best.is_some_and(|best| best.score >= evidence) {
                break;
            }
            let emission = |score, message, role| Emission {
                score,
                evidence,
                message: Some(message),
                role,
                is_guess: false,
            };
            if let Some(say) =
                entry.speech.says.iter().find(|say| say.pattern == pattern && fits(say.role))
            {
                return Some(emission(evidence, say.message, say.role));
            }
            if evidence >= WEAK && !entry.speech.calls.is_empty() && best.is_none() {
                let reaches = self.reaches(pattern);
                let from = reaches.partition_point(|reach| reach.site < site);
                let reach = reaches[from..]
                    .iter()
                    .take_while(|reach| reach.site == site)
                    .find(|reach| fits(reach.role));
                best = reach
                    .map(|reach| emission(evidence + THROUGH_HELPER, reach.message, reach.role));
            }
        }
        best
    }

    /// The best way for the site to print the line, by its source or as it was seen to.
    pub fn fit(&mut self, site: SiteId, reading: &Reading, is_first: bool) -> Option<Emission> {
        let tables = &self.model.tables;
        let entry = &tables[site];
        let lines = |tally: Tally| if is_first { tally.first } else { tally.later };
        let counts = entry.counts.as_deref();
        let seen = |feature| counts.map_or(0, |counts| lines(counts.tally(feature)));
        let total = counts.map_or(0, |counts| lines(counts.lines));
        let unworded = |score, is_guess| {
            let message = entry.speech.says.first().map(|say| say.message).filter(|_| is_first);
            Emission {
                score,
                evidence: 0.0,
                message,
                role: Role { last: true, dumps: true, ..Role::default() },
                is_guess,
            }
        };
        if site == UNKNOWN_SITE {
            return Some(unworded(UNKNOWN_TEXT, true));
        }

        if !is_first
            && reading.best().is_some_and(|(pattern, _)| tables[pattern].cue == Some(Cue::Run))
        {
            return Some(unworded(-HOPELESS, true));
        }

        let seen_look = seen(Feature::Look(reading.look));
        let look = self.model.priors.looks.get(&reading.look);
        let by_look = |base: f32| look_score(look, seen_look, total, base);
        let runs_on = look.map_or(0.0, LookCounts::share_in_dumps);
        let is_strange = !is_first && seen_look == 0 && runs_on < 0.5;
        let looks_like = if is_first {
            (seen_look > 0).then(|| unworded(by_look(GUESS) - 1.0, false))
        } else {
            // A value of any site may run on, as a `switch` does, or a constant that is a function.
            let dumps = entry.dumps();
            let base = if dumps { 0.0 } else { (GUESS.exp() + RUNNING_ON * runs_on).ln() };
            Some(unworded(by_look(base), is_strange))
        };
        let seen_pattern = reading.best().map_or(0, |(pattern, _)| seen(Feature::Pattern(pattern)));
        let worded = self.by_source(site, reading, is_first).map(|mut emission| {
            if emission.evidence < WEAK {
                emission.score = WEAK_SHARE * emission.evidence + by_look(0.0);
                // A message that is all holes fits any text.
                emission.is_guess = is_strange && emission.evidence <= 0.0;
            } else if emission.score < emission.evidence
                && is_first
                && total >= WELL_KNOWN_LINES
                && seen_pattern == 0
            {
                emission.score += UNSEEN_HELPER;
            }
            emission
        });
        let seen_to =
            reading.best().filter(|_| seen_pattern > 0).map(|(pattern, evidence)| Emission {
                score: evidence + THROUGH_HELPER + (seen_pattern as f32 / (total + 1) as f32).ln(),
                // The site's own message says more than a rival's that happens to match.
                message: worded.and_then(|worded| worded.message).or(Some(tables[pattern].message)),
                ..worded.unwrap_or(unworded(0.0, false))
            });
        // The source does not show all that a dump holds, so it is not only those of known sites that score.
        let may_dump = !is_first && (entry.dumps() || seen_pattern > 0);
        let in_any_dump =
            self.common_in_dumps(reading).filter(|_| may_dump).map(|(pattern, evidence)| {
                let unseen = if seen_pattern > 0 {
                    0.0
                } else {
                    (total as f32 / WELL_KNOWN_LINES as f32).ln_1p()
                };
                Emission {
                    message: Some(tables[pattern].message),
                    ..unworded(evidence + THROUGH_HELPER - unseen, false)
                }
            });
        [looks_like, in_any_dump, seen_to, worded]
            .into_iter()
            .flatten()
            .max_by(|a, b| a.score.total_cmp(&b.score))
    }

    /// The score of a later line for a dump that is known to have many like it.
    pub fn best_in_a_dump(&self, reading: &Reading) -> f32 {
        self.common_in_dumps(reading).map_or(0.0, |(_, evidence)| evidence + THROUGH_HELPER)
    }

    fn common_in_dumps(&self, reading: &Reading) -> Option<(PatternId, f32)> {
        reading.best().filter(|(pattern, _)| {
            self.model.priors.patterns.get(pattern).is_some_and(PatternCounts::is_common_in_dumps)
        })
    }

    /// The chance that the site's output ends with this line.
    pub fn chance_of_end(
        &self,
        site: SiteId,
        reading: &Reading,
        emission: &Emission,
        is_first: bool,
    ) -> f32 {
        let entry = &self.model.tables[site];
        let by_source = match emission.role {
            Role { last: false, .. } => 0.03,
            Role { dumps: true, .. } if !is_first => {
                let ends = reading.best().and_then(|(pattern, _)| {
                    Some(self.model.priors.patterns.get(&pattern)?.in_dumps)
                });
                ends.map_or(END_OF_DUMP, |ends| {
                    (ends.last as f32 + END_OF_DUMP) / (ends.later + 1) as f32
                })
            }
            Role { dumps: true, .. } => 0.4,
            _ if entry.speech.says.iter().any(|say| say.role.later) => 0.6,
            _ => 0.99,
        };
        let tally = |counts: &SiteCounts| {
            let by_pattern =
                reading.best().map(|(pattern, _)| counts.tally(Feature::Pattern(pattern)));
            by_pattern
                .filter(|tally| tally.total() > 0)
                .unwrap_or_else(|| counts.tally(Feature::Look(reading.look)))
        };
        let seen = entry.counts.as_deref().map(tally).unwrap_or_default();
        let chance = (seen.last as f32 + by_source) / (seen.total() + 1) as f32;
        let is_round = !is_first
            && emission.role.last
            && emission.evidence >= WEAK
            && emission.message.is_some_and(|message| entry.speech.say(message).is_some());
        let by_program = if is_round { AFTER_ANY_ROUND } else { SOMETIMES };
        if seen.total() > 0 && by_program.contains(&chance) {
            EITHER_WAY
        } else {
            chance.clamp(0.002, 0.998)
        }
    }
}

/// The score of a look that a site had in `seen` of `total` lines. The source alone gives `base`.
fn look_score(look: Option<&LookCounts>, seen: u32, total: u32, base: f32) -> f32 {
    const TRUST_IN_SOURCE: f32 = 8.0;
    let share = look.map_or(1.0, |look| look.share);
    let ratio =
        (seen as f32 / share + TRUST_IN_SOURCE * base.exp()) / (total as f32 + TRUST_IN_SOURCE);
    // A look that no site was seen to have says less against this one.
    let most_loss = if look.is_some() { MAX_LOOK_LOSS } else { MAX_LOOK_LOSS / 2.0 };
    ratio.ln().clamp((base - most_loss).max(GUESS), 0.0)
}

/// Walks up from the helpers that print `pattern` to the sites that call them.
fn follow_callers(tables: &Tables, pattern: PatternId) -> Vec<Reach> {
    let mut reaches = Vec::new();
    let mut seen = FxHashSet::default();
    for &printer in &tables[pattern].printers {
        let Printer::Helper(holder) = printer else { continue };
        for say in tables[holder].speech.says.iter().filter(|say| say.pattern == pattern) {
            let mut level = vec![(holder, say.role)];
            for _ in 0..MAX_CALL_DEPTH {
                for (helper, role) in std::mem::take(&mut level) {
                    for &(caller, position) in &tables[helper].callers {
                        let first = role.first && position == CallPosition::First;
                        let later = role.later || role.first && position == CallPosition::LineStart;
                        let role = Role { first, later, last: true, dumps: true, ..role };
                        match caller {
                            _ if !(first || later) || !seen.insert((caller, first, later)) => {}
                            Printer::Site(site) => reaches.push(Reach {
                                site,
                                helper: holder,
                                message: say.message,
                                role,
                            }),
                            Printer::Helper(helper) => level.push((helper, role)),
                        }
                    }
                }
            }
        }
    }
    reaches.sort_by_key(|reach| reach.site);
    reaches
}
