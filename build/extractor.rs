//! Hashes the extractor's source, so that the cache can tell its results from another version's.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::{fs, io};

/// The extractor, and the code that writes its catalogs.
const FOLDERS: [&str; 2] = ["src/extract", "src/catalog"];

pub fn export_hash() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for folder in FOLDERS {
        println!("cargo::rerun-if-changed={folder}");
        let entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
        let mut paths = entries.collect::<io::Result<Vec<_>>>()?;
        paths.sort();
        for path in paths.iter().filter(|path| path.is_file()) {
            fs::read(path)?.hash(&mut hasher);
        }
    }
    println!("cargo::rustc-env=PASSTRACE_EXTRACTOR={:016x}", hasher.finish());
    Ok(())
}
