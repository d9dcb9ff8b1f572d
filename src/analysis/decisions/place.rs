//! A place in the user's source, as machine IR and MLIR print it.

use regex::Regex;
use std::sync::LazyLock;

/// Matches `"k.py":13:9`.
static MLIR_PLACE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""((?:[^"\\]|\\.)*)":(\d+):(\d+)"#).expect("it is valid"));

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    pub file: String,
    pub line: u32,
    pub column: Option<u32>,
}

impl Place {
    /// The innermost place of `a.h:1:2 @[ b.c:3:4 ]`. Line 0 is no place.
    pub fn of_llvm(position: &str) -> Option<Place> {
        let (head, last) = position.split(" @[").next()?.trim().rsplit_once(':')?;
        let last = last.parse().ok()?;
        let with_column =
            head.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse().ok()?)));
        let (file, line) = with_column.unwrap_or((head, last));
        let column = with_column.and(Some(last)).filter(|&column| column > 0);
        (line > 0).then(|| Place { file: file.to_owned(), line, column })
    }

    /// The places in an MLIR location that has no alias, from a callee out to its callers.
    pub fn all_of_mlir(location: &str) -> Vec<Place> {
        let places = MLIR_PLACE.captures_iter(location).filter_map(|found| {
            let column = found[3].parse().ok().filter(|&column| column > 0);
            Some(Place { file: unescaped(&found[1]), line: found[2].parse().ok()?, column })
        });
        places.filter(|place| place.line > 0).collect()
    }

    /// `file:line`.
    pub fn position(&self) -> String {
        format!("{}:{}", self.file, self.line)
    }

    /// `line 7` for a reader who is looking at `file`, and otherwise `other.c:7`.
    pub fn seen_from(&self, file: &str) -> String {
        if self.file == file { format!("line {}", self.line) } else { self.position() }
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
    fn both_notations_give_file_line_and_column() {
        let place = |file: &str, line, column| Place { file: file.into(), line, column };
        assert_eq!(Place::of_llvm("a.h:1:2 @[ b.c:3:4 ]"), Some(place("a.h", 1, Some(2))));
        assert_eq!(Place::of_llvm(r"C:\a.c:7"), Some(place(r"C:\a.c", 7, None)));
        assert_eq!(Place::of_llvm("a.c:0"), None);
        assert_eq!(
            Place::all_of_mlir(r#"loc("x"(callsite("d\C3\A9j\\a.py":3:4 at "k.py":9:1)))"#),
            [place(r"déj\a.py", 3, Some(4)), place("k.py", 9, Some(1))]
        );
    }
}
