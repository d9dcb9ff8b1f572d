//! What a reader needs to know of each run in a log: its command and its release.

use crate::analysis::tags;
use crate::decode::Line;
use crate::model::{Model, Release};
use std::collections::BTreeMap;

/// Watches one log, whatever the filters.
#[derive(Default)]
pub struct Runs(BTreeMap<u32, Run>);

#[derive(Default)]
pub struct Run {
    /// The command, if the compiler repeated it.
    pub command: Option<String>,
    /// How many messages have the line numbers of each built-in release, or of none.
    messages: BTreeMap<Option<Release>, u64>,
}

impl Runs {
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

    pub fn get(&self, run: u32) -> Option<&Run> {
        self.0.get(&run)
    }

    pub fn numbered(&self) -> impl Iterator<Item = (u32, &Run)> {
        self.0.iter().map(|(&number, run)| (number, run))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Run> {
        self.0.values()
    }
}

impl Run {
    /// The release whose line numbers most messages have, if any message has a site.
    pub fn commonest_release(&self) -> Option<Option<Release>> {
        self.messages.iter().max_by_key(|(_, count)| **count).map(|(release, _)| *release)
    }
}
