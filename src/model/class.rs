//! A class: the lines that match the same patterns, and so are all alike to the decoder.

use super::compiled::Model;
use super::matcher::Match;
use super::observation::Observation;
use crate::catalog::Release;
use crate::catalog::tables::constants::evidence::{NEARLY_BEST, STRONG};
use crate::catalog::tables::{
    CUT_SITE, CatalogSet, Cue, FileId, Identity, PatternEntry, PatternId, Printer, STATED_SITE,
    Signature, Tables, TargetId,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct ClassId(pub u16);

#[derive(Clone)]
pub struct Class {
    pub observation: Observation,
    pub cue: Option<Cue>,
    pub vote: Option<Vote>,
    pub is_recognised: bool,
    pub matches: Vec<Match>,
    /// A pattern has digits, which the shape cannot check.
    pub has_numbers: bool,
}

/// What a line says about the compiler that printed it.
#[derive(Clone, Copy)]
pub struct Vote {
    /// The pattern that gives the evidence.
    pub witness: PatternId,
    pub printer: Option<Printer>,
    pub file: Option<FileId>,

    /// The catalogs that have such a line.
    pub catalogs: CatalogSet,
    /// The one back end that prints such a line, if there is one.
    pub target: Option<TargetId>,
    /// The line spells its target's name, so a copy of that back end would not print it.
    pub names_target: bool,
}

impl Class {
    /// The one class that all lines with a stated pass share.
    pub fn stated(model: &Model) -> Class {
        let mut class = Class::new(model, Signature::from_symbols(&[]), Vec::new());
        class.observation.forced = Some(STATED_SITE);
        class
    }

    pub fn new(model: &Model, signature: Signature, mut matches: Vec<Match>) -> Class {
        let tables = &model.tables;
        // A remark's YAML has the line `Args:`, and a command line has a command.
        if matches.iter().any(|it| it.is_whole && tables[it.pattern].pattern.has_no_hole()) {
            matches.retain(|it| tables[it.pattern].cue != Some(Cue::Run));
        }
        let mut observation = Observation::new(tables, signature, &matches);
        let whole = matches.iter().filter(|found| found.is_whole);
        let cues = whole.filter_map(|found| Some((tables[found.pattern].cue?, found.pattern)));
        let evidence =
            |pattern: PatternId| tables[pattern].pattern.evidence(signature.is_indented());
        let others = cues.clone().filter(|(cue, _)| !matches!(cue, Cue::Releases(..)));
        let cue = others.max_by(|a, b| evidence(a.1).total_cmp(&evidence(b.1))).map(|(cue, _)| cue);
        let is_matched =
            |rule: &&(PatternId, _)| cues.clone().any(|(_, pattern)| pattern == rule.0);
        observation.announces =
            tables.rules.announcements.iter().find(is_matched).map(|rule| rule.1);
        observation.forced = (cue == Some(Cue::Cut)).then_some(CUT_SITE);
        Class {
            vote: Vote::new(tables, &observation, cue, cues),
            is_recognised: observation.evidence() >= STRONG,
            has_numbers: matches.iter().any(|found| tables[found.pattern].pattern.has_numbers()),
            observation,
            cue,
            matches,
        }
    }
}

impl Vote {
    fn new(
        tables: &Tables,
        line: &Observation,
        cue: Option<Cue>,
        mut cues: impl Iterator<Item = (Cue, PatternId)>,
    ) -> Option<Vote> {
        let least = if line.evidence() < STRONG { f32::MAX } else { line.evidence() - NEARLY_BEST };
        let best = || line.telling().filter(|found| found.1 >= least).map(|found| &tables[found.0]);
        let target_of = |printer: &Printer| tables[tables[printer.site()?].file].target;
        let targets = || best().flat_map(|entry| &entry.printers).map(target_of);
        let target = match cue {
            Some(Cue::Target(target)) => Some(target),
            _ => targets().next().flatten().filter(|&one| targets().all(|all| all == Some(one))),
        };
        let ruled = cues.find_map(|(cue, pattern)| match cue {
            Cue::Releases(first, last) => Some((tables.llvm_catalogs(first..=last), pattern)),
            _ => None,
        });
        let known =
            best().fold(CatalogSet::default(), |set, entry| set.union(may_print(tables, entry)));
        let (catalogs, witness) = ruled.or(line.best().map(|(pattern, _)| (known, pattern)))?;
        let printers = &tables[witness].printers;
        let spells = |target: TargetId| {
            let message = tables[tables[witness].message].to_ascii_lowercase();
            message.contains(&tables[target].to_ascii_lowercase())
        };
        let names_target = matches!(cue, Some(Cue::Target(_))) || target.is_some_and(spells);
        let file = printers.iter().find_map(Printer::site).map(|site| tables[site].file);
        let vote = Vote {
            file,
            witness,
            printer: printers.first().copied(),
            catalogs,
            target,
            names_target,
        };
        (!catalogs.is_empty() || target.is_some()).then_some(vote)
    }
}

/// The catalogs whose releases may print a pattern. The extractor does not reach every helper in
/// every release, so a later catalog that lacks a helper altogether says nothing against its words.
fn may_print(tables: &Tables, entry: &PatternEntry) -> CatalogSet {
    let mut catalogs = entry.catalogs;
    for &printer in entry.printers.iter().filter(|printer| printer.site().is_none()) {
        let says = tables.emits(printer).says.iter();
        let having = says.fold(CatalogSet::default(), |set, say| set.union(say.catalogs));
        if let Some(last) = having.foremost().filter(|&last| entry.catalogs.contains(last))
            && let Identity::BuiltIn { project, release } = &tables[last]
            && project == Identity::LLVM
        {
            catalogs = catalogs.union(tables.llvm_catalogs(*release..=Release::MAX));
        }
    }
    catalogs
}
