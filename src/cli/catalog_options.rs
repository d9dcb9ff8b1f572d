//! The options that choose catalogs, and the model made from them.

use super::extraction;
use super::status::tell;
use crate::analysis::decisions::check_rules;
use crate::catalog::{Catalog, read::read_catalog_text};
use crate::checkout::{Cache, Checkout, key_of};
use crate::model::{CatalogChoice, Model, Release};
use crate::run::BuildFolder;
use crate::sys;
use anyhow::Context;
use clap::ValueHint;
use std::env;
use std::fs;
use std::mem::ManuallyDrop;
use std::path::{self, Path, PathBuf};

const CHECKOUT_VARIABLE: &str = "PASSTRACE_CHECKOUT";
/// Catalogs with less text than this merge about as fast as the merged tables are read back.
const WORTH_CACHING_BYTES: usize = 200_000;

#[derive(Debug, Clone, clap::Args)]
pub struct CatalogArgs {
    /// The LLVM release that wrote the log, such as 21 [default: told from the log]
    #[arg(long, value_name = "RELEASE", value_parser = release, help_heading = "Catalogs")]
    pub llvm: Option<Release>,
    /// Take the sites from this source tree, as it is now [env: PASSTRACE_CHECKOUT]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = "Catalogs")]
    checkout: Vec<PathBuf>,
    /// Ignore PASSTRACE_CHECKOUT, and the checkout that `run` would find
    #[arg(long, help_heading = "Catalogs")]
    no_checkout: bool,
    /// Also use this catalog, which wins over the built-in ones
    #[arg(long, value_name = "FILE", help_heading = "Catalogs")]
    pub catalog: Vec<PathBuf>,
    /// Leave the built-in catalogs out
    #[arg(long, help_heading = "Catalogs")]
    pub no_builtin: bool,
    #[arg(skip)]
    found: Option<Checkout>,
}

impl CatalogArgs {
    /// Takes the checkout that `tool` was built from, and says so, unless the options say otherwise.
    pub fn find_checkout(&mut self, tool: &Path) {
        if self.no_checkout || !self.named_checkouts().is_empty() {
            return;
        }
        if let Some(build) = BuildFolder::of_tool(tool)
            && let Some(checkout) = build.checkout()
        {
            tell(format!(
                "using the checkout {}, named by the CMakeCache.txt of {}; --no-checkout stops this",
                checkout.root.display(),
                build.path().display()
            ));
            self.found = Some(checkout);
        }
    }

    /// `--source-root` if it was `given`, or else the first checkout that the user named.
    pub fn source_root(&self, given: Option<&Path>) -> Option<PathBuf> {
        let named = || self.named_checkouts().into_iter().find(|root| root.is_dir());
        given.map(Path::to_owned).or_else(named)
    }

    /// The checkout in use that is LLVM itself, and not a project on top of it.
    pub fn checkout_of_llvm(&self) -> Option<PathBuf> {
        let is_llvm = |checkout: &Checkout| checkout.release().is_some();
        self.checkouts().into_iter().find(is_llvm).map(|checkout| checkout.root)
    }

    /// Reads the user's catalogs and checkouts, and merges them with the built-in catalogs.
    /// It lives as long as the process: freeing its many small parts would slow every short run.
    pub fn model(&self) -> anyhow::Result<ManuallyDrop<Model>> {
        let (cache, checkouts) = (Cache::open(), self.checkouts());
        let mut texts = Vec::new();
        for path in &self.catalog {
            let name = || path.display().to_string();
            let text =
                read_catalog_text(sys::open_input(path).with_context(name)?).with_context(name)?;
            texts.push((path, text.into_bytes()));
        }
        for checkout in &checkouts {
            let catalogs = extraction::catalogs_of(checkout, &cache)?;
            texts.extend(catalogs.into_iter().map(|text| (&checkout.root, text)));
        }
        let release = self.llvm.or_else(|| checkouts.iter().find_map(Checkout::release));
        let choice =
            CatalogChoice { no_builtin: self.no_builtin, release, ..CatalogChoice::default() };
        let model = merged(&texts, choice, &cache)?;
        if let Some(fault) = cache.fault() {
            tell(format!("warning: nothing is cached, so each start is slow: {fault}"));
        }
        Ok(ManuallyDrop::new(model))
    }

    pub fn checkouts(&self) -> Vec<Checkout> {
        let named = self.named_checkouts().into_iter().map(|root| Checkout { root, enabled: None });
        named.chain(self.found.clone()).collect()
    }

    fn named_checkouts(&self) -> Vec<PathBuf> {
        match env::var_os(CHECKOUT_VARIABLE) {
            Some(list) if self.checkout.is_empty() && !self.no_checkout => {
                env::split_paths(&list).filter(|root| !root.as_os_str().is_empty()).collect()
            }
            _ => self.checkout.clone(),
        }
    }
}

/// The model of `choice` with these catalogs, each given by where it is from and by its text.
fn merged(
    texts: &[(&PathBuf, Vec<u8>)],
    choice: CatalogChoice,
    cache: &Cache,
) -> anyhow::Result<Model> {
    let parse = || -> anyhow::Result<Vec<Catalog>> {
        let read = |(path, text): &(&PathBuf, Vec<u8>)| {
            let catalog =
                Catalog::read(&text[..]).and_then(|it| check_rules(&it.decisions).map(|()| it));
            catalog.with_context(|| path.display().to_string())
        };
        texts.iter().map(read).collect()
    };
    let is_large = texts.iter().map(|(_, text)| text.len()).sum::<usize>() >= WORTH_CACHING_BYTES;
    // The tables' layout and built-in part are this very program's.
    let program = env::current_exe().and_then(fs::metadata).ok().filter(|_| is_large);
    let Some(program) = program.and_then(|file| Some((file.len(), sys::changed_at(&file)?))) else {
        return Ok(Model::new(CatalogChoice { catalogs: parse()?, ..choice })?);
    };
    let owner = key_of(texts.iter().map(|(path, _)| path::absolute(path).ok()).collect::<Vec<_>>());
    let key = key_of((program, texts.iter().map(|(_, text)| text).collect::<Vec<_>>()));
    let tables = match cache.read(owner, "tables", key) {
        Some(tables) => tables,
        None => {
            let tables = Model::merged_tables(&parse()?);
            cache.write(owner, "tables", key, &tables);
            tables
        }
    };
    Ok(Model::with_tables(&tables, choice)?)
}

/// Takes a whole version too, as `llc --version` prints it.
fn release(version: &str) -> Result<Release, &'static str> {
    let major = version.split('.').next().unwrap_or(version);
    major.parse().or(Err("expected a release, such as 21"))
}
