//! The user's source files, each with the verdicts on its lines.

use super::decisions::{evidence, notes};
use crate::input::user_source::UserSource;
use crate::ir::Position;
use crate::render::diagnostics::source::{quotable_lines, token};
use crate::render::diagnostics::{self, Diagnostic};
use crate::render::table::LogLines;
use crate::text::safe;
use crate::views::why::Listed;
use serde::Serialize;
use std::ops::Range;

/// `SourceFile` of `render/html/data.js`.
#[derive(Serialize)]
pub struct SourceFile {
    pub name: String,
    /// Why the file is not in the report.
    pub fault: Option<String>,
    lines: Vec<String>,
    verdicts: Vec<Verdict>,
}

#[derive(Serialize)]
struct Verdict {
    line: u32,
    column: Option<u32>,
    /// The word at the column, in units of UTF-16, as JavaScript counts.
    word: Option<Range<usize>>,
    label: String,
    functions: Option<String>,
    notes: Vec<String>,
    is_missed: bool,
    at: Option<LogLines>,
}

/// The files that the decisions name. System headers have absolute paths, so those come last.
pub fn files(decisions: &[Listed], source: &UserSource) -> Vec<SourceFile> {
    let diagnostics = diagnostics::gather(decisions, true);
    let placed: Vec<_> =
        diagnostics.iter().filter_map(|it| Some((it.position.as_ref()?, it))).collect();
    let by_file = placed.chunk_by(|(one, _), (other, _)| one.file == other.file);
    let mut files: Vec<_> = by_file.map(|in_file| SourceFile::of(in_file, source)).collect();
    files.sort_by_key(|file| (file.fault.is_some(), file.name.starts_with('/')));
    files
}

impl SourceFile {
    fn of(in_file: &[(&Position, &Diagnostic<'_>)], source: &UserSource) -> SourceFile {
        let name = in_file[0].0.file.clone();
        match quotable_lines(in_file, source) {
            Ok(lines) => SourceFile {
                name,
                fault: None,
                verdicts: in_file.iter().map(|(at, it)| Verdict::of(at, it, &lines)).collect(),
                lines: lines.iter().map(|line| safe(line).into_owned()).collect(),
            },
            Err(fault) => {
                SourceFile { name, fault: Some(fault), lines: Vec::new(), verdicts: Vec::new() }
            }
        }
    }
}

impl Verdict {
    fn of(position: &Position, diagnostic: &Diagnostic<'_>, lines: &[Vec<u8>]) -> Verdict {
        let word = token(lines, position).filter(|_| position.column.is_some()).map(|bytes| {
            let line = safe(&lines[position.line as usize - 1]);
            let units = |end: usize| line[..end].encode_utf16().count();
            units(bytes.start)..units(bytes.end)
        });
        Verdict {
            line: position.line,
            column: position.column,
            word,
            label: diagnostic.label.clone(),
            functions: diagnostics::list(&diagnostic.functions),
            notes: notes(diagnostic.decision).collect(),
            is_missed: diagnostic.is_missed(),
            at: evidence(diagnostic.decision),
        }
    }
}
