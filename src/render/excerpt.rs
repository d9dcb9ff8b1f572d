//! Lines as Markdown for a comment, with all that a reader needs to place them.

use crate::analysis::batch::Batch;
use crate::decode::Line;
use crate::ir::demangle;
use crate::model::Model;
use crate::render::links;
use crate::render::markdown::{code_block, code_span};
use crate::text::{grouped, safe};
use crate::views::Source;
use crate::views::runs::Runs;
use indexmap::{IndexMap, IndexSet};
use std::io;

pub const RULE: &str = "\n---\n\n";
/// Sixteen times what a comment on GitHub may hold.
const MAX_BYTES: usize = 16 * COMMENT_CHARACTERS;
const COMMENT_CHARACTERS: usize = 65_536;
/// What a line takes apart from its text, about.
const MARGIN_BYTES: usize = 24;
/// Of the lines that one site printed, and of the functions.
const MAX_LISTED: usize = 5;

#[derive(Default)]
pub struct Excerpt {
    lines: Batch<()>,
    bytes: usize,
}

impl Excerpt {
    /// Adds a line. Fails once there is far more than a comment can hold.
    pub fn push(&mut self, line: &Line<'_>) -> io::Result<()> {
        self.bytes += line.text.len() + MARGIN_BYTES;
        self.lines.push(line, ());
        if self.bytes <= MAX_BYTES {
            return Ok(());
        }
        Err(io::Error::other(
            "an excerpt holds at most 1 MiB: select fewer lines, or attach a `passtrace report`",
        ))
    }

    /// One part for each run. The log is named if `log` is given.
    pub fn markdown(
        &self,
        model: &Model,
        runs: &Runs,
        log: Option<&str>,
        demangle: bool,
    ) -> String {
        let part = |lines: &[Line<'_>]| {
            let run = runs.get(lines[0].run);
            let name = |line: &Line<'_>| {
                Some(demangle::displayed(line.ir_function?, demangle).into_owned())
            };
            let functions: IndexSet<_> = lines.iter().filter_map(name).collect();
            let functions: Vec<_> = functions.iter().map(|name| code_span(name)).collect();
            let facts = [
                ("Log", log.map(code_span)),
                ("Release", run.map(links::release_in_words)),
                ("Command", run.and_then(|run| run.command.as_deref()).map(code_span)),
                ("Function", (!functions.is_empty()).then(|| listed(&functions))),
            ];
            let facts = facts.map(|(label, it)| it.map(|it| format!("- {label}: {it}\n")));
            let facts: String = facts.into_iter().flatten().collect();
            let rows = rows(lines, model, |line| name(line).filter(|_| functions.len() > 1));
            format!("{facts}\n{}{}", code_block(&rows), sites(lines, model))
        };
        let lines: Vec<_> = self.lines.iter().map(|(line, ())| line).collect();
        let parts: Vec<_> = lines.chunk_by(|a, b| a.run == b.run).map(part).collect();
        parts.join(RULE)
    }
}

pub fn length_warning(characters: usize) -> Option<String> {
    let [has, most] = [characters, COMMENT_CHARACTERS].map(|count| grouped(count as u64));
    (characters > COMMENT_CHARACTERS)
        .then(|| format!("the excerpt has {has} characters, and a comment on GitHub takes {most}"))
}

/// Each line after its number and pass. A row marks a gap, and one each new `heading`.
fn rows(
    lines: &[Line<'_>],
    model: &Model,
    heading: impl Fn(&Line<'_>) -> Option<String>,
) -> Vec<String> {
    let pass = |line: &Line<'_>| {
        let name = line.pass().map_or("-", |pass| model.pass_name(pass));
        format!("{name}{}", if line.certain { "" } else { "?" })
    };
    let digits = lines.last().map_or(0, |last| last.number.to_string().len());
    let width = lines.iter().map(|line| pass(line).len()).max().unwrap_or(0);
    let (mut rows, mut next, mut last_heading) = (Vec::new(), lines[0].number, None);
    for line in lines {
        if line.number != std::mem::replace(&mut next, line.number + 1) {
            rows.push(format!("{:>digits$}", "⋯"));
        }
        if let Some(name) = heading(line).filter(|name| last_heading.as_ref() != Some(name)) {
            rows.push(format!("{:─<digits$} function {name}", ""));
            last_heading = Some(name);
        }
        let row = format!("{:>digits$} {:width$} │ {}", line.number, pass(line), safe(line.text));
        rows.push(row.trim_end().to_owned());
    }
    rows
}

/// A list of the sites, each with the lines at which it begins to speak.
fn sites(lines: &[Line<'_>], model: &Model) -> String {
    let site = |line: &Line<'_>| {
        let origin = line.origin()?;
        let source = Source::of(model, Some(origin));
        let name = code_span(&source.site());
        let link = links::of_site(model, origin).map(|link| format!("[{name}]({link})"));
        let function = source.function.map(|name| format!(" in {}", code_span(name)));
        Some(link.unwrap_or(name) + &function.unwrap_or_default())
    };
    // Sites are told apart by their words, since those of a generated file have no line.
    let named: Vec<_> = lines.iter().map(|line| (line.number, site(line))).collect();
    let mut sites = IndexMap::<&str, Vec<String>>::new();
    for stretch in named.chunk_by(|(line, site), (next, other)| site == other && line + 1 == *next)
    {
        if let (&(first, Some(ref site)), &(last, _)) = (&stretch[0], &stretch[stretch.len() - 1]) {
            let span = if first == last { first.to_string() } else { format!("{first}–{last}") };
            sites.entry(site).or_default().push(span);
        }
    }
    let mut list = String::from(if sites.is_empty() { "" } else { "\n" });
    for (site, spans) in sites {
        list += &format!("- {}: {site}\n", listed(&spans));
    }
    list
}

fn listed(items: &[String]) -> String {
    match items.split_at_checked(MAX_LISTED) {
        Some((first, rest @ [_, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => items.join(", "),
    }
}
