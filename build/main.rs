//! Merges `catalog/` into the tables that are built in. A release of a project is one file there.

// The library's `catalog` module uses no other, and this script needs only a part of it.
#[allow(dead_code, unused_imports)]
#[path = "../src/catalog/mod.rs"]
mod catalog;

mod extractor;
mod hook;
mod rules;
mod weights;

use catalog::Catalog;
use catalog::tables::{CatalogId, Identity, Merger, Tables};
use std::cmp::Reverse;
use std::error::Error;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=catalog");
    extractor::export_hash()?;
    hook::compile(Path::new(&std::env::var("OUT_DIR")?))?;
    let mut built_in = catalogs_in("catalog")?;
    built_in.sort_by_key(|catalog| Reverse(catalog.release));
    let mut catalogs = vec![Identity::Rules, Identity::User, Identity::Listings];
    let first = catalogs.len() as u8;
    for catalog in &built_in {
        let release = catalog.release.ok_or("a catalog in catalog/ does not state its release")?;
        let project = catalog.project.clone().unwrap_or_else(|| Identity::LLVM.into());
        catalogs.push(Identity::BuiltIn { project, release });
    }
    let mut merger = Merger::new(Tables { catalogs, ..Tables::default() });
    merger
        .add_rules(&fs::read_to_string("catalog/rules.txt")?)
        .map_err(|cause| format!("rules.txt: {cause}"))?;
    for (catalog, id) in built_in.iter().zip(first..) {
        merger.add(catalog, CatalogId(id));
    }
    for catalog in catalogs_in("catalog/listings")? {
        merger.add(&catalog, CatalogId::LISTINGS);
    }
    for path in files_in("catalog/weights", "txt")? {
        let name = path.display();
        let stale = merger
            .add_weights(&fs::read_to_string(&path)?)
            .map_err(|cause| format!("{name}: {cause}"))?;
        if let Some(first) = stale.first() {
            println!(
                "cargo::warning={} sites of {name} are in no catalog, as {first}",
                stale.len()
            );
        }
    }
    let tables = postcard::to_allocvec(&merger.finish()).map_err(|cause| cause.to_string())?;
    Ok(fs::write(Path::new(&std::env::var("OUT_DIR")?).join("tables"), tables)?)
}

fn files_in(folder: &str, wanted: &str) -> std::io::Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<std::io::Result<Vec<PathBuf>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == wanted));
    paths.sort();
    Ok(paths)
}

fn catalogs_in(folder: &str) -> Result<Vec<Catalog>, Box<dyn Error>> {
    let read = |path: &PathBuf| {
        Ok(Catalog::read(File::open(path)?)
            .map_err(|cause| format!("{}: {cause}", path.display()))?)
    };
    files_in(folder, "catalog")?.iter().map(read).collect()
}
