//! Reads the lines in which a compiler says which passes it ran, and how far a counter counted.

use super::knowledge::{self, FILE};
use crate::analysis::rows::wordings;
use crate::analysis::wording::Wordings;
use bstr::io::BufReadExt;
use serde::Deserialize;
use std::fs::File;
use std::io::{self, BufReader};
use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

static KINDS: LazyLock<Wordings<(Kind, Option<&str>)>> = LazyLock::new(|| wordings(FILE));
static UNITS: LazyLock<Wordings<(UnitRow, Option<&str>)>> = LazyLock::new(|| wordings(FILE));

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    /// An optional pass runs.
    Pass,
    /// An optional pass is past the limit.
    Skipped,
    /// A pass asks its counter whether it may take the next step.
    Query,
    /// MLIR tries a pattern, which is a query of its counter.
    Pattern,
    /// A counter's value at the compiler's end.
    Total,
    /// The compiler refuses an option.
    UnknownOption,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum UnitRow {
    Unit,
}

#[derive(Debug, Default)]
pub struct Marks {
    /// Each optional pass, in the order of its number. The skipped ones are among them.
    pub passes: Vec<PassRun>,
    /// The numbers do not go up by one, so several processes or threads have counted.
    pub is_disordered: bool,
    /// The queries of the one counter that was set, in the order of their numbers from 0.
    pub queries: Vec<Query>,
    pub unknown_options: Vec<String>,
    totals: Vec<(String, u64)>,
}

#[derive(Debug, Clone, Default)]
pub struct PassRun {
    pub name: String,
    /// What it ran on, as the compiler words that.
    pub unit: String,
    /// The kind of operation that an MLIR pass ran on, such as `func.func`.
    pub operation: Option<String>,
    pub line: u64,
    pub is_skipped: bool,
}

#[derive(Debug, Clone)]
pub struct Query {
    pub line: u64,
    /// MLIR names the pattern, and prints the operation.
    pub pattern: Option<(String, String)>,
}

impl Marks {
    pub fn read(log: &Path) -> io::Result<Marks> {
        let (mut marks, mut line) = (Marks::default(), 0);
        BufReader::new(File::open(log)?).for_byte_line(|text| {
            line += 1;
            // Dumps and debug output are mostly indented, and no mark is.
            if !text.starts_with(b" ") {
                marks.take(text, line);
            }
            Ok(true)
        })?;
        Ok(marks)
    }

    /// The pass with this number, which counts from 1.
    pub fn pass(&self, number: u64) -> Option<&PassRun> {
        self.passes.get(usize::try_from(number.checked_sub(1)?).ok()?)
    }

    /// The lines from the mark of a pass to that of the next. Pass 0 stands for the whole log.
    pub fn lines_of(&self, number: u64) -> Range<u64> {
        let end = self.pass(number + 1).filter(|_| number > 0).map_or(u64::MAX, |next| next.line);
        self.pass(number).map_or(0, |pass| pass.line)..end
    }

    /// How many queries came before this line.
    pub fn queries_before(&self, line: u64) -> u64 {
        self.queries.partition_point(|query| query.line < line) as u64
    }

    pub fn total(&self, counter: &str) -> u64 {
        let totals = self.totals.iter().filter(|(name, _)| name == counter);
        totals.map(|(_, total)| *total).max().unwrap_or(0)
    }

    fn take(&mut self, text: &[u8], line: u64) {
        let Some((&(kind, _), holes)) = KINDS.matches(text).next() else { return };
        let hole = |name| holes.get(name).unwrap_or_default().into_owned();
        let number = hole("number").parse::<u64>().ok();
        match kind {
            Kind::Pass | Kind::Skipped => {
                self.is_disordered |= number.is_some_and(|it| it != self.passes.len() as u64 + 1);
                self.passes.push(PassRun {
                    name: hole("name"),
                    unit: hole("unit"),
                    operation: holes.get("operation").map(Into::into),
                    line,
                    is_skipped: kind == Kind::Skipped,
                });
            }
            Kind::Query => self.queries.push(Query { line, pattern: None }),
            Kind::Pattern => {
                self.queries.push(Query { line, pattern: Some((hole("name"), hole("unit"))) });
            }
            Kind::Total => self.totals.extend(number.map(|total| (hole("counter"), total))),
            Kind::UnknownOption => self.unknown_options.push(hole("option")),
        }
    }
}

impl PassRun {
    /// The function that it ran on, if that was one function or a part of one.
    pub fn function(&self) -> Option<String> {
        let function = UNITS.matches(self.unit.as_bytes()).next()?.1.get("function")?;
        // Before release 18, a loop pass names only the loop's header.
        let is_of_loop = knowledge::pipelines(&self.name).iter().any(|it| it.contains('('));
        (!is_of_loop || function != self.unit).then(|| function.into_owned())
    }

    /// Whether it is a pass of the code generator, which the legacy pass manager runs.
    pub fn generates_code(&self) -> bool {
        self.unit == "loop" || self.unit.ends_with(')') && self.unit.contains(" (")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pass_names_its_function_in_many_ways() {
        let cases = [
            ("InstCombinePass on count", Some("count")),
            ("GlobalOptPass on [module]", None),
            ("InlinerPass on (main)", Some("main")),
            ("InlinerPass on (even, odd)", None),
            ("LICMPass on loop %<unnamed loop> in function count", Some("count")),
            ("LICMPass on for.body", None),
            ("X86 cmov Conversion on function (count)", Some("count")),
            ("Loop Strength Reduction on loop", None),
        ];
        for (text, function) in cases {
            let mut marks = Marks::default();
            marks.take(format!("BISECT: running pass (1) {text}").as_bytes(), 1);
            assert_eq!(marks.passes[0].function().as_deref(), function, "{text}");
        }
    }
}
