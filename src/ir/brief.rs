//! Leaves out of a printed value what only takes room: types, flags, metadata and its position.

use super::{Notation, without_metadata};
use regex::Regex;
use std::sync::LazyLock;

/// What a short form leaves out, but for the first group of each pattern.
static CLUTTER: LazyLock<[(Notation, Regex); 8]> = LazyLock::new(|| {
    let patterns = [
        (Notation::Dag, r"^(t\d+): \S+"),
        (Notation::Dag, r"\s(?:\[(?:ORD|ID|NoOfDbgValues)[=>][^\]]*\]|# D:\d|DbgVal\S*)"),
        (Notation::Dag, r"([A-Za-z]):(?:[ifv]\d\w*|ch)\b"),
        (Notation::Dag, r"<(?:Mem:)?\(.*\)(?:, [^>]*)?>"),
        (Notation::Dag, r"\bTarget(Constant)"),
        (Notation::Machine, r",? (?:implicit|debug-location|debug-instr-number|::).*"),
        (Notation::Machine, r"(%\d+(?:\.\w+)?)(?::\w+)?(?:\([^)]*\))*"),
        (Notation::Machine, r"\b(?:killed|dead|undef|renamable)\s"),
    ];
    patterns.map(|(notation, pattern)| (notation, Regex::new(pattern).expect(pattern)))
});

impl Notation {
    /// The short form of a value, such as `t8 = udiv t2, Constant<7>`.
    pub fn brief(self, text: &str) -> String {
        let position = self.parts(text).position;
        let text = text.strip_suffix(position).unwrap_or(text).trim_end_matches([' ', ',', ';']);
        let text = if self == Notation::Ir { without_metadata(text) } else { text };
        let clutter = CLUTTER.iter().filter(|(notation, _)| *notation == self);
        clutter.fold(text.to_owned(), |text, (_, pattern)| pattern.replace_all(&text, "$1").into())
    }
}
