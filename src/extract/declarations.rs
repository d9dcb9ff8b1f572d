//! Guesses the types of names from the look of their declarations.

use super::token::{Kind, Token, joined_literals};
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

/// The type with which `tokens` end.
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
pub fn collect_string_constants<'a>(
    tokens: &[Token<'a>],
    constants: &mut FxHashMap<&'a str, String>,
) {
    for statement in tokens.split(|token| token.is(";")) {
        statement
            .iter()
            .filter(|token| token.is("{"))
            .for_each(|block| collect_string_constants(&block.inner, constants));
        if let Some(equals) = statement.iter().rposition(|token| token.is("="))
            && statement[..equals].iter().any(|token| token.is_any(&["const", "constexpr"]))
            && let Some(text) = joined_literals(&statement[equals + 1..])
            && let Some(name) =
                statement[..equals].iter().rev().find(|token| token.kind != Kind::Group)
        {
            constants.entry(name.text).or_insert(text);
        }
    }
}
