//! A match table as TableGen writes it: a C++ array, with an entry on each line.
//!
//! Indexes are counted, since most tables state none, and checked against the stated size.

use crate::analysis::table_step::Pattern;
use crate::catalog::fields::Cause;
use regex::Regex;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

static OPENING: LazyLock<Regex> = LazyLock::new(|| regex(r"Match(erTable|Table0)\[\] = \{"));
static CLOSING: LazyLock<Regex> =
    LazyLock::new(|| regex(r"\}; // (?:Total Array size is|Size:) (\d+)"));
/// Where an alternative ends, in the comments of the DAG selector's and of GlobalISel's tables.
static JUMP: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?:/\*|// )->(\d+)|/\*Label \d+\*/ (?:GIMT_Encode4\()?(\d+)"));
static TYPES: LazyLock<Regex> = LazyLock::new(|| regex(r":\{ \*:\[([^\]]*)\] \}"));

/// One instruction of the table's interpreter, or the head of one of its alternatives.
#[derive(Debug)]
pub struct Entry {
    pub start: u32,
    /// Where the interpreter goes on if what follows does not match.
    pub jump: Option<u32>,
    /// The innermost alternative that holds the entry.
    scope: Range<u32>,
    /// The checks on the way here.
    pub checks_passed: u32,
    /// The range of the entry's line in `Table::source`.
    line: Range<u32>,
    operation: Range<u32>,
}

#[derive(Debug)]
pub struct Table {
    source: String,
    entries: Vec<Entry>,
    size: u32,
    /// In order of their index; none in a table without comments.
    pub patterns: Arc<[Pattern]>,
    /// The checksum of the code, without comments and white space.
    pub checksum: u32,
}

impl Table {
    pub fn parse(source: String) -> Result<Option<Table>, Cause> {
        let Some(opening) = OPENING.find(&source) else { return Ok(None) };
        u32::try_from(source.len()).map_err(|_| "is larger than 4 GiB")?;
        let mut parser = Parser::default();
        let mut offset = opening.end();
        for line in source[offset..].split_inclusive('\n') {
            if line.contains("};") && !line.contains("Src:") && parser.is_closing(line)? {
                let Parser { entries, size, patterns, checksum, .. } = parser;
                let (patterns, checksum) = (patterns.into(), checksum.finalize());
                return Ok(Some(Table { source, entries, size, patterns, checksum }));
            }
            parser.line(line, offset as u32);
            offset += line.len();
        }
        Err("its table has no end")
    }

    pub fn entry_around(&self, index: u32) -> Option<&Entry> {
        let after = self.entries.partition_point(|entry| entry.start <= index);
        self.entries[..after].last().filter(|_| index < self.size)
    }

    pub fn entry_at(&self, index: u32) -> Option<&Entry> {
        self.entry_around(index).filter(|entry| entry.start == index)
    }

    pub fn entries_from(&self, index: u32) -> &[Entry] {
        &self.entries[self.entries.partition_point(|entry| entry.start < index)..]
    }

    /// Such as `OPC_CheckOpcode`; empty for the head of an alternative.
    pub fn operation(&self, entry: &Entry) -> &str {
        &self.source[entry.operation.start as usize..entry.operation.end as usize]
    }

    /// The entry's line as it stands in the file.
    pub fn line(&self, entry: &Entry) -> &str {
        &self.source[entry.line.start as usize..entry.line.end as usize]
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn has_patterns(&self) -> bool {
        !self.patterns.is_empty()
    }

    /// The range of the patterns that can still match when the interpreter is at `entry`.
    pub fn patterns_at(&self, entry: &Entry) -> Range<usize> {
        let before = |index| self.patterns.partition_point(|pattern| pattern.index < index);
        let end = entry.jump.filter(|_| !self.operation(entry).starts_with("OPC_"));
        let scope = end.map_or(entry.scope.clone(), |end| entry.start..end);
        before(scope.start)..before(scope.end.max(scope.start))
    }
}

#[derive(Default)]
struct Parser {
    entries: Vec<Entry>,
    size: u32,
    patterns: Vec<Pattern>,
    checksum: crc32fast::Hasher,
    /// The open alternatives, with the checks passed before each.
    scopes: Vec<(Range<u32>, u32)>,
    checks_passed: u32,
    /// The first half of a DAG pattern.
    matched: String,
    code: String,
}

impl Parser {
    fn is_closing(&self, line: &str) -> Result<bool, Cause> {
        match CLOSING.captures(line).map(|stated| stated[1].parse()) {
            Some(stated) if stated != Ok(self.size) => Err("its table has not the size it states"),
            Some(_) => Ok(true),
            // Before release 18, GlobalISel's tables state no size.
            None => Ok(line.trim() == "};"),
        }
    }

    fn line(&mut self, line: &str, offset: u32) {
        let comment = split_code(line, &mut self.code);
        if self.code.is_empty() {
            return self.comment(comment.trim());
        }
        while let Some((_, checks)) = self.scopes.pop_if(|(scope, _)| scope.end <= self.size) {
            self.checks_passed = checks;
        }
        let name = self.code.split(',').next().unwrap_or_default();
        let is_operation = ["OPC_", "GIM_", "GIR_"].iter().any(|prefix| name.starts_with(prefix));
        let name = if is_operation { name } else { "" };
        let name_start = offset + line.find(name).unwrap_or(0) as u32;
        // The labels of a jump table are where its cases begin.
        let may_jump = line.contains("->") || is_operation && line.contains("/*Label");
        let jump = may_jump.then(|| JUMP.captures(line)).flatten();
        let jump = jump.and_then(|found| found.get(1).or(found.get(2))?.as_str().parse().ok());
        self.entries.push(Entry {
            start: self.size,
            jump,
            scope: self.scopes.last().map_or(0..u32::MAX, |(scope, _)| scope.clone()),
            checks_passed: self.checks_passed,
            line: offset..offset + line.len() as u32,
            operation: name_start..name_start + name.len() as u32,
        });
        self.scopes.extend(jump.map(|end| (self.size..end, self.checks_passed)));
        let is_case = jump.is_some() && !is_operation && !line.contains("/*Scope*/");
        self.checks_passed +=
            u32::from(is_case || name.contains("Check") || name.contains("Switch"));
        self.checksum.update(self.code.as_bytes());
        self.size += self.code.split_terminator(',').map(width).sum::<u32>();
    }

    fn comment(&mut self, comment: &str) {
        let (text, index) = if let Some(matched) = comment.strip_prefix("Src: ") {
            return matched
                .split(" - Complexity")
                .next()
                .unwrap_or(matched)
                .clone_into(&mut self.matched);
        } else if let Some(made) = comment.strip_prefix("Dst: ") {
            (format!("{} => {made}", self.matched), self.size.saturating_sub(1))
        } else if let Some(rule) = comment.strip_prefix("Combiner Rule #") {
            (rule.split([' ', ';']).nth(1).unwrap_or(rule).to_owned(), self.size)
        } else if comment.contains("  =>  ") {
            (comment.to_owned(), self.size)
        } else {
            return;
        };
        let text = TYPES.replace_all(&text, ":$1").replace("  =>  ", " => ");
        self.patterns.push(Pattern { text, index, checks: self.checks_passed });
    }
}

/// Puts the code of `line`, without white space, in `code`, and gives its last comment.
fn split_code<'a>(mut line: &'a str, code: &mut String) -> &'a str {
    code.clear();
    loop {
        let (before, rest) = line.split_at(line.find('/').unwrap_or(line.len()));
        code.extend(before.split_ascii_whitespace());
        match rest.strip_prefix("/*").and_then(|comment| comment.split_once("*/")) {
            Some((_, after)) => line = after,
            None => return rest.trim_start_matches('/'),
        }
    }
}

/// How many elements of the array an item makes.
fn width(item: &str) -> u32 {
    match item.split_once('(').map_or("", |(name, _)| name) {
        "TARGET_VAL" | "GIMT_Encode2" => 2,
        "COVERAGE_IDX_VAL" | "GIMT_Encode4" => 4,
        "GIMT_Encode8" => 8,
        _ => 1,
    }
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}
