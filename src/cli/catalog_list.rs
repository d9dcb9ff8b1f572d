//! `passtrace catalog list`.

use super::options::{CatalogArgs, OutputArgs};
use super::status::Status;
use crate::analysis::filter::passes_named;
use crate::catalog::file_name;
use crate::model::{ListedSite, Model, PassId};
use crate::render::page::{self, Block, Report};
use crate::render::table::{Cell, Column, Table, TableFormat};
use crate::text::grouped;
use crate::views::Source;
use anyhow::ensure;
use indexmap::IndexMap;
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

const EXAMPLES: &str = "\
Examples:
  passtrace catalog list                     every name that -debug-only takes
  passtrace catalog list --pass regalloc     the sites of one pass
  passtrace catalog list --project mlir      the passes of one project
  passtrace catalog list --llvm 16 --pass 'loop-*' --format json";

/// List the passes, which are the names that -debug-only takes, or the sites of some
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// List the sites of these passes
    #[arg(long, value_name = "GLOB", value_delimiter = ',')]
    pass: Vec<String>,
    /// List only these projects, such as llvm, mlir or clang
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    project: Vec<String>,
    /// How to write the list
    #[arg(long, value_enum, default_value_t)]
    format: TableFormat,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    catalogs: CatalogArgs,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    let model = args.catalogs.model()?;
    let sites = sites_of(&model, &args.project)?;
    let mut output = args.output.open()?;
    let is_empty = if args.pass.is_empty() {
        let rows = pass_rows(&model, &sites);
        page::write(&mut output, args.format, &rows)?;
        rows.is_empty()
    } else {
        let rows = site_rows(&model, &sites, &passes_named(&model, "--pass", &args.pass)?);
        page::write(&mut output, args.format, &rows)?;
        rows.is_empty()
    };
    output.commit()?;
    if is_empty {
        super::tell("no site in this release; --llvm chooses another");
        return Ok(Status::Negative);
    }
    Ok(Status::Success)
}

/// The sites of the given projects, or of all if there are none.
fn sites_of(model: &Model, projects: &[String]) -> anyhow::Result<Vec<ListedSite>> {
    let mut sites = model.listed_sites();
    let known: BTreeSet<_> =
        sites.iter().filter_map(|site| model.project_of(site.origin)).collect();
    for project in projects {
        ensure!(
            known.contains(project.as_str()),
            "--project: no catalog of `{project}` for this release; there are: {}",
            joined(&known)
        );
    }
    let is_wanted = |name: &str| projects.iter().any(|wanted| wanted == name);
    sites
        .retain(|site| projects.is_empty() || model.project_of(site.origin).is_some_and(is_wanted));
    Ok(sites)
}

fn joined(projects: &BTreeSet<&str>) -> String {
    Vec::from_iter(projects.iter().copied()).join(" ")
}

#[derive(Serialize)]
struct PassRow<'m> {
    pass: &'m str,
    projects: BTreeSet<&'m str>,
    sites: u64,
    /// The file with the most sites comes first.
    source_files: Vec<&'m str>,
}

#[derive(Serialize)]
struct SiteRow<'m> {
    pass: &'m str,
    project: Option<&'m str>,
    #[serde(flatten)]
    source: Source<'m>,
    messages: Vec<String>,
}

fn pass_rows<'m>(model: &'m Model, sites: &[ListedSite]) -> Vec<PassRow<'m>> {
    let mut passes = BTreeMap::<&str, (BTreeSet<&str>, IndexMap<&str, u64>)>::new();
    for site in sites {
        for &pass in &site.passes {
            let (projects, files) = passes.entry(model.pass_name(pass)).or_default();
            projects.extend(model.project_of(site.origin));
            *files.entry(model.origin(site.origin).file).or_default() += 1;
        }
    }
    let row = |(pass, (projects, mut files)): (&'m str, (_, IndexMap<&'m str, u64>))| {
        files.sort_by(|_, a, _, b| b.cmp(a));
        PassRow {
            pass,
            projects,
            sites: files.values().sum(),
            source_files: files.into_keys().collect(),
        }
    };
    passes.into_iter().map(row).collect()
}

fn site_rows<'m>(model: &'m Model, sites: &[ListedSite], passes: &[PassId]) -> Vec<SiteRow<'m>> {
    let mut rows = Vec::new();
    for site in sites {
        for &pass in site.passes.iter().filter(|pass| passes.contains(pass)) {
            rows.push(SiteRow {
                pass: model.pass_name(pass),
                project: model.project_of(site.origin),
                source: Source::of(model, Some(site.origin)),
                messages: site.messages.iter().map(|&id| model.message(id)).collect(),
            });
        }
    }
    rows.sort_by_key(|row| (row.pass, row.source.file, row.source.line));
    rows
}

impl Report for Vec<PassRow<'_>> {
    fn page(&self) -> Vec<Block> {
        let mut table = Table::new([
            Column::whole("pass"),
            Column::whole("project").unless_constant(),
            Column::number("sites"),
            Column::text("files"),
        ]);
        for row in self {
            let files: Vec<_> = row.source_files.iter().map(|path| file_name(path)).collect();
            table.push([
                Cell::pass(row.pass),
                joined(&row.projects).into(),
                grouped(row.sites).into(),
                files.join(" ").into(),
            ]);
        }
        vec![Block::Table(table)]
    }
}

impl Report for Vec<SiteRow<'_>> {
    fn page(&self) -> Vec<Block> {
        let mut table = Table::new([
            Column::name("pass").unless_constant(),
            Column::whole("project").unless_constant(),
            Column::whole("site"),
            Column::text("messages"),
            Column::name("source function").beneath_if_narrow(),
        ]);
        for row in self {
            table.push([
                Cell::pass(row.pass),
                row.project.unwrap_or_default().into(),
                row.source.site().into(),
                row.messages.join(" … ").into(),
                row.source.function.unwrap_or_default().into(),
            ]);
        }
        vec![Block::Table(table)]
    }
}
