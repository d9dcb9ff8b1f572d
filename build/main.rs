//! Merges `catalog/` into the tables that are built in. A release is one file there, `llvm-N.catalog`.

// The library's `catalog` module uses no other, and this script needs only a part of it.
#[allow(dead_code, unused_imports)]
#[path = "../src/catalog/mod.rs"]
mod catalog;

mod rules;
mod weights;

use catalog::Catalog;
use catalog::tables::{LISTINGS, Merger, Tables};
use std::cmp::Reverse;
use std::error::Error;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=catalog");
    let mut releases = catalogs_in("catalog")?;
    releases.sort_by_key(|catalog| Reverse(catalog.release));
    let numbers: Option<Vec<_>> = releases.iter().map(|catalog| catalog.release).collect();
    let numbers = numbers.ok_or("a catalog in catalog/ does not state its release")?;
    assert!(1 << numbers.len() <= LISTINGS, "there are more releases than bits for them");

    let mut merger = Merger::new(Tables { releases: numbers, ..Tables::default() });
    merger
        .add_rules(&fs::read_to_string("catalog/rules.txt")?)
        .map_err(|cause| format!("rules.txt: {cause}"))?;
    for (index, catalog) in releases.iter().enumerate() {
        merger.add(catalog, 1 << index);
    }
    for catalog in catalogs_in("catalog/listings")? {
        merger.add(&catalog, LISTINGS);
    }
    merger
        .add_weights(&fs::read_to_string("catalog/weights.txt")?)
        .map_err(|cause| format!("weights.txt: {cause}"))?;
    let tables = postcard::to_allocvec(&merger.finish()).map_err(|cause| cause.to_string())?;
    Ok(fs::write(Path::new(&std::env::var("OUT_DIR")?).join("tables"), tables)?)
}

fn catalogs_in(folder: &str) -> Result<Vec<Catalog>, Box<dyn Error>> {
    let mut paths = fs::read_dir(folder)?
        .map(|entry| Ok(entry?.path()))
        .collect::<std::io::Result<Vec<PathBuf>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "catalog"));
    paths.sort();
    let read = |path: &PathBuf| {
        Ok(Catalog::read(File::open(path)?)
            .map_err(|cause| format!("{}: {cause}", path.display()))?)
    };
    paths.iter().map(read).collect()
}
