//! Says of a function's spills which variables they hold, and where they are reloaded.

use super::listings::{Listings, blocks, number};
use super::loops::Loops;
use super::traffic;
use super::variables::Variables;
use crate::analysis::decisions::Decision;
use crate::ir::Position;
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

/// `merges` has, for each register that the coalescer merged away, the one that it went into.
pub fn describe<'d>(
    spills: impl Iterator<Item = &'d mut Decision>,
    listings: &Listings,
    merges: &FxHashMap<u32, u32>,
) {
    let [in_ssa_form, before, after] = [&listings.in_ssa_form, &listings.before, &listings.after]
        .map(|listing| String::from_utf8_lossy(listing));
    let (in_ssa_form, before) = (blocks(&in_ssa_form, false), blocks(&before, false));
    let merged = |register| {
        let chain = std::iter::successors(Some(register), |it| merges.get(it).copied());
        // A damaged log may merge in a circle.
        chain.take(merges.len() + 1).last().unwrap_or(register)
    };
    let variables = Variables::new(&before, &in_ssa_form, merged);
    let after = blocks(&after, true);
    let loops = Loops::new(&after);
    let slots = loops.as_ref().map(|loops| traffic::by_slot(&after, loops)).unwrap_or_default();

    for spill in spills {
        let value = |name: &str| spill.values.get(name).and_then(|text| number(text));
        let Some(register) = value("original").or(value("register")) else { continue };
        let slot = value("slot");
        let traffic = slot.and_then(|slot| slots.get(&slot));
        let held = variables.held_by(register, traffic.map_or(&[], |it| &it.reloads));
        let place = (held.first().and_then(|variable| variable.declared.clone()))
            .or_else(|| variables.definition(register))
            .or_else(|| variables.first_use(register))
            .or_else(|| Position::parse(spill.position.as_deref()?))
            .or_else(|| traffic?.hottest_loop().cloned());
        spill.variable = held.first().map(|variable| variable.name.clone());
        let mut set = |name: &str, text: String| spill.values.insert(name.to_owned(), text);
        let names = IndexSet::<&str>::from_iter(held.iter().map(|it| it.name.as_str()));
        if names.len() > 1 {
            set("variables", Vec::from_iter(names).join(","));
        }
        if let Some(traffic) = traffic {
            set("reloads", traffic.reloads.len().to_string());
            set("stores", traffic.stores.to_string());
            set("cost", format!("{:.2}", traffic.cost));
            traffic.hottest_loop().map(|place| set("loop", place.file_and_line()));
        }
        let Some(place) = place else { continue };
        if let Some((traffic, slot)) = traffic.zip(slot) {
            spill.reason = Some(format!("{}; slot {slot}", traffic.in_words(&place.file)));
        }
        (spill.position, spill.column) = (Some(place.file_and_line()), place.column);
    }
}
