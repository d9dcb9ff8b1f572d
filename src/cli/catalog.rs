//! `passtrace catalog`: makes catalogs.

use super::catalog_list;
use super::extraction;
use super::options::OutputArgs;
use super::status::{Status, tell};
use crate::catalog::Catalog;
use crate::extract::{self, Extracted, Listing, Note};
use crate::input::{Input, unpack};
use crate::model::learn::{self, OpenLog};
use crate::model::{CatalogChoice, Model, Release};
use crate::text::grouped;
use anyhow::{Context, bail};
use clap::ValueHint;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  passtrace catalog list --pass regalloc
  passtrace catalog build ~/my-pass -o my.catalog
  passtrace catalog import sites.txt --pass my-pass --file MyPass.cpp -o my.catalog";
const BUILD_EXAMPLES: &str = "\
Examples:
  passtrace catalog build ~/my-pass -o my.catalog
  passtrace catalog build ~/llvm-project --folder llvm --folder bolt -o fork.catalog
  llc -debug x.ll 2>&1 | passtrace --catalog fork.catalog";
const IMPORT_EXAMPLES: &str = "\
Examples:
  grep -n -A4 DEBUG MyPass.cpp > sites.txt
  passtrace catalog import sites.txt --pass my-pass --file MyPass.cpp -o my.catalog";
const LEARN_EXAMPLES: &str = "\
Examples:
  passtrace catalog learn --llvm 23 training/*.log.xz -o catalog/weights/llvm-23.txt";

/// Make a catalog of debug sites, or list what the catalogs hold
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    Build(BuildArgs),
    Import(ImportArgs),
    List(catalog_list::Args),
    Learn(LearnArgs),
}

/// Extract the sites of an LLVM checkout, a fork or an out-of-tree pass
#[derive(Debug, clap::Args)]
#[command(after_help = BUILD_EXAMPLES)]
struct BuildArgs {
    /// The root of the source, or one file. Paths in the catalog start there
    #[arg(value_hint = ValueHint::AnyPath)]
    tree: PathBuf,
    /// Read only this folder of the tree
    #[arg(long, value_name = "FOLDER")]
    folder: Vec<PathBuf>,
    /// The project's name, as `catalog list` shows it
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// Name each statement that looks like debug output and was not understood
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    output: OutputArgs,
}

/// Import a cross-reference listing, or the output of `grep -n`, for one source file
#[derive(Debug, clap::Args)]
#[command(after_help = IMPORT_EXAMPLES)]
struct ImportArgs {
    /// The listing; `-` is standard input
    #[arg(value_hint = ValueHint::FilePath)]
    listing: PathBuf,
    /// The file's DEBUG_TYPE
    #[arg(long, value_name = "NAME")]
    pass: String,
    /// The source file that was listed
    #[arg(long, value_name = "NAME")]
    file: String,
    /// The source function of the entries that name none
    #[arg(long, value_name = "NAME")]
    source_function: Option<String>,
    #[command(flatten)]
    output: OutputArgs,
}

/// Count the built-in weights from labelled logs (for passtrace's maintainers)
#[derive(Debug, clap::Args)]
#[command(hide = true, after_help = LEARN_EXAMPLES)]
struct LearnArgs {
    /// Logs named NAME.log.xz, each with NAME.labels.xz beside it
    #[arg(required = true, value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// The built-in release that wrote them
    #[arg(long, value_name = "RELEASE")]
    llvm: Release,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    match args.command {
        Command::Build(args) => build(&args),
        Command::Import(args) => import(&args),
        Command::List(args) => catalog_list::run(args),
        Command::Learn(args) => learn(&args),
    }
}

fn build(args: &BuildArgs) -> anyhow::Result<Status> {
    let mut output = args.output.open()?;
    let tree = extract::find_sources(&args.tree, &args.folder, |_| false)?;
    let bar = extraction::progress_bar(tree.sources.len());
    let (Extracted { mut catalog, skipped, open_passes, missed }, _) =
        extract::extract(&tree.sources, &[], &|| bar.inc(1));
    bar.finish_and_clear();
    (catalog.project, catalog.release) =
        (args.project.clone(), extract::stated_release(&args.tree));
    let notes = [tree.tests, tree.unreadable, skipped, open_passes].concat();
    report(&catalog, &notes, &format!("{} files", grouped(tree.sources.len() as u64)));
    extraction::warn_of_missed(&missed, args.verbose);
    if catalog.site_count() == 0 {
        bail!("{}: no C++ file there uses a debug macro", args.tree.display());
    }
    catalog.write(&mut output)?;
    output.commit()?;
    Ok(Status::Success)
}

fn import(args: &ImportArgs) -> anyhow::Result<Status> {
    let input = Input::named(&args.listing)?;
    let name = input.name().to_owned();
    let mut output = args.output.open()?;
    let listing = Listing {
        name: &name,
        pass: &args.pass,
        file: &args.file,
        function: args.source_function.as_deref(),
    };
    let (catalog, notes) =
        extract::import(input.open()?, &listing).with_context(|| name.clone())?;
    report(&catalog, &notes, &name);
    catalog.write(&mut output)?;
    output.commit()?;
    Ok(Status::Success)
}

fn report(catalog: &Catalog, notes: &[Note], source: &str) {
    notes.iter().for_each(|note| tell(note.to_string()));
    tell(format!("found {} sites in {source}", grouped(catalog.site_count() as u64)));
}

fn labels_of(log: &Path) -> anyhow::Result<PathBuf> {
    let has_ending = |path: &Path| path.extension().is_some_and(|ending| ending == "log");
    let unpacked = log.with_extension("");
    match log.extension() {
        _ if has_ending(log) => Ok(log.with_extension("labels")),
        Some(packing) if has_ending(&unpacked) => {
            Ok(unpacked.with_extension(Path::new("labels").with_extension(packing)))
        }
        _ => bail!("{}: a labelled log is named NAME.log or NAME.log.xz", log.display()),
    }
}

fn learn(args: &LearnArgs) -> anyhow::Result<Status> {
    let model = Model::new(CatalogChoice { release: Some(args.llvm), ..CatalogChoice::default() })?;
    let mut output = args.output.open()?;
    let mut logs: Vec<OpenLog> = Vec::new();
    for log in &args.logs {
        let labels = labels_of(log)?;
        [log, &labels].into_iter().try_for_each(|path| Input::named(path).map(drop))?;
        let open = |path: &PathBuf| -> io::Result<Box<dyn Read>> {
            Ok(Box::new(unpack(File::open(path)?)?))
        };
        logs.push(Box::new(move || Ok([open(log)?, open(&labels)?])));
    }
    learn::learn(model, args.llvm, &logs, &mut output)?;
    output.commit()?;
    Ok(Status::Success)
}
