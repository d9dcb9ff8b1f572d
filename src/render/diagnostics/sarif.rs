//! SARIF 2.1.0, which code review tools read.

use super::{Diagnostic, offset_in};
use crate::input::user_source::UserSource;
use crate::ir::Position;
use crate::render::json;
use indexmap::IndexSet;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use std::io::{self, Write};

const ESCAPED_IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn write(
    out: &mut impl Write,
    diagnostics: &[Diagnostic<'_>],
    source: &UserSource,
) -> io::Result<()> {
    let mut files = FxHashMap::default();
    let mut locate = |position: &Position| {
        let lines =
            files.entry(position.file.clone()).or_insert_with(|| source.lines(&position.file));
        physical_location(position, lines.as_deref().unwrap_or_default())
    };
    let results: Vec<_> = diagnostics.iter().map(|it| result(it, &mut locate)).collect();
    let kinds: IndexSet<_> = diagnostics.iter().map(|it| &it.decision.kind).collect();
    let rules: Vec<_> = kinds.iter().map(|kind| json!({ "id": kind })).collect();
    let driver =
        json!({ "name": "passtrace", "version": env!("CARGO_PKG_VERSION"), "rules": rules });
    let run = json!({ "tool": { "driver": driver }, "columnKind": "unicodeCodePoints", "results": results });
    json::write_line(out, &json!({ "version": "2.1.0", "runs": [run] }))
}

fn result(diagnostic: &Diagnostic<'_>, locate: &mut impl FnMut(&Position) -> Value) -> Value {
    let functions = diagnostic.functions.iter();
    let functions: Vec<_> =
        functions.map(|name| json!({ "name": name, "kind": "function" })).collect();
    let mut location = json!({ "logicalLocations": functions });
    if let Some(position) = &diagnostic.position {
        location["physicalLocation"] = locate(position);
    }
    let mut result = json!({
        "ruleId": diagnostic.decision.kind,
        "level": if diagnostic.is_missed() { "warning" } else { "note" },
        "message": message(&diagnostic.message()),
        "locations": [location],
    });
    if let Some((cause, Some(there))) = diagnostic.cause() {
        result["relatedLocations"] =
            json!([{ "physicalLocation": locate(&there), "message": message(&cause.text) }]);
    }
    result
}

/// Without the file's `lines`, each byte of a column is taken for a character.
fn physical_location(position: &Position, lines: &[Vec<u8>]) -> Value {
    let mut region = json!({ "startLine": position.line });
    if let Some(column) = position.column {
        let line = lines.get(position.line as usize - 1);
        let before = line.and_then(|line| Some(&line[..offset_in(line, position)?]));
        let characters = before.map(|before| String::from_utf8_lossy(before).chars().count() + 1);
        region["startColumn"] = characters.unwrap_or(column as usize).into();
    }
    json!({ "artifactLocation": { "uri": uri(&position.file) }, "region": region })
}

fn uri(path: &str) -> String {
    let path = path.replace('\\', "/");
    let encoded = |path| utf8_percent_encode(path, ESCAPED_IN_PATH).to_string();
    match path.as_bytes() {
        [b'/', ..] => format!("file://{}", encoded(&path)),
        [b'A'..=b'Z' | b'a'..=b'z', b':', b'/', ..] => {
            format!("file:///{}{}", &path[..2], encoded(&path[2..]))
        }
        _ => encoded(path.trim_start_matches("./")),
    }
}

/// In SARIF's plain text, braces mark placeholders and square brackets mark links.
fn message(text: &str) -> Value {
    let escapes = [("{", "{{"), ("}", "}}"), ("[", "\\["), ("]", "\\]")];
    json!({ "text": escapes.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to)) })
}
