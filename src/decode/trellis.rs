//! Chooses a site for each line from the lines before and after it: Viterbi with a beam.

use super::classes::ClassId;
use super::setting::Setting;
use super::steps::{BEAM, ScoredStep, Step, Steps};
use crate::model::{Model, Reading};
use crate::tables::{PassId, SiteId, UNKNOWN_SITE};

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
    scored: ScoredStep,
    /// The last site of another file, to which the log may come back.
    interrupted: SiteId,
    /// The lines that the site has gone on for.
    later_lines: f32,
    /// This line's node once it is made; until then, the node before.
    node: u32,
    /// The node before on the second-best way here, and that way's score.
    rival: (u32, f32),
}

impl Path {
    fn new(step: &ScoredStep, score: f32, interrupted: SiteId, node: u32) -> Path {
        let scored = ScoredStep { score: score + step.score, ..*step };
        Path { scored, interrupted, later_lines: 0.0, node, rival: (NO_NODE, f32::MIN) }
    }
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
    nodes: Vec<Node>,
    /// For each line that is not settled, where its nodes begin.
    line_starts: Vec<u32>,
}

impl<'m> Trellis<'m> {
    pub fn new(model: &'m Model) -> Self {
        Trellis {
            model,
            paths: Vec::new(),
            next_paths: Vec::new(),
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
    pub fn push(&mut self, steps: &mut Steps, class: ClassId, reading: &Reading, setting: Setting) {
        let tables = &self.model.tables;
        let next = &mut self.next_paths;
        if self.paths.is_empty() {
            let answer = steps.after(UNKNOWN_SITE, class, reading, setting);
            [answer.going_on]
                .iter()
                .chain(&answer.beginnings)
                .for_each(|step| offer(next, Path::new(step, 0.0, UNKNOWN_SITE, NO_NODE)));
        }
        let mut best = f32::MIN;
        for path in &self.paths {
            let site = path.scored.step.site;
            let has_pass = tables[site].has_pass();
            let answer = steps.after(site, class, reading, setting);
            let (going_on, ended) =
                (path.scored.score + path.scored.go_on, path.scored.score + path.scored.end);
            let mut extend = |step: &ScoredStep, score: f32| {
                best = best.max(score + step.score);
                if score + step.score > best - BEAM {
                    let is_interrupted =
                        has_pass && tables[step.step.site].file != tables[site].file;
                    let interrupted = if is_interrupted { site } else { path.interrupted };
                    let later_lines = if step.step.begins { 0.0 } else { path.later_lines + 1.0 };
                    offer(
                        next,
                        Path { later_lines, ..Path::new(step, score, interrupted, path.node) },
                    );
                }
            };
            let faded = 1.0 - 1.0 / (1.0 + (path.later_lines / FADING_LINES).powi(2));
            extend(&answer.going_on, going_on + faded * answer.shortfall);
            answer.beginnings.iter().for_each(|step| extend(step, ended));
            if path.interrupted != UNKNOWN_SITE && !(has_pass && answer.is_expected) {
                let resumed = ended + if has_pass { RESUMING } else { RESUMING_AFTER_NO_PASS };
                steps
                    .after(path.interrupted, class, reading, setting)
                    .beginnings
                    .iter()
                    .for_each(|step| extend(step, resumed));
            }
        }

        next.sort_unstable_by(|a, b| b.scored.score.total_cmp(&a.scored.score));
        let best = next[0].scored.score;
        next.truncate(
            next.iter().take(MAX_PATHS).take_while(|path| path.scored.score > best - BEAM).count(),
        );
        self.line_starts.push(self.nodes.len() as u32);
        for path in next.iter_mut() {
            let rival =
                if path.rival.1 > path.scored.score - DOUBT { path.rival.0 } else { NO_NODE };
            self.nodes.push(Node { step: path.scored.step, before: path.node, rival });
            path.node = self.nodes.len() as u32 - 1;
            path.scored.score -= best;
        }
        std::mem::swap(&mut self.paths, next);
        next.clear();
    }

    /// Settles all but the last `keep` lines.
    pub fn settle(&mut self, keep: usize) -> Vec<Choice> {
        let count = self.len().saturating_sub(keep);
        let mut choices = Vec::with_capacity(self.len());
        let mut rivals: Vec<u32> = self
            .paths
            .iter()
            .skip(1)
            .filter(|path| path.scored.score > -DOUBT)
            .map(|path| path.node)
            .collect();
        let mut at = self.paths.first().map_or(NO_NODE, |path| path.node);
        while let Some(node) = self.nodes.get(at as usize) {
            rivals.retain(|&rival| rival != at && rival != NO_NODE);
            let differs = |&rival: &u32| {
                self.pass_of(self.nodes[rival as usize].step.site) != self.pass_of(node.step.site)
            };
            choices.push(Choice { step: node.step, is_doubted: rivals.iter().any(differs) });
            rivals.iter_mut().for_each(|rival| *rival = self.nodes[*rival as usize].before);
            if node.rival != NO_NODE && !rivals.contains(&node.rival) && rivals.len() < MAX_PATHS {
                rivals.push(node.rival);
            }
            at = node.before;
        }
        choices.reverse();
        choices.truncate(count);
        self.forget(count);
        choices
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

/// Adds a way to reach a site, of which only the best is kept.
fn offer(paths: &mut Vec<Path>, mut path: Path) {
    let Some(kept) = paths.iter_mut().find(|other| other.scored.step.site == path.scored.step.site)
    else {
        return paths.push(path);
    };
    if path.scored.score > kept.scored.score {
        std::mem::swap(kept, &mut path);
    }
    for rival in [(path.node, path.scored.score), path.rival] {
        if rival.0 != kept.node && rival.1 > kept.rival.1 {
            kept.rival = rival;
        }
    }
}
