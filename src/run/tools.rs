//! `catalog/tools.txt`, which describes its rows.

use crate::catalog::fields::{Fields, entries};
use regex::{Regex, RegexBuilder};

const FILE: &str = include_str!("../../catalog/tools.txt");
const SECTIONS: [&str; 5] =
    ["tool", "for-all", "for-llc-and-opt", "for-dumps-of-mlir", "for-python"];

/// A keyword and its fields.
#[derive(Debug)]
pub struct Row {
    /// The row holds only in a run that has this purpose.
    pub purpose: Option<&'static str>,
    pub keyword: &'static str,
    pub fields: Vec<String>,
}

pub struct Tools(Vec<Row>);

impl Tools {
    /// Tests read every row, so a fault in the file cannot be released.
    pub fn builtin() -> Tools {
        let row = |(text, _)| {
            let mut rest = Fields(text);
            let (purpose, keyword) = match rest.word() {
                "for" => (Some(rest.word()), rest.word()),
                keyword => (None, keyword),
            };
            let fields = std::iter::from_fn(|| rest.optional(Fields::string).expect(text));
            Row { purpose, keyword, fields: fields.collect() }
        };
        Tools(entries(FILE).map(row).collect())
    }

    /// All rows that have this keyword.
    pub fn rows(&self, keyword: &str) -> impl Iterator<Item = &Row> {
        self.0.iter().filter(move |row| row.keyword == keyword)
    }

    /// The sections that `keyword` opens, each with that row first.
    pub fn sections(&self, keyword: &str) -> impl Iterator<Item = &[Row]> {
        let sections = self.0.chunk_by(|_, next| !SECTIONS.contains(&next.keyword));
        sections.filter(move |section| section[0].keyword == keyword)
    }

    /// The pattern of the one row that has this keyword.
    pub fn wording(&self, keyword: &str) -> Regex {
        pattern(&self.rows(keyword).next().expect(keyword).fields[0])
    }
}

/// The fields of the section's first row that has this keyword.
pub fn fields<'t>(section: &'t [Row], keyword: &str) -> Option<&'t [String]> {
    section.iter().find(|row| row.keyword == keyword).map(|row| &row.fields[..])
}

/// Compiles a field. A run needs few of them, so none is compiled ahead.
pub fn pattern(field: &str) -> Regex {
    let ascii = field.replace(r"\w", "[[:word:]]").replace(r"\d", "[0-9]");
    RegexBuilder::new(&ascii).multi_line(true).crlf(true).build().expect(field)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_compiles() {
        let tools = Tools::builtin();
        let has_patterns = [
            "release",
            "target",
            "lto",
            "bitcode-linker",
            "legacy-passes",
            "wrapper",
            "tool",
            "says",
            "before",
        ];
        let tests = tools.rows("when").chain(tools.rows("and")).flat_map(|row| &row.fields);
        let whole = has_patterns.iter().flat_map(|keyword| tools.rows(keyword));
        let patterns = whole.flat_map(|row| &row.fields).map(String::as_str);
        let compiled =
            patterns.chain(tests.map(|test| test.split_once('=').unwrap().1)).map(pattern);
        assert!(compiled.count() > 40);
    }
}
