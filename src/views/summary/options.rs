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
    #[arg(long)]
    pub expand: bool,
}

impl Options {
    /// What a row is, given whether `--pass` narrows the summary.
    pub fn grouping(&self, has_pass_filter: bool) -> anyhow::Result<Grouping> {
        match self.by {
            None if self.expand || has_pass_filter => Ok(Grouping::Message),
            None => Ok(Grouping::Pass),
            Some(grouping) if grouping == Grouping::Message || !self.expand => Ok(grouping),
            Some(_) => {
                anyhow::bail!("--expand lists the holes of messages, so it needs --by message")
            }
        }
    }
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
