//! The user's checkout of LLVM, from which the C++ of a site is quoted.

use crate::extract::stated_release;
use crate::model::{Model, Origin, OriginId, Release};
use crate::text::safe;
use anyhow::{Context, anyhow, ensure};
use bstr::ByteSlice;
use serde::Serialize;
use std::fs;
use std::ops::Range;
use std::path::{self, Path, PathBuf};

/// The next site may be a long way down.
const MAX_SITE_LINES: u32 = 40;

/// The folder at which the paths of the catalogs start.
#[derive(Debug)]
pub struct SourceTree {
    root: PathBuf,
    release: Option<Release>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Excerpt {
    /// Counts from 1.
    pub first_line: u32,
    /// The lines, made safe to show.
    pub lines: Vec<String>,
}

impl SourceTree {
    pub fn new(root: &Path) -> anyhow::Result<SourceTree> {
        ensure!(root.is_dir(), "--source-root: {} is not a directory", root.display());
        Ok(SourceTree { root: path::absolute(root)?, release: stated_release(root) })
    }

    /// A warning, if line numbers of the release `numbered_by` would lead to other code in this tree.
    pub fn mismatch(&self, numbered_by: Option<Release>) -> Option<String> {
        let (own, other) = self.release.zip(numbered_by).filter(|(own, other)| own != other)?;
        Some(format!(
            "warning: the source is LLVM {own}'s and the line numbers are LLVM {other}'s; --checkout takes both from the source"
        ))
    }

    /// The absolute path of a catalog's `file`. The root may also be the checkout's `llvm` folder.
    pub fn find(&self, file: &str) -> anyhow::Result<PathBuf> {
        let within_project = file.split_once('/').map(|(_, rest)| rest);
        let mut paths = [file].into_iter().chain(within_project).map(|file| self.root.join(file));
        paths.find(|path| path.is_file()).ok_or_else(|| {
            anyhow!("no {file} in {}; --source-root names the checkout", self.root.display())
        })
    }

    /// From the site to the next one, or to the end of its source function if that comes first.
    pub fn site(&self, model: &Model, site: OriginId) -> anyhow::Result<Excerpt> {
        let origin = model.origin(site);
        let first = line_of(origin)?;
        let last = model.next_site_line(site).unwrap_or(u32::MAX);
        let end = last.saturating_add(1).min(first.saturating_add(MAX_SITE_LINES));
        let mut excerpt = self.read(origin, first..end)?;
        if let Some(brace) = excerpt.lines.iter().position(|line| line == "}") {
            excerpt.lines.truncate(brace + 1);
        }
        Ok(excerpt)
    }

    /// The line of `origin`, with so many lines before and after it.
    pub fn around(&self, origin: Origin<'_>, before: u32, after: u32) -> anyhow::Result<Excerpt> {
        let line = line_of(origin)?;
        self.read(origin, line.saturating_sub(before).max(1)..line.saturating_add(after + 1))
    }

    fn read(&self, origin: Origin<'_>, numbers: Range<u32>) -> anyhow::Result<Excerpt> {
        let path = self.find(origin.file)?;
        crate::sys::check_input(&path)?;
        let text = fs::read(&path).with_context(|| path.display().to_string())?;
        let wanted = text.lines().zip(1..).filter(|(_, number)| numbers.contains(number));
        let lines: Vec<_> = wanted.map(|(line, _)| safe(line).into_owned()).collect();
        let line = line_of(origin)?;
        ensure!(
            numbers.start as usize + lines.len() > line as usize,
            "{} has no line {line}: is it of another release?",
            path.display()
        );
        Ok(Excerpt { first_line: numbers.start, lines })
    }
}

impl Excerpt {
    pub fn numbered(&self) -> impl Iterator<Item = (u32, &str)> {
        (self.first_line..).zip(self.lines.iter().map(String::as_str))
    }
}

fn line_of(origin: Origin<'_>) -> anyhow::Result<u32> {
    origin.line.with_context(|| format!("no line of {} is known for this site", origin.file))
}
