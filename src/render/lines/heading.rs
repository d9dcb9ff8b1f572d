//! Headings that say where in the compilation the lines of a filtered view stand.

use crate::analysis::AnalysedLine;
use crate::analysis::tags;
use crate::ir::demangle;
use crate::model::Model;
use std::sync::Arc;

/// Within one scope, a name means one value.
#[derive(Default, PartialEq)]
struct Scope {
    run: u32,
    ir_function: Option<Arc<str>>,
    /// Counts the DAGs of the IR function from 1.
    dag: u32,
    is_ir: Option<bool>,
}

/// Follows every line, and gives a heading for each shown line that enters another scope.
#[derive(Default)]
pub struct Headings {
    demangle: bool,
    /// A value like `t4` is asked for.
    counts_dags: bool,
    /// A value like `%4` is asked for.
    tells_ir_from_mir: bool,
    dags: DagCount,
    shown: Scope,
}

#[derive(Default)]
struct DagCount {
    ir_function: Option<Arc<str>>,
    count: u32,
    is_open: bool,
}

impl Headings {
    pub fn new(values: &[String], demangle: bool) -> Headings {
        let is_node = |name: &String| {
            name.strip_prefix('t').is_some_and(|number| number.parse::<u32>().is_ok())
        };
        Headings {
            demangle,
            counts_dags: values.iter().any(is_node),
            tells_ir_from_mir: values.iter().any(|name| name.starts_with('%')),
            ..Headings::default()
        }
    }

    pub fn restart(&mut self) {
        self.dags = DagCount::default();
        self.shown = Scope::default();
    }

    #[inline]
    pub fn observe(&mut self, line: &AnalysedLine<'_>) {
        if !self.counts_dags {
            return;
        }
        let dags = &mut self.dags;
        if tags::ENDS_DAG.is_on(line.body()) {
            dags.is_open = false;
        } else if !dags.is_open && tags::BUILDS_DAG.is_on(line.body()) {
            if dags.ir_function.as_ref() != line.ir_function {
                (dags.ir_function, dags.count) = (line.ir_function.cloned(), 0);
            }
            dags.count += 1;
            dags.is_open = true;
        }
    }

    pub fn before(
        &mut self,
        line: &AnalysedLine<'_>,
        is_selected: bool,
        model: &Model,
    ) -> Option<String> {
        let mut is_ir = self.shown.is_ir;
        if self.tells_ir_from_mir && is_selected && line.begins_message {
            let file = line.origin().map_or("", |origin| model.origin(origin).file);
            is_ir = Some(tags::IR_FILE.is_on(file.as_bytes()) || tags::IR_VALUE.is_on(line.body()));
        }
        let shown = &self.shown;
        let is_same = (line.run, line.ir_function) == (shown.run, shown.ir_function.as_ref())
            && (self.dags.count, is_ir) == (shown.dag, shown.is_ir);
        // A blank line before a message would get a heading of its own.
        if is_same || line.text.is_empty() {
            return None;
        }
        self.shown = Scope {
            run: line.run,
            ir_function: line.ir_function.cloned(),
            dag: self.dags.count,
            is_ir,
        };
        let function = match line.ir_function {
            Some(name) => format!("function {}", demangle::in_table(name, self.demangle)),
            None => "function unknown".to_owned(),
        };
        let parts = [
            (line.run > 0).then(|| format!("run {}", line.run + 1)),
            Some(function),
            (self.dags.count > 0).then(|| format!("DAG {}", self.dags.count)),
            is_ir.map(|is_ir| if is_ir { "IR" } else { "machine IR" }.to_owned()),
        ];
        Some(parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}
