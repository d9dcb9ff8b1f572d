//! Joins the facts of all files into a catalog.

use super::facts::{Facts, FoundSite, PassSource};
use super::handed;
use super::helpers::{Helpers, Scope, Target};
use super::includes::{Includes, Inclusion};
use super::print::{Print, Subject};
use super::source::Note;
use crate::catalog::{
    Call, CallPosition, Catalog, Helper, Message, Output, RUN_TIME_PASS, Site, SitePass,
    SourceFile, file_name,
};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// A message with less literal text than this says nothing about who printed a line.
const MIN_TELLING_TEXT: usize = 3;

/// The catalog of a tree, and what it lacks.
pub(crate) struct Extracted {
    pub catalog: Catalog,
    /// The files that could not be read, or not as a whole.
    pub skipped: Vec<Note>,
    /// The files with sites whose pass the source does not tell.
    pub open_passes: Vec<Note>,
    /// What looks like debug output and was not understood.
    pub missed: Vec<Note>,
}

pub fn link<'f>(includes: &'f Includes<'f>, facts: &'f [Facts<'f>]) -> Extracted {
    let helpers = Helpers::new(includes, facts);
    let called_by_sites = CalledBySites::of(&helpers, facts);
    let found: Vec<(usize, &FoundSite)> = facts
        .iter()
        .enumerate()
        .flat_map(|(file, facts)| facts.sites.iter().map(move |site| (file, site)))
        .filter(|(file, site)| match &site.pass {
            PassSource::NoPass { holders } => !called_by_sites.has_any(*file, holders),
            _ => true,
        })
        .collect();
    let link_site = |&(file, found): &(usize, &FoundSite)| {
        let scope = Scope { file, class: found.class.as_deref() };
        let mut output = match only_calls_sites(&found.print, &facts[file]) {
            true => helpers.output(&found.print, scope),
            false => site_output(&found.print, |print| helpers.output(print, scope)),
        };
        handed::add_messages(&mut output, found, &facts[file], &helpers, scope);
        let passes = passes(includes, facts, file, found);
        Site { line: found.line, function: found.function.clone(), passes, output }
    };
    let mut sites: Vec<Site> = found.par_iter().map(link_site).collect();
    let called = called_helpers(&helpers, &mut sites);

    let skipped = facts.iter().flat_map(|facts| facts.notes.clone()).collect();
    let mut files: BTreeMap<&str, SourceFile> = BTreeMap::new();
    for ((_, found), site) in found.iter().zip(sites) {
        // A site with no pass is kept only if its words can identify it.
        if !site.passes.is_empty() || site.output.messages.iter().any(is_telling) {
            files.entry(&found.path).or_default().sites.push(site);
        }
    }
    for (file, helper) in called {
        files.entry(&includes.sources[file].path).or_default().helpers.push(helper);
    }
    let word_takers: FxHashSet<&str> =
        facts.iter().flat_map(|facts| &facts.word_takers).map(String::as_str).collect();
    for (source, facts) in includes.sources.iter().zip(facts) {
        for (_, words) in facts.phrases.iter().filter(|(callee, _)| word_takers.contains(callee)) {
            files.entry(&source.path).or_default().words.push(words.clone());
        }
    }
    let mut open_passes = Vec::new();
    for (path, file) in &files {
        let open = || {
            file.sites
                .iter()
                .filter(|site| site.passes.iter().any(|pass| pass.name == RUN_TIME_PASS))
        };
        if let Some(first) = open().map(|site| site.line).min() {
            let text = format!(
                "the pass of {} sites is chosen at run time: kept as `{RUN_TIME_PASS}`",
                open().count()
            );
            open_passes.push(Note::new(path, first, text));
        }
    }
    let finished = |(path, mut file): (&str, SourceFile)| {
        file.sites.sort_by_key(|site| site.line);
        file.sites.dedup();
        SourceFile { path: path.to_owned(), ..file }
    };
    let catalog =
        Catalog { files: files.into_iter().map(finished).collect(), ..Catalog::default() };
    Extracted { catalog, skipped, open_passes, missed: missed(includes, facts, &called_by_sites) }
}

fn missed(includes: &Includes, facts: &[Facts], called_by_sites: &CalledBySites) -> Vec<Note> {
    let mut missed = Vec::new();
    for (file, (source, facts)) in includes.sources.iter().zip(facts).enumerate() {
        let unguarded =
            facts.unguarded.iter().filter(|(_, holders)| !called_by_sites.has_any(file, holders));
        let mut lines: BTreeMap<u32, &str> = unguarded
            .map(|&(line, _)| (line, "`dbgs()` outside any debug macro or `#ifndef NDEBUG`"))
            .collect();
        let macros = facts.unknown_macros.iter();
        lines.extend(macros.map(|&line| (line, "a debug macro whose definition was not found")));
        missed.extend(
            lines.into_iter().map(|(line, text)| Note::new(&source.path, Some(line), text)),
        );
    }
    missed
}

/// The functions that may run inside a debug macro, by file and name. What they print belongs to that
/// macro.
struct CalledBySites<'f>(FxHashSet<(usize, &'f str)>);

impl<'f> CalledBySites<'f> {
    fn of(helpers: &Helpers<'f>, facts: &'f [Facts]) -> Self {
        let mut pending = Vec::new();
        for (file, facts) in facts.iter().enumerate() {
            for site in
                facts.sites.iter().filter(|site| !matches!(site.pass, PassSource::NoPass { .. }))
            {
                pending.push((&site.print, Scope { file, class: site.class.as_deref() }));
            }
        }
        let (mut called_by_sites, mut seen) = (FxHashSet::default(), FxHashSet::default());
        while let Some((print, scope)) = pending.pop() {
            print.any(&mut |leaf| {
                for target in
                    helpers.called_by(leaf, scope).into_iter().chain(helpers.namesakes(leaf))
                {
                    called_by_sites.insert((target.file, target.printer.name.as_str()));
                    if seen.insert(std::ptr::from_ref(target.printer)) {
                        pending.push((&target.printer.print, target.scope()));
                    }
                }
                false
            });
        }
        CalledBySites(called_by_sites)
    }

    fn has_any(&self, file: usize, functions: &[String]) -> bool {
        functions.iter().any(|name| self.0.contains(&(file, name)))
    }
}

fn is_telling(message: &Message) -> bool {
    message.template.visible_len() >= MIN_TELLING_TEXT
}

/// Whether `print` only calls a function of this file that has sites of its own.
fn only_calls_sites(print: &Print, facts: &Facts) -> bool {
    let Print::Call(callee) = print else { return false };
    let mut holders = facts.sites.iter().filter_map(|site| site.function.as_deref());
    callee.subject == Subject::Implicit
        && holders.any(|holder| holder.rsplit("::").next() == Some(&callee.name))
}

/// A site's output. One in which no printing can be seen is taken to print unknown text.
pub fn site_output(print: &Print, output: impl Fn(&Print) -> Output) -> Output {
    let seen = output(print);
    let prints_white_space = print.any(&mut |leaf| matches!(leaf, Print::Text(_)));
    if seen.messages.is_empty() && !prints_white_space { output(&Print::Unknown) } else { seen }
}

fn passes(includes: &Includes, facts: &[Facts], file: usize, site: &FoundSite) -> Vec<SitePass> {
    let through = |inclusion: &Inclusion, name: Option<&String>| {
        Some(SitePass {
            name: name?.clone(),
            includer: Some(includes.sources[inclusion.includer].path.clone()),
        })
    };
    let own = |name: &str| SitePass { name: name.to_owned(), includer: None };
    let inclusions = || includes.inclusions_of(file).into_iter();
    let with_debug_type = |inclusion: &Inclusion| through(inclusion, inclusion.pass.as_ref());
    let mut passes: Vec<SitePass> = match &site.pass {
        PassSource::Named(name) => vec![own(name)],
        PassSource::NoPass { .. } => return Vec::new(),
        PassSource::Includer | PassSource::IncluderOrFile => {
            inclusions().filter_map(with_debug_type).collect()
        }
        PassSource::Getter(getter) => {
            let with_returned_name = |inclusion: &Inclusion| {
                let found =
                    facts[inclusion.includer].getters.iter().find(|(name, _)| name == getter);
                through(inclusion, found.map(|(_, text)| text))
            };
            inclusions().filter_map(with_returned_name).collect()
        }
        PassSource::IncluderOfGenerated(suffix) => {
            let inclusions =
                includes.unresolved.iter().filter(|inclusion| inclusion.name.ends_with(suffix));
            inclusions.filter_map(with_debug_type).collect()
        }
        PassSource::RunTime => Vec::new(),
    };
    if site.pass == PassSource::IncluderOrFile {
        let is_plain = |inclusion: &&Inclusion| inclusion.pass.is_none();
        if passes.is_empty() || includes.inclusions_of(file).iter().any(is_plain) {
            passes.push(own(file_name(&site.path)));
        }
    }
    passes.sort();
    passes.dedup();
    if passes.is_empty() { vec![own(RUN_TIME_PASS)] } else { passes }
}

/// The helpers that the sites call and that print literal text, each with its file. Calls to other
/// helpers are removed.
fn called_helpers(helpers: &Helpers, sites: &mut [Site]) -> Vec<(usize, Helper)> {
    let mut by_name: FxHashMap<String, Vec<Target>> = FxHashMap::default();
    helpers
        .targets()
        .for_each(|target| by_name.entry(helpers.name(target)).or_default().push(target));

    let mut reached: Vec<(usize, Helper)> = Vec::new();
    let mut pending: Vec<String> =
        sites.iter().flat_map(|site| &site.output.calls).map(|call| call.helper.clone()).collect();
    while !pending.is_empty() {
        let targets = pending.drain(..).flat_map(|name| by_name.remove(&name).unwrap_or_default());
        let helper = |target: Target| {
            let mut output = helpers.output(&target.printer.print, target.scope());
            output.messages.retain(is_telling);
            (target.file, Helper { name: helpers.name(target), output })
        };
        let found: Vec<_> = targets.collect::<Vec<_>>().into_par_iter().map(helper).collect();
        let calls = found.iter().flat_map(|(_, helper)| &helper.output.calls);
        pending.extend(calls.map(|call| call.helper.clone()));
        reached.extend(found);
    }

    let telling = Telling::of(&reached);
    let outputs = sites
        .iter_mut()
        .map(|site| &mut site.output)
        .chain(reached.iter_mut().map(|(_, helper)| &mut helper.output));
    outputs.for_each(|output| output.calls.retain(|call| telling.call_tells(call)));
    let mut called: FxHashSet<String> =
        sites.iter().flat_map(|site| &site.output.calls).map(|call| call.helper.clone()).collect();
    let mut kept = Vec::new();
    loop {
        let before = kept.len();
        kept.extend(reached.extract_if(.., |(_, helper)| called.contains(&helper.name)));
        if kept.len() == before {
            break;
        }
        let calls = kept[before..].iter().flat_map(|(_, helper)| &helper.output.calls);
        called.extend(calls.map(|call| call.helper.clone()));
    }
    kept.retain(|(_, helper)| helper.output != Output::default());
    kept.sort_by(|a, b| (a.0, &a.1.name).cmp(&(b.0, &b.1.name)));
    kept
}

/// The helpers whose first line, or whose later lines, have literal text.
#[derive(Default)]
struct Telling {
    first: FxHashSet<String>,
    later: FxHashSet<String>,
}

impl Telling {
    fn of(helpers: &[(usize, Helper)]) -> Telling {
        let mut telling = Telling::default();
        loop {
            let known = telling.first.len() + telling.later.len();
            for (_, Helper { name, output: Output { messages, calls } }) in helpers {
                let tells_first = |call: &Call| {
                    call.position == CallPosition::First && telling.first.contains(&call.helper)
                };
                let tells_later = |call: &Call| {
                    telling.later.contains(&call.helper)
                        || call.position == CallPosition::LineStart
                            && telling.first.contains(&call.helper)
                };
                let first = messages.iter().any(|message| message.role.first)
                    || calls.iter().any(tells_first);
                let later = messages.iter().any(|message| message.role.later)
                    || calls.iter().any(tells_later);
                telling.first.extend(first.then(|| name.clone()));
                telling.later.extend(later.then(|| name.clone()));
            }
            if telling.first.len() + telling.later.len() == known {
                return telling;
            }
        }
    }

    fn call_tells(&self, call: &Call) -> bool {
        self.later.contains(&call.helper)
            || call.position != CallPosition::MidLine && self.first.contains(&call.helper)
    }
}
