//! The cures of `catalog/hints.txt`.

use crate::analysis::decisions::Decision;
use crate::analysis::rows::rows;
use crate::catalog::fields::Fields;
use regex::Regex;
use std::sync::LazyLock;

static HINTS: LazyLock<Vec<Hint>> = LazyLock::new(|| {
    let hint = |row: &'static str| {
        let mut fields = Fields(row);
        let [kind, file, why, text] = [(); 4].map(|()| fields.string().expect(row));
        let [file, why] = [file, why].map(|pattern| Regex::new(&pattern).expect(row));
        Hint { kind, file, why, text }
    };
    rows(include_str!("../../../catalog/hints.txt")).map(|row| hint(row.rest)).collect()
});

struct Hint {
    kind: String,
    file: Regex,
    why: Regex,
    text: String,
}

/// The known cure for a refusal, if it has one.
pub fn cure(decision: &Decision) -> Option<String> {
    let place = decision.place().filter(|_| decision.done == Some(false))?;
    let texts = || decision.reason.iter().chain(decision.cause.iter().map(|cause| &cause.text));
    let fits = |hint: &&Hint| {
        hint.kind == decision.kind
            && hint.file.is_match(&place.file)
            && texts().any(|text| hint.why.is_match(text))
    };
    HINTS.iter().find(fits).map(|hint| hint.text.clone())
}
