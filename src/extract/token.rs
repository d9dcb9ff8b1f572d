//! C++ text as tokens, with brackets matched into groups.

use logos::{Lexer, Logos, Skip};

/// Brackets may nest this deep. LLVM's own source stays under 40.
pub const MAX_NESTING: usize = 200;

#[derive(Logos, Debug, Clone, Copy, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\f\\]+")]
pub enum TokenKind {
    #[regex(r"[A-Za-z_$][A-Za-z0-9_$]*")]
    Name,
    #[regex(r"[0-9]([0-9A-Za-z_.]|'[0-9A-Za-z])*")]
    Number,
    #[regex(r#"(u8|[uUL])?""#, |lexer| skip_quoted(lexer, b'"'))]
    String,
    #[regex(r#"(u8|[uUL])?R""#, skip_raw_string)]
    RawString,
    #[token("'", |lexer| skip_quoted(lexer, b'\''))]
    Char,
    /// A whole preprocessor line.
    #[token("#", skip_logical_line)]
    Directive,
    #[regex(r"::|->|<<|<<=|[-+*/%^&|=!<>]=|&&|\|\||\+\+|--|\.\.\.|[-+*/%^&|=!<>~?:;,.(){}\[\]]")]
    Punctuation,
    // Comments are skipped, but logos needs some variant to hang them on.
    #[token("//", |lexer| { skip_line_comment(lexer); Skip })]
    #[token("/*", |lexer| { skip_past(lexer, "*/"); Skip })]
    /// A pair of brackets: `text` is the opening one.
    Group,
    /// A string that a macro made with `#`: `text` has no quotes.
    Stringified,
    /// A debug macro: `inner` holds a group for the pass and one for the statements, and `text`
    /// is the path of the file that it stands in.
    Site,
    /// The stream of `LDBG`, which puts a prefix before each line. Until the expander has made a
    /// site of its statement, `inner` holds the pass and `text` is the file's path.
    StatingStream,
}

#[derive(Debug, Clone)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub line: u32,
    pub inner: Vec<Token<'a>>,
}

impl<'a> Token<'a> {
    pub fn new(kind: TokenKind, text: &'a str, line: u32) -> Self {
        Token { kind, text, line, inner: Vec::new() }
    }

    pub fn group(bracket: &'a str, line: u32, inner: Vec<Token<'a>>) -> Self {
        Token { kind: TokenKind::Group, text: bracket, line, inner }
    }

    pub fn site(path: &'a str, line: u32, pass: Vec<Token<'a>>, body: Vec<Token<'a>>) -> Self {
        let inner = vec![Token::group("{", line, pass), Token::group("{", line, body)];
        Token { kind: TokenKind::Site, text: path, line, inner }
    }

    /// Whether this is the given name, punctuation or kind of group.
    pub fn is(&self, text: &str) -> bool {
        self.text == text
            && matches!(self.kind, TokenKind::Name | TokenKind::Punctuation | TokenKind::Group)
    }

    pub fn is_any(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.is(text))
    }

    pub fn name(&self) -> Option<&'a str> {
        (self.kind == TokenKind::Name).then_some(self.text)
    }

    /// The text of a string or character literal.
    pub fn literal(&self) -> Option<String> {
        let within = |open: char, close: char| {
            let (_, rest) = self.text.split_once(open)?;
            Some(rest.rsplit_once(close).map_or(rest, |(inside, _)| inside))
        };
        match self.kind {
            TokenKind::String => within('"', '"').map(unescape),
            TokenKind::Char => within('\'', '\'').map(unescape),
            TokenKind::RawString => within('(', ')').map(|text| text.replace("\r\n", "\n")),
            TokenKind::Stringified => Some(self.text.to_owned()),
            _ => None,
        }
    }
}

/// The text of adjacent literals, if that is all that `tokens` are.
pub fn joined_literals(tokens: &[Token]) -> Option<String> {
    tokens.first()?;
    tokens.iter().map(Token::literal).collect()
}

/// Whether any token, at any depth, passes the test.
pub fn holds(tokens: &[Token], test: &impl Fn(&Token) -> bool) -> bool {
    tokens.iter().any(|token| test(token) || holds(&token.inner, test))
}

/// The tokens of `source`, not yet grouped.
pub fn lex(source: &str) -> impl Iterator<Item = Token<'_>> {
    let (mut line, mut counted) = (1, 0);
    TokenKind::lexer(source).spanned().filter_map(move |(kind, span)| {
        line += memchr::memchr_iter(b'\n', &source.as_bytes()[counted..span.start]).count() as u32;
        counted = span.start;
        Some(Token::new(kind.ok()?, &source[span], line))
    })
}

/// The tokens of a directive after its `#`. Any further `#` is punctuation.
pub fn lex_directive(directive: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut rest = &directive[1..];
    while !rest.is_empty() {
        let mut lexer = TokenKind::lexer_with_extras(rest, ());
        rest = "";
        while let Some(kind) = lexer.next() {
            if kind == Ok(TokenKind::Directive) {
                tokens.push(Token::new(TokenKind::Punctuation, "#", 0));
                rest = &lexer.source()[lexer.span().start + 1..];
                break;
            }
            tokens.extend(kind.ok().map(|kind| Token::new(kind, lexer.slice(), 0)));
        }
    }
    tokens
}

pub struct Grouped<'a> {
    pub tokens: Vec<Token<'a>>,
    /// The line of the first bracket without a partner. Groups left open end with the input.
    pub unmatched: Option<u32>,
}

/// Matches brackets, or gives the line at which they nest deeper than `MAX_NESTING`.
pub fn group<'a>(flat: impl IntoIterator<Item = Token<'a>>) -> Result<Grouped<'a>, u32> {
    let mut open: Vec<(Token, usize)> = Vec::new();
    let mut tokens = Vec::new();
    let mut unmatched = None;
    let close = |tokens: &mut Vec<Token<'a>>, (bracket, start): (Token<'a>, usize)| {
        let inner = tokens.split_off(start);
        tokens.push(Token { kind: TokenKind::Group, inner, ..bracket });
    };
    for token in flat {
        match bracket_step(&token) {
            1 if open.len() == MAX_NESTING => return Err(token.line),
            1 => open.push((token, tokens.len())),
            -1 => match open.pop() {
                Some(bracket) => close(&mut tokens, bracket),
                None => unmatched = unmatched.or(Some(token.line)),
            },
            _ => tokens.push(token),
        }
    }
    unmatched = unmatched.or(open.first().map(|(bracket, _)| bracket.line));
    while let Some(bracket) = open.pop() {
        close(&mut tokens, bracket);
    }
    Ok(Grouped { tokens, unmatched })
}

/// What an ungrouped token adds to the depth of brackets.
pub fn bracket_step(token: &Token) -> i32 {
    match (token.kind, token.text) {
        (TokenKind::Punctuation, "(" | "[" | "{") => 1,
        (TokenKind::Punctuation, ")" | "]" | "}") => -1,
        _ => 0,
    }
}

fn unescape(escaped: &str) -> String {
    let mut bytes = Vec::with_capacity(escaped.len());
    let mut rest = escaped.as_bytes();
    while let [byte, tail @ ..] = rest {
        rest = tail;
        if *byte != b'\\' {
            bytes.push(*byte);
            continue;
        }
        let [escape, tail @ ..] = rest else { break };
        let (digits, radix, most) = if *escape == b'x' { (tail, 16, 2) } else { (rest, 8, 3) };
        let values: Vec<u32> = digits
            .iter()
            .take(most)
            .map_while(|&digit| char::from(digit).to_digit(radix))
            .collect();
        rest = tail;
        match escape {
            _ if !values.is_empty() => {
                bytes.push(values.iter().fold(0, |sum, value| sum * radix + value) as u8);
                rest = &digits[values.len()..];
            }
            b'n' => bytes.push(b'\n'),
            b't' => bytes.push(b'\t'),
            b'r' | b'\n' => {}
            b'\r' => rest = rest.strip_prefix(b"\n").unwrap_or(rest),
            other => bytes.push(*other),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// A literal that is never closed ends with its line, as in the prose of an `#if 0`.
fn skip_quoted(lexer: &mut Lexer<TokenKind>, quote: u8) {
    let rest = lexer.remainder().as_bytes();
    let mut at = 0;
    while at < rest.len() && rest[at] != quote && rest[at] != b'\n' {
        let escaped =
            if rest[at..].starts_with(b"\\\r\n") { 2 } else { usize::from(rest[at] == b'\\') };
        at += 1 + escaped;
    }
    lexer.bump((at + usize::from(rest.get(at) == Some(&quote))).min(rest.len()));
}

fn skip_raw_string(lexer: &mut Lexer<TokenKind>) {
    let delimiter: String = lexer.remainder().chars().take_while(|&c| c != '(').take(16).collect();
    skip_past(lexer, &format!("){delimiter}\""));
}

fn skip_past(lexer: &mut Lexer<TokenKind>, end: &str) {
    let rest = lexer.remainder();
    lexer.bump(rest.find(end).map_or(rest.len(), |at| at + end.len()));
}

fn skip_line_comment(lexer: &mut Lexer<TokenKind>) {
    let rest = lexer.remainder();
    lexer.bump(rest.find('\n').unwrap_or(rest.len()));
}

fn skip_logical_line(lexer: &mut Lexer<TokenKind>) {
    loop {
        let rest = lexer.remainder();
        let line = rest.split_inclusive('\n').next().unwrap_or("");
        lexer.bump(line.len());
        let unclosed_comment = line.rsplit_once("/*").is_some_and(|(before, after)| {
            !after.contains("*/") && !before.contains("//") && before.matches('"').count() % 2 == 0
        });
        if unclosed_comment {
            skip_past(lexer, "*/");
        } else if !line.trim_end().ends_with('\\') {
            return;
        }
    }
}
