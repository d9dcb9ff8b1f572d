//! The fuzzer's way in to the private parsers. Compiled under `cargo fuzz` only.

use crate::catalog::Catalog;
use crate::catalog::tables::{CatalogId, Merger, Tables};
use crate::extract::{self, Listing, Source};

/// Extracts the catalog of a header and a file, which a form feed parts.
pub fn cpp(text: &str) {
    let (header, file) = text.split_once('\x0c').unwrap_or(("", text));
    let sources =
        [("Pass.cpp", file), ("Pass.h", header)].map(|(path, text)| Source::in_memory(path, text));
    check(&extract::extract(&sources, &[], &|| {}).0.catalog);
}

/// Imports a listing.
pub fn listing(bytes: &[u8]) {
    let listing = Listing { name: "listing", pass: "pass", file: "Pass.cpp", function: None };
    if let Ok((catalog, _)) = extract::import(bytes, &listing) {
        check(&catalog);
    }
}

/// Reads a catalog.
pub fn catalog(bytes: &[u8]) {
    if let Ok(catalog) = Catalog::read(bytes) {
        check(&catalog);
    }
}

/// Whatever a parser accepts must survive writing and reading, and compile.
fn check(catalog: &Catalog) {
    let mut written = Vec::new();
    catalog.write(&mut written).expect("writing to memory");
    assert_eq!(&Catalog::read(&written[..]).expect("a catalog that was just written"), catalog);
    Merger::new(Tables::default()).add(catalog, CatalogId::USER);
}
