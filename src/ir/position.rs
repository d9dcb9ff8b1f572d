//! A place in the user's source, in the forms that compilers print it.

use regex::Regex;
use std::fmt;
use std::sync::LazyLock;

/// Matches `"k.py":13:9`.
static IN_MLIR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""((?:[^"\\]|\\.)*)":(\d+)(?::(\d+))?"#).expect("it is valid"));

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Position {
    pub file: String,
    pub line: u32,
    pub column: Option<u32>,
}

impl Position {
    /// LLVM writes 0 for a line or a column that it does not know.
    pub fn new(file: &str, line: u32, column: u32) -> Option<Position> {
        let column = (column > 0).then_some(column);
        (line > 0 && !file.is_empty()).then(|| Position { file: file.to_owned(), line, column })
    }

    /// Reads `x.c:3`, `x.c:3:18`, MSVC's `x.c(3,18)` and MLIR's `loc("x.mlir":3:18)`. Of inlined
    /// code, as in `x.h:3:1 @[ x.c:9:2 ]`, it takes the innermost place.
    pub fn parse(text: &str) -> Option<Position> {
        let text = text.split(" @[").next()?.trim();
        let text = text.strip_prefix("loc(").and_then(|it| it.strip_suffix(')')).unwrap_or(text);
        let (rest, last) = text
            .strip_suffix(')')
            .map_or_else(|| text.rsplit_once(':'), |inside| inside.rsplit_once([',', '(']))?;
        let separator = if text.ends_with(')') { '(' } else { ':' };
        let before =
            rest.rsplit_once(separator).and_then(|(file, it)| Some((file, it.parse().ok()?)));
        match before {
            Some((file, line)) => Position::new(file.trim_matches('"'), line, last.parse().ok()?),
            None => Position::new(rest.trim_matches('"'), last.parse().ok()?, 0),
        }
    }

    /// The places in an MLIR location that has no alias, from a callee out to its callers.
    pub fn all_of_mlir(location: &str) -> Vec<Position> {
        let positions = IN_MLIR.captures_iter(location).filter_map(|found| {
            let column = found.get(3).and_then(|it| it.as_str().parse().ok());
            Position::new(&unescaped(&found[1]), found[2].parse().ok()?, column.unwrap_or(0))
        });
        positions.collect()
    }

    /// The place in the comment after an instruction, as `-print-inst-debug-locs` writes it.
    pub fn in_comment(instruction: &str) -> Option<Position> {
        Position::parse(instruction.rsplit_once("; ")?.1)
    }

    /// Joins the `position` and `column` of a decision or a cause.
    pub fn of_fields(file_and_line: Option<&str>, column: Option<u32>) -> Option<Position> {
        let position = Position::parse(file_and_line?)?;
        Some(Position { column: column.or(position.column), ..position })
    }

    pub fn file_and_line(&self) -> String {
        format!("{}:{}", self.file, self.line)
    }

    /// Compilers name one file by different paths, so one path need only end with the other.
    #[cfg(feature = "cli")]
    pub fn is_in_file(&self, file: &str) -> bool {
        let [own, other] = [&self.file, file].map(|path| {
            path.rsplit(['/', '\\']).filter(|&part| part != ".").take_while(|&part| part != "..")
        });
        own.zip(other).all(|(own, other)| own == other)
    }

    /// `line 9` for a reader who is looking at the same `file`, and `x.h:9` for any other.
    pub fn seen_from(&self, file: &str) -> String {
        match self.file == file {
            true => format!("line {}", self.line),
            false => self.shortened().file_and_line(),
        }
    }

    /// Leaves out the detour by which a compiler reaches its own headers, as in `/a/b/../../include/x.h`.
    pub fn shortened(&self) -> Position {
        match self.file.rsplit_once("/../").filter(|_| self.file.starts_with('/')) {
            Some((_, rest)) => Position { file: format!("…/{rest}"), ..*self },
            None => self.clone(),
        }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.file_and_line())?;
        self.column.iter().try_for_each(|column| write!(out, ":{column}"))
    }
}

/// MLIR doubles a backslash, and writes quotes and bytes outside ASCII as `\XX`.
fn unescaped(text: &str) -> String {
    let (mut bytes, mut rest) = (Vec::new(), text);
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let byte = escape.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(byte.unwrap_or(b'\\'));
        rest = byte.map_or(escape.strip_prefix('\\').unwrap_or(escape), |_| &escape[2..]);
    }
    bytes.extend(rest.bytes());
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_is_read() {
        for (text, expected) in [
            ("x.c:3", Some("x.c:3")),
            ("a b/x.c:3:0", Some("a b/x.c:3")),
            (r"C:\src\x.c:3:18", Some(r"C:\src\x.c:3:18")),
            ("x (1).c(3,18)", Some("x (1).c:3:18")),
            ("x.c(3)", Some("x.c:3")),
            ("loc(\"k.py\":13:9)", Some("k.py:13:9")),
            ("x.h:3:1 @[ x.c:9:2 ]", Some("x.h:3:1")),
            ("<unknown>:0:0", None),
            ("x.c", None),
        ] {
            assert_eq!(Position::parse(text).map(|it| it.to_string()).as_deref(), expected);
        }
    }

    #[test]
    fn only_a_detour_is_shortened() {
        let shortened = |text| Position::parse(text).unwrap().shortened().to_string();
        assert_eq!(shortened("/usr/lib/gcc/12/../../include/x.h:3:4"), "…/include/x.h:3:4");
        assert_eq!(shortened("../../src/x.c:3"), "../../src/x.c:3");
    }

    #[test]
    fn an_mlir_location_has_the_callee_first() {
        let found =
            Position::all_of_mlir(r#"loc("x"(callsite("d\C3\A9j\\a.py":3:4 at "k.py":9:1)))"#);
        assert_eq!(
            Vec::from_iter(found.iter().map(Position::to_string)),
            [r"déj\a.py:3:4", "k.py:9:1"]
        );
    }

    #[test]
    fn a_file_is_known_by_the_end_of_its_path() {
        let position = Position::parse("./src/x.c:1").unwrap();
        assert!(
            ["x.c", "src/x.c", "/home/src/x.c", "../src/x.c"].map(|it| position.is_in_file(it))
                == [true; 4]
        );
        assert!(["ax.c", "lib/x.c", "x.h"].map(|it| position.is_in_file(it)) == [false; 3]);
    }
}
