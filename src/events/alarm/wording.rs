//! How LLVM's tools word their errors.

use regex::bytes::Regex;
use std::sync::LazyLock;

/// Whether `text` begins an error.
pub fn is_error(text: &[u8]) -> bool {
    FATAL.is_match(text) || is_diagnostic(text)
}

/// Whether `text` begins an error that is no crash.
pub fn is_diagnostic(text: &[u8]) -> bool {
    DIAGNOSTIC.is_match(text) || (FROM_TOOL.is_match(text) && !HARMLESS.is_match(text))
}

macro_rules! patterns {
    ($($(#[$doc:meta])* $name:ident = $pattern:expr;)*) => {$(
        $(#[$doc])*
        pub static $name: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(concat!("(?-u)", $pattern)).expect("the pattern is valid"));
    )*};
}

patterns! {
    /// The compiler dies. This may follow a message that has no line end, but not a quotation mark.
    FATAL = r#"^[^"]*(LLVM ERROR: |Assertion( [`'].*| )failed[.:]|UNREACHABLE executed|PLEASE submit a bug report|Stack dump:\s*$|\*\*\* Bad machine code: |terminate called |ERROR: \w+Sanitizer|fatal error: error in backend: )"#;
    /// In IR, `error:` may be a label, or inside a string or a comment.
    DIAGNOSTIC = r#"^([^\s@;!"][^"]*: )?((fatal )?error(\[\w+\])?|BOLT-ERROR|Unknown command line argument '[^']*'\.|for the -\S+ option):? +[^\s;]"#;
    /// These give some errors with nothing but their own name in front.
    FROM_TOOL = r"^(\S*[/\\])?(opt|llc|llvm-bolt)(-\d+|\.exe)?: +[^\s;]";
    HARMLESS = r"(?i): (warning|remark|note):|: Did you mean";
    /// The verifier's reasons stand on the lines before.
    BROKEN_IR = r"Broken (module|function)|is broken|cannot be verified";
    /// The reason stands on the line before, whatever pass that reads like.
    UNREACHABLE = r"^UNREACHABLE executed";
    /// Text of no pass that is no part of an error either.
    OTHER_BUSINESS = r"^(Args: |[#;]? ?\*\*\* IR Dump|\[\d{4}-|(Running|Invalidating|Skipping) (pass|analysis)|===-|\t\.|(\S+ )?(warning|remark): |\$ )";
    /// What LLVM prints around the entries of a stack dump: frames, and requests to report them.
    STACK_DUMP = r"^(PLEASE submit a bug report|Stack dump)";
    STACK_ENTRY = r"^\d+\.\s";
    FUNCTION = r#"(?:on function ['"]@?"?|^In function: |^- function: +)([^'"]+)"#;
}
