//! Matching names against globs, and suggesting the names that were meant.

use crate::ir::demangle::{bare_name, demangled, without_tags};
use crate::model::{Model, PassId};
use anyhow::bail;
use globset::{GlobBuilder, GlobMatcher};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The verdicts are forgotten when they take this much, so that memory does not grow with the log.
const MAX_REMEMBERED_BYTES: usize = 1 << 20;
const SUGGESTIONS: usize = 3;
const MIN_LIKENESS: f64 = 0.4;

#[derive(Debug, Clone)]
pub struct Pattern {
    text: String,
    glob: Option<GlobMatcher>,
}

impl Pattern {
    /// What is no valid glob, such as `operator[]`, is a name.
    pub fn new(text: &str) -> Pattern {
        let is_glob = text.contains(['*', '?', '[', '{']);
        let glob = is_glob.then(|| GlobBuilder::new(&escape_pointers(text)).build().ok());
        Pattern { text: text.to_owned(), glob: glob.flatten().map(|glob| glob.compile_matcher()) }
    }

    pub fn matches(&self, name: &str) -> bool {
        self.text == name || self.glob.as_ref().is_some_and(|glob| glob.is_match(name))
    }

    /// Whether it matches `name`, or what follows any `separator` in it.
    pub fn matches_tail(&self, name: &str, separator: &str) -> bool {
        let mut tails = name.match_indices(separator).map(|(at, _)| &name[at + separator.len()..]);
        self.matches(name) || tails.any(|tail| self.matches(tail))
    }
}

/// In `f(char*)` the star is part of a type; in `f(*)` and `f(char*` it is a wildcard.
fn escape_pointers(pattern: &str) -> String {
    let Some((name, parameters)) = pattern.split_once('(').filter(|(_, rest)| rest.contains(')'))
    else {
        return pattern.to_owned();
    };
    let mut escaped = format!("{name}(");
    for character in parameters.chars() {
        match character {
            '*' if !escaped.ends_with(['(', ')', ' ']) => escaped.push_str("[*]"),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// As `-debug-only` takes them: one may be empty, or have a level after it, as `regalloc:2` has.
fn pass_names(patterns: &[String]) -> impl Iterator<Item = &str> {
    let without_level = |text| match str::rsplit_once(text, ':') {
        Some((name, level)) if level.bytes().all(|byte| byte.is_ascii_digit()) => name,
        _ => text,
    };
    patterns.iter().map(|text| text.trim()).map(without_level).filter(|name| !name.is_empty())
}

/// Judges passes: those of the catalogs once, and those that only a log has when asked.
#[derive(Clone)]
pub struct PassFilter {
    patterns: Vec<Pattern>,
    /// Whether each pass of the catalogs matches, by `PassId`.
    verdicts: Vec<bool>,
}

impl PassFilter {
    pub fn new(model: &Model, patterns: &[String]) -> Option<PassFilter> {
        let patterns: Vec<_> = pass_names(patterns).map(Pattern::new).collect();
        patterns.first()?;
        let mut filter = PassFilter { patterns, verdicts: Vec::new() };
        filter.verdicts =
            (0..model.pass_count() as u32).map(|id| filter.matches(model, PassId(id))).collect();
        Some(filter)
    }

    #[inline]
    pub fn matches(&self, model: &Model, pass: PassId) -> bool {
        let judge = || self.patterns.iter().any(|pattern| pattern.matches(model.pass_name(pass)));
        self.verdicts.get(pass.0 as usize).copied().unwrap_or_else(judge)
    }
}

/// The passes that match any of `patterns`. Fails, with suggestions, on one that matches none.
pub fn passes_named(model: &Model, flag: &str, patterns: &[String]) -> anyhow::Result<Vec<PassId>> {
    let all = || (0..model.pass_count() as u32).map(PassId);
    let mut passes = Vec::new();
    for text in pass_names(patterns) {
        let pattern = Pattern::new(text);
        let before = passes.len();
        passes.extend(all().filter(|&pass| pattern.matches(model.pass_name(pass))));
        if passes.len() == before {
            let advice = did_you_mean(text, all().map(|pass| model.pass_name(pass)));
            let advice = advice.as_deref().unwrap_or("; `passtrace catalog list` has the names");
            bail!("{flag}: no pass is named '{text}'{advice}");
        }
    }
    passes.sort_unstable();
    passes.dedup();
    Ok(passes)
}

/// The end of a complaint about `wanted`: the nearest of `names`, if any is near.
pub fn did_you_mean<'n>(wanted: &str, names: impl Iterator<Item = &'n str>) -> Option<String> {
    let mut names: Vec<_> = names.collect();
    names.sort_unstable();
    names.dedup();
    let mut ranked: Vec<_> = names.into_iter().map(|name| (likeness(wanted, name), name)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let floor = MIN_LIKENESS.max(ranked.first()?.0 - 0.2);
    let near = ranked.iter().take(SUGGESTIONS).filter(|(likeness, _)| *likeness >= floor);
    let near: Vec<_> = near.map(|(_, name)| *name).collect();
    let (last, others) = near.split_last()?;
    Some(match others {
        [] => format!("; did you mean {last}?"),
        _ => format!("; did you mean {} or {last}?", others.join(", ")),
    })
}

/// From 0 to 1. Case and punctuation do not count, and a part of a name is close to it.
fn likeness(wanted: &str, name: &str) -> f64 {
    let letters = |text: &str| -> String {
        let letters = text.chars().filter(|c| c.is_alphanumeric()).take(100);
        letters.map(|c| c.to_ascii_lowercase()).collect()
    };
    let (wanted, name) = (letters(wanted), letters(name));
    let likeness = strsim::normalized_damerau_levenshtein(&wanted, &name);
    let is_part = wanted.len() >= 3 && name.contains(&wanted);
    if is_part { 0.6 + 0.4 * likeness } else { likeness }
}

/// Judges the names that a log brings with it: IR functions and running passes.
#[derive(Debug, Clone)]
pub struct NameFilter {
    patterns: Vec<Pattern>,
    last: Option<(Arc<str>, bool)>,
    verdicts: FxHashMap<Arc<str>, bool>,
    remembered_bytes: usize,
    has_matched: bool,
}

impl NameFilter {
    pub fn new(patterns: &[String]) -> Option<NameFilter> {
        let pattern = |text: &String| Pattern::new(text.strip_prefix('@').unwrap_or(text));
        (!patterns.is_empty()).then(|| NameFilter {
            patterns: patterns.iter().map(pattern).collect(),
            last: None,
            verdicts: FxHashMap::default(),
            remembered_bytes: 0,
            has_matched: false,
        })
    }

    /// An unknown name matches nothing.
    #[inline]
    pub fn matches(&mut self, name: Option<&Arc<str>>) -> bool {
        match (name, &self.last) {
            (None, _) => false,
            (Some(name), Some((last, verdict))) if Arc::ptr_eq(name, last) => *verdict,
            (Some(name), _) => {
                let verdict = self.verdicts.get(name).copied().unwrap_or_else(|| self.judge(name));
                self.last = Some((Arc::clone(name), verdict));
                verdict
            }
        }
    }

    fn judge(&mut self, name: &Arc<str>) -> bool {
        let is_wanted = |name: &str| self.patterns.iter().any(|pattern| pattern.matches(name));
        // Namespaces may be left out, but a tail must not begin among the parameters.
        let answers_to = |whole: &str, bare: &str| {
            let parameters = whole.split_once(bare).map_or("", |(_, rest)| rest);
            let with_parameters = format!("{bare}{parameters}");
            let mut tails = bare.match_indices("::").map(|(at, _)| at + 2).chain([0]);
            is_wanted(whole)
                || tails.any(|at| is_wanted(&bare[at..]) || is_wanted(&with_parameters[at..]))
        };
        let verdict = is_wanted(name)
            || bare_name(name).is_some_and(|bare| {
                let whole = demangled(name);
                answers_to(&whole, &bare) || answers_to(&without_tags(&whole), &without_tags(&bare))
            });
        if self.remembered_bytes > MAX_REMEMBERED_BYTES {
            self.verdicts.clear();
            self.remembered_bytes = 0;
        }
        self.remembered_bytes += name.len() + size_of::<(Arc<str>, bool)>();
        self.verdicts.insert(Arc::clone(name), verdict);
        self.has_matched |= verdict;
        verdict
    }

    /// Says that no `kind` of the log matched, if so; with `advice` if the log named none at all.
    pub fn complaint(&self, kind: &str, advice: &str) -> Option<String> {
        if self.has_matched {
            return None;
        }
        if self.verdicts.is_empty() {
            return Some(format!("the log names no {kind}: {advice}"));
        }
        let wanted = &self.patterns[0].text;
        let names = self.verdicts.keys();
        let names: Vec<_> = names
            .map(|name| without_tags(bare_name(name).as_deref().unwrap_or(name)).into_owned())
            .collect();
        let advice = did_you_mean(wanted, names.iter().map(String::as_str)).unwrap_or_default();
        Some(format!("no {kind} in the log is named '{wanted}'{advice}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn selects(pattern: &str, name: &str) -> bool {
        let mut filter = NameFilter::new(&[pattern.to_owned()]).unwrap();
        filter.matches(Some(&name.into()))
    }

    #[test]
    fn a_function_answers_to_each_of_its_names() {
        for pattern in
            ["_ZN2ns1fEiPc", "@_ZN2ns1fEiPc", "ns::f", "f", "ns::*", "f(int, char*)", "ns::f(*)"]
        {
            assert!(selects(pattern, "_ZN2ns1fEiPc"), "{pattern}");
        }
        assert!(selects("dot", "_ZN8__main__3dotB2v1B8c8tJTIeFEd"));
        assert!(selects("Shape::area", "?area@Shape@geo@@QEBAHH@Z"));
        assert!(selects("V::operator[](int)", "_ZN1VixEi"));
    }

    #[test]
    fn a_name_is_matched_whole() {
        assert!(!selects("main", "main2"));
        assert!(!selects("s::f", "_ZN2ns1fEiPc"));
        assert!(!selects("f(int, char*)", "_Z1fiPPc"));
        assert!(!selects("T*", "_Z1fN2ns1TE"));
    }

    #[test]
    fn suggests_only_what_is_near() {
        let advice =
            |wanted| did_you_mean(wanted, ["regalloc", "loop-vectorize", "isel"].into_iter());
        assert_eq!(advice("regaloc").unwrap(), "; did you mean regalloc?");
        assert_eq!(advice("Vector").unwrap(), "; did you mean loop-vectorize?");
        assert_eq!(advice("qqqq"), None);
    }
}
