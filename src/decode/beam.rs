//! One round of Viterbi decoding: from the best paths up to a line, those up to the next.

use super::answers::Answers;
use super::classes::ClassId;
use super::steps::BEAM;
use crate::catalog::tables::{FileId, SiteId, UNKNOWN_SITE};
use crate::model::Reading;
use std::ops::Range;

pub const MAX_PATHS: usize = 6;
/// A path this close behind the best puts its pass in doubt where the two differ.
const DOUBT: f32 = 3.0;
/// For going on from the site before an interruption, and before text of no pass.
const RESUMING: f32 = -3.5;
const RESUMING_AFTER_NO_PASS: f32 = -0.3;
/// The lines of one dump are no independent evidence. After this many, a line's look counts half.
const FADING_LINES: f32 = 8.0;
/// After this many it counts nothing.
const FADED_LINES: u8 = 32;

/// Nats behind the best path. It is rounded so that the same paths come up again.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Score(i16);

impl Score {
    const PER_NAT: f32 = 512.0;

    fn new(nats: f32) -> Score {
        Score((nats * Self::PER_NAT) as i16)
    }

    fn nats(self) -> f32 {
        f32::from(self.0) / Self::PER_NAT
    }
}

/// The best way to reach one site at the latest line.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Path {
    site: SiteId,
    file: Option<FileId>,
    /// What it scores with the site's output ended, and going on.
    ended: Score,
    going_on: Score,
    /// The last site of another file, to which the log may come back.
    interrupted: SiteId,
    /// The lines that the site has gone on for, up to `FADED_LINES`.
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
        later_lines: 0,
        is_close_to_best: true,
    };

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
    /// Its index among the answers.
    pub step: u32,
    pub before: u8,
    /// Another path before, from which the site is reached nearly as well.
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
    /// Best first.
    offers: Vec<Offer>,
    paths: Vec<Path>,
}

impl Beam {
    /// The paths after a line of `class`, best first. Adds one to `links` for each.
    pub fn extend(
        &mut self,
        paths: &[Path],
        answers: &mut Answers,
        (class, reading): (ClassId, &Reading),
        links: &mut Vec<Link>,
    ) -> &[Path] {
        let best = self.collect_offers(paths, answers, class, reading);
        self.paths.clear();
        let offers = self.offers.iter().take(MAX_PATHS);
        for offer in offers.take_while(|offer| offer.score > best - BEAM) {
            let (before, scored) = (&paths[usize::from(offer.before)], answers.step(offer.step));
            let score = offer.score - best;
            let is_interrupted = before.file.is_some() && before.file != scored.file;
            // What goes on past a dump's usual end is as new as another site's dump would be.
            let is_fresh = scored.step.begins || scored.end > scored.go_on;
            let later_lines = if is_fresh { 0 } else { before.later_lines + 1 };
            self.paths.push(Path {
                site: offer.site,
                file: scored.file,
                ended: Score::new(score + scored.end),
                going_on: Score::new(score + scored.go_on),
                interrupted: if is_interrupted { before.site } else { before.interrupted },
                later_lines: later_lines.min(FADED_LINES),
                is_close_to_best: score > -DOUBT,
            });
            let rival = (offer.rival.1 > offer.score - DOUBT).then_some(offer.rival.0);
            links.push(Link { step: offer.step, before: offer.before, rival });
        }
        &self.paths
    }

    /// Fills `offers`, and returns the best score.
    fn collect_offers(
        &mut self,
        paths: &[Path],
        answers: &mut Answers,
        class: ClassId,
        reading: &Reading,
    ) -> f32 {
        self.offers.clear();
        let mut best = f32::MIN;
        for (path, before) in paths.iter().zip(0..) {
            let answer = answers.after(path.site, class, reading);
            let going_on = path.going_on.nats() + path.faded_share() * answer.shortfall;
            let mut extend = |answers: &Answers, steps: Range<u32>, score: f32| {
                for step in steps {
                    let scored = answers.step(step);
                    let (site, score) = (scored.step.site, score + scored.score);
                    if score <= best - BEAM {
                        break;
                    }
                    best = best.max(score);
                    self.add(Offer { site, score, step, before, rival: (0, f32::MIN) });
                }
            };
            extend(answers, answer.beginnings(), path.ended.nats());
            extend(answers, answer.going_on..answer.going_on + 1, going_on);
            if path.interrupted != UNKNOWN_SITE && !(path.file.is_some() && answer.is_expected) {
                let cost = if path.file.is_some() { RESUMING } else { RESUMING_AFTER_NO_PASS };
                let resumed = answers.after(path.interrupted, class, reading).beginnings();
                extend(answers, resumed, path.ended.nats() + cost);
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
