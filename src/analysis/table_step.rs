//! What a line with a match-table index stands for. `match_tables` works it out.

use regex::Regex;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

/// What only the C++ compiler needs of an entry: its index, jumps, and the macros around values.
static NOISE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^\s*/\*\s*\d+\s*\*/|/\*->\d+\*/|// ->\d+|/\*Label \d+\*/|(?:GIMT_Encode\d|TARGET_VAL)\(([^()]*)\)";
    Regex::new(pattern).expect("the pattern is valid")
});

#[derive(Debug)]
pub struct Pattern {
    /// `MATCHED => MADE`, or the rule's name.
    pub text: String,
    /// Where in the table it has matched.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub index: u32,
    pub checks: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(feature = "cli"), expect(dead_code))]
pub enum StepResult {
    /// The entry is the first of an attempt to match.
    Begins,
    Runs,
    Fails,
    /// The one pattern has matched, unless the next step fails.
    Completes,
}

#[derive(Debug, Clone)]
pub struct TableStep {
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub table: Arc<str>,
    pub entry: String,
    pub result: StepResult,
    /// All the table's patterns, and the range of those that were being tried.
    pub all_patterns: Arc<[Pattern]>,
    pub tried: Range<usize>,
    /// How many checks those had passed. `None` if the entry only leads to other entries.
    pub checks_passed: Option<u32>,
}

impl TableStep {
    pub fn patterns(&self) -> &[Pattern] {
        &self.all_patterns[self.tried.clone()]
    }

    pub fn check(&self) -> String {
        let line = NOISE.replace_all(&self.entry, "$1").replace("/*#*/", "#");
        let (code, comment) = line.rsplit_once(" // ").unwrap_or((&line, ""));
        let code = code.trim().trim_end_matches(',');
        let words = match comment.trim_end_matches(['/', ' ', '\r', '\n']) {
            "" => code.to_owned(),
            comment => format!("{code} // {comment}"),
        };
        words.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The pattern that had the fewest checks left, with their number, this entry's included.
    pub fn nearest_pattern(&self) -> Option<(&Pattern, u32)> {
        let pattern = self.patterns().iter().min_by_key(|pattern| pattern.checks)?;
        Some((pattern, pattern.checks.saturating_sub(self.checks_passed?)))
    }
}
