//! Compares a project's files with what the cache knows of them.

use super::cache::{Cache, key_of};
use super::projects::Project;
use crate::extract::{self, Extracted, Source};
use crate::sys;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::fs;
use std::time::Duration;

/// A hash of the extractor's own source: another extractor's entries are stale.
const EXTRACTOR: &str = env!("PASSTRACE_EXTRACTOR");
/// The coarsest clock of a file system. A file this new may change again and keep its stamp.
const CLOCK_TICK: Duration = Duration::from_secs(2);

pub struct Survey<'c> {
    pub project: Project,
    pub files_read: usize,
    cache: &'c Cache,
    owner: u64,
    /// A hash of all that the catalog is made from.
    key: u64,
}

impl<'c> Survey<'c> {
    /// Reads only the files whose stamps have changed.
    pub fn of(mut project: Project, cache: &'c Cache) -> Self {
        let owner = key_of(&project.identity);
        let stored = cache.read(owner, "stamps", key_of(EXTRACTOR)).unwrap_or_default();
        let stored: Vec<(u64, u64)> = postcard::from_bytes(&stored).unwrap_or_default();
        let digests: FxHashMap<u64, u64> = stored.iter().copied().collect();
        let look_at = |source: &mut Source| {
            let stamp = stamp(source);
            let known = stamp.and_then(|stamp| digests.get(&stamp));
            if let Some(&digest) = known {
                source.assume_digest(digest);
            }
            (stamp, source.digest(), known.is_some())
        };
        let seen: Vec<_> = project.sources.par_iter_mut().map(look_at).collect();
        let stamps: Vec<_> =
            seen.iter().filter_map(|&(stamp, digest, _)| Some((stamp?, digest))).collect();
        if stamps != stored {
            let bytes = postcard::to_allocvec(&stamps).expect("numbers serialise");
            cache.write(owner, "stamps", key_of(EXTRACTOR), &bytes);
        }
        let texts: Vec<_> =
            project.sources.iter().map(|file| (&file.path, file.digest())).collect();
        let key = key_of((EXTRACTOR, project.release, texts));
        let files_read = seen.iter().filter(|(_, _, was_known)| !was_known).count();
        Survey { project, files_read, cache, owner, key }
    }

    /// The text of the catalog, if no file has changed since it was made.
    pub fn cached_catalog(&self) -> Option<Vec<u8>> {
        self.cache.read(self.owner, "catalog", self.key)
    }

    /// Makes the catalog, keeps it, and gives its text too.
    pub fn extract(&self, progress: &(dyn Fn() + Sync)) -> (Extracted, Vec<u8>) {
        let Survey { project, cache, owner, .. } = self;
        let memory = cache.read(*owner, "memory", key_of(EXTRACTOR)).unwrap_or_default();
        let (mut extracted, memory) = extract::extract(&project.sources, &memory, progress);
        extracted.catalog.project = Some(project.name.clone());
        extracted.catalog.release = project.release;
        let mut text = Vec::new();
        extracted.catalog.write(&mut text).expect("memory can be written");
        cache.write(*owner, "memory", key_of(EXTRACTOR), &memory);
        cache.write(*owner, "catalog", self.key, &text);
        (extracted, text)
    }
}

/// A hash of the file's metadata. `None` if the file is too new for that to be relied on.
fn stamp(source: &Source) -> Option<u64> {
    let metadata = fs::metadata(&source.location).ok()?;
    let changed = sys::changed_at(&metadata)?;
    let is_settled = !changed.elapsed().is_ok_and(|age| age < CLOCK_TICK);
    is_settled.then(|| key_of((&source.path, metadata.len(), metadata.modified().ok(), changed)))
}
