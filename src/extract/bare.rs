//! Debug output outside any debug macro that is known.

use super::print::Print;
use super::statement::Parser;
use super::token::{Token, TokenKind, holds};
use std::ops::Range;

/// Statements in a row that print to `dbgs()`.
pub struct PrintRun<'a> {
    pub line: u32,
    pub print: Print,
    pub needs_assertions: bool,
    /// The named lambda that holds it.
    pub lambda: Option<&'a str>,
}

/// Finds what one function prints outside its sites.
pub struct Finder<'s, 'a> {
    pub parser: &'s Parser<'a>,
    pub assertions_only: &'s [Range<u32>],
}

impl<'a> Finder<'_, 'a> {
    /// Adds the runs among `tokens`, at any depth.
    pub fn collect(
        &self,
        mut tokens: &[Token<'a>],
        lambda: Option<&'a str>,
        runs: &mut Vec<PrintRun<'a>>,
    ) {
        // The branch of an `if` is one statement, and what follows it is printed apart.
        let mut is_branch = false;
        let mut declared = None;
        while let [token, rest @ ..] = tokens {
            if begins_print(tokens) {
                let (line, needs_assertions) = (token.line, self.needs_assertions(token));
                let print = self.take_run(&mut tokens, is_branch);
                runs.push(PrintRun { line, print, needs_assertions, lambda });
                is_branch = false;
                continue;
            }
            match rest {
                [equals, captures, ..] if equals.is("=") && captures.is("[") => {
                    declared = token.name()
                }
                _ if token.is(";") => declared = None,
                _ => {}
            }
            if token.kind == TokenKind::Group {
                self.collect(&token.inner, declared.or(lambda), runs);
            }
            is_branch = token.is_any(&["(", "else"]) || is_branch && token.is_any(&["llvm", "::"]);
            tokens = rest;
        }
    }

    fn take_run(&self, tokens: &mut &[Token], is_branch: bool) -> Print {
        let needs_assertions = self.needs_assertions(&tokens[0]);
        let mut prints = Vec::new();
        while tokens.first().is_some_and(|next| self.needs_assertions(next) == needs_assertions) {
            let (print, rest) = self.parser.first_statement(tokens);
            if !prints.is_empty() && (is_branch || !print.prints()) {
                break;
            }
            prints.push(print);
            *tokens = rest;
        }
        Print::sequence(prints)
    }

    fn needs_assertions(&self, token: &Token) -> bool {
        self.assertions_only.iter().any(|lines| lines.contains(&token.line))
    }
}

/// A function with such a name is there to be called, by a site or from a debugger.
pub fn is_named_for_printing(function: &str) -> bool {
    let name = function.to_ascii_lowercase();
    name.contains("dump") || name.contains("print")
}

/// Whether the tokens begin with `dbgs() <<`, or with a wrapper of it.
fn begins_print(tokens: &[Token]) -> bool {
    match tokens {
        [stream, _, next, ..] if stream.is("dbgs") => next.is_any(&["<<", "."]),
        [group, next, ..] if group.is("(") && next.is("<<") => {
            group.inner.iter().any(|token| token.is("dbgs"))
        }
        _ => false,
    }
}

/// Adds the line of each use of a macro that is named and used like a debug macro, but has no
/// known definition.
pub fn collect_unknown_macros(tokens: &[Token], lines: &mut Vec<u32>) {
    for (index, token) in tokens.iter().enumerate() {
        if let (Some(name), [arguments, rest @ ..]) = (token.name(), &tokens[index + 1..])
            && arguments.is("(")
            && !name.contains(char::is_lowercase)
            && !holds(&arguments.inner, &|token| token.kind == TokenKind::Site)
            && (name.contains("DBG") || name.contains("DEBUG"))
            && (name.contains("LDBG") && !arguments.inner.is_empty()
                || rest.first().is_some_and(|next| next.is("<<"))
                || holds(&arguments.inner, &|token| token.is_any(&["<<", "dbgs", "dump"])))
        {
            lines.push(token.line);
        }
        collect_unknown_macros(&token.inner, lines);
    }
}
