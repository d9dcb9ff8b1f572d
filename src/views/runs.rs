//! What a reader needs to know of each run in a log: its command and its release.

use crate::analysis::tags;
use crate::decode::Line;
use crate::model::{Model, Release};
use crate::render::links;
use std::collections::BTreeMap;

/// Watches one log, whatever the filters.
#[derive(Default)]
pub struct Runs(BTreeMap<u32, Run>);

/// One compiler process.
#[derive(Default)]
pub struct Run {
    /// As the compiler repeated it, if it did.
    pub command: Option<String>,
    /// How many messages have the line numbers of each built-in release, or of none.
    messages: BTreeMap<Option<Release>, u64>,
}

impl Runs {
    /// Takes the next line.
    pub fn observe(&mut self, line: &Line<'_>, model: &Model) {
        let is_first = self.0.last_key_value().is_none_or(|(&last, _)| last != line.run);
        if !is_first && !line.begins_message {
            return;
        }
        let run = self.0.entry(line.run).or_default();
        if run.command.is_none() {
            let words = tags::COMMAND.part(line.body());
            run.command = words.map(|words| String::from_utf8_lossy(words.trim_ascii()).into());
        }
        if let Some(origin) = line.origin() {
            *run.messages.entry(model.release_of(origin)).or_default() += 1;
        }
    }

    /// The run with this number.
    pub fn get(&self, run: u32) -> Option<&Run> {
        self.0.get(&run)
    }

    /// In order.
    pub fn iter(&self) -> impl Iterator<Item = &Run> {
        self.0.values()
    }
}

impl Run {
    /// Whose line numbers its sites have, in words.
    pub fn release(&self) -> String {
        match self.messages.iter().max_by_key(|(_, count)| **count) {
            Some((Some(release), _)) => {
                let version = links::version(*release).map_or(release.to_string(), str::to_owned);
                format!("LLVM {version} (assumed for the line numbers of sites)")
            }
            Some((None, _)) => "none built in (sites are the log's own, or a checkout's)".into(),
            None => "unknown".into(),
        }
    }
}
