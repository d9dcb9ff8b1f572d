//! Tells a run's release and target from the messages that only some of them print.

use crate::catalog::tables::{CatalogSet, FileId, Printer, TargetId};
use crate::model::{Class, Command, Model, Release, Setting};
use rustc_hash::{FxHashMap, FxHashSet};

/// What an earlier run of the same log counts for against a release, in messages.
const MAX_CARRIED_MISSES: u32 = 3;

/// Releases mostly add messages. So a log in which this many files speak, and none says anything
/// new, is from the oldest release that fits. A narrower log is taken for the newest.
const FILES_OF_A_WIDE_LOG: usize = 16;

/// What is known about one run.
#[derive(Clone)]
pub struct Run {
    /// The number of its first line.
    pub first_line: u64,
    pub verdict: Verdict,
    /// Only what this run showed.
    pub target: Option<TargetId>,
    pub command: Command,
}

/// What the votes so far say about the release.
#[derive(Clone, Copy)]
pub struct Verdict {
    /// The one that is assumed.
    pub release: Option<Release>,
    /// No single stray message could put another release first.
    pub is_clear: bool,
}

/// A release that may have written the log.
struct Contender {
    release: Release,
    catalogs: CatalogSet,
    /// The messages that it does not have.
    misses: u32,
}

/// Collects the evidence. A message counts at most once a run, however often it is printed.
pub struct Votes<'m> {
    model: &'m Model,
    pub setting: Setting,
    /// Newest first.
    contenders: Vec<Contender>,
    targets: FxHashMap<TargetId, u32>,
    files_heard: FxHashSet<FileId>,
    /// For each pattern, the first line of the last run in which it counted.
    counted_in: Vec<u64>,
    /// Who has spoken for which releases in this run.
    voters: FxHashSet<(Option<Printer>, CatalogSet)>,
}

impl<'m> Votes<'m> {
    pub fn new(model: &'m Model) -> Self {
        let contender =
            |&release| Contender { release, catalogs: model.catalogs_of(release), misses: 0 };
        let contenders: Vec<_> = model.possible_releases().iter().map(contender).collect();
        let setting = Setting { releases: catalogs_of(contenders.iter()), target: None };
        let (targets, files_heard, voters) = Default::default();
        let counted_in = vec![0; model.pattern_count()];
        Votes { model, setting, contenders, targets, files_heard, counted_in, voters }
    }

    /// `command` is the line that opens the run, or empty.
    pub fn begin_run(&mut self, first_line: u64, command: &[u8]) -> Run {
        let least = self.fewest_misses();
        for contender in &mut self.contenders {
            contender.misses = (contender.misses - least).min(MAX_CARRIED_MISSES);
        }
        self.targets.clear();

        self.voters.clear();
        let command = Command::read(self.model, command);
        if let Some(target) = command.target {
            self.targets.insert(target, 2);
            self.setting.target = Some(target);
        }
        Run { first_line, verdict: self.verdict(), target: command.target, command }
    }

    #[inline]
    pub fn count(&mut self, class: &Class, run: &mut Run) {
        let Some(vote) = &class.vote else { return };
        let counted_in = &mut self.counted_in[vote.witness.0 as usize];
        if std::mem::replace(counted_in, run.first_line) == run.first_line {
            return;
        }
        if let Some(target) = vote.target {
            *self.targets.entry(target).or_default() += 1;
            if run.target.is_none_or(|leader| self.targets[&leader] < self.targets[&target]) {
                (run.target, self.setting.target) = (Some(target), Some(target));
            }
        }
        if vote.catalogs.overlaps(catalogs_of(self.contenders.iter())) {
            self.files_heard.extend(vote.file);
            // A dump that one release's catalog has and another's lacks is one fact, not one a line.
            if self.voters.insert((vote.printer, vote.catalogs)) {
                for contender in &mut self.contenders {
                    contender.misses += u32::from(!vote.catalogs.overlaps(contender.catalogs));
                }
            }
            (run.verdict, self.setting.releases) = (self.verdict(), catalogs_of(self.within(1)));
        }
    }

    fn verdict(&self) -> Verdict {
        let is_wide = self.files_heard.len() >= FILES_OF_A_WIDE_LOG;
        let likeliest = if is_wide { self.within(0).last() } else { self.within(0).next() };
        let release = likeliest.map(|contender| contender.release);
        Verdict { release, is_clear: self.within(1).count() <= 1 }
    }

    fn fewest_misses(&self) -> u32 {
        self.contenders.iter().map(|contender| contender.misses).min().unwrap_or(0)
    }

    fn within(&self, slack: u32) -> impl Iterator<Item = &Contender> {
        let most = self.fewest_misses() + slack;
        self.contenders.iter().filter(move |contender| contender.misses <= most)
    }
}

fn catalogs_of<'c>(contenders: impl Iterator<Item = &'c Contender>) -> CatalogSet {
    contenders.fold(CatalogSet::default(), |set, contender| set.union(contender.catalogs))
}
