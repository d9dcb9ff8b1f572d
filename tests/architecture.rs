//! Holds the source to what `docs/architecture.md` says of it.

use regex::Regex;
use std::fs;
use std::path::{Path, PathBuf};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The modules of the page's table, from the top.
fn layers() -> Vec<String> {
    let page = fs::read_to_string(format!("{ROOT}/docs/architecture.md")).unwrap();
    let table = page.split("| In `src/` |").nth(1).unwrap().split("\n\n").next().unwrap();
    table
        .lines()
        .filter_map(|row| Some(row.strip_prefix("| `")?.split('`').next()?.into()))
        .collect()
}

/// Each file's module, path and code, without tests.
fn sources() -> Vec<(String, PathBuf, String)> {
    let src = Path::new(ROOT).join("src");
    let files = walkdir::WalkDir::new(&src).into_iter().map(|entry| entry.unwrap().into_path());
    let is_code = |path: &PathBuf| {
        let name = path.to_str().unwrap().strip_prefix(ROOT).unwrap();
        name.ends_with(".rs") && !name.contains("tests")
    };
    let source = |path: PathBuf| {
        let module = path.strip_prefix(&src).unwrap().iter().next().unwrap().to_str().unwrap();
        let code = fs::read_to_string(&path).unwrap();
        let code = code.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned();
        (module.trim_end_matches(".rs").to_owned(), path, code)
    };
    let roots = ["lib", "main", "fuzzing"];
    files.filter(is_code).map(source).filter(|it| !roots.contains(&&*it.0)).collect()
}

#[test]
fn a_module_uses_only_those_above_it() {
    let (layers, path_in_crate) = (layers(), Regex::new(r"crate::([a-z_]+)").unwrap());
    for (module, path, code) in sources() {
        let own = layers.iter().position(|it| *it == module).expect("the page lists each module");
        // A preloaded library is a crate of its own.
        let used = path_in_crate.captures_iter(&code);
        for used in used.filter_map(|it| layers.iter().position(|layer| *layer == it[1])) {
            assert!(used <= own, "{} uses {}", path.display(), layers[used]);
        }
    }
}

#[test]
fn the_analysis_and_the_views_know_no_terminal_flag_or_file() {
    let forbidden = Regex::new(
        r"\b(clap|anstyle|comfy_table|ratatui|fs|File)::|\bSourceTree\b|io::std(in|out|err)",
    )
    .unwrap();
    let mut sources = sources();
    sources.retain(|(module, ..)| ["decode", "ir", "analysis", "views"].contains(&&**module));
    assert!(sources.len() > 50);
    for (_, path, code) in sources {
        assert_eq!(forbidden.find(&code).map(|it| it.as_str()), None, "in {}", path.display());
    }
}

#[test]
fn only_the_stage_starts_a_reader() {
    let reader =
        Regex::new(r"\b(Rewrites|Allocator|Errors)::default|\b(Watch|Overruler)::new").unwrap();
    for (module, path, code) in sources() {
        assert!(module == "analysis" || !reader.is_match(&code), "in {}", path.display());
    }
}
