//! One round of Viterbi decoding: from the best paths up to a line, those up to the next.

use super::successors::Successors;
use crate::catalog::tables::constants::search::{BEAM, DOUBT, FADING_LINES, STEPS_PER_NAT};
use crate::catalog::tables::constants::transition::{
    RESUMING, RESUMING_AFTER_NO_PASS, RESUMING_REPORT,
};
use crate::catalog::tables::{CUT_SITE, FileId, STATED_SITE, SiteId, UNKNOWN_SITE};
use crate::model::{ClassId, Observation, Step};
use std::ops::Range;

pub const MAX_PATHS: usize = 6;
/// After this many lines of one dump, a signature counts nothing.
const FADED_LINES: u8 = 32;

/// Nats behind the best path. It is rounded so that the same paths come up again.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Score(i16);

impl Score {
    fn new(nats: f32) -> Score {
        Score((nats * STEPS_PER_NAT) as i16)
    }

    fn nats(self) -> f32 {
        f32::from(self.0) / STEPS_PER_NAT
    }
}

/// The best way to reach one site at the latest line.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Path {
    site: SiteId,
    file: Option<FileId>,
    /// The path's score if the site's output ends here, and if it goes on.
    ended: Score,
    going_on: Score,
    /// The last site of another file, to which the log may come back.
    interrupted: SiteId,
    is_nested: bool,
    /// A report of no pass that is waiting to go on.
    paused: SiteId,
    /// How many lines the site has printed after its first, up to `FADED_LINES`.
    later_lines: u8,
    pub is_close_to_best: bool,
}

impl Path {
    pub const START: Path = Path {
        site: UNKNOWN_SITE,
        file: None,
        ended: Score(0),
        going_on: Score(0),
        interrupted: UNKNOWN_SITE,
        is_nested: false,
        paused: UNKNOWN_SITE,
        later_lines: 0,
        is_close_to_best: true,
    };

    /// The site, and the path's score if that site then ends, or goes on.
    pub fn leaving(&self, ends: bool) -> (SiteId, f32) {
        (self.site, if ends { self.ended } else { self.going_on }.nats())
    }

    fn faded_share(&self) -> f32 {
        match self.later_lines {
            FADED_LINES => 1.0,
            lines => 1.0 - 1.0 / (1.0 + (f32::from(lines) / FADING_LINES).powi(2)),
        }
    }
}

/// How a path came from one of the line before. Paths are known by their rank.
#[derive(Clone, Copy)]
pub struct Link {
    /// The step's index in `Successors`.
    pub step: u32,
    pub score: f32,
    pub before: u8,
    /// Another path at the line before, from which the site is reached nearly as well.
    pub rival: Option<u8>,
}

/// A way to reach a site at the line that is being added.
#[derive(Clone, Copy)]
struct Offer {
    site: SiteId,
    score: f32,
    step: u32,
    before: u8,
    /// The path before on the second-best way to the site, and that way's score.
    rival: (u8, f32),
}

#[derive(Default)]
pub struct Beam {
    offers: Vec<Offer>,
    paths: Vec<Path>,
}

impl Beam {
    /// The paths after a line of `class`, best first. Adds one to `links` for each.
    pub fn extend(
        &mut self,
        paths: &[Path],
        successors: &mut Successors,
        (class, observation): (ClassId, &Observation),
        links: &mut Vec<Link>,
    ) -> &[Path] {
        let best = self.collect_offers(paths, successors, class, observation);
        self.paths.clear();
        let offers = self.offers.iter().take(MAX_PATHS);
        for offer in offers.take_while(|offer| offer.score > best - BEAM) {
            let (before, scored) = (&paths[usize::from(offer.before)], successors.step(offer.step));
            let score = offer.score - best;
            let link =
                Link { step: offer.step, score: offer.score, before: offer.before, rival: None };
            if offer.site == CUT_SITE {
                self.paths.push(Path::START);
                links.push(link);
                break;
            }
            let is_interrupted =
                before.file.is_some() && before.file != scored.step.file && !before.is_nested;
            // A dump that goes on past its usual end is judged afresh, as a new one would be.
            let is_fresh =
                before.site != offer.site || scored.step.begins || scored.end > scored.go_on;
            let later_lines = if is_fresh { 0 } else { before.later_lines + 1 };
            self.paths.push(Path {
                site: offer.site,
                file: scored.step.file,
                ended: Score::new(score + scored.end),
                going_on: Score::new(score + scored.go_on),
                interrupted: if is_interrupted { before.site } else { before.interrupted },
                is_nested: scored.step.is_nested,
                paused: match scored.step {
                    Step { resumes: true, site, .. } => site,
                    Step { file, site, .. }
                        if (file.is_some() || site <= STATED_SITE) && !observation.opens_run =>
                    {
                        before.paused
                    }
                    _ => observation.announces.unwrap_or(UNKNOWN_SITE),
                },
                later_lines: later_lines.min(FADED_LINES),
                is_close_to_best: score > -DOUBT,
            });
            let rival = (offer.rival.1 > offer.score - DOUBT).then_some(offer.rival.0);
            links.push(Link { rival, ..link });
        }
        &self.paths
    }

    /// Fills `offers`, and returns the best score.
    fn collect_offers(
        &mut self,
        paths: &[Path],
        successors: &mut Successors,
        class: ClassId,
        observation: &Observation,
    ) -> f32 {
        self.offers.clear();
        let mut best = f32::MIN;
        for (path, before) in paths.iter().zip(0..) {
            let candidates = successors.after(path.site, class, observation);
            let going_on = path.going_on.nats() + path.faded_share() * candidates.shortfall;
            let mut extend = |successors: &Successors, steps: Range<u32>, score: f32| {
                for step in steps {
                    let scored = successors.step(step);
                    let (site, score) = (scored.step.site, score + scored.score);
                    if score <= best - BEAM {
                        break;
                    }
                    best = best.max(score);
                    self.add(Offer { site, score, step, before, rival: (0, f32::MIN) });
                }
            };
            extend(successors, candidates.beginnings(), path.ended.nats());
            extend(successors, candidates.going_on..candidates.going_on + 1, going_on);
            if path.paused != UNKNOWN_SITE && path.paused != path.site {
                let going_on = successors.after(path.paused, class, observation).going_on;
                extend(successors, going_on..going_on + 1, path.ended.nats() + RESUMING_REPORT);
            }
            let is_in_sequence = path.file.is_some() && !path.is_nested;
            if path.interrupted != UNKNOWN_SITE && !(is_in_sequence && candidates.is_expected) {
                let cost = if is_in_sequence { RESUMING } else { RESUMING_AFTER_NO_PASS };
                let resumed = successors.after(path.interrupted, class, observation).beginnings();
                extend(successors, resumed, path.ended.nats() + cost);
            }
        }
        best
    }

    /// Keeps only the best offer for each site.
    fn add(&mut self, mut offer: Offer) {
        let offers = &mut self.offers;
        let mut at =
            offers.iter().position(|other| other.site == offer.site).unwrap_or(offers.len());
        match offers.get_mut(at) {
            None => offers.push(offer),
            Some(kept) => {
                if offer.score > kept.score {
                    std::mem::swap(kept, &mut offer);
                }
                for rival in [(offer.before, offer.score), offer.rival] {
                    if rival.0 != kept.before && rival.1 > kept.rival.1 {
                        kept.rival = rival;
                    }
                }
            }
        }
        while at > 0 && offers[at - 1].score < offers[at].score {
            offers.swap(at - 1, at);
            at -= 1;
        }
    }
}
