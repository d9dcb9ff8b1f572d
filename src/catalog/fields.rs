//! The syntax that catalogs, the rules and the weights share: a keyword and its fields on each line.

use super::{Call, CallPosition, LineRole, Message, Template};

/// What is wrong with a line.
pub(crate) type Cause = &'static str;

/// The lines that are neither blank nor comments, with their numbers.
pub(crate) fn entries(text: &str) -> impl Iterator<Item = (&str, u32)> {
    text.lines()
        .map(str::trim)
        .zip(1..)
        .filter(|(line, _)| !line.is_empty() && !line.starts_with('#'))
}

#[cfg(feature = "cli")]
pub(crate) fn quoted(text: &str) -> String {
    // A bare no-break space is read as the work of a paste.
    serde_json::Value::from(text).to_string().replace('\u{a0}', "\\u00a0")
}

/// The unread rest of a line.
pub(crate) struct Fields<'a>(pub &'a str);

impl<'a> Fields<'a> {
    pub fn word(&mut self) -> &'a str {
        let (word, rest) = self.0.split_once(char::is_whitespace).unwrap_or((self.0, ""));
        self.0 = rest.trim_start();
        word
    }

    pub fn number(&mut self) -> Result<u32, Cause> {
        self.word().parse().map_err(|_| "expected a number")
    }

    pub fn string(&mut self) -> Result<String, Cause> {
        let mut values = serde_json::Deserializer::from_str(self.0).into_iter::<String>();
        let text = values.next().and_then(Result::ok).ok_or("expected text in double quotes")?;
        self.0 = self.0[values.byte_offset()..].trim_start();
        Ok(text)
    }

    pub fn optional<T>(
        &mut self,
        field: fn(&mut Self) -> Result<T, Cause>,
    ) -> Result<Option<T>, Cause> {
        (!self.0.is_empty()).then(|| field(self)).transpose()
    }

    pub fn message(&mut self) -> Result<Message, Cause> {
        let role = parse_role(self.word())?;
        Ok(Message { template: Template::parse(&self.string()?), role })
    }

    pub fn call(&mut self) -> Result<Call, Cause> {
        let keyword = self.word();
        let position = CallPosition::ALL.into_iter().find(|position| position.keyword() == keyword);
        let position = position.ok_or("unknown position of a call")?;
        Ok(Call { helper: self.string()?, position })
    }

    pub fn end(self) -> Result<(), Cause> {
        if self.0.is_empty() { Ok(()) } else { Err("too many fields") }
    }
}

fn parse_role(letters: &str) -> Result<LineRole, Cause> {
    let mut role = LineRole::default();
    for letter in letters.chars() {
        match letter {
            'n' => role.newlines_before = role.newlines_before.saturating_add(1),
            '^' => role.first = true,
            '+' => role.later = true,
            '$' => role.last = true,
            '>' => role.open = true,
            '*' => role.dumps = true,
            's' => role.stated = true,
            '-' => {}
            _ => return Err("unknown letter in a message's role"),
        }
    }
    Ok(role)
}
