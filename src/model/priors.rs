//! How likely one site is to speak after another: from the source's layout, refined by counts.

use crate::catalog::tables::constants::function::{
    CHANGE_BETWEEN_FILES, CHANGE_WITHIN_FILE, TRUST_IN_DEFAULT,
};
use crate::catalog::tables::constants::transition::*;
use crate::catalog::tables::*;
use rustc_hash::FxHashMap;

/// A signature seen this often is that of a dump, and may be the first line of an excerpt.
const MIN_DUMP_LINES: u32 = 100;

#[derive(Default, Clone, Copy)]
struct FileCounts {
    weight: f32,
    entered: Transition,
    left: Transition,
}

#[derive(Default)]
pub struct SignatureCounts {
    /// This signature's share of all counted lines.
    pub share: f32,
    /// The sites whose dumps have many such lines.
    pub dumps: Vec<SiteId>,
    /// The sites whose output has begun with such a line.
    pub beginners: Vec<SiteId>,
    lines: Tally,
}

impl SignatureCounts {
    /// The share of such lines that come after a site's first.
    pub fn share_in_dumps(&self) -> f32 {
        self.lines.later as f32 / (self.lines.total() + MIN_DUMP_LINES / 10) as f32
    }
}

/// The lines of one pattern, over all sites.
#[derive(Default)]
pub struct PatternCounts {
    /// The lines from sites that never began with this pattern. They tell whether it ends a dump.
    pub in_dumps: Tally,
    lines: Tally,
    dumping_sites: u32,
}

impl PatternCounts {
    /// Whether any site's dump may hold the pattern, as machine code holds `successors:`.
    pub fn is_common_in_dumps(&self) -> bool {
        self.dumping_sites >= 3 && self.lines.later > 4 * self.lines.first
    }
}

pub struct Priors {
    files: Vec<FileCounts>,
    between_files: FxHashMap<(FileId, FileId), Transition>,
    /// For each site, how often it came after one of its own source function.
    from_inside: Vec<u32>,
    total_weight: f32,
    pub signatures: FxHashMap<Signature, SignatureCounts>,
    pub patterns: FxHashMap<PatternId, PatternCounts>,
}

impl Priors {
    pub fn new(tables: &Tables) -> Priors {
        let files = vec![FileCounts::default(); tables.files.len()];
        let mut priors = Priors {
            files,
            between_files: FxHashMap::default(),
            from_inside: vec![0; tables.sites.len()],
            total_weight: 0.0,
            signatures: FxHashMap::default(),
            patterns: FxHashMap::default(),
        };
        let mut counted_lines = 0.0;
        for id in tables.site_ids() {
            let site = &tables[id];
            priors.files[site.file.0 as usize].weight += weight(tables, id);
            priors.total_weight += weight(tables, id);
            let Some(counts) = &site.counts else { continue };
            let function = |site: SiteId| {
                tables[site].origins.first().map(|&origin| tables[origin].place.function)
            };
            for &(next, transition) in &counts.next {
                if tables[next].file == site.file {
                    if function(next) == function(id) {
                        priors.from_inside[next.0 as usize] += transition.count;
                    }
                    continue;
                }
                *priors.between_files.entry((site.file, tables[next].file)).or_default() +=
                    transition;
                priors.files[site.file.0 as usize].left += transition;
                priors.files[tables[next].file.0 as usize].entered += transition;
            }
            for (feature, tally) in &counts.features {
                let signature = match feature {
                    Feature::Signature(signature) => signature,
                    Feature::Pattern(pattern) => {
                        let entry = priors.patterns.entry(*pattern).or_default();
                        entry.lines += *tally;
                        if tally.first == 0 {
                            entry.in_dumps += *tally;
                            entry.dumping_sites += 1;
                        }
                        continue;
                    }
                };
                let entry = priors.signatures.entry(*signature).or_default();
                entry.lines += *tally;
                counted_lines += tally.total() as f32;
                if tally.later >= MIN_DUMP_LINES {
                    entry.dumps.push(id);
                }
                if tally.first > 0 {
                    entry.beginners.push(id);
                }
            }
        }
        priors
            .signatures
            .values_mut()
            .for_each(|signature| signature.share = signature.lines.total() as f32 / counted_lines);
        priors
    }

    /// The log of the chance that `to` speaks next after `from`.
    pub fn follows(&self, tables: &Tables, from: SiteId, to: SiteId) -> f32 {
        if to == UNKNOWN_SITE {
            return INTO_UNKNOWN;
        }
        let is_nested = || {
            let passes = tables.likeliest_pass(from).zip(tables.likeliest_pass(to));
            passes.is_some_and(|(outer, inner)| tables.rules.nested_in(outer).contains(&inner))
        };
        let least = match &tables[to] {
            site if !site.is_in_source() => INTO_NO_PASS,
            site if !site.catalogs.overlaps(tables.counted_catalogs) && is_nested() => INTO_NESTED,
            _ => f32::MIN,
        };
        self.by_counts(tables, from, to).max(least)
    }

    fn by_counts(&self, tables: &Tables, from: SiteId, to: SiteId) -> f32 {
        if from == UNKNOWN_SITE || from == STATED_SITE {
            return self.anywhere(tables, to).ln();
        }
        let by_layout = self.by_layout(tables, from, to);
        let Some(counts) = tables[from].counts.as_ref().filter(|counts| !counts.next.is_empty())
        else {
            return by_layout.ln();
        };
        // Witten-Bell: the more kinds of successor were seen, the likelier is yet another.
        let (kinds, total) = (counts.next.len() as f32 + 1.0, counts.lines.last.max(1) as f32);
        let could_be_seen = tables[to].catalogs.overlaps(tables.counted_catalogs);
        let unseen = (kinds / (kinds + total)).max(if could_be_seen {
            MIN_UNSEEN
        } else {
            MIN_UNSEEN_IN_OTHER_RELEASE
        });
        ((1.0 - unseen) * counts.transition(to).count as f32 / total + unseen * by_layout).ln()
    }

    /// A bonus in nats for a line of a dump with no heading. It favours the pass that has the most
    /// sites that dump such lines.
    pub fn by_pass_of_dump(&self, tables: &Tables, signature: Signature, site: SiteId) -> f32 {
        let dumps = self.signatures.get(&signature).map_or(&[][..], |counts| &counts.dumps);
        let pass = tables.likeliest_pass(site);
        let kin = dumps.iter().filter(|&&other| tables.likeliest_pass(other) == pass).count();
        (kin.max(1) as f32).ln()
    }

    /// The chance of a site when nothing is known of the line before.
    pub fn anywhere(&self, tables: &Tables, site: SiteId) -> f32 {
        weight(tables, site) / self.total_weight
    }

    /// The chance that the IR function changes between the two sites, and how often they were
    /// seen together.
    pub fn function_change(&self, tables: &Tables, from: SiteId, to: SiteId) -> (f32, u32) {
        let rate = |seen: Transition, otherwise: f32| {
            (seen.function_changes as f32 + TRUST_IN_DEFAULT * otherwise)
                / (seen.count as f32 + TRUST_IN_DEFAULT)
        };
        let files = (tables[from].file, tables[to].file);
        let by_files = if files.0 == files.1 {
            CHANGE_WITHIN_FILE
        } else {
            // A pass that prints on behalf of another comes and goes many times in one function.
            let is_nested =
                |site| tables.likeliest_pass(site).is_some_and(|it| tables.rules.is_nested(it));
            let default = if is_nested(from) || is_nested(to) {
                CHANGE_WITHIN_FILE
            } else {
                CHANGE_BETWEEN_FILES
            };
            let leaving = rate(self.files[files.0.0 as usize].left, default);
            let entering = rate(self.files[files.1.0 as usize].entered, default);
            rate(self.between_files.get(&files).copied().unwrap_or_default(), leaving.max(entering))
        };
        let seen = tables[from]
            .counts
            .as_ref()
            .map_or(Transition::default(), |counts| counts.transition(to));
        (rate(seen, by_files), seen.count)
    }

    /// How often the site is the first of its source function to speak.
    fn share_from_outside(&self, tables: &Tables, site: SiteId) -> f32 {
        let begun = tables[site].counts.as_ref().map_or(0, |counts| counts.lines.first);
        (1.0 - self.from_inside[site.0 as usize] as f32 / (begun + 2) as f32)
            .max(MIN_SHARE_FROM_OUTSIDE)
    }

    fn by_layout(&self, tables: &Tables, from: SiteId, to: SiteId) -> f32 {
        let files = (tables[from].file, tables[to].file);
        let origins = origins_side_by_side(tables, from, to);
        let agree = |test: fn(&OriginEntry, &OriginEntry) -> bool| {
            origins.is_some_and(|(from, to)| test(&tables[from], &tables[to]))
        };
        let mut chance = ANYWHERE * self.anywhere(tables, to);
        let within_file = weight(tables, to) / self.files[files.1.0 as usize].weight;
        if files.0 == files.1 {
            let in_file =
                SAME_FILE * (within_file + 1.0 / tables[files.1].sites.len() as f32) / 2.0;
            if from == to || agree(|from, to| from.place.function == to.place.function) {
                // The origins of one catalog have their numbers in the order of the source.
                let ahead = origins.map_or(0, |(from, to)| to.0.saturating_sub(from.0)) as f32;
                chance += in_file
                    + ANYWHERE_IN_FUNCTION
                    + if from == to {
                        SAME_SITE
                    } else {
                        FURTHER_IN_FUNCTION * ahead.min(1.0) / (ahead * ahead + 1.0)
                    };
            } else {
                chance += in_file * self.share_from_outside(tables, to);
            }
        } else if let Some(seen) = self.between_files.get(&files) {
            chance += FILE_SEEN_TO_FOLLOW * within_file * seen.count as f32
                / self.files[files.0.0 as usize].left.count as f32;
        }
        chance + if agree(|from, to| from.passes == to.passes) { SAME_PASS } else { 0.0 }
    }
}

/// Where two sites stand in one catalog: the user's if it has both, else the newest that does.
fn origins_side_by_side(tables: &Tables, from: SiteId, to: SiteId) -> Option<(OriginId, OriginId)> {
    let catalog = tables[from].catalogs.shared_with(tables[to].catalogs).foremost();
    let origin = |site: SiteId| {
        let origins = &tables[site].origins;
        // Stopping at the first spares the other releases' origins: 3% of a summary.
        let in_both = catalog
            .and_then(|catalog| origins.iter().find(|&&id| tables[id].place.catalog == catalog));
        in_both.or(origins.first()).copied()
    };
    origin(from).zip(origin(to))
}

/// How common a site is. The square root keeps the commonest sites from drowning the rest.
fn weight(tables: &Tables, site: SiteId) -> f32 {
    let uncounted = if tables[site].opens_block { WEIGHT_OF_BLOCK_OPENER } else { 0.0 };
    1.0 + tables[site]
        .counts
        .as_ref()
        .map_or(uncounted, |counts| (counts.lines.first as f32).sqrt())
}
