//! The records of `--format jsonl`, put together from parts that are serialised once.

use crate::analysis::AnalysedLine;
use crate::ir::demangle;
use crate::render::json;
use crate::text::push_number;
use crate::views::Source;
use std::sync::Arc;

pub struct Records {
    demangle: bool,
    /// The field that names the log, if it is one of several.
    log_field: Vec<u8>,
    /// The IR function and the running pass of the last line.
    names: (Option<Arc<str>>, Option<Arc<str>>),
    /// The serialised fields of `names`. They are empty before the first line.
    name_fields: Vec<u8>,
}

impl Records {
    pub fn new(demangle: bool) -> Records {
        Records { demangle, log_field: Vec::new(), names: (None, None), name_fields: Vec::new() }
    }

    /// The records that follow are of the log with this `name`.
    pub fn begin_log(&mut self, name: Option<&str>) {
        self.log_field.clear();
        if let Some(name) = name {
            push_field(&mut self.log_field, "log", &name);
        }
    }

    /// The fields that are the same for all the lines of one site.
    pub fn label(pass: Option<&str>, source: Source<'_>) -> Vec<u8> {
        let mut fields = Vec::new();
        push_field(&mut fields, "pass", &pass);
        push_field(&mut fields, "source_file", &source.file);
        push_field(&mut fields, "source_line", &source.line);
        push_field(&mut fields, "source_function", &source.function);
        fields
    }

    /// Appends the record of `line`, with the `label` of its site.
    pub fn push_row(&mut self, row: &mut Vec<u8>, line: &AnalysedLine<'_>, label: &[u8]) {
        let names = (line.ir_function, line.running_pass);
        if self.name_fields.is_empty() || names != (self.names.0.as_ref(), self.names.1.as_ref()) {
            self.names = (names.0.cloned(), names.1.cloned());
            let function = line.ir_function.map(|name| demangle::displayed(name, self.demangle));
            self.name_fields.clear();
            push_field(&mut self.name_fields, "ir_function", &function);
            push_field(
                &mut self.name_fields,
                "running_pass",
                &line.running_pass.map(|name| &**name),
            );
        }
        row.extend_from_slice(b"{\"line\":");
        push_number(row, line.number, 0);
        push_field(row, "text", &String::from_utf8_lossy(line.text));
        row.extend_from_slice(label);
        row.extend_from_slice(&self.name_fields);
        push_field(row, "certain", &line.certain);
        if let Some(stack) = line.stack() {
            push_field(row, "stack", &crate::views::callers_in(stack));
        }
        row.extend_from_slice(&self.log_field);
        row.push(b'}');
    }
}

fn push_field(out: &mut Vec<u8>, name: &str, value: &impl serde::Serialize) {
    for part in [",\"", name, "\":"] {
        out.extend_from_slice(part.as_bytes());
    }
    json::push(out, value);
}
