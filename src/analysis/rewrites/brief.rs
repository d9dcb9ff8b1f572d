//! Leaves out of a printed value what only takes room: types, flags, metadata and its position.

use super::cues::RULES;
use super::kind::Notation;
use regex::Regex;
use std::sync::LazyLock;

static CLUTTER: LazyLock<Vec<(Notation, Regex)>> = LazyLock::new(|| {
    let compile = |&(notation, pattern)| {
        (notation, Regex::new(pattern).expect("a built-in pattern is valid"))
    };
    RULES.clutter.iter().map(compile).collect()
});

impl Notation {
    /// `t8 = udiv t2, Constant<7>`.
    pub fn brief(self, text: &str) -> String {
        let position = self.parts(text).position;
        let text = text.strip_suffix(position).unwrap_or(text).trim_end_matches([' ', ',', ';']);
        let clutter = CLUTTER.iter().filter(|(notation, _)| *notation == self);
        clutter.fold(text.to_owned(), |text, (_, pattern)| pattern.replace_all(&text, "$1").into())
    }
}
