//! What the user is told while a tree is extracted, by `catalog build` or for `--checkout`.

use super::status::tell;
use crate::checkout::{Cache, Checkout, Survey, is_monorepo};
use crate::extract::{Extracted, Note, STEPS_PER_FILE};
use crate::model::{CatalogChoice, Model, OriginId};
use crate::sys;
use crate::text::grouped;
use anyhow::{Context, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use rustc_hash::FxHashSet;

const MISSED_SHOWN: usize = 3;
/// This many files take some seconds to extract.
const MANY_FILES: usize = 1000;
/// If more files than this have changed at once, that was a pull and no edit.
const MOST_EDITED_FILES: usize = 20;

/// The text of each of the checkout's catalogs, brought up to date. What was skipped or missed in
/// a file is told once, when the file is new or has changed.
pub fn catalogs_of(checkout: &Checkout, cache: &Cache) -> anyhow::Result<Vec<Vec<u8>>> {
    let root = checkout.root.display();
    ensure!(checkout.root.is_dir(), "--checkout: {root} is not a directory");
    let projects = checkout.projects().with_context(|| format!("--checkout: {root}"))?;
    if projects.is_empty() {
        tell(format!("warning: the checkout {root} has no C++ files"));
    }
    let (mut texts, mut missed) = (Vec::new(), Vec::new());
    for project in projects {
        // A file whose catalog is cached is not opened, and is an input all the same.
        project.sources.iter().try_for_each(|source| sys::check_input(&source.location))?;
        let survey = Survey::of(project, cache);
        let text = survey.cached_catalog().unwrap_or_else(|| {
            if survey.files_read >= MANY_FILES {
                let (files, name) = (grouped(survey.files_read as u64), &survey.project.name);
                tell(format!("reading {files} files of {name}; later runs read only what changed"));
            }
            let bar = progress_bar(survey.project.sources.len());
            let (extracted, text) = survey.extract(&|| bar.inc(1));
            bar.finish_and_clear();
            let notes = survey.project.unreadable.iter().chain(&extracted.skipped);
            notes.for_each(|note| tell(note.to_string()));
            missed.extend(users_own(&survey, extracted));
            text
        });
        texts.push(text);
    }
    warn_of_missed(&missed, false);
    Ok(texts)
}

/// The missed statements that may be the user's. LLVM's own source has hundreds, so in llvm-project
/// these are those of a file that was just edited, or that has sites and is in no built-in catalog.
fn users_own(survey: &Survey<'_>, extracted: Extracted) -> Vec<Note> {
    let Extracted { catalog, mut missed, .. } = extracted;
    let is_llvm = survey.project.identity[0].parent().is_some_and(is_monorepo);
    let is_edit = survey.files_read <= MOST_EDITED_FILES.min(survey.project.sources.len() / 2);
    if missed.is_empty() || !is_llvm || is_edit {
        return missed;
    }
    let Ok(model) = Model::new(CatalogChoice::default()) else { return missed };
    let origins = (0..model.origin_count()).map(|index| OriginId(index as _));
    let known: FxHashSet<_> = origins.map(|origin| model.origin(origin).file).collect();
    let with_sites = catalog.files.iter().filter(|file| !file.sites.is_empty());
    let (old, new): (Vec<_>, Vec<_>) = with_sites.partition(|file| known.contains(&*file.path));
    // With no file in common, no built-in catalog is of this project, and none can tell.
    missed.retain(|note| !old.is_empty() && new.iter().any(|file| file.path == note.path));
    missed
}

pub fn progress_bar(files: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {percent}% {msg}").expect("valid");
    let message = format!("of {} files", grouped(files as u64));
    ProgressBar::new(files as u64 * STEPS_PER_FILE).with_style(style).with_message(message)
}

/// Counts what looks like debug output and was not understood, and names the first few or `all`.
pub fn warn_of_missed(missed: &[Note], all: bool) {
    let count = match missed.len() {
        0 => return,
        1 => "1 statement looks like debug output and was".to_owned(),
        count => format!("{} statements look like debug output and were", grouped(count as u64)),
    };
    let shown = if all { missed } else { &missed[..missed.len().min(MISSED_SHOWN)] };
    let hint = if shown.len() < missed.len() { " (`catalog build -v` names all)" } else { "" };
    tell(format!("warning: {count} not understood{hint}:"));
    shown.iter().for_each(|note| tell(format!("  {note}")));
}
