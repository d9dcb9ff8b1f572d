//! What a line with a match-table index stands for. `match_tables` works it out.

use regex::Regex;
use std::sync::LazyLock;

/// What only the C++ compiler needs of an entry: its index, jumps, and the macros around values.
static NOISE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^\s*/\*\s*\d+\s*\*/|/\*->\d+\*/|// ->\d+|/\*Label \d+\*/|(?:GIMT_Encode\d|TARGET_VAL)\(([^()]*)\)";
    Regex::new(pattern).expect("the pattern is valid")
});

/// A selection pattern, or a combiner's rule.
#[derive(Debug)]
pub struct Pattern {
    /// `MATCHED => MADE`, or the rule's name.
    pub text: String,
    /// Where in the table it has matched.
    pub index: u32,
    /// The checks on the way there.
    pub checks: u32,
}

/// What the table's interpreter did with an entry.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// It is the first of an attempt to match.
    Begins,
    Runs,
    Fails,
    /// The one pattern has matched, unless the next step fails.
    Completes,
}

/// One step of a table's interpreter.
#[derive(Debug, Clone, Copy)]
pub struct TableStep<'a> {
    /// The name of the table's file.
    pub table: &'a str,
    /// The entry's line in that file.
    pub entry: &'a str,
    pub verdict: Verdict,
    /// Those that were being tried.
    pub patterns: &'a [Pattern],
    /// How many checks they had passed. `None` if the entry only leads to other entries.
    pub checks_passed: Option<u32>,
}

impl<'a> TableStep<'a> {
    /// The entry, for people.
    pub fn check(&self) -> String {
        let line = NOISE.replace_all(self.entry, "$1").replace("/*#*/", "#");
        let (code, comment) = line.rsplit_once(" // ").unwrap_or((&line, ""));
        let code = code.trim().trim_end_matches(',');
        let words = match comment.trim_end_matches(['/', ' ', '\r', '\n']) {
            "" => code.to_owned(),
            comment => format!("{code} // {comment}"),
        };
        words.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The pattern that had the fewest checks left, with their number, this entry's included.
    pub fn nearest_pattern(&self) -> Option<(&'a Pattern, u32)> {
        let pattern = self.patterns.iter().min_by_key(|pattern| pattern.checks)?;
        Some((pattern, pattern.checks.saturating_sub(self.checks_passed?)))
    }
}
