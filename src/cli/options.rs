//! The options that several commands share.

pub use super::catalog_options::CatalogArgs;
use super::filters::FilterArgs;
use super::reader::LogReader;
use super::status::tell;
use crate::analysis::filter::{self, Filter};
use crate::checkout::Patterns;
use crate::input::Input;
use crate::match_tables::{MatchTables, Use};
use crate::model::Model;
use crate::render::output::Output;
use anyhow::bail;
use clap::ValueHint;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::Arc;

/// What every command that reads a log takes, apart from the log.
#[derive(Debug, clap::Args)]
pub struct ReadingArgs {
    /// Print C++ and Rust names of IR functions demangled
    #[arg(long)]
    pub demangle: bool,
    /// Remove this from the start of each line (the usual prefixes need no flag)
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    pub strip_prefix: Option<String>,
    /// The folder in which LLVM was built, for the patterns behind match-table indexes
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub build: Option<PathBuf>,
    /// What `run` has found in place of --build.
    #[arg(skip)]
    pub found_build: Option<(PathBuf, Use)>,
    #[command(flatten)]
    pub filters: FilterArgs,
    #[command(flatten)]
    pub catalogs: CatalogArgs,
}

impl ReadingArgs {
    /// A reader that decodes with `model` and these options, and shows its progress.
    pub fn reader<'m>(&self, model: &'m Model) -> anyhow::Result<LogReader<'m>> {
        let pattern = self.strip_prefix.as_deref();
        let strip_prefix = pattern.map(|pattern| filter::regex("--strip-prefix", pattern));
        let open = |folder: &PathBuf, usage| MatchTables::open(folder, usage, tell).map(Arc::new);
        let named = self.build.as_ref().map(|folder| open(folder, Use::Required)).transpose()?;
        let found = || self.found_build.as_ref().and_then(|(at, usage)| open(at, *usage).ok());
        Ok(LogReader {
            filter: Filter::new(self.filters.criteria(), model)?,
            match_tables: named.or_else(found),
            model,
            strip_prefix: strip_prefix.transpose()?,
            progress: true,
            interrupt: None,
            scored_line: None,
            patterns: Patterns::of(self.catalogs.checkouts()),
        })
    }
}

/// Parses one of the names in `choices`, and gives its value.
pub fn one_of<T: Copy + Send + Sync>(
    choices: &'static [(&str, T)],
) -> impl TypedValueParser<Value = T> {
    let value =
        |name: String| choices.iter().find(|choice| choice.0 == name).expect("clap checked it").1;
    PossibleValuesParser::new(choices.iter().map(|choice| choice.0)).map(value)
}

#[derive(Debug, clap::Args)]
pub struct LogArgs {
    /// Logs, plain or compressed; none, or `-`, is standard input
    #[arg(value_name = "LOG", value_hint = ValueHint::FilePath)]
    pub logs: Vec<PathBuf>,
}

impl LogArgs {
    /// Checks that every log is there, before any is read.
    pub fn inputs(&self) -> anyhow::Result<Vec<Input>> {
        if !self.logs.is_empty() {
            return self.logs.iter().map(|path| Input::named(path)).collect();
        }
        if io::stdin().is_terminal() {
            bail!(
                "no log: name a file, pipe one in (`llc -debug x.ll 2>&1 |`), or give `-` and paste"
            );
        }
        Ok(vec![Input::stdin()])
    }
}

#[derive(Debug, clap::Args)]
pub struct OutputArgs {
    /// Write to this file, which is replaced only once the result is whole
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

impl OutputArgs {
    pub fn open(&self) -> anyhow::Result<Output> {
        let Some(path) = &self.output else {
            return Ok(Output::stdout());
        };
        Ok(Output::create(path)?)
    }
}
