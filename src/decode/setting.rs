//! Tells a run's release and target from the messages that only some of them print.

use crate::catalog::tables::{CatalogSet, FileId, Printer, TargetId};
use crate::model::{Class, Command, Model, Release, Setting};
use rustc_hash::{FxHashMap, FxHashSet};

/// What a message that a release lacks counts against it.
const MISS: u32 = 2;
/// Each earlier run counts 1 against the releases that fit it worse, up to this. One run decides a
/// tie, and three outweigh a chance match.
const MAX_CARRIED: u32 = 3;
/// Releases mostly add messages. So a release is passed over in a log where this many files print,
/// if it added messages to this many of them and the log holds none.
const FILES_OF_A_WIDE_LOG: usize = 32;
const MANY_CHANGED_FILES: u32 = 3;
/// A target is shown by this many of its messages, or by a triple.
const SHOWING_VOTES: u32 = 2;
/// A build is from no release if this many of its stated places are in none. A release's own
/// are all in its catalog, but for a rare macro of several lines.
const MIN_UNKNOWN_PLACES: u32 = 3;

#[derive(Clone)]
pub struct Run {
    pub first_line: u64,
    pub verdict: ReleaseGuess,
    /// The likeliest target, and all for which this run has shown enough evidence.
    pub target: Option<TargetId>,
    pub shown_targets: Vec<TargetId>,
    pub command: Command,
}

/// What the votes so far say about the release.
#[derive(Clone, Copy)]
pub struct ReleaseGuess {
    pub fit: Option<ReleaseFit>,
    /// No single chance match could put another release first.
    pub is_clear: bool,
}

/// The built-in releases that fit a run best.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ReleaseFit {
    /// The release whose line numbers are given.
    pub assumed: Release,
    pub newest: Release,
    pub oldest: Release,
    /// The run states places that no catalog has.
    pub is_between_releases: bool,
    /// The run fits the newest release, with at most one sign of an older one.
    pub is_up_to_date: bool,
}

impl ReleaseGuess {
    pub fn release(&self) -> Option<Release> {
        self.fit.map(|fit| fit.assumed)
    }
}

/// A release that may have written the log.
struct Contender {
    release: Release,
    catalogs: CatalogSet,
    /// The evidence against this release: from this run, and carried from the earlier ones.
    own: u32,
    carried: u32,
    /// The files that have printed, and to which this release added a message.
    changed_files: u32,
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
    /// The sites and helpers that have voted in this run, each with the catalogs that it voted for.
    voters: FxHashSet<(Option<Printer>, CatalogSet)>,
    /// How many stated places of this run no catalog has.
    unknown_places: u32,
}

impl<'m> Votes<'m> {
    pub fn new(model: &'m Model) -> Self {
        let contender = |&release| Contender {
            release,
            catalogs: model.catalogs_of(release),
            own: 0,
            carried: 0,
            changed_files: 0,
        };
        let contenders: Vec<_> = model.possible_releases().iter().map(contender).collect();
        let setting =
            Setting { releases: catalogs_of(contenders.iter()), target: None, stated_before: None };
        let (targets, files_heard, voters, unknown_places) = Default::default();
        let counted_in = vec![0; model.pattern_count()];
        Votes {
            model,
            setting,
            contenders,
            targets,
            files_heard,
            counted_in,
            voters,
            unknown_places,
        }
    }

    pub fn begin_run(&mut self, first_line: u64, command: Command) -> Run {
        let least = self.best(0, Contender::total).next().map_or(0, Contender::total);
        for contender in &mut self.contenders {
            let most = (contender.carried + 1).min(MAX_CARRIED);
            (contender.own, contender.carried) = (0, (contender.total() - least).min(most));
        }
        self.targets.clear();
        self.voters.clear();
        self.unknown_places = 0;

        let target = command.target;
        self.targets.extend(target.map(|target| (target, SHOWING_VOTES)));
        self.setting = Setting { releases: self.likely_catalogs(), target, stated_before: None };
        let shown_targets = target.into_iter().collect();
        Run { first_line, verdict: self.verdict(), target, shown_targets, command }
    }

    #[inline]
    pub fn count(&mut self, class: &Class, run: &mut Run) {
        let Some(vote) = &class.vote else { return };
        let counted_in = &mut self.counted_in[vote.witness.0 as usize];
        if std::mem::replace(counted_in, run.first_line) == run.first_line {
            return;
        }
        if let Some(target) = vote.target {
            let votes = self.targets.entry(target).or_default();
            *votes += if vote.names_target { SHOWING_VOTES } else { 1 };
            if *votes >= SHOWING_VOTES && !run.shown_targets.contains(&target) {
                run.shown_targets.push(target);
            }
            if run.target.is_none_or(|leader| self.targets[&leader] < self.targets[&target]) {
                (run.target, self.setting.target) = (Some(target), Some(target));
            }
        }
        if let Some(file) = vote.file.filter(|&file| self.files_heard.insert(file)) {
            self.count_changes(file);
            run.verdict = self.verdict();
        }
        self.count_catalogs(vote.printer, vote.catalogs, run);
    }

    /// Takes a stated place: the catalogs that have its site, and those that have it at that line.
    pub fn count_place(&mut self, site: Printer, [having, exact]: [CatalogSet; 2], run: &mut Run) {
        let is_known = !exact.is_empty();
        self.unknown_places += u32::from(!is_known);
        self.count_catalogs(Some(site), if is_known { exact } else { having }, run);
        run.verdict = self.verdict();
    }

    fn count_changes(&mut self, file: FileId) {
        for index in 1..self.contenders.len() {
            let [new, old] = [index - 1, index].map(|index| self.contenders[index].catalogs);
            let is_added = |catalogs: CatalogSet| catalogs.overlaps(new) && !catalogs.overlaps(old);
            let is_changed = self.model.catalogs_of_messages(file).any(is_added);
            self.contenders[index - 1].changed_files += u32::from(is_changed);
        }
    }

    fn count_catalogs(&mut self, printer: Option<Printer>, catalogs: CatalogSet, run: &mut Run) {
        // A dump that one release's catalog has and another's lacks is one fact, not one a line.
        if catalogs.overlaps(catalogs_of(self.contenders.iter()))
            && self.voters.insert((printer, catalogs))
        {
            for contender in
                self.contenders.iter_mut().filter(|one| !catalogs.overlaps(one.catalogs))
            {
                contender.own += MISS;
            }
            self.setting.releases = self.likely_catalogs();
            run.verdict = self.verdict();
        }
    }

    /// A run is decoded as it would be alone, unless many before it agree, as a test suite's do.
    fn likely_catalogs(&self) -> CatalogSet {
        let against =
            |one: &Contender| if one.carried == MAX_CARRIED { one.total() } else { one.own };
        catalogs_of(self.best(MISS, against))
    }

    fn verdict(&self) -> ReleaseGuess {
        let best = || self.best(0, Contender::total);
        let is_wide = self.files_heard.len() >= FILES_OF_A_WIDE_LOG;
        // The best all have the log's messages, so it holds none that any but the oldest added.
        let is_passed_over = |one: &Contender| is_wide && one.changed_files >= MANY_CHANGED_FILES;
        let older = |newer, older| if is_passed_over(newer) { older } else { newer };
        let fit = best().next().zip(best().last()).map(|(newest, oldest)| ReleaseFit {
            assumed: match best().fold(newest, older).release {
                // Had this release written the log, no newer one would fit as well.
                release if self.model.shows_itself(release) => newest.release,
                release => release,
            },
            newest: newest.release,
            oldest: oldest.release,
            is_between_releases: self.unknown_places >= MIN_UNKNOWN_PLACES,
            is_up_to_date: self.contenders[0].release == newest.release
                && self.contenders[0].own <= MISS,
        });
        ReleaseGuess { fit, is_clear: self.best(MISS, |contender| contender.own).count() <= 1 }
    }

    /// The releases with at most `slack` more against them than the best has.
    fn best(&self, slack: u32, against: fn(&Contender) -> u32) -> impl Iterator<Item = &Contender> {
        let most = self.contenders.iter().map(against).min().unwrap_or(0) + slack;
        self.contenders.iter().filter(move |contender| against(contender) <= most)
    }
}

impl Contender {
    fn total(&self) -> u32 {
        self.own + self.carried
    }
}

fn catalogs_of<'c>(contenders: impl Iterator<Item = &'c Contender>) -> CatalogSet {
    contenders.fold(CatalogSet::default(), |set, contender| set.union(contender.catalogs))
}
