//! The lines of a report, in columns that compress well. `render/html/data.js` reads them.
//!
//! Most lines of a log repeat an earlier one, often megabytes back, where gzip cannot see it. So
//! each text is kept once, and a line has its number.

use super::readable;
use crate::analysis::AnalysedLine;
use crate::decode::{Line, PrintedBy};
use crate::ir::demangle;
use crate::model::{Model, Release};
use crate::render::html::Packer;
use crate::render::{links, pass_colour};
use crate::text::{NO_FUNCTION, NO_PASS, UNKNOWN, safe};
use crate::views::Source;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use serde::Serialize;
use std::io::{self, Write};
use std::sync::Arc;

#[derive(Default)]
pub struct Dictionary {
    texts: IndexSet<Box<[u8]>, FxBuildHasher>,
    pub text_bytes: usize,
    /// The same texts, each with a line end. They are copied as they are, and the page makes them
    /// safe where it shows them.
    pub packed_texts: Packer,
    /// The last text that was met again. The next line is often the one that followed it before.
    last_repeated: usize,
    pub attributions: IndexMap<AttributionKey, Attribution, FxBuildHasher>,
    pub scopes: IndexMap<ScopeKey, Scope, FxBuildHasher>,
}

#[derive(PartialEq, Eq, Hash)]
pub struct AttributionKey(PrintedBy, Marks);

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
struct Marks {
    begins_message: bool,
    certain: bool,
    is_error: bool,
    stated_length: u32,
}

#[derive(Serialize)]
pub struct Attribution {
    pass: String,
    colour: Option<u8>,
    site: String,
    source_function: Option<String>,
    link: Option<String>,
    release: Option<Release>,
    message: Option<String>,
    #[serde(flatten)]
    marks: Marks,
}

type ScopeKey = (u32, Option<Arc<str>>, Option<Arc<str>>);

#[derive(Serialize)]
pub struct Scope {
    run: u32,
    function: String,
    demangled: String,
    running_pass: Option<String>,
}

#[derive(Default)]
pub struct Lines {
    pub count: usize,
    last_number: u64,
    /// Each line's distance from the last, text, attribution and scope, in LEB128.
    pub columns: [Vec<u8>; 4],
}

impl Lines {
    /// Adds a line, with the text, attribution and scope that `Dictionary::codes` gave.
    pub fn push(&mut self, number: u64, [text, attribution, scope]: [usize; 3]) {
        let distance = number - std::mem::replace(&mut self.last_number, number);
        let values = [distance, text as u64, attribution as u64, scope as u64];
        for (column, mut value) in self.columns.iter_mut().zip(values) {
            while value >= 0x80 {
                column.push(value as u8 | 0x80);
                value >>= 7;
            }
            column.push(value as u8);
        }
        self.count += 1;
    }
}

impl Dictionary {
    /// What stands for the text, the attribution and the scope of `line`.
    pub fn codes(
        &mut self,
        line: &AnalysedLine<'_>,
        model: &Model,
        demangle: bool,
    ) -> io::Result<[usize; 3]> {
        let Line { begins_message, certain, stated_length, .. } = **line;
        let is_error = line.annotations.is_error;
        let marks = Marks { begins_message, certain, is_error, stated_length };
        let attribution = self.attributions.entry(AttributionKey(line.printed_by, marks));
        let scope =
            self.scopes.entry((line.run, line.ir_function.cloned(), line.running_pass.cloned()));
        let (attribution_code, scope_code) = (attribution.index(), scope.index());
        attribution.or_insert_with(|| Attribution::of(line, marks, model));
        scope.or_insert_with(|| Scope::of(line, demangle));
        let text = if line.is_binary() { b"(binary data)" } else { line.text };
        Ok([self.text_code(text)?, attribution_code, scope_code])
    }

    /// 0 for a new text; else how far it is from the last repeated one, odd if ahead.
    fn text_code(&mut self, text: &[u8]) -> io::Result<usize> {
        if let Some(index) = self.texts.get_index_of(text) {
            let last = std::mem::replace(&mut self.last_repeated, index);
            return Ok(2 * index.abs_diff(last) + usize::from(index >= last));
        }
        self.texts.insert(text.into());
        self.text_bytes += text.len();
        writeln!(self.packed_texts, "{}", String::from_utf8_lossy(text))?;
        Ok(0)
    }
}

impl Attribution {
    fn of(line: &Line<'_>, marks: Marks, model: &Model) -> Attribution {
        let pass = line.pass().map(|pass| model.pass_name(pass));
        let otherwise = if line.is_unknown() { UNKNOWN } else { NO_PASS };
        let source = Source::of(model, line.origin());
        Attribution {
            pass: shown(pass.unwrap_or(otherwise)),
            colour: pass.map(pass_colour),
            site: shown(&source.site()),
            source_function: source.function.map(shown),
            link: line.origin().and_then(|origin| links::of_site(model, origin)),
            release: line.origin().and_then(|origin| model.release_of(origin)),
            message: line.message().map(|message| shown(model.message(message).trim())),
            marks,
        }
    }
}

impl Scope {
    fn of(line: &Line<'_>, demangle: bool) -> Scope {
        let function = line.ir_function.map_or(NO_FUNCTION, |name| &**name);
        Scope {
            run: line.run,
            function: shown(&demangle::displayed(function, demangle)),
            demangled: shown(&readable(function)),
            running_pass: line.running_pass.map(|name| shown(name)),
        }
    }
}

fn shown(text: &str) -> String {
    safe(text.as_bytes()).into_owned()
}
