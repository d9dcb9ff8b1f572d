//! Divides a checkout into projects, which are extracted and cached apart.
//!
//! An edit then costs the linking of one project, and MLIR's `Value` is not taken for LLVM's.

use crate::catalog::{Error, Release};
use crate::extract::{Note, Source, find_sources, stated_release};
use std::fs;
use std::path::{Path, PathBuf};

/// The folders of llvm-project that are no part of a compiler: runtimes, mostly.
const NOT_COMPILERS: [&str; 18] = [
    "compiler-rt",
    "cross-project-tests",
    "flang-rt",
    "integration-test-suite",
    "libc",
    "libclc",
    "libcxx",
    "libcxxabi",
    "libsycl",
    "libunwind",
    "llvm-libgcc",
    "offload",
    "openmp",
    "orc-rt",
    "pstl",
    "runtimes",
    "third-party",
    "utils",
];
/// The projects that a build has only if it enables them.
const OPTIONAL: [&str; 7] = ["clang", "clang-tools-extra", "flang", "lld", "lldb", "mlir", "polly"];
/// A folder with one of these is a build folder or a Python environment.
const NOT_SOURCE_MARKS: [&str; 2] = ["CMakeCache.txt", "pyvenv.cfg"];

/// A source tree: llvm-project, a fork of it, or a project on top of it.
#[derive(Debug, Clone)]
pub struct Checkout {
    /// Where the paths of its catalogs start.
    pub root: PathBuf,
    /// Which of llvm-project's optional projects to read; `None` for all.
    pub enabled: Option<Vec<String>>,
}

pub struct Project {
    pub name: String,
    pub release: Option<Release>,
    /// The project's first folder, with links resolved, and the root. No other project has both.
    pub identity: [PathBuf; 2],
    pub sources: Vec<Source>,
    pub unreadable: Vec<Note>,
}

/// Whether `folder` is the root of llvm-project or a fork.
pub fn is_monorepo(folder: &Path) -> bool {
    folder.join("llvm/lib").is_dir()
}

impl Checkout {
    pub fn release(&self) -> Option<Release> {
        stated_release(&self.root)
    }

    /// Finds the files. Each folder of llvm-project, even of one that is a submodule, is a project,
    /// and the rest of the tree is one more.
    pub fn projects(&self) -> Result<Vec<Project>, Error> {
        let root = fs::canonicalize(&self.root)?;
        let mut parts = Vec::new();
        let skips = |folder: &Path| {
            holds_no_source(folder) || {
                let is_part = folder.parent().is_some_and(is_monorepo);
                parts.extend(is_part.then(|| folder.to_owned()));
                is_part
            }
        };
        let mut projects =
            vec![project(&root, std::slice::from_ref(&root), self.release(), skips)?];
        parts.sort();
        for part in parts {
            let release = part.parent().and_then(stated_release);
            let bolt = Some(part.with_file_name("bolt")).filter(|bolt| bolt.is_dir());
            let folders = match &*part.file_name().unwrap_or_default().to_string_lossy() {
                // BOLT prints through LLVM's own dumps, so it goes with that.
                "llvm" => [part].into_iter().chain(bolt).collect(),
                name if name == "bolt" || !self.has(name) => continue,
                _ => vec![part],
            };
            projects.push(project(&root, &folders, release, holds_no_source)?);
        }
        projects.retain(|project| !project.sources.is_empty() || !project.unreadable.is_empty());
        Ok(projects)
    }

    fn has(&self, folder: &str) -> bool {
        let lists = |name| {
            self.enabled.as_ref().is_none_or(|names| names.iter().any(|listed| listed == name))
        };
        // Enabling Flang enables what it is built on.
        let is_enabled =
            lists(folder) || lists("all") || lists("flang") && ["mlir", "clang"].contains(&folder);
        !NOT_COMPILERS.contains(&folder) && (is_enabled || !OPTIONAL.contains(&folder))
    }
}

fn project(
    root: &Path,
    folders: &[PathBuf],
    release: Option<Release>,
    skips: impl FnMut(&Path) -> bool,
) -> Result<Project, Error> {
    let tree = find_sources(root, folders, skips)?;
    Ok(Project {
        name: folders[0].file_name().unwrap_or_default().to_string_lossy().into_owned(),
        release,
        identity: [folders[0].clone(), root.to_owned()],
        sources: tree.sources,
        unreadable: tree.unreadable,
    })
}

pub(super) fn holds_no_source(folder: &Path) -> bool {
    folder.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
        || NOT_SOURCE_MARKS.iter().any(|mark| folder.join(mark).exists())
}
