//! What `show` can be asked for.

use std::path::PathBuf;

/// The options of `show`.
#[derive(Debug, Default, Clone, clap::Args)]
#[group(id = "show-options")]
pub struct Options {
    /// Also print N lines after each selected line
    #[arg(short = 'A', long, value_name = "N")]
    pub after_context: Option<usize>,
    /// Also print N lines before each selected line
    #[arg(short = 'B', long, value_name = "N")]
    pub before_context: Option<usize>,
    /// Also print N lines before and after
    #[arg(short = 'C', long, value_name = "N")]
    pub context: Option<usize>,
    /// Widen each selected line to its block: the whole of one decision
    #[arg(long)]
    pub block: bool,
    /// Keep what other passes print on behalf of those in --pass
    #[arg(long, requires = "pass")]
    pub nested: bool,
    /// Only the messages that name this value (%12, t42, $rax), without whole-function dumps
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub value: Vec<String>,
    /// Print each line's C++ callers under it (the log needs stacks)
    #[arg(long)]
    pub stack: bool,
    /// The LLVM checkout, put before each path of --format quickfix
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    pub source_root: Option<PathBuf>,
}

/// The values of `--format` for lines.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum LineFormat {
    #[default]
    Text,
    Raw,
    Jsonl,
    Quickfix,
    Markdown,
}
