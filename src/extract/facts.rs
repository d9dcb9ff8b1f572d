//! What one file says by itself: its sites, the functions that print, and its types.

use super::declarations::{Texts, Types};
use super::macros::DEBUG_TYPE;
use super::print::Print;
use super::source::Note;
use super::token::Token;
use crate::catalog::Words;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// Where a site's pass comes from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum PassSource {
    Named(String),
    /// The `DEBUG_TYPE` of whichever file includes this one.
    Includer,
    /// A function of this name, defined by whichever file includes this one.
    Getter(String),
    /// The `DEBUG_TYPE` of whichever file includes TableGen's output with a name that ends so.
    IncluderOfGenerated(String),
    /// As `Includer`; but with no `DEBUG_TYPE`, `LDBG` takes the name of the file.
    IncluderOrFile,
    RunTime,
    /// No debug macro holds the site. It is one only if no other site calls the function, or the
    /// named lambda, that holds it.
    NoPass {
        holders: Vec<String>,
    },
}

impl PassSource {
    pub fn of(expression: &[Token], constants: &Texts) -> PassSource {
        let part =
            |token: &Token| token.literal().or_else(|| constants.get(token.name()?).cloned());
        match (expression, expression.iter().map(part).collect::<Option<String>>()) {
            (_, Some(name)) if !name.is_empty() => PassSource::Named(name),
            ([name], _) if name.is(DEBUG_TYPE) => PassSource::Includer,
            ([.., scope, name, arguments], _) if scope.is("::") && arguments.is("(") => {
                PassSource::Getter(name.text.to_owned())
            }
            _ => PassSource::RunTime,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct FoundSite {
    pub path: String,
    pub line: Option<u32>,
    pub function: Option<String>,
    pub class: Option<String>,
    pub pass: PassSource,
    pub print: Print,
}

/// A function or named lambda that prints outside any site.
#[derive(Serialize, Deserialize)]
pub struct Printer {
    /// The innermost class. For an `operator<<`, the class that it prints.
    pub class: Option<String>,
    pub name: String,
    pub print: Print,
}

#[derive(Serialize, Deserialize)]
pub struct ClassFacts<'a> {
    pub name: &'a str,
    pub bases: Vec<&'a str>,
    #[serde(borrow)]
    pub members: Types<'a>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Facts<'a> {
    pub sites: Vec<FoundSite>,
    pub printers: Vec<Printer>,
    #[serde(borrow)]
    pub classes: Vec<ClassFacts<'a>>,
    /// The variables of the file's functions, as name and type, and how many functions have each.
    pub variables: Vec<((&'a str, &'a str), u32)>,
    pub capitalised: Capitalised,
    /// The functions that only return a string.
    pub getters: Vec<(String, String)>,
    /// The functions with a site that prints a string parameter.
    pub word_takers: Vec<String>,
    /// Phrases given to functions, with the function's name.
    pub phrases: Vec<(&'a str, Words)>,
    /// The lines that print to `dbgs()` in every build, each with its function and lambda.
    pub unguarded: Vec<(u32, Vec<String>)>,
    /// The lines that use a debug macro whose definition was not found.
    pub unknown_macros: Vec<u32>,
    pub notes: Vec<Note>,
}

/// The words of a file that may name a class, as sorted hashes.
#[derive(Default, Serialize, Deserialize)]
pub struct Capitalised(Vec<u32>);

impl Capitalised {
    pub fn of(text: &str) -> Self {
        let words = text.as_bytes().split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_');
        let capitalised = words.filter(|word| word.first().is_some_and(u8::is_ascii_uppercase));
        let mut hashes: Vec<u32> = capitalised.map(Self::hash).collect();
        hashes.sort_unstable();
        hashes.dedup();
        Capitalised(hashes)
    }

    pub fn contains(&self, word: &str) -> bool {
        self.0.binary_search(&Self::hash(word.as_bytes())).is_ok()
    }

    fn hash(word: &[u8]) -> u32 {
        xxh3_64(word) as u32
    }
}
