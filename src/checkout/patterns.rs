//! Where a checkout defines MLIR's rewrite patterns: in C++, or in TableGen.

use super::Checkout;
use super::projects::holds_no_source;
use crate::text::place;
use bstr::ByteSlice;
use rayon::prelude::*;
use regex::bytes::Regex;
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};
use walkdir::{DirEntry, WalkDir};

const EXTENSIONS: [&str; 6] = ["cpp", "cc", "cxx", "h", "hpp", "td"];
/// These folders of llvm-project have no use for MLIR, and thousands of LLVM's own `Pat`.
const WITHOUT_MLIR: [&str; 7] = ["llvm", "lld", "lldb", "libc", "libcxx", "compiler-rt", "bolt"];

/// A class with a base, or a TableGen record of a `Pat` or a `Pattern`.
static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
    let class = r"(?:struct|class)\s+(\w+)(?:\s+final)?\s*:[^:]";
    let record = r"def\s+(\w+)\s*:\s*\w*Pat";
    Regex::new(&format!(r"(?m-u)^[ \t]*(?:template\s*<[^\n]*>[ \t]*)?(?:{class}|{record})"))
        .expect("a test compiles it")
});

/// The checkouts are read when the first pattern is asked for.
#[derive(Default)]
pub struct Patterns {
    roots: Vec<PathBuf>,
    /// A name that has several definitions has no place.
    places: OnceLock<FxHashMap<String, Option<String>>>,
}

impl Patterns {
    pub fn of(checkouts: Vec<Checkout>) -> Patterns {
        let roots = checkouts.into_iter().map(|checkout| checkout.root).collect();
        Patterns { roots, places: OnceLock::new() }
    }

    /// The `file:line` of a pattern that the log names, such as `mlir::a::Fold<mlir::a::AddOp>`.
    pub fn place_of(&self, rule: &str) -> Option<&str> {
        let name = rule.split('<').next()?.rsplit("::").next()?;
        self.places.get_or_init(|| self.read()).get(name)?.as_deref()
    }

    fn read(&self) -> FxHashMap<String, Option<String>> {
        let mut places = FxHashMap::default();
        for root in &self.roots {
            let files = WalkDir::new(root).into_iter().filter_entry(may_hold_patterns);
            let files: Vec<_> = files.flatten().filter(|it| !it.file_type().is_dir()).collect();
            let found: Vec<_> =
                files.par_iter().flat_map_iter(|file| definitions(root, file.path())).collect();
            for (name, place) in found {
                places.entry(name).and_modify(|place| *place = None).or_insert(Some(place));
            }
        }
        places
    }
}

fn may_hold_patterns(entry: &DirEntry) -> bool {
    let path = entry.path();
    let is_foreign = || {
        WITHOUT_MLIR.iter().any(|name| path.ends_with(name))
            && path.parent().is_some_and(super::is_monorepo)
    };
    match entry.file_type().is_dir() {
        true => entry.depth() == 0 || !(holds_no_source(path) || is_foreign()),
        false => path.extension().is_some_and(|own| EXTENSIONS.iter().any(|it| own == *it)),
    }
}

fn definitions(root: &Path, file: &Path) -> Vec<(String, String)> {
    let Some(text) = std::fs::read(file).ok().filter(|text| text.contains_str("Pat")) else {
        return Vec::new();
    };
    let path = file.strip_prefix(root).unwrap_or(file).to_string_lossy().replace('\\', "/");
    let (mut line, mut counted) = (1, 0);
    let names = DEFINITION.captures_iter(&text).filter_map(|found| found.get(1).or(found.get(2)));
    let definition = |name: regex::bytes::Match<'_>| {
        line += text[counted..name.start()].find_iter("\n").count() as u32;
        counted = name.start();
        (name.as_bytes().to_str_lossy().into_owned(), place(&path, Some(line)))
    };
    names.map(definition).collect()
}
