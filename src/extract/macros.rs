//! The macros that matter to debug output: strings, streams and wrappers of the debug macros.

use super::token::{Token, TokenKind, group, holds, joined_literals, lex_directive};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

pub const DEBUG_TYPE: &str = "DEBUG_TYPE";
/// LLVM's own macros, whose definitions are known and never read.
pub const DEBUG_MACROS: [&str; 3] = ["LLVM_DEBUG", "DEBUG", "DEBUG_WITH_TYPE"];
/// LLVM's macros that state their origin on each line. A file may define its own `LDBG` instead.
pub const STATING_MACROS: [&str; 2] = ["LDBG", "LDBG_OS"];
/// Where LLVM defines those. Its definitions are known, and never read.
pub const STATING_HEADER: &str = "DebugLog.h";

/// A macro that tests such a flag is a debug macro in its own right, as `ISEL_DUMP` is.
pub fn is_debug_flag(token: &Token) -> bool {
    token.name().is_some_and(|name| name.ends_with("DebugFlag"))
}

pub enum Directive<'a> {
    Define(&'a str, Macro<'a>),
    Undefine(&'a str),
    Include(&'a str),
}

impl<'a> Directive<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let words = lex_directive(text);
        match (words.first()?.text, words.get(1)?) {
            ("include", _) => Some(Directive::Include(text.split(['"', '<', '>']).nth(1)?)),
            ("undef", name) => Some(Directive::Undefine(name.text)),
            ("define", name)
                if !text.contains("DEBUG_WITH_TYPE") && name.is("DEBUG")
                    || !name.is_any(&DEBUG_MACROS) =>
            {
                let name = name.name()?;
                let takes_arguments =
                    text.split_once("define")?.1.split_once(name)?.1.starts_with('(');
                let mut body = group(words.into_iter().skip(2)).ok()?.tokens;
                let parameters = (takes_arguments && !body.is_empty()).then(|| {
                    let list = body.remove(0).inner;
                    list.iter().filter(|token| !token.is(",")).map(|token| token.text).collect()
                });
                Some(Directive::Define(name, Macro { parameters, body, text }))
            }
            _ => None,
        }
    }
}

#[derive(Clone)]
pub struct Macro<'a> {
    pub parameters: Option<Vec<&'a str>>,
    pub body: Vec<Token<'a>>,
    text: &'a str,
}

impl<'a> Macro<'a> {
    /// The body with `arguments` put in, and all its own tokens on the given line.
    pub fn substitute(&self, arguments: &[Token<'a>], line: u32) -> Vec<Token<'a>> {
        let parameters = self.parameters.as_deref().unwrap_or_default();
        let values = arguments.splitn(parameters.len(), |token| token.is(","));
        let names = parameters.iter().map(|&name| if name == "..." { "__VA_ARGS__" } else { name });
        substitute(&self.body, &names.zip(values).collect::<Vec<_>>(), line)
    }

    fn is_string(&self) -> bool {
        let part = |token: &Token| matches!(token.kind, TokenKind::String | TokenKind::Name);
        self.parameters.is_none() && !self.body.is_empty() && self.body.iter().all(part)
    }
}

fn substitute<'a>(
    body: &[Token<'a>],
    values: &[(&str, &[Token<'a>])],
    line: u32,
) -> Vec<Token<'a>> {
    let mut result = Vec::new();
    for (index, token) in body.iter().enumerate().filter(|(_, token)| !token.is("#")) {
        let hashes = body[..index].iter().rev().take_while(|token| token.is("#")).count();
        match values.iter().find(|(name, _)| token.is(name)) {
            Some((_, value)) if hashes == 1 => {
                result.extend(
                    value.iter().map(|token| Token::new(TokenKind::Stringified, token.text, line)),
                );
            }
            Some((_, value)) => result.extend_from_slice(value),
            None => result.push(Token {
                inner: substitute(&token.inner, values, line),
                ..Token::new(token.kind, token.text, line)
            }),
        }
    }
    result
}

/// The macros in force at one point of a file. Those that cannot affect output are left out.
#[derive(Default, Clone)]
pub struct Macros<'a> {
    defined: FxHashMap<&'a str, Macro<'a>>,
}

impl<'a> Macros<'a> {
    pub fn get(&self, name: &str) -> Option<&Macro<'a>> {
        self.defined.get(name)
    }

    /// A definition that cannot affect output never replaces one that can: it is mostly the
    /// `#else` of a build without the output.
    pub fn define(&mut self, name: &'a str, definition: Macro<'a>) {
        let is_string = definition.is_string()
            && (name == DEBUG_TYPE
                || definition
                    .body
                    .iter()
                    .any(|token| token.name().is_none_or(|name| self.get(name).is_some())));
        // Some programs have a `DEBUG(...)` of their own, which is then no site.
        if is_string
            || self.prints(&definition)
            || name == "DEBUG" && definition.parameters.is_some()
        {
            self.defined.insert(name, definition);
        }
    }

    pub fn undefine(&mut self, name: &str) {
        self.defined.remove(name);
    }

    /// Adds what a header leaves defined.
    pub fn include(&mut self, header: &Macros<'a>) {
        for (name, definition) in &header.defined {
            self.defined.entry(name).or_insert_with(|| definition.clone());
        }
    }

    /// A hash of the definitions, whatever their order.
    pub fn digest(&self) -> u64 {
        self.defined.values().map(|known| xxh3_64(known.text.as_bytes())).fold(0, u64::wrapping_add)
    }

    pub fn is_empty(&self) -> bool {
        self.defined.is_empty()
    }

    /// Whether a macro that prints is in force and named in `text`.
    pub fn prints_in(&self, text: &str) -> bool {
        self.defined.iter().any(|(name, definition)| !definition.is_string() && text.contains(name))
    }

    /// The string that a macro stands for.
    pub fn string(&self, name: &str) -> Option<String> {
        self.string_within(name, 4)
    }

    fn string_within(&self, name: &str, depth: u32) -> Option<String> {
        let body = &self.get(name).filter(|definition| definition.body.len() <= 8)?.body;
        let part = |token: &Token| match token.name() {
            Some(name) => self.string_within(name, depth.checked_sub(1)?),
            None => joined_literals(std::slice::from_ref(token)),
        };
        body.iter().map(part).collect()
    }

    fn prints(&self, definition: &Macro) -> bool {
        holds(&definition.body, &|token| {
            token.is_any(&DEBUG_MACROS)
                || token.is_any(&STATING_MACROS)
                || is_debug_flag(token)
                || token.is_any(&["dbgs", "OS"])
                || token
                    .name()
                    .and_then(|name| self.get(name))
                    .is_some_and(|used| !used.is_string())
        })
    }
}
