//! The sites that print a message through helpers.

use crate::catalog::tables::{HelperId, MessageId, PatternId, Printer, SiteId, Tables};
use crate::catalog::{CallPosition, LineRole};
use rustc_hash::FxHashSet;

const MAX_CALL_DEPTH: usize = 6;

/// A helper's message as a site prints it.
#[derive(Clone, Copy)]
pub struct Reach {
    pub site: SiteId,
    pub helper: HelperId,
    pub message: MessageId,
    pub role: LineRole,
}

pub fn follow_callers(tables: &Tables, pattern: PatternId) -> Vec<Reach> {
    let mut reaches = Vec::new();
    let mut seen = FxHashSet::default();
    for &printer in &tables[pattern].printers {
        let Printer::Helper(holder) = printer else { continue };
        for say in tables[holder].emits.says.iter().filter(|say| say.pattern == pattern) {
            let mut level = vec![(holder, say.role)];
            for _ in 0..MAX_CALL_DEPTH {
                for (helper, role) in std::mem::take(&mut level) {
                    for &(caller, position) in &tables[helper].callers {
                        let first = role.first && position == CallPosition::First;
                        let later = role.later || role.first && position == CallPosition::LineStart;
                        let role = LineRole { first, later, last: true, dumps: true, ..role };
                        match caller {
                            _ if !(first || later) || !seen.insert((caller, first, later)) => {}
                            Printer::Site(site) => reaches.push(Reach {
                                site,
                                helper: holder,
                                message: say.message,
                                role,
                            }),
                            Printer::Helper(helper) => level.push((helper, role)),
                        }
                    }
                }
            }
        }
    }
    reaches.sort_by_key(|reach| reach.site);
    reaches
}
