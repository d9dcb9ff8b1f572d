//! The match tables in a build folder. Each is read when a log first needs it.

use super::table::Table;
use crate::checkout::{Cache, key_of};
use crate::run::BuildFolder;
use anyhow::{Context, anyhow, ensure};
use rayon::prelude::*;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, OnceLock};

const CACHE_KIND: &str = "table";
const DAG_SUFFIX: &str = "GenDAGISel.inc";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Dag,
    Global,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Use {
    /// The user named the folder, so a table that does not fit is an error.
    Required,
    /// The folder was found, and the command asks for rules.
    Wanted,
    /// Only a cycle alarm would name a rule, and no cycle goes through the DAG selector.
    ForAlarms,
}

pub struct TableFile {
    pub name: Arc<str>,
    /// The table as it was compiled, perhaps without comments.
    pub table: Table,
    path: PathBuf,
    commented: Lazy<Table>,
}

/// An error is kept as its text, since it may be asked for again.
type Lazy<T> = OnceLock<Result<T, String>>;

pub struct MatchTables {
    pub usage: Use,
    folder: PathBuf,
    dag: Lazy<Vec<TableFile>>,
    global: Lazy<Vec<TableFile>>,
    /// Tells the user of a wait, or of a table that does not fit.
    pub announce: fn(String),
}

impl MatchTables {
    pub fn open(folder: &Path, usage: Use, announce: fn(String)) -> anyhow::Result<MatchTables> {
        let (dag, global) = Default::default();
        let tables = MatchTables { usage, folder: folder.to_owned(), dag, global, announce };
        ensure!(
            [Family::Dag, Family::Global]
                .into_iter()
                .any(|family| !tables.paths(family).is_empty()),
            "{} has no lib/Target/*/*{DAG_SUFFIX}: --build takes the folder in which LLVM was built",
            folder.display()
        );
        Ok(tables)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// `None` if the command has no use for them.
    pub fn of(&self, family: Family) -> anyhow::Result<Option<&[TableFile]>> {
        let files = match family {
            Family::Dag if self.usage == Use::ForAlarms => return Ok(None),
            Family::Dag => &self.dag,
            Family::Global => &self.global,
        };
        let read_all =
            || self.paths(family).into_par_iter().filter_map(|path| read(path).transpose());
        Ok(Some(once(files, || read_all().collect::<anyhow::Result<Vec<_>>>())?))
    }

    /// The table with its comments, which a Release build leaves out of the DAG selector's.
    pub fn with_patterns<'t>(&self, file: &'t TableFile) -> anyhow::Result<&'t Table> {
        if file.table.has_patterns() || !file.name.ends_with(DAG_SUFFIX) {
            return Ok(&file.table);
        }
        let context = || format!("cannot get the patterns of {}", file.path.display());
        once(&file.commented, || self.commented(file).with_context(context))
    }

    fn paths(&self, family: Family) -> Vec<PathBuf> {
        let is_of_family = |name: &str| match family {
            Family::Dag => name.ends_with(DAG_SUFFIX),
            Family::Global => {
                name.ends_with(".inc")
                    && (name.contains("GlobalISel") || name.contains("GI"))
                    && !name.ends_with(DAG_SUFFIX)
            }
        };
        let walk = walkdir::WalkDir::new(self.folder.join("lib/Target")).max_depth(2);
        let files = walk.follow_links(true).sort_by_file_name().into_iter().flatten();
        let files = files.filter(|file| file.file_name().to_str().is_some_and(is_of_family));
        files.map(walkdir::DirEntry::into_path).collect()
    }

    fn commented(&self, file: &TableFile) -> anyhow::Result<Table> {
        let parse = |bytes: Vec<u8>| {
            let table = Table::parse(String::from_utf8(bytes)?).map_err(anyhow::Error::msg)?;
            let is_same =
                |table: &Table| table.checksum == file.table.checksum && table.has_patterns();
            table.filter(is_same).context("the .td files have changed since the build")
        };
        let (cache, owner) = (Cache::open(), key_of(fs::canonicalize(&file.path)?));
        let key = file.table.checksum.into();
        if let Some(bytes) = cache.read(owner, CACHE_KIND, key) {
            return parse(bytes);
        }
        let mut tablegen = self.tablegen(file)?;
        (self.announce)(format!("making {} again with its comments, for the cache", file.name));
        let program = tablegen.get_program().display().to_string();
        let made = tablegen.output().with_context(|| format!("cannot run {program}"))?;
        let complaint = String::from_utf8_lossy(&made.stderr);
        ensure!(
            made.status.success(),
            "{program} failed: {}",
            complaint.lines().next().unwrap_or("")
        );
        let table = parse(made.stdout)?;
        cache.write(owner, CACHE_KIND, key, table.source().as_bytes());
        Ok(table)
    }

    fn tablegen(&self, file: &TableFile) -> anyhow::Result<Command> {
        let build = BuildFolder::at(&self.folder).context("the folder has no CMakeCache.txt")?;
        let variable =
            |name| build.variable(name).with_context(|| format!("CMakeCache.txt lacks {name}"));
        let source = Path::new(variable("LLVM_SOURCE_DIR")?);
        // Unless the user gave a path, this is the name of a program that the build makes.
        let program = variable("LLVM_TABLEGEN")?;
        let native = self.folder.join("NATIVE/bin").join(program);
        let program = if native.is_file() { native } else { self.folder.join("bin").join(program) };
        let targets = source.join("lib/Target");
        let target = targets.join(file.path.parent().and_then(Path::file_name).unwrap_or_default());

        let mut command = Command::new(program);
        command.arg("-gen-dag-isel").arg(target.join(file.name.replace(DAG_SUFFIX, ".td")));
        for folder in [target, self.folder.join("include"), source.join("include"), targets] {
            command.arg("-I").arg(folder);
        }
        if file
            .table
            .entries_from(0)
            .iter()
            .any(|entry| file.table.operation(entry) == "OPC_Coverage")
        {
            command.arg("-instrument-coverage");
        }
        Ok(command)
    }
}

fn once<T>(cell: &Lazy<T>, make: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<&T> {
    let made = cell.get_or_init(|| make().map_err(|error| format!("{error:#}")));
    made.as_ref().map_err(|text| anyhow!("{text}"))
}

fn read(path: PathBuf) -> anyhow::Result<Option<TableFile>> {
    crate::sys::check_input(&path)?;
    let source = fs::read_to_string(&path).with_context(|| path.display().to_string())?;
    let table = Table::parse(source).map_err(|cause| anyhow!("{}: {cause}", path.display()))?;
    let name = path.file_name().unwrap_or_default().to_string_lossy().into();
    Ok(table.map(|table| TableFile { name, table, path, commented: OnceLock::new() }))
}
