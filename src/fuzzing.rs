//! The fuzzer's way in to the private parsers. Compiled under `cargo fuzz` only.

use crate::analysis::lineage::{Direction, Start, Tracer};
use crate::analysis::{View, Wants, batcher::Batcher, stage::Stage};
use crate::catalog::Catalog;
use crate::catalog::tables::{CatalogId, Merger, Tables};
use crate::extract::{self, Listing, Source};
use crate::{decode::Decoder, model::Model};
use std::sync::LazyLock;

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

/// Reads a log's decisions, rewrites and alarms, and follows a line. The first two bytes choose that.
pub fn analysis(bytes: &[u8]) {
    static MODEL: LazyLock<Model> = LazyLock::new(|| Model::new(Default::default()).unwrap());
    let [line, back, log @ ..] = bytes else { return };
    let direction = if back % 2 == 0 { Direction::Forward } else { Direction::Back };
    let mut tracer = Tracer::new(&MODEL, Start::Line(u64::from(*line)), direction);
    let (mut decoder, mut stage) =
        (Decoder::new(&MODEL, None), Stage::new(&MODEL, Wants::all(), None, None));
    let read = Batcher::new(None)
        .gather(&mut |batch| stage.feed(batch, &mut |it| tracer.take(it)), |lines| {
            decoder.feed(log, lines).and_then(|()| decoder.finish(lines))
        });
    read.and_then(|_| Ok(stage.finish(&mut |it| tracer.take(it))?)).expect("no line is too long");
    for lineage in tracer.finish().lineages {
        assert!(lineage.steps.iter().enumerate().all(|(at, step)| step.parent < Some(at)));
    }
}

/// Whatever a parser accepts must survive writing and reading, and compile.
fn check(catalog: &Catalog) {
    let mut written = Vec::new();
    catalog.write(&mut written).expect("writing to memory");
    assert_eq!(&Catalog::read(&written[..]).expect("a catalog that was just written"), catalog);
    Merger::new(Tables::default()).add(catalog, CatalogId::USER);
}
