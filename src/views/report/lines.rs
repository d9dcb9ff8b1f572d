//! The lines of a report, in columns that compress well. `render/html/data.js` reads them.
//!
//! Most lines of a log repeat an earlier one, often megabytes back, where gzip cannot see it. So
//! each text is kept once, and a line has its number.

use crate::decode::{Line, PrintedBy};
use crate::model::Model;
use crate::render::html::Packer;
use crate::render::{NO_FUNCTION, NO_PASS, Source, UNKNOWN, demangle, links, pass_colour, safe};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use serde::Serialize;
use std::io::{self, Write};
use std::sync::Arc;

/// What the logs of a report share.
#[derive(Default)]
pub struct Dictionary {
    texts: IndexSet<Box<[u8]>, FxBuildHasher>,
    /// Of `texts`.
    pub text_bytes: usize,
    /// The same texts made safe, each with a line end.
    pub packed_texts: Packer,
    /// The last text that was met again. The next line is often the one that followed it before.
    last_repeated: usize,
    pub speakers: IndexMap<SpeakerKey, Speaker, FxBuildHasher>,
    pub scopes: IndexMap<ScopeKey, Scope, FxBuildHasher>,
}

#[derive(PartialEq, Eq, Hash)]
pub struct SpeakerKey(PrintedBy, Marks);

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
struct Marks {
    begins_message: bool,
    certain: bool,
    is_error: bool,
    stated_length: u32,
}

/// Who printed a line.
#[derive(Serialize)]
pub struct Speaker {
    pass: String,
    colour: Option<u8>,
    site: String,
    source_function: Option<String>,
    link: Option<String>,
    message: Option<String>,
    #[serde(flatten)]
    marks: Marks,
}

/// The run, the IR function and the running pass.
type ScopeKey = (u32, Option<Arc<str>>, Option<Arc<str>>);

/// Where in the compilation a line stands.
#[derive(Serialize)]
pub struct Scope {
    run: u32,
    function: String,
    running_pass: Option<String>,
}

/// The lines of one log.
#[derive(Default)]
pub struct Lines {
    pub count: usize,
    last_number: u64,
    /// Each line's distance from the last, text, speaker and scope, in LEB128.
    pub columns: [Vec<u8>; 4],
}

impl Lines {
    /// Adds a line, with the text, speaker and scope that `Dictionary::codes` gave.
    pub fn push(&mut self, number: u64, [text, speaker, scope]: [usize; 3]) {
        let distance = number - std::mem::replace(&mut self.last_number, number);
        let values = [distance, text as u64, speaker as u64, scope as u64];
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
    /// What stands for the text, the speaker and the scope of `line`.
    pub fn codes(
        &mut self,
        line: &Line<'_>,
        is_error: bool,
        model: &Model,
        demangle: bool,
    ) -> io::Result<[usize; 3]> {
        let Line { begins_message, certain, stated_length, .. } = *line;
        let marks = Marks { begins_message, certain, is_error, stated_length };
        let speaker = self.speakers.entry(SpeakerKey(line.printed_by, marks));
        let scope =
            self.scopes.entry((line.run, line.ir_function.cloned(), line.running_pass.cloned()));
        let (speaker_code, scope_code) = (speaker.index(), scope.index());
        speaker.or_insert_with(|| Speaker::of(line, marks, model));
        scope.or_insert_with(|| Scope::of(line, demangle));
        let text = if line.is_binary() { b"(binary data)" } else { line.text };
        Ok([self.text_code(text)?, speaker_code, scope_code])
    }

    /// 0 for a new text; else how far it is from the last repeated one, odd if ahead.
    fn text_code(&mut self, text: &[u8]) -> io::Result<usize> {
        if let Some(index) = self.texts.get_index_of(text) {
            let last = std::mem::replace(&mut self.last_repeated, index);
            return Ok(2 * index.abs_diff(last) + usize::from(index >= last));
        }
        self.texts.insert(text.into());
        self.text_bytes += text.len();
        writeln!(self.packed_texts, "{}", safe(text))?;
        Ok(0)
    }
}

impl Speaker {
    fn of(line: &Line<'_>, marks: Marks, model: &Model) -> Speaker {
        let pass = line.pass().map(|pass| model.pass_name(pass));
        let otherwise = if line.is_unknown() { UNKNOWN } else { NO_PASS };
        let source = Source::of(model, line.origin());
        Speaker {
            pass: shown(pass.unwrap_or(otherwise)),
            colour: pass.map(pass_colour),
            site: shown(&source.site()),
            source_function: source.function.map(shown),
            link: line.origin().and_then(|origin| links::of_site(model, origin)),
            message: line.message().map(|message| shown(model.message(message).trim())),
            marks,
        }
    }
}

impl Scope {
    fn of(line: &Line<'_>, demangle: bool) -> Scope {
        let function = line.ir_function.map(|name| demangle::displayed(name, demangle));
        Scope {
            run: line.run,
            function: shown(function.as_deref().unwrap_or(NO_FUNCTION)),
            running_pass: line.running_pass.map(|name| shown(name)),
        }
    }
}

fn shown(text: &str) -> String {
    safe(text.as_bytes()).into_owned()
}
