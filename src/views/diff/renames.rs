//! Finds the functions that have another name in the second log.

use super::fingerprint::fingerprint;
use super::transcript::{Entry, SIDES, Transcript};
use crate::ir::demangle::{bare_name, demangled, without_tags};
use aho_corasick::{AhoCorasick, MatchKind};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

/// Functions with fewer lines may well have the same ones by chance.
const MIN_LINES_OF_A_TWIN: usize = 50;
/// A part of a name that is this long is masked wherever it stands: Numba builds other symbols from it.
const DISTINCTIVE_BYTES: usize = 16;

type Functions<'t> = IndexMap<Arc<str>, Vec<&'t Entry>>;

/// The name in the first log, by the name in the second.
#[derive(Default)]
pub struct Renames(IndexMap<Arc<str>, Arc<str>>);

impl Renames {
    /// Pairs functions that only one log has: by their names less the ABI tags, by those less the
    /// parameters too, and then by their lines. Only a pair with no rival is made.
    pub fn between(logs: &[Transcript; 2]) -> Renames {
        let mut lone = SIDES.map(|side| logs[side].functions_not_in(&logs[1 - side]));
        let mut renames = Renames::default();
        renames.pair(&mut lone, |_, name, _| Some(untagged(name, |it| Some(demangled(it).into()))));
        renames.pair(&mut lone, |_, name, _| Some(untagged(name, bare_name)));
        renames.pair(&mut lone, |side, name, lines| {
            let mask = Mask::new([name]).filter(|_| lines.len() >= MIN_LINES_OF_A_TWIN)?;
            let mut hasher = DefaultHasher::new();
            for line in lines {
                let masked = mask.fingerprint(logs[side].text(line));
                hasher.write_u64(masked.unwrap_or(logs[side].fingerprint(line)));
            }
            Some(hasher.finish())
        });
        renames
    }

    /// Makes the two names of each function compare as equal.
    pub fn apply(&self, logs: &mut [Transcript; 2]) {
        let names = self.pairs().flat_map(|[a, b]| differing_parts(a, b));
        let Some(mask) = Mask::new(names).filter(|_| !self.0.is_empty()) else { return };
        logs[1].rename(|name| self.0.get(name).cloned());
        for log in logs {
            log.refingerprint(|text| mask.fingerprint(text));
        }
    }

    /// What the first log calls the function that either log calls `name`.
    pub fn first_name<'n>(&'n self, name: &'n str) -> &'n str {
        self.0.get(name).map_or(name, |name| name)
    }

    pub fn pairs(&self) -> impl Iterator<Item = [&str; 2]> {
        self.0.iter().map(|(second, first)| [&**first, &**second])
    }

    fn pair<K: Hash + Eq>(
        &mut self,
        lone: &mut [Functions<'_>; 2],
        key: impl Fn(usize, &str, &[&Entry]) -> Option<K>,
    ) {
        if lone.iter().any(Functions::is_empty) {
            return;
        }
        let mut by_key = FxHashMap::<K, [Vec<Arc<str>>; 2]>::default();
        for side in SIDES {
            for (name, lines) in &lone[side] {
                if let Some(key) = key(side, name, lines) {
                    by_key.entry(key).or_default()[side].push(name.clone());
                }
            }
        }
        let pairs = by_key.into_values().filter(|[a, b]| a.len() == 1 && b.len() == 1);
        let mut pairs: Vec<_> = pairs.map(|[a, b]| (a[0].clone(), b[0].clone())).collect();
        pairs.sort_by_key(|(first, _)| lone[0].get_index_of(first));
        for (first, second) in pairs {
            lone[0].swap_remove(&first);
            lone[1].swap_remove(&second);
            self.0.insert(second, first);
        }
    }
}

/// `name` as `demangle` gives it, less its tags. A prefix such as `cfunc.` stays.
fn untagged(name: &str, demangle: impl Fn(&str) -> Option<String>) -> String {
    let (prefix, mangled) = name.split_at(name.find("_Z").unwrap_or(0));
    format!("{prefix}{}", without_tags(demangle(mangled).as_deref().unwrap_or(mangled)))
}

/// The two names, less their common start and end if what is left of each is distinctive.
fn differing_parts<'n>(a: &'n str, b: &'n str) -> [&'n str; 2] {
    let start = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    let [rest_a, rest_b] = [a, b].map(|name| name.as_bytes()[start..].iter().rev());
    let end = rest_a.zip(rest_b).take_while(|(a, b)| a == b).count();
    let part = |name: &'n str| {
        name.get(start..name.len() - end).filter(|part| part.len() >= DISTINCTIVE_BYTES)
    };
    part(a).zip(part(b)).map_or([a, b], Into::into)
}

/// Leaves names out of a line's fingerprint.
struct Mask(AhoCorasick);

impl Mask {
    fn new<'n>(names: impl IntoIterator<Item = &'n str>) -> Option<Mask> {
        let names = names.into_iter().filter(|name| !name.is_empty());
        AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(names).ok().map(Mask)
    }

    fn fingerprint(&self, text: &[u8]) -> Option<u64> {
        let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let (mut masked, mut copied) = (Vec::new(), 0);
        for found in self.0.find_iter(text) {
            let mut neighbours =
                text[..found.start()].last().into_iter().chain(text.get(found.end()));
            if found.len() >= DISTINCTIVE_BYTES || !neighbours.any(is_word) {
                masked.extend(text[copied..found.start()].iter().chain(b"\0"));
                copied = found.end();
            }
        }
        (copied > 0).then(|| fingerprint(&[&masked, &text[copied..]].concat()))
    }
}
