//! Counts how often each pattern matches a line that it did not print.

use super::labels::LabelledLogs;
use crate::catalog::Error;
use crate::catalog::fields::quoted;
use crate::catalog::tables::{PatternId, Tables, constants::evidence::WEAK};
use crate::model::{compiled::Model, emission::Emitter};
use rustc_hash::FxHashMap;
use std::io::{self, Write};

/// A pattern with fewer chance matches than this may have met one odd name.
const MIN_MATCHES: u32 = 3;

#[derive(Default)]
pub struct ChanceMatches {
    matches: FxHashMap<PatternId, u32>,
    lines: u32,
}

impl ChanceMatches {
    pub fn count(model: &Model, logs: &LabelledLogs) -> Result<ChanceMatches, Error> {
        let (mut chances, mut emitter) = (ChanceMatches::default(), Emitter::new(model));
        logs.for_each(model, |line| {
            chances.lines += 1;
            let fits = [true, false]
                .map(|is_first| emitter.by_source(line.site, &line.observation, is_first));
            let is_worded = fits.iter().flatten().any(|fit| fit.evidence >= WEAK);
            for (pattern, _) in line.observation.telling() {
                // `LV: {}` matches every line of its pass, which is not chance.
                let is_related = is_worded && model.tables[pattern].pattern.begins_with_text();
                if !is_related && !emitter.prints(line.site, pattern) {
                    *chances.matches.entry(pattern).or_default() += 1;
                }
            }
        })?;
        chances.matches.retain(|_, matches| *matches >= MIN_MATCHES);
        Ok(chances)
    }

    pub fn apply(&self, tables: &mut Tables) {
        for (&pattern, &matches) in &self.matches {
            tables[pattern].rarity = (self.lines as f32 / matches as f32).ln();
        }
    }

    pub fn write(&self, tables: &Tables, out: &mut dyn Write) -> io::Result<()> {
        let row = |(&pattern, matches): (&PatternId, &u32)| {
            format!("chance {} {matches} {}", quoted(&tables[tables[pattern].message]), self.lines)
        };
        let mut rows: Vec<String> = self.matches.iter().map(row).collect();
        rows.sort();
        rows.iter().try_for_each(|row| writeln!(out, "{row}"))
    }
}
