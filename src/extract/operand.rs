//! What the right side of a `<<` prints.

use super::declarations::Types;
use super::print::{Print, Subject};
use super::token::{MAX_NESTING, Token, TokenKind, holds, joined_literals};
use regex::Regex;
use std::sync::LazyLock;

/// What LLVM calls the function that a pass works on, as against a callee or a clone.
const CURRENT_FUNCTION: [&str; 16] = [
    "F",
    "Fn",
    "Func",
    "Function",
    "Fun",
    "Caller",
    "CurFn",
    "TheFunction",
    "MF",
    "mf",
    "fn",
    "MFn",
    "MFunc",
    "BF",
    "getFunction",
    "getCaller",
];
const FUNCTION_TYPES: [&str; 4] = ["Function", "MachineFunction", "BinaryFunction", "FunctionT"];

static PRINTF_FIELD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"%%|%[-+ #0-9.*]*[hlLzjt]*[a-zA-Z]?").expect("valid"));
static FORMATV_FIELD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{\{|\{[^{}]*\}").expect("valid"));

pub fn parse(tokens: &[Token], types: &Types, depth: usize) -> Print {
    let within = |tokens: &[Token]| parse(tokens, types, depth + 1);
    if let Some(text) = joined_literals(tokens) {
        return Print::Text(text);
    }
    if depth > MAX_NESTING {
        return Print::Value;
    }
    // Literals joined to a macro that is not known here, such as a header's `DEBUG_TYPE`.
    if tokens.iter().all(|token| matches!(token.kind, TokenKind::String | TokenKind::Name))
        && tokens.iter().any(|token| token.kind == TokenKind::String)
    {
        let part = |token: &Token| token.literal().map_or(Print::Value, Print::Text);
        return Print::sequence(tokens.iter().map(part));
    }
    if let Some(question) = tokens.iter().position(|token| token.is("?"))
        && let Some(colon) = tokens[question..].iter().position(|token| token.is(":"))
    {
        return Print::choice(vec![
            within(&tokens[question + 1..question + colon]),
            within(&tokens[question + colon + 1..]),
        ]);
    }
    if tokens.iter().any(|token| token.is("+"))
        && tokens.iter().any(|token| token.kind == TokenKind::String)
    {
        return Print::sequence(tokens.split(|token| token.is("+")).map(within));
    }
    match tokens {
        [group] if group.is("(") => within(&group.inner),
        [.., name, arguments]
            if name.is_any(&["Twine", "StringRef", "string"]) && arguments.is("(") =>
        {
            within(&arguments.inner)
        }
        [.., name, arguments] if name.is("format") => {
            formatted(&arguments.inner, &PRINTF_FIELD, |_| Print::Value)
        }
        [.., name, arguments] if name.is("formatv") => {
            let values: Vec<&[Token]> =
                arguments.inner.split(|token| token.is(",")).skip(1).collect();
            let value = |field: &str| {
                values.get(field.trim_matches(['{', '}']).parse::<usize>().ok()?).copied()
            };
            formatted(&arguments.inner, &FORMATV_FIELD, |field| {
                value(field).map_or(Print::Value, within)
            })
        }
        [.., name, _] if name.is("indent") => Print::Text(" ".into()),
        [.., name, arguments] if name.is("OpWithFlags") => {
            let is_one_line = holds(&arguments.inner, &|token| token.is("skipRegions"));
            if is_one_line {
                Print::Value
            } else {
                Print::Object { subject: Subject::Unknown, is_pointee: true }
            }
        }
        [receiver @ .., name, _]
            if name.is_any(&["getName", "getPrintName"])
                && is_current_function(receiver, types) =>
        {
            Print::FunctionName
        }
        [name, _] if name.is("getPassName") => {
            Print::Object { subject: expression_type(tokens, types), is_pointee: false }
        }
        [star, pointer @ ..] if star.is("*") => {
            Print::Object { subject: expression_type(pointer, types), is_pointee: true }
        }
        [.., last] if last.kind == TokenKind::Name => {
            Print::Object { subject: expression_type(tokens, types), is_pointee: false }
        }
        _ => Print::Value,
    }
}

/// The type of what stands before a member's name: `receiver` ends in `.`, `->` or `::`.
pub fn subject(receiver: &[Token], types: &Types) -> Subject {
    match receiver {
        [] => Subject::Implicit,
        [this, _] if this.is("this") => Subject::Implicit,
        [.., scope, colons] if colons.is("::") => match scope.name() {
            Some(class) if class.starts_with(char::is_uppercase) => Subject::Type(class.to_owned()),
            _ => Subject::Implicit,
        },
        [object @ .., _] => expression_type(object, types),
    }
}

fn expression_type(tokens: &[Token], types: &Types) -> Subject {
    match tokens {
        [this] if this.is("this") => Subject::Implicit,
        [variable] if types.contains_key(variable.text) => {
            Subject::Type(types[variable.text].to_owned())
        }
        [group] if group.is("(") => expression_type(&group.inner, types),
        [star, rest] if star.is("*") => expression_type(std::slice::from_ref(rest), types),
        [.., name] if name.kind == TokenKind::Name => Subject::Named(name.text.to_owned()),
        [.., name, arguments] if name.kind == TokenKind::Name && arguments.is("(") => {
            Subject::Named(name.text.to_owned())
        }
        _ => Subject::Unknown,
    }
}

fn is_current_function(receiver: &[Token], types: &Types) -> bool {
    let names: Vec<&str> = receiver.iter().filter_map(Token::name).collect();
    let declared = |name: &str| types.get(name).copied();
    match names[..] {
        [name] if declared(name) == Some("MachineFunction") => true,
        [name] if declared(name).is_some_and(|declared| !FUNCTION_TYPES.contains(&declared)) => {
            false
        }
        [.., "getHeader" | "getParent", "getParent"] | [.., "getMachineFunction" | "getMF"] => true,
        [block, "getParent"] => {
            declared(block).is_some_and(|declared| declared.ends_with("BasicBlock"))
        }
        [.., name] => CURRENT_FUNCTION.contains(&name),
        [] => false,
    }
}

/// A format string with its fields filled by `value`. A doubled `%` or `{` is one of them.
fn formatted(arguments: &[Token], fields: &Regex, value: impl Fn(&str) -> Print) -> Print {
    let literals = arguments.iter().take_while(|token| token.literal().is_some()).count();
    let Some(text) = joined_literals(&arguments[..literals]) else { return Print::Value };
    let (mut parts, mut at) = (Vec::new(), 0);
    for field in fields.find_iter(&text) {
        parts.push(Print::Text(text[at..field.start()].to_owned()));
        parts.push(match field.as_str() {
            doubled @ ("%%" | "{{") => Print::Text(doubled[..1].to_owned()),
            field => value(field),
        });
        at = field.end();
    }
    parts.push(Print::Text(text[at..].to_owned()));
    // `PRIx64` and its kin end the literals before the format ends.
    if arguments.get(literals).is_some_and(|next| !next.is(",")) {
        let rest = &arguments[literals + 1..];
        let tail = rest.iter().take_while(|token| !token.is(",")).last();
        parts.push(Print::Value);
        if tail.and_then(Token::literal).is_some_and(|tail| tail.ends_with('\n')) {
            parts.push(Print::Text("\n".into()));
        }
    }
    Print::sequence(parts)
}
