//! Reads the C++ files of a source tree.

use super::{Note, Source};
use crate::catalog::Error;
use crate::catalog::{Release, read_text};
use regex::Regex;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// LLVM's largest hand-written file has under 3 MiB.
const MAX_SOURCE_MIB: u64 = 32;
const EXTENSIONS: [&str; 11] =
    ["cpp", "cc", "cxx", "c++", "h", "hh", "hpp", "hxx", "inc", "inl", "def"];
/// Their passes, such as `A` and `B`, are in no compiler.
const UNIT_TEST_FOLDERS: [&str; 2] = ["unittests", "unittest"];
/// Where LLVM states its version, from the root of a checkout or from its `llvm` folder.
const VERSION_FILES: [&str; 4] = [
    "cmake/Modules/LLVMVersion.cmake",
    "../cmake/Modules/LLVMVersion.cmake",
    "llvm/CMakeLists.txt",
    "CMakeLists.txt",
];

pub(crate) struct Tree {
    /// In the order of their paths.
    pub sources: Vec<Source>,
    pub release: Option<Release>,
    pub notes: Vec<Note>,
}

/// Reads the given folders of `root`, or all of it if there are none. `root` may be one file.
pub(crate) fn read_tree(root: &Path, folders: &[PathBuf]) -> Result<Tree, Error> {
    let mut tree = Tree { sources: Vec::new(), release: stated_release(root), notes: Vec::new() };
    let starts = if folders.is_empty() {
        vec![root.to_owned()]
    } else {
        folders.iter().map(|folder| root.join(folder)).collect()
    };
    for start in starts {
        fs::metadata(&start)
            .map_err(|cause| Error::Invalid(format!("{}: {cause}", start.display())))?;
        let mut entries = WalkDir::new(start).follow_links(true).sort_by_file_name().into_iter();
        while let Some(entry) = entries.next() {
            match entry {
                Ok(entry) if entry.file_type().is_file() => tree.read_file(root, &entry),
                Ok(entry) if entry.depth() == 0 || !entry.file_type().is_dir() => {}
                Ok(entry) if entry.file_name() == ".git" => entries.skip_current_dir(),
                Ok(entry) if UNIT_TEST_FOLDERS.iter().any(|name| entry.file_name() == *name) => {
                    entries.skip_current_dir()
                }
                Ok(entry) if holds_lit_tests(entry.path()) => {
                    tree.notes.push(Note::new(
                        &relative(root, entry.path()),
                        None,
                        "skipped: a folder of lit tests",
                    ));
                    entries.skip_current_dir();
                }
                Ok(_) => {}
                Err(cause) => tree.notes.push(Note::new(
                    &relative(root, cause.path().unwrap_or(root)),
                    None,
                    format!("skipped: {cause}"),
                )),
            }
        }
    }
    tree.sources.sort_by(|a, b| a.path.cmp(&b.path));
    tree.sources.dedup_by(|a, b| a.path == b.path);
    Ok(tree)
}

impl Tree {
    fn read_file(&mut self, root: &Path, entry: &DirEntry) {
        let is_cpp = entry
            .path()
            .extension()
            .is_some_and(|extension| EXTENSIONS.iter().any(|known| extension == *known));
        if is_cpp || entry.depth() == 0 {
            let path = relative(root, entry.path());
            match File::open(entry.path())
                .map_err(Error::from)
                .and_then(|file| read_text(file, "a source file", MAX_SOURCE_MIB))
            {
                Ok(text) => self.sources.push(Source { path, text }),
                Err(cause) => self.notes.push(Note::new(&path, None, format!("skipped: {cause}"))),
            }
        }
    }
}

fn holds_lit_tests(folder: &Path) -> bool {
    folder.ends_with("test")
        && ["lit.cfg.py", "lit.cfg"].iter().any(|name| folder.join(name).exists())
}

fn relative(root: &Path, path: &Path) -> String {
    let within = path.strip_prefix(root).ok().filter(|within| !within.as_os_str().is_empty());
    let within = within.or(path.file_name().map(Path::new)).unwrap_or(path);
    within.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

fn stated_release(root: &Path) -> Option<Release> {
    let statement = Regex::new(r"set\(LLVM_VERSION_MAJOR (\d+)\)").expect("valid");
    let stated_in = |name: &&str| {
        statement.captures(&fs::read_to_string(root.join(name)).ok()?)?[1].parse().ok()
    };
    VERSION_FILES.iter().find_map(stated_in)
}
