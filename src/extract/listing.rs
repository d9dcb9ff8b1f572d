//! Imports a listing: the lines of one source file that a search for debug macros found.

use super::effect::effect_of_unfollowed;
use super::expand::Expander;
use super::facts::PassSource;
use super::lines;
use super::link::site_output;
use super::print::Print;
use super::source::Note;
use super::statement::Parser;
use super::token::{MAX_NESTING, Token, TokenKind, bracket_step, group, holds, lex};
use crate::catalog::Error;
use crate::catalog::{
    Catalog, Site, SitePass, SourceFile,
    read::{COLOUR_CODE, read_pasted},
};
use regex::Regex;
use std::io::Read;

/// A listing of every site in LLVM would take about 2 MiB.
const MAX_LISTING_MIB: u64 = 16;
/// A statement is followed over this many lines of context.
const MAX_STATEMENT_LINES: usize = 200;

/// What a listing does not say about itself.
pub(crate) struct Listing<'a> {
    /// The listing's own name, for notes.
    pub name: &'a str,
    pub pass: &'a str,
    pub file: &'a str,
    /// For the entries that name no function.
    pub function: Option<&'a str>,
}

struct Entry<'t> {
    /// The entry's line in the listing.
    position: u32,
    line: u32,
    code: &'t str,
    function: Option<&'t str>,
}

/// Reads a cross-reference listing or the output of `grep -n`.
pub(crate) fn import(reader: impl Read, listing: &Listing) -> Result<(Catalog, Vec<Note>), Error> {
    let text = read_pasted(reader, "a listing", MAX_LISTING_MIB)?;
    let text = Regex::new(COLOUR_CODE).expect("valid").replace_all(&text, "");
    let mut notes = Vec::new();
    let entries = entries(&text, listing, &mut notes);
    let mut sites = Vec::new();
    let mut rest = &entries[..];
    while let Some(entry) = rest.first() {
        let (statement, tail) = rest.split_at(statement_length(rest));
        rest = tail;
        let code: Vec<&str> = statement.iter().map(|entry| entry.code).collect();
        match parse(&code.join("\n")) {
            Ok(found) => sites.extend(found.into_iter().map(|(pass, print)| Site {
                line: Some(entry.line),
                function: entry.function.or(listing.function).map(str::to_owned),
                passes: vec![SitePass {
                    name: pass.unwrap_or_else(|| listing.pass.to_owned()),
                    includer: None,
                }],
                output: site_output(&print, |print| {
                    lines::output(print, &|leaf| effect_of_unfollowed(leaf, None))
                }),
            })),
            Err(cause) => notes.push(Note::new(
                listing.name,
                Some(entry.position),
                format!("skipped: {cause}"),
            )),
        }
    }
    if sites.is_empty() {
        return Err(Error::Invalid("no site in this listing: an entry is a line number and then a line of C++ with a debug macro".into()));
    }
    notes.sort_by_key(|note| note.line);
    let file = SourceFile { path: listing.file.to_owned(), sites, ..SourceFile::default() };
    Ok((Catalog { files: vec![file], ..Catalog::default() }, notes))
}

fn entries<'t>(text: &'t str, listing: &Listing, notes: &mut Vec<Note>) -> Vec<Entry<'t>> {
    let form = Regex::new(
        r"^\s*(?:(\S+?\.\w+)[:-])?(\d+)[:\s-](.*?)(?:\s+in ([\w:~]+|operator\S+?)\(\))?\s*$",
    )
    .expect("valid");
    let mut entries = Vec::new();
    let mut named_file = None;
    for (line, position) in
        text.lines().zip(1..).filter(|(line, _)| !["", "--"].contains(&line.trim()))
    {
        let fields = form.captures(line);
        let field = |index| Some(fields.as_ref()?.get(index)?.as_str());
        named_file = named_file.or(field(1));
        let mut skip = |cause: &str| {
            notes.push(Note::new(listing.name, Some(position), format!("skipped: {cause}")))
        };
        match field(2).and_then(|number| number.parse().ok()).zip(field(3)) {
            _ if field(1).is_some() && field(1) != named_file => {
                skip("it is from another file, and a listing is of one")
            }
            Some((line, code)) => entries.push(Entry { position, line, code, function: field(4) }),
            None => skip("no line number"),
        }
    }
    entries
}

/// How many entries make the first statement: `grep -A` gives the lines that go on with it.
fn statement_length(entries: &[Entry]) -> usize {
    let mut depth = 0;
    let goes_on = |pair: &&[Entry]| {
        depth += lex(pair[0].code).map(|token| bracket_step(&token)).sum::<i32>();
        depth > 0
            && pair[0].line.checked_add(1) == Some(pair[1].line)
            && !lex(pair[1].code)
                .filter_map(|token| token.name())
                .any(|name| name.contains("DEBUG") || name.contains("LDBG"))
    };
    1 + entries.windows(2).take(MAX_STATEMENT_LINES).take_while(goes_on).count()
}

/// The sites of one statement, each with the pass that it names.
fn parse(code: &str) -> Result<Vec<(Option<String>, Print)>, String> {
    let too_deep = || format!("nested deeper than {MAX_NESTING} levels, the limit");
    let grouped = group(lex(code)).map_err(|_| too_deep())?;
    let tokens = Expander::new("", None).expand(grouped.tokens).map_err(|_| too_deep())?;
    let site = |pass: &[Token], body: &[Token], is_cut_off: bool| {
        let print = Parser::default().block(body);
        let pass = match PassSource::of(pass, &Default::default()) {
            PassSource::Named(name) => Some(name),
            _ => None,
        };
        (pass, if is_cut_off { Print::sequence([print, Print::Unknown]) } else { print })
    };
    let mut sites = Vec::new();
    let mut pending: Vec<&Token> = tokens.iter().rev().collect();
    while let Some(token) = pending.pop() {
        match (token.kind, &token.inner[..]) {
            (TokenKind::Site, [pass, body]) => {
                sites.push(site(&pass.inner, &body.inner, grouped.unmatched.is_some()))
            }
            (_, inner) => pending.extend(inner.iter().rev()),
        }
    }
    // A search for `dbgs` also finds the statements inside a macro's block.
    if sites.is_empty() && holds(&tokens, &|token| token.is("dbgs")) {
        sites.push(site(&[], &tokens, !tokens.last().is_some_and(|last| last.is(";"))));
    }
    if sites.is_empty() { Err("no debug macro".into()) } else { Ok(sites) }
}
