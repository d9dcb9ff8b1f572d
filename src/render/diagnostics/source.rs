//! The user's source, with each verdict under its line and column.

use super::{Diagnostic, list, offset_in};
use crate::input::user_source::UserSource;
use crate::ir::Position;
use crate::render::output::Output;
use crate::text::safe;
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use indexmap::{IndexMap, IndexSet};
use std::io::{self, Write};
use std::ops::Range;

/// A source line is cut to the screen's width only on a terminal.
const UNCUT_WIDTH: usize = 400;

/// Writes the diagnostics of each file that can be quoted. Gives the other files, each with its fault.
pub fn write(
    out: &mut Output,
    diagnostics: &[Diagnostic<'_>],
    source: &UserSource,
) -> io::Result<IndexMap<String, String>> {
    let screen = out.screen();
    let renderer = if screen.colour { Renderer::styled() } else { Renderer::plain() };
    let renderer = renderer.term_width(if screen.is_terminal { screen.width } else { UNCUT_WIDTH });
    let placed: Vec<_> =
        diagnostics.iter().filter_map(|it| Some((it.position.as_ref()?, it))).collect();
    let mut unquoted = IndexMap::new();
    for in_file in placed.chunk_by(|(one, _), (other, _)| one.file == other.file) {
        let file = &in_file[0].0.file;
        match quotable_lines(in_file, source) {
            Ok(lines) => {
                for on_line in in_file.chunk_by(|(one, _), (other, _)| one.line == other.line) {
                    writeln!(out, "{}\n", renderer.render(&[group(on_line, &lines)]))?;
                }
            }
            Err(fault) => drop(unquoted.insert(file.clone(), fault)),
        }
    }
    Ok(unquoted)
}

/// The lines of the file that these diagnostics are in, or else what is wrong with it.
pub fn quotable_lines(
    in_file: &[(&Position, &Diagnostic<'_>)],
    source: &UserSource,
) -> Result<Vec<Vec<u8>>, String> {
    let lines = source.lines(&in_file[0].0.file)?;
    match in_file.iter().all(|(position, _)| token(&lines, position).is_some()) {
        true => Ok(lines),
        false => Err("has changed: it lacks a position that the log names".to_owned()),
    }
}

/// The diagnostics of one line, with the lines that caused them.
fn group(on_line: &[(&Position, &Diagnostic<'_>)], lines: &[Vec<u8>]) -> Group<'static> {
    let here = on_line[0].0;
    let functions: IndexSet<_> = on_line.iter().flat_map(|(_, it)| it.functions.clone()).collect();
    let (mut labels, mut notes) = (IndexSet::new(), IndexSet::new());
    for &(position, diagnostic) in on_line {
        let own = list(&diagnostic.functions).filter(|_| diagnostic.functions != functions);
        let own = own.map_or(String::new(), |functions| format!(" (in {functions})"));
        labels.insert((position.clone(), true, diagnostic.label.clone() + &own));
        if let Some((_, Some(there))) = diagnostic.cause()
            && there.file == here.file
            && there != *position
            && token(lines, &there).is_some()
        {
            labels.insert((there, false, "the cause".to_owned()));
        }
        notes.extend(diagnostic.decision.further_cause().map(|cause| (false, cause)));
        notes.extend(diagnostic.decision.hint.as_deref().map(|hint| (true, hint)));
    }

    // A loop's cause repeats that of its load.
    let whole = notes.clone();
    notes.retain(|(_, text)| !whole.iter().any(|(_, other)| other != text && other.contains(text)));

    let numbers = || labels.iter().map(|(position, ..)| position.line as usize);
    let (first, last) = (numbers().min().unwrap_or(1), numbers().max().unwrap_or(1));
    let (mut text, mut starts) = (String::new(), Vec::new());
    for line in &lines[first - 1..last] {
        starts.push(text.len());
        text.extend([&*safe(line), "\n"]);
    }
    let annotations = labels.iter().filter_map(|(position, is_verdict, label)| {
        let (start, token) = (starts[position.line as usize - first], token(lines, position)?);
        let kind = if *is_verdict { AnnotationKind::Primary } else { AnnotationKind::Context };
        Some(kind.span(start + token.start..start + token.end).label(shown(label)))
    });
    let snippet = Snippet::source(text).line_start(first).path(shown(&here.file));

    let level = match on_line.iter().any(|(_, it)| it.is_missed()) {
        true => Level::WARNING.with_name("missed"),
        false => Level::NOTE,
    };
    let title = list(&functions).unwrap_or_else(|| here.file_and_line());
    let notes = notes.into_iter().map(|(is_hint, text)| {
        if is_hint { Level::HELP } else { Level::NOTE }.message(shown(text))
    });
    let title = level.primary_title(shown(&format!("in {title}")));
    title.element(snippet.annotations(annotations)).elements(notes)
}

/// Where the word or sign at `position` is in its line, once that has been made safe to show.
pub fn token(lines: &[Vec<u8>], position: &Position) -> Option<Range<usize>> {
    let line = lines.get(position.line as usize - 1)?;
    let whole = safe(line);
    let start = safe(&line[..offset_in(line, position)?]).len();
    let start = (0..=start).rfind(|&at| whole.is_char_boundary(at))?;
    let rest = &whole[start..];
    let length = match rest.find(|it: char| !it.is_alphanumeric() && it != '_') {
        Some(0) => rest.chars().next().map_or(0, char::len_utf8),
        end => end.unwrap_or(rest.len()),
    };
    Some(start..start + length)
}

fn shown(text: &str) -> String {
    safe(text.as_bytes()).into_owned()
}
