//! Tells a run's release and target from the messages that only some of them print.

use super::classes::Class;
use crate::catalog::tables::{CatalogSet, FileId, Printer, TargetId};
use crate::model::Model;
use rustc_hash::FxHashSet;

/// What an earlier run of the same log counts for against a release, in messages.
const MAX_CARRIED_MISSES: u32 = 3;

/// Releases mostly add messages. So a log in which this many files speak, and none says anything
/// new, is from the oldest release that fits. A narrower log is taken for the newest.
const FILES_OF_A_WIDE_LOG: usize = 16;

/// What makes some sites likelier than others throughout a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Setting {
    /// The releases that may have written it.
    pub releases: CatalogSet,
    pub target: Option<TargetId>,
}

/// What is known about one run.
#[derive(Clone)]
pub struct Run {
    /// The number of its first line.
    pub first_line: u64,
    pub verdict: Verdict,
    /// Only what this run showed.
    pub target: Option<TargetId>,
    /// Its command line, as `squeezed` makes it.
    pub command: String,
    pub is_unoptimised: bool,
}

/// What the votes so far say about the release.
#[derive(Clone, Copy)]
pub struct Verdict {
    /// The bit of the release that is assumed.
    pub release: CatalogSet,
    /// No single stray message could put another release first.
    pub is_clear: bool,
}

/// Collects the evidence. A message counts at most once a run, however often it is printed.
pub struct Votes<'m> {
    model: &'m Model,
    pub setting: Setting,
    /// For each release, the messages that it does not have.
    misses: Vec<u32>,
    targets: Vec<u32>,
    files_heard: FxHashSet<FileId>,
    /// For each pattern, the first line of the last run in which it counted.
    counted_in: Vec<u64>,
    /// Who has spoken for which releases in this run.
    voters: FxHashSet<(Option<Printer>, CatalogSet)>,
}

impl<'m> Votes<'m> {
    pub fn new(model: &'m Model) -> Self {
        let tables = &model.tables;
        let setting = Setting { releases: model.releases, target: None };
        Votes {
            model,
            setting,
            misses: vec![0; tables.releases.len()],
            targets: vec![0; tables.targets.len()],
            files_heard: FxHashSet::default(),
            counted_in: vec![0; tables.patterns.len()],
            voters: FxHashSet::default(),
        }
    }

    /// `command` is the run's `Args:` line, or empty.
    pub fn begin_run(&mut self, first_line: u64, command: &[u8]) -> Run {
        let least = self.fewest_misses();
        self.misses
            .iter_mut()
            .for_each(|misses| *misses = misses.saturating_sub(least).min(MAX_CARRIED_MISSES));
        self.targets.fill(0);
        self.voters.clear();
        let command = String::from_utf8_lossy(&command[..command.len().min(4096)]);
        let mut words = command.split([' ', '=']).skip_while(|word| {
            !["mtriple", "march", "triple", "target"].contains(&word.trim_start_matches('-'))
        });
        let triple = words.nth(1).unwrap_or("");
        let target = self
            .model
            .tables
            .rules
            .target_words
            .iter()
            .find(|(word, _)| triple.starts_with(word))
            .map(|rule| rule.1);
        if let Some(target) = target {
            self.targets[target.0 as usize] = 2;
            self.setting.target = Some(target);
        }
        let is_unoptimised = command.split(' ').any(|word| ["-O0", "-O=0", "--O0"].contains(&word));
        Run {
            first_line,
            verdict: self.verdict(),
            target,
            command: squeezed(&command),
            is_unoptimised,
        }
    }

    pub fn count(&mut self, class: &Class, run: &mut Run) {
        if class.catalogs == 0 && class.target.is_none() {
            return;
        }
        let Some(pattern) = class.witness else { return };
        if std::mem::replace(&mut self.counted_in[pattern.0 as usize], run.first_line)
            == run.first_line
        {
            return;
        }
        if let Some(target) = class.target {
            self.targets[target.0 as usize] += 1;
            if run.target.is_none_or(|leader| {
                self.targets[leader.0 as usize] < self.targets[target.0 as usize]
            }) {
                (run.target, self.setting.target) = (Some(target), Some(target));
            }
        }
        if class.catalogs & self.model.releases != 0 {
            let tables = &self.model.tables;
            self.files_heard.extend(
                tables[pattern]
                    .printers
                    .iter()
                    .find_map(Printer::site)
                    .map(|site| tables[site].file),
            );
            // A dump that one release's catalog has and another's lacks is one fact, not one a line.
            if self.voters.insert((tables[pattern].printers.first().copied(), class.catalogs)) {
                for (misses, index) in self.misses.iter_mut().zip(0..) {
                    *misses += u32::from(class.catalogs & 1 << index == 0);
                }
            }
            (run.verdict, self.setting.releases) = (self.verdict(), self.releases_within(1));
        }
    }

    fn verdict(&self) -> Verdict {
        let likeliest = self.releases_within(0);
        let release = match likeliest.checked_ilog2() {
            Some(oldest) if self.files_heard.len() >= FILES_OF_A_WIDE_LOG => 1 << oldest,
            _ => likeliest & likeliest.wrapping_neg(),
        };
        Verdict { release, is_clear: self.releases_within(1).count_ones() <= 1 }
    }

    fn possible(&self) -> impl Iterator<Item = (u32, CatalogSet)> {
        self.misses
            .iter()
            .zip(0..)
            .map(|(&misses, index)| (misses, 1 << index))
            .filter(|(_, bit)| self.model.releases & bit != 0)
    }

    fn fewest_misses(&self) -> u32 {
        self.possible().map(|(misses, _)| misses).min().unwrap_or(0)
    }

    fn releases_within(&self, slack: u32) -> CatalogSet {
        let most = self.fewest_misses() + slack;
        self.possible().filter(|&(misses, _)| misses <= most).map(|(_, bit)| bit).sum()
    }
}

/// Letters and digits alone, in lower case, so that `x86-isel` and `X86ISel` are the same.
pub fn squeezed(text: &str) -> String {
    text.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}
