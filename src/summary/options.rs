//! What a summary can be asked for.

use clap::ValueEnum;

/// The options of the summary.
#[derive(Debug, Default, Clone, clap::Args)]
#[group(id = "summary-options")]
pub struct Options {
    /// What a row is [default: pass; message with --pass or --expand]
    #[arg(long, value_enum, value_name = "GROUPING")]
    pub by: Option<Grouping>,
    /// The order of the rows: largest first, or by first appearance
    #[arg(long, value_enum, default_value_t)]
    pub sort: Order,
    /// Only the first N rows
    #[arg(long, value_name = "N")]
    pub top: Option<usize>,
    /// List what filled the holes of each message
    #[arg(long, conflicts_with = "by")]
    pub expand: bool,
}

/// The values of `--by`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Grouping {
    Pass,
    Message,
    Function,
    SourceFunction,
    RunningPass,
}

/// The values of `--sort`.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Order {
    #[default]
    Lines,
    #[value(name = "order")]
    Appearance,
}
