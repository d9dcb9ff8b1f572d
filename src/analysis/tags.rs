//! What a line is, whoever printed it: an error, a command, the head of a dump.
//! `catalog/tags.txt` has the wording, and says what each tag means.

use super::rows::rows;
use regex::bytes::Regex;
use std::sync::LazyLock;

const RULES: &str = include_str!("../../catalog/tags.txt");

/// The rules of one tag, compiled when they are first asked.
pub struct Tag(LazyLock<Regex>);

macro_rules! tags {
    (library: $($tag:ident)*; command: $($command_tag:ident)*) => {
        $(pub static $tag: Tag = Tag(LazyLock::new(|| compile(&[stringify!($tag)])));)*
        $(#[cfg(feature = "cli")]
        pub static $command_tag: Tag = Tag(LazyLock::new(|| compile(&[stringify!($command_tag)])));)*
        #[cfg(all(test, feature = "cli"))]
        static ALL: &[(&str, &Tag)] =
            &[$((stringify!($tag), &$tag),)* $((stringify!($command_tag), &$command_tag)),*];
    };
}

tags! {
    library:
    FATAL SIGNAL DIAGNOSTIC FROM_TOOL HARMLESS FOLLOWS_REASONS FOLLOWS_REASON PRECEDES_REASON
    ERROR_DETAIL OTHER_BUSINESS STACK_DUMP STACK_ENTRY FAILED_FUNCTION
    GLOBAL_SYMBOL DEFINED_VALUE MACHINE_OPCODE BARE_INSTRUCTION SOURCE_POSITION;
    command:
    REFUSES_DEBUG INTERLEAVED WARNING DIAGNOSTIC_DETAIL CARET INCLUDED_FROM DEBUG_COMMAND
    COMMAND REPEATS_COMMAND IR_DUMP FUNCTION_DUMP BLOCK_DUMP
    BUILDS_DAG ENDS_DAG IR_VALUE VARIES PROBABILITY ANALYSIS_FILE IR_FILE
}

/// Any of the tags with which an error begins. One search rules most lines out.
pub static MAY_FAIL: Tag =
    Tag(LazyLock::new(|| compile(&["FATAL", "SIGNAL", "DIAGNOSTIC", "FROM_TOOL"])));

impl Tag {
    pub fn is_on(&self, text: &[u8]) -> bool {
        self.0.is_match(text)
    }

    pub fn part<'t>(&self, text: &'t [u8]) -> Option<&'t [u8]> {
        // Captures allocate, and few lines match.
        let groups = self.is_on(text).then(|| self.0.captures(text))??;
        Some(groups.iter().skip(1).flatten().next()?.as_bytes())
    }

    #[cfg(feature = "cli")]
    pub fn stretches<'t>(&'static self, text: &'t [u8]) -> regex::bytes::Matches<'static, 't> {
        self.0.find_iter(text)
    }
}

fn compile(tags: &[&str]) -> Regex {
    let rules = rows(RULES).filter_map(|row| {
        let tag = row.keyword.to_uppercase().replace('-', "_");
        tags.contains(&&*tag).then(|| format!("(?-u:{})", row.rest))
    });
    Regex::new(&rules.collect::<Vec<_>>().join("|")).expect("a test compiles every rule")
}

#[cfg(all(test, feature = "cli"))]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn the_file_and_the_code_have_the_same_tags() {
        let in_file = rows(RULES).map(|row| row.keyword.replace('-', "_"));
        let in_code = ALL.iter().map(|(name, _)| name.to_lowercase());
        assert_eq!(in_file.collect::<BTreeSet<_>>(), in_code.collect());
        for (name, tag) in ALL {
            assert!(!tag.is_on(b""), "{name} is on every line");
        }
    }

    #[test]
    fn a_rule_picks_out_its_part() {
        assert_eq!(COMMAND.part(b"Args: llc -debug"), Some(&b"llc -debug"[..]));
        assert_eq!(COMMAND.part(b"selectOrSplit GR64:%12"), None);
    }
}
