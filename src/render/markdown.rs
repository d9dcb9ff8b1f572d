//! Markdown that no text can break out of.

use crate::text::safe;

/// `text` as Markdown that shows just that text, in a cell or a paragraph.
pub fn markdown_text(text: &str) -> String {
    let mut escaped = String::new();
    for character in safe(text.as_bytes()).chars() {
        match character {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '\\' | '|' | '`' | '*' | '_' | '[' | ']' | '~' | '$' => {
                escaped.extend(['\\', character])
            }
            _ => escaped.push(character),
        }
    }
    escaped
}

/// `text` in a code span. There, GitHub makes no mention of `@name` and no link of `#12`.
pub fn code_span(text: &str) -> String {
    let ticks = "`".repeat(longest_ticks(text) + 1);
    // The spaces are not shown, and keep the text's own ticks from those around it.
    let space = if ticks.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{ticks}{space}{}{space}{ticks}", safe(text.as_bytes()))
}

/// `lines` in a fence that is longer than any that they hold.
pub fn code_block(lines: &[String]) -> String {
    let lines: String = lines.iter().map(|line| format!("{}\n", safe(line.as_bytes()))).collect();
    let fence = "`".repeat(longest_ticks(&lines).max(2) + 1);
    format!("{fence}text\n{lines}{fence}\n")
}

fn longest_ticks(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_text_ends_the_code() {
        assert_eq!(code_span("@f"), "`@f`");
        assert_eq!(code_span("`a``\n"), "``` `a``␊ ```");
        assert_eq!(code_block(&["a\n````".into()]), "`````text\na␊````\n`````\n");
    }
}
