//! The counters, assumptions and pass names of `catalog/bisect.txt`.

use crate::analysis::rows::rows;
use crate::catalog::fields::Fields;
use crate::run::tools::pattern;
use crate::views::bisect::Assumption;

pub const FILE: &str = include_str!("../../../catalog/bisect.txt");
/// More assumptions than these would bury the likely one.
const MAX_ASSUMPTIONS: usize = 3;

/// A debug counter, which lets only the first steps of a pass happen.
#[derive(Debug, Clone)]
pub struct Counter {
    pub name: String,
    /// The debug types under which the pass prints its rewrites, with commas between them.
    pub debug_types: Option<String>,
}

impl Counter {
    pub fn of_pass(pass: &str) -> Option<Counter> {
        let row = rows_of("counter").find(|row| pattern(&row[1]).is_match(pass))?;
        Some(Counter { name: row[0].clone(), debug_types: row.get(2).cloned() })
    }

    /// The DAG combiner runs even where instruction selection is told not to optimise.
    pub fn of_dag_combiner() -> Counter {
        Counter::of_pass("Instruction Selection").expect("the catalog has it")
    }

    pub fn of_mlir_patterns() -> Counter {
        Counter { name: "apply-pattern".into(), debug_types: None }
    }

    /// The `pass` of the rewrites that it counts.
    pub fn rewriting_pass(&self) -> Option<&str> {
        self.debug_types.as_deref()?.split(',').next()
    }
}

/// The values of `opt -passes` that run the pass which LLVM prints as `name`, likeliest first.
pub fn pipelines(name: &str) -> Vec<String> {
    let mut known = rows_of("class").filter(|row| row[0] == name || argument_in(&row[1]) == name);
    match known.next() {
        Some(row) => row[1..].to_vec(),
        // Classes, and the descriptions of legacy passes, begin with a capital.
        None if name.starts_with(char::is_lowercase) && !name.contains([' ', '<', ':']) => {
            vec![name.to_owned()]
        }
        None => Vec::new(),
    }
}

/// `licm` for `loop-mssa(licm<no-allowspeculation>)`.
pub fn argument_in(pipeline: &str) -> &str {
    let inner = pipeline.rsplit('(').next().unwrap_or(pipeline);
    inner.split(['<', ')']).next().unwrap_or(inner)
}

/// What a change may rest on. `nearby` has the `removed` lines too.
pub fn assumptions(removed: &[String], nearby: &[String]) -> Vec<Assumption> {
    let is_in = |field: &str, lines: &[String]| {
        let wanted = pattern(field);
        lines.iter().any(|line| wanted.is_match(line))
    };
    let rows =
        rows_of("assumption").filter(|row| is_in(&row[0], removed) && is_in(&row[1], nearby));
    let assumption = |row: Vec<String>| Assumption { what: row[2].clone(), check: row[3].clone() };
    rows.take(MAX_ASSUMPTIONS).map(assumption).collect()
}

fn rows_of(keyword: &str) -> impl Iterator<Item = Vec<String>> {
    rows(FILE).filter(move |row| row.keyword == keyword).map(|row| {
        let mut rest = Fields(row.rest);
        std::iter::from_fn(|| rest.optional(Fields::string).expect(row.rest)).collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pass_is_known_by_its_class_and_by_its_argument() {
        for name in ["LICMPass", "licm"] {
            assert_eq!(argument_in(&pipelines(name)[1]), "licm");
        }
        assert_eq!(pipelines("my-pass"), ["my-pass"]);
        assert!(pipelines("Machine Instruction Scheduler").is_empty());
        assert!(Counter::of_pass("aggressive-instcombine").is_none());
        assert_eq!(Counter::of_pass("x86-isel").unwrap().rewriting_pass(), Some("dagcombine"));
    }

    #[test]
    fn an_assumption_needs_its_sign_in_the_code() {
        let removed = ["%c = icmp sgt i32 %sum, 0".to_owned()];
        let with = |definition: &str| assumptions(&removed, &[definition.to_owned()]);
        assert!(with("%sum = add i32 %a, %a").is_empty());
        assert!(with("%sum = add nsw i32 %a, %a")[0].check.contains("-fwrapv"));
    }
}
