//! What a run's command line says.

use super::compiled::Model;
use crate::catalog::tables::TargetId;

/// Past this, a command line has only more files.
const MAX_COMMAND_BYTES: usize = 4096;

#[derive(Default, Clone)]
pub struct Command {
    /// The command line, as `squeezed` makes it.
    pub text: String,
    pub target: Option<TargetId>,
    pub is_unoptimised: bool,
    pub turns_debug_on: bool,
}

impl Command {
    pub fn read(model: &Model, line: &[u8]) -> Command {
        let rules = &model.tables.rules;
        let turns_debug_on = line.split(|byte| b" =\t".contains(byte)).any(|word| {
            let name = word.strip_prefix(b"--").or(word.strip_prefix(b"-"));
            rules.debug_flags.iter().any(|flag| name == Some(flag.as_bytes()))
        });
        let line = String::from_utf8_lossy(&line[..line.len().min(MAX_COMMAND_BYTES)]);
        let is_flag = |word: &str| rules.target_flags.iter().any(|flag| flag == word);
        let words = line.split([' ', '=']);
        let triple = words.skip_while(|word| !is_flag(word.trim_start_matches('-'))).nth(1);
        let is_named = |word: &str| triple.is_some_and(|triple| triple.starts_with(word));
        let is_there = |flag: &String| line.split(' ').any(|word| word == flag);
        Command {
            text: squeezed(&line),
            turns_debug_on,
            target: rules.target_words.iter().find(|rule| is_named(&rule.0)).map(|rule| rule.1),
            is_unoptimised: rules.unoptimised_flags.iter().any(is_there),
        }
    }
}

/// Letters and digits alone, in lower case, so that `x86-isel` and `X86ISel` are the same.
pub fn squeezed(text: &str) -> String {
    text.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}
