//! Guesses the types of names from the look of their declarations.

use super::token::{Token, TokenKind, joined_literals};
use rustc_hash::FxHashMap;

const KEYWORDS: [&str; 13] = [
    "return",
    "else",
    "new",
    "delete",
    "case",
    "goto",
    "class",
    "struct",
    "using",
    "namespace",
    "typename",
    "const",
    "do",
];
/// Templates that stand for their argument.
const POINTERS: [&str; 4] = ["unique_ptr", "shared_ptr", "optional", "Optional"];

/// The type of each variable, field or function result, by name. The first declaration wins.
pub type Types<'a> = FxHashMap<&'a str, &'a str>;

/// The text of each string constant, by name.
pub type Texts<'a> = FxHashMap<&'a str, String>;

/// Adds the declarations among `tokens`, and with `nested` those inside their brackets.
pub fn collect_types<'a>(tokens: &[Token<'a>], nested: bool, types: &mut Types<'a>) {
    for (index, token) in tokens.iter().enumerate() {
        if nested {
            collect_types(&token.inner, nested, types);
        }
        let after = &tokens[index + 1..];
        if let Some(name) = token.name()
            && after.first().is_none_or(|next| next.is_any(&[";", "=", ",", "(", "{", ":"]))
            && let Some(declared) = type_at_end(&tokens[..index])
            && let Some(declared) =
                if declared == "auto" { cast_type(after) } else { Some(declared) }
        {
            types.entry(name).or_insert(declared);
        }
    }
}

fn type_at_end<'a>(tokens: &[Token<'a>]) -> Option<&'a str> {
    let end = tokens.iter().rposition(|token| !token.is_any(&["*", "&", "const"]))?;
    match &tokens[..=end] {
        [.., pointer, open, argument, close]
            if close.is(">") && open.is("<") && pointer.is_any(&POINTERS) =>
        {
            argument.name()
        }
        [.., template, open, _, close] if close.is(">") && open.is("<") => template.name(),
        [.., last] => last.name().filter(|name| !KEYWORDS.contains(name)),
        [] => None,
    }
}

/// The `T` of `= cast<T>(...)` and the like.
fn cast_type<'a>(initialiser: &[Token<'a>]) -> Option<&'a str> {
    match initialiser {
        [_, cast, open, argument, ..] if cast.text.contains("cast") && open.is("<") => {
            argument.name()
        }
        _ => None,
    }
}

/// Adds the constants that hold a string, as in `const char Name[] = "text";`.
pub fn collect_string_constants<'a>(tokens: &[Token<'a>], constants: &mut Texts<'a>) {
    for statement in tokens.split(|token| token.is(";")) {
        statement
            .iter()
            .filter(|token| token.is("{"))
            .for_each(|block| collect_string_constants(&block.inner, constants));
        if let Some(equals) = statement.iter().rposition(|token| token.is("="))
            && statement[..equals].iter().any(|token| token.is_any(&["const", "constexpr"]))
            && let Some(text) = joined_literals(&statement[equals + 1..])
            && let Some(name) =
                statement[..equals].iter().rev().find(|token| token.kind != TokenKind::Group)
        {
            constants.entry(name.text).or_insert(text);
        }
    }
}

/// The string constants of a function. A `const char *` may be pointed at other text, and is then none.
pub fn local_texts<'a>(body: &[Token<'a>]) -> Texts<'a> {
    let mut texts = Texts::default();
    collect_string_constants(body, &mut texts);
    texts.retain(|name, text| !text.is_empty() && assignments(body, name) == 1);
    texts
}

fn assignments(tokens: &[Token], name: &str) -> usize {
    let assigns = |pair: &&[Token]| pair[0].is(name) && pair[1].is_any(&["=", "["]);
    let within = tokens.iter().map(|token| assignments(&token.inner, name));
    tokens.windows(2).filter(assigns).count() + within.sum::<usize>()
}

/// Adds whether each variable that may be an operation of MLIR is declared as a pointer everywhere.
/// `<<` prints such a one as an address.
pub fn collect_pointers<'a>(tokens: &[Token<'a>], pointers: &mut FxHashMap<&'a str, bool>) {
    tokens.iter().for_each(|token| collect_pointers(&token.inner, pointers));
    for triple in
        tokens.windows(3).filter(|triple| triple[0].is_any(&["Operation", "Block", "auto"]))
    {
        if let Some(name) = triple[2].name().filter(|name| name.starts_with(char::is_lowercase))
            && triple[1].is_any(&["*", "&"])
        {
            *pointers.entry(name).or_insert(true) &= triple[1].is("*");
        }
    }
}
