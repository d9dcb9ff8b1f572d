//! Finds the C++ files of a source tree.

use super::source::{Note, Source};
use crate::catalog::{Error, Release};
use std::fs;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

const EXTENSIONS: [&str; 11] =
    ["cpp", "cc", "cxx", "c++", "h", "hh", "hpp", "hxx", "inc", "inl", "def"];
/// The passes of unit tests, such as `A` and `B`, are in no compiler.
const SKIPPED_FOLDERS: [&str; 3] = [".git", "unittests", "unittest"];
/// Where LLVM states its version, from the root of a checkout or from its `llvm` folder.
const VERSION_FILES: [&str; 4] = [
    "cmake/Modules/LLVMVersion.cmake",
    "../cmake/Modules/LLVMVersion.cmake",
    "llvm/CMakeLists.txt",
    "CMakeLists.txt",
];

#[derive(Default)]
pub(crate) struct Tree {
    pub sources: Vec<Source>,
    /// The folders of lit tests, which are left out.
    pub tests: Vec<Note>,
    pub unreadable: Vec<Note>,
}

/// Looks in the given folders of `root`, or in all of it if there are none, but not in a folder
/// within them that `skips` refuses. `root` may be one file.
pub(crate) fn find_sources(
    root: &Path,
    folders: &[PathBuf],
    mut skips: impl FnMut(&Path) -> bool,
) -> Result<Tree, Error> {
    let mut tree = Tree::default();
    let starts = if folders.is_empty() {
        vec![root.to_owned()]
    } else {
        folders.iter().map(|folder| root.join(folder)).collect()
    };
    for start in starts {
        fs::metadata(&start)
            .map_err(|cause| Error::Invalid(format!("{}: {cause}", start.display())))?;
        let mut entries = WalkDir::new(start).follow_links(true).into_iter();
        while let Some(entry) = entries.next() {
            match entry {
                Ok(entry) if entry.file_type().is_file() && is_source(&entry) => {
                    tree.sources
                        .push(Source::on_disk(relative(root, entry.path()), entry.into_path()));
                }
                Ok(entry) if entry.depth() == 0 || !entry.file_type().is_dir() => {}
                Ok(entry) if holds_lit_tests(entry.path()) => {
                    let path = relative(root, entry.path());
                    tree.tests.push(Note::new(&path, None, "skipped: a folder of lit tests"));
                    entries.skip_current_dir();
                }
                Ok(entry) => {
                    let is_skipped = SKIPPED_FOLDERS.iter().any(|name| entry.file_name() == *name);
                    if is_skipped || skips(entry.path()) {
                        entries.skip_current_dir();
                    }
                }
                Err(cause) => {
                    let path = relative(root, cause.path().unwrap_or(root));
                    tree.unreadable.push(Note::new(&path, None, format!("skipped: {cause}")));
                }
            }
        }
    }
    tree.sources.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    tree.sources.dedup_by(|a, b| a.path == b.path);
    tree.tests.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(tree)
}

/// A file that was named is read whatever its name ends in.
fn is_source(file: &DirEntry) -> bool {
    let extension = file.path().extension();
    file.depth() == 0 || extension.is_some_and(|own| EXTENSIONS.iter().any(|known| own == *known))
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

/// The release of LLVM that the tree at `root` is a checkout of.
pub(crate) fn stated_release(root: &Path) -> Option<Release> {
    VERSION_FILES.iter().find_map(|name| {
        let text = fs::read_to_string(root.join(name)).ok()?;
        text.split_once("set(LLVM_VERSION_MAJOR ")?.1.split_once(')')?.0.parse().ok()
    })
}
