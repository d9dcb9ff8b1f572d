//! A rewrite that MLIR's log of actions names, where there is no debug output to read it from.

use super::draft::{Draft, Text};
use super::{Driver, Rewrite};

impl Rewrite {
    /// The operations are in their custom form. No line of a log stands behind the result.
    pub fn of_pattern<'t>(
        pattern: &str,
        operation: &str,
        made: impl Iterator<Item = &'t str>,
    ) -> Rewrite {
        let text = Text { number: 0, body: &[], is_selected: true, line: None };
        let mut rewrite = Draft::new(Driver::Applicator, &text, text.value(operation)).rewrite;
        (rewrite.tried, rewrite.fired) = (true, true);
        rewrite.rule = Some(pattern.to_owned()).filter(|name| !name.is_empty());
        rewrite.after = made.map(|operation| text.value(operation)).collect();
        let result = rewrite.after.last().map_or("…", |it| opcode(it));
        rewrite.shape = [opcode(operation), result].join(super::ARROW);
        rewrite
    }
}

fn opcode(operation: &str) -> &str {
    let results = operation.split_once(" = ").filter(|_| operation.starts_with('%'));
    let rest = results.map_or(operation, |(_, rest)| rest).trim_start_matches('"');
    rest.split([' ', '"', '(']).next().unwrap_or(rest)
}
