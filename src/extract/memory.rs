//! Extracts a tree, scanning only the files that changed since an earlier extraction.

use super::facts::Facts;
use super::includes::{Includes, directives};
use super::link::{Extracted, link};
use super::scan::scan;
use super::source::Source;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// How often `extract` reports progress for each file.
pub(crate) const STEPS_PER_FILE: u64 = 2;

#[derive(Serialize, Deserialize)]
struct Remembered<'a> {
    path: &'a str,
    /// A hash of the file's text, on which alone its directives depend.
    digest: u64,
    directives: Vec<&'a str>,
    /// A hash of what its scan takes from the files that it includes.
    scan_digest: u64,
    /// Its `Facts`, serialised: most are only copied to the next memory.
    #[serde(serialize_with = "in_one_piece")]
    facts: &'a [u8],
}

/// The catalog of `sources`, and the memory to give to the next call. The catalog does not depend on
/// `memory`, which may be empty, but the notes on skipped and missed code are of scanned files only.
pub(crate) fn extract(
    sources: &[Source],
    memory: &[u8],
    progress: &(dyn Fn() + Sync),
) -> (Extracted, Vec<u8>) {
    let memory: Vec<Remembered> = postcard::from_bytes(memory).unwrap_or_default();
    let by_path: FxHashMap<&str, &Remembered> = memory.iter().map(|old| (old.path, old)).collect();
    let unchanged = |file: usize| {
        let old = by_path.get(sources[file].path.as_str());
        old.filter(|old| old.digest == sources[file].digest())
    };
    let files = || (0..sources.len()).into_par_iter().inspect(|_| progress());

    let directives_of = |file| match unchanged(file) {
        Some(old) => old.directives.clone(),
        None => directives(sources[file].text()),
    };
    let directives: Vec<Vec<&str>> = files().map(directives_of).collect();
    let includes = Includes::new(sources, &directives);
    let scan_digests = includes.scan_digests();
    let facts_of = |file| match unchanged(file) {
        Some(old) if old.scan_digest == scan_digests[file] => Cow::Borrowed(old.facts),
        _ => Cow::Owned(serialised(&scan(&includes, file))),
    };
    let packed: Vec<Cow<[u8]>> = files().map(facts_of).collect();
    let unpack = |bytes| postcard::from_bytes(bytes).expect("this extractor wrote these facts");
    let facts: Vec<Facts> = packed.par_iter().map(|bytes| unpack(bytes)).collect();

    let mut extracted = link(&includes, &facts);
    let scanned = sources.iter().zip(&packed).filter(|(_, facts)| matches!(facts, Cow::Owned(_)));
    let scanned: FxHashSet<&str> = scanned.map(|(source, _)| source.path.as_str()).collect();
    extracted.skipped.retain(|note| scanned.contains(note.path.as_str()));
    extracted.missed.retain(|note| scanned.contains(note.path.as_str()));

    let remembered = directives.into_iter().enumerate().map(|(file, directives)| Remembered {
        path: &sources[file].path,
        digest: sources[file].digest(),
        directives,
        scan_digest: scan_digests[file],
        facts: &packed[file],
    });
    (extracted, serialised(&remembered.collect::<Vec<_>>()))
}

fn serialised(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("plain data serialises")
}

/// By itself, serde writes a slice byte by byte.
fn in_one_piece<S: serde::Serializer>(bytes: &[u8], out: S) -> Result<S::Ok, S::Error> {
    out.serialize_bytes(bytes)
}
