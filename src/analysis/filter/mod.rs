//! Selects lines by pass, origin, IR function and text.

mod names;
mod range;
mod sites;
mod under;

pub use names::{NameFilter, Pattern, did_you_mean, passes_named};

use crate::decode::Line;
use crate::model::{Model, PassId};
use anyhow::anyhow;
use names::PassFilter;
use regex::bytes::Regex;
use sites::OriginFilter;
use std::ops::RangeInclusive;

/// What to do about a log that names no running pass.
pub const ADD_MARKERS: &str = "add -debug-pass=Executions to llc, or -debug-pass-manager to opt";

/// The filters as the user gave them. A line must meet every kind, and any one of a kind.
#[derive(Debug, Default, Clone, clap::Args)]
#[command(next_help_heading = "Filters (all repeat; names take globs)")]
pub struct Criteria {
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

impl Criteria {
    /// Fails on a pass, source function or site that neither a catalog nor a log so far has.
    pub fn check_names(&self, model: &Model) -> anyhow::Result<()> {
        passes_named(model, "--pass", &self.pass)?;
        passes_named(model, "--exclude-pass", &self.exclude_pass)?;
        OriginFilter::new(&self.source_function, &self.site)
            .map_or(Ok(()), |sites| sites.check(model))
    }
}

/// As they would be typed.
impl std::fmt::Display for Criteria {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Criteria {
            pass,
            exclude_pass,
            function,
            source_function,
            site,
            running_pass,
            under,
            rule,
            grep,
            range,
        } = self;
        let range = range.iter().map(|it| format!("{}-{}", it.start(), it.end())).collect();
        let flags = [
            ("--pass", pass),
            ("--exclude-pass", exclude_pass),
            ("--function", function),
            ("--source-function", source_function),
            ("--site", site),
            ("--running-pass", running_pass),
            ("--under", under),
            ("--rule", rule),
            ("--grep", grep),
            ("--range", &range),
        ];
        let words = flags
            .into_iter()
            .flat_map(|(flag, values)| values.iter().flat_map(move |value| [flag, value]));
        out.write_str(&shlex::try_join(words).map_err(|_| std::fmt::Error)?)
    }
}

/// `Criteria` compiled for one model. Each name is judged once, not once a line.
#[derive(Clone)]
pub struct Filter<'m> {
    model: &'m Model,
    /// `None` where every pass will do.
    included: Option<PassFilter>,
    excluded: Option<PassFilter>,
    origins: Option<OriginFilter>,
    function: Option<NameFilter>,
    running_pass: Option<NameFilter>,
    under: Option<under::Under>,
    patterns: Vec<Regex>,
    ranges: Vec<RangeInclusive<u64>>,
    has_rules: bool,
}

impl<'m> Filter<'m> {
    /// Fails on a bad pattern. A name may be one that only the log has: see `Criteria::check_names`.
    pub fn new(criteria: &Criteria, model: &'m Model) -> anyhow::Result<Self> {
        let patterns = criteria.grep.iter().map(|pattern| regex("--grep", pattern));
        Ok(Filter {
            model,
            included: PassFilter::new(model, &criteria.pass),
            excluded: PassFilter::new(model, &criteria.exclude_pass),
            origins: OriginFilter::new(&criteria.source_function, &criteria.site),
            function: NameFilter::new(&criteria.function),
            running_pass: NameFilter::new(&criteria.running_pass),
            under: under::Under::new(&criteria.under),
            has_rules: !criteria.rule.is_empty(),
            patterns: patterns.collect::<Result<_, _>>()?,
            ranges: criteria.range.clone(),
        })
    }

    /// Whether `line` is selected.
    #[inline]
    pub fn matches(&mut self, line: &Line<'_>) -> bool {
        self.matches_but_for_pass(line) && self.includes(line.pass())
    }

    /// Whether `line` meets every filter other than `--pass`.
    #[inline]
    pub fn matches_but_for_pass(&mut self, line: &Line<'_>) -> bool {
        !line.is_ruled_out
            && self.function.as_mut().is_none_or(|names| names.matches(line.ir_function))
            && self.running_pass.as_mut().is_none_or(|names| names.matches(line.running_pass))
            && self.under.as_mut().is_none_or(|under| under.matches(line.stacks.printed))
            && !self.excludes(line.pass())
            && self
                .origins
                .as_mut()
                .is_none_or(|set| line.origin().is_some_and(|id| set.matches(self.model, id)))
            && (self.ranges.is_empty() || self.ranges.iter().any(|it| it.contains(&line.number)))
            && (self.patterns.is_empty()
                || self.patterns.iter().any(|regex| regex.is_match(line.text)))
    }

    /// Whether `--pass` lets `pass` through.
    #[inline]
    pub fn includes(&self, pass: Option<PassId>) -> bool {
        self.included.as_ref().is_none_or(|set| pass.is_some_and(|id| set.matches(self.model, id)))
    }

    /// Whether `--exclude-pass` names `pass`.
    #[inline]
    pub fn excludes(&self, pass: Option<PassId>) -> bool {
        self.excluded.as_ref().is_some_and(|set| pass.is_some_and(|id| set.matches(self.model, id)))
    }

    /// The passes that `--pass` names; none if it was not given.
    pub fn chosen_passes(&self) -> Vec<PassId> {
        let all = (0..self.model.pass_count() as u32).map(PassId);
        all.filter(|&pass| self.has_chosen_passes() && self.includes(Some(pass))).collect()
    }

    /// Whether `--pass` was given.
    pub fn has_chosen_passes(&self) -> bool {
        self.included.is_some()
    }

    /// Whether no filter was given.
    pub fn selects_everything(&self) -> bool {
        self.included.is_none()
            && self.excluded.is_none()
            && self.origins.is_none()
            && self.function.is_none()
            && self.running_pass.is_none()
            && self.under.is_none()
            && self.patterns.is_empty()
            && self.ranges.is_empty()
            && !self.has_rules
    }

    /// One line for the user, once a log has gone by without a match.
    pub fn why_nothing_matched(&self) -> String {
        let function = self.function.as_ref().and_then(|names| {
            names.complaint("IR function", "-debug names them, but -debug-only may not")
        });
        let running_pass = self
            .running_pass
            .as_ref()
            .and_then(|names| names.complaint("running pass", ADD_MARKERS));
        let under = self.under.as_ref().and_then(under::Under::complaint);
        under.or(function).or(running_pass).unwrap_or_else(|| match self.chosen_passes()[..] {
            _ if self.has_rules => {
                "no line is selected; `passtrace rewrites` lists the rules".to_owned()
            }
            [pass] => format!("no line of {} is selected", self.model.pass_name(pass)),
            _ => "no line is selected".to_owned(),
        })
    }
}

/// Compiles the value of `flag`, or says in one line what is wrong with it.
pub fn regex(flag: &str, pattern: &str) -> anyhow::Result<Regex> {
    Regex::new(pattern).map_err(|error| {
        // The lines before the last draw the pattern, with a caret.
        let error = error.to_string();
        let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
        anyhow!("{flag} '{pattern}' is not a valid regex: {cause}")
    })
}
