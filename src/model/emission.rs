//! Emission scores: how well a line fits a site, as its first line or as a later one. Each way in
//! which the site could have printed it is a hypothesis, and the best one counts.

use super::compiled::Model;
use super::observation::Observation;
use super::priors::{PatternCounts, SignatureCounts};
use super::reach::{Reach, follow_callers};
use crate::catalog::LineRole;
use crate::catalog::tables::constants::emission::*;
use crate::catalog::tables::constants::evidence::{HOPELESS, WEAK};
use crate::catalog::tables::{
    Feature, MessageId, PatternId, SiteCounts, SiteEntry, SiteId, Tally, UNKNOWN_SITE,
};
use rustc_hash::FxHashMap;

/// If a site has this many counted lines, a message that it never printed is unlikely.
const WELL_KNOWN_LINES: u32 = 30;

/// One way for a site to have printed a line.
#[derive(Debug, Clone, Copy)]
pub struct Emission {
    pub score: f32,
    /// The evidence of the message's text alone.
    pub evidence: f32,
    pub message: Option<MessageId>,
    pub role: LineRole,
    /// Nothing says that the site prints such a line.
    pub is_guess: bool,
}

pub struct Emitter<'m> {
    model: &'m Model,
    /// For each pattern, the sites that print it through helpers, in order.
    reaches: FxHashMap<PatternId, Vec<Reach>>,
}

impl<'m> Emitter<'m> {
    pub fn new(model: &'m Model) -> Self {
        Emitter { model, reaches: FxHashMap::default() }
    }

    /// The best way for the site to print the line, by its source or as it was seen to.
    pub fn best(&mut self, site: SiteId, line: &Observation, is_first: bool) -> Option<Emission> {
        let tables = &self.model.tables;
        let ways = Hypotheses { model: self.model, site: &tables[site], line, is_first };
        if site == UNKNOWN_SITE {
            return Some(ways.unknown());
        }
        if !is_first && line.opens_run {
            return Some(ways.unworded(-HOPELESS, true));
        }
        let worded = self.by_source(site, line, is_first).map(|found| ways.own_message(found));
        let in_report =
            tables.rules.free_text.contains(&site).then(|| ways.line_of_a_report()).flatten();
        [in_report, ways.by_signature(), ways.line_of_any_dump(), ways.seen_message(worded), worded]
            .into_iter()
            .flatten()
            .max_by(|a, b| a.score.total_cmp(&b.score))
    }

    /// The sites that print a pattern through helpers.
    pub fn reaches(&mut self, pattern: PatternId) -> &[Reach] {
        self.reaches.entry(pattern).or_insert_with(|| follow_callers(&self.model.tables, pattern))
    }

    /// Whether the site's source shows how it prints the pattern.
    #[cfg(feature = "cli")]
    pub fn prints(&mut self, site: SiteId, pattern: PatternId) -> bool {
        self.model.tables[site].emits.says.iter().any(|say| say.pattern == pattern)
            || self.reaches(pattern).binary_search_by_key(&site, |reach| reach.site).is_ok()
    }

    /// The best message of the site's source for the line.
    pub fn by_source(
        &mut self,
        site: SiteId,
        line: &Observation,
        is_first: bool,
    ) -> Option<Emission> {
        let emits = &self.model.tables[site].emits;
        let fits = |role: LineRole| if is_first { role.first } else { role.later };
        let mut best: Option<Emission> = None;
        for &(pattern, evidence) in &line.matches {
            if best.is_some_and(|best| best.score >= evidence) {
                break;
            }
            let emission = |score, message, role| {
                Some(Emission { score, evidence, message: Some(message), role, is_guess: false })
            };
            if let Some(say) = emits.says.iter().find(|s| s.pattern == pattern && fits(s.role)) {
                return emission(evidence, say.message, say.role);
            }
            if evidence >= WEAK && !emits.calls.is_empty() && best.is_none() {
                let reaches = self.reaches(pattern);
                let from = reaches.partition_point(|reach| reach.site < site);
                let mut own = reaches[from..].iter().take_while(|reach| reach.site == site);
                best = own.find(|reach| fits(reach.role)).and_then(|reach| {
                    emission(evidence + THROUGH_HELPER, reach.message, reach.role)
                });
            }
        }
        best
    }

    /// The score that the line would have in a dump that is known to hold many like it.
    pub fn best_in_a_dump(&self, line: &Observation) -> f32 {
        common_in_dumps(self.model, line).map_or(0.0, |(_, evidence)| evidence + THROUGH_HELPER)
    }

    /// The chance that the site's output ends with this line.
    pub fn chance_of_end(
        &self,
        site: SiteId,
        line: &Observation,
        emission: &Emission,
        is_first: bool,
    ) -> f32 {
        let entry = &self.model.tables[site];
        let pattern = line.best().map(|(pattern, _)| pattern);
        let by_source = match emission.role {
            LineRole { last: false, .. } => END_TOO_EARLY,
            LineRole { dumps: true, .. } if !is_first => {
                let counts = pattern.and_then(|pattern| self.model.priors.patterns.get(&pattern));
                counts.map_or(END_OF_DUMP, |PatternCounts { in_dumps, .. }| {
                    (in_dumps.last as f32 + END_OF_DUMP) / (in_dumps.later + 1) as f32
                })
            }
            LineRole { dumps: true, .. } => END_BEFORE_DUMP,
            _ if entry.emits.says.iter().any(|say| say.role.later) => END_OR_MORE,
            _ => END_OF_ALL,
        };
        let tally = |counts: &SiteCounts| {
            let by_pattern = pattern.map(|pattern| counts.tally(Feature::Pattern(pattern)));
            by_pattern
                .filter(|tally| tally.total() > 0)
                .unwrap_or_else(|| counts.tally(Feature::Signature(line.signature)))
        };
        // A site that was reworded may end elsewhere than where it was counted to.
        let say = emission.message.and_then(|message| entry.emits.say(message));
        let is_counted = say.is_none_or(|say| {
            say.role.last || say.catalogs.overlaps(self.model.tables.counted_catalogs)
        });
        let seen = entry.counts.as_deref().filter(|_| is_counted).map(tally).unwrap_or_default();
        let chance = (seen.last as f32 + by_source) / (seen.total() + 1) as f32;
        let is_round = !is_first
            && emission.role.last
            && emission.evidence >= WEAK
            && emission.message.is_some_and(|message| entry.emits.say(message).is_some());
        let by_program = if is_round { AFTER_ANY_ROUND } else { SOMETIMES };
        if seen.total() > 0 && by_program.contains(&chance) {
            EITHER_WAY
        } else {
            chance.clamp(END_MARGIN, 1.0 - END_MARGIN)
        }
    }
}

/// The ways in which one site may have printed one line, with a method for each.
struct Hypotheses<'a> {
    model: &'a Model,
    site: &'a SiteEntry,
    line: &'a Observation,
    is_first: bool,
}

impl Hypotheses<'_> {
    /// The line is a message that the site's source shows.
    fn own_message(&self, mut emission: Emission) -> Emission {
        if emission.evidence < WEAK {
            emission.score = WEAK_SHARE * emission.evidence + self.signature_score(0.0);
            // A message that is all holes fits any text.
            let is_unheard_of = self.is_first && self.site.counts.is_none();
            emission.is_guess =
                (self.is_out_of_place() || is_unheard_of) && emission.evidence <= 0.0;
            if emission.is_guess && !self.is_first {
                emission.score = emission.score.min(PROSE_IN_DUMP);
            }
        } else if emission.score < emission.evidence && self.is_first {
            if !self.site.is_in_source() {
                emission.score += NO_HEADING;
            } else if self.total() >= WELL_KNOWN_LINES && self.seen_pattern() == 0 {
                emission.score += UNSEEN_HELPER;
            }
        }
        emission
    }

    /// The line is a message that the site printed in the labelled logs.
    fn seen_message(&self, worded: Option<Emission>) -> Option<Emission> {
        let seen = self.seen_pattern();
        let (pattern, evidence) = self.line.best().filter(|_| seen > 0)?;
        // The site's own message says more than a rival's that happens to match.
        let own = worded.and_then(|worded| worded.message);
        Some(Emission {
            score: evidence + THROUGH_HELPER + (seen as f32 / (self.total() + 1) as f32).ln(),
            message: own.or(Some(self.model.tables[pattern].message)),
            ..worded.unwrap_or(self.unworded(0.0, false))
        })
    }

    /// The line is one that many dumps hold. The source does not show all that a dump holds.
    fn line_of_any_dump(&self) -> Option<Emission> {
        let (pattern, evidence) = common_in_dumps(self.model, self.line)?;
        let unseen = match self.seen_pattern() {
            _ if self.is_first => return None,
            0 if !self.site.dumps => return None,
            0 => (self.total() as f32 / WELL_KNOWN_LINES as f32).ln_1p(),
            _ => 0.0,
        };
        let emission = self.unworded(evidence + THROUGH_HELPER - unseen, false);
        Some(Emission { message: Some(self.model.tables[pattern].message), ..emission })
    }

    /// The line goes on with a report of no pass, which may hold whatever any helper prints.
    fn line_of_a_report(&self) -> Option<Emission> {
        let is_helpers = |&(pattern, _): &(PatternId, f32)| {
            self.model.tables[pattern].printers.iter().any(|printer| printer.site().is_none())
        };
        let score = self.line.best().filter(is_helpers).map_or(0.0, |best| best.1 + THROUGH_HELPER);
        (!self.is_first).then(|| self.unworded(score + IN_REPORT, false))
    }

    /// The line has none of the site's words, and only looks like its lines.
    fn by_signature(&self) -> Option<Emission> {
        if self.is_first {
            let score = || self.signature_score(GUESS) + WORDLESS_BEGINNING;
            return (self.seen_signature() > 0).then(|| self.unworded(score(), false));
        }
        // A value of any site may run on, as a `switch` does, or a constant that is a function.
        let runs_on = || (GUESS.exp() + RUNNING_ON * self.share_in_dumps()).ln();
        let by_source = if self.site.dumps { 0.0 } else { runs_on() };
        let (score, is_out_of_place) = (self.signature_score(by_source), self.is_out_of_place());
        let learned = self.signature_counts().map_or(0.0, SignatureCounts::share_in_dumps);
        let is_guess = is_out_of_place
            || !(self.site.dumps || self.site.counts.is_some() || learned >= DUMP_SHARE);
        Some(
            self.unworded(if is_out_of_place { score.min(PROSE_IN_DUMP) } else { score }, is_guess),
        )
    }

    /// No site printed the line.
    fn unknown(&self) -> Emission {
        let is_wordy = self.line.signature.has_phrase() && self.share_in_dumps() < DUMP_SHARE;
        let is_unseen = self.line.signature.has_word()
            && self.share_in_dumps() == 0.0
            && self.signature_counts().is_none();
        let score = match self.line.best() {
            None if is_wordy || is_unseen => UNKNOWN_PROSE,
            _ if self.is_first => UNKNOWN_TEXT + UNKNOWN_BEGINNING,
            _ => UNKNOWN_TEXT,
        };
        self.unworded(score, true)
    }

    fn unworded(&self, score: f32, is_guess: bool) -> Emission {
        let message = self.site.emits.says.first().filter(|_| self.is_first).map(|say| say.message);
        let role = LineRole { last: true, dumps: true, ..LineRole::default() };
        Emission { score, evidence: 0.0, message, role, is_guess }
    }

    /// How often the site had the line's signature, smoothed with what the source alone gives.
    fn signature_score(&self, by_source: f32) -> f32 {
        let counts = self.signature_counts();
        let seen = self.seen_signature() as f32 / counts.map_or(1.0, |counts| counts.share);
        let ratio =
            (seen + TRUST_IN_SOURCE * by_source.exp()) / (self.total() as f32 + TRUST_IN_SOURCE);
        // A signature that no site was seen to have says less against this site.
        let most_loss = MAX_SIGNATURE_LOSS / if counts.is_some() { 1.0 } else { 2.0 };
        ratio.ln().clamp((by_source - most_loss).max(GUESS), 0.0)
    }

    fn is_out_of_place(&self) -> bool {
        !self.is_first && self.seen_signature() == 0 && self.share_in_dumps() < DUMP_SHARE
    }

    fn signature_counts(&self) -> Option<&SignatureCounts> {
        self.model.priors.signatures.get(&self.line.signature)
    }

    fn share_in_dumps(&self) -> f32 {
        // The counts are of LLVM's dumps, and say nothing of another project's.
        if self.site.counts.is_none() && self.model.is_dump_signature(self.line.signature) {
            return 1.0;
        }
        self.signature_counts().map_or(0.0, SignatureCounts::share_in_dumps)
    }

    fn seen_signature(&self) -> u32 {
        self.counted(|counts| counts.tally(Feature::Signature(self.line.signature)))
    }

    fn seen_pattern(&self) -> u32 {
        let seen = |(pattern, _)| self.counted(|counts| counts.tally(Feature::Pattern(pattern)));
        self.line.best().map_or(0, seen)
    }

    fn total(&self) -> u32 {
        self.counted(|counts| counts.lines)
    }

    /// How many of the site's counted lines of some kind were in this line's place: first, or later.
    fn counted(&self, kind: impl Fn(&SiteCounts) -> Tally) -> u32 {
        let tally = self.site.counts.as_deref().map(kind).unwrap_or_default();
        if self.is_first { tally.first } else { tally.later }
    }
}

fn common_in_dumps(model: &Model, line: &Observation) -> Option<(PatternId, f32)> {
    line.best().filter(|(pattern, _)| {
        model.priors.patterns.get(pattern).is_some_and(PatternCounts::is_common_in_dumps)
    })
}
