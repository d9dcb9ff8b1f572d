//! What the stage needs of the filters. The library has none.

#[cfg(feature = "cli")]
use super::changes::Difference;
use super::decisions::Decision;
use super::rewrites::Rewrite;
use crate::decode::Line;
use crate::input::Stack;

pub trait Selection {
    /// Judges `line` by every filter but `--rule`.
    fn judge(&mut self, line: &Line<'_>, stack: Option<&Stack>) -> FilterResults;
    /// Whether `--rule` was given, so that a line must wait for the end of its rewrite.
    fn has_rules(&self) -> bool;
    fn names_rule_of(&self, rewrite: &Rewrite) -> bool;
    /// Judges a rewrite by its own pass.
    fn selects_pass_of(&mut self, rewrite: &Rewrite) -> bool;
    /// Judges a decision by its own pass and function, which its lines need not share.
    fn selects(&mut self, decision: &Decision) -> bool;
    #[cfg(feature = "cli")]
    fn selects_change(&mut self, difference: &Difference<'_>) -> bool;
}

bitflags::bitflags! {
    /// The filters that a line fails.
    #[derive(Debug, Clone, Copy, Default)]
    pub struct FilterResults: u8 {
        const OTHER_PASS = 1;
        const EXCLUDED_PASS = 1 << 1;
        const OTHER_FUNCTION = 1 << 2;
        const OTHER_RULE = 1 << 3;
        /// Any filter that has no flag here.
        const OTHERWISE = 1 << 4;
        /// Of those, `--site`, `--source-function` or `--under`.
        const OTHER_ORIGIN = 1 << 5;
    }
}

impl FilterResults {
    #[cfg(feature = "cli")]
    pub fn select_line(self) -> bool {
        self.is_empty()
    }

    /// Whether the line selects the rewrite that it is part of, as far as lines can.
    pub fn select_rewrite(self) -> bool {
        (self - Self::OTHER_PASS - Self::OTHER_RULE).is_empty()
    }

    /// Whether the line selects the decision that it tells of, as far as lines can.
    pub fn select_decision(self) -> bool {
        !self.intersects(Self::OTHER_RULE | Self::OTHERWISE)
    }
}
