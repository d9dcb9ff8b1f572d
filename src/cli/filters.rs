//! The flags that select lines.

use super::range;
use crate::analysis::filter::Criteria;
use std::ops::RangeInclusive;

/// The filters as the user gave them. A line must meet every kind, and any one of a kind.
#[derive(Debug, Default, Clone, clap::Args)]
#[command(next_help_heading = "Filters (all repeat; names take globs)")]
pub struct FilterArgs {
    /// Only these passes, with commas as in -debug-only
    #[arg(long, value_name = "PASS", value_delimiter = ',')]
    pub pass: Vec<String>,
    /// Not these passes
    #[arg(long, value_name = "PASS", value_delimiter = ',')]
    pub exclude_pass: Vec<String>,
    /// Only while this IR function was compiled, named mangled or demangled
    #[arg(long, value_name = "NAME")]
    pub function: Vec<String>,
    /// Only the sites in this C++ function, with or without its class
    #[arg(long, value_name = "NAME")]
    pub source_function: Vec<String>,
    /// Only the sites in this C++ file, or the one at this line
    #[arg(long, value_name = "FILE[:LINE]")]
    pub site: Vec<String>,
    /// Only while the pass manager ran this pass (the log needs markers)
    #[arg(long, value_name = "NAME")]
    pub running_pass: Vec<String>,
    /// Only what was printed beneath this C++ function (the log needs stacks)
    #[arg(long, value_name = "FUNCTION")]
    pub under: Vec<String>,
    /// Only the rewrites of this rule or, where the log names none, of this shape ('mul -> *')
    #[arg(long, value_name = "GLOB")]
    pub rule: Vec<String>,
    /// Only the lines whose text matches
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    pub grep: Vec<String>,
    /// Only the lines with these numbers, as in 120-180
    #[arg(long, value_name = "A-B", value_parser = range::parse)]
    pub range: Vec<RangeInclusive<u64>>,
}

impl FilterArgs {
    pub fn criteria(&self) -> Criteria {
        Criteria {
            pass: self.pass.clone(),
            exclude_pass: self.exclude_pass.clone(),
            function: self.function.clone(),
            source_function: self.source_function.clone(),
            site: self.site.clone(),
            running_pass: self.running_pass.clone(),
            under: self.under.clone(),
            rule: self.rule.clone(),
            grep: self.grep.clone(),
            range: self.range.clone(),
        }
    }

    /// The flags as they would be typed.
    pub fn typed(&self) -> anyhow::Result<String> {
        let range = self.range.iter().map(|it| format!("{}-{}", it.start(), it.end())).collect();
        let flags = [
            ("--pass", &self.pass),
            ("--exclude-pass", &self.exclude_pass),
            ("--function", &self.function),
            ("--source-function", &self.source_function),
            ("--site", &self.site),
            ("--running-pass", &self.running_pass),
            ("--under", &self.under),
            ("--rule", &self.rule),
            ("--grep", &self.grep),
            ("--range", &range),
        ];
        let words = flags
            .into_iter()
            .flat_map(|(flag, values)| values.iter().flat_map(move |value| [flag, value]));
        Ok(shlex::try_join(words)?)
    }
}
