//! `LDBG` and `LDBG_OS`, rewritten as sites that print to a `StatingStream`.

use super::token::{Token, TokenKind, holds};

/// One use of either macro, with its arguments expanded.
pub struct Use<'a> {
    pub name: Token<'a>,
    /// A pass, a level, both or neither; and then `LDBG_OS`'s callback.
    pub arguments: Vec<Token<'a>>,
    pub default_pass: Vec<Token<'a>>,
    pub path: &'a str,
}

impl<'a> Use<'a> {
    /// The tokens that replace the use. `LDBG` becomes a stream, for `gather_statements` to find.
    pub fn tokens(self, is_streamed_to: bool) -> Vec<Token<'a>> {
        let line = self.name.line;
        if self.name.is("LDBG_OS") {
            let start = self.arguments.iter().position(|token| token.is("["));
            let last = || self.arguments.iter().rposition(|token| token.is(",")).map(|at| at + 1);
            let (options, callback) = self.arguments.split_at(start.or_else(last).unwrap_or(0));
            let body = [vec![stream(line), punctuation(";", line)], called(callback, line)];
            let body = [&body[..], &[vec![stream(line)], line_end(line)]].concat().concat();
            vec![Token::site(self.path, line, self.pass(options), body)]
        } else if is_streamed_to {
            let inner = self.pass(&self.arguments);
            vec![Token { inner, ..Token::new(TokenKind::StatingStream, self.path, line) }]
        } else {
            // Some file's own `LDBG(X)`, whose definition is not in the tree.
            vec![self.name, Token::group("(", line, self.arguments)]
        }
    }

    fn pass(&self, options: &[Token<'a>]) -> Vec<Token<'a>> {
        let options: Vec<_> =
            options.split(|token| token.is(",")).filter(|option| !option.is_empty()).collect();
        let names_a_pass = |token: &Token| {
            token.kind == TokenKind::String || token.text.to_ascii_lowercase().contains("type")
        };
        match options[..] {
            [pass, _] => pass.to_vec(),
            [pass] if holds(pass, &names_a_pass) => pass.to_vec(),
            _ => self.default_pass.clone(),
        }
    }
}

/// Makes a site of each statement that begins with `LDBG`'s stream.
pub fn gather_statements(tokens: Vec<Token<'_>>) -> Vec<Token<'_>> {
    let opens = |token: &Token| token.kind == TokenKind::StatingStream && !token.inner.is_empty();
    if !tokens.iter().any(opens) {
        return tokens;
    }
    let mut result = Vec::with_capacity(tokens.len());
    let mut tokens = tokens.into_iter().peekable();
    while let Some(token) = tokens.next() {
        if opens(&token) {
            let mut body = vec![stream(token.line)];
            body.extend(std::iter::from_fn(|| tokens.next_if(|next| !next.is(";"))));
            body.extend(line_end(token.line));
            result.push(Token::site(token.text, token.line, token.inner, body));
        } else {
            result.push(token);
        }
    }
    result
}

/// The statements that a callback runs: a lambda's parameter and body, or else a call.
fn called<'a>(callback: &[Token<'a>], line: u32) -> Vec<Token<'a>> {
    let end = punctuation(";", line);
    match callback {
        [captures, parameters, .., body] if captures.is("[") && body.is("{") => {
            let declared_type = [Token::new(TokenKind::Name, "raw_ostream", line)].into_iter();
            declared_type
                .chain(parameters.inner.last().cloned())
                .chain([end, body.clone()])
                .collect()
        }
        _ => [callback, &[Token::group("(", line, vec![stream(line)]), end]].concat(),
    }
}

fn stream(line: u32) -> Token<'static> {
    Token::new(TokenKind::StatingStream, "", line)
}

fn line_end(line: u32) -> Vec<Token<'static>> {
    vec![punctuation("<<", line), Token::new(TokenKind::String, r#""\n""#, line)]
}

fn punctuation(text: &str, line: u32) -> Token<'_> {
    Token::new(TokenKind::Punctuation, text, line)
}
