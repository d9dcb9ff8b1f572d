//! Selects lines by pass, origin, IR function and text.

mod changes;
mod names;
mod rules;
mod sites;
mod under;

pub use names::{did_you_mean, passes_named};

use super::changes::Difference;
use super::decisions::Decision;
use super::rewrites::Rewrite;
use super::selection::{FilterResults, Selection};
use crate::decode::Line;
use crate::input::Stack;
use crate::model::{Model, PassId};
use anyhow::anyhow;
use names::{NameFilter, PassFilter};
use regex::bytes::Regex;
use rules::RuleFilter;
use sites::OriginFilter;
use std::ops::RangeInclusive;

/// What to do about a log that names no running pass or no function.
pub const ADD_MARKERS: &str = "add -debug-pass=Executions to llc, or -debug-pass-manager to opt";
const MLIR_FUNCTIONS: &str = "MLIR names one only in the marker of a pass that runs on it, \
                              from release 22 on; --grep and --range select by place";
const MLIR_MARKERS: &str = "MLIR names it from release 22 on, in the debug type pass-manager";
/// So many lines tell which compiler the advice is for.
const FIRST_LINES: u64 = 200;

/// The filters as the user gave them. A line must meet every kind, and any one of a kind.
#[derive(Debug, Default, Clone)]
pub struct Criteria {
    pub pass: Vec<String>,
    pub exclude_pass: Vec<String>,
    pub function: Vec<String>,
    pub source_function: Vec<String>,
    pub site: Vec<String>,
    pub running_pass: Vec<String>,
    pub under: Vec<String>,
    pub rule: Vec<String>,
    pub grep: Vec<String>,
    pub range: Vec<RangeInclusive<u64>>,
}

/// `Criteria` compiled for one model. Each name is judged once, not once a line.
#[derive(Clone)]
pub struct Filter<'m> {
    model: &'m Model,
    criteria: Criteria,
    included: Option<PassFilter>,
    excluded: Option<PassFilter>,
    origins: Option<OriginFilter>,
    function: Option<NameFilter>,
    running_pass: Option<NameFilter>,
    under: Option<under::Under>,
    patterns: Vec<Regex>,
    rules: Option<RuleFilter>,
    /// The last pass of a rewrite that was judged, and whether it is selected.
    last_driver: (&'static str, bool),
    /// One of the log's first lines is MLIR's.
    is_mlir: bool,
}

impl<'m> Filter<'m> {
    /// Fails on a bad pattern. A name may be one that only the log has: see `check_names`.
    pub fn new(criteria: Criteria, model: &'m Model) -> anyhow::Result<Self> {
        let patterns = criteria.grep.iter().map(|pattern| regex("--grep", pattern));
        Ok(Filter {
            model,
            included: PassFilter::new(model, &criteria.pass),
            excluded: PassFilter::new(model, &criteria.exclude_pass),
            origins: OriginFilter::new(&criteria.source_function, &criteria.site),
            function: NameFilter::new(&criteria.function),
            running_pass: NameFilter::new(&criteria.running_pass),
            under: under::Under::new(&criteria.under),
            rules: RuleFilter::new(&criteria.rule),
            last_driver: ("", true),
            is_mlir: false,
            patterns: patterns.collect::<Result<_, _>>()?,
            criteria,
        })
    }

    /// Fails on a pass, source function or site that neither a catalog nor a log so far has.
    pub fn check_names(&self) -> anyhow::Result<()> {
        passes_named(self.model, "--pass", &self.criteria.pass)?;
        passes_named(self.model, "--exclude-pass", &self.criteria.exclude_pass)?;
        self.origins.as_ref().map_or(Ok(()), |sites| sites.check(self.model))
    }

    #[inline]
    fn includes(&self, pass: Option<PassId>) -> bool {
        self.included.as_ref().is_none_or(|set| pass.is_some_and(|id| set.matches(self.model, id)))
    }

    #[inline]
    fn excludes(&self, pass: Option<PassId>) -> bool {
        self.excluded.as_ref().is_some_and(|set| pass.is_some_and(|id| set.matches(self.model, id)))
    }

    /// The passes that `--pass` names; none if it was not given.
    pub fn chosen_passes(&self) -> Vec<PassId> {
        let all = (0..self.model.pass_count() as u32).map(PassId);
        all.filter(|&pass| self.has_chosen_passes() && self.includes(Some(pass))).collect()
    }

    pub fn has_chosen_passes(&self) -> bool {
        self.included.is_some()
    }

    pub fn selects_everything(&self) -> bool {
        self.included.is_none()
            && self.excluded.is_none()
            && self.origins.is_none()
            && self.function.is_none()
            && self.running_pass.is_none()
            && self.under.is_none()
            && self.patterns.is_empty()
            && self.criteria.range.is_empty()
            && self.rules.is_none()
    }

    fn selects_pass_named(&self, name: &str) -> bool {
        let pass = Some(self.model.log_pass(name));
        self.includes(pass) && !self.excludes(pass)
    }

    /// What to say of the filters, if there are any, when no decision is left.
    pub fn why_no_decision_matched(&self) -> Option<String> {
        let names = self.function.as_ref();
        let unknown = names.and_then(|names| names.complaint("IR function", "it has no decision"));
        unknown
            .or_else(|| (!self.selects_everything()).then(|| "no decision is selected".to_owned()))
    }

    /// One line for the user, once a log has gone by without a match.
    pub fn why_nothing_matched(&self) -> String {
        let (for_functions, for_passes) = match self.is_mlir {
            true => (MLIR_FUNCTIONS, MLIR_MARKERS),
            false => (ADD_MARKERS, ADD_MARKERS),
        };
        let function =
            self.function.as_ref().and_then(|names| names.complaint("IR function", for_functions));
        let running_pass = self
            .running_pass
            .as_ref()
            .and_then(|names| names.complaint("running pass", for_passes));
        let under = self.under.as_ref().and_then(under::Under::complaint);
        under.or(function).or(running_pass).unwrap_or_else(|| match self.chosen_passes()[..] {
            _ if self.has_rules() => {
                "no line is selected; `passtrace rewrites` lists the rules".to_owned()
            }
            [pass] => format!("no line of {} is selected", self.model.pass_name(pass)),
            _ => "no line is selected".to_owned(),
        })
    }
}

impl Selection for Filter<'_> {
    fn judge(&mut self, line: &Line<'_>, stack: Option<&Stack>) -> FilterResults {
        if line.number <= FIRST_LINES {
            self.is_mlir |=
                line.origin().is_some_and(|id| self.model.origin(id).file.starts_with("mlir/"));
        }
        let is_at_site =
            |set: &mut OriginFilter| line.origin().is_some_and(|id| set.matches(self.model, id));
        let has_origin = self.under.as_mut().is_none_or(|under| under.matches(stack))
            && self.origins.as_mut().is_none_or(is_at_site);
        let meets_others =
            self.running_pass.as_mut().is_none_or(|names| names.matches(line.running_pass))
                && has_origin
                && (self.criteria.range.is_empty()
                    || self.criteria.range.iter().any(|it| it.contains(&line.number)))
                && (self.patterns.is_empty()
                    || self.patterns.iter().any(|it| it.is_match(line.text)));
        let is_in_function = self.function.as_mut().is_none_or(|it| it.matches(line.ir_function));
        let mut failed = FilterResults::empty();
        failed.set(FilterResults::OTHER_PASS, !self.includes(line.pass()));
        failed.set(FilterResults::EXCLUDED_PASS, self.excludes(line.pass()));
        failed.set(FilterResults::OTHER_FUNCTION, !is_in_function);
        failed.set(FilterResults::OTHERWISE, !meets_others);
        failed.set(FilterResults::OTHER_ORIGIN, !has_origin);
        failed
    }

    fn has_rules(&self) -> bool {
        self.rules.is_some()
    }

    fn names_rule_of(&self, rewrite: &Rewrite) -> bool {
        self.rules.as_ref().is_some_and(|rules| rules.matches(rewrite))
    }

    fn selects_pass_of(&mut self, rewrite: &Rewrite) -> bool {
        if self.last_driver.0 != rewrite.pass {
            self.last_driver = (rewrite.pass, self.selects_pass_named(rewrite.pass));
        }
        self.last_driver.1
    }

    fn selects(&mut self, decision: &Decision) -> bool {
        self.function.as_mut().is_none_or(|names| names.matches(decision.ir_function.as_ref()))
            && self.selects_pass_named(&decision.pass)
    }

    fn selects_change(&mut self, difference: &Difference<'_>) -> bool {
        self.meets(difference)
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
