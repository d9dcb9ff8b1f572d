//! The CMake build folder that a tool was built in.

use crate::checkout::{Checkout, is_monorepo};
use std::env;
use std::fs;
use std::path::{Path, PathBuf};

const CMAKE_CACHE: &str = "CMakeCache.txt";

/// A folder with a `CMakeCache.txt`.
pub struct BuildFolder {
    path: PathBuf,
    cache: String,
}

impl BuildFolder {
    /// Gives `None` unless CMake has configured `folder`.
    pub fn at(folder: &Path) -> Option<BuildFolder> {
        let cache = String::from_utf8_lossy(&fs::read(folder.join(CMAKE_CACHE)).ok()?).into_owned();
        Some(BuildFolder { path: folder.to_owned(), cache })
    }

    /// Finds the nearest build folder above `program`, which is looked for on the `PATH` if it is a bare name.
    pub fn of_tool(program: &Path) -> Option<BuildFolder> {
        let file =
            if program.components().count() > 1 { program.to_owned() } else { on_path(program)? };
        fs::canonicalize(file).ok()?.ancestors().skip(1).find_map(BuildFolder::at)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The value of a row `NAME:TYPE=value`.
    pub fn variable(&self, name: &str) -> Option<&str> {
        self.cache
            .lines()
            .find_map(|row| Some(row.strip_prefix(name)?.strip_prefix(':')?.split_once('=')?.1))
    }

    /// The source tree that the folder builds, if that is still there.
    pub fn checkout(&self) -> Option<Checkout> {
        let mut sources = ["CMAKE_HOME_DIRECTORY", "LLVM_SOURCE_DIR", "LLVM_MAIN_SRC_DIR"].iter();
        let source = Path::new(sources.find_map(|name| self.variable(name))?);
        if !source.is_dir() {
            return None;
        }
        // CMake is given `llvm-project/llvm`, or another project's folder for a build of that alone.
        let Some(root) = source.parent().filter(|parent| is_monorepo(parent)) else {
            return Some(Checkout { root: source.to_owned(), enabled: None });
        };
        let listed = self.variable("LLVM_ENABLE_PROJECTS").unwrap_or_default().split(';');
        let enabled = listed.chain(source.file_name()?.to_str()).map(str::to_owned).collect();
        Some(Checkout { root: root.to_owned(), enabled: Some(enabled) })
    }
}

fn on_path(name: &Path) -> Option<PathBuf> {
    let mut file = name.as_os_str().to_owned();
    if name.extension().is_none() {
        file.push(env::consts::EXE_SUFFIX);
    }
    env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(&file))
        .find(|file| file.is_file())
}
