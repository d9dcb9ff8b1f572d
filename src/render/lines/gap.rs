//! What a filtered view leaves out between two lines.

use crate::analysis::AnalysedLine;
use crate::model::{Model, PassId};
use crate::text::counted;

const NAMED_PASSES: usize = 3;
/// Slots for what has no `PassId`, before those of the passes.
const NO_PASS: usize = 0;
const BINARY: usize = 1;
const FIRST_PASS: usize = 2;

pub struct Gap {
    counts: Vec<u64>,
    /// The slots that are not zero.
    used: Vec<usize>,
}

impl Gap {
    pub fn new(model: &Model) -> Gap {
        Gap { counts: vec![0; FIRST_PASS + model.pass_count()], used: Vec::new() }
    }

    pub fn add(&mut self, line: &AnalysedLine<'_>) {
        let slot = match line.pass() {
            Some(pass) => FIRST_PASS + pass.0 as usize,
            None if line.is_binary() => BINARY,
            None => NO_PASS,
        };
        if slot >= self.counts.len() {
            self.counts.resize(slot + 1, 0);
        }
        if self.counts[slot] == 0 {
            self.used.push(slot);
        }
        self.counts[slot] += 1;
    }

    #[inline]
    pub fn take(&mut self, model: &Model) -> Option<String> {
        (!self.used.is_empty()).then(|| self.describe(model))
    }

    fn describe(&mut self, model: &Model) -> String {
        self.used.sort_by_key(|&slot| std::cmp::Reverse(self.counts[slot]));
        let name = |&slot: &usize| match slot {
            NO_PASS => "no pass".to_owned(),
            BINARY => "binary data".to_owned(),
            _ => model.pass_name(PassId((slot - FIRST_PASS) as u32)).to_owned(),
        };
        let mut names: Vec<_> = self.used.iter().take(NAMED_PASSES).map(name).collect();
        if self.used.len() > NAMED_PASSES {
            names.push(format!("{} more", self.used.len() - NAMED_PASSES));
        }
        let mut passes = names.pop().unwrap_or_default();
        if !names.is_empty() {
            passes = format!("{} and {passes}", names.join(", "));
        }
        let lines = self.used.drain(..).map(|slot| std::mem::take(&mut self.counts[slot])).sum();
        format!("{} of {passes} hidden", counted(lines, "line"))
    }
}
