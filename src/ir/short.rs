//! Short forms of C++ names and MLIR types, for tables.

use std::ops::Range;

/// Brackets that hold more are emptied.
const MAX_BRACKETED_BYTES: usize = 32;

/// A rule less its namespaces. Its template's arguments keep one each, which names their dialect.
pub fn rule(name: &str) -> String {
    let mut short = String::new();
    for (index, piece) in name.split_inclusive(['<', '>', ',']).enumerate() {
        let parts: Vec<_> = piece.trim_start().split("::").collect();
        let (last, scopes) = parts.split_last().expect("a split has a part");
        let is_named = |scope: &&&str| scope.starts_with(char::is_alphabetic);
        let is_kept = |scope: &&&str| index > 0 || scope.starts_with(char::is_uppercase);
        short.push_str(&piece[..piece.len() - piece.trim_start().len()]);
        short.extend(
            scopes.iter().rfind(is_named).filter(is_kept).map(|scope| format!("{scope}::")),
        );
        short.push_str(last);
    }
    short
}

/// MLIR text with `…` for what long angle brackets hold, innermost first.
pub fn types(text: &str) -> String {
    attributes(text, &[]).0
}

/// Like `types`, but the marked bytes stay. Returns where they are in the short text.
pub fn attributes(text: &str, marks: &[Range<usize>]) -> (String, Vec<Range<usize>>) {
    let (mut short, mut opened) = (String::new(), Vec::new());
    let mut moved: Vec<Range<usize>> = Vec::new();
    for (at, character) in text.char_indices() {
        if let Some(mark) = marks.get(moved.len()).filter(|mark| mark.start == at) {
            moved.push(short.len()..short.len() + mark.len());
        }
        // `->` closes nothing.
        if character == '>'
            && !short.ends_with('-')
            && let Some(start) = opened.pop()
            && short.len() - start > MAX_BRACKETED_BYTES
            && moved.last().is_none_or(|mark| mark.end <= start)
        {
            // A tensor's shape comes before its encoding.
            let first = short[start..].split_once(", ").map(|(first, _)| first);
            let first = first
                .filter(|it| it.len() <= MAX_BRACKETED_BYTES && !it.contains(['<', '{', '(', '[']));
            short.truncate(start + first.map_or(0, |first| first.len() + 2));
            short.push('…');
        }
        short.push(character);
        if character == '<' {
            opened.push(short.len());
        }
    }
    (short, moved)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_keeps_its_class_and_its_dialects() {
        assert_eq!(rule("mlir::triton::(anonymous namespace)::Fuse"), "Fuse");
        assert_eq!(rule("llvm::TargetLowering::BuildSDIV"), "TargetLowering::BuildSDIV");
        assert_eq!(
            rule("{anonymous}::Lower<mlir::arith::SubFOp, mlir::LLVM::FSubOp, false>"),
            "Lower<arith::SubFOp, LLVM::FSubOp, false>"
        );
    }

    #[test]
    fn a_type_keeps_its_shape() {
        let long =
            "tensor<16x16xf32, #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [2, 16]}>>";
        assert_eq!(
            types(&format!("({long}) -> !tt.ptr<f32>")),
            "(tensor<16x16xf32, #ttg.blocked<…>>) -> !tt.ptr<f32>"
        );
    }
}
