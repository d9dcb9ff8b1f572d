//! `catalog/tools.txt`: what is known of each tool.

use crate::catalog::fields::{Cause, Fields, entries};
use regex::Regex;
use std::sync::LazyLock;

/// The whole file.
pub static TOOLS: LazyLock<Tools> =
    LazyLock::new(|| read(include_str!("../../catalog/tools.txt")).expect("tools.txt is valid"));

/// The file describes each row.
#[derive(Default)]
pub struct Tools {
    pub release: Option<Regex>,
    pub legacy_passes: Option<Regex>,
    pub tools: Vec<Tool>,
}

/// A kind of tool, by how it takes LLVM's options.
pub struct Tool {
    pub name: Regex,
    /// Each keyword with its fields.
    rows: Vec<(&'static str, Vec<String>)>,
}

impl Tool {
    /// The fields of each row that has this keyword.
    pub fn rows(&self, keyword: &str) -> impl Iterator<Item = &[String]> {
        self.rows.iter().filter(move |(key, _)| *key == keyword).map(|(_, fields)| &fields[..])
    }
}

fn read(text: &'static str) -> Result<Tools, Cause> {
    let mut all = Tools::default();
    for (row, _) in entries(text) {
        let mut fields = Fields(row);
        let keyword = fields.word();
        let texts = std::iter::from_fn(|| fields.optional(Fields::string).transpose());
        let texts: Vec<_> = texts.collect::<Result<_, _>>()?;
        let pattern = |text: &str| Regex::new(text).or(Err("invalid pattern"));
        match keyword {
            "release" => all.release = Some(pattern(&texts[0])?),
            "legacy-passes" => all.legacy_passes = Some(pattern(&texts[0])?),
            "tool" => {
                let name = pattern(&format!("(^|[-.])({})($|[-.])", texts[0]))?;
                all.tools.push(Tool { name, rows: Vec::new() });
            }
            _ => all.tools.last_mut().ok_or("a row before any tool")?.rows.push((keyword, texts)),
        }
    }
    Ok(all)
}
