//! Where each site stands in the release in use, kept at hand since every line asks.

use crate::catalog::tables::{CatalogSet, OriginId, PassId, SiteId};
use crate::model::Model;

#[derive(Clone, Copy, Default)]
pub struct Place {
    pub origin: Option<OriginId>,
    /// `None` for a site that has several.
    pub only_pass: Option<PassId>,
    pub opens_block: bool,
}

pub struct Places<'m> {
    model: &'m Model,
    /// By site, with the release for which that was last asked.
    known: Vec<(CatalogSet, Place)>,
}

impl<'m> Places<'m> {
    pub fn new(model: &'m Model) -> Self {
        Places { model, known: vec![(CatalogSet::MAX, Place::default()); model.site_count()] }
    }

    #[inline]
    pub fn of(&mut self, site: SiteId, release: CatalogSet) -> Place {
        let known = &mut self.known[site.0 as usize];
        if known.0 != release {
            *known = (release, look_up(self.model, site, release));
        }
        known.1
    }
}

#[cold]
fn look_up(model: &Model, site: SiteId, release: CatalogSet) -> Place {
    let (tables, origin) = (&model.tables, model.origin_in(site, release));
    let only_pass = origin.and_then(|origin| match tables[tables[origin].passes][..] {
        [only] => Some(only.pass),
        _ => None,
    });
    Place { origin, only_pass, opens_block: tables[site].opens_block }
}
