//! The one parser of printing statements, for source trees and listings alike.

use super::declarations::{Texts, Types};
use super::operand;
use super::print::{Callee, Print};
use super::token::{MAX_NESTING, Token, TokenKind, holds, joined_literals};
use rustc_hash::FxHashMap;

const STREAM_FUNCTIONS: [&str; 3] = ["dbgs", "errs", "outs"];
const STREAM_TYPES: [&str; 3] = ["raw_ostream", "formatted_raw_ostream", "raw_indented_ostream"];
/// The methods by which a `ScopedPrinter` gives its stream. The first writes the indent.
const LOGGER_METHODS: [&str; 2] = ["startLine", "getOStream"];

/// Parses the statements of one function.
#[derive(Default)]
pub struct Parser<'a> {
    /// The function's parameters and variables.
    pub types: Types<'a>,
    /// The variables that always hold the same text.
    pub texts: Texts<'a>,
    /// The variables that are known to be pointers, or known not to be.
    pub pointers: FxHashMap<&'a str, bool>,
    /// Whether this file's loggers write to a stream that states the pass on each line.
    pub loggers_state: bool,
}

impl Parser<'_> {
    /// What the statements print. Sites among them print for themselves, and are left out.
    pub fn block(&self, tokens: &[Token]) -> Print {
        self.statements(tokens, 0)
    }

    /// What the first statement prints, and the tokens after it.
    pub fn first_statement<'t, 'a>(&self, mut tokens: &'t [Token<'a>]) -> (Print, &'t [Token<'a>]) {
        (self.statement(&mut tokens, 0), tokens)
    }

    fn statements(&self, mut tokens: &[Token], depth: usize) -> Print {
        let mut parts = Vec::new();
        while !tokens.is_empty() {
            parts.push(self.statement(&mut tokens, depth));
        }
        Print::sequence(parts)
    }

    /// Takes one statement off the front of `rest`.
    fn statement(&self, rest: &mut &[Token], depth: usize) -> Print {
        let depth = depth + 1;
        match *rest {
            _ if depth > MAX_NESTING => {
                *rest = &[];
                Print::Unknown
            }
            [block, tail @ ..] if block.is("{") || block.kind == TokenKind::Site => {
                *rest = tail
                    .split_first()
                    .filter(|(next, _)| next.is(";"))
                    .map_or(tail, |(_, tail)| tail);
                if block.is("{") { self.statements(&block.inner, depth) } else { Print::NOTHING }
            }
            [keyword, ..] if keyword.is("if") => self.branches(rest, depth),
            [keyword, head, tail @ ..] if keyword.is_any(&["for", "while"]) && head.is("(") => {
                *rest = tail;
                self.statement(rest, depth).repeated()
            }
            [keyword, tail @ ..] if keyword.is_any(&["do", "else"]) => {
                *rest = tail;
                self.statement(rest, depth)
            }
            [keyword, _, body, tail @ ..] if keyword.is("switch") => {
                *rest = tail;
                self.cases(&body.inner, depth)
            }
            tokens => {
                let end = tokens.iter().position(|token| token.is(";")).unwrap_or(tokens.len());
                *rest = tokens.get(end + 1..).unwrap_or_default();
                match &tokens[..end] {
                    [keyword, value @ ..] if keyword.is("return") => {
                        Print::sequence([self.expression(value, depth), Print::Return])
                    }
                    expression => self.expression(expression, depth),
                }
            }
        }
    }

    fn branches(&self, rest: &mut &[Token], depth: usize) -> Print {
        let mut branches = Vec::new();
        while rest.first().is_some_and(|keyword| keyword.is("if")) {
            let condition = rest.iter().position(|token| token.is("("));
            *rest = condition.map_or(&[], |condition| &rest[condition + 1..]);
            branches.push(self.statement(rest, depth));
            match *rest {
                [keyword, tail @ ..] if keyword.is("else") => *rest = tail,
                _ => return Print::choice([branches, vec![Print::NOTHING]].concat()),
            }
        }
        branches.push(self.statement(rest, depth));
        Print::choice(branches)
    }

    fn cases(&self, body: &[Token], depth: usize) -> Print {
        let cases = body.split(|token| token.is_any(&["case", "default"]));
        let statements = cases
            .filter_map(|case| Some(&case[case.iter().position(|token| token.is(":"))? + 1..]));
        Print::choice(
            statements
                .filter(|case| !case.is_empty())
                .map(|case| self.statements(case, depth))
                .collect(),
        )
    }

    fn expression(&self, tokens: &[Token], depth: usize) -> Print {
        match tokens {
            [group] if group.is("(") => return self.statements(&group.inner, depth),
            _ if tokens.iter().any(|token| token.is("=")) => return Print::NOTHING,
            _ => {}
        }
        let operands: Vec<&[Token]> = tokens.split(|token| token.is("<<")).collect();
        let head = operands[0];
        let stream = head
            .iter()
            .position(|token| !token.is_any(&["llvm", "::"]))
            .map_or(head, |start| &head[start..]);
        let opening = match stream {
            [name] if name.kind == TokenKind::StatingStream => Print::Stated,
            // A wrapper such as `DBGS()`, which has written its prefix.
            [group] if group.is("(") => match self.expression(&group.inner, depth + 1) {
                _ if !holds(&group.inner, &|token| self.is_stream(token)) => return Print::NOTHING,
                prefix => prefix,
            },
            [.., method, _] if method.is_any(&LOGGER_METHODS) => self.logger(method),
            [name, rest @ ..] if self.is_stream(name) => {
                let is_indented = rest.iter().any(|token| token.is("indent"));
                if is_indented { Print::Text(" ".into()) } else { Print::NOTHING }
            }
            [.., arguments] if arguments.is("(") => self.call(head, operands.len() > 1, depth),
            _ => return Print::NOTHING,
        };
        let value = |tokens: &&[Token]| match tokens {
            [name] if name.kind == TokenKind::Name && self.texts.contains_key(name.text) => {
                Print::Text(self.texts[name.text].clone())
            }
            [name]
                if self.pointers.get(name.text) == Some(&true) && name.kind == TokenKind::Name =>
            {
                Print::Value
            }
            _ => operand::parse(tokens, &self.types, depth),
        };
        Print::sequence([opening].into_iter().chain(operands[1..].iter().map(value)))
    }

    /// What asking a logger for its stream prints.
    fn logger(&self, method: &Token) -> Print {
        let stated = self.loggers_state.then_some(Print::Stated);
        let indent = method.is(LOGGER_METHODS[0]).then_some(Print::Indent);
        Print::sequence(stated.into_iter().chain(indent))
    }

    /// `is_streamed_to` says that `<<` follows, so that the call returns a stream.
    fn call(&self, tokens: &[Token], is_streamed_to: bool, depth: usize) -> Print {
        let [receiver @ .., name, arguments] = tokens else { return Print::NOTHING };
        let is_declaration = receiver.last().is_some_and(|last| !last.is_any(&[".", "->", "::"]));
        let Some(name) = name.name().filter(|&name| !is_declaration && name != "assert") else {
            return Print::NOTHING;
        };
        let lambdas = arguments.inner.iter().filter(|token| token.is("{"));
        let lambdas = Print::sequence(lambdas.map(|body| self.statements(&body.inner, depth)));
        if lambdas.prints() {
            return Print::sequence([lambdas, Print::Value]).repeated();
        }
        let lower_case = name.to_ascii_lowercase();
        let takes_stream = arguments.inner.iter().any(|token| self.is_stream(token));
        let takes_other_stream = holds(&arguments.inner, &|token| {
            self.type_of(token).is_some_and(|name| name.ends_with("_ostream"))
        });
        if takes_other_stream && !takes_stream {
            return Print::NOTHING;
        }
        if takes_stream && name.starts_with("interleave") {
            return Print::Value;
        }
        let surely_prints = is_streamed_to
            || takes_stream
            || lower_case.contains("dump")
            || lower_case.starts_with("print");
        let subject = operand::subject(receiver, &self.types);
        let literal = arguments.inner.split(|token| token.is(",")).find_map(joined_literals);
        let logger = arguments.inner.iter().find(|token| token.is_any(&LOGGER_METHODS));
        let call = Print::Call(Callee {
            subject,
            name: name.to_owned(),
            surely_prints,
            literal: literal.filter(|text| !text.trim().is_empty()),
        });
        Print::sequence(logger.map(|method| self.logger(method)).into_iter().chain([call]))
    }

    fn is_stream(&self, token: &Token) -> bool {
        token.is_any(&STREAM_FUNCTIONS)
            || token.is_any(&LOGGER_METHODS)
            || token.kind == TokenKind::StatingStream
            || match self.type_of(token) {
                Some(declared) => STREAM_TYPES.contains(&declared),
                // A field, or `auto &OS = dbgs()`.
                None => token.is_any(&["OS", "os"]),
            }
    }

    fn type_of(&self, token: &Token) -> Option<&str> {
        self.types.get(token.name()?).copied()
    }
}
