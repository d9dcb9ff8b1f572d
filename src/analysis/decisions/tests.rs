use super::rules::{built_in, of_catalog};
use crate::analysis::wording::catalog_tests::KnownMessages;
use std::collections::BTreeMap;

/// The names of the built-in catalogs, by release.
fn catalogs() -> BTreeMap<u32, Vec<String>> {
    let mut names = BTreeMap::<_, Vec<_>>::new();
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/catalog")).unwrap() {
        let file = entry.unwrap().file_name().into_string().unwrap();
        if let Some(name) = file.strip_suffix(".catalog") {
            let release = name.rsplit_once('-').unwrap().1.parse().unwrap();
            names.entry(release).or_default().push(name.to_owned());
        }
    }
    names
}

#[test]
fn each_release_prints_the_wordings_that_are_meant_for_it() {
    let (kinds, mut missing, mut checked) = (built_in(), Vec::new(), 0);
    for (release, names) in catalogs() {
        for name in names {
            let project = name.rsplit_once('-').unwrap().0;
            let kinds =
                kinds.iter().filter(|it| it.project.as_deref().unwrap_or("llvm") == project);
            let rules: Vec<_> = kinds.flat_map(|kind| &kind.rules).collect();
            if rules.is_empty() {
                continue;
            }
            let known = KnownMessages::of(&name);
            let meant =
                rules.iter().filter(|it| it.releases.iter().any(|it| it.contains(&release)));
            for wording in meant.flat_map(|rule| &rule.wordings) {
                checked += 1;
                if !known.has(wording, None) {
                    missing.push(format!("{name}: {wording}"));
                }
            }
        }
    }
    assert!(missing.is_empty() && checked > 0, "{missing:#?}");
}

#[test]
fn a_bad_rule_is_refused_with_its_cause() {
    let cases = [
        ("open \"x\"", "before any `kind`"),
        ("kind k; open \"x\"", "no `passes`"),
        ("kind k; passes p; opens \"x\"", "unknown keyword"),
        ("kind k; passes p; open", "begins with a wording"),
        ("kind k; passes p; open \"{a}{b}\"", "nothing between them"),
        ("kind k; passes p; open \"x\" reason \"{cots}\"", "`cots`"),
        ("kind k; passes p; open \"x {a}\" reason \"[{a}\"", "not closed"),
        ("kind k; passes p; open \"x {a}\" reason \"{a:loud}\"", "unknown form"),
        ("kind k; passes p; open \"x\" yes", "double quotes"),
    ];
    for (rows, cause) in cases {
        let rows: Vec<_> = rows.split("; ").map(String::from).collect();
        let error = of_catalog(&rows).err().expect(cause).to_string();
        assert!(error.contains(cause), "{error}");
    }
}
