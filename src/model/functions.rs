//! Sites by the C++ function that holds them, for logs that come with stacks.

use super::compiled::Model;
use crate::catalog::tables::constants::evidence::WEAK;
use crate::catalog::tables::{MessageId, OriginId, PassId, SiteId};

impl Model {
    /// Each site in use with its source function, once for each catalog that has it.
    pub fn functions_of_sites(&self) -> impl Iterator<Item = (&str, SiteId)> {
        let origins = self.tables.origins.iter();
        let in_use = origins.filter(|origin| self.catalogs.contains(origin.place.catalog));
        in_use.filter_map(|origin| Some((self.place(origin.place).function?, origin.site)))
    }

    /// Whether `pass` is one of those that a site in a header can have.
    pub fn may_print_for(&self, origin: OriginId, pass: PassId) -> bool {
        self.tables[self.tables[origin].passes].iter().any(|choice| choice.pass == pass)
    }

    /// The one of `sites` whose own message matches `text` best; of equals, the last.
    pub fn site_that_prints(
        &self,
        text: &[u8],
        sites: impl Iterator<Item = SiteId>,
    ) -> Option<(SiteId, MessageId)> {
        let matches = self.observe(text).matches;
        let says =
            sites.flat_map(|site| self.tables[site].emits.says.iter().map(move |say| (site, say)));
        let scored = says.filter_map(|(site, say)| {
            let &(_, evidence) = matches.iter().find(|found| found.0 == say.pattern)?;
            (evidence >= WEAK).then_some((evidence, site, say.message))
        });
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, site, message)| (site, message))
    }
}
