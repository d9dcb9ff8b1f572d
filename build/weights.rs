//! Reads a file of `catalog/weights`. The counts of all releases add up.

use crate::catalog::Template;
use crate::catalog::fields::{Cause, Fields, entries};
use crate::catalog::tables::{Feature, Merger, Signature, SiteId, Tally, Transition};
use rustc_hash::FxHashMap;
use std::ops::AddAssign;

impl Merger {
    /// Adds the weights. They come after the catalogs. Returns the sites that no catalog has.
    pub fn add_weights(&mut self, text: &str) -> Result<Vec<String>, String> {
        let mut reader = WeightsReader::default();
        for (line, number) in entries(text) {
            reader.line(self, Fields(line)).map_err(|cause| format!("line {number}: {cause}"))?;
        }
        for counts in self.tables.sites.iter_mut().filter_map(|site| site.counts.as_mut()) {
            add_up(&mut counts.features);
            add_up(&mut counts.next);
        }
        Ok(reader.stale)
    }
}

#[derive(Default)]
struct WeightsReader {
    sites: FxHashMap<String, SiteId>,
    site: Option<SiteId>,
    stale: Vec<String>,
}

impl WeightsReader {
    fn line(&mut self, merger: &mut Merger, mut fields: Fields) -> Result<(), Cause> {
        let keyword = fields.word();
        if keyword == "release" {
            let release = fields.number()?;
            let catalogs = merger.tables.counted_in(release);
            merger.tables.counted_catalogs = merger.tables.counted_catalogs.union(catalogs);
            let keys = merger.tables.site_keys(release).into_iter().zip(merger.tables.site_ids());
            self.sites = keys.filter_map(|(key, site)| Some((key?, site))).collect();
            return fields.end();
        }
        let name = fields.string()?;
        if keyword == "chance" {
            let (_, pattern) = merger.message(&Template::parse(&name));
            let (matches, lines) = (fields.number()? as f32, fields.number()? as f32);
            merger.tables[pattern].rarity =
                merger.tables[pattern].rarity.min((lines / matches).ln());
            return fields.end();
        }
        if keyword == "site" {
            self.site = self.sites.get(&name).copied();
            if self.site.is_none() {
                self.stale.push(name.clone());
            }
        }
        let Some(site) = self.site else { return Ok(()) };
        let mut counts = merger.tables[site].counts.take().unwrap_or_default();
        match keyword {
            "site" => {
                counts.lines += tally(&mut fields)?;
                counts.in_module += fields.number()?;
            }
            "look" => counts.features.push((
                Feature::Signature(Signature::from_symbols(name.as_bytes())),
                tally(&mut fields)?,
            )),
            "message" => {
                let (_, pattern) = merger.message(&Template::parse(&name));
                if !merger.tables[pattern].seen_from.contains(&site) {
                    merger.tables[pattern].seen_from.push(site);
                }
                counts.features.push((Feature::Pattern(pattern), tally(&mut fields)?));
            }
            "next" => {
                let transition =
                    Transition { count: fields.number()?, function_changes: fields.number()? };
                counts.next.extend(self.sites.get(&name).map(|&next| (next, transition)));
            }
            _ => return Err("unknown keyword"),
        }
        merger.tables[site].counts = Some(counts);
        fields.end()
    }
}

/// Sorts by key, and leaves one entry for each.
fn add_up<K: Ord + Copy, V: AddAssign + Copy>(entries: &mut Vec<(K, V)>) {
    entries.sort_by_key(|entry| entry.0);
    entries.dedup_by(|next, kept| {
        if next.0 == kept.0 {
            kept.1 += next.1;
        }
        next.0 == kept.0
    });
}

fn tally(fields: &mut Fields) -> Result<Tally, Cause> {
    Ok(Tally { first: fields.number()?, later: fields.number()?, last: fields.number()? })
}
