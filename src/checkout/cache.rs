//! Files in the user's cache folder, each of which is either right or ignored.
//!
//! An entry ends in a hash of its content and of a key, which stands for all that it was made from.
//! So one check finds both damage and staleness. Entries are replaced whole, and need no lock.

use etcetera::BaseStrategy;
use std::cmp::Reverse;
use std::fs;
use std::hash::{Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

/// Past this, the oldest entries are removed. It holds about ten checkouts of llvm-project.
const MAX_CACHE_BYTES: u64 = 1 << 30;

/// A cache that cannot be written costs only time, so its faults stop nothing.
pub struct Cache {
    folder: Option<PathBuf>,
    fault: OnceLock<String>,
}

/// A hash of `value`, to name an entry or to stand for what it was made from.
pub fn key_of(value: impl Hash) -> u64 {
    let mut hasher = Xxh3::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Cache {
    /// Opens the user's cache, such as `~/.cache/passtrace`.
    pub fn open() -> Cache {
        let folder =
            etcetera::choose_base_strategy().map(|base| base.cache_dir().join("passtrace"));
        Cache { folder: folder.ok(), fault: OnceLock::new() }
    }

    /// The entry of this kind for `owner`, if it is whole and was written with `key`.
    pub fn read(&self, owner: u64, kind: &str, key: u64) -> Option<Vec<u8>> {
        let mut bytes = fs::read(self.folder.as_ref()?.join(name(owner, kind))).ok()?;
        let (content, seal) = bytes.split_last_chunk()?;
        let length = (*seal == seal_of(content, key)).then_some(content.len())?;
        bytes.truncate(length);
        Some(bytes)
    }

    pub fn write(&self, owner: u64, kind: &str, key: u64, content: &[u8]) {
        let Some(folder) = &self.folder else {
            self.fault.get_or_init(|| "there is no home folder".into());
            return;
        };
        let write = || {
            fs::create_dir_all(folder)?;
            make_room(folder, MAX_CACHE_BYTES)?;
            let mut file =
                crate::sys::removed_on_signal(|| tempfile::NamedTempFile::new_in(folder))?;
            file.write_all(content)?;
            file.write_all(&seal_of(content, key))?;
            file.persist(folder.join(name(owner, kind)))?;
            io::Result::Ok(())
        };
        if let Err(cause) = write() {
            self.fault.get_or_init(|| format!("{}: {cause}", folder.display()));
        }
    }

    /// Why an entry could not be written.
    pub fn fault(&self) -> Option<&str> {
        self.fault.get().map(String::as_str)
    }
}

fn name(owner: u64, kind: &str) -> String {
    format!("{owner:016x}.{kind}")
}

fn seal_of(content: &[u8], key: u64) -> [u8; 8] {
    xxh3_64_with_seed(content, key).to_le_bytes()
}

/// Removes the oldest files until the rest fit in `room`.
fn make_room(folder: &Path, mut room: u64) -> io::Result<()> {
    let described = |entry: fs::DirEntry| Some((entry.metadata().ok()?, entry.path()));
    let mut files: Vec<_> = fs::read_dir(folder)?.flatten().filter_map(described).collect();
    files.sort_by_key(|(metadata, _)| Reverse(metadata.modified().ok()));
    for (metadata, path) in files {
        room = room.saturating_sub(metadata.len());
        if room == 0 {
            // Another run may have removed it first.
            let _ = fs::remove_file(path);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::{Duration, SystemTime};

    #[test]
    fn the_oldest_entries_make_room() {
        let folder = tempfile::tempdir().unwrap();
        for (name, age) in [("old", 30), ("new", 10), ("middle", 20)] {
            let file = fs::File::create(folder.path().join(name)).unwrap();
            file.set_len(100).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(age)).unwrap();
        }
        make_room(folder.path(), 250).unwrap();
        let kept = ["old", "middle", "new"].map(|name| folder.path().join(name).exists());
        assert_eq!(kept, [false, true, true]);
    }
}
