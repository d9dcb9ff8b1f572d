//! The filters, applied to a change. It has no lines of its own, so each filter judges a part of it.

use super::Filter;
use crate::analysis::changes::{Difference, Pass};
use crate::model::PassId;
use std::sync::Arc;

impl Filter<'_> {
    pub(super) fn meets(&mut self, difference: &Difference<'_>) -> bool {
        let change = &difference.change;
        let function = change.ir_function.as_deref().map(Arc::from);
        let pass_names = || change.running_pass.iter().flat_map(Pass::names).map(Arc::from);
        let is_matched = |text: &str| self.patterns.iter().any(|it| it.is_match(text.as_bytes()));
        let mut edited = difference.edited(0).chain(difference.edited(1));
        let needs_line = self.origins.is_some() || self.under.is_some() || self.rules.is_some();
        let ranges = &self.criteria.range;
        self.function.as_mut().is_none_or(|names| names.matches(function.as_ref()))
            && (self.running_pass.as_mut())
                .is_none_or(|names| pass_names().any(|it| names.matches(Some(&it))))
            && (ranges.is_empty() || ranges.iter().any(|it| it.contains(&change.line)))
            && (self.patterns.is_empty() || edited.any(|it| is_matched(&it.text)))
            && (!needs_line || change.has_chosen_line)
            && self.selects_debug_type_of(change.running_pass.as_ref())
    }

    /// `--pass gvn` selects `GVNPass`, whose `-debug` lines it would select.
    fn selects_debug_type_of(&self, pass: Option<&Pass>) -> bool {
        if self.included.is_none() && self.excluded.is_none() {
            return true;
        }
        let Some(pass) = pass else { return self.included.is_none() };
        let letters = |name: &str| name.replace(['-', '_'], "").to_ascii_lowercase();
        let own = letters(pass.name.trim_end_matches("Pass"));
        let all = (0..self.model.pass_count() as u32).map(PassId);
        let spelt_alike = all.filter(|&it| letters(self.model.pass_name(it)) == own);
        let named = pass.names().chain(pass.listed_debug_type()).map(|it| self.model.log_pass(it));
        let passes: Vec<_> = spelt_alike.chain(named).map(Some).collect();
        passes.iter().any(|&it| self.includes(it)) && !passes.iter().any(|&it| self.excludes(it))
    }

    /// What to say of the filters, if there are any, when no change is left.
    pub fn why_no_change_matched(&self) -> Option<String> {
        let names = [(&self.function, "IR function"), (&self.running_pass, "running pass")];
        let unknown = names.iter().find_map(|(names, kind)| {
            let complaint = names.as_ref()?.complaint(kind, "its dumps show no change")?;
            Some(complaint.replace(" in the log is named", " with a change is named"))
        });
        unknown.or_else(|| (!self.selects_everything()).then(|| "no change is selected".to_owned()))
    }
}
