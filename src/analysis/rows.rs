//! The one loader of the built-in data files in `catalog/`.
//!
//! A row is a keyword, perhaps with `=VALUE`, and then its fields. Tests load every file, so a fault
//! in one is a panic here.

use super::wording::{Wording, Wordings};
use crate::catalog::fields::{Fields, entries};
use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

pub struct Row {
    pub keyword: &'static str,
    /// What follows the keyword's `=`.
    pub value: Option<&'static str>,
    /// The fields, unread.
    pub rest: &'static str,
}

pub fn rows(file: &'static str) -> impl Iterator<Item = Row> {
    entries(file).map(|(row, _)| {
        let mut fields = Fields(row);
        let word = fields.word();
        let (keyword, value) = word.split_once('=').unzip();
        Row { keyword: keyword.unwrap_or(word), value, rest: fields.0 }
    })
}

/// The case of the enum `T` that `word` names, if any does.
pub fn named<T: for<'a> Deserialize<'a>>(word: &str) -> Option<T> {
    T::deserialize(StrDeserializer::<Error>::new(word)).ok()
}

/// The wordings of the rows whose keyword is a case of `T`, each with its row's value.
pub fn wordings<T: for<'a> Deserialize<'a>>(
    file: &'static str,
) -> Wordings<(T, Option<&'static str>)> {
    let mut wordings = Wordings::default();
    for row in rows(file) {
        if let Some(meaning) = named(row.keyword) {
            wordings.push(row.wording(), (meaning, row.value));
        }
    }
    wordings
}

impl Row {
    pub fn words(&self) -> std::str::SplitWhitespace<'static> {
        self.rest.split_whitespace()
    }

    /// The first field, which is in double quotes.
    pub fn text(&self) -> String {
        Fields(self.rest).string().expect(self.rest)
    }

    pub fn wording(&self) -> Wording {
        Wording::parse(&self.text()).expect(self.rest)
    }
}
