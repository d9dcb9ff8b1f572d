use super::emission::Emitter;
use super::learn::{OpenLog, learn};
use super::{CatalogChoice, Model, SiteId};
use crate::catalog::Catalog;
use crate::catalog::tables::constants::evidence::{STRONG, WEAK};
use crate::catalog::tables::{CatalogId, Merger, Tables};
use std::io::{Cursor, Read};

const CATALOG: &str = r#"passtrace-catalog 1
    file "old/kitchen/Oven.cpp"
    pass "oven"
    function "bake"
    site 10
      say ^$ "Baking tray {} for {} minutes"
    site 12
      say ^$* "Shelves of the oven:"
    function "cool"
    site 30
      say ^$ "Cooling tray {}"
    file "Sink.cpp"
    pass "sink"
    site 5
      say ^$ "Washing tray {}"
    end"#;

fn catalog(text: &str) -> Catalog {
    Catalog::read(text.as_bytes()).unwrap()
}

fn model() -> Model {
    Model::new(CatalogChoice { catalogs: vec![catalog(CATALOG)], no_builtin: true, release: None })
        .unwrap()
}

fn site_of(model: &Model, text: &str) -> SiteId {
    model.site_of(model.candidates(text.as_bytes())[0].origin)
}

#[test]
fn more_literal_text_is_more_evidence() {
    let model = model();
    let evidence = |text: &str| model.observe(text.as_bytes()).evidence();
    assert!(evidence("Baking tray 3 for 20 minutes") > evidence("Cooling tray 3"));
    assert!(evidence("Cooling tray 3") >= STRONG);
    assert!(evidence("  Cooling tray 3") < evidence("Cooling tray 3"));
    assert!(evidence("Eating tray 3") < WEAK);
}

#[test]
fn only_a_site_that_dumps_goes_on_for_nothing() {
    let model = model();
    let (mut emitter, line) = (Emitter::new(&model), model.observe(b"  %1 = add i32 %0, 1"));
    let mut later = |text| emitter.best(site_of(&model, text), &line, false).unwrap().score;
    assert_eq!(later("Shelves of the oven:"), 0.0);
    assert!(later("Cooling tray 3") < 0.0);
    assert!(emitter.best(site_of(&model, "Cooling tray 3"), &line, true).is_none());
}

#[test]
fn the_nearer_in_the_source_the_likelier_to_follow() {
    let model = model();
    let from = site_of(&model, "Baking tray 3 for 20 minutes");
    let follows = |text| model.priors.follows(&model.tables, from, site_of(&model, text));
    assert!(follows("Shelves of the oven:") > follows("Cooling tray 3"));
    assert!(follows("Cooling tray 3") > follows("Washing tray 3"));
}

#[test]
fn a_site_that_moved_or_was_reworded_stays_one_site() {
    let later = CATALOG.replace("site 10", "site 11").replace("minutes", "minutes or so");
    let mut merger = Merger::new(Tables::default());
    merger.add(&catalog(CATALOG), CatalogId(3));
    merger.add(&catalog(&later.replace("old/", "new/")), CatalogId(4));
    let tables = merger.finish();
    let lines = |site: SiteId| {
        tables[site].origins.iter().map(|&origin| tables[origin].place.line.unwrap())
    };
    let lines: Vec<Vec<u32>> = tables.site_ids().map(|site| lines(site).collect()).collect();
    assert_eq!(lines, [[10, 11], [12, 12], [30, 30], [5, 5]]);
}

#[test]
fn learning_counts_what_follows_what_and_where_the_function_changes() {
    let model = Model::new(CatalogChoice { release: Some(21), ..Default::default() }).unwrap();
    let texts = ["Inline spilling GR64:%1", "spillAroundUses %1"];
    let origin = |text: &str| model.origin(model.candidates(text.as_bytes())[0].origin);
    let [(file, first), (_, second)] =
        texts.map(|text| (origin(text).file, origin(text).line.unwrap()));
    let label =
        |line, function| format!("1\tregalloc\t{file}\t{line}\t{line}\tspill\t{function}\t\n");
    let labels = [label(first, "f"), label(second, "f"), label(first, "g")].concat();
    let log = [texts[0], texts[1], texts[0], ""].join("\n");
    let open: OpenLog = Box::new(move || {
        Ok([&log, &labels].map(|text| Box::new(Cursor::new(text.clone())) as Box<dyn Read>))
    });
    let mut weights = Vec::new();
    learn(model, 21, &[open], &mut weights).unwrap();
    let weights = String::from_utf8(weights).unwrap();
    assert!(weights.contains(&format!("site \"CodeGen/InlineSpiller.cpp:{first}\" 2 0 1 0\n")));
    assert!(weights.contains(&format!("next \"CodeGen/InlineSpiller.cpp:{second}\" 1 0\n")));
    assert!(weights.contains(&format!("next \"CodeGen/InlineSpiller.cpp:{first}\" 1 1\n")));
}
