//! Chooses a site for each line from the lines before and after it: Viterbi with a beam.

use super::answers::Answers;
use super::classes::ClassId;
use super::steps::{BEAM, Step};
use crate::model::{Model, Reading};
use crate::tables::{FileId, PassId, SiteId, UNKNOWN_SITE};
use std::ops::Range;

const MAX_PATHS: usize = 6;
/// A path this close behind the best puts its pass in doubt where the two differ.
const DOUBT: f32 = 3.0;
/// For going on from the site before an interruption, and before text of no pass.
const RESUMING: f32 = -3.5;
const RESUMING_AFTER_NO_PASS: f32 = -0.3;
/// The lines of one dump are no independent evidence. After this many, a line's look counts half.
const FADING_LINES: f32 = 8.0;
const NO_NODE: u32 = u32::MAX;

/// The best way to reach one site at the latest line.
#[derive(Clone, Copy)]
struct Path {
    site: SiteId,
    file: Option<FileId>,
    /// What it scores with the site's output ended, and going on.
    ended: f32,
    going_on: f32,
    score: f32,
    /// The last site of another file, to which the log may come back.
    interrupted: SiteId,
    /// The lines that the site has gone on for.
    later_lines: f32,
    node: u32,
}

impl Path {
    const START: Path = Path {
        site: UNKNOWN_SITE,
        file: None,
        ended: 0.0,
        going_on: 0.0,
        score: 0.0,
        interrupted: UNKNOWN_SITE,
        later_lines: 0.0,
        node: NO_NODE,
    };
}

/// A way to reach a site at the line that is being added.
#[derive(Clone, Copy)]
struct Offer {
    site: SiteId,
    score: f32,
    /// The index of its step among the answers, and of the path that it extends.
    step: u32,
    path: usize,
    /// The node before on the second-best way to the site, and that way's score.
    rival: (u32, f32),
}

#[derive(Clone, Copy)]
struct Node {
    step: Step,
    before: u32,
    rival: u32,
}

/// A line's site.
pub struct Choice {
    pub step: Step,
    pub is_doubted: bool,
}

pub struct Trellis<'m> {
    model: &'m Model,
    /// Best first.
    paths: Vec<Path>,
    next_paths: Vec<Path>,
    offers: Vec<Offer>,
    nodes: Vec<Node>,
    /// For each line that is not settled, where its nodes begin.
    line_starts: Vec<u32>,
}

impl<'m> Trellis<'m> {
    pub fn new(model: &'m Model) -> Self {
        Trellis {
            model,
            paths: vec![Path::START],
            next_paths: Vec::new(),
            offers: Vec::new(),
            nodes: Vec::new(),
            line_starts: Vec::new(),
        }
    }

    /// The lines that are not settled.
    pub fn len(&self) -> usize {
        self.line_starts.len()
    }

    /// How many of the last lines the paths still disagree on.
    pub fn undecided(&self) -> usize {
        let mut nodes: Vec<u32> = self.paths.iter().map(|path| path.node).collect();
        let mut lines = 0;
        while nodes.iter().any(|&node| node != nodes[0]) {
            nodes.iter_mut().for_each(|node| {
                *node = self.nodes.get(*node as usize).map_or(NO_NODE, |node| node.before)
            });
            lines += 1;
        }
        lines
    }

    /// Takes the next line that has visible text.
    #[inline]
    pub fn push(&mut self, answers: &mut Answers, class: ClassId, reading: &Reading) {
        let best = self.collect_offers(answers, class, reading);
        self.line_starts.push(self.nodes.len() as u32);
        self.next_paths.clear();
        for offer in
            self.offers.iter().take(MAX_PATHS).take_while(|offer| offer.score > best - BEAM)
        {
            let (before, scored) = (&self.paths[offer.path], answers.step(offer.step));
            let score = offer.score - best;
            let is_interrupted = before.file.is_some() && before.file != scored.file;
            self.next_paths.push(Path {
                site: offer.site,
                file: scored.file,
                ended: score + scored.end,
                going_on: score + scored.go_on,
                score,
                interrupted: if is_interrupted { before.site } else { before.interrupted },
                later_lines: if scored.step.begins { 0.0 } else { before.later_lines + 1.0 },
                node: self.nodes.len() as u32,
            });
            let rival = if offer.rival.1 > offer.score - DOUBT { offer.rival.0 } else { NO_NODE };
            self.nodes.push(Node { step: scored.step, before: before.node, rival });
        }
        std::mem::swap(&mut self.paths, &mut self.next_paths);
    }

    /// Fills `offers`, best first, and returns the best score.
    #[inline]
    fn collect_offers(&mut self, answers: &mut Answers, class: ClassId, reading: &Reading) -> f32 {
        let (paths, offers) = (&self.paths, &mut self.offers);
        offers.clear();
        let mut best = f32::MIN;
        for (index, path) in paths.iter().enumerate() {
            let answer = answers.after(path.site, class, reading);
            let faded = 1.0 - 1.0 / (1.0 + (path.later_lines / FADING_LINES).powi(2));
            let going_on = path.going_on + faded * answer.shortfall;
            let mut extend = |answers: &Answers, steps: Range<u32>, score: f32| {
                for step in steps {
                    let scored = answers.step(step);
                    let score = score + scored.score;
                    if score <= best - BEAM {
                        break;
                    }
                    best = best.max(score);
                    add(
                        offers,
                        paths,
                        Offer {
                            site: scored.step.site,
                            score,
                            step,
                            path: index,
                            rival: (NO_NODE, f32::MIN),
                        },
                    );
                }
            };
            extend(answers, answer.beginnings(), path.ended);
            extend(answers, answer.going_on..answer.going_on + 1, going_on);
            if path.interrupted != UNKNOWN_SITE && !(path.file.is_some() && answer.is_expected) {
                let cost = if path.file.is_some() { RESUMING } else { RESUMING_AFTER_NO_PASS };
                let resumed = answers.after(path.interrupted, class, reading).beginnings();
                extend(answers, resumed, path.ended + cost);
            }
        }
        best
    }

    /// Settles all but the last `keep` lines.
    pub fn settle(&mut self, keep: usize) -> impl Iterator<Item = Choice> + use<> {
        let count = self.len().saturating_sub(keep);
        let mut choices = Vec::with_capacity(self.len());
        let mut rivals: Vec<u32> = self
            .paths
            .iter()
            .skip(1)
            .filter(|path| path.score > -DOUBT)
            .map(|path| path.node)
            .collect();
        let mut at = self.paths.first().map_or(NO_NODE, |path| path.node);
        while let Some(node) = self.nodes.get(at as usize) {
            let mut is_doubted = false;
            rivals.retain_mut(|rival| {
                let Some(other) = self.nodes.get(*rival as usize).filter(|_| *rival != at) else {
                    return false;
                };
                is_doubted |= self.pass_of(other.step.site) != self.pass_of(node.step.site);
                *rival = other.before;
                true
            });
            choices.push(Choice { step: node.step, is_doubted });
            if node.rival != NO_NODE && !rivals.contains(&node.rival) && rivals.len() < MAX_PATHS {
                rivals.push(node.rival);
            }
            at = node.before;
        }
        self.forget(count);
        choices.into_iter().rev().take(count)
    }

    fn forget(&mut self, lines: usize) {
        let dropped = self.line_starts.get(lines).copied().unwrap_or(self.nodes.len() as u32);
        let shift = |node: &mut u32| {
            *node = node.checked_sub(dropped).filter(|_| *node != NO_NODE).unwrap_or(NO_NODE)
        };
        self.nodes.drain(..dropped as usize);
        self.line_starts.drain(..lines);
        self.line_starts.iter_mut().for_each(shift);
        self.paths.iter_mut().for_each(|path| shift(&mut path.node));
        for node in &mut self.nodes {
            shift(&mut node.before);
            shift(&mut node.rival);
        }
    }

    fn pass_of(&self, site: SiteId) -> Option<PassId> {
        let tables = &self.model.tables;
        tables[site].origins.first().map(|&origin| tables[tables[origin].passes][0].pass)
    }
}

/// Keeps `offers` in order, with only the best for each site.
#[inline]
fn add(offers: &mut Vec<Offer>, paths: &[Path], mut offer: Offer) {
    let mut at = offers.iter().position(|other| other.site == offer.site).unwrap_or(offers.len());
    match offers.get_mut(at) {
        None => offers.push(offer),
        Some(kept) => {
            if offer.score > kept.score {
                std::mem::swap(kept, &mut offer);
            }
            for rival in [(paths[offer.path].node, offer.score), offer.rival] {
                if rival.0 != paths[kept.path].node && rival.1 > kept.rival.1 {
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
